"""The Celery app: one task and one queue for each family.

A message says only "this family has work". The worker then claims whichever step is next in the
database, so a message that is lost, late or repeated does no harm.
"""

from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader
from django.conf import settings
from kombu import Queue

from workbench.plugins.registry import registry


class _Loader(AppLoader):  # type: ignore[misc]
    def import_from_cwd(self, module: str, imp: Any = None, package: str | None = None) -> Any:
        return self.import_module(module, package)


def route(family: str) -> str:
    """The name of both the family's task and its queue."""
    return f"gima_lab.{family}"


# Celery's fix-up for Django would put the current folder on the import path, ahead of the libraries.
app = Celery("gima_lab", broker=settings.GIMA_LAB_REDIS_URL or "memory://", fixups=[], loader=_Loader)
app.conf.update(
    task_queues=[Queue(route(family), routing_key=route(family)) for family in registry().families],
    task_routes={route(family): {"queue": route(family)} for family in registry().families},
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
