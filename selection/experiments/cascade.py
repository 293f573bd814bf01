"""`selection cascade`: accuracy against cost, when a cheap model passes on what it doubts."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from selection.cascade import MAX_STAGES, Cascade, frontier
from selection.experiments.logged import OutputsParameters, resolve_outputs
from selection.gains import paired_gain
from selection.outputs import Outputs, class_name
from workbench import (
    Axis,
    Band,
    Chart,
    Context,
    Experiment,
    InputError,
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
from workbench.intervals import ENDS, bounded, mean_interval, wilson

_ASSUMED_STEP = 4.0
_MAX_POINTS = 60


class CascadeParameters(OutputsParameters):
    costs: list[str] = Field([], description="Each model's cost for one input, in their order or as NAME=COST")
    tolerance: Annotated[float, Unit("points")] = Field(
        0.0, ge=0, le=100, description="The accuracy that you would give up, against the best single model"
    )
    held_out: float = Field(0.5, ge=0.1, le=0.9, description="The share of trials that is kept for scoring")


class CascadeExperiment(Experiment[CascadeParameters]):
    name = "selection.cascade"
    title = "Save cost with a cascade"
    about = "Runs the cheap model first, and escalates when it is probably wrong. Scored on held-out trials."
    parameters = CascadeParameters

    def resolve(self, submission: Submission[CascadeParameters]) -> Values:
        outputs = resolve_outputs(submission, models=2, trials=100)
        return {"outputs": vars(outputs), "costs": _costs(submission.params.costs, outputs.models)}

    def estimate(self, params: CascadeParameters, inputs: Values) -> Work:
        trials, models = inputs["outputs"]["right"].shape
        chains = sum(math.comb(models, stages + 1) for stages in range(MAX_STAGES))
        return Work((chains + _MAX_POINTS) * trials + chains * 100_000, "trials of a chain", 2e7)

    def report(self, context: Context[CascadeParameters], pieces: Iterator[Values]) -> Result:
        params, outputs = context.params, Outputs(**context.inputs["outputs"])
        order = context.rng().permutation(len(outputs))
        test, train = map(outputs.taken, np.split(order, [round(params.held_out * len(outputs))]))
        alone, names = train.right.mean(axis=0), outputs.models
        costs = np.array(context.inputs["costs"] or _ASSUMED_STEP ** alone.argsort(kind="stable").argsort())
        best = int(np.lexsort((costs, -alone))[0])
        found = frontier(train, costs, context.progress)
        chosen = next(at for at, point in enumerate(found) if point[1] >= alone[best] - params.tolerance / 100)

        def scored(cascade: Cascade, trained: float) -> dict[str, Any]:
            hits, paid = cascade.run(test, costs)
            return (
                {"rule": cascade.describe(names), "training_accuracy": trained}
                | bounded("accuracy", hits.mean(), *wilson(hits.mean(), len(test)))
                | bounded("cost", *mean_interval(paid))
                | (bounded("gain", 0, 0, 0) if cascade.models == (best,) else paired_gain(hits, test.right[:, best]))
            )

        shown = sorted({chosen, *np.linspace(0, len(found) - 1, _MAX_POINTS).astype(int).tolist()})
        points = Table.from_rows(
            "frontier",
            ({"chosen": at == chosen} | scored(*found[at][:2]) for at in shown),
            caption=f"The best cascades on the training trials, scored on the rest. Gains are over {names[best]}.",
        )
        singles, pick = [scored(Cascade((at,)), own) for at, own in enumerate(alone)], scored(*found[chosen][:2])
        notes = [f"Thresholds were chosen on {len(train):,} random trials, and scored on the other {len(test):,}."]
        headline = _headline(pick, singles[best], len(found[chosen][0].models) > 1, params.tolerance)
        if not params.costs:
            headline += " These costs are assumed: give yours with --costs."
            notes.append(f"Warning: each model was taken to cost {_ASSUMED_STEP:g} times the next less accurate one.")
        return Result(
            headline,
            summary=pick | {"best_model": names[best], "saving": 1 - pick["cost"] / costs[best]},
            tables=[
                Table.from_rows(
                    "choices", [pick, *singles], brief=["rule", "accuracy", "cost", "gain_low", "gain_high"]
                ),
                points,
            ],
            charts=[_chart(points, pick, singles)],
            notes=notes,
        )


def _costs(given: list[str], models: list[str]) -> list[float]:
    names, values = [entry.rpartition("=")[0] for entry in given], [entry.rpartition("=")[2] for entry in given]
    if any(names):
        by_name = dict(zip(map(class_name, names), values, strict=True))
        values = [by_name.get(class_name(model), "") for model in models] if len(by_name) == len(given) else []
    try:
        costs = [float(value) for value in values]
    except ValueError:
        costs = []
    if given and (len(costs) != len(models) or not all(0 < cost < 1e15 for cost in costs)):
        raise InputError(f"--costs needs one number above 0 for each of {', '.join(models)}, in order or as NAME=COST.")
    return costs


def _headline(pick: dict[str, Any], best: dict[str, Any], staged: bool, tolerance: float) -> str:
    if pick["rule"] == best["rule"]:
        return f"No cheaper cascade matches {best['rule']} alone, at {best['accuracy']:.1%} on held-out trials."
    gain, low, high = (100 * pick[name] for name in ("gain", "gain_low", "gain_high"))
    return (
        f"Use {pick['rule']}{'' if staged else ' alone'}. On held-out trials that costs "
        f"{pick['cost'] / best['cost']:.0%} of {best['rule']} alone, and changes accuracy by {gain:+.2f} points "
        f"(95% interval {low:+.2f} to {high:+.2f})."
    ) + (" That loss is beyond your --tolerance." if high < -tolerance else "")


def _chart(points: Table, pick: dict[str, Any], singles: list[dict[str, Any]]) -> Chart:
    def marked(label: str, row: dict[str, Any]) -> Scatter:
        return Scatter(label, [row["cost"]], *([100 * row[f"accuracy{end}"]] for end in ENDS))

    order = np.argsort(points.columns["cost"], kind="stable")
    cost, accuracy, low, high = (
        np.array(points.columns[name])[order] for name in ("cost", "accuracy", "accuracy_low", "accuracy_high")
    )
    layers: list[Layer] = [
        Band("Cascades", cost, 100 * low, 100 * high, colour="grey"),
        Line("Cascades", cost, 100 * accuracy, colour="grey"),
        marked("Chosen", pick),
        *(marked(f"{row['rule']} alone", row) for row in singles),
    ]
    axes = Axis("Mean cost of an input", "the units of --costs", low=0), Axis("Correct", "%")
    return Chart(
        "frontier", "Accuracy against cost", *axes, layers, caption="Held-out trials, with 95% intervals.", wide=True
    )
