"""The parameters and the example with which the experiments read logged outputs."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from selection.files.logs import read_outputs
from selection.files.options import LogReading
from selection.outputs import Outputs
from workbench import File, InputError, InputFile, Parameters, Submission, counted

Risk = Annotated[float, Field(ge=0.001, le=0.5)]

LIKE_THE_LOG = "The guarantee assumes that new inputs are like the logged ones, and that the models do not change."
DRIFT = (
    "Warning: accuracy changes along the file. A guarantee is for the same mix of inputs as the whole file, so if the "
    "rows are in order of time, keep only the recent ones."
)


def digits() -> InputFile:
    return InputFile("digits-with-simulated-shift.csv", (Path(__file__).parent.parent / "data/digits.csv").read_bytes())


class _File(Parameters):
    file: Annotated[str | None, File(example=digits)] = Field(
        None, description="A label, and each model's prediction and confidence, for each trial"
    )


class OutputsParameters(LogReading, _File):  # pydantic lists the last base's fields first
    pass


def resolve_outputs(
    submission: Submission[Any], *, models: int, trials: int, why: str = "", **options: bool
) -> Outputs:
    """Refuses a file with fewer than these `models` or `trials`. `options` go to `read_outputs`."""
    file = submission.files["file"]
    outputs = read_outputs(file, submission.notes, submission.params, **options)
    if len(outputs.models) < models:
        raise InputError(
            f"{file.name} gives only one model, {outputs.models[0]}, and a choice needs at least two. Add another's "
            "columns, or name more in --models. `selection profile` describes a single model."
        )
    if len(outputs) < trials:
        raise InputError(
            f"{file.name} has {counted(len(outputs), 'usable trial')}, and needs {trials:,}. {why}".strip()
        )
    return outputs
