"""LinUCB (Li and others, 2010) and linear Thompson sampling (Agrawal and Goyal, 2013), for any number of arms.

Each arm has A = ridge × I + Σ xxᵀ, b = Σ reward × x and θ = A⁻¹b, with no intercept. Ties go to the first arm.
"""

import json
import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench import InputError

__all__ = ["LinTS", "LinUCB"]

Floats = NDArray[np.float64]

_FORMAT = 1
_LARGEST = 1e100  # so that no square overflows


def _numbers(name: str, values: ArrayLike, *shape: int) -> Floats:
    array = np.array(values, float, order="C")
    size = math.hypot(*array.tolist()) if array.ndim == 1 else abs(array).max(initial=0)  # the first is quicker live
    if array.shape != shape or not size < _LARGEST:
        raise InputError(f"The {name} must be finite numbers, in the shape {shape}.")
    return array


class _Linear:
    arms: int
    features: int

    def __init__(self, arms: int, features: int, boldness: float, ridge: float) -> None:
        from selection.kernel import linear

        if arms < 1 or features < 1 or not 0 <= boldness < _LARGEST or not 1 / _LARGEST < ridge < _LARGEST:
            raise InputError("A bandit needs an arm, a feature, a ridge above 0, and an alpha or sigma of 0 or more.")
        self.arms, self.features = arms, features
        self._kernel, self._boldness = linear, float(boldness)
        self._factors = np.zeros((arms, features + 2, features))
        self._factors[:, features] = 1 / ridge

    def _bonuses(self, *shape: int) -> Floats:
        return np.full(shape, self._boldness)

    def _open(self, available: ArrayLike | None, *shape: int) -> Floats:
        if available is None:
            return self._bonuses(*shape)
        mask = np.asarray(available, bool)
        if mask.shape != shape or not mask.any(axis=-1).all():
            raise InputError("`available` needs a flag for each arm, and at least one arm must be available.")
        return np.where(mask, self._bonuses(*shape), np.nan)

    def choose(self, context: ArrayLike, available: ArrayLike | None = None) -> int:
        x = _numbers("context", context, self.features)
        return self._kernel.choose(self._factors, x, self._open(available, self.arms), np.empty(self.features))

    def update(self, arm: int, context: ArrayLike, reward: float) -> None:
        if arm not in range(self.arms) or not abs(reward) < _LARGEST:
            raise InputError(f"The arm must be from 0 to {self.arms - 1}, and the reward a finite number.")
        x = _numbers("context", context, self.features)
        self._kernel.update(self._factors, int(arm), x, float(reward), np.empty(self.features))

    def replay(self, contexts: ArrayLike, rewards: ArrayLike, available: ArrayLike | None = None) -> NDArray[np.int64]:
        """Choose and update on each row in turn. `rewards` is [trial, arm], and only the chosen arm's is seen."""
        trials = len(np.atleast_1d(contexts))
        x, paid = _numbers("contexts", contexts, trials, self.features), _numbers("rewards", rewards, trials, self.arms)
        chosen = np.empty(trials, np.int64)
        self._kernel.replay(self._factors, x, paid, self._open(available, trials, self.arms), chosen)
        return chosen

    @property
    def coefficients(self) -> Floats:
        """θ, as [arm, feature]."""
        upper = self._factors[:, : self.features] + np.eye(self.features)
        return np.asarray(np.linalg.solve(upper, self._factors[:, -1, :, None])[..., 0], float)

    def state(self) -> dict[str, Any]:
        """In JSON's types. `from_state` resumes with the same choices."""
        kind = type(self).__name__
        return {"format": _FORMAT, "kind": kind, "boldness": self._boldness, "factors": self._factors.tolist()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        if (state.get("format"), state.get("kind")) != (_FORMAT, cls.__name__):
            raise InputError(f"That is not the state of a {cls.__name__} in format {_FORMAT}.")
        arms, _, features = np.shape(state["factors"])
        bandit = cls.__new__(cls)
        _Linear.__init__(bandit, arms, features, state["boldness"], 1.0)
        bandit._factors = _numbers("saved factors", state["factors"], arms, features + 2, features)
        return bandit


class LinUCB(_Linear):
    """Picks the highest θ·x + alpha × sqrt(xᵀA⁻¹x)."""

    def __init__(self, arms: int, features: int, *, alpha: float = 1.0, ridge: float = 1.0) -> None:
        super().__init__(arms, features, alpha, ridge)


class LinTS(_Linear):
    """Picks the highest x·Normal(θ, sigma²A⁻¹). That is Normal(θ·x, sigma²xᵀA⁻¹x), so an arm needs only one draw."""

    def __init__(self, arms: int, features: int, *, sigma: float = 1.0, ridge: float = 1.0, seed: int = 1) -> None:
        super().__init__(arms, features, sigma, ridge)
        self._rng = np.random.default_rng(seed)

    def _bonuses(self, *shape: int) -> Floats:
        return self._boldness * self._rng.standard_normal(shape)

    def state(self) -> dict[str, Any]:
        # As text, since other JSON readers would round its 128-bit numbers.
        return super().state() | {"random": json.dumps(self._rng.bit_generator.state)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        bandit = super().from_state(state)
        bandit._rng = np.random.default_rng(0)
        bandit._rng.bit_generator.state = json.loads(state["random"])
        return bandit
