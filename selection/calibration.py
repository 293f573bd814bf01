"""How far one model's stated confidence can be believed."""

from typing import Any

import numpy as np

from selection.bandits import Floats
from selection.vote import Codes, Flags
from workbench.intervals import Z95, bounded, mean_interval, wilson

_BINS = 10
_PRIOR = 10  # trials' worth of pull towards a model's overall accuracy


def _bins(confidence: Floats) -> Codes:
    """Of about equal size. Equal values stay together."""
    cuts = np.quantile(confidence, np.arange(1, _BINS) / _BINS) if len(confidence) else confidence
    return np.unique(np.searchsorted(cuts, confidence), return_inverse=True)[1]


def reliability(confidence: Floats, right: Flags) -> dict[str, Any]:
    which = _bins(confidence)
    trials = np.bincount(which)
    accuracy = np.bincount(which, right) / trials
    stated = np.bincount(which, confidence) / trials
    return {"trials": trials, "confidence": stated} | bounded("accuracy", accuracy, *wilson(accuracy, trials))


def recalibrated(stated: Floats, right: Flags) -> Floats:
    """Each answer's chance of being right, from answers of like confidence in the other half of the trials."""
    known, which, half = ~np.isnan(stated), np.full(len(right), _BINS), np.arange(len(right)) % 2
    which[known] = _bins(stated[known])
    hits, trials = (np.bincount(2 * which + half, own, 2 * _BINS + 2).reshape(-1, 2) for own in (right, None))
    overall = hits.sum(axis=0) / trials.sum(axis=0)
    return np.asarray(((hits + _PRIOR * overall) / (trials + _PRIOR))[which, 1 - half])


def _placements(confidence: Floats, right: Flags) -> tuple[float, Floats]:
    """The ROC area, and each trial's part in its error (DeLong and others, 1988). NaN with too few of either kind."""
    if min(right.sum(), (~right).sum()) < 2:
        return np.nan, np.full(len(right), np.nan)

    def share_below(values: Floats, others: Floats) -> Floats:
        ordered = np.sort(others)
        return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(others))

    wins = share_below(confidence[right], confidence[~right])
    losses, parts = 1 - share_below(confidence[~right], confidence[right]), np.empty(len(right))
    for which, own in ((right, wins), (~right, losses)):
        parts[which] = (own - own.mean()) / np.sqrt(len(own) * (len(own) - 1))
    return float(wins.mean()), parts


def roc_area(confidence: Floats, right: Flags) -> tuple[float, float, float]:
    """The chance that a right answer is more confident than a wrong one, with DeLong's interval."""
    area, parts = _placements(confidence, right)
    margin = Z95 * np.linalg.norm(parts)
    return area, np.maximum(area - margin, 0), np.minimum(area + margin, 1)


def area_differences(confidence: Floats, right: Flags) -> tuple[Floats, Floats]:
    """Each model's ROC area, and the standard error of each pair's difference on these same trials.

    The models err on different trials, so the usual paired test does not apply. Its trial-by-trial parts still do.
    """
    areas, parts = zip(*map(_placements, confidence.T, right.T), strict=True)
    products = np.array(parts) @ np.array(parts).T
    return np.array(areas), np.sqrt(np.maximum(np.add.outer(*[products.diagonal()] * 2) - 2 * products, 0))


def calibration(confidence: Floats, right: Flags, stated: Floats | None = None) -> dict[str, Any]:
    """The area is of the `stated` confidences, since a log-probability of -1e-17 rounds to a probability of 1."""
    excess, which = confidence - right, _bins(confidence)
    error, low, high = mean_interval(np.sign(np.bincount(which, excess))[which] * excess)
    return (
        bounded("overconfidence", *mean_interval(excess))
        | bounded("calibration_error", error, np.maximum(low, 0), high)
        | bounded("brier", *mean_interval(excess**2))
        | bounded("auroc2", *roc_area(confidence if stated is None else stated, right))
    )
