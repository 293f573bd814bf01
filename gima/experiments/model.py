"""The choice of model that `exam` and `forecast` share: influence, goals of one's own, or a calibration."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from gima import models
from gima.calibration.choice import AnyCalibration, calibration_from
from gima.calibration.cycles.fitted import Calibration
from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.matching import MatchedExam
from gima.experiments.parameters import (
    MORE,
    ExamSource,
    ModelParameters,
    matrix_reading,
    note_symbols,
    resolve_influence,
    resolve_paper,
)
from gima.files.influence import read_goals
from gima.model.architecture import EXAM_ARCHITECTURE
from gima.model.goals import MAX_COUNT, READ_OPTIONS
from gima.model.simulator import Simulator
from gima.model.statements import Lengths
from workbench import File, InputError, Name, Submission, Values, Widget, flag, unpack

_OWN_MODEL = ("goals", "influence", "symbols", "probability_addition", "resolving_action", "deeds")


class CalibratedExam(ExamSource):
    """A base of its own puts the calibration near the top of a form."""

    calibration: Annotated[Name | None, Widget(options=models.Calibration.names)] = Field(
        None,
        description="A stored calibration, so that times are those of measured people. With no exam, its own items",
    )


class ModelChoice(ModelParameters):
    stands_in_for = {"calibration": ("cycle_ms",), "goals": ("influence", "resolving_action", "deeds")}
    # Whether a calibration sets these depends on its model, which only `resolve` can look up.
    unsets = {"calibration": _OWN_MODEL}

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


def resolve_calibration(submission: Submission[Any]) -> AnyCalibration | None:
    if not submission.params.calibration:
        return None
    row = models.Calibration.require(submission.owner, submission.params.calibration, "--calibration")
    submission.notes.append(f"Calibration '{row.name}': {row.description}")
    return calibration_from(row.values if row.data is None else unpack(row.data))


def resolve_matched(submission: Submission[Any], calibration: ItemCalibration) -> MatchedExam:
    given = submission.params.file or submission.params.exam
    return MatchedExam.of(calibration, resolve_paper(submission, codes=True) if given else None, submission.notes)


def refuse_own_model(params: ModelChoice) -> None:
    if clash := [name for name in _OWN_MODEL if getattr(params, name) is not None]:
        raise InputError(f"--calibration takes the place of {flag(clash[0])}. Give only one of them.")


def resolve_model(submission: Submission[Any], calibration: AnyCalibration | None, lengths: Lengths) -> dict[str, Any]:
    if isinstance(calibration, ItemCalibration):  # it gives the clock, and leaves the internal actions open
        unset = [
            name
            for name in ("probability_addition", "resolving_action", "deeds")
            if getattr(submission.params, name) is None
        ]
        usual = {name: ModelChoice.model_fields[name].default for name in unset}
        submission = replace(submission, params=submission.params.model_copy(update=usual))
    params, notes = submission.params, submission.notes
    if isinstance(calibration, Calibration):
        refuse_own_model(params)
        simulator = calibration.simulator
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
    addition = simulator.probability_addition if isinstance(calibration, Calibration) else params.probability_addition
    values = calibration._as_values() if calibration else None
    return {"simulator": suited._as_values(), "probability_addition": addition, "calibration": values}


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


def calibration_of(inputs: Values) -> AnyCalibration | None:
    return calibration_from(inputs["calibration"]) if inputs["calibration"] else None
