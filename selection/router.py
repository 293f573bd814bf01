"""Choose between models live, and learn when the labels arrive."""

import copy
import json
import math
import os
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError

from selection.outputs import MAX_MODELS, Outputs, class_name
from selection.policies import LIVE, WITH_META_D, Settings, context_of, most_confident
from selection.scales import SCALES, Scale, plain, probability
from selection.sensitivity import window_fits
from selection.vote import Vote
from workbench import InputError

_FORMAT = 1


@dataclass(frozen=True)
class Choice:
    """A router's pick, with the ticket by which to give its label later."""

    ticket: int  # give this to `update`, with the label
    model: str
    prediction: Any


class _Pending(NamedTuple):
    classes: list[str | None]
    confidence: list[float | None]
    arm: int
    context: list[float] | None  # None unless the bandit chose


_Confidences = list[Annotated[float, Field(ge=0, le=1)] | None]
_Features = list[Annotated[float, Field(ge=-1e6, le=1e6)]]


class _Saved(BaseModel):
    """The parts of a saved router that its constructor, vote and bandit do not check."""

    issued: NonNegativeInt
    labelled: NonNegativeInt
    pending: list[tuple[PositiveInt, tuple[list[str | None], _Confidences, NonNegativeInt, _Features | None]]]
    recent: list[tuple[_Confidences, list[bool]]]
    meta_d: _Features


