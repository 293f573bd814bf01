"""Simulated participants, and their trials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from controllability.model.compiled import compiled, undefined
from controllability.model.learners import Learner
from controllability.model.parameters import PARAMETERS, PRIORS, free_in
from controllability.model.task import (
    EXPLORATIONS,
    LIKELY,
    OFFERED,
    RULES,
    Codes,
    Floats,
    Task,
    needed_right,
)
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench import InputError

PAIR_TRIALS = EXPLORATIONS + 2
_SPREADS = np.array([0.8, 0.8, 0.3, 0.7, 0.4, 1.0])  # SDs on the unbounded scale, but for β's, which is of its log


@dataclass(frozen=True, kw_only=True)
class Population:
    """The median participant, and how far people differ."""

    learning_rate: float = 0.35
    omega_rate: float = 0.4
    inverse_temperature: float = 6.0
    slope: float = 10.0
    threshold: float | None = None  # by default, the median of the learner's signal
    leak: float = 0.1
    spread: float = 1.0
    rule_knowledge: bool = False

    def __post_init__(self) -> None:
        for name, own in PRIORS.items():
            if getattr(self, name) is not None and not own.low <= getattr(self, name) <= own.high:
                raise InputError(f"The {name} must be from {own.low:g} to {own.high:g}.")

    def _median(self, learner: Learner, task: Task) -> Floats:
        values = np.array([getattr(self, name) for name in PARAMETERS], float)
        if self.threshold is None and learner.arbitrates:
            values[4] = _median_signal(self, learner, task)
        return np.where(free_in(learner, self.rule_knowledge), values, np.nan)

    def _draw(self, learner: Learner, task: Task, rng: np.random.Generator) -> Floats:
        median, offsets = self._median(learner, task), self.spread * _SPREADS * rng.standard_normal(6)
        values = np.array(
            [own.natural(own.unbounded(median[at]) + offsets[at]) for at, own in enumerate(PRIORS.values())]
        )
        values[2] = median[2] * np.exp(offsets[2])
        return values if self.spread else median


@lru_cache(maxsize=64)
def _median_signal(population: Population, learner: Learner, task: Task) -> float:
    values = replace(population, threshold=0.0, slope=1.0)._median(learner, task)
    person = trials_of([play(learner, values, replace(task, pairs=1_000), np.random.default_rng(0))])
    weight = np.median(trace_of(learner, values, person).arbitrator[person.predicting])
    return round(float(np.clip(np.log(weight / (1 - weight)), -0.99, 0.99)), 2)


def schedule_of(task: Task, rng: np.random.Generator) -> Floats:
    """The task's own luck: its rules, noise and probes. Yoked participants share one."""
    return rng.random((task.pairs, PAIR_TRIALS, 2))


def play(
    learner: Learner, values: Floats, task: Task, rng: np.random.Generator, schedule: Floats | None = None
) -> Codes:
    """A row for each trial, for `trials_of`."""
    from controllability.kernel import playing

    rules = np.array([RULES.index(name) for name in task.rules])
    settings = (int(task.runs), float(task.noise), bool(task.feedback), float(task.exploration))
    luck = (schedule_of(task, rng) if schedule is None else schedule, rng.random((task.pairs, PAIR_TRIALS)))
    out, model = np.full((task.pairs, PAIR_TRIALS, 7), -1, np.int16), compiled(learner, not np.isnan(values[-1]))
    playing.play(*model, values, (LIKELY, OFFERED, rules, needed_right(task), *settings), *luck, out)
    if out[-1, -1, playing.PREDICTION] < 0:
        raise undefined(learner)
    return out.reshape(-1, 7)


def trials_of(played: Sequence[Codes]) -> Trials:
    people, size = len(played), len(played[0])
    run, rule, state, action, next_state, prediction, feedback = np.concatenate(played).T
    names, runs = ([str(at + 1) for at in range(count)] for count in (people, run.max() + 1))
    participant, trial = np.divmod(np.arange(people * size), size)
    codes = (rule, state, action, next_state, prediction, feedback)
    untimed = np.full(len(run), np.nan)
    return Trials(names, runs, participant, run, trial + 1, prediction >= 0, *codes, untimed, untimed, untimed)
