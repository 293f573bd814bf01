"""Forecast by whichever method the calibration calls for."""

from collections.abc import Sequence

import numpy as np

from gima.calibration.choice import AnyCalibration
from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.matching import MatchedExam
from gima.calibration.totals import TotalsCalibration
from gima.forecasts.cycles import PREPARATION, CycleForecast
from gima.forecasts.examinees import Examinees
from gima.forecasts.items import ItemForecast
from gima.forecasts.limits import Forecast
from gima.forecasts.population import Population
from gima.forecasts.totals import NO_ITEMS, TotalsForecast
from gima.model.question_paper import QuestionPaper, as_paper
from gima.model.simulator import HYPOTHESISED_CYCLE_MS, Simulator
from gima.model.statements import PAPER_STATEMENTS, Item, count_words
from workbench import InputError
from workbench.compute import map_in_order


def forecast(
    statements: Sequence[Item] | QuestionPaper | None = None,
    *,
    preparation: Sequence[int] | None = None,
    limit_s: float | None = None,
    share: float = 0.95,
    calibration: AnyCalibration | None = None,
    simulator: Simulator | None = None,
    cycle_ms: float | Sequence[float] | None = None,
    subjects: int = 10_000,
    seed: int = 1,
    threads: int | None = None,
) -> Forecast:
    """Forecast finishing times, with the same result as `gima forecast`. `cycle_ms` is one value, or a range.

    With no statements it takes the calibration's own items, or else the paper's exam.
    """
    if calibration and (simulator or cycle_ms is not None):
        raise InputError("A calibration takes the place of the simulator and of cycle_ms. Give only one of them.")
    if not 0.001 <= share <= 0.999 or not (limit_s is None or limit_s > 0):
        raise InputError("share must be from 0.001 to 0.999, and limit_s above 0.")
    paper = None if statements is None else as_paper(statements)
    preparation = ((0,) if calibration else PREPARATION) if preparation is None else preparation
    if isinstance(calibration, TotalsCalibration):
        if paper or any(preparation):
            raise InputError(f"{NO_ITEMS} Leave out the statements and the preparation.")
        return TotalsForecast(calibration, limit_s, share)
    if isinstance(calibration, ItemCalibration):
        notes: list[str] = []
        examinees = Examinees(MatchedExam.of(calibration, paper, notes), preparation, subjects, limit_s, share, seed)
        return ItemForecast(examinees, map_in_order(examinees.compute, examinees.chunks(), threads), notes)
    paper = paper or QuestionPaper(PAPER_STATEMENTS)
    lengths = count_words(paper.statements)
    simulator = (calibration.simulator if calibration else simulator or Simulator())._suited_to(lengths)
    ends = np.ravel(HYPOTHESISED_CYCLE_MS if cycle_ms is None else cycle_ms).tolist()
    population = Population(simulator, calibration, ends, lengths, preparation, subjects, seed)
    return CycleForecast(
        population, map_in_order(population.simulate, population.chunks(), threads), paper, limit_s, share
    )
