"""The Celery app: one task and one queue for each family.

A message says only "this family has work". The worker then claims whichever step is next in the
database, so a message that is lost, late or repeated does no harm.
"""

import logging
import threading
import time
from typing import Any

from celery import Celery, bootsteps
from celery.signals import worker_init
from django.conf import settings
from django.db import connections
from kombu import Queue

from workbench.plugins.registry import registry
from workbench.queue import broker
from workbench.queue.sweeper import Sweeper
from workbench.runs import leases
from workbench.runs.steps import CONNECTION_ERRORS, perform

# After this long a task ends and asks for another, which gives other families, and a shutdown, their turn.
TURN_SECONDS = 2

logger = logging.getLogger(__name__)

app = Celery("gima_lab", broker=settings.GIMA_LAB_REDIS_URL or "memory://")
app.conf.update(
    task_queues=[Queue(broker.route(family), routing_key=broker.route(family)) for family in registry().families],
    task_routes={broker.route(family): {"queue": broker.route(family)} for family in registry().families},
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,  # the settings' logging stands, and nothing is printed twice
    # This also turns off gossip and mingle, with which workers have gone deaf after a restart of Redis.
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Without these, a broker that goes silent would block its caller for ever.
    broker_transport_options={"socket_timeout": 3, "socket_connect_timeout": 2, "socket_keepalive": True},
)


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


def _register(family: str) -> None:
    def work() -> None:
        take_turn(family)

    app.task(work, name=broker.route(family), shared=False)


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
    taken = [family for family in registry().families if broker.route(family) in app.amqp.queues.consume_from]
    registry().load_experiments(taken)  # once, before the fork, rather than in every child
    connections.close_all()
