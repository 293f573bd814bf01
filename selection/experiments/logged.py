"""The parameters and the example with which the experiments read logged outputs."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from selection.outputs import Outputs
from selection.outputs_file import Scale, read_outputs
from workbench import READING, File, InputError, InputFile, ReadingParameters, Submission, counted


def digits() -> InputFile:
    return InputFile("digits-with-simulated-shift.csv", (Path(__file__).parent.parent / "data/digits.csv").read_bytes())


class OutputsParameters(ReadingParameters):
    file: Annotated[str | None, File(example=digits)] = Field(
        None, description="A label, and each model's prediction and confidence, for each trial"
    )
    models: list[str] = Field([], description="The models to use. By default, all")
    confidence_scale: Annotated[Scale | None, READING] = Field(
        None, description="What the confidences are. By default, probabilities or percentages"
    )


def resolve_outputs(submission: Submission[Any], *, models: int, trials: int, why: str = "") -> Outputs:
    """Refuses a file with fewer than these `models` or `trials`."""
    params, file = submission.params, submission.files["file"]
    options = {"sheet": params.sheet, "decimal": params.decimal}
    outputs = read_outputs(file, submission.notes, params.models, params.confidence_scale, **options)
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
