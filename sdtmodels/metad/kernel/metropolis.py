"""Sample the Bayesian meta-d′ models by Metropolis within Gibbs.

A unit is one person in one condition. Its log M-ratio is `design @ coefficients + effects[person]`.
Coefficients and the group SD each get two moves: one that holds the people still, which mixes well when
each has many trials, and one that carries them along, which mixes well when they have few.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdtmodels.metad.kernel.newton import log_between, log_tail
from workbench.compute import kernel

Floats = NDArray[np.float64]

GROUP_SD, EPSILON, THRESHOLD_MEAN, THRESHOLD_SD = range(4)


class Model(NamedTuple):
    counts: Floats  # [unit, answer, stimulus, rating from lowest]
    d_prime: Floats
    criterion: Floats
    first_unit: NDArray[np.int64]  # of each person, and one past the end
    design: Floats  # [unit, coefficient]
    relative: bool
    heavy_tails: bool  # Student-t effects, with 5 degrees of freedom
    alone: bool  # the one-person model: `effects` are meta-d′ itself, and nothing is shared


class State(NamedTuple):
    coefficients: Floats
    effects: Floats
    shared: Floats  # by the four names above
    gaps: Floats  # [unit, answer, rating]: each lower threshold's distance from the criterion
    effect_steps: Floats  # the proposals' sizes, which adapt during warm-up
    gap_steps: Floats
    shared_steps: Floats  # two for the group SD, two for the thresholds, then two for each coefficient


@kernel
def _cut(model: Model, unit: int, answer: int, m: float) -> float:
    """The criterion, mirrored so that this answer lies above it."""
    return float((2 * answer - 1) * model.criterion[unit] * (m / model.d_prime[unit] if model.relative else 1.0))


@kernel
def _threshold_prior(gaps: Floats, unit: int, answer: int, cut: float, mean: float, sd: float) -> float:
    squares, free = 0.0, gaps.shape[2] - 1
    for rating in range(1, free + 1):
        squares += (cut + gaps[unit, answer, rating] - mean) ** 2
    return float(-0.5 * squares / sd**2 - free * (math.log(sd) + log_tail((cut - mean) / sd)))


@kernel
def _side(counts: Floats, gaps: Floats, shared: Floats, unit: int, answer: int, cut: float, m: float) -> float:
    """The log-likelihood of one answer's ratings, with the log prior of its thresholds."""
    total = _threshold_prior(gaps, unit, answer, cut, shared[THRESHOLD_MEAN], shared[THRESHOLD_SD])
    ratings = gaps.shape[2]
    for stimulus in range(2):
        start = low = cut + (-0.5 * m if stimulus == answer else 0.5 * m)
        whole = tail_low = log_tail(low)
        for rating in range(ratings):
            high = start + gaps[unit, answer, rating + 1] if rating + 1 < ratings else np.inf
            tail_high = log_tail(high) if rating + 1 < ratings else -np.inf
            count = counts[unit, answer, stimulus, rating]
            if count > 0:
                total += count * (log_between(low, high, tail_low, tail_high) - whole)
            low, tail_low = high, tail_high
    return total


@kernel
def _effect_prior(effect: float, sd: float, heavy_tails: bool) -> float:
    z = effect / sd
    return (-3 * math.log1p(z * z / 5) if heavy_tails else -0.5 * z * z) - math.log(sd)


@kernel
def _accept(rng: Any, log_ratio: float, steps: Floats, at: int, rate: float) -> bool:
    accepted = bool(log_ratio > -rng.standard_exponential())  # false for NaN too
    steps[at] *= 1 + rate * (accepted - 0.44)
    return accepted


@kernel
def _propose(model: Model, state: State, first: int, end: int, level: Floats, sides: Floats, new: Floats) -> float:
    """The gain if these units took the values in `level`. Their sides go into `new`."""
    gain = 0.0
    for unit in range(first, end):
        m = level[unit] if model.alone else model.d_prime[unit] * math.exp(level[unit])
        for answer in range(2):
            new[unit, answer] = _side(
                model.counts, state.gaps, state.shared, unit, answer, _cut(model, unit, answer, m), m
            )
            gain += new[unit, answer] - sides[unit, answer]
    return gain


