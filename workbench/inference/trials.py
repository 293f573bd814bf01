"""People's trials, and the form in which a model's own functions are given them."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from workbench.inference.model import Model
from workbench.inference.parameters import Codes, Flags, Floats


@dataclass(frozen=True, eq=False)
class Trials:
    """Arrays have an entry for each trial, sorted by participant and episode. A model starts afresh in each episode."""

    participants: list[str]
    conditions: list[str]  # empty if there are none
    participant: Codes
    condition: Codes
    episode: Codes
    trial: Codes
    row: Codes  # in the file, or 0 if simulated
    columns: Mapping[str, Floats]  # NaN where empty

    def __len__(self) -> int:
        return len(self.trial)

    def of(self, participant: int) -> "Trials":
        rows = slice(*np.searchsorted(self.participant, [participant, participant + 1]))
        return replace(self.where(rows), participants=[self.participants[participant]])

    def where(self, rows: Any) -> "Trials":
        arrays: dict[str, Any] = {name: part[rows] for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return replace(self, columns={name: values[rows] for name, values in self.columns.items()}, **arrays)

    def episodes(self) -> Iterator[slice]:
        edges = [0, *np.flatnonzero(np.diff(self.episode)) + 1, len(self)]
        return (slice(first, end) for first, end in pairwise(edges))

    def positions(self) -> Codes:
        """Of each trial in its episode, from 0."""
        return np.concatenate([np.arange(rows.stop - rows.start) for rows in self.episodes()])

    def missed(self, model: Model) -> Flags:
        return np.asarray(np.isnan([self.columns[name] for name in model._needed]).any(axis=0))

    def seen_by(self, model: Model) -> "Trials":
        return self if model.keep_missed else self.where(~self.missed(model))

    def place(self, index: int | None = None) -> str:
        """Of one person's trial, for a message."""
        person = f"participant {self.participants[0]}" if self.row.any() else "a simulated participant"
        if index is None:
            return person
        return f"{person}, trial {self.trial[index]}" + (f" (row {self.row[index]})" if self.row[index] else "")


def handed_to(function: Callable[..., Any], model: Model, columns: Mapping[str, Floats]) -> Any:
    """Read-only columns, in which an empty whole number is -1. numba takes no dictionary, so it gets records."""
    typed = {
        name: np.nan_to_num(values, nan=-1).astype(np.int64) if model._whole[name] else np.array(values, float)
        for name, values in columns.items()
    }
    if hasattr(function, "py_func"):
        records = np.empty(len(next(iter(typed.values()))), [(name, values.dtype) for name, values in typed.items()])
        for name, values in typed.items():
            records[name] = values
        records.flags.writeable = False
        return records
    for values in typed.values():
        values.flags.writeable = False
    return typed


def values_text(values: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in values.items()) or "no parameters"


def error_text(error: Exception, function: Callable[..., Any]) -> str:
    """With the last line that was reached in the function's own file."""
    source = getattr(getattr(getattr(function, "py_func", function), "__code__", None), "co_filename", "")
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    text = " ".join(str(error).split("\n")[:2]).strip()  # numba's run to pages
    where = f" ({Path(source).name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {text[:300]}{where}"
