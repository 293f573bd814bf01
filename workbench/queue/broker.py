"""Tell Celery workers that there is work. A failure here is survived, since a sweeper tells them again."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings

# More messages than there could be idle processes would only be thrown away.
MAX_MESSAGES = 64
_REST_SECONDS = 3

logger = logging.getLogger(__name__)
_resting_until = 0.0  # after a failure, so that a hundred submissions do not wait for a hundred time-outs


@contextmanager
def _connection() -> Iterator[Any]:
    from workbench.queue.celery_app import app  # only here, since Celery is slow to import

    # Not pooled: a pooled connection would go stale in a restart, or be shared across a fork.
    with app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        yield connection


def nudge(family: str, count: int, *, only_if_empty: bool = False, **signal: Any) -> None:
    global _resting_until
    if not settings.GIMA_LAB_REDIS_URL or time.monotonic() < _resting_until:
        return
    from workbench.queue.celery_app import app, route

    try:
        with _connection() as connection:
            waiting = connection.default_channel.queue_declare(route(family)).message_count
            for _ in range(0 if only_if_empty and waiting else min(count, MAX_MESSAGES - waiting)):
                app.send_task(route(family), connection=connection, retry=False, ignore_result=True)
    except Exception as error:  # kombu lets both its own errors and redis-py's through
        _resting_until = time.monotonic() + _REST_SECONDS
        logger.warning("Redis is not answering, so queued work waits until it is back. %s", error)


def is_answering() -> bool:
    try:
        with _connection() as connection:
            return bool(connection.default_channel.client.ping())
    except Exception:
        return False
