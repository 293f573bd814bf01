"""A smooth stand-in for the simulator's expected statistics, and the values that it allows.

Even with common random numbers, a simulated statistic is a step function of the parameters. An optimiser needs slopes.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from gima.simulation.trends import Floats

_DEGREE = 4
_PARTICLES = 600
_MOVES = 12


@cache
def _powers(dimensions: int) -> NDArray[np.int64]:
    return np.array(list(combinations_with_replacement(range(dimensions + 1), _DEGREE))).T


def polynomial(points: Floats) -> Floats:
    """Every term up to the degree, from [point, dimension] in the unit cube."""
    factors = np.vstack([np.ones(len(points)), 2 * points.T - 1])
    return np.asarray(factors[_powers(points.shape[1])].prod(axis=0).T)


def fit_surface(points: Floats, values: Floats, errors: Floats) -> Floats:
    """The coefficients, by least squares with a tolerable error for each point."""
    flat = values.reshape(len(points), -1)
    coefficients = np.linalg.lstsq(polynomial(points) / errors[:, None], flat / errors[:, None], rcond=None)[0]
    return np.asarray(coefficients.reshape(-1, *values.shape[1:]))


def best_point(residuals: Callable[[Floats], Floats], candidates: Floats) -> Floats:
    from scipy.optimize import least_squares

    starts = candidates[np.argsort((residuals(candidates) ** 2).sum(axis=1))[:3]]
    fits = [
        least_squares(lambda point: residuals(point[None])[0], start, bounds=(0, 1), max_nfev=40) for start in starts
    ]
    return np.asarray(min(fits, key=lambda fit: fit.cost).x)


def central_point(residuals: Callable[[Floats], Floats], points: Floats, dispersion: float) -> Floats:
    """A point that fits, near the median of `points`. On a flat ridge, noise would put the very best at one end."""
    middle, reach = np.median(points, axis=0), points.std(axis=0).clip(1e-6) / 3

    def held(tried: Floats) -> Floats:
        return np.hstack([residuals(tried) / np.sqrt(dispersion), (tried - middle) / reach])

    return best_point(held, points)


def sample(
    residuals: Callable[[Floats], Floats], dimensions: int, dispersion: float, rng: np.random.Generator
) -> Floats:
    """Points of the unit cube with density exp(-Σ residual² / 2 dispersion), by sequential Monte Carlo.

    Where parameters trade off, they lie along a thin, curved ridge that the curvature at one point would miss.
    """
    from scipy.optimize import brentq

    def misfit(points: Floats) -> Floats:
        return np.asarray((residuals(points) ** 2).sum(axis=1) / (2 * dispersion))

    def weights(step: float) -> Floats:
        raw = np.exp(-step * (costs - costs.min()))
        return np.asarray(raw / raw.sum())

    def surplus(step: float) -> float:  # of the effective number of particles, over half
        return float(1 / (weights(step) ** 2).sum() - _PARTICLES / 2)

    points = rng.random((_PARTICLES, dimensions))
    costs, remaining = misfit(points), 1.0
    while remaining > 0:
        step = remaining if surplus(remaining) >= 0 else brentq(surplus, 0, remaining, xtol=1e-15, rtol=0.01)
        kept = rng.choice(_PARTICLES, _PARTICLES, p=weights(step))
        points, costs, remaining = points[kept], costs[kept], remaining - step
        for _ in range(_MOVES):  # differential evolution's moves (ter Braak, 2006), at several scales
            first, second = rng.integers(_PARTICLES, size=(2, _PARTICLES))
            proposed = points + rng.choice([0.1, 0.3, 0.8], (_PARTICLES, 1)) * (points[first] - points[second])
            new = misfit(proposed)
            inside = ((proposed >= 0) & (proposed <= 1)).all(axis=1)
            moved = inside & (rng.exponential(size=_PARTICLES) > (1 - remaining) * (new - costs))
            points[moved], costs[moved] = proposed[moved], new[moved]
    return points
