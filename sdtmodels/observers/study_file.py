"""Read a study's trials or counts, and lay its stimuli on a continuum of levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sdtmodels.observers.curves import DECLINED, FORCED_HIGH, FORCED_LOW, HIGH, LOW
from sdtmodels.observers.task import Floats
from workbench import Column, Data, InputError, read_table
from workbench.reading import PARTICIPANT, Source, fold, listed, offer, trial_counts

MAX_STIMULI = 200
_LEVELS = 71  # as many as the paper's duration task has, unless the stimuli lie on a ladder of their own
_RUNGS, _FINE = range(20, 102), 41

_ANSWERS = {
    "low": ("low", "short", "sparse", "small", "less"),
    "declined": ("declined", "decline", "uncertain", "uncertainty", "escape", "optout", "pass", "skip"),
    "high": ("high", "long", "dense", "large", "more"),
}
_FORCED = dict.fromkeys(("1", "yes", "true", "forced"), True)
_FORCED |= dict.fromkeys(("0", "no", "false", "chosen", "choice", "free", "optional"), False)


@dataclass(frozen=True)
class Continuum:
    """Turns a study's stimulus values into levels, and back."""

    first: float
    last: float
    size: int
    logarithmic: bool

    def _scaled(self, values: Any) -> Any:
        return np.log(values) if self.logarithmic else np.asarray(values, float)

    def level(self, values: Any) -> Any:
        low, high = self._scaled(self.first), self._scaled(self.last)
        # Rounded, so that a stimulus at the breakpoint is exactly there.
        return np.round(1 + (self._scaled(values) - low) / (high - low) * (self.size - 1), 9)

    def value(self, levels: Any) -> Any:
        low, high = self._scaled(self.first), self._scaled(self.last)
        scaled = low + (np.asarray(levels, float) - 1) / (self.size - 1) * (high - low)
        return np.exp(scaled) if self.logarithmic else scaled


@dataclass(frozen=True, eq=False)
class StudyCounts:
    participants: list[str]
    stimuli: Floats
    counts: Floats  # [participant, stimulus, column]


def read_counts(
    source: Source,
    *,
    responses: Sequence[str] = (),
    stimulus_column: str | None = None,
    notes: list[str],
    **reading: Any,
) -> StudyCounts:
    """A row is a trial with a `response`, such a row with a `count`, or counts under `low`, `declined` and `high`."""
    levels = ("level", "stimulus level", "duration", "density", "intensity")
    columns = [
        Column("stimulus", levels, chosen=stimulus_column, flag="--stimulus-column"),
        Column("participant", (*PARTICIPANT, "animal", "animal id"), required=False),
        Column("response", ("answer", "choice"), required=False),
        Column("count", ("counts", "n", "frequency"), required=False),
        Column("forced", ("trial type", "is forced"), required=False),
        *(Column(role, names, required=False) for role, names in _ANSWERS.items()),
    ]
    data = read_table(source, columns, others=True, **reading)
    wide = "response" not in data
    if wide and not all(role in data for role in _ANSWERS):
        raise InputError(f"{data.name} needs a 'response' column, or counts under 'low', 'declined' and 'high'.")
    data.drop_missing(*(role for role in ("stimulus", "participant", "forced", "response") if role in data))
    by_answer = _wide_counts(data) if wide else _long_counts(data, responses)
    forced = _forced(data)
    if (wrong := np.flatnonzero(forced & (by_answer[:, DECLINED] > 0))).size:
        raise data.error(wrong[0], "a forced trial cannot be declined. Check the 'forced' column.")

    stimuli, stimulus = np.unique(data.numbers("stimulus"), return_inverse=True)
    if not 3 <= len(stimuli) <= MAX_STIMULI:
        raise InputError(
            f"{data.name} has {len(stimuli):,} different stimuli, and a fit needs from 3 to {MAX_STIMULI}. "
            "Check the column with --stimulus-column, or round its values."
        )
    if "participant" not in data:
        data.notes.append(f"{data.name} has no participant column, so it was read as one participant's.")
    who, participants = data.labels("participant") if "participant" in data else (np.zeros(len(data), int), ["all"])
    cells = np.zeros((len(data), 5))
    cells[~forced, :FORCED_LOW] = by_answer[~forced]
    cells[forced, FORCED_LOW:] = by_answer[forced][:, [LOW, HIGH]]
    counts = np.zeros((len(participants), len(stimuli), 5))
    np.add.at(counts, (who, stimulus), cells)
    _check_direction(data.name, counts.sum(axis=0))
    notes += data.notes
    return StudyCounts(participants, stimuli, counts)


