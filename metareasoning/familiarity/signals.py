"""The two signals that could drive a choice to retrieve: the problem's familiarity, and its answer's strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Problem = tuple[str, ...]

MAX_TRIALS = 10_000  # of one person, since the work grows with their square


@dataclass(frozen=True, kw_only=True)
class Constants:
    scale: float = 5.0
    decay: float = 0.175
    link_decay: float = 0.12
    fast_decay: float = 0.8
    input: float = 50.0
    overlap: int = 2


@dataclass(frozen=True)
class Schedule:
    """What one person was shown. Neither signal depends on what they chose."""

    time: Array
    problem: Array
    answered: Array
    parts: Array

    @classmethod
    def of(cls, problems: Sequence[Sequence[str]], answered: Any, time: Any = None) -> Self:
        numbers, nodes = dict[Problem, int](), dict[str, int]()
        problem = [numbers.setdefault(tuple(own), len(numbers)) for own in problems]
        parts = np.full((len(numbers), max(map(len, numbers))), -1)
        for row, own in zip(parts, numbers, strict=True):
            row[: len(set(own))] = [nodes.setdefault(part, len(nodes)) for part in dict.fromkeys(own)]
        time = np.arange(len(problem)) if time is None else time
        return cls(np.array(time, np.int64), np.array(problem, np.int64), np.array(answered, bool), parts)

    @property
    def is_new(self) -> Array:
        return np.asarray(np.diff(np.maximum.accumulate(self.problem), prepend=-1) > 0)


def signals(schedules: Sequence[Schedule], constants: Constants) -> Array:
    """[(feeling, answer's strength), trial], with the people one after another."""
    from metareasoning.kernel.activation import spread

    own, longest = constants, max(np.ptp(schedule.time) for schedule in schedules)
    powers = np.arange(min(longest, 2 * MAX_TRIALS) + 1.0).clip(1) ** -np.array([[own.decay], [own.link_decay]])
    rates = np.array([own.scale, own.decay, own.link_decay, own.fast_decay, own.input], float)
    return np.hstack(
        [spread(one.time, one.problem, one.answered, one.parts, powers, rates, own.overlap) for one in schedules]
    )
