"""Participants' trials, in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from controllability.model.task import LIKELY, RULES, Codes, Flags, Floats


@dataclass(frozen=True, eq=False)
class Trials:
    """Arrays have an entry for each trial. A missing code is -1, and a missing time NaN."""

    participants: list[str]
    runs: list[str]
    participant: Codes
    run: Codes
    trial: Codes
    predicting: Flags
    rule: Codes
    state: Codes
    action: Codes
    next_state: Codes
    prediction: Codes
    feedback: Codes  # 1 for right, 0 for wrong
    rt: Floats
    onset: Floats
    outcome_onset: Floats

    def __len__(self) -> int:
        return len(self.state)

    def __iter__(self) -> Iterator["Trials"]:
        return map(self.of, range(len(self.participants)))

    def of(self, participant: int) -> "Trials":
        rows = slice(*np.searchsorted(self.participant, [participant, participant + 1]))
        arrays: dict[str, Any] = {name: part[rows] for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        arrays["participant"] = arrays["participant"] * 0
        return replace(self, participants=[self.participants[participant]], **arrays)

    @property
    def answered(self) -> Flags:
        return self.prediction >= 0

    @property
    def new_run(self) -> Flags:
        return np.asarray(np.diff(self.run, prepend=-1) != 0)

    @property
    def likely(self) -> Codes:
        return np.where(self.rule >= 0, LIKELY[self.rule, self.state, self.action], -1)

    def events(self) -> Codes:
        """One participant's trials, as the kernels take them."""
        seen = np.where(self.feedback >= 0, self.prediction, self.next_state)
        columns = (self.state, self.action, seen, self.feedback != 0, self.prediction, self.new_run)
        return np.column_stack(columns).astype(np.int8)

    def identifiers(self) -> dict[str, Any]:
        return {
            "participant": np.array(self.participants)[self.participant],
            "run": np.array(self.runs)[self.run],
            "trial": self.trial,
            "kind": np.where(self.predicting, "predict", "explore"),
            "rule": np.array([*RULES, None])[self.rule],
        }

    def columns(self) -> dict[str, Any]:
        """In the form of an input file."""
        numbers = np.array([1, 2, 3, None])
        codes = {name: numbers[getattr(self, name)] for name in ("state", "action", "next_state", "prediction")}
        return self.identifiers() | codes | {"feedback": np.array(["wrong", "right", None])[self.feedback]}
