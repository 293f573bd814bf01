"""What the exported stopping policy and pruning rule share: the head of their file, and how it is read."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from workbench import InputError

_FORMAT = 1


def head(kind: str, about: Mapping[str, Any], sign: int, keep: str) -> dict[str, Any]:
    return {"format": _FORMAT, "kind": kind, "about": about, "sign": sign, "keep": keep}


class SavedRule(ABC):
    _KIND: ClassVar[str]  # in the file
    _NOUN: ClassVar[str]  # in messages

    def __init__(self, text: str | bytes) -> None:
        try:
            state = json.loads(text)
            if (state["kind"], state["format"]) != (self._KIND, _FORMAT):
                raise ValueError(
                    f"it is a {state['kind']} in format {state['format']}, and this reads format {_FORMAT}"
                )
            self.times, self.about = tuple(map(float, state["times"])), dict(state["about"])
            self._sign, self._keep_best = {1: 1, -1: -1}[state["sign"]], {"best": True, "last": False}[state["keep"]]
            self._restore(state)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(f"That is not a whole {self._NOUN}: {error}.") from None

    @abstractmethod
    def _restore(self, state: Mapping[str, Any]) -> None:
        """The rest of the file. It raises ValueError if the parts do not fit together."""

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls(text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_bytes())
