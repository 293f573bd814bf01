"""Simulated scans: a small block of noise, with each signal planted in a cube of its own."""

from typing import Any

import numpy as np

from controllability.frames import simulate
from controllability.imaging import events
from controllability.imaging.scans import Array, Scan
from controllability.model.traces import Trace
from controllability.model.trials import Trials
from workbench import InputFile

SHAPE = (16, 16, 8)
AFFINE = np.array([[3.0, 0, 0, -22.5], [0, 3, 0, -22.5], [0, 0, 3, -10.5], [0, 0, 0, 1]])
CUBES = {"both_errors": np.s_[1:5, 1:5, 2:6], "difference": np.s_[11:15, 1:5, 2:6]}
CUBES |= {"omega_error": np.s_[1:5, 11:15, 2:6], "decoding": np.s_[11:15, 11:15, 2:6]}
STEP_SECONDS = 2.0
TRIALS_NAME = "simulated-scanned-participants.csv"
_PEOPLE = 10


def timed(trials: Any, rng: np.random.Generator) -> Any:
    """The frame, with an outcome a second after each onset, and 2 to 4 s from one trial to the next."""
    onset = trials.assign(gap=rng.uniform(2, 4, len(trials))).groupby(["participant", "run"])["gap"].cumsum().round(2)
    return trials.assign(onset=onset, outcome_onset=(onset + 1).round(2))


def simulated_trials() -> InputFile:
    trials = timed(simulate(participants=_PEOPLE), np.random.default_rng(1))
    return InputFile(TRIALS_NAME, trials.to_csv(index=False).encode())


def volumes(person: Trials, run: int) -> int:
    return int(np.nanmax(person.onset[person.run == run]) / STEP_SECONDS) + 10


def simulated_scan(
    person: Trials, trace: Trace, run: int, pattern: Array, strength: float, rng: np.random.Generator
) -> Scan:
    """`pattern` is the person's own, of the decoding cube. The noise is autocorrelated, with an SD of about 1%."""
    import nibabel
    from scipy.signal import lfilter

    rows, times = np.flatnonzero(person.run == run), STEP_SECONDS * np.arange(volumes(person, run))
    data = 100 + lfilter([1], [1, -0.3], rng.standard_normal((*SHAPE, len(times))))
    shown, heights = rows[events.has_outcome(person)[rows]], events.modulators(trace)
    spectator, actor, omega = (
        events.response(times, person.outcome_onset[shown], heights=own[shown]) for own in heights.values()
    )
    for name, course in {
        "both_errors": spectator + actor,
        "difference": actor - spectator,
        "omega_error": omega,
    }.items():
        data[CUBES[name]] += strength * course
    if felt := [pair for pair in events.pairs(person, rows) if pair.felt_control >= 0]:
        began, seconds, labels = np.array(felt).T
        data[CUBES["decoding"]] += (
            0.3 * strength * pattern[..., None] * events.response(times, began, seconds, 2 * labels - 1)
        )
    return Scan(nibabel.Nifti1Image(data.astype(np.float32), AFFINE), times, np.empty((len(times), 0)))
