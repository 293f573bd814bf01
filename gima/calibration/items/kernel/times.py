"""One EM pass over log times, and their likelihood.

A log time is its item's level, less its person's speed, plus sigma times a scatter. The scatter is a mixture of
normals, given as `shape[share | mean | SD, part]`. One part makes the lognormal.
"""

import math

import numpy as np
from numpy.typing import NDArray

from workbench import kernel

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# An item's sums, of the residual with the speed taken out. All but the first weigh a part by its precision.
COUNT, PRECISION, RESIDUAL, SQUARE, OFFSET, OFFSET_RESIDUAL = range(6)
_ROOT_TAU = math.sqrt(2 * math.pi)
_FAR = 30.0  # SDs. Beyond it a normal density underflows


@kernel
def sweep(
    bounds: Integers,
    item: Integers,
    residual: Floats,
    trend: Floats,
    capped: NDArray[np.bool_],
    weight: Floats,
    sigma: Floats,
    speed_variance: float,
    shape: Floats,
    speed: Floats,
    doubt: Floats,
) -> tuple[Floats, Floats, float]:
    """Update each person's `speed` and its variance, `doubt`. `residual` is a log time less its item's level.

    Returns the items' sums, the parts' moments, and Newton's step for the slope on `trend`.
    """
    parts = shape.shape[1]
    by_item, by_part = np.zeros((len(sigma), 6)), np.zeros((3, parts))
    gradient = curvature = 0.0
    longest = (bounds[1:] - bounds[:-1]).max()
    share, value, variance = np.ones((longest, parts)), np.empty((longest, parts)), np.empty((longest, parts))
    per_sigma, per_sd = 1 / sigma, 1 / shape[2]
    for person in range(len(weight)):
        if not weight[person]:
            continue
        first, last = bounds[person], bounds[person + 1]
        precision, pull = 1 / speed_variance, 0.0
        for trial in range(first, last):
            at, own, total = trial - first, item[trial], 0.0
            for part in range(parts):
                scale, centre = per_sigma[own] * per_sd[part], sigma[own] * shape[1, part]
                value[at, part], variance[at, part] = residual[trial], 0.0
                z = (residual[trial] + speed[person] - centre) * scale
                if capped[trial]:  # the time that it would have taken is imputed
                    z = min(z, _FAR)
                    beyond = math.erfc(z / math.sqrt(2)) / 2
                    hazard = math.exp(-z * z / 2) / _ROOT_TAU / beyond
                    value[at, part] = centre - speed[person] + hazard / scale
                    variance[at, part] = (1 + z * hazard - hazard * hazard) / scale**2
                    share[at, part] = shape[0, part] * beyond
                elif parts > 1:
                    square = min(z * z + doubt[person] * scale * scale, _FAR**2)
                    share[at, part] = shape[0, part] * per_sd[part] * math.exp(-square / 2)
                total += share[at, part]
            for part in range(parts):
                share[at, part] = share[at, part] / total if parts > 1 else 1.0
                sharpness = share[at, part] * (per_sigma[own] * per_sd[part]) ** 2
                precision += sharpness
                pull += sharpness * (sigma[own] * shape[1, part] - value[at, part])
        speed[person], doubt[person] = pull / precision, 1 / precision
        for trial in range(first, last):
            at, own = trial - first, item[trial]
            by_item[own, COUNT] += weight[person]
            for part in range(parts):
                left, count = value[at, part] + speed[person], weight[person] * share[at, part]
                square, weighed = left * left + variance[at, part] + doubt[person], count * per_sd[part] ** 2
                by_item[own, PRECISION] += weighed
                by_item[own, RESIDUAL] += weighed * left
                by_item[own, SQUARE] += weighed * square
                if parts > 1:
                    by_item[own, OFFSET] += weighed * shape[1, part]
                    by_item[own, OFFSET_RESIDUAL] += weighed * shape[1, part] * left
                    by_part[0, part] += count
                    by_part[1, part] += count * left * per_sigma[own]
                    by_part[2, part] += count * square * per_sigma[own] ** 2
                along = weighed * per_sigma[own] ** 2 * trend[trial]
                gradient += along * (left - sigma[own] * shape[1, part])
                curvature += along * trend[trial]
    return by_item, by_part, gradient / curvature if curvature else 0.0


@kernel
def log_densities(
    bounds: Integers,
    item: Integers,
    residual: Floats,
    capped: NDArray[np.bool_],
    sigma: Floats,
    shape: Floats,
    speeds: Floats,
) -> Floats:
    """Of each person's log times, at each of `speeds[person]`. A capped time gives the chance of reaching it."""
    found = np.zeros_like(speeds)
    heights, per_sd = shape[0] / shape[2] / _ROOT_TAU, 1 / shape[2]
    for person in range(len(speeds)):
        for node in range(speeds.shape[1]):
            product = 1.0
            for trial in range(bounds[person], bounds[person + 1]):
                per_sigma, density = 1 / sigma[item[trial]], 0.0
                for part in range(shape.shape[1]):
                    z = ((residual[trial] + speeds[person, node]) * per_sigma - shape[1, part]) * per_sd[part]
                    if capped[trial]:
                        density += shape[0, part] * math.erfc(min(z, _FAR) / math.sqrt(2)) / 2
                    else:
                        density += heights[part] * per_sigma * math.exp(-min(z * z, _FAR**2) / 2)
                product *= density
                if not 1e-50 < product < 1e50:  # a logarithm for every trial would double the time
                    found[person, node] += math.log(product)
                    product = 1.0
            found[person, node] += math.log(product)
    return found
