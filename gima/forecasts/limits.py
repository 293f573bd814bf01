"""What every forecast has: finishing times by each method, and the limit that they imply."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.scoring import MEASURED_PEOPLE, measured_quantiles, quantile_intervals
from gima.forecasts.wording import clock, percent
from gima.results import Outcome
from gima.simulation.trends import Floats
from workbench import Table, plain
from workbench.intervals import bounded, wilson

NAMED = ("median_s", "p5_s", "p95_s", "limit_for_share_s")
ASKED = NAMED.index("limit_for_share_s")
PERCENTILES = np.arange(1, 100) / 100


def shares_for(share: float) -> Floats:
    """Those of NAMED, and then the percentiles."""
    return np.concatenate([[0.5, 0.05, 0.95, share], PERCENTILES])


@dataclass(frozen=True, eq=False)
class Finishing:
    """The first axes hold the estimate, and the low and high ends of its interval."""

    method: str
    preparation: int
    seconds: Floats  # [3, share], by `shares_for`
    within: Floats | None  # the share within the user's limit


def with_measured(totals: Floats, models: list[Finishing], share: float, limit_s: float | None) -> list[Finishing]:
    """Enough measured totals lead, if they reach the share."""
    if len(totals) < MEASURED_PEOPLE or models[0].preparation:
        return models
    shares = shares_for(share)
    seconds, (low, high) = measured_quantiles(totals, shares), quantile_intervals(totals, shares)
    # Past the slowest or quickest person, only the model can say how far an interval goes.
    low = np.where(np.isnan(low), np.minimum(models[0].seconds[1], totals.min()), low)
    high = np.where(np.isnan(high), np.maximum(models[0].seconds[2], totals.max()), high)
    finished = (totals <= (limit_s or 0)).mean()
    within = np.array([finished, *wilson(finished, len(totals))]) if limit_s else None
    measured = Finishing(
        "measured", 0, np.array([seconds, np.minimum(low, seconds), np.maximum(high, seconds)]), within
    )
    return [models[0], measured, *models[1:]] if np.isnan(seconds[ASKED]) else [measured, *models]


class Forecast(Outcome):
    """Finishing times, and the limit that they suggest. Made by `forecast`."""

    _finishing: list[Finishing]  # the first leads
    _limit_s: float | None
    _share: float
    _about: dict[str, Any]  # `subjects`, `statements` and `calibrated`

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The times are those of the least prepared, by the method that leads."""
        return dict(
            plain(self._about | {"share": self._share, "limit_s": self._limit_s} | next(self._time_limits.rows()))
        )

    @property
    def headline(self) -> str:
        seconds = self._finishing[0].seconds
        limit, low, high = map(clock, seconds[:, ASKED])
        return (
            f"Allow {limit} for {100 * self._share:g}% of people to finish (95% interval {low} to {high}); "
            f"half finish in {clock(seconds[0, 0])}. {self._second_sentence()}"
        )

    @property
    def notes(self) -> list[str]:
        return list(self._notes())

    def _second_sentence(self) -> str:
        raise NotImplementedError

    def _notes(self) -> Iterator[str]:
        raise NotImplementedError

    def _within_limit(self) -> str:
        """A clause."""
        within = self._finishing[0].within
        assert within is not None
        return f"{percent(within[0])} finish within your limit of {clock(self._limit_s or 0)}"

    def _method_notes(self, people: int) -> Iterator[str]:
        """`people` have a measured total."""
        methods = [own.method for own in self._finishing]
        if methods[0] == "measured":
            model = self._finishing[1].seconds[0, ASKED]
            yield f"The limit is from the measured totals of {people:,} people. The model gives {clock(model)}."
        elif "measured" in methods:
            yield (
                f"The limit is the model's, since {people:,} measured totals cannot show a share of "
                f"{100 * self._share:g}%."
            )
        else:
            yield (
                f"The limit is the model's. Measured totals take its place once {MEASURED_PEOPLE} people have "
                "taken the whole exam."
            )
        if self._share * (people + 1) > people - 1 and methods[0] == "measured":
            yield "It rests on the slowest one or two of them."

    @cached_property
    def _time_limits(self) -> Table:
        rows = []
        for own in self._finishing:
            row: dict[str, Any] = {"preparation": own.preparation, "method": own.method}
            for name, ends in zip(NAMED, own.seconds.T, strict=False):
                row |= bounded(name, *ends)
            rows.append(row | ({} if own.within is None else bounded("share_within_limit", *own.within)))
        return Table.from_rows(
            "time_limits",
            rows,
            caption=f"Finishing times after so many rounds of practice. limit_for_share_s lets {100 * self._share:g}% "
            "finish. Low and high bound 95% intervals.",
            brief=[name for name in rows[0] if not name.endswith(("_low", "_high"))],
        )

    @cached_property
    def _finishing_times(self) -> Table:
        columns = {
            name: np.repeat([getattr(own, name) for own in self._finishing], len(PERCENTILES))
            for name in ("preparation", "method")
        }
        columns["share"] = np.tile(PERCENTILES, len(self._finishing))
        columns |= bounded("seconds", *np.hstack([own.seconds[:, len(NAMED) :] for own in self._finishing]))
        return Table("finishing_times", columns, caption="The time by which each share of people has finished.")


def slowest_first(columns: dict[str, Any]) -> dict[str, list[Any]]:
    order = np.argsort(-np.asarray(columns["mean_s"]), kind="stable").tolist()
    return {name: [values[at] for at in order] for name, values in columns.items()}