@kernel
def _adopt(first: int, end: int, tried: Floats, new: Floats, level: Floats, sides: Floats) -> None:
    for unit in range(first, end):
        level[unit], sides[unit, 0], sides[unit, 1] = tried[unit], new[unit, 0], new[unit, 1]


@kernel
def _move_people(
    model: Model, state: State, rng: Any, rate: float, level: Floats, sides: Floats, tried: Floats, new: Floats
) -> None:
    counts, gaps, shared, effects = model.counts, state.gaps, state.shared, state.effects
    ratings, gap_steps = gaps.shape[2], state.gap_steps
    for person in range(len(effects)):
        first, end = model.first_unit[person], model.first_unit[person + 1]
        move, effect = state.effect_steps[person] * rng.standard_normal(), effects[person]
        for unit in range(first, end):
            tried[unit] = level[unit] + move
        centre, sd = (model.d_prime[first], math.sqrt(2)) if model.alone else (0.0, shared[GROUP_SD])
        prior = _effect_prior(effect + move - centre, sd, model.heavy_tails) - _effect_prior(
            effect - centre, sd, model.heavy_tails
        )
        if _accept(
            rng, prior + _propose(model, state, first, end, tried, sides, new), state.effect_steps, person, rate
        ):
            effects[person] += move
            _adopt(first, end, tried, new, level, sides)

        for unit in range(first, end):
            m = level[unit] if model.alone else model.d_prime[unit] * math.exp(level[unit])
            for answer in range(2):
                cut = _cut(model, unit, answer, m)
                for rating in range(1, ratings):
                    at, before = (unit * 2 + answer) * ratings + rating, gaps[unit, answer, rating]
                    gaps[unit, answer, rating] = gap = before + gap_steps[at] * rng.standard_normal()
                    above = gaps[unit, answer, rating + 1] if rating + 1 < ratings else np.inf
                    value = (
                        _side(counts, gaps, shared, unit, answer, cut, m)
                        if gaps[unit, answer, rating - 1] < gap < above
                        else -np.inf
                    )
                    if _accept(rng, value - sides[unit, answer], gap_steps, at, rate):
                        sides[unit, answer] = value
                    else:
                        gaps[unit, answer, rating] = before


@kernel
def _move_coefficients(
    model: Model, state: State, rng: Any, rate: float, level: Floats, sides: Floats, tried: Floats, new: Floats
) -> None:
    effects, sd, units = state.effects, state.shared[GROUP_SD], len(level)
    shifts = np.empty(len(effects))
    for k in range(len(state.coefficients)):
        for attempt in range(4):
            holds_people = attempt > 0  # each effect gives back its person's mean change
            at = 4 + 2 * k + holds_people
            move, value = state.shared_steps[at] * rng.standard_normal(), state.coefficients[k]
            gain, changes = -0.5 * ((value + move) ** 2 - value**2), False
            for person in range(len(effects)):
                first, end = model.first_unit[person], model.first_unit[person + 1]
                mean = 0.0
                for unit in range(first, end if holds_people else first):
                    mean += model.design[unit, k] / (end - first)
                shifts[person] = -move * mean
                gain += _effect_prior(effects[person] + shifts[person], sd, model.heavy_tails)
                gain -= _effect_prior(effects[person], sd, model.heavy_tails)
                for unit in range(first, end):
                    tried[unit] = level[unit] + move * (model.design[unit, k] - mean)
                    changes = changes or abs(model.design[unit, k] - mean) > 1e-12
            gain += _propose(model, state, 0, units, tried, sides, new) if changes else 0.0
            if _accept(rng, gain, state.shared_steps, at, rate):
                state.coefficients[k] += move
                for person in range(len(effects)):
                    effects[person] += shifts[person]
                _adopt(0, units if changes else 0, tried, new, level, sides)


