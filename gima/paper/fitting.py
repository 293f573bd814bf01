"""Fit influence to the paper's tables, and see whether other sets that fit as well give the same verdicts."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gima.model.architecture import EXAM_ARCHITECTURE
from gima.model.influence import STATED, Influence, patterned
from gima.model.simulator import PROBABILITY_ADDITION
from gima.paper import published
from gima.paper.claims import CLAIMS
from gima.paper.replication import Replication, StudySums, replication_plan, sum_studies
from gima.results import Outcome
from gima.simulation.plan import Plan
from gima.simulation.trends import Floats
from workbench import InputError, Table, Values, plain
from workbench.compute import map_in_order, stream
from workbench.intervals import bounded

SETS, MAX_SETS = 20, 200
STUDIES, MIN_STUDIES = 5_000, 100
# The arguments of `patterned`. Within these bounds, it keeps each goal's preferred IAs.
FREE = {"read": (-0.4, -0.11), "resolve": (0.0, 0.39), "click": (-0.4, -0.26), "click_motor": (0.33, 0.6)}
PREFERRED = {"read": ("perception", "conceptual"), "resolve": ("regulation",), "click": ("procedural", "deed")}
JITTER = 0.07  # the SD of what is added to each cell of every set but the first
AS_GOOD = 5.0  # a set fits about equally well if its sum of squared z is at most this far above the first's
_SEARCH_SHARE = 0.1  # of the judging studies, for each of the optimiser's evaluations
_STEPS = 8
_DIFFERENCE = 0.04  # wide, since a simulated statistic is a step function
_ALLOWED = EXAM_ARCHITECTURE.allowed(new_event=True)
_HYPOTHESIS = ("first_reg_e", "first_regulation")


def keeps_preferences(influence: Influence) -> bool:
    """Averaged over its rows, does each goal pull harder towards each of its preferred IAs than towards any other?"""
    for pulls, names in zip(influence.values(EXAM_ARCHITECTURE, list(PREFERRED)), PREFERRED.values(), strict=True):
        means = pulls.mean(axis=0, where=_ALLOWED)
        preferred = [at for name in names for at in EXAM_ARCHITECTURE.matching(name)]
        if means[preferred].min() <= np.delete(means, preferred).max():
            return False
    return True


def _influence(free: Floats, jitter: Floats) -> Influence:
    matrices = patterned(*free.tolist()).matrices
    values = np.clip(np.array(list(matrices.values())) + jitter, -1, 1).round(4)
    values[0, 0, 1] = STATED
    return Influence(dict(zip(matrices, values.tolist(), strict=True)))


@dataclass(frozen=True)
class PaperSearch:
    sets: int
    studies: int
    seed: int

    def __post_init__(self) -> None:
        if not 1 <= self.sets <= MAX_SETS or self.studies < MIN_STUDIES or self.seed < 0:
            raise InputError(f"Give from 1 to {MAX_SETS} sets, at least {MIN_STUDIES} studies and a seed of 0 or more.")

    @property
    def estimated_cycles(self) -> float:
        judging = self._plan(patterned(*np.mean(list(FREE.values()), axis=1)), self.studies, 0).estimated_cycles
        return self.sets * judging * (1 + _SEARCH_SHARE * _STEPS * (len(FREE) + 1))

    def first_chunks(self) -> list[Values]:
        return [{"set": number} for number in range(1, self.sets + 1)]

    def compute(self, chunk: Values, progress: Callable[[float], None]) -> Values:
        from scipy.optimize import least_squares

        rng = stream(self.seed, chunk["set"])
        common, fresh = rng.integers(2**53, size=2).tolist()
        jitter = rng.normal(0, JITTER if chunk["set"] > 1 else 0, (len(PREFERRED), *_ALLOWED.shape))
        jitter -= jitter.mean(axis=1, keepdims=True, where=_ALLOWED)  # so that it leaves the preferences alone
        seen: dict[bytes, Floats] = {}

        def residuals(free: Floats) -> Floats:
            if free.tobytes() not in seen:  # one seed at every point: common random numbers
                z = self._judge(_influence(free, jitter), round(_SEARCH_SHARE * self.studies), common).z
                # The aim has two parts: a small sum of squares, and few statistics beyond 2 SD.
                seen[free.tobytes()] = np.append(z, 2 * (abs(z) - 1.5).clip(0))
                progress(min(0.9, 0.9 * len(seen) / (_STEPS * (len(FREE) + 1))))
            return seen[free.tobytes()]

        def slopes(free: Floats) -> Floats:
            steps = _DIFFERENCE * np.eye(len(free))
            return np.array([residuals(free + step) - residuals(free) for step in steps]).T / _DIFFERENCE

        low, high = np.array(list(FREE.values())).T
        free = least_squares(residuals, (low + high) / 2, slopes, (low, high), max_nfev=_STEPS).x
        influence = _influence(free, jitter)
        sums = self._judge(influence, self.studies, fresh)
        return {"set": chunk["set"], "free": free, "matrices": influence.matrices, "sums": sums.as_values()}

    def _plan(self, influence: Influence, studies: int, seed: int) -> Plan:
        return replication_plan(influence, PROBABILITY_ADDITION, studies, seed)

    def _judge(self, influence: Influence, studies: int, seed: int) -> StudySums:
        plan = self._plan(influence, studies, seed)
        return sum_studies(plan, range(plan.subjects))


class PaperFit(Outcome):
    """Influence that was fitted to the paper's tables. Made by `calibrate_to_paper`."""

    def __init__(self, pieces: Iterable[Values]) -> None:
        self._pieces = list(pieces)
        self._replications = [Replication([StudySums.from_values(piece["sums"])]) for piece in self._pieces]
        # Not the best of the sets: that one would owe part of its score to the luck of its judging.
        self._replication = self._replications[0]

    @property
    def influence(self) -> Influence:
        """The first set, which has only the free values and the pattern."""
        return Influence(self._pieces[0]["matrices"])

    @cached_property
    def summary(self) -> dict[str, Any]:
        own, equal = self._replication.summary, self._equal
        summary = {name: own[name] for name in ("studies", "within_2_sd", "sum_of_squared_z")}
        summary |= dict(zip(FREE, self._pieces[0]["free"], strict=True))
        summary |= {"sets": len(self._pieces), "sets_fitting_equally": len(equal)}
        for key in _HYPOTHESIS:
            slopes = [row[f"{key}_slope_ms"] for row in equal]
            summary |= {f"{key}_slope_ms_least": min(slopes), f"{key}_slope_ms_most": max(slopes)}
            summary |= {f"{key}_holds_in": sum(row[key] == "holds" for row in equal)}
        return dict(plain(summary))

    @property
    def headline(self) -> str:
        summary, count = self.summary, len(self._equal)
        fit = (
            f"On fresh studies, the fitted set is within 2 SD of {summary['within_2_sd']} of the "
            f"{len(published.STATISTICS)} published statistics, and its squared z-scores sum to "
            f"{summary['sum_of_squared_z']:.1f}."
        )
        if count == 1:
            return f"{fit} To see whether sets that fit as well share its verdicts, ask for more --sets."
        return f"{fit} Of {summary['sets']} sets, {count} fit about equally well: {self._agreement(_HYPOTHESIS[0])}"

    def _agreement(self, key: str) -> str:
        summary, verdicts = self.summary, Counter(row[key] for row in self._equal)
        holds = {0: "none", len(self._equal): "all"}.get(verdicts["holds"], verdicts["holds"])
        undecided = f", and is undecided in {verdicts['undecided']}" if verdicts["undecided"] else ""
        return (
            f"that {CLAIMS[key].text} holds in {holds} of them{undecided} (slopes from "
            f"{summary[f'{key}_slope_ms_least']:+.1f} to {summary[f'{key}_slope_ms_most']:+.1f} ms per round)."
        )

    @property
    def notes(self) -> list[str]:
        return [
            *(f"Among those sets, {self._agreement(key)}" for key in _HYPOTHESIS[1:] if self._equal[1:]),
            f"{len(FREE)} values are fitted, in a pattern of rows that was itself chosen to fit these statistics. "
            "Agreement with them is therefore a measure of fit, and no test of the model.",
            f"Each later set adds noise with an SD of {JITTER} to every cell but the paper's stated one, and is then "
            f"fitted again. It fits about equally well if its sum of squared z is at most {AS_GOOD:g} above the first "
            "set's, and it keeps each goal's preferred IAs. Sets of a quite different pattern may fit too.",
        ]

    @cached_property
    def _equal(self) -> list[dict[str, Any]]:
        return [row for row in self._sets.rows() if row["fits_equally"]]

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {table.name: table for table in (self._sets, self._replication._statistics, self._replication._claims)}

    @cached_property
    def _sets(self) -> Table:
        rows: list[dict[str, Any]] = []
        limit = self._replication.summary["sum_of_squared_z"] + AS_GOOD
        for piece, replication in zip(self._pieces, self._replications, strict=True):
            row = {"set": piece["set"]} | {
                name: replication.summary[name] for name in ("within_2_sd", "sum_of_squared_z")
            }
            kept = keeps_preferences(Influence(piece["matrices"]))
            row |= {"keeps_preferences": kept, "fits_equally": not rows or (kept and row["sum_of_squared_z"] <= limit)}
            for key in _HYPOTHESIS:
                finding = replication._findings[key]
                row |= {key: finding.verdict}
                row |= bounded(f"{key}_slope_ms", finding.simulated.slope, *finding.simulated.interval)
            rows.append(row | dict(zip(FREE, piece["free"], strict=True)))
        return Table.from_rows(
            "sets",
            rows,
            caption="Each set, judged on studies that its search never saw, with its verdicts on whether the first "
            "regulation-E, and the first regulation of either mode, come later.",
            brief=["set", "within_2_sd", "sum_of_squared_z", "fits_equally", *_HYPOTHESIS],
        )


def calibrate_to_paper(
    *, sets: int = SETS, studies: int = STUDIES, seed: int = 1, threads: int | None = None
) -> PaperFit:
    """Fit influence to the paper's Tables 1-6, with the same result as `gima calibrate --paper`."""
    search = PaperSearch(sets, studies, seed)
    return PaperFit(
        map_in_order(lambda chunk: search.compute(chunk, lambda share: None), search.first_chunks(), threads)
    )
