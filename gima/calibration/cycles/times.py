"""People's response times, as read from a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gima.files.exams import STATEMENT_SYNONYMS, options_by_row, read_with_options
from gima.model.goals import MAX_COUNT
from gima.model.statements import Lengths
from gima.simulation.trends import Floats
from workbench.errors import InputError, counted
from workbench.reading import Column, Data, Source, fold
from workbench.reading.columns import PARTICIPANT

MIN_PARTICIPANTS, MIN_TRIALS = 3, 20
MAX_TRIALS = 200_000

_PARTICIPANT = (*PARTICIPANT, "student", "student id")
_TIME = ("rt", "response time", "reaction time", "latency", "time", "duration")
_UNITS = {"s": ("s", "sec", "secs", "seconds"), "ms": ("ms", "msec", "milliseconds")}


@dataclass(frozen=True, eq=False)
class Times:
    """Trials in the order taken, person after person. One with no time is NaN, and still counts as practice."""

    participants: Sequence[str]
    bounds: NDArray[np.int64]  # each person's first trial, and the end
    lengths: Lengths
    seconds: Floats

    @cached_property
    def person(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.participants)), np.diff(self.bounds))

    @cached_property
    def position(self) -> NDArray[np.int64]:
        """In its person's trials, from 1."""
        return np.arange(len(self.seconds)) - self.bounds[self.person] + 1

    @cached_property
    def timed(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.seconds)

    def by_person(self, values: NDArray[Any]) -> Floats:
        """Sums over each person's timed trials, along the last axis."""
        return np.add.reduceat(np.where(self.timed, values, 0.0), self.bounds[:-1], axis=-1)

    def person_means(self, values: NDArray[Any]) -> Floats:
        return self.by_person(values) / self.by_person(self.timed)

    def of(self, people: Sequence[int]) -> "Times":
        """`people` must rise."""
        rows, sizes = np.isin(self.person, people), np.diff(self.bounds)[list(people)]
        names = [self.participants[at] for at in people]
        return Times(names, np.append(0, sizes.cumsum()), self.lengths[rows], self.seconds[rows])

    def as_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def read_times(
    source: Source,
    *,
    participant_column: str | None = None,
    statement_column: str | None = None,
    rt_column: str | None = None,
    option_columns: Sequence[str] = (),
    rt_unit: Literal["s", "ms"] | None = None,
    rt_range: Sequence[float] | None = None,
    notes: list[str] | None = None,
    **reading: Any,
) -> Times:
    names = [*_TIME, *(f"{name} {unit}" for name in _TIME for units in _UNITS.values() for unit in units)]
    columns = [
        Column("participant", (*_PARTICIPANT, "id"), chosen=participant_column, flag="--participant-column"),
        Column("rt", names, chosen=rt_column, flag="--rt-column"),
        Column("statement", STATEMENT_SYNONYMS, required=False, chosen=statement_column, flag="--statement-column"),
        Column("words", ("word count", "n words", "number of words"), required=False),
        Column("option_words", required=False),
        Column("round", ("execution", "block"), required=False),
        Column("trial", ("trial number", "trial index", "order"), required=False),
    ]
    data, option_roles = read_with_options(source, columns, option_columns, **reading)
    if len(data) > MAX_TRIALS:
        raise InputError(f"{data.name} has {len(data):,} trials, over the limit of {MAX_TRIALS:,}. Use fewer people.")
    if "words" not in data and "statement" not in data:
        raise InputError(f"{data.name} needs a 'statement' or a 'words' column. Add one, or give --statement-column.")
    length_role = "words" if "words" in data and not statement_column else "statement"
    data.drop_missing("participant", length_role)
    if "words" in data and "statement" in data:
        data.notes.append(f"{data.name}: took each statement's length from the {length_role} column.")
    lengths = _lengths(data, length_role, option_roles)
    seconds = _seconds(data, lengths, rt_unit, rt_range)
    person, labels = data.labels("participant")
    order = _order(data, person)
    times = Times(labels, np.append(0, np.bincount(person).cumsum()), lengths[order], seconds[order])
    timed = np.flatnonzero(times.by_person(times.timed)).tolist()
    if len(timed) < len(labels):
        data.notes.append(f"{data.name}: left out {counted(len(labels) - len(timed), 'participant')} with no times.")
    if len(timed) < MIN_PARTICIPANTS or times.timed.sum() < MIN_TRIALS:
        raise InputError(
            f"{data.name} has {counted(int(times.timed.sum()), 'time')} from {counted(len(timed), 'participant')}. "
            f"A calibration needs at least {MIN_TRIALS} from {MIN_PARTICIPANTS}, so that some can be held out."
        )
    times = times.of(timed)
    logs = np.log(times.seconds)
    apart = abs(logs - times.person_means(logs)[times.person])
    if not np.nanmax(apart) > 1e-9:
        raise InputError(f"{data.name}: no participant has two different times. Give a row for each trial.")
    if far := int((apart > np.log(5)).sum()):
        data.notes.append(
            f"{data.name}: kept {counted(far, 'time')} over 5 times longer or shorter than is usual for the person. "
            "--rt-range leaves such times out."
        )
    if notes is not None:
        notes += data.notes
    return times


