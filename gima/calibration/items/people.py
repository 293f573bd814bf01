"""Simulated people, and the times that they take."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gima.calibration.items.times import TimeModel
from gima.simulation.trends import Floats

_WILDEST = 30.0  # a speed. The t of a tiny pilot would overflow


@dataclass(frozen=True, eq=False)
class People:
    """Standard draws, so that the same people can be put to different fits."""

    normal_speed: Floats  # [person]
    speed: Floats  # the same, widened for what the pilot leaves unknown
    normal: Floats  # [person, item]
    uniform: Floats

    @classmethod
    def draw(cls, rng: np.random.Generator, people: int, items: int, pilot: int) -> Self:
        """One from each stratum of speed, which is Student's t after a pilot of that many people."""
        from scipy.special import ndtri, stdtrit

        ranks, pilot = (np.arange(people) + rng.uniform(1e-6, 1 - 1e-6, people)) / people, max(pilot, 2)
        speed = np.sqrt((pilot + 1) / (pilot - 1)) * stdtrit(pilot - 1, ranks)
        return cls(ndtri(ranks), speed, rng.normal(size=(people, items)), rng.random((people, items)))

    def speeds(self, model: TimeModel) -> Floats:
        return (model.speed_sd * self.speed).clip(-_WILDEST, _WILDEST)

    def seconds(self, model: TimeModel, levels: Floats, sigma: Floats) -> Floats:
        """[person, item]"""
        seconds = np.exp(levels + sigma * model.scatter(self.normal, self.uniform) - self.speeds(model)[:, None])
        if model.pacing:
            seconds *= model.pacing.factors(np.log(seconds.sum(axis=1) / np.exp(levels).sum(axis=-1)))[:, None]
        return np.asarray(np.minimum(seconds, model.cap) if model.cap else seconds)
