"""`metareasoning sorting`: which algorithm for which size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from metareasoning.experiments.strategies import band_and_line, interval_text, named, strategy_summary
from metareasoning.sorting.policy import learn_online, solve, stretches
from metareasoning.sorting.profile import (
    ALGORITHMS,
    INSERTION,
    MAX_INSERTION,
    QUICK,
    Array,
    Costs,
    cost_of,
    random_rows,
    step_costs,
)
from workbench import Axis, Chart, Context, Experiment, Line, Parameters, Result, Table, Values, Work
from workbench.intervals import ENDS, bounded, mean_interval

_TEXTBOOK_CUTOFF = 16
_UNITS = {"operations": "operations", "time": "ns", "formula": "formula units"}


class SortingParameters(Parameters):
    size: int = Field(1_000, ge=2, le=1_000_000, description="The number of items in the largest array")
    costs: Costs = Field(
        "operations", description="Counted operations, measured time (which never repeats), or textbook formulas"
    )
    arrays: int = Field(100, ge=5, le=100_000, description="Held-out arrays of each size, or timed batches of them")
    lessons: int = Field(3_000, ge=20, le=1_000_000, description="The sorts from which the bandit learns")


class SortingExperiment(Experiment[SortingParameters]):
    name = "metareasoning.sorting"
    title = "Choose a sorting algorithm"
    about = "Profiles three real sorts, solves for the best one at each size of part, and sorts new arrays that way."
    parameters = SortingParameters
    example = {"arrays": 30, "lessons": 1_000}

    def estimate(self, params: SortingParameters, inputs: Values) -> Work:
        timed = params.costs == "time"
        scored = sum(max(size, 20_000 * timed) * (6 + min(size, MAX_INSERTION) / 200) for size in _sizes(params.size))
        work = params.arrays * scored + params.lessons * (4_000 if timed else 1_500) + 200 * params.size + 3e6
        return Work(work, "items to sort", 1e7)

    def load(self) -> None:
        cost_of(np.zeros((1, 2)), np.zeros(3), "operations")

    # All in one step, since chunks that ran side by side would spoil each other's times.
    def report(self, context: Context[SortingParameters], pieces: Iterator[Values]) -> Result:
        params, unit = context.params, _UNITS[context.params.costs]
        steps = step_costs(params.size, params.costs, context.rng(0), lambda share: context.progress(share / 4))
        checkpoints = np.unique(np.geomspace(20, params.lessons, 12).round().astype(int)).tolist()
        learned = learn_online(
            params.size, checkpoints, params.costs, context.rng(1), lambda share: context.progress((1 + share) / 4)
        )
        policies = {"policy": solve(steps)[0], "bandit": learned[-1]}
        policies["textbook"] = np.where(np.arange(params.size + 1) <= _TEXTBOOK_CUTOFF, INSERTION, QUICK)
        policies |= {name: np.full(params.size + 1, at) for at, name in enumerate(ALGORITHMS)}
        expected = {name: solve(steps, policy)[1] for name, policy in policies.items()}
        rows = [row for size in _sizes(params.size) for row in _scored(context, size, policies, expected)]
        largest = [row for row in rows if row["size"] == params.size]
        single = min((row for row in largest if row["strategy"] in ALGORITHMS), key=lambda row: row["cost"])
        parts = stretches(policies["policy"])
        rule = ", then ".join(f"{algorithm} up to {last:,}" for _, last, algorithm in parts[:3])
        rule += ", then as in the policy table" if parts[3:] else ""
        notes = [
            f"The textbook strategy is quicksort, with insertion sort for parts of up to {_TEXTBOOK_CUTOFF} items."
        ]
        if params.size > MAX_INSERTION:
            notes.append(f"Insertion sort alone was not run above {MAX_INSERTION:,} items.")
        if params.costs == "time":
            notes.append("Times depend on this machine and its load, so a rerun will differ.")
        reach = min(params.size, MAX_INSERTION)
        course = [solve(steps[:, : reach + 1], policy)[1][-1] / expected["policy"][reach] for policy in learned]
        return Result(
            f"Use {rule}. On new arrays of "
            f"{params.size:,} items that costs {interval_text(largest[0], 'ratio', '.3f')} of {single['strategy']} "
            "sort alone, the best single algorithm.",
            summary={"expected_cost": expected["policy"][-1]}
            | {f"{name}_expected_cost": expected[name][-1] for name in ALGORITHMS}
            | {name: value for name, value in largest[0].items() if name.startswith("ratio")}
            | strategy_summary(largest, "cost"),
            tables=[
                Table.from_rows(
                    "strategies",
                    largest,
                    caption=f"Costs are in {unit}. Ratios are to the best single algorithm, on the same arrays.",
                    brief=["strategy", "expected", "cost", "ratio", "ratio_low", "ratio_high"],
                ),
                Table.from_rows("sizes", rows),
                Table("policy", dict(zip(("first", "last", "algorithm"), zip(*parts, strict=True), strict=True))),
            ],
            charts=[*_size_charts(rows, unit), _learning_chart(checkpoints, course, reach)],
            notes=notes,
        )


def _sizes(largest: int) -> list[int]:
    return [*(size for size in (4**power for power in range(1, 10)) if 1.5 * size < largest), largest]


def _scored(
    context: Context[SortingParameters], size: int, policies: dict[str, Array], expected: dict[str, Array]
) -> list[dict[str, Any]]:
    params, rng = context.params, context.rng(2, size)
    names = [name for name in policies if name != "insertion" or size <= MAX_INSERTION]
    costs = np.empty((params.arrays, len(names)))
    for turn in range(params.arrays):
        context.progress((1 + size * turn / params.size / params.arrays) / 2)
        rows = random_rows(size, params.costs, rng)
        for at in rng.permutation(len(names)):  # so that none always finds the caches cold
            costs[turn, at] = cost_of(rows, policies[names[at]], params.costs)
    single = min((own for name, own in zip(names, costs.T, strict=True) if name in ALGORITHMS), key=np.mean)

    def ratio(own: Array) -> tuple[Any, Any, Any]:  # of paired means, by the delta method
        estimate = own.mean() / single.mean()
        return mean_interval(estimate + (own - estimate * single) / single.mean())

    return [
        {"size": size, "strategy": name, "expected": expected[name][size]}
        | bounded("cost", *mean_interval(own))
        | bounded("ratio", *ratio(own))
        for name, own in zip(names, costs.T, strict=True)
    ]


def _size_charts(rows: list[dict[str, Any]], unit: str) -> list[Chart]:
    def chart(measure: str, title: str, axis: Axis, left_out: tuple[str, ...] = ()) -> Chart:
        layers = []
        for colour, name in enumerate(dict.fromkeys(row["strategy"] for row in rows)):
            own = [row for row in rows if row["strategy"] == name]
            sizes = np.array([row["size"] for row in own])
            per = sizes if measure == "cost" else 1
            ends = (np.array([row[measure + end] for row in own]) / per for end in ENDS)
            layers += band_and_line(named(name), sizes, *ends, colour=colour) if name not in left_out else []
        caption = "Held-out arrays, with 95% intervals."
        return Chart(measure, title, Axis("Size", "items", log=True), axis, layers, caption=caption)

    return [
        chart("ratio", "Against the best single algorithm", Axis("Cost", "ratio"), left_out=ALGORITHMS),
        chart("cost", "The cost of sorting", Axis("Cost per item", unit, log=True)),
    ]


def _learning_chart(checkpoints: list[int], course: list[float], size: int) -> Chart:
    layers = [
        Line("Bandit", checkpoints, course, markers=True, colour=1),
        Line("Solved policy", checkpoints, [1] * len(course), dashed=True, colour=0),
    ]
    axes = Axis("Experience", "sorts", log=True), Axis("Expected cost", "ratio")
    caption = f"One bandit's choices for {size:,} items, priced by the profile."
    return Chart("learning", "Learning the choice online", *axes, layers, caption=caption)
