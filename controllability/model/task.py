"""The explore-and-predict task (Ligneul and others, 2022). Here, states and actions count from 0."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import InputError

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

RULES = ("U1", "U2", "C1", "C2")
CONTROLLABLE = np.array([False, False, True, True])
OFFERED = np.array([[0, 1], [0, 2], [1, 2]])  # each state's two actions
_BY_STATE, _BY_ACTION = np.array([[1, 2, 0], [2, 0, 1]]), np.array([[2, 1, 0], [0, 2, 1]])
# The likely next state, as [rule, state, action].
LIKELY = np.concatenate([_BY_STATE[:, :, None].repeat(3, axis=2), _BY_ACTION[:, None, :].repeat(3, axis=1)])

EXPLORATIONS = 6  # before each pair of predictions
FEWEST_PAIRS, MOST_PAIRS = 4, 8  # under one rule


@dataclass(frozen=True, kw_only=True)
class Task:
    """The design of the explore-and-predict task."""

    pairs: int = 60  # of predictions, over all runs
    runs: int = 4
    rules: tuple[str, ...] = RULES
    noise: float = 0.1
    feedback: bool = True
    exploration: float = 1.0  # the share of actions taken at random. The rest are the state's first

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", tuple(self.rules))  # a list could not be a cache's key
        if not self.rules or len(set(self.rules) & set(RULES)) != len(self.rules):
            raise InputError(f"The rules must be some of {', '.join(RULES)}, each named once.")
        if min(self.pairs, self.runs) < 1 or not 0 <= self.noise <= 0.5 or not 0 <= self.exploration <= 1:
            raise InputError("A task needs a pair and a run, noise from 0 to 0.5, and exploration from 0 to 1.")


def above_chance(right: int, answers: int) -> bool:
    """Whether accuracy beats 1/3, by a one-sided binomial test at p < 0.05."""
    from scipy.stats import binomtest

    return bool(binomtest(right, answers, 1 / 3, alternative="greater").pvalue < 0.05)


@cache
def fewest_right(answers: int) -> int:
    """That are `above_chance`. In whole numbers, since a sitting's saves would all wait for SciPy to load."""
    ways = [math.comb(answers, right) * 2 ** (answers - right) for right in range(answers + 1)]
    return next(right for right in range(answers + 1) if 20 * sum(ways[right:]) < 3**answers)


def needed_right(task: Task) -> Codes:
    """By the number of pairs under a rule, the right answers that end it."""
    needed = np.full(task.pairs + 1, 2 * task.pairs + 1)
    for pairs in range(FEWEST_PAIRS, min(MOST_PAIRS, task.pairs) + 1) if len(task.rules) > 1 else ():
        needed[pairs] = fewest_right(2 * pairs) if pairs < MOST_PAIRS else 0
    return needed


def transitions(rule: str, noise: float) -> Floats:
    """P(next state), as [state, action, next state]."""
    return np.where(LIKELY[RULES.index(rule), :, :, None] == np.arange(3), 1 - noise, noise / 2)
