"""What is kept of a fit of the item model, for forecasts and simulated exams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.items.pacing import Pacing, fit_refined
from gima.calibration.items.times import ROUGH, Fitted, LogTimes, TimeModel
from gima.calibration.responses import Items, Mask, Responses, ratio
from gima.simulation.trends import Floats

MAX_KEPT_TRIALS = 500_000  # beyond this, a random sample of people stands for the pilot
_REFIT_TRIALS = 600_000  # each resample may visit this many, in at least three passes


@dataclass(frozen=True, eq=False)
class ItemCalibration:
    """The item model's fitted times and answers. Made by `calibrate`. Pass it to `forecast` or `simulate`."""

    _fitted: Fitted  # with the speeds of those in `_pilot`
    _refinements: Sequence[str]
    _counts: Floats  # of each item's fitted times
    _answers: Mapping[str, Any] | None  # a, d and rho
    _pilot: Responses  # with no names
    _kept: Mask  # its trials that were fitted
    _scope: Mapping[str, Any]  # `speeded`, the most `trials`, and the `parameters`' rows

    def __repr__(self) -> str:
        return f"ItemCalibration({len(self._items)} items, {self.parameters})"

    @property
    def parameters(self) -> dict[str, float | None]:
        return {row["parameter"]: row["estimate"] for row in self._scope["parameters"]}

    @property
    def _model(self) -> TimeModel:
        return self._fitted.model

    @property
    def _items(self) -> Items:
        return self._pilot.items

    @cached_property
    def _times(self) -> LogTimes:
        return LogTimes.of(self._pilot, self._kept, self._model.cap)

    def _resampled(self, rng: np.random.Generator) -> tuple[TimeModel, float]:
        """A refit by the Bayesian bootstrap over people, which loses no item, and its scores over the pilot's."""
        pilot, weight = self._pilot, rng.exponential(size=len(self._pilot.participants))
        weight /= weight.mean()
        passes = int(np.clip(_REFIT_TRIALS / len(self._times.logs), 3, 30))
        refit = fit_refined(self._times, self._refinements, weight, start=self._fitted, tolerance=ROUGH, passes=passes)
        answered = self._kept & ~np.isnan(pilot.correct)
        right, given = pilot.by_person(pilot.correct, answered), pilot.by_person(answered)
        scores = ratio((weight @ right) * given.sum(), (weight @ given) * right.sum())
        return refit.model, float(np.nan_to_num(scores, nan=1))

    def _as_values(self) -> dict[str, Any]:
        model = self._model
        return {
            "model": "items",
            "times": vars(model) | {"pacing": vars(model.pacing) if model.pacing else None},
            "speeds": [self._fitted.speed, self._fitted.doubt],
            "refinements": self._refinements,
            "counts": self._counts,
            "answers": self._answers,
            "pilot": self._pilot.as_values(),
            "kept": self._kept,
            "scope": self._scope,
        }

    @classmethod
    def _from_values(cls, values: Mapping[str, Any]) -> "ItemCalibration":
        model = TimeModel(**values["times"])
        model = replace(model, pacing=Pacing(**values["times"]["pacing"])) if model.pacing else model
        kept = Responses.from_values(values["pilot"]), values["kept"], values["scope"]
        return cls(Fitted(model, *values["speeds"]), values["refinements"], values["counts"], values["answers"], *kept)