def _lengths(data: Data, role: str, option_roles: Sequence[str]) -> Lengths:
    if role == "words":
        words = data.numbers("words")
    else:
        texts = [text or "" for text in data.text("statement")]
        words = np.array([len(text.split()) for text in texts], float)
        if words.max() == 1:
            raise InputError(
                f"{data.name}: each statement is one word, like a code. Give its text, or a 'words' column."
            )
    if "option_words" in data:
        options = np.nan_to_num(data.numbers("option_words"))
    else:
        options = np.array([len(" ".join(row).split()) for row in options_by_row(data, option_roles)], float)
    for name, counts, least in (("words", words, 1), ("option words", options, 0)):
        if (wrong := (counts < least) | (counts > MAX_COUNT) | (counts != counts.round())).any():
            at = int(wrong.argmax())
            raise data.error(at, f"it has {counts[at]:g} {name}. Give a whole number from {least} to {MAX_COUNT:,}.")
    return np.column_stack([words, options]).astype(np.int64)


def _seconds(data: Data, lengths: Lengths, unit: str | None, kept: Sequence[float] | None) -> Floats:
    given = data.numbers("rt")
    given[~(given > 0)] = np.nan
    if np.isnan(given).all():
        raise InputError(f"{data.name} has no time above 0. Name the column of response times with --rt-column.")
    pace = float(np.nanmedian(given / lengths.sum(axis=1)))
    if unit is None:
        header = fold(data.headers["rt"])
        named = [
            key
            for key, units in _UNITS.items()
            if re.fullmatch(f"(rt|.*time|latency|duration)({'|'.join(units)})", header)
        ]
        # Between 5 s and 50 ms a word, either unit would be far-fetched.
        unit = named[0] if named else "s" if pace < 5 else "ms" if pace > 50 else None
        if unit is None:
            raise InputError(f"{data.name}: times of {pace:.3g} a word may be in either unit. Give --rt-unit s or ms.")
    scale = 1000 if unit == "ms" else 1
    seconds = given / scale
    if not 0.002 < pace / scale < 200:
        raise InputError(
            f"{data.name}: in {unit}, the times come to {pace / scale:.3g} s a word. Check --rt-unit and --rt-column."
        )
    data.notes.append(f"{data.name}: read the times in {unit}. Their median is {np.nanmedian(seconds):.3g} s.")
    if kept:
        seconds[(seconds < kept[0]) | (seconds > kept[1])] = np.nan
    if (absurd := (seconds < 1e-6) | (seconds > 1e7)).any():
        raise data.error(int(absurd.argmax()), "no trial takes that time. Remove it, or give --rt-range.")
    if untimed := int(np.isnan(seconds).sum()):
        data.notes.append(
            f"{data.name}: {counted(untimed, 'trial')} with no time above 0{' or within --rt-range' if kept else ''} "
            f"counted only as practice, first at row {data.rows[np.isnan(seconds)][0]}."
        )
    return seconds


def _order(data: Data, person: NDArray[np.int64]) -> NDArray[np.int64]:
    """By round and trial where those number each of a person's trials once. Otherwise as in the file."""
    roles = [role for role in ("round", "trial") if role in data]
    try:
        keys = np.array([person, *map(data.numbers, roles)])
    except InputError:  # such as blocks that have names
        keys = np.full((1, len(person)), np.nan)
    if not roles or np.isnan(keys).any() or ("trial" in roles and np.unique(keys, axis=1).shape[1] < len(person)):
        why = f", since {' and '.join(roles)} cannot order them" if roles else ""
        data.notes.append(f"{data.name}: took each person's trials in the order of their rows{why}.")
        return np.argsort(person, kind="stable")
    data.notes.append(f"{data.name}: put each person's trials in order of {' and '.join(roles)}.")
    return np.lexsort(keys[::-1])
