"""The cheapest algorithm for each size: solved from a profile, or learned online by a bandit."""

from collections.abc import Callable

import numpy as np

from metareasoning.sorting.profile import ALGORITHMS, MAX_INSERTION, QUICK, Array, Costs, cost_of, random_rows
from selection.bandits import LinUCB

_BANDS_PER_DOUBLING = 2


def solve(steps: Array, given: Array | None = None) -> tuple[Array, Array]:
    """By size, the choice and its expected cost. With `given`, the cost of those choices. Ties go to the first.

    A partition splits off p items with chance 2/s for p = 1 and 1/s otherwise, so its parts need only a running sum.
    """
    choices, values, below = [0, 0], [0.0, 0.0], 0.0
    for size, (insertion, merge, quick) in enumerate(steps.T[2:].tolist(), 2):
        below += values[-1]
        merge += values[size // 2] + values[size - size // 2]
        options = insertion, merge, quick + (2 * below + values[-1]) / size
        least = min(options) * (1 + 1e-9)  # a fitted profile leaves rounding error in a true tie
        choices.append(int(given[size]) if given is not None else [option <= least for option in options].index(True))
        values.append(options[choices[-1]])
    return np.array(choices), np.array(values)


def stretches(policy: Array) -> list[tuple[int, int, str]]:
    """The first size, last size and algorithm of each."""
    firsts = (2 + np.flatnonzero(np.diff(policy[2:], prepend=-1))).tolist()
    lasts = [first - 1 for first in firsts[1:]] + [len(policy) - 1]
    return [(first, last, ALGORITHMS[policy[first]]) for first, last in zip(firsts, lasts, strict=True)]


def learn_online(
    largest: int, checkpoints: list[int], costs: Costs, rng: np.random.Generator, progress: Callable[[float], None]
) -> list[Array]:
    """The bandit's policy after each of `checkpoints` sorts. It has no profile, and sees only what a sort cost.

    It picks the first step for an array of random size, and the parts follow its best choices so far.
    """
    top = min(largest, MAX_INSERTION)
    band = (_BANDS_PER_DOUBLING * np.log2(np.arange(largest + 1).clip(2, top) / 2)).astype(int)
    contexts = np.eye(band[-1] + 1)
    bandit = LinUCB(len(ALGORITHMS), len(contexts), alpha=0.3, ridge=0.01, adapt=False)  # scaled below
    best, policies = np.full(len(contexts), QUICK), []
    # Rewards are in units of plain quicksort, so that one rate of exploration suits every size and kind of cost.
    unit = [cost_of(random_rows(size, costs, rng, 500), best[band[: top + 1]], costs) for size in (2, top)]
    per_item = np.interp(np.log(np.arange(top + 1).clip(2)), np.log([2, top]), [unit[0] / 2, unit[1] / top])
    for sort in range(1, checkpoints[-1] + 1):
        size = min(int(2 * ((top + 1) / 2) ** rng.random()), top)
        policy = best[band[: size + 1]]
        policy[size] = arm = bandit.choose(contexts[band[size]])
        cost = cost_of(random_rows(size, costs, rng)[: max(2_000 // size, 1)], policy, costs)
        bandit.update(arm, contexts[band[size]], 1 - cost / (size * per_item[size]))
        if sort % 20 == 0 or sort in checkpoints:
            progress(sort / checkpoints[-1])
            best = len(ALGORITHMS) - 1 - bandit.coefficients[::-1].argmax(axis=0)  # untried sizes get quicksort
        if sort in checkpoints:
            policies.append(best[band])
    return policies
