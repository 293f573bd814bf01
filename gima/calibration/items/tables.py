"""A fit of the item model as tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gima.calibration.items.answers import Answers, cronbach_alpha
from gima.calibration.items.fitting import ItemFitting
from gima.calibration.items.flags import ADVICE, EASY, RAPID, SLOW, Flag
from gima.calibration.items.speededness import Speededness
from gima.calibration.items.times import CAP, PACING, PRACTICE, TAILS
from gima.calibration.responses import ratio
from gima.simulation.trends import Floats
from workbench import Table
from workbench.intervals import Z95, bounded, wilson

REFINEMENT_NAMES = {CAP: "capped times", PRACTICE: "practice", TAILS: "heavy tails", PACING: "pacing"}
_UNKNOWN = (np.nan,) * 3
_LEAST_A = 0.2  # below this, a difficulty is mostly noise


def _share(name: str, part: Floats, whole: Floats) -> dict[str, Floats]:
    share = ratio(part, whole)
    return bounded(name, share, *wilson(share, whole))


def item_columns(fitting: ItemFitting) -> dict[str, Any]:
    responses, answers, fit = fitting.responses, fitting.answers, fitting.answer_fit
    items, rapid = responses.items, responses.by_item(fitting.screening.rapid)
    columns: dict[str, Any] = {"item": items.codes}
    columns |= {"statement": items.statements} if any(items.texts) else {}
    columns |= {"words": [own or None for own in items.lengths.sum(axis=1)]} if items.lengths.any() else {}
    columns |= {"n": fitting.counts.astype(int), **bounded("median_s", *np.exp(fitting.intensity))}
    columns |= {"measured_median_s": responses.medians(fitting.screening.trials)}
    columns |= bounded("intensity", *fitting.intensity) | bounded("sigma", *fitting.sigma)
    columns |= {"rapid": rapid.astype(int), **_share("rapid_share", rapid, responses.by_item(responses.timed))}
    columns |= {"answers": answers.counts.astype(int)}
    columns |= _share("share_correct", answers.by_item(answers.right), answers.counts)
    a, d, a_se, d_se = (fit.a, fit.d, fit.a_se, fit.d_se) if fit else np.full((4, len(items)), np.nan)
    columns |= bounded("a", a, a - Z95 * a_se, a + Z95 * a_se) | bounded("d", d, d - Z95 * d_se, d + Z95 * d_se)
    return columns | {"difficulty": ratio(-d, np.where(a > _LEAST_A, a, 0))}


def items_table(columns: dict[str, Any], flags: Sequence[Sequence[Flag]], answered: bool) -> Table:
    return Table(
        "items",
        {"item": columns["item"], "flags": [", ".join(flag.flag for flag in own) for own in flags]} | columns,
        caption="The lognormal fit, with 95% intervals. median_s is exp(intensity), the median person's time, "
        "and sigma "
        "the SD of log time. a is discrimination, d easiness, and difficulty -d/a, the ability that gets half right.",
        brief=["item", "n", "median_s", "sigma", "rapid_share", *["share_correct", "a"] * answered, "flags"],
    )


def report_table(columns: dict[str, Any], flags: Sequence[Sequence[Flag]]) -> Table:
    found = [(at, flag) for name in ADVICE for at, own in enumerate(flags) for flag in own if flag.flag == name]
    about = {name: [columns[name][at] for at, _ in found] for name in ("item", "statement") if name in columns}
    return Table(
        "item_report",
        about
        | {name: [getattr(flag, name) for _, flag in found] for name in ("flag", "evidence", "clear")}
        | {"advice": [ADVICE[flag.flag] for _, flag in found]},
        caption=f"Items to look at. Misleading: negative discrimination. Rapidly guessed: {RAPID:.0%} of times "
        "or more. "
        f"Slow: {SLOW:g} times the median item. Easy: {EASY:.0%} right. A flag is clear if its 95% interval agrees.",
    )


def participants_table(fitting: ItemFitting) -> Table:
    responses, fit, fitted = fitting.responses, fitting.answer_fit, fitting.times.sizes > 0
    speed, speed_se = np.where(fitted, [fitting.standard.speed, np.sqrt(fitting.standard.doubt)], np.nan)
    ability, ability_se = (fit.ability, fit.ability_se) if fit and fit.one_ability else np.full((2, len(speed)), np.nan)
    answered = responses.first_try & ~np.isnan(responses.correct)
    return Table(
        "participants",
        {
            "participant": responses.participants,
            "trials": responses.by_person(responses.timed).astype(int),
            "total_s": responses.by_person(responses.seconds, responses.timed),
            "speed": speed,
            "speed_se": speed_se,
            "ability": ability,
            "ability_se": ability_se,
            "share_correct": ratio(responses.by_person(responses.correct, answered), responses.by_person(answered)),
            "rapid_share": fitting.screening.rapid_share,
            "fitted": fitted,
        },
        caption="A speed of 0.1 is about 10% quicker than the median person. Ability is in SDs of the population.",
    )


def parameters_table(fitting: ItemFitting) -> Table:
    responses, fit = fitting.responses, fitting.answer_fit
    everything = Answers.of(responses, fitting.screening.people[responses.person])
    found = {"speed_sd": fitting.speed_sd, "rho": fit.rho if fit else _UNKNOWN, "alpha": cronbach_alpha(everything)}
    found |= {"practice": fitting.practice} if PRACTICE in fitting.refinements else {}
    return Table.from_rows(
        "parameters",
        (dict(zip(("parameter", "estimate", "low", "high"), (name, *own), strict=True)) for name, own in found.items()),
        caption="With 95% intervals. speed_sd is the SD of log speed between people, rho its correlation with ability, "
        "and alpha Cronbach's. practice, if it was kept, is the slope of log time on log position.",
    )


def model_name(refinements: Sequence[str]) -> str:
    return "lognormal" + (
        f" with {' and '.join(map(REFINEMENT_NAMES.__getitem__, refinements))}" if refinements else ""
    )


def held_out_table(fitting: ItemFitting) -> Table:
    names = {"model": model_name(fitting.refinements), "measured": "plain quantiles", "cycles": "GIMA's cycles"}
    assumed = "" if fitting.responses.items.lengths[:, 0].all() else " Items with no text were given 20 words."
    return Table.from_rows(
        "held_out",
        ({"method": row["method"], "model": names[row["method"]]} | row for row in fitting.held_out),
        caption="Each fifth of the people, forecast from the rest. item_error is the mean relative error of "
        "items' median "
        "times, and includes the chance in that fifth's own medians. within_95 is the share who finish within the 95% "
        "limit, and limit_ratio that limit over their own 95th percentile. Plain quantiles of totals need people who "
        f"all took the same items. The cycle model had a short search.{assumed}",
    )


def refinements_table(fitting: ItemFitting) -> Table:
    def rows() -> Iterator[dict[str, Any]]:
        for trial in fitting.trials:
            about = {"refinement": REFINEMENT_NAMES[trial.refinement], "kept": trial.kept}
            yield about | bounded("gain", *trial.gain) | {"not_tried_since": trial.untried}

    return Table.from_rows(
        "refinements",
        rows(),
        caption="What each adds to the held-out log-likelihood of those kept before it, in nats a trial, with a 95% "
        "interval. One is kept if its gain is over its standard error, and a cap unless it clearly loses.",
    )


def speededness_table(speededness: Speededness) -> Table:
    names = ("sign", "found", "value", "low", "high", "threshold", "meaning")
    return Table.from_rows(
        "speededness",
        ({name: getattr(sign, name) for name in names} for sign in speededness.signs),
        caption="Signs that a time limit held people back. One is found if its whole 95% interval is over its "
        "threshold.",
    )
