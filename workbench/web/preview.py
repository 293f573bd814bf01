"""What a form shows before anything is recorded: how the input was read, its size, and a quick result."""

import logging
import time
from dataclasses import replace
from typing import Any

from workbench.errors import Cancelled, InputError, counted
from workbench.plugins.execution import Request, execute
from workbench.plugins.results import plain
from workbench.web.forms import ExperimentForm

QUICK_SECONDS = 0.5  # of estimated work
_GIVE_UP_SECONDS = 5
_CHARTS = 4

logger = logging.getLogger(__name__)


def is_quick(requests: list[Request]) -> bool:
    return sum(request.work.seconds for request in requests if request.work) <= QUICK_SECONDS


def preview(form: ExperimentForm) -> dict[str, Any]:
    if not form.is_valid():
        labels = {name: f"{form[name].label}: " for name in form.fields}
        return {
            "problems": [labels.get(name, "") + str(text) for name, errors in form.errors.items() for text in errors]
        }
    first = form.requests[0]
    shown: dict[str, Any] = {"notes": first.notes, "size": _size(form.requests)}
    if not is_quick([first]):
        return shown
    try:
        first.experiment.load()
        deadline = time.monotonic() + _GIVE_UP_SECONDS

        def progress(share: float) -> None:
            if time.monotonic() > deadline:
                raise Cancelled

        result = execute(first.experiment, replace(first.context, progress=progress))
    except Cancelled:
        return shown
    except InputError as error:
        return shown | {"problems": [str(error)]}
    except Exception as error:
        logger.exception("The preview of %s failed.", first.experiment.name)
        return shown | {"problems": [f"The experiment failed with these values. {type(error).__name__}: {error}"]}
    return shown | {
        "headline": result.headline,
        "notes": [*first.notes, *result.notes],
        "charts": plain(result.charts[:_CHARTS]),
        "more_charts": max(len(result.charts) - _CHARTS, 0),
    }


def _size(requests: list[Request]) -> str:
    runs = f"A sweep of {counted(len(requests), 'run')}, the first of which is checked here. " if requests[1:] else ""
    works = [request.work for request in requests if request.work]
    if not works or is_quick(requests):
        return runs
    seconds = sum(work.seconds for work in works)
    duration = f"{seconds / 60:.0f} minutes" if seconds > 120 else counted(round(seconds) or 1, "second")
    amount = float(f"{sum(work.amount for work in works):.2g}")
    return f"{runs}About {amount:,.0f} {works[0].unit}: roughly {duration} on one core."
