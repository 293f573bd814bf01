"""The learners' parameters, their priors, and the unbounded scale on which they are fitted.

A learner's values are always an array of all six, with NaN for those that it lacks.
"""

from typing import Any

import numpy as np

from controllability.model.learners import Learner
from controllability.model.task import Flags, Floats

PARAMETERS = ("learning_rate", "omega_rate", "inverse_temperature", "slope", "threshold", "leak")
PRIOR_VARIANCES = np.array([3.0, 3, 10, 10, 3, 3])  # around 0, on the unbounded scale
BOUNDS = np.array([(0, 1), (0, 1), (-np.inf, np.inf), (0, np.inf), (-1, 1), (0, 1)])
SYMBOLS = dict(zip(PARAMETERS, ("α", "α of Ω", "β", "slope", "threshold", "leak"), strict=True))


def free_in(learner: Learner, rule_knowledge: bool) -> Flags:
    return np.array([True, learner.tracks_omega, True, learner.arbitrates, learner.arbitrates, rule_knowledge])


def natural(unbounded: Any) -> Floats:
    values = np.tanh(np.asarray(unbounded) / 2)
    values[..., [0, 1, 5]] = (1 + values[..., [0, 1, 5]]) / 2
    values[..., 2], values[..., 3] = unbounded[..., 2], 5 * np.exp(unbounded[..., 3])
    return np.asarray(values)


def unbounded(values: Floats) -> Floats:
    rates = values[..., [0, 1, 5]]
    result = values.copy()
    with np.errstate(divide="ignore"):
        result[..., [0, 1, 5]], result[..., 3] = np.log(rates / (1 - rates)), np.log(values[..., 3] / 5)
        result[..., 4] = 2 * np.arctanh(values[..., 4])
    return result
