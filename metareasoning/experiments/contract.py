"""`metareasoning contract`: how to share a time budget along a chain."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from metareasoning.contract.chain import Array, allocate, exponential, measured_pair
from metareasoning.contract.terrain import Robot
from metareasoning.experiments.strategies import band_and_line, interval_text, named, strategy_summary
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    HeatMap,
    InputError,
    Line,
    Parameters,
    Result,
    Submission,
    Table,
    Values,
    Widget,
    Work,
)
from workbench.intervals import bounded, mean_interval

MAX_STEPS = 60
_RESOLUTION = 10_000  # parts into which a budget is cut, for exponential profiles
_MAPS_IN_A_CHUNK = 50
_MAP = Widget(group="The map")


class ContractParameters(Parameters):
    budget: float = Field(10, gt=0, le=1e9, description="The time to share out. For the map, whole steps")
    rates: list[Annotated[float, Field(gt=0, le=1e9)]] = Field(
        [],
        max_length=8,
        description="Instead of the map, a chain whose stages multiply quality by 1 - exp(-rate × time)",
    )
    maps: Annotated[int, _MAP] = Field(300, ge=10, le=20_000, description="Maps to profile on, and as many to score on")
    side: Annotated[int, _MAP] = Field(16, ge=3, le=200, description="The cells along a map's side")
    noise: Annotated[float, _MAP] = Field(0.7, ge=0.01, le=10, description="The SD of a reading of 0 or 1")
    readings: Annotated[int, _MAP] = Field(128, ge=1, le=1_000_000, description="The cells scanned in one step")
    expansions: Annotated[int, _MAP] = Field(128, ge=1, le=1_000_000, description="The cells searched in one step")


class ContractExperiment(Experiment[ContractParameters]):
    name = "metareasoning.contract"
    title = "Share time along a chain"
    about = "Splits a budget between scanning a noisy map and planning a path on it, and tries the split on new maps."
    parameters = ContractParameters
    example = {"maps": 100}

    def resolve(self, submission: Submission[ContractParameters]) -> Values:
        params = submission.params
        if len(params.rates) == 1:
            raise InputError("--rates needs a rate for each of at least two stages.")
        if not params.rates and params.budget not in range(2, MAX_STEPS + 1):
            raise InputError(
                f"For the map, --budget must be a whole number of steps from 2 to the limit of {MAX_STEPS}."
            )
        return {}

    def estimate(self, params: ContractParameters, inputs: Values) -> Work:
        if params.rates:
            return Work((len(params.rates) - 1.99) * _RESOLUTION**2 / 2, "splits", 4e7)
        return Work(2 * params.maps * (params.budget + 2) * (params.side**2 + 50), "cells to scan and search", 1.5e6)

    def load(self) -> None:
        Robot(3, 1, 1, 1).explore(1, np.random.default_rng(0))

    def split(self, context: Context[ContractParameters]) -> Sequence[Values]:
        maps = 0 if context.params.rates else context.params.maps
        return [{"maps": [first, min(first + _MAPS_IN_A_CHUNK, maps)]} for first in range(0, maps, _MAPS_IN_A_CHUNK)]

    def compute(self, context: Context[ContractParameters], chunk: Values) -> Values:
        params, steps, own = context.params, int(context.params.budget), range(*chunk["maps"])
        robot, profiled, held_out = Robot(params.side, params.noise, params.readings, params.expansions), [], []
        for at in own:
            context.progress((at - own.start) / len(own))
            profiled.append(robot.explore(steps, context.rng(0, at)))
            held_out.append(robot.explore(steps, context.rng(1, at))[1])
        scan, path = (np.sum(part, axis=0) / params.maps for part in zip(*profiled, strict=True))
        return {"scan": scan, "path": path, "held_out": np.array(held_out, np.float32)}

    def report(self, context: Context[ContractParameters], pieces: Iterator[Values]) -> Result:
        if context.params.rates:
            return _exponential_chain(context)
        found = list(pieces)
        scan, path = (np.sum([piece[name] for piece in found], axis=0) for name in ("scan", "path"))
        return _map_chain(scan, path, np.concatenate([piece["held_out"] for piece in found]))


def _exponential_chain(context: Context[ContractParameters]) -> Result:
    rates, step = context.params.rates, context.params.budget / _RESOLUTION
    budgets = np.arange(0, _RESOLUTION + 1, _RESOLUTION // 50)
    profiles = [exponential(rate, step) for rate in rates]
    quality, steps = allocate(profiles, budgets.tolist(), context.progress)
    even = np.prod([profile(np.ones(1), budgets / len(rates)) for profile in profiles], axis=0)
    times, names, axis = steps * step, [f"Stage {at + 1}" for at in range(len(rates))], Axis("Budget", "units of time")
    qualities = [Line("Compiled", budgets * step, quality), Line("Even split", budgets * step, even, dashed=True)]
    shares = [Line(name, budgets * step, own) for name, own in zip(names, times.T, strict=True)]
    return Result(
        f"Give the stages {', '.join(f'{time:.4g}' for time in times[-1])} in turn, for a quality of "
        f"{quality[-1]:.5f}. An even split gives {even[-1]:.5f}.",
        summary={"quality": quality[-1], "even_quality": even[-1], "first_time": times[-1, 0]},
        tables=[Table("stages", {"stage": names, "rate": rates, "time": times[-1]})],
        charts=[
            Chart("quality", "The compiled profile", axis, Axis("Quality", "0 to 1"), qualities),
            Chart("shares", "Where the time goes", axis, Axis("Time", "units of time"), shares),
        ],
        notes=[f"These profiles are formulas, so nothing is sampled. Times are multiples of {step:g}."],
    )


def _map_chain(scan: Array, path: Array, held_out: Array) -> Result:
    budgets, last = np.arange(len(scan)), len(scan) - 1
    expected, steps = allocate(measured_pair(scan, path), budgets.tolist())
    by_split = [held_out[:, budgets[: total + 1], budgets[total::-1]] for total in budgets]
    scanning = {"compiled": steps[:, 0], "even": budgets // 2}
    scores = {name: np.array([by_split[total][:, own[total]] for total in budgets]) for name, own in scanning.items()}
    scores["hindsight"] = np.array([own.max(axis=1) for own in by_split])
    rows = [
        {"strategy": name, "scan_steps": scanning[name][-1] if name in scanning else None}
        | bounded("quality", *mean_interval(own[-1]))
        | bounded("gain", *mean_interval(own[-1] - scores["even"][-1]))
        for name, own in scores.items()
    ]
    splits = Table("splits", {"scan_steps": budgets} | bounded("quality", *mean_interval(by_split[-1])))
    quality, caption = Axis("Quality", "least cost / cost"), "New maps, with 95% intervals."
    by_budget = [
        line for name, own in scores.items() for line in band_and_line(named(name), budgets, *mean_interval(own.T))
    ]
    labels = list(map(str, budgets))
    against = f"gains {interval_text(rows[0], 'gain', '.3f')} over" if steps[-1, 0] != last // 2 else "is"
    return Result(
        f"Of {last} steps, scan for {steps[-1, 0]} and plan for {steps[-1, 1]}. On {len(held_out):,} new maps the "
        f"paths' quality is {rows[0]['quality']:.3f}, and that {against} an even split.",
        summary={"scan_steps": steps[-1, 0], "plan_steps": steps[-1, 1], "expected_quality": expected[-1]}
        | {name: value for name, value in rows[0].items() if name.startswith("gain")}
        | strategy_summary(rows, "quality"),
        tables=[
            Table.from_rows(
                "strategies",
                rows,
                caption="Hindsight takes the best split for each map. Gains are over the even split.",
                brief=["strategy", "scan_steps", "quality", "gain", "gain_low", "gain_high"],
            ),
            splits,
            Table("budgets", {"budget": budgets, "scan_steps": steps[:, 0], "expected_quality": expected}),
        ],
        charts=[
            Chart(
                "splits",
                f"Every split of {last} steps",
                Axis("Scanning", "steps", whole=True),
                quality,
                band_and_line("New maps", *splits.columns.values()),
                caption=caption,
            ),
            Chart(
                "budgets", "Smaller budgets", Axis("Budget", "steps", whole=True), quality, by_budget, caption=caption
            ),
            HeatMap(
                "profile",
                "The planner's conditional profile",
                Axis("Planning", "steps"),
                Axis("Quality of the scan", "after each step"),
                labels,
                [f"{max(own, 0):.2f} ({at})" for at, own in enumerate(scan)][::-1],
                path[::-1],
                Axis("Path quality"),
                caption="Means over the profiled maps.",
                wide=True,
            ),
        ],
    )
