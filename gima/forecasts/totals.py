"""A forecast from total times alone."""

from collections.abc import Iterator
from functools import cached_property

from gima.calibration.totals import TotalsCalibration
from gima.forecasts.limits import Finishing, Forecast, shares_for, with_measured
from workbench import Table

NO_ITEMS = "This calibration has only total times, so it can forecast only the exam that was timed."


class TotalsForecast(Forecast):
    def __init__(self, calibration: TotalsCalibration, limit_s: float | None, share: float) -> None:
        self._totals, self._limit_s, self._share = calibration._seconds, limit_s, share
        model = Finishing(
            "model", 0, calibration._limits(shares_for(share)), calibration._within(limit_s) if limit_s else None
        )
        self._finishing = with_measured(self._totals, [model], share, limit_s)
        self._about = {"subjects": len(self._totals), "statements": None, "calibrated": True}

    def _second_sentence(self) -> str:
        if self._limit_s:
            return f"Of such people, {self._within_limit()}."
        return f"This rests on the total times of {len(self._totals):,} attempts."

    def _notes(self) -> Iterator[str]:
        at_top = (self._totals >= 0.98 * self._totals.max()).sum()
        if at_top >= max(3, 0.1 * len(self._totals)):
            yield (
                f"Warning: {at_top:,} attempts end at about the same, longest time, as if cut off. People may "
                "need longer."
            )
        yield from self._method_notes(len(self._totals))
        yield (
            "Totals say nothing of single questions, or of the points that a limit costs. "
            "They show what people took, which under a limit may be less than they need."
        )

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name: table for table in (self._time_limits, self._finishing_times)}
