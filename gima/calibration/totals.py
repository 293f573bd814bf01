"""A limit from total times alone. Their square roots are close to normal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.responses import MIN_PARTICIPANTS
from gima.calibration.scoring import SHARES, measured_quantiles, scored_limits
from gima.forecasts.wording import clock
from gima.results import Outcome
from gima.simulation.trends import Floats
from workbench import InputError, Table, counted, plain
from workbench.compute import stream
from workbench.intervals import Z95, mean_interval

_DAY = 86_400
_FOLDS = 20


@dataclass(frozen=True, eq=False)
class TotalsCalibration:
    """The spread of people's total times. Made by `calibrate`, from total times. Pass it to `forecast`."""

    _seconds: Floats

    def __repr__(self) -> str:
        return f"TotalsCalibration({len(self._seconds)} attempts)"

    @property
    def parameters(self) -> dict[str, float]:
        """The mean and SD of the square roots of the totals, in seconds."""
        roots = np.sqrt(self._seconds)
        return {"root_mean": float(roots.mean()), "root_sd": float(roots.std(ddof=1))}

    def _limits(self, shares: Floats) -> Floats:
        """[estimate | low | high, share]. The estimate holds new people at that rate, and the ends bound the truth."""
        from scipy.special import nctdtrit, ndtri, stdtrit

        (mean, sd), people = self.parameters.values(), len(self._seconds)
        estimate, z = np.sqrt(1 + 1 / people) * stdtrit(people - 1, shares), ndtri(shares)
        ends = z + Z95 * np.array([[-1], [1]]) * np.sqrt((1 + z**2 / 2) / people)
        if people < 500:
            ends = nctdtrit(people - 1, z * np.sqrt(people), [[0.025], [0.975]]) / np.sqrt(people)
        steps = np.array([estimate, np.fmin(ends[0], estimate), np.fmax(ends[1], estimate)])
        return np.asarray((mean + sd * steps).clip(0) ** 2)

    def _within(self, limit_s: float) -> Floats:
        from scipy.special import ndtr, stdtr

        (mean, sd), people = self.parameters.values(), len(self._seconds)
        z = (np.sqrt(limit_s) - mean) / sd
        margin, share = (
            Z95 * np.sqrt(1 / people + z**2 / (2 * people - 2)),
            stdtr(people - 1, z / np.sqrt(1 + 1 / people)),
        )
        return np.array([share, min(share, ndtr(z - margin)), max(share, ndtr(z + margin))])

    def _as_values(self) -> dict[str, Any]:
        return {"model": "totals", "seconds": self._seconds}

    @classmethod
    def _from_values(cls, values: Mapping[str, Any]) -> "TotalsCalibration":
        return cls(np.asarray(values["seconds"]))


class TotalsFit(Outcome):
    """A time limit, and its calibration. Made by `calibrate`, from total times."""

    calibration: TotalsCalibration

    def __init__(self, seconds: Floats, screen: bool, seed: int) -> None:
        self._seconds, self._screen, self._seed, median = seconds, screen, seed, np.median(seconds)
        # A quiz with no limit counts the hours for which a tab stayed open.
        self._left_open = seconds > min(10 * median, max(_DAY, 3 * median))
        kept = seconds[~(self._left_open & screen)]
        if len(kept) < MIN_PARTICIPANTS or not np.ptp(kept):
            raise InputError(
                f"A limit needs {MIN_PARTICIPANTS} or more attempts that were not left open, and not all equal."
            )
        self.calibration = TotalsCalibration(kept)

    @cached_property
    def _forecast(self) -> Any:
        from gima.forecasts.totals import TotalsForecast

        return TotalsForecast(self.calibration, None, 0.95)

    @cached_property
    def summary(self) -> dict[str, Any]:
        counts = {"model": "totals", "participants": len(self.calibration._seconds), "left_open": self._left_open.sum()}
        limits = next(self._forecast._tables["time_limits"].rows())
        return dict(plain(counts | {name: own for name, own in limits.items() if name.startswith(("median", "p95"))}))

    @property
    def headline(self) -> str:
        return str(self._forecast.headline)

    @property
    def notes(self) -> list[str]:
        return [*self._notes(), *self._forecast.notes]

    def _notes(self) -> Iterator[str]:
        if count := int(self._left_open.sum()):
            attempts = (
                f"{counted(count, 'attempt')} that seem{'s' * (count == 1)} to have been left open, for up to "
                f"{clock(self._seconds.max())}"
            )
            yield (
                f"Warning: left out {attempts}. --no-screen keeps such times."
                if self._screen
                else f"Warning: kept {attempts}."
            )

    @cached_property
    def _tables(self) -> dict[str, Table]:
        from scipy.special import chdtri

        seconds = self.calibration._seconds
        sd, degrees = self.calibration.parameters["root_sd"], len(seconds) - 1
        estimates = {
            "root_mean": mean_interval(np.sqrt(seconds)),
            "root_sd": (sd, *(sd * np.sqrt(degrees / chdtri(degrees, [0.025, 0.975])))),
        }
        rows = (
            dict(zip(("parameter", "estimate", "low", "high"), (name, *own), strict=True))
            for name, own in estimates.items()
        )
        made = (
            self._forecast._tables["time_limits"],
            Table.from_rows(
                "held_out", self._held_out(), caption="How many finish within limits that were set from the others."
            ),
            Table.from_rows(
                "parameters", rows, caption="Of the square roots of the totals in seconds, with 95% intervals."
            ),
            Table(
                "attempts",
                {"total_s": self._seconds, "left_open": self._left_open},
                caption="Shortest first, with no names.",
            ),
        )
        return {table.name: table for table in made}

    def _held_out(self) -> Iterator[dict[str, Any]]:
        seconds = self.calibration._seconds
        folds, limits = stream(self._seed).permutation(len(seconds)) % _FOLDS, np.empty((2, len(seconds), len(SHARES)))
        for fold in np.unique(folds):
            known = seconds[folds != fold]
            limits[0, folds == fold] = TotalsCalibration(known)._limits(SHARES)[0]
            limits[1, folds == fold] = measured_quantiles(known, SHARES, beyond="nearest")
        for method, own in zip(("model", "measured"), limits, strict=True):
            yield {"method": method} | scored_limits(seconds, own)
