"""Simulated learning curves, for a search with no file."""

import numpy as np

from workbench import InputFile


def simulated_curves(runs: int = 200, epochs: int = 30, seed: int = 1) -> InputFile:
    """Each falls to its own floor at its own speed, with noise."""
    rng, epoch = np.random.default_rng(seed), np.arange(1, epochs + 1)
    floor, speed = 0.2 + rng.gamma(2, 0.1, (runs, 1)), rng.lognormal(-1.2, 0.5, (runs, 1))
    loss = floor + (1.5 - floor) * np.exp(-speed * epoch) + rng.normal(0, 0.01, (runs, epochs))
    rows = (f"{run},{at + 1},{value:.4f}" for (run, at), value in np.ndenumerate(loss))
    return InputFile("simulated-learning-curves.csv", "\n".join(["run,epoch,val_loss", *rows]).encode())
