"""Regressors as BIDS events files, for imaging tools."""

import io
import re
import zipfile
from collections.abc import Iterable

import numpy as np

from controllability.model.traces import REGRESSORS, Trace
from controllability.model.trials import Trials
from workbench import InputError


def label_of(participant: str) -> str:
    return re.sub(r"^sub-|[^A-Za-z0-9]", "", participant)


def check_labels(participants: list[str]) -> None:
    seen = {"": "an empty name"}
    for name in participants:
        if (other := seen.setdefault(label_of(name).lower(), name)) != name:
            raise InputError(
                f"BIDS keeps only a name's letters and digits, so '{name}' clashes with {other}. Rename it."
            )


def events_archive(traced: Iterable[tuple[str, Trials, Trace]]) -> bytes:
    """A folder for each model, with a file for each participant and run."""
    import pandas as pd

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for model, person, trace in traced:
            rows = pd.DataFrame({"onset": person.onset, "duration": 0, "trial_type": person.identifiers()["kind"]})
            rows = rows.assign(trial=person.trial, run=person.run, **{name: vars(trace)[name] for name in REGRESSORS})
            if (timed := ~np.isnan(person.outcome_onset + trace.actor_error)).any():
                outcomes = rows.assign(onset=person.outcome_onset, trial_type="outcome")[timed]
                rows = pd.concat([rows.assign(**dict.fromkeys(REGRESSORS[2:], np.nan)), outcomes])
            subject, numbered = f"sub-{label_of(person.participants[0])}", all(map(str.isdecimal, person.runs))
            for at, run in enumerate(dict.fromkeys(person.run.tolist()), 1):
                events = rows[rows["run"] == run].drop(columns="run").dropna(subset="onset")
                text = events.sort_values("onset", kind="stable").to_csv(
                    sep="\t", na_rep="n/a", index=False, lineterminator="\n"
                )
                name = f"{subject}_task-controllability_run-{person.runs[run] if numbered else at}_events.tsv"
                # A ZipInfo has a fixed date, so a rerun gives the same bytes.
                archive.writestr(zipfile.ZipInfo(f"{model}/{subject}/func/{name}"), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
