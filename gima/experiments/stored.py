"""Stored subjects, and saving under a name."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gima.model.goals import READ_OPTIONS
from gima.model.question_paper import QuestionPaper
from gima.model.simulator import Learning, Simulator
from gima.models import Exam, GoalSet, InfluenceSet, Subject
from workbench import Context, InputError, Submission, Values, counted, flag
from workbench.names import Named


def resolve_subjects(submission: Submission[Any], simulator: Simulator) -> list[Values]:
    fresh = dict(zip(simulator.goal_names, simulator.fresh().matrices.tolist(), strict=True))
    resolved: list[Values] = []
    for name in submission.params.subject:
        row = Subject.find(submission.owner, name)
        start, kept = None, {}
        if row and row.rounds_taken and not submission.params.reset:
            other_goals = (row.matrices.keys() ^ fresh.keys()) - {READ_OPTIONS}
            if other_goals or row.actions != list(simulator.architecture.labels):
                raise InputError(f"--subject: '{name}' learned with other goals or internal actions. Give --reset.")
            kept = row.matrices  # an exam with no options leaves what was learned about reading them
            matrices = np.array([kept.get(goal, unlearned) for goal, unlearned in fresh.items()])
            start = vars(Learning(matrices, row.last_action, row.rounds_taken))
        resolved.append({"name": name, "revision": str(row.revision) if row else None, "start": start, "kept": kept})
    return resolved


def subject_notes(subjects: Sequence[Values]) -> Iterator[str]:
    """Not made at submission, since a run that waits for its turn starts from later learning."""
    for named in subjects:
        if named["start"]:
            rounds = counted(named["start"]["rounds_taken"], "round")
            yield f"Subject '{named['name']}' carries on after {rounds}. This run's rounds count from 1 again."
        else:
            yield f"Subject '{named['name']}' {'was reset' if named['revision'] else 'is new'}, and starts at 0.5."


def resolve_saves(submission: Submission[Any], **models: type[Named]) -> Values:
    """For each parameter that names a save, the revision that it expects to find under that name."""
    revisions = {}
    for parameter, model in models.items():
        if name := getattr(submission.params, parameter):
            row = model.find(submission.owner, name)
            if row and row.owner is None:
                raise InputError(f"{flag(parameter)}: '{name}' is built in. Choose another name.")
            if row and not submission.params.replace:
                raise InputError(f"{flag(parameter)}: you already have '{name}'. Choose another, or give --replace.")
            revisions[parameter] = str(row.revision) if row else None
    return revisions


def commit(context: Context[Any], learned: Mapping[str, Learning], owner: Any) -> list[str]:
    params, inputs = context.params, context.inputs
    simulator = inputs["simulator"]
    notes = []
    # In name order, so that two runs which share subjects lock them the same way round.
    for named in sorted(inputs["subjects"], key=lambda named: named["name"]):
        learning = learned[named["name"]]
        Subject.save_if_unchanged(
            owner,
            named["name"],
            named["revision"],
            actions=simulator["actions"],
            matrices=named["kept"] | dict(zip(simulator["matrices"], learning.matrices.tolist(), strict=True)),
            last_action=learning.last_action,
            rounds_taken=learning.rounds_taken,
        )
        notes.append(f"Saved subject '{named['name']}' after {counted(learning.rounds_taken, 'round')} in all.")
    if name := params.save_exam:
        Exam.save_if_unchanged(owner, name, inputs["saves"]["save_exam"]).set_paper(QuestionPaper._from_values(inputs))
        notes.append(f"Saved the statements. Use them with --exam {name}.")
    if name := params.save_influence:
        seen = inputs["saves"]["save_influence"]
        notes.append(save_influence(owner, name, seen, simulator))
    if name := params.save_goals:
        GoalSet.save_if_unchanged(owner, name, inputs["saves"]["save_goals"], description="", **simulator)
        notes.append(f"Saved the goals. Use them with --goals {name}.")
    return notes


def save_influence(owner: Any, name: str, seen: str | None, simulator: Values, description: str = "") -> str:
    values = {key: simulator[key] for key in ("actions", "matrices", "symbol_values")}
    InfluenceSet.save_if_unchanged(owner, name, seen, description=description, **values)
    return f"Saved the matrices. Use them with --influence {name}."
