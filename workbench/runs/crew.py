"""Threads that claim and perform steps: for one command's own run, or for the embedded queue."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Self

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet

from workbench.database import CONNECTION_ERRORS, is_damaged, is_full
from workbench.models import Run, Step
from workbench.runs import leases
from workbench.runs.lifecycle import lease_end, mark_dead_commands, stop
from workbench.runs.steps import perform

_POLL_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Crew:
    def __init__(
        self, runs: QuerySet[Run], threads: int, carry_out: Callable[[Step, threading.Event], None] = perform
    ) -> None:
        self._runs, self._carry_out = runs, carry_out
        self.lasting_trouble: Exception | None = None  # a full disk or a damaged file
        self._stopping = threading.Event()
        self._news = threading.Condition()
        self._edition = 0  # rises with each piece of news, so that none is missed between a look and a wait
        self._threads = [threading.Thread(target=self._work, name="crew", daemon=True) for _ in range(threads)]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def __exit__(self, *details: object) -> None:
        self.stop()
        # A step that never calls `progress` is left behind. Its lease runs out.
        deadline = time.monotonic() + 3
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def wake(self, **signal: Any) -> None:
        with self._news:
            self._edition += 1
            self._news.notify_all()

    def wait(self, seconds: float, since: int | None = None) -> None:
        with self._news:
            if since in (None, self._edition):
                self._news.wait(seconds)

    def _work(self) -> None:
        while not self._stopping.is_set():
            edition = self._edition
            try:
                if step := leases.claim(self._runs):
                    self._carry_out(step, self._stopping)
                    self.wake()
                    continue
            except Exception as error:  # the thread must outlive whatever went wrong
                if lasting := is_full(error) or is_damaged(error):
                    self.lasting_trouble = error
                expected = lasting or isinstance(error, CONNECTION_ERRORS)
                logger.warning("Could not take work: %s", error, exc_info=not expected)
                connection.close()
            self.wait(_POLL_SECONDS, edition)
        connection.close()


def run_inline(runs: Sequence[Run], threads: int, watch: Callable[[Run], None] = lambda run: None) -> None:
    """Do all of these inline runs' work in this process, and return once they have ended.

    It helps with any queued run that they must wait for, since there may be no worker.
    """
    own = Run.objects.active().filter(pk__in=[run.pk for run in runs], inline=True).order_by("pk")
    ahead, unseen = set[int](), [run.pk for run in runs if run.commits]
    while unseen:
        found = set(leases.runs_ahead(unseen.pop())) - ahead
        ahead, unseen = ahead | found, [*unseen, *found]
    taken = Run.objects.active().filter(Q(pk__in=own.values("pk")) | Q(pk__in=ahead, inline=False)) if ahead else own
    renew_at = time.monotonic()
    try:
        with Crew(taken.order_by("pk"), threads) as crew:
            while not crew.lasting_trouble:
                try:
                    if time.monotonic() >= renew_at:
                        own.update(lease_until=lease_end())
                        renew_at = time.monotonic() + settings.GIMA_LAB_LEASE_SECONDS / 4
                        leases.expire(taken)
                        mark_dead_commands()
                    if (current := own.first()) is None:
                        break
                    watch(current)
                except CONNECTION_ERRORS as error:
                    connection.close()
                    if is_full(error) or time.monotonic() > renew_at + 2 * settings.GIMA_LAB_LEASE_SECONDS:
                        raise
                crew.wait(min(0.25, settings.GIMA_LAB_LEASE_SECONDS / 4))
            else:
                raise crew.lasting_trouble
    except (KeyboardInterrupt, SystemExit):
        connection.close()  # the signal may have come in the middle of a query
        for run_id in list(own.values_list("pk", flat=True)):
            stop(run_id, Run.State.INTERRUPTED, "The command that was running it was stopped.")
        raise
    for run in runs:
        run.refresh_from_db()
