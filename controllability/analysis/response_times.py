"""Whether surprise and felt control slow exploration: a regression for each person, tested across people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from controllability.model.task import Floats
from controllability.model.traces import Trace
from controllability.model.trials import Trials
from workbench import Table
from workbench.inference import mean_test
from workbench.intervals import bounded, with_interval

PREDICTORS = ("spectator_error", "actor_error", "arbitrator")
_FEWEST_TRIALS = 20


def slopes(person: Trials, trace: Trace) -> Floats:
    """Of log time on each standardised predictor. The errors are those of the move that led to this trial's state."""
    predictors = np.column_stack([trace.spectator_error[:-1], trace.actor_error[:-1], trace.arbitrator[1:]])
    usable = ~(person.predicting[:-1] | person.predicting[1:] | person.new_run[1:]) & (person.rt[1:] > 0)
    usable &= ~np.isnan(predictors).any(axis=1)
    found, predictors = np.full(len(PREDICTORS), np.nan), predictors[usable]
    if len(predictors) >= _FEWEST_TRIALS and (varying := predictors.std(axis=0) > 1e-6).any():
        scores = (predictors - predictors.mean(axis=0))[:, varying] / predictors.std(axis=0)[varying]
        fitted, _, rank, _ = np.linalg.lstsq(scores, np.log(person.rt[1:][usable]), rcond=1e-6)
        found[varying] = fitted if rank == varying.sum() else np.nan
    return found


def slopes_table(each: Sequence[Floats]) -> dict[str, Any]:
    tests = Table.from_rows("tests", map(mean_test, np.transpose(each))).columns
    tested = {name: tests[name] for name in ("t", "p", "participants")}
    return {"predictor": PREDICTORS, **bounded("slope", *with_interval(tests, "estimate")), **tested}
