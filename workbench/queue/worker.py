"""A Celery worker: its task for each family, and its sweeper."""

import logging
import threading
import time
from collections.abc import Iterable
from typing import Any

from celery import bootsteps
from celery.signals import worker_init
from django.conf import settings
from django.db import connections

from workbench.database import CONNECTION_ERRORS
from workbench.plugins.registry import registry
from workbench.queue import broker
from workbench.queue.celery_app import app, route
from workbench.queue.sweeper import Sweeper
from workbench.runs import leases
from workbench.runs.steps import announcements, perform

# After this long a task ends and asks for another, which gives other families, and a shutdown, their turn.
TURN_SECONDS = 2

__all__ = ["app", "work_for"]

logger = logging.getLogger(__name__)


def work_for(families: Iterable[str], processes: int) -> None:
    queues = ",".join(map(route, families))
    app.worker_main(["--quiet", "worker", f"--concurrency={processes}", f"--queues={queues}", "--without-heartbeat"])


def take_turn(family: str) -> None:
    ends = time.monotonic() + TURN_SECONDS
    try:
        while step := leases.claim(leases.queued_runs([family])):
            perform(step, threading.Event())
            if time.monotonic() > ends:
                broker.nudge(family, 1)
                return
    except CONNECTION_ERRORS as error:  # a sweeper asks again once the database is back
        logger.warning("Could not take work: %s", error)
    finally:
        connections.close_all()


def _register(family: str) -> None:
    def work() -> None:
        take_turn(family)

    app.task(work, name=route(family), shared=False)


for _family in registry().families:
    _register(_family)


class SweeperStep(bootsteps.StartStopStep):  # type: ignore[misc]
    """In the worker's main process, which outlives its children and never computes."""

    requires = ("celery.worker.components:Pool",)

    def create(self, worker: Any) -> Sweeper:
        return Sweeper()


app.steps["worker"].add(SweeperStep)


@worker_init.connect  # type: ignore[untyped-decorator]
def _prepare_worker(**signal: Any) -> None:
    if not settings.GIMA_LAB_REDIS_URL:
        raise SystemExit("Error: Celery needs REDIS_URL. Without Redis, run: gima-lab worker")
    announcements.setLevel(logging.INFO)
    connections.close_all()  # or the children would share them
