"""Whether surprise and felt control slow exploration: a regression for each person, tested across people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from controllability.model.task import Floats
from controllability.model.traces import Trace
from controllability.model.trials import Trials
from workbench.intervals import bounded, mean_interval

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
    from scipy.special import stdtr

    (mean, low, high), people = mean_interval(each), (~np.isnan(each)).sum(axis=0)
    with np.errstate(all="ignore"):
        t = mean / np.sqrt(np.nansum((each - mean) ** 2, axis=0) / (people - 1) / people)
    tested = {"t": t, "p": 2 * stdtr(people - 1, -abs(t)), "participants": people}
    return {"predictor": PREDICTORS, **bounded("slope", mean, low, high), **tested}
