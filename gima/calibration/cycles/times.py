"""People's response times, as the cycle model sees them: by their lengths."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gima.model.statements import Lengths
from gima.simulation.trends import Floats

MAX_TRIALS = 200_000


@dataclass(frozen=True, eq=False)
class Times:
    """Trials in the order taken, person after person. One with no time is NaN, and still counts as practice."""

    participants: Sequence[str]
    bounds: NDArray[np.int64]  # each person's first trial, and the end
    lengths: Lengths
    seconds: Floats

    @cached_property
    def person(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.participants)), np.diff(self.bounds))

    @cached_property
    def position(self) -> NDArray[np.int64]:
        """In its person's trials, from 1."""
        return np.arange(len(self.seconds)) - self.bounds[self.person] + 1

    @cached_property
    def timed(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.seconds)

    def by_person(self, values: NDArray[Any]) -> Floats:
        """Sums over each person's timed trials, along the last axis."""
        return np.add.reduceat(np.where(self.timed, values, 0.0), self.bounds[:-1], axis=-1)

    def person_means(self, values: NDArray[Any]) -> Floats:
        return self.by_person(values) / self.by_person(self.timed)

    def of(self, people: Sequence[int]) -> "Times":
        """`people` must rise."""
        rows, sizes = np.isin(self.person, people), np.diff(self.bounds)[list(people)]
        names = [self.participants[at] for at in people]
        return Times(names, np.append(0, sizes.cumsum()), self.lengths[rows], self.seconds[rows])

    def as_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}
