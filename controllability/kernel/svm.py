"""A linear support vector machine in each sphere of a searchlight.

It is scikit-learn's LinearSVC (squared hinge, C = 1, balanced classes), solved in its dual by coordinate descent
(Hsieh and others, 2008). Patterns are few, so all the folds of a sphere share one small matrix of products.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.compute import kernel

Array = NDArray[Any]

_TOLERANCE = 1e-2  # of a margin. Only the side on which a test pattern falls is used
_MOST_SWEEPS = 1_000


@kernel
def decisions(products: Array, signs: Array, ridges: Array, weights: Array, values: Array) -> None:
    """Fills `values` for every pattern. Those whose ridge is 0 are not trained on."""
    weights[:] = 0
    values[:] = 0
    for _ in range(_MOST_SWEEPS):
        worst = 0.0
        for at in range(len(signs)):
            if ridges[at] == 0:
                continue
            slope = signs[at] * values[at] - 1 + ridges[at] * weights[at]
            if weights[at] > 0 or slope < 0:
                worst = max(worst, abs(slope))
                step = max(-slope / (products[at, at] + ridges[at]), -weights[at])
                weights[at] += step
                pull = np.float32(step * signs[at])
                for other in range(len(signs)):
                    values[other] += pull * products[at, other]
        if worst < _TOLERANCE:
            break


@kernel
def accuracies(patterns: Array, neighbours: Array, signs: Array, ridges: Array, credits: Array) -> Array:
    """`patterns` is [voxel, pattern], and `neighbours` [sphere, place] with -1 outside the mask.

    `ridges` and `credits` are [fold, pattern]. A credit is what a test pattern adds to the score if it is right.
    """
    found, sphere = np.zeros(len(neighbours)), np.empty((neighbours.shape[1], len(signs)), np.float32)
    weights, values = np.empty(len(signs)), np.empty(len(signs), np.float32)
    for centre in range(len(neighbours)):
        size = 0
        for voxel in neighbours[centre]:
            if voxel >= 0:
                for at in range(len(signs)):
                    sphere[size, at] = patterns[voxel, at]
                size += 1
        products = sphere[:size].T @ sphere[:size] + np.float32(1)  # the 1 is the intercept's
        for fold in range(len(ridges)):
            decisions(products, signs, ridges[fold], weights, values)
            for at in range(len(signs)):
                found[centre] += credits[fold, at] * ((values[at] > 0) == (signs[at] > 0))
    return found
