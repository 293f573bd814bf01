"""The parameters and the example with which the meta-d′ experiments read a file."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from sdtmodels.metad.simulation import rating_chances
from sdtmodels.metad.trials import MAX_RATINGS, ROLES, Reading, Tables, read_tables
from workbench import (
    READING,
    File,
    InputFile,
    ReadingParameters,
    Submission,
    Widget,
)

_ColumnName = Annotated[str | None, Widget(group="Which column is which")]


@cache
def simulated_study() -> InputFile:
    """Twelve people with M-ratios from 0.4 to 1.1."""
    rng, lines = np.random.default_rng(1), ["participant,stimulus,response,confidence"]
    for person, ratio in enumerate(np.linspace(0.4, 1.1, 12), 1):
        chances = rating_chances(1.5, 0, 1.5 * ratio, np.linspace(-1.5, 1.5, 7))
        for cell in rng.choice(16, 400, p=chances.ravel() / 2):
            stimulus, column = divmod(cell, 8)
            lines.append(f"{person},{stimulus},{column // 4},{column - 3 if column > 3 else 4 - column}")
    return InputFile("simulated-confidence-study.csv", "\n".join(lines).encode())


class ConfidenceFileParameters(ReadingParameters):
    file: Annotated[str | None, File(example=simulated_study)] = Field(
        None, description="Trials, or counts of them: participant, stimulus, response and confidence"
    )
    by: list[str] = Field([], description="Columns that divide the trials into conditions or groups")
    where: list[str] = Field([], description="Keep only rows with COLUMN=VALUE or COLUMN!=VALUE; | means or")
    bins: int | None = Field(
        None, ge=2, le=MAX_RATINGS, description="Quantile bins for each person. By default 4, for over 12 values"
    )
    confidence_order: Annotated[list[str] | None, READING] = Field(
        None, min_length=2, description="The confidence labels, from least to most confident"
    )
    response_order: Annotated[list[str] | None, READING] = Field(
        None, min_length=2, max_length=2, description="The right responses to the first and second stimulus"
    )
    stimulus_split: Annotated[float | None, READING] = Field(
        None, description="Make two classes of a numeric stimulus: below this value, and above it"
    )
    certainty: Annotated[float | None, READING] = Field(
        None, gt=0, description="The confidence that means certain, if confidence is a probability"
    )
    participant_column: _ColumnName = Field(None, description="The participant's column, or none")
    stimulus_column: _ColumnName = Field(None, description="The stimulus's column, or none")
    response_column: _ColumnName = Field(None, description="The response's column, or none")
    confidence_column: _ColumnName = Field(None, description="The confidence's column")
    accuracy_column: _ColumnName = Field(None, description="The column that says if an answer was right, or none")
    count_column: _ColumnName = Field(None, description="The column of how many trials a row stands for, or none")


def resolve_tables(submission: Submission[Any], by: Sequence[str]) -> Tables:
    params = submission.params.model_dump() | {"by": by}
    columns = {role: params[f"{role}_column"] for role in ROLES if params[f"{role}_column"]}
    how = Reading(columns=columns, **{name: params[name] for name in vars(Reading()) if name in params})
    return read_tables(submission.files["file"], how, submission.notes)
