"""A discrimination along a continuum of whole levels, and the impressions that its stimuli give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench import InputError

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Task:
    """A continuum of stimuli, and the breakpoint between its two answers."""

    size: int  # the continuum runs from level 1 to this
    breakpoint: float  # "high" is right above it, and "low" below it
    stimuli: Sequence[float]  # the levels that are shown; they need not be whole
    has_forced: bool = False  # whether some trials cannot be declined
    shares: Sequence[float] | None = None  # how often each stimulus is shown; by default, equally

    def __post_init__(self) -> None:
        if not len(self.stimuli) or not all(1 <= level <= self.size for level in (*self.stimuli, self.breakpoint)):
            raise InputError(f"A task needs stimuli, and they and its breakpoint must lie from 1 to {self.size}.")

    @property
    def levels(self) -> Floats:
        return np.arange(1.0, self.size + 1)

    def impressions(self, sd: float) -> Floats:
        """P[stimulus, impression]. An impression is rounded to a whole level, and held to the continuum."""
        from scipy.special import ndtr

        edges = (np.r_[-np.inf, self.levels[:-1] + 0.5, np.inf] - np.array(self.stimuli)[:, None]) / sd
        below, above = edges[:, :-1], edges[:, 1:]
        # Each from its own tail, where a difference of two values near 1 would lose every digit.
        return np.asarray(np.where(below > 0, ndtr(-below) - ndtr(-above), ndtr(above) - ndtr(below)))

    def high_is_right(self) -> Floats:
        """For each stimulus. At the breakpoint, either answer is right half the time."""
        return side(np.array(self.stimuli), self.breakpoint)


def side(levels: Floats, crossover: float | Floats) -> Floats:
    """The chance of answering "high": 0 below the crossover, 1 above it, and a guess on it."""
    return np.asarray((np.sign(levels - crossover) + 1) / 2)


DURATION = Task(71, 36, tuple(range(1, 72)), has_forced=True)
DENSITY = Task(41, 21, tuple(level for level in range(1, 42) if level != 21))


def duration_seconds(levels: Floats) -> Floats:
    """Each level of the duration task is 2% longer than the last."""
    return 2 * 1.02 ** (levels - 1)
