"""Child processes for `serve` and `worker`, so that a step that kills its process takes nothing else with it."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar, cast

T = TypeVar("T")

_IDLE_SECONDS = 600  # after which a child ends, and gives its memory back
_PARTING_SECONDS = 3  # for a child to hand its step back

parent_gone = threading.Event()  # in a child


class Died(Exception):
    """The child ended before it answered."""


class Child:
    """It runs functions that can be pickled, one at a time, and ends when its parent does."""

    def __init__(self) -> None:
        # With -P, the current folder stays off the import path. A session of its own leaves Ctrl-C to the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import config, {__name__} as own; own._serve_parent()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )
        self._asks, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self.idle_since = time.monotonic()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            _send(self._asks, (function, arguments))
            value, problem = _receive(self._answers)()
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.dismiss()
            self.wait()
            raise Died from None
        if problem:
            raise problem
        return cast(T, value)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def dismiss(self) -> None:
        with suppress(OSError):
            self._asks.close()

    def wait(self) -> None:
        try:
            self._process.wait(_PARTING_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class Children:
    """Started as they are needed. The one that worked last is lent first, since it has loaded the most."""

    def __init__(self) -> None:
        self._all: set[Child] = set()
        self._idle: list[Child] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._retire_the_idle, name="children", daemon=True).start()

    @contextmanager
    def lent(self) -> Iterator[Child]:
        with self._lock:
            if self._closed.is_set():
                raise Died
            self._idle = [own for own in self._idle if own.is_alive]
            child = self._idle.pop() if self._idle else Child()
            self._all = {own for own in self._all if own.is_alive} | {child}
        try:
            yield child
        finally:
            with self._lock:
                child.idle_since = time.monotonic()
                self._idle.append(child)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for child in self._all:
            child.dismiss()
        for child in self._all:
            child.wait()

    def _retire_the_idle(self) -> None:
        while not self._closed.wait(_IDLE_SECONDS / 10):
            with self._lock:
                while self._idle and self._idle[0].idle_since < time.monotonic() - _IDLE_SECONDS:
                    self._idle.pop(0).dismiss()


_children: Children | None = None


@contextmanager
def with_children() -> Iterator[Children]:
    """While this lasts, `apart` uses them."""
    global _children
    _children = children = Children()
    try:
        yield children
    finally:
        children.close()


def apart(function: Callable[..., T], *arguments: Any) -> T:
    """In a child, if this command keeps any. Raises `Died`."""
    if _children is None:
        return function(*arguments)
    with _children.lent() as child:
        return child.call(function, *arguments)


def _send(stream: IO[bytes], value: Any) -> None:
    pickle.dump(pickle.dumps(value), stream)
    stream.flush()


def _receive(stream: IO[bytes]) -> Callable[[], Any]:
    """Reading and loading are apart, since loading imports modules."""
    packed = pickle.load(stream)
    return lambda: pickle.loads(packed)


def _serve_parent() -> None:
    asks, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a plug-in may print
    waiting: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                waiting.put(_receive(asks))
        parent_gone.set()
        waiting.put(None)
        time.sleep(_PARTING_SECONDS)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    import django

    django.setup()
    logging.getLogger("gima_lab.work").setLevel(logging.INFO)
    while ask := waiting.get():
        try:
            function, arguments = ask()
            answer: tuple[Any, Exception | None] = function(*arguments), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = None, error
        with suppress(BrokenPipeError):
            _send(answers, answer)
    os._exit(0)  # or Python would spend up to a second tidying numba's objects
