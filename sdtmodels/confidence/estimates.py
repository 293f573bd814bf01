"""A fitted model's parameters under their published names, with intervals from its posterior."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sdtmodels.confidence.catalogue import SIGNS
from sdtmodels.confidence.fitting import Problem
from sdtmodels.metad.counts import Floats
from workbench.compute import stream
from workbench.inference import Sample, estimate

_DRAWS = 2_000


def published(name: str, problem: Problem, values: Floats, levels: Sequence[str]) -> dict[str, Floats]:
    """At each point. `name` may be the model's other name, which has other parameters."""
    d, c, thresholds, own = problem.parts(values)
    with np.errstate(over="ignore"):
        if name == "logwev":
            thresholds = np.exp(thresholds)
        elif name == "casandre":
            thresholds, own = thresholds - np.outer(c, SIGNS)[..., None], {"s": np.sqrt(np.expm1(own["sigma"] ** 2))}
    found = (
        own | {"c": c} | {f"d[{label}]" if label else "d": column for label, column in zip(levels, d.T, strict=True)}
    )
    return found | {f"threshold_s{r + 1}[{j + 1}]": thresholds[:, r, j] for r, j in np.ndindex(thresholds.shape[1:])}


def estimates(name: str, problem: Problem, levels: Sequence[str], rng: np.random.Generator | None) -> dict[str, Any]:
    """With `rng`, by importance sampling. Without, the posterior is taken to be normal around its mode."""
    found: dict[str, Any] = {}
    if rng:
        sampled = estimate(problem, rng)
        mode, points, weights = sampled.mode, sampled.sample.points, sampled.sample.weights
        found = {"log_evidence": sampled.sample.log_evidence, "pareto_k": sampled.pareto_k}
    else:
        (mode,), weights = problem.modes(), np.ones(_DRAWS)
        points = stream(0).multivariate_normal(mode.x, np.linalg.inv(mode.information), _DRAWS, check_valid="ignore")
    values = published(name, problem, np.vstack([problem.best, problem.natural(np.vstack([mode.x, points]))]), levels)
    drawn = np.array(list(values.values())).T[2:]
    ends = Sample(drawn, weights / weights.sum(), np.nan, np.empty(0)).quantiles(0.025, 0.975)
    return found | {
        "values": {key: [*own[:2], *ends[:, at]] for at, (key, own) in enumerate(values.items())},
        "at_mode": problem.chances(problem.natural(mode.x[None]))[0],
    }
