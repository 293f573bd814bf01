"""`metareasoning anytime`: when to stop, and when to look."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from metareasoning.anytime import scoring, tours
from metareasoning.anytime.levels import Watch
from metareasoning.anytime.plans import Model, Problem, q_learn
from metareasoning.anytime.scoring import FOLDS, Costs, Design
from metareasoning.anytime.traces import Array, Traces
from metareasoning.anytime.traces_file import Labels, TraceReading, read_traces
from metareasoning.experiments.anytime_report import Findings, result_of
from metareasoning.experiments.search_report import search_result
from metareasoning.search.example import simulated_curves
from workbench import (
    Context,
    Experiment,
    File,
    InputError,
    NextRound,
    Parameters,
    Result,
    Submission,
    Values,
    Widget,
    Work,
    flag,
)

_POLICY, _EXAMPLE = Widget(group="The policy"), Widget(group="The example")
_TOURS_IN_A_CHUNK = 500


class _Basics(Parameters):
    file: Annotated[str | None, File()] = Field(
        None, description="Traces, with columns run, time and quality. By default, 2-opt on random tours"
    )
    goal: Literal["run", "search"] = Field(
        "run", description="Whether each run counts, or only the best, as in a search for hyperparameters"
    )
    trials: int = Field(50, ge=2, le=1_000, description="The runs in one search")
    time_cost: float | None = Field(
        None, ge=0, lt=1e50, description="The quality that one unit of time is worth. 20 in the example"
    )
    look_cost: float = Field(0.0, ge=0, lt=1e50, description="The quality that one look costs")


class AnytimeParameters(TraceReading, _Basics):  # pydantic lists the last base's fields first
    watch: Annotated[Watch | None, _POLICY] = Field(
        None, description="What a look reads: the quality, or its recent gain. By default, whichever does better"
    )
    levels: Annotated[int | None, _POLICY] = Field(
        None, ge=1, le=30, description="The levels that a look tells apart. By default, the best of 1, 2, 4 and 8"
    )
    model: Annotated[Model | None, _POLICY] = Field(
        None, description="Predict by a Markov chain of levels, or by whole traces. By default, whichever does better"
    )
    episodes: Annotated[int, _POLICY] = Field(200_000, ge=1, le=100_000_000, description="Replays for Q-learning")
    tours: Annotated[int, _EXAMPLE] = Field(5_000, ge=10, le=200_000, description="The number of random tours")
    monitor: Annotated[Literal["quality", "bound"], _EXAMPLE] = Field(
        "quality", description="A look sees a tour's true quality, or only its length over a lower bound"
    )

    def designs(self) -> list[Design]:
        if self.file is None:
            return [Design(self.watch or "quality", self.levels or len(tours.RATIOS) + 1, self.model or "markov")]
        return scoring.designs(self.watch, self.levels, self.model, self.look_cost)


_FOR_ONE_RUN = ["look_cost", "watch", "levels", "model", "episodes"]


class AnytimeExperiment(Experiment[AnytimeParameters]):
    name = "metareasoning.anytime"
    title = "Learn when to stop"
    about = (
        "From a solver's logs or a model's scores by epoch, learns when to stop and when to look, scores that on "
        "held-out runs beside simple rules, and exports it. It can also prune a hyperparameter search."
    )
    parameters = AnytimeParameters
    example = {"tours": 1_000}  # no cost, which would stay in the form when it is run again with a file

    def resolve(self, submission: Submission[AnytimeParameters]) -> Values:
        params, file = submission.params, submission.files.get("file")

        def given(names: Iterable[str]) -> list[str]:
            return [flag(own) for own in names if getattr(params, own) != AnytimeParameters.model_fields[own].default]

        for misplaced in given(["monitor"] if file else TraceReading.model_fields):
            where = "the example, not to a FILE" if file else "a FILE, and none was given"
            raise InputError(f"{misplaced} applies to {where}.")
        if unused := given([*_FOR_ONE_RUN, "monitor"] if params.goal == "search" else ["trials"]):
            submission.notes.append(f"Warning: --goal {params.goal} makes no use of {', '.join(unused)}.")
        if file is None and params.goal == "run":
            submission.notes.append("No FILE was given, so this run used the example: 2-opt on random 12-city tours.")
            return {}
        if file is None:
            file = simulated_curves()
            submission.notes.append(f"No FILE was given, so this run used the example {file.name}.")
        traces, labels = read_traces(file, params, submission.notes)
        return {"traces": vars(traces), "labels": asdict(labels)}

    def estimate(self, params: AnytimeParameters, inputs: Values) -> Work:
        runs, steps = inputs["traces"]["quality"].shape if inputs else (params.tours, tours.STEPS + 1)
        if params.goal == "search":
            return Work(3e8 + steps * (2_000 * runs + 1e6 * params.trials + 2e5 * min(runs, 5_000)), "operations", 1e9)
        trials = FOLDS * len(params.designs()) * (min(runs, scoring.MAX_CHOOSING_RUNS) + 500)
        solving = (trials + 20 * runs) * steps * (steps + 60) + params.episodes * steps * 8
        return Work((FOLDS + 1) * solving + (0 if inputs else runs * 200_000), "operations", 3e8, 1 if inputs else 2)

    def load(self) -> None:
        _compile()

    def split(self, context: Context[AnytimeParameters]) -> Sequence[Values]:
        if context.inputs:
            return _folds() if context.params.goal == "run" else []
        return [{"first": first} for first in range(0, context.params.tours, _TOURS_IN_A_CHUNK)]

    def compute(self, context: Context[AnytimeParameters], chunk: Values) -> Values:
        params = context.params
        if "first" in chunk:
            own = range(chunk["first"], min(chunk["first"] + _TOURS_IN_A_CHUNK, params.tours))
            return {"tours": np.array([tours.improve(context.rng(0, tour)) for tour in own])}
        traces, _, costs = _setting(context)
        train, test = scoring.split(traces, chunk["fold"])
        design = scoring.choose(train, costs, params.designs(), context.progress)
        if chunk["fold"] == FOLDS:  # holds nothing out: this is for the exported policy
            return {"design": design}
        return {
            "scores": scoring.compare(train, test, costs, design, params.episodes, context.rng(2, chunk["fold"])),
            "swept": scoring.by_look_cost(train, test, costs.time, design, _look_costs(traces, costs)),
        }

    def report(self, context: Context[AnytimeParameters], pieces: Iterator[Values]) -> Result | NextRound:
        params = context.params
        if params.goal == "search":
            traces, labels, _ = _setting(context)
            terms = params.keep, params.time_cost, params.trials
            return search_result(traces, labels, *terms, context.rng(3), context.progress)
        if not (context.inputs or context.carry):
            quality, over_bound = np.concatenate([piece["tours"] for piece in pieces]).transpose(1, 0, 2)
            times, bound = np.arange(tours.STEPS + 1.0), params.monitor == "bound"
            traces = Traces(times, quality, -over_bound if bound else quality, times + 0 * quality)
            labels = Labels("step", "quality", *(("length over bound", 1, -1) if bound else ("quality", 1, 1)))
            return NextRound(_folds(), {"traces": vars(traces), "labels": asdict(labels)})
        *folds, final = pieces
        traces, labels, costs = _setting(context)
        scores, swept = (np.concatenate([fold[name] for fold in folds], axis=2) for name in ("scores", "swept"))
        found = Findings(traces, labels, costs, Design(*final["design"]), scores, _look_costs(traces, costs), swept)
        return result_of(found, params.keep, assumed_cost=params.time_cost is None and params.file is not None)


def _folds() -> list[Values]:
    return [{"fold": fold} for fold in range(FOLDS + 1)]


def _setting(context: Context[AnytimeParameters]) -> tuple[Traces, Labels, Costs]:
    source, time_cost = context.inputs or context.carry, context.params.time_cost
    traces = Traces(**source["traces"])
    if time_cost is None:
        gain = np.ptp(traces.quality, axis=1).mean()
        time_cost = float(f"{gain / traces.times[-1] / 2:.2g}") if context.inputs else tours.STEP_COST
    shuffled = traces.taken(context.rng(1).permutation(len(traces)))
    return shuffled, Labels(**source["labels"]), Costs(time_cost, context.params.look_cost)


def _look_costs(traces: Traces, costs: Costs) -> Array:
    """From free to what hindsight gains over a fixed time, at which no look can pay."""
    utility = traces.utility(costs.time)
    most = max(utility.max(axis=1).mean() - utility.mean(axis=0).max(), 0)
    return np.unique([float(f"{share * most:.1g}") for share in (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 1)])


@cache
def _compile() -> None:
    rng = np.random.default_rng(0)
    tours.improve(rng)
    q_learn(Problem(np.zeros((1, 2)), np.zeros((1, 2), int), 3, 0), 1, rng)
