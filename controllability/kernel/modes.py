"""The log posterior on the unbounded scale, and a climb to its mode.

`precisions` is the prior's for each of the six parameters. One that the learner lacks is NaN in `x`, and stays so.
"""

import math
from typing import Any

import numpy as np

from controllability.kernel.learning import ANSWER, Events, Floats, Traits, margins
from workbench.compute import inlined, kernel

_NUDGE = 1e-7
_LONGEST_STEP = 1.5
_MOST_STEPS = 200
_CLOSE_ENOUGH = 1e-8  # nats


@kernel
def _margins_at(signal: Any, traits: Traits, first: Floats, x: Floats, events: Events, out: Floats) -> None:
    values = np.empty(6)
    for i in range(6):
        values[i] = 1 / (1 + math.exp(-x[i]))
    values[2], values[3], values[4] = x[2], 5 * math.exp(x[3]), 2 * values[4] - 1
    margins(signal, traits, first, values, events, out)


@inlined
def _log_posterior(found: Floats, x: Floats, precisions: Floats, rivals: Floats) -> float:
    """Without the prior's constant. Fills in the chances of each answer's two `rivals`."""
    total, product = 0.0, 1.0
    for at in range(len(found)):
        a, b = math.exp(found[at, 0]), math.exp(found[at, 1])
        rivals[at, 0], rivals[at, 1] = a / (1 + a + b), b / (1 + a + b)
        product *= 1 + a + b
        if product > 1e100:  # one logarithm serves many answers
            total, product = total - math.log(product), 1.0
    for i in range(6):
        if not math.isnan(x[i]):
            total -= precisions[i] * x[i] ** 2 / 2
    return total - math.log(product)


@inlined
def _answers(events: Events) -> int:
    count = 0
    for trial in range(len(events)):
        count += events[trial, ANSWER] >= 0
    return count


@kernel
def heights(signal: Any, traits: Traits, first: Floats, events: Events, precisions: Floats, points: Floats) -> Floats:
    found, rivals, out = np.empty((_answers(events), 2)), np.empty((_answers(events), 2)), np.empty(len(points))
    for at in range(len(points)):
        _margins_at(signal, traits, first, points[at], events, found)
        out[at] = _log_posterior(found, points[at], precisions, rivals)
    return out


@inlined
def _slopes(found: Floats, rivals: Floats, nudged: Floats, free: Any, gradient: Floats, fisher: Floats) -> None:
    """Adds the likelihood's gradient and Fisher information. `nudged` holds the margins with each parameter moved."""
    da, db = np.empty(len(free)), np.empty(len(free))
    for at in range(len(found)):
        a, b = rivals[at, 0], rivals[at, 1]
        for i in range(len(free)):
            da[i], db[i] = (nudged[i, at, 0] - found[at, 0]) / _NUDGE, (nudged[i, at, 1] - found[at, 1]) / _NUDGE
            mean = a * da[i] + b * db[i]
            gradient[i] -= mean
            for j in range(i + 1):
                fisher[i, j] += a * da[j] * (da[i] - mean) + b * db[j] * (db[i] - mean)
    for i in range(len(free)):
        for j in range(i):
            fisher[j, i] = fisher[i, j]


@inlined
def _solve(matrix: Floats, vector: Floats) -> Floats:
    """Gauss-Jordan, which needs no pivoting since the matrix is positive definite."""
    left, out = matrix.copy(), vector.copy()
    for i in range(len(out)):
        pivot = max(left[i, i], 1e-12)
        out[i] /= pivot
        for k in range(len(out)):
            left[i, k] /= pivot
        for j in range(len(out)):
            factor = left[j, i] * (j != i)
            out[j] -= factor * out[i]
            for k in range(len(out)):
                left[j, k] -= factor * left[i, k]
    return out


@inlined
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def _bfgs(curvature: Floats, step: Floats, before: Floats, after: Floats) -> bool:
    """Corrects the curvature by the change in gradient over the last step, unless that would spoil it."""
    change, expected = np.empty(len(step)), np.empty(len(step))
    for i in range(len(step)):
        change[i], expected[i] = before[i] - after[i], _dot(curvature[i], step)
    bend, expected_bend = _dot(change, step), _dot(expected, step)
    if not bend > 1e-3 * expected_bend > 0:
        return False
    for i in range(len(step)):
        for j in range(len(step)):
            curvature[i, j] += change[i] * change[j] / bend - expected[i] * expected[j] / expected_bend
    return True


@kernel
def climb(
    signal: Any, traits: Traits, first: Floats, events: Events, precisions: Floats, free: Any, start: Floats
) -> tuple[Floats, float, Floats]:
    """The mode, its height, and the Fisher information there with the prior's added.

    Fisher scoring is quick while far away, and BFGS takes over once it slows (after Fletcher and Xu, 1987).
    """
    size, answers = len(free), _answers(events)
    found, rivals, nudged = np.empty((answers, 2)), np.empty((answers, 2)), np.empty((size, answers, 2))
    x, step, last_gradient = start.copy(), np.zeros(size), np.zeros(size)
    curvature = fisher = np.zeros((size, size))
    _margins_at(signal, traits, first, x, events, found)
    height, gain = _log_posterior(found, x, precisions, rivals), math.inf
    for steps in range(_MOST_STEPS + 1):
        gradient, fisher = np.zeros(size), np.zeros((size, size))
        for i in range(size):
            moved = x.copy()
            moved[free[i]] += _NUDGE
            _margins_at(signal, traits, first, moved, events, nudged[i])
            gradient[i], fisher[i, i] = -precisions[free[i]] * x[free[i]], precisions[free[i]]
        _slopes(found, rivals, nudged, free, gradient, fisher)
        if gain > 0.2 or not _bfgs(curvature, step, last_gradient, gradient):
            curvature = fisher.copy()
        step, last_gradient = _solve(curvature, gradient), gradient
        if steps == _MOST_STEPS or not _dot(step, gradient) > _CLOSE_ENOUGH:
            break
        shrink, gain = min(1.0, _LONGEST_STEP / math.sqrt(_dot(step, step))), 0.0
        for _ in range(20):
            moved = x.copy()
            for i in range(size):
                step[i] *= shrink
                moved[free[i]] += step[i]
            _margins_at(signal, traits, first, moved, events, found)
            reached, shrink = _log_posterior(found, moved, precisions, rivals), 0.4
            if reached > height + 0.1 * _dot(step, gradient):
                x, height, gain = moved, reached, reached - height
                break
        if not gain:
            break
    return x, height, fisher
