"""Linear bandits, on the factors A = L·D·Lᵀ with L unit lower triangular.

Gentleman's (1973) update only ever adds to D, so A stays positive definite however long the stream is.
`factors[arm]` is [features + 2, features]: row i holds column i of L below its diagonal. Then come 1 / D, and D⁻¹L⁻¹b.
"""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.compute import kernel

Floats = NDArray[np.float64]


@kernel
def choose(factors: Floats, context: Floats, boldness: Floats, work: Floats) -> int:
    """The first arm with the highest θ·x + boldness × sqrt(xᵀA⁻¹x). An arm whose boldness is NaN is passed over."""
    size, best, top = len(context), -1, -np.inf
    for arm in range(len(factors)):
        mean = variance = 0.0
        for i in range(size):
            solved = context[i]
            for j in range(i):
                solved -= factors[arm, j, i] * work[j]
            work[i] = solved
            mean += solved * factors[arm, size + 1, i]
            variance += solved * solved * factors[arm, size, i]
        score = mean + boldness[arm] * math.sqrt(variance)
        if score > top:
            best, top = arm, score
    return best


@kernel
def update(factors: Floats, arm: int, context: Floats, reward: float, work: Floats) -> None:
    size, weight = len(context), 1.0
    for i in range(size):
        work[i] = context[i]
    for i in range(size):
        x = work[i]
        kept = 1 / (1 + weight * x * x * factors[arm, size, i])
        factors[arm, size, i] *= kept
        share = weight * x * factors[arm, size, i]
        weight *= kept
        for j in range(i + 1, size):
            rest = work[j]
            work[j] = rest - x * factors[arm, i, j]
            factors[arm, i, j] = kept * factors[arm, i, j] + share * rest
        fitted = factors[arm, size + 1, i]
        factors[arm, size + 1, i] = kept * fitted + share * reward
        reward -= x * fitted


@kernel
def replay(factors: Floats, contexts: Floats, rewards: Floats, boldness: Floats, chosen: NDArray[np.int64]) -> None:
    work = np.empty(contexts.shape[1])
    for trial in range(len(contexts)):
        arm = chosen[trial] = choose(factors, contexts[trial], boldness[trial], work)
        update(factors, arm, contexts[trial], rewards[trial, arm], work)


# What an adapting bandit has seen: the rewards' number, mean and summed squared deviation, whether one was outside
# 0 to 1, and the longest context's squared length.
COUNT, MEAN, SQUARES, OUTSIDE, LONGEST = range(5)
_PATIENCE = 100  # updates, after which contexts that have all been shorter than a half are taken to stay so


@kernel
def choose_adapting(plain: Floats, full: Floats, seen: Floats, context: Floats, boldness: Floats, work: Floats) -> int:
    """`full` has an intercept first, and is used where the bonus of `plain` could not outweigh a reward."""
    small = seen[COUNT] >= _PATIENCE and seen[LONGEST] < 0.25
    if not (seen[OUTSIDE] or small or not context.any()):
        return choose(plain, context, boldness, work[0])
    work[1, 0], work[1, 1:] = 1.0, context
    spread = 2 * math.sqrt(seen[SQUARES] / max(seen[COUNT], 1.0))  # which is 1 for a fair coin
    return choose(full, work[1], boldness * (spread or max(abs(seen[MEAN]), 1.0)), work[0])


@kernel
def update_adapting(
    plain: Floats, full: Floats, seen: Floats, arm: int, context: Floats, reward: float, work: Floats
) -> None:
    work[1, 0], work[1, 1:] = 1.0, context
    update(plain, arm, context, reward, work[0])
    update(full, arm, work[1], reward, work[0])
    surprise, length = reward - seen[MEAN], 0.0
    seen[COUNT] += 1
    seen[MEAN] += surprise / seen[COUNT]
    seen[SQUARES] += surprise * (reward - seen[MEAN])
    for value in context:
        length += value * value
    seen[OUTSIDE], seen[LONGEST] = seen[OUTSIDE] or not 0 <= reward <= 1, max(seen[LONGEST], length)


@kernel
def replay_adapting(
    plain: Floats,
    full: Floats,
    seen: Floats,
    contexts: Floats,
    rewards: Floats,
    boldness: Floats,
    chosen: NDArray[np.int64],
) -> None:
    work = np.empty((2, contexts.shape[1] + 1))
    for trial in range(len(contexts)):
        arm = chosen[trial] = choose_adapting(plain, full, seen, contexts[trial], boldness[trial], work)
        update_adapting(plain, full, seen, arm, contexts[trial], rewards[trial, arm], work)
