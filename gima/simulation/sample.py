"""The few subjects whose trials are kept in full, within bounds that keep a result small."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gima.model.simulator import Round
from gima.simulation.plan import Plan
from gima.simulation.trends import Floats

MAX_SAMPLED_ROUNDS = 1_000
MAX_TRIALS = 10_000
MAX_CYCLES = 1_000_000
MAX_ACTIONS = 1_000  # of one trial


@dataclass(frozen=True, eq=False)
class Trial:
    subject: int | str
    round: int
    statement: int
    record: NDArray[np.int64]
    actions: NDArray[np.int8]
    before: int  # the IA from which it began


@dataclass(frozen=True, eq=False)
class SampledRound:
    subject: int | str
    round: int
    mean_cycles: float
    longest: Trial
    shortest: Trial
    learned: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    subjects: list[int | str]
    rounds: list[SampledRound] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)


def take_sample(plan: Plan, size: int, names: Sequence[str] = ()) -> Sample:
    """Subjects are independent and alike, so the first few are a fair sample."""
    size = min(size, plan.subjects, MAX_SAMPLED_ROUNDS // plan.rounds)
    sample = Sample([names[at] if names else at + 1 for at in range(size)])
    kept_cycles = 0
    for at, subject in enumerate(sample.subjects):
        before = plan.simulator._encode(plan.start(at))[1]
        for number, taken in enumerate(plan.replay(at), 1):
            trial = partial(_trial, subject, number, taken, before)
            before = int(taken.trace[-1])
            longest, shortest = trial(int(taken.cycles.argmax())), trial(int(taken.cycles.argmin()))
            mean = float(taken.cycles.mean())
            sample.rounds.append(SampledRound(subject, number, mean, longest, shortest, taken.learning.matrices))
            for index in range(len(plan.lengths)):
                if len(sample.trials) >= MAX_TRIALS or kept_cycles >= MAX_CYCLES:
                    break
                sample.trials.append(trial(index))
                kept_cycles += len(sample.trials[-1].actions)
    return sample


def _trial(subject: int | str, number: int, taken: Round, before: int, index: int) -> Trial:
    # Copies, so that a kept trial does not keep its whole round alive.
    actions = taken.actions(index)[:MAX_ACTIONS].copy()
    before = int(taken.actions(index - 1)[-1]) if index else before
    return Trial(subject, number, index + 1, taken.records[index].copy(), actions, before)
