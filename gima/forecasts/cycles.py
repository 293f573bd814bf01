"""How long an exam takes people who differ in speed and in preparation."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.cycles.fitted import Calibration
from gima.forecasts.population import Population
from gima.model.simulator import HYPOTHESISED_CYCLE_MS, Simulator
from gima.model.statements import PAPER_STATEMENTS, Item, count_words
from gima.results import Outcome
from gima.simulation.tables import statement_columns
from gima.simulation.trends import Floats
from workbench.contract import Values
from workbench.errors import InputError, counted
from workbench.intervals import bounded, mean_interval, wilson
from workbench.results import Table, plain
from workbench.threads import map_in_order

PREPARATION = (0, 1, 3, 10)


class Forecast(Outcome):
    """Made by `forecast`."""

    def __init__(
        self,
        population: Population,
        pieces: Iterable[Values],
        statements: Sequence[Item],
        limit_s: float | None,
        share: float,
    ) -> None:
        groups = [group for piece in pieces for group in piece["groups"]]
        self._population, self._statements, self._limit_s, self._share = population, statements, limit_s, share
        self._by_group = [group["seconds"] for group in groups]
        self._seconds = np.concatenate(self._by_group, axis=1)
        self._seconds.sort(axis=1)
        self._question_s = np.array([group["question_s"] for group in groups])

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The times are those of the least prepared."""
        population = self._population
        counts = {"subjects": population.subjects, "statements": len(population.lengths)}
        asked = {"calibrated": bool(population.calibration), "share": self._share, "limit_s": self._limit_s}
        return dict(plain(counts | asked | next(self._time_limits.rows())))

    @property
    def headline(self) -> str:
        rows = list(self._time_limits.rows())
        sentences = []
        for row in rows[:1] + rows[1:][-1:]:
            practice = f"After {counted(row['preparation'], 'round')} of" if row["preparation"] else "With no"
            within = (
                f", and {_percent(row['share_within_limit'])} within your limit of {clock(self._limit_s)}"
                if self._limit_s
                else ""
            )
            sentences.append(
                f"{practice} practice, half of people finish in {clock(row['median_s'])}, "
                f"{100 * self._share:g}% in {clock(row['limit_for_share_s'])}{within}."
            )
        if self._population.calibration:
            low, high = (clock(rows[0][f"limit_for_share_s_{end}"]) for end in ("low", "high"))
            sentences.insert(1, f"The 95% interval of the time for {100 * self._share:g}% is {low} to {high}.")
            if not self._population.calibration._scope["fits"]:
                sentences.append("The model did not fit the calibration's own times well.")
        else:
            sentences.append(
                "This forecast is uncalibrated: it rests on the paper's assumptions, not on measured people."
            )
        return " ".join(sentences)

    @property
    def notes(self) -> list[str]:
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        population = self._population
        if calibration := population.calibration:
            yield "Intervals show the calibration's uncertainty, for people like those who were measured."
            yield from calibration._cautions(population.lengths, population.preparation[-1] + 1)
        else:
            low, high = population.cycle_ms[0], population.cycle_ms[-1]
            cycle = f"{low:g} ms for everyone" if low == high else f"from {low:g} to {high:g} ms, evenly across people"
            yield (
                f"A cycle is taken to last {cycle}. Intervals show only the simulation's sampling error, and real "
                "times may be far outside them. Before you set a limit, time some people and run `gima calibrate`."
            )
        yield (
            "The model sees a question's words, not its difficulty, and preparation is earlier rounds of an exam of "
            "these lengths. It leaves out going back to a question, breaks and special arrangements."
        )

    def _percentiles(self, shares: Floats) -> Floats:
        """[level, share]"""
        at = np.ceil(shares * self._seconds.shape[1]).astype(int) - 1
        return np.asarray(self._seconds[:, at.clip(0, self._seconds.shape[1] - 1)], float)

    def _with_interval(self, name: str, estimate: Floats, by_group: Floats) -> dict[str, Floats]:
        if self._population.calibration:  # each group stands for one set of parameters that fits
            low, high = np.quantile(by_group, [0.025, 0.975], axis=0, method="weibull")
            return bounded(name, estimate, np.minimum(low, estimate), np.maximum(high, estimate))
        mean, _, high = mean_interval(by_group)
        return bounded(name, estimate, estimate - (high - mean), estimate + (high - mean))

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name: table for table in (self._time_limits, self._questions, self._finishing_times)}

    @cached_property
    def _time_limits(self) -> Table:
        shares = {"median_s": 0.5, "p5_s": 0.05, "p95_s": 0.95, "limit_for_share_s": self._share}
        wanted = np.array(list(shares.values()))
        pooled, by_group = (
            self._percentiles(wanted).T,
            np.array([np.quantile(own, wanted, axis=1) for own in self._by_group]),
        )
        columns: dict[str, Any] = {"preparation": self._population.preparation}
        for at, name in enumerate(shares):
            columns |= self._with_interval(name, pooled[at], by_group[:, at])
        if self._limit_s:
            within = (self._seconds <= self._limit_s).mean(axis=1)
            if self._population.calibration:
                by_group = np.array([(own <= self._limit_s).mean(axis=1) for own in self._by_group])
                columns |= self._with_interval("share_within_limit", within, by_group)
            else:
                columns |= bounded(
                    "share_within_limit", within, *np.clip(wilson(within, self._population.subjects), 0, 1)
                )
        return Table(
            "time_limits",
            columns,
            caption=f"Finishing times after so many rounds of practice. limit_for_share_s lets {100 * self._share:g}% "
            "finish. Low and high bound 95% intervals.",
            brief=[name for name in columns if not name.endswith(("_low", "_high"))],
        )

    @cached_property
    def _questions(self) -> Table:
        population, means = self._population, self._question_s.mean(axis=0)
        columns = statement_columns(self._statements, population.lengths)
        columns |= self._with_interval("mean_s", means[0], self._question_s[:, 0])
        columns |= {
            f"mean_s_after_{level}": own for level, own in zip(population.preparation[1:], means[1:], strict=True)
        }
        order = np.argsort(-means[0], kind="stable").tolist()
        return Table(
            "questions",
            {name: [values[at] for at in order] for name, values in columns.items()},
            caption="The questions, slowest first, for the least prepared. Early ones have had less practice.",
        )

    @cached_property
    def _finishing_times(self) -> Table:
        shares, levels = np.arange(1, 100) / 100, self._population.preparation
        columns = {"preparation": np.repeat(levels, len(shares)), "share": np.tile(shares, len(levels))}
        by_group = np.array([np.quantile(own, shares, axis=1).T.ravel() for own in self._by_group])
        columns |= self._with_interval("seconds", self._percentiles(shares).ravel(), by_group)
        return Table("finishing_times", columns, caption="The time by which each share of people has finished.")


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{seconds:.1f} s" if not minutes else f"{minutes:,} min {rest} s" if rest else f"{minutes:,} min"


