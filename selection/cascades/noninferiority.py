"""An exact test that a rule loses less than a tolerance against a reference, on paired trials.

A loss is a trial that only the reference gets right, and a win is one that only the rule does.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

_WIN_RATES = 80
_MARGIN = 0.995  # of the risk, for the rates between those of the grid


def score(losses: Any, wins: Any, trials: int, tolerance: Any) -> Any:
    """Tango's (1998) statistic. It is higher the further the net loss is below the tolerance."""
    linear, spread = (2 * trials + wins - losses) * tolerance - losses - wins, tolerance * (1 - tolerance)
    win_rate = (np.sqrt(linear**2 + 8 * trials * wins * spread) - linear) / (4 * trials)
    return (trials * tolerance - losses + wins) / np.sqrt(trials * (2 * win_rate + spread))


def _most_losses(wins: Any, trials: int, tolerance: float, bar: float) -> Any:
    """With which the score passes the bar, or -1. The score falls with each loss."""
    low, high = np.full(wins.shape, -1), trials - wins + 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        passes = score(np.maximum(middle, 0), wins, trials, tolerance) > bar
        low, high = np.where(passes, middle, low), np.where(passes | (middle == low), high, middle)
    return low


@lru_cache
def critical_score(trials: int, tolerance: float, risk: float) -> float:
    """What a score must pass, so that a rule at the tolerance passes at most `risk` of the time, however often it wins.

    The normal quantile lets too many through where disagreements are few, so their exact distribution is summed.
    """
    from scipy.special import bdtr
    from scipy.stats import binom

    # Dense near 0, where the counts are small and the chance of passing is uneven.
    rates = np.r_[0, np.geomspace(0.02 / trials, (1 - tolerance) / 2, _WIN_RATES * (4 if trials < 20_000 else 1))]
    lows, highs = binom.ppf(1e-9, trials, rates), binom.isf(1e-9, trials, rates)
    wins = np.concatenate([np.arange(low, high + 1) for low, high in zip(lows, highs, strict=True)]).astype(int)
    which = np.repeat(np.arange(len(rates)), (highs - lows + 1).astype(int))
    chance, loss_rate = binom.pmf(wins, trials, rates[which]), np.minimum((rates + tolerance) / (1 - rates), 1)[which]
    distinct, at = np.unique(wins, return_inverse=True)
    low, high = 0.0, 12.0
    while high - low > 0.003:
        most = _most_losses(distinct, trials, tolerance, bar := (low + high) / 2)[at]
        passing = np.where(most < 0, 0, bdtr(np.maximum(most, 0), trials - wins, loss_rate))
        low, high = (low, bar) if np.bincount(which, chance * passing).max() <= _MARGIN * risk else (bar, high)
    return high


def fewest_trials(tolerance: float, risk: float) -> int:
    """With which a rule that never differs from the reference can pass."""
    return math.ceil(math.log(_MARGIN * risk) / math.log1p(-tolerance))


def least_tolerance(trials: int, risk: float) -> float:
    """The inverse of `fewest_trials`."""
    return float(1 - (_MARGIN * risk) ** (1 / trials))
