"""Quantiles of measured totals, and how well limits hold the people whom they were not set from."""

from typing import Any, Literal

import numpy as np

from gima.simulation.trends import Floats
from workbench.intervals import bounded, wilson

SHARES = np.array([0.5, 0.9, 0.95])
MEASURED_PEOPLE = 30  # with fewer, a model's limit is the better one


def measured_quantiles(totals: Floats, shares: Floats, beyond: Literal["nan", "nearest"] = "nan") -> Floats:
    """By Weibull's rule, under which a new person falls below each at its stated rate. P totals reach P / (P + 1)."""
    quantiles = np.quantile(totals, shares, method="weibull")
    reached = np.minimum(shares, 1 - shares) * (len(totals) + 1) >= 1 - 1e-9
    return np.asarray(quantiles if beyond == "nearest" else np.where(reached, quantiles, np.nan))


def quantile_intervals(totals: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """95% intervals between order statistics, which resampling people would approach. NaN past the extremes."""
    from scipy.special import bdtr

    ordered = np.concatenate([[np.nan], np.sort(totals), [np.nan]])
    counts = np.arange(len(totals) + 1)
    ranks = np.array([np.searchsorted(bdtr(counts, len(totals), share), [0.025, 0.975]) for share in shares])
    return ordered[ranks[:, 0]], ordered[ranks[:, 1] + 1]


def scored_limits(totals: Floats, limits: Floats) -> dict[str, Any]:
    """`limits[person, share]` is NaN for those who are not scored."""
    scored = ~np.isnan(limits[:, 0])
    over, count = totals[scored, None] / limits[scored], int(scored.sum())
    row: dict[str, Any] = {}
    for at, share in enumerate(SHARES):
        within = (over[:, at] <= 1).mean() if count else np.nan
        row |= bounded(f"within_{100 * share:.0f}", within, *wilson(within, count))
    return row | {"limit_ratio": 1 / np.quantile(over[:, -1], SHARES[-1]) if count else np.nan, "people": count}
