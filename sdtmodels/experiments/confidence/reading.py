"""Read a run's file, and tell how it was read: the table of exclusions, and those sentences of the methods."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from sdtmodels.experiments.confidence.options import ConfidenceFileParameters
from sdtmodels.experiments.methods import series
from sdtmodels.metad.files.trials import ROLES, Reading, Tables, read_tables
from workbench import Submission, Table, Values, counted


def _reading(params: ConfidenceFileParameters, **changes: Any) -> Reading:
    values = params.model_dump() | changes
    columns = {role: values[f"{role}_column"] for role in ROLES if values[f"{role}_column"]}
    return Reading(columns=columns, **{part.name: values[part.name] for part in fields(Reading) if part.name in values})


def resolve_tables(submission: Submission[Any], *, halves: bool = False, mend: str = "") -> Tables:
    params = submission.params
    how = _reading(params, by=params.factors, covariates_file=submission.files.get("covariates_file"))
    return read_tables(submission.files["file"], how, submission.notes, halves=halves, mend=mend)


def exclusions(found: Values | None) -> Iterator[Table]:
    if found and found["reason"]:
        caption = "Every trial that was left out, by participant and reason. Someone with no trials left is excluded."
        yield Table("exclusions", found, caption=caption)


def excluded_people(found: Values | None) -> list[str]:
    rows = zip(found["participant"], found["trials_left"], strict=True) if found else ()
    return list(dict.fromkeys(name for name, left in rows if name and not left))


def data_sentences(params: ConfidenceFileParameters, people: int, trials: Any, ratings: int, inputs: Values) -> str:
    """`inputs` may have the `exclusions` and `binned` of `Tables`."""
    found, parts = inputs.get("exclusions"), []
    if params.where:
        parts.append(f"We kept the trials with {series(params.where)}.")
    if rules := [f"{measure} {side} {limit:g}" for measure, side, limit in _reading(params).rules()]:
        who = "a participant's condition" if params.exclude == "condition" else "participants"
        where = " in any condition" * (bool(params.factors) and params.exclude == "participant")
        parts.append(f"We excluded {who} with {' or '.join(rules)}{where}.")
    if found and found["reason"]:
        gone = excluded_people(found)
        parts.append(
            f"In all, exclusions and missing or stray values removed {counted(sum(found['trials']), 'trial')}"
            + (f", with all those of {counted(len(gone), 'participant')}." if gone else ".")
        )
    scale = (
        f"was cut into {ratings} bins at each participant's quantiles"
        if inputs.get("binned")
        else f"had {ratings} levels"
    )
    size = f"{counted(int(np.sum(trials)), 'trial')} from {counted(people, 'participant')}"
    return " ".join([*parts, f"We analysed {size}. Confidence {scale}."])


def levels_sentence(column: str | None) -> str:
    return (
        f"Each level of {column} had its own d′, criterion and thresholds, and the levels shared one M-ratio, since "
        "pooling difficulties inflates it (Rahnev & Fleming, 2019)."
    ) * bool(column)
