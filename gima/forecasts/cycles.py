"""A forecast from GIMA's cycles: uncalibrated, or with the cycle model's calibration."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from gima.forecasts.limits import ASKED, Finishing, Forecast, shares_for, slowest_first
from gima.forecasts.population import Population
from gima.forecasts.wording import clock, percent
from gima.model.question_paper import QuestionPaper
from gima.simulation.tables import statement_columns
from gima.simulation.trends import Floats
from workbench import Table, Values, counted
from workbench.intervals import bounded, mean_interval, wilson

PREPARATION = (0, 1, 3, 10)
TOO_LONG = "2.3 times too long for real statements"  # benchmarks/exam_times.py measures it


class CycleForecast(Forecast):
    def __init__(
        self,
        population: Population,
        pieces: Iterable[Values],
        paper: QuestionPaper,
        limit_s: float | None,
        share: float,
    ) -> None:
        groups = [group for piece in pieces for group in piece["groups"]]
        self._population, self._paper, self._limit_s, self._share = population, paper, limit_s, share
        self._by_group = [group["seconds"] for group in groups]
        self._seconds = np.concatenate(self._by_group, axis=1)
        self._seconds.sort(axis=1)
        self._question_s = np.array([group["question_s"] for group in groups])
        shares = shares_for(share)
        by_group = np.array([np.quantile(own, shares, axis=1).T for own in self._by_group])
        seconds, within = self._interval(self._percentiles(shares), by_group), self._within()
        self._finishing = [
            Finishing("model", level, seconds[:, at], within[:, at] if limit_s else None)
            for at, level in enumerate(population.preparation)
        ]
        self._about = {"subjects": population.subjects, "statements": len(population.lengths)}
        self._about["calibrated"] = bool(population.calibration)

    @property
    def headline(self) -> str:
        first, calibration = self._finishing[0], self._population.calibration
        limit, low, high = map(clock, first.seconds[:, ASKED])
        practice = f"After {counted(first.preparation, 'round')} of" if first.preparation else "With no"
        answer = (
            f"{practice} practice, half of people finish in {clock(first.seconds[0, 0])}, "
            f"{100 * self._share:g}% in {limit}"
        )
        answer += f" (95% interval {low} to {high})" * bool(calibration)
        if first.within is not None and self._limit_s:
            answer += f", and {percent(first.within[0])} within your limit of {clock(self._limit_s)}"
        if calibration:
            return f"{answer}." + " The model did not fit the calibration's own times well." * (
                not calibration._scope["fits"]
            )
        return (
            f"{answer}. This forecast is uncalibrated: it rests on the paper's assumptions, which were {TOO_LONG}, "
            "so time a pilot before you set a limit."
        )

    def _notes(self) -> Iterator[str]:
        population = self._population
        if calibration := population.calibration:
            yield "Intervals show the calibration's uncertainty, for people like those who were measured."
            yield from calibration._cautions(population.lengths, population.preparation[-1] + 1)
            yield (
                "On real exams the cycle model's times were far out. Where items repeat, calibrate with --model items."
            )
        else:
            low, high = population.cycle_ms[0], population.cycle_ms[-1]
            cycle = f"{low:g} ms for everyone" if low == high else f"from {low:g} to {high:g} ms, evenly across people"
            yield (
                f"A cycle is taken to last {cycle}. Intervals show only the simulation's sampling error, and real "
                "times may be far outside them. Time ten or more people, and run `gima calibrate`."
            )
        if population.preparation[-1]:
            yield (
                "Do not plan on the effect of preparation. It follows from GIMA's learning rate, which on real people "
                "forecast practice the wrong way."
            )
        yield (
            "The model sees a question's words, not its difficulty, and preparation is earlier rounds of an exam of "
            "these lengths. It leaves out going back to a question, breaks and special arrangements."
        )

    def _percentiles(self, shares: Floats) -> Floats:
        """[level, share]"""
        at = np.ceil(shares * self._seconds.shape[1]).astype(int) - 1
        return np.asarray(self._seconds[:, at.clip(0, self._seconds.shape[1] - 1)], float)

    def _interval(self, estimate: Floats, by_group: Floats) -> Floats:
        if self._population.calibration:  # each group stands for one set of parameters that fits
            low, high = np.quantile(by_group, [0.025, 0.975], axis=0, method="weibull")
            return np.array([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])
        mean, _, high = mean_interval(by_group)
        return np.array([estimate, estimate - (high - mean), estimate + (high - mean)])

    def _within(self) -> Floats:
        limit = self._limit_s or 0
        within = (self._seconds <= limit).mean(axis=1)
        if self._population.calibration:
            return self._interval(within, np.array([(own <= limit).mean(axis=1) for own in self._by_group]))
        return np.array([within, *wilson(within, self._population.subjects)])

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name: table for table in (self._time_limits, self._questions, self._finishing_times)}

    @cached_property
    def _questions(self) -> Table:
        population, means = self._population, self._question_s.mean(axis=0)
        columns = statement_columns(self._paper, population.lengths)
        columns |= bounded("mean_s", *self._interval(means[0], self._question_s[:, 0]))
        columns |= {
            f"mean_s_after_{level}": own for level, own in zip(population.preparation[1:], means[1:], strict=True)
        }
        caption = "The questions, slowest first, for the least prepared. Early ones have had less practice."
        return Table("questions", slowest_first(columns), caption=caption)
