"""Simulate an exam, and read the outcome."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.matching import MatchedExam
from gima.model.question_paper import QuestionPaper, as_paper
from gima.model.simulator import CYCLE_MS, Learning, Round, Simulator
from gima.model.statements import PAPER_STATEMENTS, Item, count_words
from gima.results import Outcome
from gima.simulation.plan import Plan
from gima.simulation.sample import Sample, take_sample
from gima.simulation.sums import Tally, Timing, fold
from gima.simulation.tables import exam_tables
from gima.simulation.trends import Trend, mean_from_sums
from workbench import InputError, Table, plain
from workbench.compute import map_in_order


@dataclass(frozen=True, eq=False)
class Study(Outcome):
    """A simulated exam's results. Made by `simulate`. Subjects count from 1."""

    _plan: Plan
    _tally: Tally
    _timing: Timing
    _paper: QuestionPaper
    _sample_size: int
    _names: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"Study({self.summary})"

    @cached_property
    def summary(self) -> dict[str, Any]:
        plan = self._plan
        trials = plan.rounds * len(plan.lengths)
        mean, low, high = (value / trials for value in mean_from_sums(self._tally.cycles, plan.subjects))
        ms = mean_from_sums(self._timing.tally.cycles, plan.subjects)[0] / trials
        summary = {
            "subjects": plan.subjects,
            "rounds": plan.rounds,
            "statements": len(plan.lengths),
            "total_cycles": int(self._tally.cycles[0]),
            "mean_cycles": mean,
            "mean_cycles_low": low,
            "mean_cycles_high": high,
            "mean_trial_ms": ms * self._timing.ms,
            "mean_round_s": ms * len(plan.lengths) * self._timing.ms / 1000,
        }
        return dict(plain(summary))

    def trend(self, measure: str, trials: str = "all") -> Trend:
        """The regression on the round, in ms. The `regressions` table lists the measures and trials."""
        return self._timing.tally.trend(measure, trials).scaled(self._timing.ms)

    def rounds(self, subject: int = 1) -> Iterator[Round]:
        """Every round of any one subject, in full."""
        if not 1 <= subject <= self._plan.subjects:
            raise InputError(f"Choose a subject from 1 to {self._plan.subjects:,}, not {subject}.")
        return self._plan.replay(subject - 1)

    def learning(self, subject: int = 1) -> Learning:
        """What a subject knows at the end. Pass it to `simulate` as `start` to carry on."""
        return deque(self.rounds(subject), maxlen=1)[0].learning

    @cached_property
    def _sample(self) -> Sample:
        return take_sample(self._plan, self._sample_size, self._timing.ms, self._names)

    @cached_property
    def _tables(self) -> dict[str, Table]:
        tables = exam_tables(self._plan, self._tally, self._sample, self._paper, self._timing)
        return {table.name: table for table in tables}


def simulate(
    statements: Sequence[Item] | QuestionPaper | None = None,
    *,
    simulator: Simulator | None = None,
    subjects: int = 3,
    rounds: int = 10,
    cycle_ms: float = CYCLE_MS,
    calibration: ItemCalibration | None = None,
    start: Learning | Sequence[Learning] | None = None,
    sample: int = 3,
    seed: int = 1,
    threads: int | None = None,
) -> Study:
    """Simulate an exam, with the same result as `gima exam` for the same seed.

    A statement is text, a number of words, or a `Question`.
    With an item `calibration`, trials last as long as its people's would, and with no statements they take its items.
    `start` is one state for all subjects, or one for each.
    The first `sample` subjects appear in the tables trial by trial.
    """
    if not 0 < cycle_ms < float("inf") or sample < 1:
        raise InputError("cycle_ms must be above 0, and sample must be at least 1.")
    paper, clock = None if statements is None else as_paper(statements), None
    if calibration:
        if not isinstance(calibration, ItemCalibration) or cycle_ms != CYCLE_MS:
            raise InputError("calibration must be of the item model, and takes the place of cycle_ms.")
        exam = MatchedExam.of(calibration, paper, [])
        paper, clock = exam.paper, exam.clock(seed)
    paper = paper or QuestionPaper(PAPER_STATEMENTS)
    lengths = count_words(paper.statements)
    simulator = (simulator or Simulator())._suited_to(lengths)
    starts = (simulator.fresh(),) if start is None else (start,) if isinstance(start, Learning) else tuple(start)
    plan = Plan(simulator, lengths, subjects, rounds, seed, starts, clock=clock)
    return Study(plan, *fold(map_in_order(plan.piece, plan.chunks(), threads), cycle_ms), paper, sample)
