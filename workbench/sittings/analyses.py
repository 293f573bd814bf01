"""Run the experiments that suit a sitting, on its export."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from workbench.errors import InputError
from workbench.models import Run
from workbench.plugins.registry import registry
from workbench.plugins.tasks import Analysis
from workbench.reading import InputFile
from workbench.runs.submission import prepare, submit
from workbench.sittings.models import Sitting
from workbench.sittings.opening import context_of, task_of


def analyses_of(sitting: Sitting) -> Sequence[Analysis]:
    return task_of(sitting).analyses(context_of(sitting)) if sitting.task in registry().tasks else ()


def is_ready(sitting: Sitting, analysis: Analysis, user: Any) -> bool:
    if analysis.after is None:
        return True
    latest = sitting.runs.filter(experiment=analysis.after, owner=user).defer("inputs", "carry").first()
    return latest is not None and latest.state == Run.State.DONE


def start(sitting: Sitting, analysis: Analysis, export: InputFile, user: Any, *, inline: bool) -> Run:
    if not is_ready(sitting, analysis, user):
        raise InputError(f"It needs a finished {analysis.after} of this sitting.")
    values = {**analysis.values} | ({} if analysis.after else {"file": export})
    request = prepare(registry().experiment(analysis.experiment), values, user)
    with transaction.atomic():
        sitting.runs.add(run := submit(request, inline=inline))
    return run
