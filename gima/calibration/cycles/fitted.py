"""The parameters that are fitted to response times, and a finished calibration."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gima.model.goals import READ_OPTIONS
from gima.model.influence import Influence
from gima.model.simulator import Simulator
from gima.model.statements import Lengths
from gima.simulation.trends import Floats
from workbench import counted

MAX_ADDITION, MAX_PULL = 0.2, 0.4
# The search runs over the unit cube of these. The cycle's median and spread then follow in closed form.
SEARCHED = {
    "probability_addition": (0, MAX_ADDITION),
    **{f"{goal}_pull": (-MAX_PULL, MAX_PULL) for goal in ("read", "resolve", "click")},
}
PARAMETERS = ("cycle_ms", "cycle_spread", *SEARCHED)


def from_cube(points: Floats) -> Floats:
    """The learning rate is squared, since small rates differ most in their effect."""
    return np.concatenate([MAX_ADDITION * points[..., :1] ** 2, MAX_PULL * (2 * points[..., 1:] - 1)], axis=-1)


def pulled(base: Simulator, values: Floats) -> Simulator:
    """`values` follow SEARCHED. A goal's pull is added to its targets' influence, and taken from the other IAs'."""
    addition, read, resolve, click = values.tolist()
    pulls = {"read": read, READ_OPTIONS: read, "resolve": resolve, "click": click}
    matrices = {}
    for goal, matrix in zip(base.goals, base.influence_values, strict=True):
        towards = np.where(np.isin(range(len(matrix)), base._targets(goal)), 1, -1)
        matrices[goal.name] = np.clip(matrix + pulls[goal.name] * towards, -1, 1)
    return replace(base, influence=Influence(matrices), probability_addition=addition)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The cycle model's fitted parameters.

    Made by `calibrate`. Pass it to `forecast`, or pass its `simulator` and `cycle_ms` to `simulate`.
    """

    _base: Simulator
    _best: Floats  # by PARAMETERS
    _draws: Floats  # [draw, PARAMETERS]: other values that fit
    # The least and most `words`, the most `trials`, `options`, whether the model `fits`, and the `intervals`.
    _scope: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"Calibration({self.parameters})"

    @property
    def parameters(self) -> dict[str, float]:
        return dict(zip(PARAMETERS, self._best.tolist(), strict=True))

    @property
    def cycle_ms(self) -> float:
        """The median person's."""
        return float(self._best[0])

    @cached_property
    def simulator(self) -> Simulator:
        return pulled(self._base, self._best[2:])

    def _cautions(self, lengths: Lengths, rounds: int) -> Iterator[str]:
        scope, words = self._scope, lengths[:, 0]
        if not scope["fits"]:
            yield "The model did not fit the calibration's own times well, so treat these times as rough."
        if outside := int(((words < scope["words"][0]) | (words > scope["words"][1])).sum()):
            yield "The calibration saw statements of {} to {} words. This exam has {} outside that range.".format(
                *scope["words"], counted(outside, "statement")
            )
        if rounds * len(words) > scope["trials"]:
            yield (
                f"The calibration saw up to {counted(scope['trials'], 'trial')} of a person. This run goes on to "
                f"{rounds * len(words):,}, so its later practice effects rest on the model alone."
            )
        if lengths[:, 1].any() and not scope["options"]:
            yield "The calibration saw no options, so the time to read them rests on the model alone."

    def _as_values(self) -> dict[str, Any]:
        draws = {"best": self._best.tolist(), "draws": self._draws.tolist()}
        return {"base": self._base._as_values(), "parameters": PARAMETERS, **draws, "scope": self._scope}

    @classmethod
    def _from_values(cls, values: Mapping[str, Any]) -> "Calibration":
        base = Simulator._from_values(values["base"])
        return cls(base, np.array(values["best"]), np.array(values["draws"]), values["scope"])