def _wide_counts(data: Data) -> Floats:
    return np.column_stack([trial_counts(data, role) for role in _ANSWERS])


def _long_counts(data: Data, responses: Sequence[str]) -> Floats:
    def spelling(label: str) -> str:
        return "".join(label.casefold().split())  # not `fold`, which would make -1 the same as 1

    codes, labels = data.labels("response")
    offer("responses", labels)
    if responses:
        answers = [next((at for at, name in enumerate(responses) if spelling(name) == spelling(x)), -1) for x in labels]
    else:
        answers = [next((at for at, names in enumerate(_ANSWERS.values()) if fold(x) in names), -1) for x in labels]
    answer = np.array(answers)[codes]
    weights = trial_counts(data, "count") if "count" in data else np.ones(len(data))
    stray = answer < 0
    # A few strays are time-outs and wrong keys. Many, or any while an answer is missing, may be that answer.
    if stray.any() and (len(set(answers) - {-1}) < 3 or (not responses and weights[stray].sum() > 0.1 * weights.sum())):
        raise InputError(
            f"{data.name} has the responses {listed(labels)}. Name them with --responses LOW,DECLINED,HIGH."
        )
    read = [f"'{label}' as {list(_ANSWERS)[at]}" for label, at in zip(labels, answers, strict=True) if at >= 0]
    data.notes.append(f"{data.name}: read the responses {', '.join(read)}.")
    data.drop(stray, f"with the responses {listed([x for x, at in zip(labels, answers, strict=True) if at < 0])}")
    return np.asarray(np.eye(3)[answer[~stray]] * weights[~stray, None])


def _forced(data: Data) -> NDArray[np.bool_]:
    # Under whatever name it goes: forced trials taken for chosen ones would hide the declining.
    marked = (name for name in data.others if any((text or "").casefold() == "forced" for text in set(data.text(name))))
    role = "forced" if "forced" in data else next(marked, None)
    if role is None:
        return np.zeros(len(data), bool)
    if role != "forced":
        data.notes.append(f"{data.name}: read which trials were forced from column '{role}'.")
        if None in (texts := data.text(role)):
            raise data.error(texts.index(None), f"'{role}' must say 'forced' or 'chosen'.")
    codes, labels = data.labels(role)
    for code, label in enumerate(labels):
        if label.casefold() not in _FORCED:
            raise data.error(int(np.argmax(codes == code)), f"'{label}' is neither 'forced' nor 'chosen'.")
    return np.array([_FORCED[label.casefold()] for label in labels], bool).take(codes)


def _check_direction(name: str, counts: Floats) -> None:
    rank, low, high = (
        np.arange(len(counts)),
        *(counts[:, pair].sum(1) for pair in ([LOW, FORCED_LOW], [HIGH, FORCED_HIGH])),
    )
    if low.any() and high.any() and np.average(rank, weights=high) < np.average(rank, weights=low):
        raise InputError(
            f"{name}: 'high' answers go with the smaller stimuli. Give --responses LOW,DECLINED,HIGH with the answer "
            "to small stimuli first, or swap the count columns."
        )


def _size(places: Floats) -> int:
    """From the stimuli's places between 0 and 1, so that their unit cannot matter."""
    fits = (n for n in range(2, _RUNGS.stop) if abs(places * (n - 1) - np.rint(places * (n - 1))).max() < 0.02)
    rungs = next(fits, 0)
    # Criteria fall only between levels, so a coarse ladder would make every observer misfit. Thirds keep its midpoints.
    return _LEVELS if rungs not in _RUNGS else rungs if rungs >= _FINE else 3 * rungs - 2


def choose_continuum(
    stimuli: Floats, scale: Literal["linear", "log"], notes: list[str], size: int | None = None
) -> Continuum:
    first, last = float(stimuli[0]), float(stimuli[-1])
    if scale == "log" and first <= 0:
        raise InputError(f"--scale log needs stimuli above 0, and one is {first:g}. Give --scale linear.")
    size = size or _size(Continuum(first, last, 2, scale == "log").level(stimuli) - 1)
    notes.append(f"The continuum runs from {first:g} to {last:g} in {size} levels, on a {scale} scale.")
    if scale == "linear" and first > 0 and np.ptp(np.diff(np.log(stimuli))) < 0.1 * np.diff(np.log(stimuli)).mean():
        notes.append("These stimuli rise by equal ratios. If they are perceived that way, give --scale log.")
    return Continuum(first, last, size, scale == "log")
