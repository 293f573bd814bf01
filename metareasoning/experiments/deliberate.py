"""`metareasoning deliberate`: how long to think before choosing."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from metareasoning import deliberation
from metareasoning.experiments.strategies import forest, interval_text, named
from workbench import Axis, Chart, Context, Experiment, Line, Parameters, Result, Submission, Table, Values, Work
from workbench.intervals import bounded, mean_interval

_COSTS = (0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15)
_RULES = ("optimal", "myopic", "fixed")


class DeliberateParameters(Parameters):
    options: int = Field(2, ge=2, le=deliberation.MAX_OPTIONS, description="The number of options to choose among")
    cost: float = Field(0.01, ge=0, le=1, description="The cost of one sample, where a sure success is worth 1")
    samples: int = Field(24, ge=1, le=200, description="The most samples that can be taken")
    problems: int = Field(20_000, ge=10, le=1_000_000, description="The random problems on which each rule is played")


class DeliberateExperiment(Experiment[DeliberateParameters]):
    name = "metareasoning.deliberate"
    title = "Value a computation"
    about = "Pays for samples of uncertain options before choosing one: optimally, myopically, or by a fixed number."
    parameters = DeliberateParameters

    def resolve(self, submission: Submission[DeliberateParameters]) -> Values:
        deliberation.check_size(submission.params.options, submission.params.samples)
        return {}

    def estimate(self, params: DeliberateParameters, inputs: Values) -> Work:
        states = deliberation.belief_count(params.options, params.samples) + params.problems * params.samples / 50
        return Work(states * params.options, "choices", 4e5)

    def report(self, context: Context[DeliberateParameters], pieces: Iterator[Values]) -> Result:
        params = context.params
        stages = deliberation.stages_of(params.options, params.samples, lambda share: context.progress(share / 2))
        in_turn, curve = deliberation.in_turn_values(params.options, params.samples), []
        for at, cost in enumerate([*_COSTS, params.cost]):
            context.progress(0.5 + at / len(_COSTS) / 2)
            optimal, myopic = (deliberation.solve(stages, cost, myopic=myopic) for myopic in (False, True))
            fixed = in_turn - cost * np.arange(len(in_turn))
            row = {"cost": cost}
            for name, (value, samples, *_) in zip(
                _RULES, (optimal, myopic, (fixed.max(), fixed.argmax())), strict=True
            ):
                row |= {f"{name}_value": float(value), f"{name}_samples": float(samples)}
            curve.append(row)
        exact = curve.pop() | {"hindsight_value": params.options / (params.options + 1)}

        truth = context.rng(0).random((params.problems, params.options))
        played = {
            "optimal": deliberation.play(stages, optimal.choices, truth, context.rng(1)),
            "myopic": deliberation.play(stages, myopic.choices, truth, context.rng(2)),
            "fixed": deliberation.play_in_turn(int(exact["fixed_samples"]), truth, context.rng(3)),
            "hindsight": (truth.max(axis=1), np.zeros(len(truth))),
        }
        rows = [
            {"strategy": name, "exact": exact[f"{name}_value"]}
            | bounded("earned", *mean_interval(got - params.cost * taken))
            | bounded("samples", *mean_interval(taken))
            for name, (got, taken) in played.items()
        ]
        costs = Table.from_rows("costs", curve, caption="Exact values, for other costs of a sample.")
        return Result(
            f"The optimal rule is worth {exact['optimal_value']:.4f} and takes {exact['optimal_samples']:.1f} samples "
            f"on average, against {exact['myopic_value']:.4f} for the myopic rule and {exact['fixed_value']:.4f} for "
            f"the best fixed number. Played on {params.problems:,} new problems, the optimal rule earns "
            f"{interval_text(rows[0], 'earned', '.4f')}.",
            summary={name: value for name, value in exact.items() if name != "cost"}
            | {"states": sum(len(stage.means) for stage in stages)},
            tables=[
                Table.from_rows(
                    "strategies",
                    rows,
                    caption="The fixed rule samples the options in turn. Hindsight knows their chances, for free.",
                    brief=["strategy", "exact", "earned", "earned_low", "earned_high", "samples"],
                ),
                costs,
            ],
            charts=[
                _by_cost(costs, "value", "What thinking is worth", Axis("Value", "successes, less costs")),
                _by_cost(costs, "samples", "How long each rule thinks", Axis("Samples", "expected number", low=0)),
                forest("strategies", "On new problems", Axis("Earned", "successes, less costs"), rows, "earned"),
            ],
        )


def _by_cost(costs: Table, measure: str, title: str, axis: Axis) -> Chart:
    lines = [Line(named(name), _COSTS, costs.columns[f"{name}_{measure}"], markers=True) for name in _RULES]
    return Chart(measure, title, Axis("Cost of a sample", log=True), axis, lines, caption="These values are exact.")
