"""What `selection cascade` shows, and its exported rule."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from selection.bandits import Floats
from selection.cascades.certifying import Tested
from selection.cascades.live import Saved
from selection.cascades.noninferiority import fewest_trials, least_tolerance, score
from selection.cascades.search import Rule
from selection.experiments.logged import LIKE_THE_LOG
from selection.gains import paired_gain
from selection.outputs import Outputs
from workbench import Axis, Band, Chart, Layer, Line, Result, Scatter, Table, usage_note
from workbench.intervals import bounded, mean_interval, wilson, with_interval

MAX_POINTS = 60
_NAMED = 5  # models in the legend, beyond which colours would repeat
_POWER = 0.84  # the normal score for passing four times in five


@dataclass(frozen=True)
class Findings:
    learning: Outputs
    test: Outputs
    costs: Floats  # of the test trials
    best: int
    reference: int
    rule: Rule
    frontier: list[Rule]
    tested: list[Tested]

    @property
    def reference_name(self) -> str:
        return self.test.models[self.reference]

    @property
    def saves(self) -> bool:
        return self.rule.models != (self.reference,)

    @cached_property
    def singles(self) -> list[dict[str, Any]]:
        return [self.scored(Rule((at,))) for at in range(len(self.test.models))]

    def scored(self, rule: Rule) -> dict[str, Any]:
        hits, paid = rule.run(self.test, self.costs)
        trained, wanted = (
            rule.run(self.learning, np.zeros(len(self.test.models)))[0],
            self.test.right[:, self.reference],
        )
        return (
            {"rule": rule.describe(self.test.models), "training_accuracy": trained.mean()}
            | bounded("accuracy", hits.mean(), *wilson(hits.mean(), len(hits)))
            | bounded("cost", *mean_interval(paid))
            | (bounded("gain", 0, 0, 0) if rule.models == (self.reference,) else paired_gain(hits, wanted))
        )


def result_of(found: Findings, tolerance: float, risk: float | None, assumed: bool, notes: list[str]) -> Result:
    """`risk` is None for a guess."""
    names, pick, whole = found.test.models, found.scored(found.rule), found.singles[found.reference]["cost"]
    certified = risk is not None and found.saves
    summary: dict[str, Any] = pick | {
        "best_model": names[found.best],
        "saving": 1 - pick["cost"] / whole if whole else 0.0,
    }
    summary |= {"certified": certified, "reference": found.reference_name, "test_trials": len(found.test)}
    if risk is None:
        headline = _guess(found, summary, tolerance)
    elif certified:
        headline = (
            f"Certified: use {_named(found.rule, pick)}. It costs {1 - summary['saving']:.0%} of "
            f"{found.reference_name} alone and, with {100 * (1 - risk):g}% confidence, loses no more than "
            f"{_points(tolerance)} of accuracy against it."
        )
    else:
        reason, needs = _what_is_needed(found, tolerance / 100, risk)
        headline, summary = f"Nothing cheaper than {found.reference_name} can be certified{reason}", summary | needs
    shown = np.unique(np.linspace(0, len(found.frontier) - 1, MAX_POINTS).astype(int))
    rows = [{"chosen": False} | found.scored(found.frontier[at]) for at in shown if found.frontier[at] != found.rule]
    points = Table.from_rows(
        "frontier",
        sorted([*rows, {"chosen": True} | pick], key=lambda row: row["cost"]),
        caption="The best cascades on the training trials, scored on the rest. Only the chosen one can be certified. "
        f"Gains are over {found.reference_name}.",
    )
    brief = ["rule", "accuracy", "cost", "gain_low", "gain_high"]
    tables = [Table.from_rows("choices", [pick, *found.singles], brief=brief), points]
    usage = usage_note(
        "cascade.json",
        "import selection",
        'cascade = selection.Cascade.load("cascade.json")',
        "cascade.run(models, x).answer  # models maps each name to a function from x to (answer, confidence)",
    )
    warnings = ["Warning: these costs are assumed. Give yours with --costs."] * (
        assumed and (certified or risk is None)
    )
    return Result(
        headline,
        summary=summary,
        tables=[*tables, _tests_table(found)] if found.tested else tables,
        charts=[_chart(found, points, pick, tolerance)],
        notes=[*warnings, *notes, *_notes(found, summary, risk), usage],
        files={"cascade.json": _exported(found, summary, tolerance, risk)},
    )


def _points(number: float) -> str:
    return f"{number:g} point{'' if number == 1 else 's'}"


def _named(rule: Rule, row: dict[str, Any]) -> str:
    return str(row["rule"]) + " alone" * (len(rule.models) == 1)


def _change(row: dict[str, Any]) -> str:
    gain, low, high = with_interval(row, "gain", 100)
    return f"{gain:+.2f} points (95% interval {low:+.2f} to {high:+.2f})"


def _guess(found: Findings, summary: dict[str, Any], tolerance: float) -> str:
    if not found.saves:
        return f"No cheaper cascade matches {summary['rule']} alone, at {summary['accuracy']:.1%} on held-out trials."
    return (
        f"A guess, not certified: {_named(found.rule, summary)}. On held-out trials it costs "
        f"{1 - summary['saving']:.0%} of {found.reference_name} alone, and changes accuracy by {_change(summary)}"
    ) + (", which is beyond your --tolerance." if 100 * summary["gain"] < -tolerance - 1e-9 else ".")


def _up(number: float) -> float:
    """To two digits."""
    unit = 10 ** (math.floor(math.log10(number)) - 1)
    return float(f"{math.ceil(number / unit) * unit:.2g}")


def _what_is_needed(found: Findings, tolerance: float, risk: float) -> tuple[str, dict[str, Any]]:
    """The end of the headline, and its figures."""
    tests, trials = len(found.test), len(found.test) + len(found.learning)
    prices = [row["cost"] for row in found.singles]
    if min(prices) >= prices[found.reference]:
        return ", since it is the cheapest model. Use it alone, or name a dearer --reference.", {}
    least = _up(100 * least_tolerance(tests, risk))
    if tolerance <= 1e-9:
        return (
            " with a tolerance of 0, since no test can show that two rules are equally accurate. Give a --tolerance, "
            f"of at least {_points(least)} for these {trials:,} trials and usually several times that.",
            {"tolerance_needed": least},
        )
    if tests < (fewest := fewest_trials(min(tolerance, 0.999), risk)):
        needed = math.ceil(fewest * trials / tests)
        return (
            f" from {trials:,} trials. That takes at least {needed:,}, or a --tolerance of at least {_points(least)}, "
            "and usually several times either.",
            {"tolerance_needed": least, "trials_needed": needed},
        )
    if not (failed := [own for own in found.tested if not own.passed]):
        return ", since every cascade that comes near its accuracy costs about as much. Use it alone.", {}
    near = max(failed, key=lambda own: own.score)
    bar, wider = near.needed + _POWER, np.geomspace(min(tolerance, 0.999), 0.999, 400)
    least = _up(100 * wider[min((score(near.losses, near.wins, tests, wider) <= bar).sum(), len(wider) - 1)])
    reason, needs = f" within {_points(100 * tolerance)}. The nearest rule would need", {"tolerance_needed": least}
    if near.score > 0.3:  # or its loss is too near the tolerance for any estimate
        needs["trials_needed"] = int(_up(trials * (bar / near.score) ** 2))
        reason += f" about {needs['trials_needed']:,} trials, or"
    return f"{reason} a --tolerance of about {_points(least)}.", needs


def _notes(found: Findings, summary: dict[str, Any], risk: float | None) -> Iterator[str]:
    learning, test = len(found.learning), len(found.test)
    if rivals := [row for row in found.singles if row["gain_low"] > 0]:
        rival = max(rivals, key=lambda row: row["gain"])
        yield (
            f"Warning: {rival['rule']} alone beats the reference, {found.reference_name}, by {_change(rival)}. To "
            "count the tolerance from that model, name it with --reference."
        )
    if risk is None:
        yield (
            "Warning: the cheapest of many rules is often a lucky one, so a guess may well lose more than the "
            "tolerance. Leave out --no-certify for a rule that is tested."
        )
        yield f"Thresholds were chosen on {learning:,} random trials, and scored on the other {test:,}."
    elif found.tested:
        yield f"Rules were put in order on {learning:,} random trials, and tested in turn on the other {test:,}."
    if summary["certified"]:
        yield (
            f"On the test trials the rule changes accuracy by {_change(summary)}. That is a little flattering, since "
            "it was chosen for passing there."
        )
        yield f"{LIKE_THE_LOG} Its monitor() watches for a change."


def _tests_table(found: Findings) -> Table:
    rows = (
        {"sequence": own.sequence, "rule": own.rule.describe(found.test.models), "cost": own.cost}
        | {"losses": own.losses, "wins": own.wins, "score": own.score, "needed": own.needed, "passed": own.passed}
        for own in found.tested
    )
    caption = "Each sequence stops at its first failure. A loss is a test trial that only the reference gets right."
    return Table.from_rows("tests", rows, caption=caption)


def _exported(found: Findings, summary: dict[str, Any], tolerance: float, risk: float | None) -> bytes:
    from scipy.special import betaincinv

    test, rule = found.test, found.rule
    right = test.right[:, found.reference].sum()
    at_least = betaincinv(right, len(test) - right + 1, 0.01) if right else 0  # Clopper and Pearson's, at 99%
    stages = [
        {"model": test.models[at], "threshold": cut, "scale": test.scale(at)}
        for at, cut in zip(rule.models, (*rule.thresholds, None), strict=True)
    ]
    saved = {"format": 1, "kind": "Cascade", "stages": stages, "tolerance_points": tolerance, "risk": risk}
    saved |= {name: summary[name] for name in ("rule", "reference", "certified")}
    saved["accuracy_floor"] = round(max(float(at_least) - tolerance / 100, 0), 6)
    return Saved.model_validate(saved).model_dump_json(indent=2).encode()


def _chart(found: Findings, points: Table, pick: dict[str, Any], tolerance: float) -> Chart:
    def marked(label: str, *rows: dict[str, Any]) -> Scatter:
        columns = Table.from_rows("rows", rows).columns
        return Scatter(label, columns["cost"], *with_interval(columns, "accuracy", 100))

    alone = [marked(f"{row['rule']} alone", row) for row in found.singles]
    if len(alone) > _NAMED:
        others = (row for at, row in enumerate(found.singles) if at != found.reference)
        alone = [alone[found.reference], marked("Other models alone", *others)]
    cost, (accuracy, low, high) = points.columns["cost"], with_interval(points.columns, "accuracy", 100)
    ends, bar = [0, max(row["cost"] for row in found.singles)], 100 * found.singles[found.reference]["accuracy"]
    layers: list[Layer] = [
        Band("Untested cascades", cost, low, high, colour="grey"),
        Line("Untested cascades", cost, accuracy, colour="grey"),
        Line("Reference less tolerance", ends, [max(bar - tolerance, 0)] * 2, dashed=True, thin=True, colour="grey"),
        marked("Chosen", pick),
        *alone,
    ]
    axes = Axis("Mean cost of an input", "your units", low=0), Axis("Correct", "%")
    caption = "Held-out trials, with 95% intervals. Paired differences are more precise than these suggest."
    return Chart("frontier", "Accuracy against cost", *axes, layers, caption=caption, wide=True)
