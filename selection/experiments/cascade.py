"""`selection cascade`: the cheapest rule that can be shown to lose no more than a tolerance."""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from selection.cascades import certifying
from selection.cascades.noninferiority import fewest_trials
from selection.cascades.search import MAX_STAGES, Rule, frontier
from selection.experiments.cascade_report import MAX_POINTS, Findings, result_of
from selection.experiments.logged import DRIFT, OutputsParameters, Risk, resolve_outputs
from selection.files.logged import model_named
from selection.gains import drifts
from selection.outputs import Outputs, class_name
from workbench import READING, Context, Experiment, InputError, Result, Submission, Unit, Values, Work

_ASSUMED_STEP = 4.0


class CascadeParameters(OutputsParameters):
    tolerance: Annotated[float, Unit("points")] = Field(
        0.0,
        ge=0,
        le=100,
        description="The accuracy that you would give up against the reference. Certifying needs some",
    )
    reference: str | None = Field(
        None, description="The model that you would otherwise use. By default, the dearest that could be the best"
    )
    risk: Risk = Field(0.1, description="The chance that you accept of a certified rule passing the tolerance")
    costs: list[str] = Field(
        [], description="Each model's cost for one input, in their order or as NAME=COST. By default, the file's"
    )
    certify: bool = Field(True, description="Test the rule. Without that it is a guess, which often loses more")
    held_out: float | None = Field(
        None, ge=0.1, le=0.9, description="The share of trials to test on. By default 0.8, or 0.5 for a guess"
    )
    cost_column: Annotated[str | None, READING] = Field(
        None, description="The column of each input's cost, or how each model's own ends"
    )


class CascadeExperiment(Experiment[CascadeParameters]):
    name = "selection.cascade"
    title = "Save cost with a cascade"
    about = (
        "Runs the cheap model first, and escalates when it is probably wrong. Certifies that the rule loses no more "
        "accuracy than you allow, and exports it."
    )
    parameters = CascadeParameters
    example = {"tolerance": 2}

    def resolve(self, submission: Submission[CascadeParameters]) -> Values:
        params, name = submission.params, submission.files["file"].name
        outputs = resolve_outputs(submission, models=2, trials=10 if params.certify else 100, costs=not params.costs)
        reference = model_named(params.reference, outputs.models, name, "--reference") if params.reference else None
        return {"outputs": vars(outputs), "costs": _costs(params.costs, outputs.models), "reference": reference}

    def estimate(self, params: CascadeParameters, inputs: Values) -> Work:
        trials, models = inputs["outputs"]["right"].shape
        chains = sum(math.comb(models, stages + 1) for stages in range(MAX_STAGES))
        return Work((chains + 2 * MAX_POINTS) * trials + chains * 200_000 + 5e6, "trials of a chain", 2e7)

    def report(self, context: Context[CascadeParameters], pieces: Iterator[Values]) -> Result:
        params, inputs, outputs = context.params, context.inputs, Outputs(**context.inputs["outputs"])
        certify = params.certify and "reference" in inputs  # a rerun from before certification repeats its search
        held = round((params.held_out or (0.8 if certify else 0.5)) * len(outputs))
        if certify and params.held_out is None:
            held = max(held, len(outputs) - certifying.MAX_LEARNING)
        test, learning = map(outputs.taken, np.split(context.rng().permutation(len(outputs)), [held]))
        alone, notes = learning.right.mean(axis=0), []
        prices = np.array(inputs["costs"] or _ASSUMED_STEP ** alone.argsort(kind="stable").argsort())
        if assumed := not inputs["costs"] and outputs.cost is None:
            notes.append(f"Warning: each model was taken to cost {_ASSUMED_STEP:g} times the next less accurate one.")
        if certify and drifts(outputs.right):
            notes.append(DRIFT)
        costs, test_costs = (prices if part.cost is None else part.cost for part in (learning, test))
        best = int(np.lexsort((np.atleast_2d(costs).mean(axis=0), -alone))[0])
        named, tolerance = inputs.get("reference"), min(params.tolerance / 100, 0.999)
        if named is None and certify:
            best = certifying.likely_best(learning, costs)
        reference = best if named is None else named
        points = frontier(learning, costs, lambda share: context.progress(share / (1 + certify)))
        tested: list[certifying.Tested] = []
        if not certify:
            rule = next(point[0] for point in points if point[1] >= alone[reference] - params.tolerance / 100)
        else:
            if tolerance > 1e-9 and held >= fewest_trials(tolerance, params.risk):
                terms = reference, held, tolerance, params.risk
                ordered = certifying.sequences(learning, costs, *terms, lambda share: context.progress((1 + share) / 2))
                tested += certifying.tests(ordered, test, test_costs, reference, tolerance, params.risk)
            whole = test_costs[..., reference].mean()
            passed = [own for own in tested if own.passed and own.cost < whole]
            rule = min(passed, key=lambda own: own.cost).rule if passed else Rule((reference,))
        found = Findings(learning, test, test_costs, best, reference, rule, [point[0] for point in points], tested)
        return result_of(found, params.tolerance, params.risk if certify else None, assumed, notes)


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
