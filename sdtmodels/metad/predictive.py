"""The group model's posterior predictive check: studies drawn from it, beside the real one."""

from typing import Any

import numpy as np

from sdtmodels.metad.counts import Codes, Floats
from sdtmodels.metad.group import Group
from sdtmodels.metad.sides import totals


class Replicates:
    """The answers stay as they were, and their ratings are drawn anew. `panel` says how units are pooled."""

    def __init__(self, group: Group, panel: Codes, rng: np.random.Generator) -> None:
        self._group, self._panel, self._rng = group, panel, rng
        self._pooled: list[Floats] = []
        self._excess: list[Floats] = []

    def add(self, chances: Floats) -> None:
        from scipy.special import xlogy

        group, chances = self._group, np.maximum(chances, 1e-300)
        trials = group.sides.counts.sum(axis=2, keepdims=True)
        drawn = self._rng.multinomial(trials[..., 0].astype(int), chances / chances.sum(axis=2, keepdims=True))
        real, copy = (
            xlogy(n, n / np.maximum(trials, 1) / chances).sum(axis=(1, 2)) for n in (group.sides.counts, drawn)
        )
        self._pooled.append(pooled(group, self._panel, drawn))
        self._excess.append(totals(group.unit, 2 * (real - copy), len(group.person)).astype(np.float32))

    def gathered(self) -> dict[str, Any]:
        """`pooled` counts, and each unit's `excess` of its real deviance over its copy's, for each replicate."""
        return {"pooled": np.array(self._pooled), "excess": np.array(self._excess)}


def pooled(group: Group, panel: Codes, counts: Any) -> Floats:
    """[panel, (right, wrong), rating] from the sides' counts."""
    return totals(panel[group.unit], counts, panel.max() + 1)
