"""Turn a file's condition and covariate columns into the regressors of the group model."""

from collections.abc import Mapping, Sequence

import numpy as np

from sdtmodels.metad.counts import Floats
from workbench import InputError
from workbench.reading import label_order, listed, number_of

MAX_LEVELS = 12


def regressors(
    factors: Mapping[str, Sequence[str]], covariates: Mapping[str, Sequence[str]], notes: list[str]
) -> dict[str, Floats]:
    """All are centred, so that the intercept is the mean over a factor's levels, at each covariate's mean."""
    columns = {}
    for name, labels in factors.items():
        levels = sorted(set(labels), key=label_order)
        if not 2 <= len(levels) <= MAX_LEVELS:
            raise InputError(f"--by {name}: it needs from 2 to {MAX_LEVELS} levels, and has {listed(levels)}.")
        for level in levels[1:]:
            columns[_contrast(name, level, levels)] = (np.array(labels) == level) - 1 / len(levels)
    for name, labels in covariates.items():
        values = np.array([number_of(label) for label in labels], float)
        if np.isnan(values).any() or np.ptp(values) == 0:
            raise InputError(f"--covariates {name}: it must hold numbers that vary. For labels, give --by.")
        columns[name] = (values - values.mean()) / values.std(ddof=1)
        notes.append(
            f"The effect of {name} is for one SD ({values.std(ddof=1):.4g}) from its mean ({values.mean():.4g})."
        )
    if columns:
        design = np.column_stack([np.ones(len(next(iter(columns.values())))), *columns.values()])
        if np.linalg.matrix_rank(design) < design.shape[1]:
            raise InputError(f"The effects of {listed(list(columns))} cannot be told apart. Leave a column out.")
    return columns


def level_effects(name: str, labels: Sequence[str], betas: Mapping[str, Floats]) -> dict[str, Floats]:
    """How far each level of a factor lies from the intercept, given the draws of each regressor's β."""
    levels = sorted(set(labels), key=label_order)
    later = np.array([betas[_contrast(name, level, levels)] for level in levels[1:]])
    effects = np.concatenate([np.zeros_like(later[:1]), later])
    return dict(zip(levels, effects - effects.mean(axis=0), strict=True))


def _contrast(name: str, level: str, levels: Sequence[str]) -> str:
    return f"{name}: {level} - {levels[0]}"