class Router:
    """Picks one of several models' predictions. It may be shared between threads.

    Labels may come late, out of order or never. At most `max_pending` choices wait; the oldest is dropped.
    Until `burn_in` labels have come, the bandit policies take the most confident model.
    `confidence_scale` is one for all the models, or one for each.
    """

    models: tuple[str, ...]
    policy: str

    def __init__(
        self,
        models: Sequence[str],
        policy: str = "vote",
        *,
        alpha: float = 1.0,
        sigma: float = 1.0,
        ridge: float = 1.0,
        burn_in: int = 100,
        window: int = 100,
        refit_every: int = 50,
        estimator: Literal["mle", "bayes"] = "mle",
        max_pending: int = 10_000,
        seed: int = 1,
        confidence_scale: Scale | Sequence[Scale] = "probability",
    ) -> None:
        self.models, self.policy = tuple(models), policy
        if isinstance(models, str) or not 2 <= len(set(self.models)) == len(self.models) <= MAX_MODELS:
            raise InputError(f"Routing needs a list of from 2 to {MAX_MODELS} models, with different names.")
        if policy not in LIVE or not 1 <= max_pending < math.inf:
            raise InputError(f"The policy must be one of {', '.join(LIVE)}, and max_pending at least 1.")
        self._scales = [confidence_scale] * len(self.models) if isinstance(confidence_scale, str) else confidence_scale
        if len(self._scales) != len(self.models) or not SCALES.keys() >= set(self._scales):
            raise InputError(f"confidence_scale must be one of {', '.join(SCALES)}, or a list with one for each model.")
        self._settings = Settings(
            alpha=alpha,
            sigma=sigma,
            ridge=ridge,
            burn_in=burn_in,
            window=window,
            refit_every=refit_every,
            estimator=estimator,
        )
        self._max_pending, self._issued, self._labelled = max_pending, 0, 0
        self._pending: OrderedDict[int, _Pending] = OrderedDict()
        self._recent: deque[tuple[list[float | None], list[bool]]] = deque(maxlen=window)
        self._meta_d = np.zeros(len(self.models))
        self._vote, self._bandit = Vote(len(self.models)), self._settings.bandit(policy, len(self.models), seed)
        self._lock = threading.Lock()

    def choose(
        self, predictions: Sequence[Any] | Mapping[str, Any], confidences: Sequence[Any] | Mapping[str, Any]
    ) -> Choice:
        """Give each model's output, in order or by name. A missing one is None, or is left out by name.

        A prediction with no confidence can still be chosen.
        """
        given, stated = self._in_order(predictions), self._in_order(confidences)
        classes = [None if own is None else class_name(own) for own in given]
        if classes.count(None) == len(classes):
            raise InputError("No model gave a prediction, so there is nothing to choose.")
        kept = [
            None if value is None or name is None else probability(value, scale, model)
            for name, value, scale, model in zip(classes, stated, self._scales, self.models, strict=True)
        ]
        with self._lock:
            pending = self._choose(classes, kept)
            self._issued += 1
            self._pending[self._issued] = pending
            if len(self._pending) > self._max_pending:
                self._pending.popitem(last=False)
            return Choice(self._issued, self.models[pending.arm], given[pending.arm])

    def _choose(self, classes: list[str | None], kept: list[float | None]) -> _Pending:
        confidence, answered, context = np.array(kept, float), [name is not None for name in classes], None
        if self.policy == "vote":
            arm = self._vote.choose(_camps(classes), confidence)
        elif self.policy == "most-confident" or self._labelled < self._settings.burn_in:
            arm = int(most_confident(confidence, np.array(answered)))
        else:
            context = context_of(confidence, self._meta_d if self.policy in WITH_META_D else None).tolist()
            arm = self._bandit.choose(context, None if all(answered) else answered)
        return _Pending(classes, kept, arm, context)

    def update(self, ticket: int, label: Any) -> bool:
        """Learn from a choice's label. False if that ticket has been used already, or has waited too long."""
        label = plain(label)
        with self._lock:
            if not isinstance(ticket, int | np.integer) or not 1 <= ticket <= self._issued or label is None:
                raise InputError("Give the ticket of one of this router's choices, and a label that is not missing.")
            if (pending := self._pending.pop(int(ticket), None)) is None:
                return False
            truth = class_name(label)
            self._learn(pending, [name == truth for name in pending.classes])
            return True

    def _learn(self, pending: _Pending, right: list[bool]) -> None:
        self._labelled += 1
        if self.policy == "vote":
            self._vote.update(_camps(pending.classes), np.array(pending.confidence, float), np.array(right))
        if pending.context is not None:
            self._bandit.update(pending.arm, pending.context, right[pending.arm])
        if self.policy in WITH_META_D:
            self._recent.append((pending.confidence, right))
            if (since := self._labelled - self._settings.burn_in) >= 0 and since % self._settings.refit_every == 0:
                self._refit()

    def _refit(self) -> None:
        (confidence, right), size = zip(*self._recent, strict=True), len(self._recent)
        bayes = self._settings.estimator == "bayes"
        fits = window_fits(np.array(confidence, float), np.array(right), range(size, size + 1), size, bayes)[0, :, 0]
        self._meta_d = np.where(np.isnan(fits), self._meta_d, fits)

    def _in_order(self, values: Any) -> list[Any]:
        by_name = hasattr(values, "keys") and set(values.keys()) <= set(self.models)
        if isinstance(values, str) or (
            not by_name and (isinstance(values, Mapping) or len(values) != len(self.models))
        ):
            raise InputError(f"Give one value for each of {', '.join(self.models)}, in that order or by name.")
        return list(map(plain, map(values.get, self.models) if by_name else values))

    def to_json(self) -> str:
        with self._lock:
            state = {
                "format": _FORMAT,
                "models": self.models,
                "policy": self.policy,
                "settings": asdict(self._settings)
                | {"max_pending": self._max_pending, "confidence_scale": list(self._scales)},
                "issued": self._issued,
                "labelled": self._labelled,
                "pending": list(self._pending.items()),
                "recent": list(self._recent),
                "meta_d": self._meta_d.tolist(),
                "vote": self._vote.state(),
                "bandit": self._bandit.state(),
            }
            return json.dumps(state, allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Resume, with the same choices as if never stopped. Tickets that were waiting still count."""
        try:
            state = json.loads(text, parse_constant=int)  # which refuses NaN and Infinity
            if state["format"] != _FORMAT:
                raise ValueError(f"it has format {state['format']}, and this version reads format {_FORMAT}")
            router = cls(state["models"], state["policy"], **state["settings"])
            router._restore(state)
        except ValidationError as error:
            raise InputError(f"That is not a whole saved Router: '{error.errors()[0]['loc'][0]}' is damaged.") from None
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"That is not a whole saved Router: {error}.") from None
        return router

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls.from_json(Path(path).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return copy.deepcopy({name: value for name, value in vars(self).items() if name != "_lock"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def _restore(self, state: dict[str, Any]) -> None:
        saved, features = _Saved.model_validate(state), self._bandit.features
        self._issued, self._labelled, self._meta_d = saved.issued, saved.labelled, np.array(saved.meta_d)
        self._pending.update((ticket, _Pending(*parts)) for ticket, parts in saved.pending)
        self._recent.extend(saved.recent)
        self._vote.restore(state["vote"])
        self._bandit = self._bandit.from_state(state["bandit"])
        # The kernels do not check bounds.
        waiting = self._pending.values()
        pairs: list[tuple[Sized, Sized]] = [*(own[:2] for own in waiting), *self._recent]
        sizes = {len(part) for pair in pairs for part in pair}
        if (
            sizes | {self._bandit.arms, len(self._meta_d)} != {len(self.models)}
            or {len(own.context) for own in waiting if own.context is not None} | {self._bandit.features} != {features}
            or any(own.arm >= len(self.models) for own in waiting)
        ):
            raise ValueError("its parts are for different numbers of models")


def trained(outputs: Outputs, policy: str, settings: Settings, seed: int, progress: Callable[[float], None]) -> Router:
    """As if it had been fed these trials live, with their labels."""
    scales: list[Any] = [outputs.scale(model) for model in range(len(outputs.models))]
    router = Router(outputs.models, policy, **asdict(settings), seed=seed, confidence_scale=scales)
    rows = zip(outputs.camps.tolist(), outputs.confidence.tolist(), outputs.right.tolist(), strict=True)
    for done, (camps, confidence, right) in enumerate(rows):
        if done % 100 == 0:
            progress(done / len(outputs))
        classes = [None if camp < 0 else str(camp) for camp in camps]
        router._learn(router._choose(classes, list(map(plain, confidence))), right)
    return router


def _camps(classes: list[str | None]) -> Any:
    return np.array([-1 if name is None else classes.index(name) for name in classes], np.int64)