@kernel
def _move_group_sd(
    model: Model, state: State, rng: Any, rate: float, level: Floats, sides: Floats, tried: Floats, new: Floats
) -> None:
    """The SD is ε·σ with σ half-normal, so given ε its prior is half-normal with scale ε."""
    effects, shared = state.effects, state.shared
    for attempt in range(4):
        sd, epsilon = shared[GROUP_SD], 1 - rng.random()
        gain = 0.5 * sd**2 * (shared[EPSILON] ** -2 - epsilon**-2) + math.log(shared[EPSILON] / epsilon)
        shared[EPSILON] = epsilon if gain > -rng.standard_exponential() else shared[EPSILON]

        carries_people = attempt == 0
        move = state.shared_steps[int(carries_people)] * rng.standard_normal()
        factor = math.exp(move)
        gain = move - 0.5 * (sd / shared[EPSILON]) ** 2 * (factor**2 - 1)
        for person in range(len(effects)):
            if carries_people:
                for unit in range(model.first_unit[person], model.first_unit[person + 1]):
                    tried[unit] = level[unit] + effects[person] * (factor - 1)
            else:
                gain += _effect_prior(effects[person], sd * factor, model.heavy_tails)
                gain -= _effect_prior(effects[person], sd, model.heavy_tails)
        gain += _propose(model, state, 0, len(level), tried, sides, new) if carries_people else 0.0
        if _accept(rng, gain, state.shared_steps, int(carries_people), rate):
            shared[GROUP_SD] *= factor
            for person in range(len(effects) if carries_people else 0):
                effects[person] *= factor
            _adopt(0, len(level) if carries_people else 0, tried, new, level, sides)


@kernel
def _threshold_priors(model: Model, gaps: Floats, level: Floats, mean: float, sd: float, out: Floats) -> float:
    total = -(mean**2 + sd**2) / 200
    for unit in range(len(level)):
        m = model.d_prime[unit] * math.exp(level[unit])
        for answer in range(2):
            out[unit, answer] = _threshold_prior(gaps, unit, answer, _cut(model, unit, answer, m), mean, sd)
            total += out[unit, answer]
    return total


@kernel
def _move_threshold_prior(
    model: Model, state: State, rng: Any, rate: float, level: Floats, sides: Floats, new: Floats
) -> None:
    shared, old = state.shared, np.empty_like(new)
    value = _threshold_priors(model, state.gaps, level, shared[THRESHOLD_MEAN], shared[THRESHOLD_SD], old)
    gaps = state.gaps
    typical = gaps.sum() / (gaps.size - 2 * len(gaps))
    for which in range(2):
        move = state.shared_steps[2 + which] * rng.standard_normal()
        sd = shared[THRESHOLD_SD] * math.exp(move * which)
        # A normal that is cut at 0 has E[x²] = sd² + mean × E[x], so the posterior is a ridge. Move along it.
        mean = shared[THRESHOLD_MEAN] + move * (1 - which) * sd**2 - (sd**2 - shared[THRESHOLD_SD] ** 2) / typical
        tried = _threshold_priors(model, state.gaps, level, mean, sd, new)
        if _accept(rng, tried - value + move * which, state.shared_steps, 2 + which, rate):
            shared[THRESHOLD_MEAN], shared[THRESHOLD_SD], value = mean, sd, tried
            for unit in range(len(level)):
                for answer in range(2):
                    sides[unit, answer] += new[unit, answer] - old[unit, answer]
                    old[unit, answer] = new[unit, answer]


@kernel
def advance(model: Model, state: State, rng: Any, rate: float, shared_draws: Floats, level_draws: Floats) -> None:
    """One sweep for each row of the draws. Proposals adapt if `rate` is above 0, which is only for warm-up."""
    units, size = len(model.d_prime), len(state.coefficients)
    level, tried, sides, new = np.zeros(units), np.zeros(units), np.zeros((units, 2)), np.zeros((units, 2))
    for person in range(len(state.effects)):
        for unit in range(model.first_unit[person], model.first_unit[person + 1]):
            level[unit] = state.effects[person]
            for k in range(size):
                level[unit] += model.design[unit, k] * state.coefficients[k]
    _propose(model, state, 0, units, level, new, sides)
    for draw in range(len(shared_draws)):
        _move_people(model, state, rng, rate, level, sides, tried, new)
        if not model.alone:
            _move_coefficients(model, state, rng, rate, level, sides, tried, new)
            _move_group_sd(model, state, rng, rate, level, sides, tried, new)
            _move_threshold_prior(model, state, rng, rate, level, sides, new)
        for k in range(size + 4):
            shared_draws[draw, k] = state.coefficients[k] if k < size else state.shared[k - size]
        for unit in range(units):
            level_draws[draw, unit] = level[unit]
