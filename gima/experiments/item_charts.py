"""The charts of `gima calibrate` with the item model: the item report, and the held-out check."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gima.calibration.items.report import ItemsFit
from gima.calibration.responses import ratio
from gima.calibration.scoring import SHARES
from workbench import Axis, Bars, Chart, Figure, Layer, Line, Scatter, Table
from workbench.intervals import ENDS, wilson

ITEM = Axis("Item, in the order of the table", whole=True)
_REPORT, _SPEEDED, _HELD_OUT = "The item report", "Is the exam speeded?", "People left out of the fit"
_NAMED_ITEMS, _DRAWN_ITEMS, _BARRED_ITEMS, _DRAWN_PEOPLE = 30, 500, 60, 1_000
_METHODS = {"model": "Model", "measured": "Plain quantiles", "cycles": "GIMA's cycles"}


def item_charts(fit: ItemsFit) -> Iterator[Figure]:
    yield _by_item(fit, "item_times", "Time for each item", "median_s", Axis("Median time", "s", low=0), "slow")
    if fit._fitting.answer_fit:
        right = Axis("Right answers", "%", low=0, high=100)
        yield _by_item(fit, "item_easiness", "How many get it right", "share_correct", right, "easy")
        slope = Axis("Discrimination", "logits per SD")
        yield _by_item(fit, "item_discrimination", "Do abler people get it right?", "a", slope, "misleading")
    guesses = Axis("Rapid guesses", "% of times", low=0)
    yield _by_item(fit, "item_guesses", "Rapid guesses", "rapid_share", guesses, "rapidly guessed")
    responses = fit._responses
    totals = responses.by_person(responses.seconds, responses.timed)
    yield totals_chart(totals, "A limit shows as a pile with a steep edge on its right.", _SPEEDED)
    yield _by_place(fit)
    yield limits_chart(fit._tables["held_out"])
    rows = [row for row in fit._fitting.held_out if not np.isnan(row["item_error"])]
    bars = Bars("Error", [_METHODS[row["method"]] for row in rows], *_percent(rows, "item_error"))
    caption = "With 95% intervals. Some of each error is chance in the held-out people's own medians."
    y = Axis("Mean error", "%", low=0)
    yield Chart(
        "item_error", "How far out are item times?", Axis("Method"), y, [bars], caption=caption, section=_HELD_OUT
    )
    if fit._fitting.answer_fit and fit._fitting.answer_fit.one_ability:
        yield _speed_and_ability(fit)


def _percent(rows: Sequence[Mapping[str, Any]], name: str) -> Any:
    return 100 * np.array([[row[name + end] for row in rows] for end in ENDS], float)


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _by_item(fit: ItemsFit, name: str, title: str, column: str, y: Axis, flag: str) -> Chart:
    codes = fit._items["item"]
    values = np.array([fit._items[column + end] for end in ENDS]) * (100 if y.unit.startswith("%") else 1)
    flagged = np.array([any(own.flag == flag for own in flags) for flags in fit._flags])
    shown = np.arange(len(codes)) % -(-len(codes) // _DRAWN_ITEMS) == 0
    named = len(codes) <= _NAMED_ITEMS and len({short(code, 12) for code in codes}) == len(codes)
    x = np.array([short(code, 12) for code in codes]) if named else np.arange(1, len(codes) + 1)
    barred = len(codes) <= _BARRED_ITEMS
    # Every item has a place in the first layer, so that names keep their order.
    others = np.where(flagged, np.nan, values)[: 3 if barred else 1, shown]
    layers: list[Layer] = [Scatter("Other items" if flagged.any() else "Items", x[shown], *others, colour=0)]
    if flagged.any():
        layers.append(Scatter(flag.capitalize(), x[flagged], *values[:, flagged], colour=1))
    if column == "a":
        layers.append(Line("No discrimination", x[[0, -1]], [0, 0], dashed=True, thin=True, colour="grey"))
    caption = f"With 95% intervals{'' if barred else ' on flagged items'}." + f" No item is {flag}." * (
        not flagged.any()
    )
    caption += " Only some of the others are drawn." * (not shown.all())
    return Chart(name, title, Axis("Item") if named else ITEM, y, layers, caption=caption, section=_REPORT)


def totals_chart(seconds: Any, caption: str, section: str = "") -> Chart:
    counts, edges = np.histogram(seconds / 60, int(np.clip(np.sqrt(len(seconds)) * 1.3, 6, 40)))
    bars = Bars("People", (edges[1:] + edges[:-1]) / 2, counts)
    x, y = Axis("Total time", "min"), Axis("People", whole=True)
    return Chart("totals", "Measured total times", x, y, [bars], caption=caption, section=section)


def _by_place(fit: ItemsFit) -> Chart:
    responses = fit._responses
    sizes = np.diff(responses.bounds)
    parts = int(min(np.median(sizes), 10))
    part = (responses.position - 1) * parts // sizes[responses.person]
    counts, centres = np.bincount(part, minlength=parts), 100 * (np.arange(parts) + 0.5) / parts
    layers: list[Layer] = []
    for colour, (label, marked) in enumerate(
        (("No time", ~responses.timed), ("Rapid guess", fit._fitting.screening.rapid))
    ):
        share = ratio(np.bincount(part, marked, parts), counts)
        layers.append(Scatter(label, centres + colour - 0.5, 100 * share, *100 * np.array(wilson(share, counts))))
    x, y = Axis("Way through a person's trials", "%", low=0, high=100), Axis("Trials", "%", low=0)
    caption = "A limit makes either rise towards the end. The 95% intervals take trials as independent."
    return Chart("by_place", "Missing times and guesses", x, y, layers, caption=caption, section=_SPEEDED)


def limits_chart(held_out: Table) -> Chart:
    layers: list[Layer] = [Line("As stated", [45, 100], [45, 100], dashed=True, thin=True, colour="grey")]
    for colour, row in enumerate(held_out.rows()):
        within = np.hstack([_percent([row], f"within_{100 * share:.0f}") for share in SHARES])
        if row["people"]:
            layers.append(Scatter(_METHODS[row["method"]], 100 * SHARES + 0.9 * (colour - 1), *within, colour=colour))
    x, y = Axis("Stated share", "%", low=45, high=100), Axis("Finished within the limit", "%", high=100)
    caption = "The 50%, 90% and 95% limits, with 95% intervals. Points are set a little apart."
    return Chart("limits_held", "Do the limits hold?", x, y, layers, caption=caption, section=_HELD_OUT)


def _speed_and_ability(fit: ItemsFit) -> Chart:
    people, summary = fit._tables["participants"].columns, fit.summary
    step = -(-len(people["speed"]) // _DRAWN_PEOPLE)
    pairs = [pair for pair in zip(people["ability"], people["speed"], strict=True) if None not in pair][::step]
    caption = (
        f"Allowing for the error in each point, they correlate at {summary['rho']:+.2f} "
        f"(95% interval {summary['rho_low']:+.2f} to {summary['rho_high']:+.2f})."
    )
    points = Scatter("People", *np.reshape(pairs, (-1, 2)).T)
    x, y = Axis("Ability", "SD"), Axis("Speed", "log units")
    return Chart("speed_and_ability", "Speed against ability", x, y, [points], caption=caption, section="People")
