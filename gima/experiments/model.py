"""The choice of model that `exam` and `forecast` share: influence, goals of one's own, or a calibration."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from gima import models
from gima.calibration.cycles.fitted import Calibration
from gima.experiments.parameters import MORE, ModelParameters, matrix_reading, note_symbols, resolve_influence
from gima.files.influence import read_goals
from gima.model.architecture import EXAM_ARCHITECTURE
from gima.model.goals import MAX_COUNT, READ_OPTIONS
from gima.model.simulator import Simulator
from gima.model.statements import Lengths
from workbench import File, Name, Submission, Values, Widget


class ModelChoice(ModelParameters):
    stands_in_for = {
        "calibration": (
            "goals",
            "influence",
            "symbols",
            "probability_addition",
            "cycle_ms",
            "resolving_action",
            "deeds",
        ),
        "goals": ("influence", "resolving_action", "deeds"),
    }

    calibration: Annotated[Name | None, Widget(options=models.Calibration.names)] = Field(
        None, description="A stored calibration, which sets the influence, learning rate and cycle duration"
    )
    goals: Annotated[str | None, File(or_name=True), replace(MORE, options=models.GoalSet.names)] = Field(
        None,
        description="Goals over any of the 18 IAs, in place of the paper's: a stored set, like reflective, or a file",
    )
    resolving_action: Annotated[str | None, replace(MORE, options=lambda owner: EXAM_ARCHITECTURE.labels)] = Field(
        "regulation-E", description="The internal action that resolves a statement"
    )
    deeds: Annotated[int | None, replace(MORE, slider=(1, 10, 1))] = Field(
        2, ge=1, le=MAX_COUNT, description="The deeds that it takes to click an answer"
    )


def resolve_model(submission: Submission[Any], lengths: Lengths) -> dict[str, Any]:
    params, notes = submission.params, submission.notes
    calibration = None
    if params.calibration:
        row = models.Calibration.require(submission.owner, params.calibration, "--calibration")
        notes.append(f"Calibration '{row.name}': {row.description}")
        calibration = row.values
        simulator = Calibration._from_values(calibration).simulator
    elif params.goals:
        simulator = _own_goals(submission)
        note_symbols(submission, simulator.influence)
    else:
        changes: dict[str, dict[str, Any]] = {
            "resolve": {"targets": (params.resolving_action,)},
            "click": {"count": params.deeds},
        }
        simulator = Simulator(
            architecture=models.InternalAction.exam_architecture(),
            goals=[replace(row.as_goal(), **changes.get(row.name, {})) for row in models.Goal.objects.all()],
            influence=resolve_influence(submission),
        )
    suited = simulator._suited_to(lengths)
    if suited is not simulator:
        own = READ_OPTIONS in simulator.influence.matrices
        notes.append(
            f"Options add the goal '{READ_OPTIONS}', with one target for each of their words. It has "
            f"{'its own' if own else 'the reading'} influence. The paper does not model it, and choosing "
            "among the options takes no longer than judging one statement."
        )
    addition = simulator.probability_addition if calibration else params.probability_addition
    return {"simulator": suited._as_values(), "probability_addition": addition, "calibration": calibration}


def _own_goals(submission: Submission[Any]) -> Simulator:
    params = submission.params
    if file := submission.files.get("goals"):
        return read_goals(file, notes=submission.notes, **matrix_reading(params))
    row = models.GoalSet.require(submission.owner, params.goals, "--goals")
    if row.description:
        submission.notes.append(f"Goals '{row.name}': {row.description}")
    row.symbol_values = params.symbols or row.symbol_values
    return row.as_simulator()


def simulator_of(inputs: Values) -> Simulator:
    return Simulator._from_values(inputs["simulator"], inputs["probability_addition"])


def calibration_of(inputs: Values) -> Calibration | None:
    return Calibration._from_values(inputs["calibration"]) if inputs["calibration"] else None
