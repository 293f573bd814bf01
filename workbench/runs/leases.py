"""Who holds a step. The row is the truth: a holder's every write names the attempt that it claimed."""

import logging
import threading
from collections.abc import Collection
from datetime import timedelta
from types import TracebackType

from django.conf import settings
from django.db import Error, connection
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import Now

from workbench.errors import Cancelled
from workbench.models import Run, Step, Turn
from workbench.runs.lifecycle import announce, end, lease_end, locked

MAX_ATTEMPTS = 3
KILLED = "Its process was killed, ran out of memory or stopped responding."

logger = logging.getLogger(__name__)


def ready_steps() -> QuerySet[Step]:
    earlier = Turn.objects.filter(name=OuterRef("name"), run__lt=OuterRef("run"), run__state__in=Run.ACTIVE)
    behind = Exists(Turn.objects.filter(Exists(earlier), run=OuterRef("run")))
    return Step.objects.filter(~Q(kind=Step.Kind.CATCH_UP) | ~behind, state=Step.State.WAITING, due_at__lte=Now())


def runs_ahead(run_id: int) -> list[int]:
    """The active runs that carry on one of this run's stored names before it does."""
    names = Turn.objects.filter(run=run_id).values("name")
    earlier = Turn.objects.filter(name__in=names, run__lt=run_id, run__state__in=Run.ACTIVE)
    return sorted(set(earlier.values_list("run", flat=True)))


def queued_runs(families: Collection[str]) -> QuerySet[Run]:
    """In the order of who has waited longest for a turn, so that a small run is not stuck behind a huge one."""
    return Run.objects.active().filter(inline=False, family__in=families).order_by("served_at", "pk")


def claim(runs: QuerySet[Run]) -> Step | None:
    """Take the next step of the first of these runs that has one ready."""
    turns = runs.filter(Exists(ready_steps().filter(run=OuterRef("pk"))))
    while (run_id := turns.values_list("pk", flat=True).first()) is not None:
        for step in ready_steps().filter(run=run_id).defer("piece").order_by("index")[:4]:
            unclaimed = Step.objects.filter(pk=step.pk, attempt=step.attempt, state=Step.State.WAITING)
            if not unclaimed.update(state=Step.State.RUNNING, attempt=step.attempt + 1, due_at=lease_end()):
                continue  # another worker was quicker
            step.attempt += 1
            if runs.filter(pk=run_id).update(
                state=Run.State.RUNNING,
                served_at=Now(),
                started_at=Case(When(state=Run.State.QUEUED, then=Now()), default=F("started_at")),
            ):
                return step
            release(step)  # the run was stopped in between
            break
    return None


def held(step: Step) -> QuerySet[Step]:
    """The step's row, as long as this attempt still holds it."""
    return Step.objects.filter(pk=step.pk, attempt=step.attempt, state=Step.State.RUNNING)


def release(step: Step) -> None:
    """Hand a step back through no fault of its own."""
    held(step).update(state=Step.State.WAITING, due_at=Now())


def fail(step: Step, reason: str, traceback: str = "", *, final: bool = False, if_expired: bool = False) -> None:
    """Count a failed attempt. The last one fails the run."""
    with locked(step.run_id) as run:
        row = held(step).filter(due_at__lt=Now()) if if_expired else held(step)
        pause = timedelta(seconds=0 if if_expired else 2**step.failures)
        changes = {"state": Step.State.WAITING, "due_at": Now() + pause}
        if run is None or not row.update(failures=step.failures + 1, **changes) or not run.is_active:
            return
        # Someone is watching a command, and should hear of an exception at once.
        if final or (run.inline and not if_expired):
            end(run, Run.State.FAILED, error=reason, traceback=traceback)
        elif step.failures + 1 >= MAX_ATTEMPTS:
            error = f"{str(step).capitalize()} failed {MAX_ATTEMPTS} times. {reason}"
            end(run, Run.State.FAILED, error=error, traceback=traceback)
        elif if_expired:
            announce(run, 1)


def expire(runs: QuerySet[Run]) -> None:
    """Take back the steps whose holders have gone quiet."""
    quiet = Step.objects.filter(run__in=runs.order_by(), state=Step.State.RUNNING, due_at__lt=Now())
    for step in list(quiet.defer("chunk", "piece")):
        fail(step, KILLED, KILLED, if_expired=True)


class Heartbeat:
    """Renews a step's lease while it runs, and learns when it has been taken away."""

    def __init__(self, step: Step, stopping: threading.Event) -> None:
        self._step = step
        self._stopping = stopping
        self._share = step.share  # it only rises, over attempts too, so that no bar runs backwards
        self._lost = False
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    def __enter__(self) -> "Heartbeat":
        self._thread.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._finished.set()
        self._thread.join()

    def progress(self, share: float) -> None:
        if self._lost or self._stopping.is_set():
            raise Cancelled
        if self._share < share <= 1:
            self._share = float(share)

    def _beat(self) -> None:
        try:
            while not self._lost and not self._finished.wait(min(settings.GIMA_LAB_LEASE_SECONDS / 4, 1.0)):
                try:
                    self._lost = not held(self._step).update(due_at=lease_end(), share=self._share)
                except Error as error:
                    logger.warning("Could not renew a lease of run %s: %s", self._step.run_id, error)
                    connection.close()
        finally:
            connection.close()
