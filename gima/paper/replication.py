"""Hold the simulator to the paper: repeat its study many times, and test its claims."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np

from gima.model.influence import REFITTED, Influence
from gima.model.simulator import PROBABILITY_ADDITION, Batch, Simulator
from gima.model.statements import PAPER_STATEMENTS, count_words
from gima.paper import published
from gima.paper.claims import CLAIMS, Finding, headline, judge, notes
from gima.results import Outcome
from gima.simulation.plan import Plan
from gima.simulation.sums import Tally, with_squares
from gima.simulation.tables import conceptual_to_regulation
from gima.simulation.trends import Floats, spread
from workbench import InputError, Table, plain
from workbench.compute import map_in_order
from workbench.intervals import bounded

MIN_STUDIES = 10
NEAR_MAXIMUM = 0.9  # our reading of the paper's "close to the maximum"
SLOPE_EDGES_MS = np.arange(-1000, 1001, 50)  # of the histogram of study slopes


@dataclass(frozen=True, eq=False)
class StudySums:
    """Sums over studies of the paper's size, beside the tally of their subjects."""

    tally: Tally
    statistics: Floats  # [2, statistic]
    slopes: Floats  # [2]
    slope_counts: Floats  # by `SLOPE_EDGES_MS`
    reached: int  # studies whose slope is at least the paper's
    near_maximum: int  # subjects who end with a conceptual-to-regulation value of at least `NEAR_MAXIMUM`

    @classmethod
    def of(cls, batch: Batch, simulator: Simulator) -> "StudySums":
        slopes = published.study_slopes_ms(batch.rounds)
        # A study that ties with the paper must count, whatever the rounding.
        target = published.published_trend("first_reg_e", "extremes").slope - 1e-6
        followed = [batch.final[:, *cell] for cell in conceptual_to_regulation(simulator).values()]
        return cls(
            Tally.of(batch),
            with_squares(published.study_statistics(batch.rounds)),
            with_squares(slopes),
            np.histogram(slopes, SLOPE_EDGES_MS)[0].astype(float),
            int((slopes >= target).sum()),
            int((np.max(followed, axis=0) >= NEAR_MAXIMUM).sum()),
        )

    def __add__(self, other: "StudySums") -> "StudySums":
        return StudySums(*(getattr(self, part.name) + getattr(other, part.name) for part in fields(self)))

    @property
    def studies(self) -> int:
        return self.tally.subjects // published.SUBJECTS

    @property
    def z(self) -> Floats:
        """How far each published statistic lies from the simulated mean, in SDs of a study."""
        sd = spread(self.statistics, self.studies)
        gaps = published.study_statistics(published.published_records())[0] - self.statistics[0] / self.studies
        return np.asarray(np.divide(gaps, sd, out=np.full_like(sd, np.nan), where=sd > 0))

    def as_values(self) -> dict[str, Any]:
        return vars(self) | {"tally": self.tally.as_values()}

    @classmethod
    def from_values(cls, values: Any) -> "StudySums":
        return cls(**{**values, "tally": Tally(**values["tally"])})


def replication_plan(influence: Influence, probability_addition: float, studies: int, seed: int) -> Plan:
    if studies < MIN_STUDIES:
        raise InputError(f"A replication needs at least {MIN_STUDIES} studies, to measure their spread.")
    simulator = Simulator(influence=influence, probability_addition=probability_addition)
    lengths, size = count_words(PAPER_STATEMENTS), published.SUBJECTS
    return Plan(simulator, lengths, studies * size, published.ROUNDS, seed, (simulator.fresh(),), group=size)


def sum_studies(plan: Plan, subjects: range, progress: Callable[[float], None] = lambda share: None) -> StudySums:
    return reduce(add, (StudySums.of(batch, plan.simulator) for batch in plan.batches(subjects, progress)))


class Replication(Outcome):
    """The paper's statistics and claims, beside the simulator's. Made by `replicate`."""

    def __init__(self, parts: Iterable[StudySums]) -> None:
        self._sums = reduce(add, parts)
        self._studies = self._sums.studies

    def __repr__(self) -> str:
        return f"Replication({self.headline!r})"

    @property
    def headline(self) -> str:
        return headline(self._findings, self.summary)

    @property
    def notes(self) -> list[str]:
        return list(notes(self._findings, self.summary))

    @cached_property
    def summary(self) -> dict[str, Any]:
        from scipy.special import betaincinv

        sums, studies = self._sums, self._studies
        z = sums.z
        paper = published.published_trend("first_reg_e", "extremes")
        trends = {key: self._findings[key].simulated for key in ("first_reg_e", "first_regulation")}
        reached, missed = sums.reached, studies - sums.reached
        summary = {
            "studies": studies,
            "subjects": sums.tally.subjects,
            "within_2_sd": (abs(z) <= 2).sum(),
            "sum_of_squared_z": (z**2).sum(),
            "published_slope_ms": paper.slope,
            "published_slope_ms_low": paper.interval[0],
            "published_slope_ms_high": paper.interval[1],
            "published_slope_p": paper.p,
            "study_slope_mean_ms": sums.slopes[0] / studies,
            "study_slope_sd_ms": spread(sums.slopes, studies),
            "share_reaching_published": reached / studies,
            # Clopper and Pearson's exact interval.
            "share_reaching_published_low": betaincinv(reached, missed + 1, 0.025) if reached else 0.0,
            "share_reaching_published_high": betaincinv(reached + 1, missed, 0.975) if missed else 1.0,
            "share_near_maximum": sums.near_maximum / sums.tally.subjects,
        }
        for key, trend in trends.items():
            summary |= bounded(f"{key}_slope_ms", trend.slope, *trend.interval)
        return dict(plain(summary))

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name: table for table in (self._statistics, self._claims)}

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        return {key: judge(claim, self._sums.tally) for key, claim in CLAIMS.items()}

    @cached_property
    def _statistics(self) -> Table:
        printed = published.study_statistics(published.published_records())[0]
        mean, sd = self._sums.statistics[0] / self._studies, spread(self._sums.statistics, self._studies)
        return Table(
            "statistics",
            {
                "name": published.STATISTICS,
                "published": printed,
                "simulated_mean": mean,
                "simulated_sd": sd,
                "z": self._sums.z,
            },
            caption="The paper's 60 trials beside simulated studies of the same size, in cycles or counts. "
            "z is (published - simulated mean) / simulated SD.",
        )

    @cached_property
    def _claims(self) -> Table:
        return Table.from_rows(
            "claims",
            (finding.as_row() for finding in self._findings.values()),
            caption="Slopes in ms per round, with 95% intervals. The verdict is the simulation's. "
            "Published slopes are recomputed from the paper's printed trials.",
        )


def replicate(
    influence: Influence = REFITTED,
    *,
    probability_addition: float = PROBABILITY_ADDITION,
    studies: int = 10_000,
    seed: int = 1,
    threads: int | None = None,
) -> Replication:
    """Repeat the paper's study of three subjects, with the same result as `gima replicate`."""
    plan = replication_plan(influence, probability_addition, studies, seed)
    return Replication(map_in_order(lambda subjects: sum_studies(plan, subjects), plan.chunks(), threads))
