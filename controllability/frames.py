"""The family for notebooks: files or DataFrames in, and DataFrames out."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from controllability.estimation.fitting import fit_person, values_of
from controllability.files.fits import read_fits
from controllability.files.trials import read_trials
from controllability.model.learners import LEARNERS, Learner, learners_of
from controllability.model.simulation import Population, play, trials_of
from controllability.model.task import Task
from controllability.model.traces import REGRESSORS, trace_of
from workbench import InputError
from workbench.inference import compare_models
from workbench.reading import Source

if TYPE_CHECKING:
    import pandas as pd


def simulate(
    model: str | Learner = "omega",
    participants: int = 30,
    *,
    task: Task | None = None,
    population: Population | None = None,
    seed: int = 1,
) -> "pd.DataFrame":
    """Simulate participants, as a frame. The same trials as the command gives."""
    if participants < 1:
        raise InputError("Simulate at least one participant.")
    (learner,), task, population = learners_of([model]), task or Task(), population or Population()
    streams = np.random.default_rng(seed).spawn(participants)
    played = [play(learner, population._draw(learner, task, rng), task, rng) for rng in streams]
    return _frame(trials_of(played).columns(), ["Simulated."])


def fit(
    trials: Source,
    models: Iterable[str | Learner] = tuple(LEARNERS),
    *,
    rule_knowledge: bool = False,
    states: Sequence[str] = (),
    seed: int = 1,
    thorough: bool = False,
) -> "pd.DataFrame":
    """Fit the learners to each participant. The `fits` table. `attrs["notes"]` says how the trials were read."""
    learners, notes = learners_of(models), list[str]()
    people = read_trials(trials, notes, states=states, rule_knowledge=rule_knowledge)[0]
    rows = [row for person in people for row in fit_person(person, learners, rule_knowledge, seed, thorough)]
    return _frame(rows, notes)


def compare(fits: "pd.DataFrame", evidence: str = "log_evidence") -> "pd.DataFrame":
    """Model frequencies and protected exceedance probabilities, from a row for each participant and model."""
    grid = fits.pivot_table(evidence, "participant", "model", sort=False)
    if grid.size != len(fits) or not np.isfinite(grid.to_numpy(float)).all():
        raise InputError(f"Every participant needs exactly one finite {evidence} for every model.")
    return _frame({"model": list(grid.columns), **compare_models(grid.to_numpy(float))}, [])


def trace(
    trials: Source, fits: Source, *, learners: Iterable[Learner] = (), states: Sequence[str] = ()
) -> "pd.DataFrame":
    """The regressors on each trial. Give any `learners` of your own that `fits` names."""
    import pandas as pd

    known, notes = LEARNERS | {learner.name: learner for learner in learners}, list[str]()
    people = read_trials(trials, notes, states=states)[0]
    rows, parts = read_fits(fits, notes, people.participants, list(known.values())), []
    if any(not np.isnan(row["leak"]) for row in rows):  # which asks more of the file
        read_trials(trials, notes, states=states, rule_knowledge=True)
    for row in rows:
        person = people.of(people.participants.index(row["participant"]))
        found = vars(trace_of(known[row["model"]], values_of(row), person))
        parts.append(pd.DataFrame({"model": row["model"]} | person.identifiers() | {n: found[n] for n in REGRESSORS}))
    return _frame(pd.concat(parts, ignore_index=True), notes)


def _frame(data: Any, notes: list[str]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(data)
    frame.attrs["notes"] = list(dict.fromkeys(notes))
    return frame
