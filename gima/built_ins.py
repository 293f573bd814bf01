"""Put the architecture, the paper's goals and exam, and the built-in matrices into a new database."""

from typing import Any

from django.apps.registry import Apps
from django.db import transaction

from gima.model.architecture import ACTIONS, EXAM_ARCHITECTURE
from gima.model.goals import exam_goals
from gima.model.influence import CALIBRATED, NEUTRAL, REFITTED
from gima.model.reflective import REFLECTIVE
from gima.model.statements import PAPER_STATEMENTS

PAPER_EXAM = "paper"
DEFAULT_INFLUENCE = "refitted"
_FITTED = "Fitted to the paper's Tables 1-6, with {}. The paper does not print its own matrices."
INFLUENCE_SETS = {
    DEFAULT_INFLUENCE: (REFITTED, _FITTED.format("rows that differ")),
    "calibrated": (CALIBRATED, _FITTED.format("the same values in every row")),
    "neutral": (NEUTRAL, "All zeros: no goal pulls towards any internal action."),
}


def install_built_ins(apps: Apps | None = None, **signal: Any) -> None:
    """Runs after every `migrate` and `flush`, and adds only what is missing."""
    from django.apps import apps as current

    try:
        action_rows, goal_rows, exams, influence_sets, goal_sets = (
            (apps or current).get_model("gima", name).objects
            for name in ("InternalAction", "Goal", "Exam", "InfluenceSet", "GoalSet")
        )
    except LookupError:  # migrated back to before these tables
        return
    in_exam = EXAM_ARCHITECTURE.actions
    with transaction.atomic():
        stored = {}
        for action in ACTIONS.values():
            defaults = {
                "layer": action.layer,
                "exam_position": in_exam.index(action) if action in in_exam else None,
            }
            stored[action] = action_rows.get_or_create(kind=action.kind, mode=action.mode, defaults=defaults)[0]
        for position, goal in enumerate(exam_goals()):
            count = None if goal.count == "words" else goal.count
            row, made = goal_rows.get_or_create(name=goal.name, defaults={"position": position, "count": count})
            if made:
                row.targets.set(
                    stored[action]
                    for at, action in enumerate(in_exam)
                    if at in map(EXAM_ARCHITECTURE.find, goal.targets)
                )
        about = "Ten statements written to have the lengths that the paper gives. It does not print its own."
        exam, made = exams.get_or_create(owner=None, name=PAPER_EXAM, defaults={"description": about})
        for position, text in enumerate(PAPER_STATEMENTS if made else (), 1):
            exam.statements.create(position=position, text=text)
        for name, (influence, about) in INFLUENCE_SETS.items():
            values = influence.as_values(EXAM_ARCHITECTURE) | {"description": about}
            influence_sets.get_or_create(owner=None, name=name, defaults=values)
        about = "Plans, monitors and evaluates, over all 18 IAs. Its values are illustrative, and fitted to nothing."
        goal_sets.get_or_create(
            owner=None, name="reflective", defaults=REFLECTIVE._as_values() | {"description": about}
        )
