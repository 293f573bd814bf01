"""People who pace themselves to a limit, so that slow totals bunch where the lognormal would spread them.

A person's pace is the log of their total over the median person's. Pacing scales all of a person's times by one
factor, which moves the quantiles of pace from where the model has them to where they were measured. That map can be
undone, so the paced model has an exact likelihood.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gima.calibration.items.times import PACING, Fitted, LogTimes, TimeModel, fit_times
from gima.calibration.responses import Integers, Mask, ratio
from gima.simulation.trends import Floats
from workbench.compute import stream

MIN_PEOPLE = 30
_SHARES = np.array([0.03, 0.1, 0.25, 0.5, 0.75, 0.88, 0.95, 0.98])
_BEYOND_A_KNOT = 2.5  # people
_LEAST_SLOPE = 0.05
_FULL = 0.8  # of the usual number of trials. Fewer say too little of a pace


@dataclass(frozen=True, eq=False)
class Pacing:
    free: Floats  # quantiles of pace, by the model alone
    paced: Floats  # and as measured
    trials: int  # in the usual sitting

    def factors(self, free_pace: Floats) -> Floats:
        return np.exp(_mapped(free_pace, self.free, self.paced) - free_pace)

    def undo(self, model: TimeModel, times: LogTimes) -> tuple[Floats, Floats]:
        """What to add to each person's log times, and the log Jacobian of that."""
        pace, full = _paces(model, times), is_full(times.sizes, self.trials)
        slopes = np.concatenate([[1], np.diff(self.free) / np.diff(self.paced), [1]])
        shift = _mapped(pace, self.paced, self.free) - pace
        return np.where(full, shift, 0), np.where(full, np.log(slopes[np.searchsorted(self.paced, pace)]), 0)


def is_full(sizes: Integers, trials: int) -> Mask:
    return sizes >= _FULL * trials


def usual_trials(times: LogTimes) -> int:
    return int(np.median(times.sizes[times.sizes > 0]))


def _mapped(values: Floats, given: Floats, wanted: Floats) -> Floats:
    """Beyond the knots the model's own tails hold."""
    return np.asarray(values + np.interp(values, given, wanted - given))


def _paces(model: TimeModel, times: LogTimes) -> Floats:
    expected = times.by_person(np.exp(model.levels(times.item, times.log_position)))
    return np.log(ratio(times.by_person(np.exp(times.logs)), expected))


def fit_pacing(model: TimeModel, times: LogTimes, weight: Floats | float) -> Pacing | None:
    from scipy.special import ndtri

    trials = usual_trials(times)
    weight = np.array(is_full(times.sizes, trials) * weight, float)
    people = np.flatnonzero(weight)
    shares = _SHARES[np.minimum(_SHARES, 1 - _SHARES) * len(people) >= _BEYOND_A_KNOT]
    if len(shares) < 2:
        return None
    pace = _paces(model, times)[people]
    order = np.argsort(pace)
    ranks = (weight[people][order].cumsum() - weight[people][order] / 2) / weight.sum()

    # The model's own paces, on a typical sitting. The draws are always the same, as a quadrature's nodes would be.
    rng, typical = stream(0), abs(times.sizes - trials).argmin()
    rows = slice(times.bounds[typical], times.bounds[typical + 1])
    medians = np.exp(model.levels(times.item[rows], times.log_position[rows]))
    size = max(100, 40_000 // len(medians)), len(medians)
    scatter = model.sigma[times.item[rows]] * model.scatter(rng.normal(size=size), rng.random(size))
    noise = np.quantile(np.log((np.exp(scatter) * medians).sum(axis=1) / medians.sum()), (np.arange(100) + 0.5) / 100)
    free = np.quantile(noise[:, None] + model.speed_sd * ndtri((np.arange(200) + 0.5) / 200), shares)
    free += 1e-9 * np.arange(len(free))
    paced = np.interp(shares, ranks, pace[order])
    steps = np.maximum(np.diff(paced), _LEAST_SLOPE * np.diff(free))
    return Pacing(free, paced[0] + np.append(0, steps.cumsum()), trials)


def fit_refined(times: LogTimes, refinements: Collection[str], weight: Floats | float = 1.0, **options: Any) -> Fitted:
    """As `fit_times`, and then pacing, if it is among the refinements."""
    fitted = fit_times(times, refinements, weight=weight, **options)
    if PACING not in refinements:
        return fitted
    return replace(fitted, model=replace(fitted.model, pacing=fit_pacing(fitted.model, times, weight)))
