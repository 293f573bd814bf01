"""What each policy gains over the best single model, with intervals that pair them trial by trial."""

from typing import Any

import numpy as np

from selection.bandits import Floats
from selection.vote import Codes, Flags
from workbench.intervals import Z95, bounded, t_margin, wilson

CHECKPOINTS = (300, 700, 1_000, 1_500, 2_500, 4_000)  # the paper's, which count the burn-in


def paired_variance(differences: Floats) -> Any:
    """Of the mean over the last axis. Half a win and half a loss are added (Agresti and Min, 2005), so that a
    handful of disagreements cannot look certain."""
    trials = differences.shape[-1]
    return differences.var(axis=-1) / trials + 1 / trials**2


def paired_gain(hits: Flags, baseline: Flags) -> dict[str, Any]:
    differences = hits.astype(float) - baseline
    gain, margin = differences.mean(axis=-1), Z95 * np.sqrt(paired_variance(differences))
    return bounded("gain", gain, gain - margin, gain + margin)


class Gains:
    """Folds in replays of the same items in several orders. The first policy is the baseline.

    More orders remove the luck of the order, but not the luck of which items were logged. Intervals cover both.
    """

    def __init__(self, policies: int, trials: int, burn_in: int) -> None:
        self.ends = [end for end in CHECKPOINTS if burn_in < end < trials] + [trials]
        self._scored = np.array(self.ends) - burn_in
        self._item_gains, self._times_scored = np.zeros((policies, trials), np.int16), np.zeros(trials, np.int16)
        self._accuracies: list[Floats] = []

    def add(self, items: Codes, hits: Flags) -> None:
        """`hits` is [policy, scored trial], and `items` says which item each of those trials was."""
        self._item_gains[:, items] += hits.astype(np.int16) - hits[0]
        self._times_scored[items] += 1
        self._accuracies.append(np.array([hits[:, :count].mean(axis=1) for count in self._scored]))
        self._latest = hits

    def columns(self, checkpoint: int = -1) -> dict[str, Any]:
        accuracies, count = np.array(self._accuracies)[:, checkpoint], self._scored[checkpoint]
        orders, accuracy = len(accuracies), accuracies.mean(axis=0)
        if orders == 1:
            gain = paired_gain(self._latest[:, :count], self._latest[0, :count])
            spread, trials = np.full(len(accuracy), np.nan), count
        else:
            seen, gains = self._times_scored > 0, accuracies - accuracies[:, :1]
            items = np.array([paired_variance(row[seen] / self._times_scored[seen]) for row in self._item_gains])
            mean, spread = gains.mean(axis=0), gains.std(axis=0, ddof=1)
            margin = np.sqrt(Z95**2 * items + t_margin(spread, orders - 1) ** 2 / orders)
            gain = bounded("gain", mean, mean - margin, mean + margin)
            trials = seen.sum() * (1 - (1 - count / seen.sum()) ** orders)  # distinct items behind this checkpoint
        for column in gain.values():
            column[0] = 0
        return bounded("accuracy", accuracy, *wilson(accuracy, trials)) | gain | {"gain_sd_between_orders": spread}


def drifts(right: Flags) -> bool:
    """Whether some model's accuracy differs between tenths of the stream, by chi-square at p < 0.001 overall."""
    from scipy.special import chdtrc

    if len(right) < 60:
        return False
    share = right.mean(axis=0)
    testable = np.minimum(share, 1 - share) * len(right) >= 30
    if not testable.any():
        return False
    squares = sum(len(block) * (block.mean(axis=0) - share) ** 2 for block in np.array_split(right, 10))
    statistic = np.asarray(squares)[testable] / (share * (1 - share))[testable]
    return bool(chdtrc(9, statistic.max()) < 0.001 / len(statistic))
