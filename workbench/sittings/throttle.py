"""Limits on the rate of posts. They are kept in memory, and by no address."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable

_REMEMBERED = 20_000


class Throttle:
    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second, self._burst = per_second, burst
        self._allowances: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def knows(self, key: Hashable) -> bool:
        return key in self._allowances

    def allows(self, key: Hashable) -> bool:
        with self._lock:
            now = time.monotonic()
            left, then = self._allowances.pop(key, (self._burst, now))
            left = min(left + (now - then) * self._per_second, self._burst)
            self._allowances[key] = left - (left >= 1), now
            if len(self._allowances) > _REMEMBERED:
                self._allowances.popitem(last=False)
            return left >= 1
