"""Tests of whether a measure differs between groups, or goes with a covariate. NaNs are left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from controllability.model.task import Codes, Floats
from workbench.intervals import Z95, bounded, welch

Test = dict[str, Any]
_UNTESTABLE = bounded("estimate", np.nan, np.nan, np.nan) | {"p": np.nan}


def correlation(values: Floats, covariate: Floats) -> Test:
    """Pearson's, with Fisher's interval."""
    from scipy.special import stdtr

    known = ~np.isnan(values + covariate)
    if (size := int(known.sum())) < 4 or min(np.ptp(values[known]), np.ptp(covariate[known])) == 0:
        return _UNTESTABLE | {"participants": size}
    r = np.clip(np.corrcoef(values[known], covariate[known])[0, 1], -1 + 1e-15, 1 - 1e-15)
    low, high = np.tanh(np.arctanh(r) + np.array([-Z95, Z95]) / np.sqrt(size - 3))
    p = 2 * stdtr(size - 2, -abs(r) * np.sqrt((size - 2) / (1 - r**2)))
    return bounded("estimate", r, low, high) | {"p": p, "participants": size}


def correlation_difference(found: Test, reference: Test) -> Test:
    """On Fisher's z scale."""
    from scipy.special import ndtr

    people = {"participants": found["participants"] + reference["participants"]}
    if np.isnan(change := np.arctanh(found["estimate"]) - np.arctanh(reference["estimate"])):
        return _UNTESTABLE | people
    error = np.sqrt(1 / (found["participants"] - 3) + 1 / (reference["participants"] - 3))
    interval = bounded("estimate", change, change - Z95 * error, change + Z95 * error)
    return interval | {"p": 2 * ndtr(-abs(change) / error)} | people


def group_tests(measures: Mapping[str, Floats], group: Codes, groups: Sequence[str]) -> list[Test]:
    """Each group against the first."""
    return _with_holm(
        [
            {"measure": name, "contrast": f"{groups[at]} - {groups[0]}"}
            | welch(values[group == at], values[group == 0])
            for name, values in measures.items()
            for at in range(1, len(groups))
        ]
    )


def covariate_tests(
    measures: Mapping[str, Floats], covariates: Mapping[str, Floats], group: Codes, groups: Sequence[str]
) -> list[Test]:
    """In everyone, in each group, and between each group and the first."""

    def tests(values: Floats, covariate: Floats) -> Iterator[Test]:
        yield {"among": "everyone", "statistic": "r"} | correlation(values, covariate)
        within = [correlation(values[group == at], covariate[group == at]) for at in range(len(groups))]
        for name, found in zip(groups, within, strict=True):
            yield {"among": name, "statistic": "r"} | found
        for name, found in zip(groups[1:], within[1:], strict=True):
            yield {"among": f"{name} - {groups[0]}", "statistic": "z"} | correlation_difference(found, within[0])

    return _with_holm(
        [
            {"measure": measure, "covariate": name} | test
            for name, covariate in covariates.items()
            for measure, values in measures.items()
            for test in tests(values, covariate)
        ]
    )


def _with_holm(tests: list[Test]) -> list[Test]:
    ranked, adjusted = sorted((test for test in tests if not np.isnan(test["p"])), key=lambda test: test["p"]), 0.0
    for rank, test in enumerate(ranked):
        test["p_holm"] = adjusted = min(1.0, max(adjusted, (len(ranked) - rank) * test["p"]))
    return [test | {"p_holm": test.get("p_holm", np.nan)} for test in tests]
