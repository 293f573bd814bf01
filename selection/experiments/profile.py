"""`selection profile`: which model best knows when it is wrong, how well each is calibrated, and which pairs suit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from selection.calibration import calibration, recalibrated, reliability
from selection.experiments.knowing import knowing
from selection.experiments.logged import OutputsParameters, resolve_outputs
from selection.experiments.stream_charts import TRIAL, block_shares, meta_d_chart, share_layers
from selection.gains import drifts, paired_gain
from selection.outputs import Outputs
from selection.policies import most_confident
from selection.sensitivity import window_fits
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    Figure,
    HeatMap,
    Layer,
    Line,
    NextStep,
    Result,
    Scatter,
    Submission,
    Table,
    Unit,
    Values,
    Work,
)
from workbench.intervals import bounded, wilson, with_interval

_FEW_MODELS = 6


class ProfileParameters(OutputsParameters):
    window: Annotated[int | None, Unit("trials")] = Field(
        None,
        ge=10,
        le=1_000_000,
        description="The trials behind each meta-d′. By default a twentieth, and at least 100",
    )


class ProfileExperiment(Experiment[ProfileParameters]):
    name = "selection.profile"
    title = "Which model knows when it is wrong?"
    about = (
        "Compares how well confidence tracks accuracy, with calibration, meta-d′ and the pairs that suit each other."
    )
    parameters = ProfileParameters

    def resolve(self, submission: Submission[ProfileParameters]) -> Values:
        return vars(resolve_outputs(submission, models=1, trials=20))

    def estimate(self, params: ProfileParameters, inputs: Values) -> Work:
        return Work(inputs["right"].size, "outputs", 2e5)

    def report(self, context: Context[ProfileParameters], pieces: Iterator[Values]) -> Result:
        outputs = Outputs(**context.inputs)
        trials, names = len(outputs), outputs.models
        window = min(context.params.window or max(trials // 20, 100), trials)
        ends = range(window, trials + 1, max(window // 2, trials // 200))
        fits = window_fits(outputs.confidence, outputs.right, ends, window)
        models, curves = zip(*(_profile(outputs, at) for at in range(len(names))), strict=True)
        pairs = sorted(_pairs(outputs), key=lambda pair: -pair["paired_accuracy"])
        best, found = max(models, key=lambda model: model["accuracy"]), knowing(outputs)
        accurate = f"{best['model']} is right {'most often, ' * bool(pairs)}on {best['accuracy']:.1%} of trials (95% "
        accurate += f"interval {best['accuracy_low']:.1%} to {best['accuracy_high']:.1%})."
        notes = [*found.notes, accurate] if found else []
        tables = [
            Table.from_rows(
                "models",
                models,
                caption="Accuracy is of all the trials. The rest are of the answers that have a confidence.",
                brief=["model", "accuracy", "overconfidence", "calibration_error", "auroc2", "meta_d"],
            ),
            *(found.tables if found else []),
        ]
        charts: list[Figure] = [
            *(found.charts if found else []),
            Chart(
                "accuracy",
                "Accuracy over time",
                TRIAL,
                Axis("Correct", "%"),
                share_layers(names, block_shares(outputs.right), 0, trials),
                caption="Bands are 95% intervals for each block of trials.",
            ),
            meta_d_chart(names, np.array(ends), fits, window),
            _reliability_chart(names, curves),
        ]
        if pairs:
            gain, low, high = with_interval(pairs[0], "gain_over_best", 100)
            notes.append(
                f"The best pair is {pairs[0]['first']} and {pairs[0]['second']}: taking whichever is likelier to be "
                f"right changes accuracy by {gain:+.1f} points ({low:+.1f} to {high:+.1f}) against {best['model']} "
                "alone. The best of many pairs looks a little better than it is."
            )
            caption = (
                "In order of paired_accuracy, which takes the likelier answer by recalibrated confidence. The "
                "gains of a perfect choice and of the more confident are over the pair's own better model."
            )
            tables.append(Table.from_rows("pairs", pairs, caption=caption))
            charts.append(_rescue_chart(outputs))
        drift = drifts(outputs.right)
        return Result(
            found.headline if found else f"No model has the confidences and the errors to be judged by. {accurate}",
            summary={"trials": trials, "models": len(outputs.models), "best_model": best["model"], "drift": drift}
            | {name: best[name] for name in ("accuracy", "accuracy_low", "accuracy_high")}
            | (found.summary if found else {}),
            tables=tables,
            charts=[replace(chart, wide=len(names) > _FEW_MODELS) for chart in charts],
            notes=["Warning: accuracy changes along the file, so the tables average unlike periods."] * drift + notes,
        )

    def next_steps(self, params: ProfileParameters, summary: Values) -> Sequence[NextStep]:
        log = list(OutputsParameters.model_fields)
        steps = [NextStep("Find when to abstain", "selection.abstain", asks=True, carries=log)]
        if summary["models"] > 1:
            steps.append(NextStep("Find a cheaper cascade", "selection.cascade", asks=True, carries=log))
            steps.append(NextStep("Try routing between them", "selection.route", carries=log))
        return steps


def _profile(outputs: Outputs, at: int) -> tuple[dict[str, Any], dict[str, Any]]:
    rated, accuracy = ~np.isnan(outputs.confidence[:, at]), outputs.right[:, at].mean()
    confidence, right, stated = (part[rated, at] for part in (outputs.confidence, outputs.right, outputs.stated))
    whole = range(len(outputs), len(outputs) + 1)
    meta_d = window_fits(outputs.stated[:, [at]], outputs.right[:, [at]], whole, len(outputs))[0, 0]
    row = {"model": outputs.models[at], "outputs": outputs.answered[:, at].sum(), "confidences": len(right)}
    row |= bounded("accuracy", accuracy, *wilson(accuracy, len(outputs)))
    return row | calibration(confidence, right, stated) | bounded("meta_d", *meta_d), reliability(confidence, right)


def _pairs(outputs: Outputs) -> Iterator[dict[str, Any]]:
    """A perfect choice would flatter weak models, which are often right by luck where a strong one is wrong."""
    right, trials = outputs.right, len(outputs)
    chances = np.column_stack(list(map(recalibrated, outputs.stated.T, right.T)))
    best = right[:, right.sum(axis=0).argmax()]
    for pair in map(list, combinations(range(len(outputs.models)), 2)):
        (one, other), answered = right[:, pair].T, outputs.answered[:, pair]
        better = one if one.sum() >= other.sum() else other
        confident = np.where(most_confident(outputs.confidence[:, pair], answered), other, one)
        likelier = np.where(most_confident(chances[:, pair], answered), other, one)
        room = (one | other).mean() - better.mean()
        yield (
            {"first": outputs.models[pair[0]], "second": outputs.models[pair[1]]}
            | bounded("paired_accuracy", likelier.mean(), *wilson(likelier.mean(), trials))
            | bounded("gain_over_best", *paired_gain(likelier, best).values())
            | {"only_first_right": (one & ~other).mean(), "only_second_right": (other & ~one).mean()}
            | bounded("oracle_gain", room, *wilson(room, trials))
            | bounded("most_confident_gain", *paired_gain(confident, better).values())
        )


def _reliability_chart(names: list[str], curves: tuple[dict[str, Any], ...]) -> Chart:
    lowest = 100 * min(curve["confidence"].min(initial=1) for curve in curves)
    layers: list[Layer] = [Line("Calibrated", [lowest, 100], [lowest, 100], dashed=True, colour="grey")]
    for name, curve in zip(names, curves, strict=True):
        x, y, low, high = (100 * curve[key] for key in ("confidence", "accuracy", "accuracy_low", "accuracy_high"))
        layers += [Line(name, x, y, thin=True), Scatter(name, x, y, low, high)]
    caption = "Each point is about a tenth of a model's outputs, with a 95% interval. Below the line is overconfident."
    axes = Axis("Stated confidence", "%", high=100), Axis("Correct", "%", high=100)
    return Chart("calibration", "Calibration", *axes, layers, caption=caption)


def _rescue_chart(outputs: Outputs) -> HeatMap:
    wrong = ~outputs.right
    with np.errstate(invalid="ignore"):
        shares = np.array([outputs.right[own].sum(axis=0) / own.sum() for own in wrong.T])
    np.fill_diagonal(shares, np.nan)
    return HeatMap(
        "complements",
        "Who makes up for whose errors",
        Axis("Model that is right"),
        Axis("Model that is wrong"),
        outputs.models,
        outputs.models,
        100 * shares,
        Axis("Share of the row's errors", "%", low=0, high=100),
    )
