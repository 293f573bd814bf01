"""The HTTP server, set up for a class that answers all at once, and for long downloads beside quick pages."""

import re
import socket
from typing import Any
from wsgiref.types import WSGIApplication

import waitress
from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher

_SMALL = 100_000  # bytes
# These wait for threads of their own, so that neither holds up the other, nor the pages.
_LANES = {r"/health/?": 1, r"/runs/\d+/(result\.\w+|tables/.*)": 2}


class _Channel(HTTPChannel):  # type: ignore[misc]
    def writable(self) -> bool:
        """A thread sends its own small reply, and wakes the loop when it is done.

        Waitress 3.0 would spin meanwhile, and hold the GIL that the thread is waiting for.
        """
        return bool(super().writable()) and not (self.requests and self.total_outbufs_len < _SMALL)


def create_server(application: WSGIApplication, listener: socket.socket, **options: Any) -> Any:
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=8,
        connection_limit=900,  # each participant's browser keeps one open, and a process often has 1,024 files
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # Django decides whether to believe a proxy's X-Forwarded-Proto
        **options,
    )
    server.channel_class = _Channel
    lanes = {pattern: ThreadedTaskDispatcher() for pattern in _LANES}
    for pattern, lane in lanes.items():
        lane.set_thread_count(_LANES[pattern])

    def add_task(channel: Any) -> None:
        path = getattr(channel.requests[0], "path", "")  # a request that could not be parsed has none
        own = (lane for pattern, lane in lanes.items() if re.fullmatch(pattern, path))
        next(own, server.task_dispatcher).add_task(channel)

    server.add_task = add_task
    return server
