"""A pruning rule, as it is exported and called from a user's own search."""

import json
import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat

import numpy as np

from metareasoning.anytime.saved import SavedRule, head
from metareasoning.anytime.traces import NO_SOLUTION, Array
from metareasoning.search.thresholds import Thresholds
from workbench import InputError, plain


def exported(times: Array, thresholds: Thresholds, sign: int, keep: str, about: Mapping[str, Any]) -> bytes:
    state = head("PruningRule", about, sign, keep) | {"times": times}
    return json.dumps(plain(state | thresholds._asdict()), allow_nan=False).encode()  # where null is no threshold


class PruningRule(SavedRule):
    """Says when to give up a run of a search.

    Made by `load` or `from_json`. It keeps no state, so runs that go on at once may share it.
    """

    times: tuple[float, ...]  # at which it was learned
    better: str  # "higher" or "lower"
    about: dict[str, Any]

    _KIND, _NOUN = "PruningRule", "pruning rule"

    def _restore(self, state: Mapping[str, Any]) -> None:
        bars, least = np.array(state["bars"], float), np.array(state["least"], float)
        rising = all(own.ndim == 1 and len(own) and (np.diff(own) > 0).all() for own in (bars, np.array(self.times)))
        if not rising or least.shape != (len(self.times), len(bars)) or not np.isfinite(bars).all():
            raise ValueError("its parts do not fit together")
        self._answered_by = float(self.about["answered_by"])
        self._thresholds = Thresholds(bars, np.where(np.isnan(least), -np.inf, least))
        self.better = "higher" if self._sign > 0 else "lower"

    def score(self, scores: Iterable[SupportsFloat | None]) -> float | None:
        """What a run with these scores yields: their best, or the last if the rule was learned with `--keep last`."""
        known = [self._sign * float(own) for own in scores if own is not None and abs(float(own)) < NO_SOLUTION]
        return self._sign * (max(known) if self._keep_best else known[-1]) if known else None

    def should_prune(self, time: float, scores: Iterable[SupportsFloat | None], best: SupportsFloat | None) -> bool:
        """`scores` are this run's so far, in order, and `best` is the `score` of the best finished run, or None.

        A run that has diverged is pruned. One that is ahead of the best never is.
        """
        if not isinstance(scores, Iterable) or not 0 <= time < math.inf:
            raise InputError("Give the time since this run began, a list of its scores so far, and the best score.")
        given = [float(own) for own in scores if own is not None]
        score, step = self.score(given), bisect_right(self.times, time * (1 + 1e-9)) - 1
        if given and not abs(given[-1]) < NO_SOLUTION:
            return score is not None or (math.isnan(given[-1]) and time >= self._answered_by)
        if score is None or step < 0 or (bar := self.score([best])) is None:
            return False
        return bool(self._sign * score < self._thresholds.needed(np.array([self._sign * bar]))[0, step])

    def for_optuna(self) -> Any:
        """A pruner for `optuna.create_study`. Report each score with its time as the step, counted as in the logs."""
        try:
            from metareasoning.search.optuna_pruner import Pruner
        except ModuleNotFoundError as error:
            raise InputError(f"This needs {error.name}. Install GIMA Lab with its extra, `optuna`.") from None
        return Pruner(self)
