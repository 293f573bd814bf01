"""Each unit of work has a random stream of its own, so no result depends on threads or workers."""

import numpy as np


def stream(seed: int, *unit: int) -> np.random.Generator:
    """The random stream of one unit of work."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=unit))
