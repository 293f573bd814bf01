"""The learners. They share an actor and a spectator, and differ in how they weigh the two."""

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from workbench import InputError, suggest

Row = tuple[float, float, float]
Signal = Callable[[float, Row, Row, Row], float]


@dataclass(frozen=True)
class Learner:
    """A rule for inferring control.

    `signal(omega, spectator, actor, other)` is the evidence of control, from -1 to 1. numba compiles it.

    It is given Ω, and three rows of P(next state): the spectator's, the actor's, and the actor's for the other action.
    Without a signal, the learner is the "spectator" or the "actor" alone.
    """

    name: str
    signal: Signal | Literal["spectator", "actor"]
    _: KW_ONLY
    tracks_omega: bool = False  # it has an omega_rate. Otherwise Ω is NaN
    pooled: bool = False  # it predicts from each action's strongest beliefs over all states

    @property
    def arbitrates(self) -> bool:
        return callable(self.signal)


def _omega(omega: float, spectator: Row, actor: Row, other: Row) -> float:
    return omega


def _certainty(omega: float, spectator: Row, actor: Row, other: Row) -> float:
    entropy = 0.0
    for chance in actor:
        if chance > 0:
            entropy -= chance * math.log(chance)
    return 1 - entropy / math.log(3)


def _jensen_shannon(omega: float, spectator: Row, actor: Row, other: Row) -> float:
    total = 0.0
    for at in range(3):
        one, two = actor[at], other[at]
        if one > 0:
            total += one * math.log(2 * one / (one + two))
        if two > 0:
            total += two * math.log(2 * two / (one + two))
    return total / (2 * math.log(2))


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner("spectator", "spectator"),
        Learner("actor", "actor"),
        Learner("omega", _omega, tracks_omega=True),
        Learner("entropy", _certainty),
        Learner("divergence", _jensen_shannon),
        Learner("omega-pooled", _omega, tracks_omega=True, pooled=True),
    )
}


def learners_of(models: Iterable[str | Learner]) -> list[Learner]:
    found = []
    for model in [models] if isinstance(models, str | Learner) else models:
        if isinstance(model, str) and model not in LEARNERS:
            raise InputError(f"There is no model '{model}'. {suggest(model, list(LEARNERS))}")
        found.append(LEARNERS[model] if isinstance(model, str) else model)
    if not 0 < len({learner.name for learner in found}) == len(found):
        raise InputError("Name at least one model, and each only once.")
    return found
