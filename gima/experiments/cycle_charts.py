"""The charts of `gima calibrate` with the cycle model, and with --paper."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gima.calibration.cycles.holdout import RATES
from gima.calibration.cycles.report import GIMA, WORDS_PER_MINUTE, TimesFit
from gima.experiments.replicate import statistics_chart
from gima.paper.claims import NEGLIGIBLE_MS
from gima.paper.fitting import PaperFit
from workbench import Axis, Band, Chart, Figure, Layer, Line, Scatter
from workbench.intervals import ENDS, mean_interval

_HELD_OUT = "Held-out participants"
_BINS = 10
_AXES = {
    "cycle_ms": Axis("Cycle duration", "ms"),
    "probability_addition": Axis("Learning rate", "weight per cycle"),
    **{f"{goal}_pull": Axis(f"Pull of '{goal}'", "influence") for goal in ("read", "resolve", "click")},
}


def times_charts(fit: TimesFit) -> Iterator[Figure]:
    times = fit._times
    yield _means(fit, "by_length", "Time against length", Axis("Length", "words"), times.lengths.sum(axis=1))
    yield _means(fit, "by_practice", "Time against practice", Axis("Trial", whole=True), times.position)

    layers: list[Layer] = [Line("As stated", [0, 100], [0, 100], dashed=True, thin=True, colour="grey")]
    for colour, model in enumerate((GIMA, WORDS_PER_MINUTE)):
        rows = [row for row in fit._coverage.rows() if (row["model"], row["of"]) == (model, "trials")]
        covered = (100 * np.array([row[name] for row in rows]) for name in ("covered", "low", "high"))
        layers.append(Scatter(_title(model), 100 * RATES + colour - 0.5, *covered, colour=colour))
    x, y = Axis("Stated rate", "%", low=30, high=100), Axis("Times covered", "%", high=100)
    caption = "How often the predicted intervals hold a trial's time, with 95% intervals."
    yield Chart("coverage", "Do the intervals cover?", x, y, layers, caption=caption, section=_HELD_OUT)

    people = fit._participants.columns
    order = np.argsort(people["total_s"])[np.unique(np.linspace(0, len(people["total_s"]) - 1, 200).astype(int))]
    total, mean, low, high = (
        np.array(people[name])[order] for name in ("total_s", "predicted_s", "predicted_s_low", "predicted_s_high")
    )
    rank = np.arange(1, len(order) + 1)
    layers = [
        Scatter("Measured", rank, total, colour=2),
        Line(GIMA, rank, mean, colour=0),
        Band(GIMA, rank, low, high, colour=0),
    ]
    x, y = Axis("Participant, fastest first", whole=True), Axis("Total time", "s")
    caption = "The band is the 95% interval for someone unseen who takes the same trials."
    yield Chart("totals", "Each participant's total", x, y, layers, caption=caption, section=_HELD_OUT)

    best = fit.calibration.parameters
    for number, row in enumerate(list(fit._trade_offs.rows())[:2], 1):
        first, second = row["first"], row["second"]
        layers = [
            Scatter("Estimate", [best[first]], [best[second]], colour=1),
            Scatter("Values that fit", fit._draws[first], fit._draws[second], colour=0),
        ]
        title = f"{_AXES[first].label} against {_AXES[second].label.lower()}"
        caption = f"Rank correlation {row['correlation']:+.2f}. Along a ridge, one can stand in for the other."
        section = "What these times cannot tell apart"
        yield Chart(f"trade_off_{number}", title, _AXES[first], _AXES[second], layers, caption=caption, section=section)


def _title(model: str) -> str:
    return model[0].upper() + model[1:]


def _means(fit: TimesFit, name: str, title: str, x: Axis, values: NDArray[np.int64]) -> Chart:
    times = fit._times
    edges = np.unique(np.quantile(values[times.timed], np.linspace(0, 1, _BINS + 1)[:-1], method="lower"))
    bins = np.searchsorted(edges, values, side="right") - 1
    inside = bins == np.arange(len(edges))[:, None]
    counts = times.by_person(inside)

    def by_bin(each: NDArray[np.float64] | NDArray[np.int64]) -> NDArray[np.float64]:  # [person, bin]
        return np.divide(times.by_person(inside * each), counts, out=np.full_like(counts, np.nan), where=counts > 0).T

    centres = np.nanmean(by_bin(values), axis=0)
    layers: list[Layer] = [Scatter("Measured", centres, *mean_interval(by_bin(times.seconds)), colour=2)]
    for colour, model in enumerate((GIMA, WORDS_PER_MINUTE)):
        predicted = np.nanmean(by_bin(fit._predictions[model].trials[0]), axis=0)
        layers.append(Line(_title(model), centres, predicted, dashed=model != GIMA, colour=colour))
    caption = "Measured means with 95% intervals over participants, and their held-out predictions."
    return Chart(name, title, x, Axis("Mean time", "s"), layers, caption=caption, section=_HELD_OUT)


def paper_charts(fit: PaperFit) -> Iterator[Figure]:
    yield statistics_chart(fit._replication)
    rows = [row for row in fit._sets.rows() if row["fits_equally"]]
    names = [f"Set {row['set']}" for row in rows]
    layers: list[Layer] = [
        Scatter(label, names, *([row[f"{key}_slope_ms{end}"] for row in rows] for end in ENDS))
        for key, label in (("first_reg_e", "Regulation-E"), ("first_regulation", "Either mode"))
    ]
    layers.append(Band("Negligible", names, [-NEGLIGIBLE_MS] * len(rows), [NEGLIGIBLE_MS] * len(rows), colour="grey"))
    yield Chart(
        "slopes",
        "The paper's hypothesis under each set that fits about equally well",
        Axis("Set"),
        Axis("Slope of first regulation", "ms per round"),
        layers,
        caption="The hypothesis is a slope above zero. Bars are 95% intervals.",
        section="Does the first regulation come later?",
        horizontal=True,
    )
