"""`selection profile`: each model's accuracy, calibration and meta-d′, and which pairs complement each other."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from selection.calibration import calibration, reliability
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
    Result,
    Scatter,
    Submission,
    Table,
    Unit,
    Values,
    Work,
)
from workbench.intervals import bounded, wilson


class ProfileParameters(OutputsParameters):
    window: Annotated[int | None, Unit("trials")] = Field(
        None,
        ge=10,
        le=1_000_000,
        description="The trials behind each meta-d′. By default a twentieth, and at least 100",
    )


class ProfileExperiment(Experiment[ProfileParameters]):
    name = "selection.profile"
    title = "Profile each model"
    about = "Accuracy, calibration and meta-d′ over time, and which models make up for each other's errors."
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
        pairs = sorted(_pairs(outputs), key=lambda pair: -pair["oracle_gain"])
        best = max(models, key=lambda model: model["accuracy"])
        headline = f"{best['model']} is right on {best['accuracy']:.1%} of trials (95% interval "
        headline += f"{best['accuracy_low']:.1%} to {best['accuracy_high']:.1%})"
        tables = [
            Table.from_rows(
                "models",
                models,
                caption="Accuracy counts a missing output as wrong. The rest are of the outputs that were given.",
                brief=["model", "accuracy", "overconfidence", "calibration_error", "auroc2", "meta_d"],
            )
        ]
        charts: list[Figure] = [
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
            headline += f", the most of {len(names)} models. {pairs[0]['first']} and {pairs[0]['second']} complement "
            headline += (
                f"each other most: a perfect choice would add {100 * pairs[0]['oracle_gain']:.1f} points to the better"
            )
            caption = "Gains are over the pair's better model: by a perfect choice, and by taking the more confident."
            tables.append(Table.from_rows("pairs", pairs, caption=caption))
            charts.append(_rescue_chart(outputs))
        drift = drifts(outputs.right)
        return Result(
            headline + ".",
            summary={"trials": trials, "best_model": best["model"], "drift": drift}
            | {name: best[name] for name in ("accuracy", "accuracy_low", "accuracy_high")},
            tables=tables,
            charts=charts,
            notes=["Warning: accuracy changes along the file, so the tables average unlike periods."] * drift,
        )


def _profile(outputs: Outputs, at: int) -> tuple[dict[str, Any], dict[str, Any]]:
    answered, accuracy = outputs.camps[:, at] >= 0, outputs.right[:, at].mean()
    confidence, right = outputs.confidence[answered, at], outputs.right[answered, at]
    meta_d = window_fits(confidence[:, None], right[:, None], range(len(right), len(right) + 1), len(right))[0, 0]
    row = {"model": outputs.models[at], "outputs": len(right)}
    row |= bounded("accuracy", accuracy, *wilson(accuracy, len(outputs)))
    return row | calibration(confidence, right) | bounded("meta_d", *meta_d), reliability(confidence, right)


def _pairs(outputs: Outputs) -> Iterator[dict[str, Any]]:
    for first, second in combinations(range(len(outputs.models)), 2):
        one, other = outputs.right[:, first], outputs.right[:, second]
        better = one if one.sum() >= other.sum() else other
        confident = np.where(most_confident(outputs.confidence[:, [first, second]]), other, one)
        room = (one | other).mean() - better.mean()
        yield (
            {"first": outputs.models[first], "second": outputs.models[second]}
            | {"only_first_right": (one & ~other).mean(), "only_second_right": (other & ~one).mean()}
            | bounded("oracle_gain", room, *wilson(room, len(outputs)))
            | bounded("most_confident_gain", *paired_gain(confident, better).values())
        )


def _reliability_chart(names: list[str], curves: tuple[dict[str, Any], ...]) -> Chart:
    lowest = 100 * min(curve["confidence"].min() for curve in curves)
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