def _percent(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def forecast(
    statements: Sequence[Item] = PAPER_STATEMENTS,
    *,
    preparation: Sequence[int] = PREPARATION,
    limit_s: float | None = None,
    share: float = 0.95,
    calibration: Calibration | None = None,
    simulator: Simulator | None = None,
    cycle_ms: float | Sequence[float] | None = None,
    subjects: int = 10_000,
    seed: int = 1,
    threads: int | None = None,
) -> Forecast:
    """Forecast finishing times, with the same result as `gima forecast`. `cycle_ms` is one value, or a range."""
    if calibration and (simulator or cycle_ms is not None):
        raise InputError("A calibration takes the place of the simulator and of cycle_ms. Give only one of them.")
    if not 0.001 <= share <= 0.999 or not (limit_s is None or limit_s > 0):
        raise InputError("share must be from 0.001 to 0.999, and limit_s above 0.")
    lengths = count_words(statements)
    simulator = (calibration.simulator if calibration else simulator or Simulator())._suited_to(lengths)
    ends = np.ravel(HYPOTHESISED_CYCLE_MS if cycle_ms is None else cycle_ms).tolist()
    population = Population(simulator, calibration, ends, lengths, preparation, subjects, seed)
    pieces = map_in_order(population.simulate, population.chunks(), threads)
    return Forecast(population, pieces, list(statements), limit_s, share)
