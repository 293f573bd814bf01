"""Intervals and evidence by sequential Monte Carlo (Del Moral and others, 2006), for thin, scattered modes.

Particles move from the prior to the posterior as the likelihood is tempered in. It needs no modes to start from, and
costs about 70 times the evaluations of importance sampling.
"""

import numpy as np

from workbench.inference.engines.posterior import Posterior
from workbench.inference.engines.sampling import Sample

_PARTICLES, _MOVES = 4_000, 10
_KEPT = 0.7  # the share of effective particles that each step keeps
THOROUGH_COST = 70  # times that of a usual fit, for estimates of work


def temper(posterior: Posterior, rng: np.random.Generator) -> Sample | None:
    """None if the prior's draws are nearly all impossible."""
    from scipy.optimize import brentq
    from scipy.special import logsumexp, softmax

    points = rng.standard_normal((_PARTICLES, len(posterior.prior_variances))) * np.sqrt(posterior.prior_variances)
    fits = posterior.log_joint(points) - posterior.log_prior(points)
    if (possible := np.isfinite(fits)).sum() < 50:
        return None
    points, fits, log_evidence, left = points[possible], fits[possible], np.log(possible.mean()), 1.0

    def surplus(log_step: float) -> float:
        weights = softmax(np.exp(log_step) * fits)
        return float(1 / (weights**2).sum() - _KEPT * len(fits))

    while left > 0:
        step = left if surplus(np.log(left)) > 0 else min(left, np.exp(brentq(surplus, -700, np.log(left))))
        log_evidence, left = log_evidence + logsumexp(step * fits) - np.log(len(fits)), left - step
        chosen = rng.choice(len(fits), _PARTICLES, p=softmax(step * fits))
        points, fits = points[chosen], fits[chosen]
        for _ in range(_MOVES):
            # Differences between particles, at many scales, follow the posterior's shape (ter Braak, 2006).
            scales = 0.03 ** rng.random((_PARTICLES, 1))
            moved = points + scales * (rng.permutation(points) - rng.permutation(points))
            prior = posterior.log_prior(moved)
            found = posterior.log_joint(moved) - prior
            taken = -rng.exponential(size=_PARTICLES) < (1 - left) * (found - fits) + prior - posterior.log_prior(
                points
            )
            points[taken], fits[taken] = moved[taken], found[taken]
    # Particles that never moved apart count once.
    points, first, counts = np.unique(points, axis=0, return_index=True, return_counts=True)
    return Sample(points, counts / _PARTICLES, float(log_evidence), fits[first] + posterior.log_prior(points))
