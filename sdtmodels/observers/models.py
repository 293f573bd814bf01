"""The three observers. Each comes down to what it does with every impression."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdtmodels.observers.task import Floats, Task, side
from workbench import InputError


class Rule(NamedTuple):
    """By impression, on the last axis. Leading axes hold many observers at once."""

    declines: NDArray[np.bool_]
    high: Floats  # the chance of "high" on a trial that it chooses to answer
    forced_high: Floats


@dataclass(frozen=True)
class Observer:
    sd: float  # of an impression, in levels
    _: KW_ONLY
    crossover: float | None = None  # where forced answers change sides; by default, the task's breakpoint

    def __post_init__(self) -> None:
        if not 0 < self.sd < math.inf:
            raise InputError(f"The perceptual SD must be above 0, not {self.sd}.")

    def rule(self, task: Task) -> Rule:
        raise NotImplementedError

    def _sides(self, task: Task) -> Floats:
        return side(task.levels, task.breakpoint if self.crossover is None else self.crossover)


@dataclass(frozen=True)
class Criterion(Observer):
    """Declines impressions strictly between two criteria."""

    lower: float
    upper: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.lower <= self.upper:
            raise InputError(f"The lower criterion, {self.lower:g}, must not be above the upper, {self.upper:g}.")

    def rule(self, task: Task) -> Rule:
        between = (task.levels > self.lower) & (task.levels < self.upper)
        return Rule(between, side(task.levels, (self.lower + self.upper) / 2), self._sides(task))


@dataclass(frozen=True)
class Associative(Observer):
    """Declines when exp(-sensitivity × burden) is under the threshold, the constant pull of declining."""

    sensitivity: float
    threshold: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 < self.sensitivity < math.inf and 0 < self.threshold <= 1):
            raise InputError("The sensitivity must be above 0, and the threshold above 0 and at most 1.")

    @property
    def cutoff(self) -> float:
        """The burden above which it declines. Its answers depend on the two parameters only through this."""
        return -math.log(self.threshold) / self.sensitivity

    @staticmethod
    def burden(task: Task, sd: float, sides: Floats) -> Floats:
        """By impression, for each row of `sides`."""
        raise NotImplementedError

    def strengths(self, task: Task) -> Floats:
        """The pull of the better answer, by impression."""
        return np.exp(-self.sensitivity * self.burden(task, self.sd, self._sides(task)))

    def rule(self, task: Task) -> Rule:
        sides = self._sides(task)
        return Rule(self.burden(task, self.sd, sides) > self.cutoff, sides, sides)


class Generalization(Associative):
    """An observer that declines where reward has generalised too little.

    The burden is the distance, in levels, to the nearer end of the continuum.
    """

    @staticmethod
    def burden(task: Task, sd: float, sides: Floats) -> Floats:
        return np.broadcast_to(np.minimum(task.levels - 1, task.size - task.levels), sides.shape)


class Aversion(Associative):
    """An observer that declines the impressions on which it has often erred.

    The burden is the impression's error rate on forced trials, in percent.
    """

    @staticmethod
    def burden(task: Task, sd: float, sides: Floats) -> Floats:
        met = task.impressions(sd) * (1 if task.shares is None else np.array(task.shares)[:, None])
        high_right = task.high_is_right() @ met / np.maximum(met.sum(axis=0), 1e-300)
        # Rounded, so that mirror-image impressions are declined together, whatever their last bits.
        return np.asarray(np.round(100 * (sides * (1 - high_right) + (1 - sides) * high_right), 9))


ASSOCIATIVE: dict[str, type[Associative]] = {"generalization": Generalization, "aversion": Aversion}
MODELS = ("criterion", *ASSOCIATIVE)
