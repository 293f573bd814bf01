"""Tests of a design's contrasts on each person's own estimates, which are taken as exact."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from sdtmodels.metad.counts import Floats
from sdtmodels.metad.design import Contrast, Design
from workbench.inference import correlation, with_holm
from workbench.intervals import bounded, t_margin

Test = dict[str, Any]


def _by_person(design: Design, values: Floats, factors: Sequence[str]) -> Floats:
    """[person, cell], with NaN where a person has none. The other factors' cells are averaged."""
    known, shape = np.isfinite(values), (design.person.max() + 1, len(design.cells(factors)))
    place = (design.person * shape[1] + design.cell_of(factors))[known]
    sums, sizes = (np.bincount(place, weights, shape[0] * shape[1]) for weights in (values[known], None))
    return np.asarray((sums / np.where(sizes, sizes, np.nan)).reshape(shape))


def contrast_test(design: Design, contrast: Contrast, values: Floats) -> Test:
    """Each person gets a score from their own cells, and the groups' mean scores are summed.

    That is the paired t-test within people, Welch's between them, and Satterthwaite's for a mixture.
    """
    from scipy.special import stdtr

    between = [name for name in design.levels if name not in design.within]
    others = len(design.cells([name for name in design.levels if name not in contrast.factors]))
    group_of = np.zeros(design.person.max() + 1, int)
    group_of[design.person] = design.cell_of(between)
    cells, scores = _by_person(design, values, design.within), []
    for at, group in enumerate(design.cells(between)):
        places = (tuple((group | cell)[name] for name in contrast.factors) for cell in design.cells(design.within))
        weights = np.array([contrast.weights[place] / others for place in places])
        if weights.any():
            own = cells[group_of == at][:, weights != 0] @ weights[weights != 0]
            scores.append(own[np.isfinite(own)])
    sizes = np.array([len(own) for own in scores])
    estimate = error = degrees = np.nan
    if sizes.min() > 1 and (parts := np.array([own.var(ddof=1) for own in scores]) / sizes).any():
        estimate, error = sum(own.mean() for own in scores), np.sqrt(parts.sum())
        degrees = error**4 / (parts**2 / (sizes - 1)).sum()
    margin, t = t_margin(error, degrees), estimate / error
    found = {"t": t, "df": degrees, "p": 2 * stdtr(degrees, -abs(t)), "participants": int(sizes.sum())}
    return bounded("estimate", estimate, estimate - margin, estimate + margin) | found


def contrast_tests(design: Design, contrasts: Sequence[Contrast], measures: Mapping[str, Floats]) -> list[Test]:
    """Holm's correction is over one measure's contrasts."""
    return [
        test
        for measure, values in measures.items()
        for test in with_holm(
            [{"measure": measure, "contrast": own.name} | contrast_test(design, own, values) for own in contrasts]
        )
    ]


def correlation_tests(design: Design, correlate: str | None, measures: Mapping[str, Floats]) -> list[Test]:
    """Between a factor's levels, and of each person's mean with each covariate."""

    def tests(values: Floats) -> Iterator[Test]:
        if correlate:
            cells = dict(zip(design.levels[correlate], _by_person(design, values, [correlate]).T, strict=True))
            for a, b in combinations(cells, 2):
                yield {"between": f"{correlate}: {a}, {b}"} | correlation(cells[a], cells[b])
        for name, covariate in design.covariates.items():
            yield {"between": name} | correlation(*(_by_person(design, own, [])[:, 0] for own in (values, covariate)))

    return [{"measure": name} | test for name, values in measures.items() for test in with_holm(list(tests(values)))]
