"""A model's parameters. Each owns its bounds, its prior, and the unbounded scale on which it is fitted."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.intervals import Z95

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


class Parameter:
    """The base of a model's parameters. The prior is normal on the unbounded scale, where its median is at 0.

    Give it as `typical`, the range that holds 95% of people, or as a `median` and a `variance` on that scale.
    """

    low, high = -math.inf, math.inf
    median: float
    variance: float

    def __init__(
        self,
        typical: tuple[float, float] | None = None,
        *,
        median: float | None = None,
        variance: float | None = None,
        unit: str = "",
        label: str = "",
        meaning: str = "",
        slider: tuple[float, float, float] | None = None,
    ) -> None:
        if typical is not None and median is None and variance is None:
            if not self.low < typical[0] < typical[1] < self.high:
                raise ValueError(
                    f"typical={typical} must rise, and lie strictly between {self.low:g} and {self.high:g}."
                )
            ends = self._link(np.array(typical, float))
            median, variance = float(self._inverse(ends.mean())), float((ends[1] - ends[0]) / (2 * Z95)) ** 2
        elif typical is not None or median is None or variance is None:
            raise ValueError("Give a parameter either typical=(low, high), or a median and a variance.")
        if not (self.low < median < self.high and 0 < variance < math.inf):
            raise ValueError("A parameter's median must lie inside its bounds, and its variance be above 0.")
        self.median, self.variance, self.unit, self.label, self.meaning = median, variance, unit, label, meaning
        self.slider = slider or self._slider()
        self._centre = self._link(np.float64(median))

    @property
    def typical(self) -> tuple[float, float]:
        low, high = self.natural(np.array([-Z95, Z95]) * math.sqrt(self.variance))
        return float(low), float(high)

    def natural(self, unbounded: ArrayLike) -> Any:
        return self._inverse(np.asarray(unbounded) + self._centre)

    def unbounded(self, values: ArrayLike) -> Any:
        with np.errstate(divide="ignore"):
            return self._link(np.asarray(values, float)) - self._centre

    def _link(self, values: Any) -> Any:
        return values

    def _inverse(self, x: Any) -> Any:
        return x

    def _slider(self) -> tuple[float, float, float]:
        margin = Z95 * math.sqrt(self.variance)
        low, high = (float(self._inverse(self._link(np.float64(self.median)) + end)) for end in (-margin, margin))
        digits = 2 - math.ceil(math.log10(high - low))
        return max(round(low, digits), self.low), min(round(high, digits), self.high), 10.0**-digits


class Real(Parameter):
    """Any number."""


class Positive(Parameter):
    """Above 0, and fitted as its logarithm."""

    low = 0.0

    def natural(self, unbounded: ArrayLike) -> Any:
        return self.median * np.exp(unbounded)

    def _link(self, values: Any) -> Any:
        return np.log(values)

    def _inverse(self, x: Any) -> Any:
        return np.exp(x)


class Between(Parameter):
    """Inside two bounds, and fitted as a logit. With no prior given, it is close to uniform."""

    def __init__(self, low: float, high: float, typical: tuple[float, float] | None = None, **options: Any) -> None:
        if not -math.inf < low < high < math.inf:
            raise ValueError("Between takes two finite bounds, the lower first.")
        self.low, self.high = low, high
        flat: dict[str, Any] = {} if typical else {"median": (low + high) / 2, "variance": 3.0}
        super().__init__(typical, **flat | options)

    def _link(self, values: Any) -> Any:
        return np.log((values - self.low) / (self.high - values))

    def _inverse(self, x: Any) -> Any:
        return (self.low + self.high) / 2 + (self.high - self.low) / 2 * np.tanh(x / 2)

    def _slider(self) -> tuple[float, float, float]:
        return self.low, self.high, (self.high - self.low) / 100


def natural(parameters: Iterable[Parameter], points: Floats) -> Floats:
    """The values at points on the unbounded scale, whose last axis runs over the parameters."""
    values = np.empty(np.shape(points))
    for at, parameter in enumerate(parameters):
        values[..., at] = parameter.natural(points[..., at])
    return values
