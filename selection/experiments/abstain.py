"""`selection abstain`: answer as much as possible, at a stated rate of error."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from selection.abstention import Curve, fewest_answered
from selection.experiments.logged import DRIFT, LIKE_THE_LOG, OutputsParameters, Risk, resolve_outputs
from selection.gains import drifts
from selection.outputs import Outputs
from selection.scales import short_threshold, shown
from workbench import (
    Axis,
    Band,
    Chart,
    Context,
    Experiment,
    Layer,
    Line,
    Result,
    Scatter,
    Submission,
    Table,
    Unit,
    Values,
    Work,
)
from workbench.intervals import bounded, wilson, with_interval

_CHARTED = 5
_FEW = 20  # answers, below which a point of the curve is only noise


class AbstainParameters(OutputsParameters):
    error: Annotated[float, Unit("%")] = Field(
        5.0, ge=0, lt=100, description="The share of the given answers that may be wrong"
    )
    risk: Risk = Field(0.1, description="The chance that you accept of a certified rule erring more often")


class AbstainExperiment(Experiment[AbstainParameters]):
    name = "selection.abstain"
    title = "Answer only when sure enough"
    about = "Finds the confidence above which a model's answers are certified to be wrong no more often than you allow."
    parameters = AbstainParameters

    def resolve(self, submission: Submission[AbstainParameters]) -> Values:
        return vars(resolve_outputs(submission, models=1, trials=10, shared=False))

    def estimate(self, params: AbstainParameters, inputs: Values) -> Work:
        return Work(inputs["right"].size, "outputs", 1e6)

    def report(self, context: Context[AbstainParameters], pieces: Iterator[Values]) -> Result:
        params, outputs = context.params, Outputs(**context.inputs)
        names, error = outputs.models, params.error / 100 if params.error > 1e-7 else 0
        logged = outputs.answered | (params.missing == "wrong")
        curves = [Curve.of(outputs.stated[own, at], outputs.right[own, at]) for at, own in enumerate(logged.T)]

        def rules(risk: float) -> list[dict[str, Any]]:
            return [_rule(outputs, at, curve, curve.certified(error, risk)) for at, curve in enumerate(curves)]

        # Whichever model answers most is likelier than the rest to have been lucky, so choosing shares the risk.
        rated = sum(bool(len(curve.thresholds)) for curve in curves) or 1
        own, best = rules(params.risk), max(rules(params.risk / rated), key=lambda row: row["answered"])
        points = [_points(name, curve) for name, curve in zip(names, curves, strict=True)]
        notes = [DRIFT] * drifts(outputs.right[outputs.answered.all(axis=1)])
        if rated > 1:
            notes.append(
                "Each row of the table holds for a model that you had settled on beforehand. The headline allows for "
                f"choosing among {rated}, so its rule is stricter. Name one with --models to get the most from it."
            )
        if 0 < params.error < 1:
            notes.append(
                f"--error is in percent, so {params.error:g} means one wrong answer in {1 / (error or 1):,.0f}."
            )
        return Result(
            _headline(best, own, curves, error, params.risk),
            summary=best | {"model": best["model"] if best["certified"] else None},
            tables=[
                Table.from_rows(
                    "rules",
                    own,
                    caption="Answer at the threshold or above, on the file's scale. Answered is a fraction of the "
                    "trials, and error of the answered ones.",
                    brief=["model", "rule", "answered", "error", "certified"],
                ),
                Table("curves", {key: np.concatenate([part[key] for part in points]) for key in points[0]}),
            ],
            charts=[_chart(own, points, params.error)],
            notes=[*notes, LIKE_THE_LOG],
        )


def _shares(answered: Any, errors: Any, trials: int) -> dict[str, Any]:
    share, rate = answered / trials, errors / answered
    return bounded("answered", share, *wilson(share, trials)) | bounded("error", rate, *wilson(rate, answered))


def _rule(outputs: Outputs, model: int, curve: Curve, at: int | None) -> dict[str, Any]:
    row: dict[str, Any] = {
        "model": outputs.models[model],
        "rule": "never answer",
        "threshold": None,
        "scale": outputs.scale(model),
        "certified": at is not None,
    }
    if at is None:
        return row | bounded("answered", 0.0, 0.0, 0.0) | bounded("error", None, None, None) | {"trials": curve.trials}
    row["threshold"] = short_threshold(curve.thresholds[at], outputs.stated[:, model])
    row["rule"] = f"answer if ≥ {shown(row['threshold'])}"  # a table would round 0.99999 to 1
    return row | _shares(curve.answered[at], curve.errors[at], curve.trials) | {"trials": curve.trials}


def _points(model: str, curve: Curve) -> dict[str, Any]:
    about = {"model": np.full(len(curve.thresholds), model), "threshold": curve.thresholds, "answers": curve.answered}
    return about | _shares(curve.answered, curve.errors, max(curve.trials, 1))


def _headline(best: dict[str, Any], own: list[dict[str, Any]], curves: list[Curve], error: float, risk: float) -> str:
    rate = f"{100 * error:g}%"
    if best["certified"]:
        when = f"when its {best['scale'].replace('percent', 'percentage')} is at least {shown(best['threshold'])}"
        return (
            f"Let {best['model']} answer {when}, which is {best['answered']:.0%} of trials. With "
            f"{100 * (1 - risk):g}% confidence, no more than {rate} of those answers are wrong."
        )
    nothing = f"No rule can be certified to err on {rate} of its answers or fewer"
    if alone := [row["model"] for row in own if row["certified"]]:
        return f"{nothing}, if the model is yet to be chosen. Test {alone[0]} alone, on fresh trials."
    if not error:
        return f"{nothing}, since no number of trials shows that a model never errs. Give an --error above 0."
    if max(curve.trials for curve in curves) < (fewest := fewest_answered(error, risk)):
        return f"{nothing}. That takes at least {fewest:,} trials, and usually several times as many."
    rates = (step / 100 for step in range(int(100 * error) + 1, 100))
    found = next((rate for rate in rates if any(own.certified(rate, risk) is not None for own in curves)), None)
    return f"{nothing}. It needs more trials, or an --error of {f'about {100 * found:.0f}' if found else 'nearly 100'}."


def _chart(rules: list[dict[str, Any]], points: list[dict[str, Any]], target: float) -> Chart:
    layers: list[Layer] = [Line("Allowed", [0, 100], [target, target], dashed=True, colour="grey")]
    ranked = sorted(zip(rules, points, strict=True), key=lambda pair: (-pair[0]["answered"], pair[1]["error"].sum()))
    for rule, curve in ranked[:_CHARTED]:
        name, kept = rule["model"], {key: own[curve["answers"] >= _FEW] for key, own in curve.items()}
        x, (error, low, high) = 100 * kept["answered"], with_interval(kept, "error", 100)
        layers += [Band(name, x, low, high), Line(name, x, error, markers=len(x) == 1)]
    if chosen := [rule for rule, _ in ranked[:_CHARTED] if rule["certified"]]:
        shares, errors = ([100 * rule[key] for rule in chosen] for key in ("answered", "error"))
        layers.append(Scatter("Certified rule", shares, errors))
    which = f" These are the {_CHARTED} models that answer most." * (len(rules) > _CHARTED)
    return Chart(
        "risk-coverage",
        "Errors against the share answered",
        Axis("Answered", "% of trials", low=0, high=100),
        Axis("Wrong", "% of answers", low=0),
        layers,
        caption=f"With 95% intervals.{which}",
        wide=True,
    )
