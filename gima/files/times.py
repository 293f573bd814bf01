"""Read people's times, in the form that suits the model: by item, by length, or as totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gima.calibration.cycles.times import MAX_TRIALS, Times
from gima.calibration.responses import MIN_PARTICIPANTS, MIN_TIMES, Integers, Responses
from gima.files.answers import read_correct
from gima.files.durations import SECONDS, unit_named
from gima.files.time_columns import TimeColumns, wide_role
from gima.files.time_values import (
    BLANKS,
    guess_unit,
    read_values,
    refuse_missing_codes,
    refuse_mixed_units,
    refuse_running_clock,
)
from gima.files.totals import Totals, read_totals
from gima.files.trial_items import RowItems, read_row_items
from gima.model.statements import MAX_STATEMENTS
from gima.simulation.trends import Floats
from workbench.errors import InputError, counted
from workbench.reading import Data, Source, read_table
from workbench.reading.codes import canonical, number_of
from workbench.reading.columns import listed

Model = Literal["items", "cycles"]
_NO_QUESTION = ("instructions", "fullscreen", "preload", "survey-text", "survey-html-form", "external-html")


def read_times(
    source: Source,
    *,
    model: Model | None = None,
    prefer: Model = "items",
    participant_column: str | None = None,
    statement_column: str | None = None,
    rt_column: str | None = None,
    item_column: str | None = None,
    correct_column: str | None = None,
    option_columns: Sequence[str] = (),
    rt_unit: Literal["s", "ms", "min"] | None = None,
    rt_range: Sequence[float] | None = None,
    missing: Sequence[str | float] = (),
    notes: list[str] | None = None,
    **reading: Any,
) -> Responses | Times | Totals:
    """With no `model`, the file decides, and `prefer` settles one that suits both."""
    if model not in (None, "items", "cycles") or rt_unit not in (None, *SECONDS):
        raise InputError("model must be 'items' or 'cycles', and rt_unit 's', 'ms' or 'min'.")
    chosen = {"participant": participant_column, "statement": statement_column, "rt": rt_column}
    columns = TimeColumns(chosen | {"item": item_column, "correct": correct_column}, option_columns)
    data = read_table(source, columns.candidates, given_header=columns, **reading)
    unit: str | None = rt_unit or ("ms" if columns.jspsych and data.headers["rt"] == "rt" else None)
    unit = unit or unit_named(next(iter(columns.wide.values()))[0] if columns.wide else data.headers["rt"])
    codes = [str(code) for code in ([missing] if isinstance(missing, str | int | float) else missing)]
    found: Responses | Times | Totals
    if columns.wide or any(role in data for role in ("item", "statement", "words")):
        if columns.wide:
            _lengthen(data, columns)
        _drop_other_rows(data, columns.jspsych, by_length=(model or prefer) == "cycles")
        items = read_row_items(data, columns.options, bool(statement_column), html=columns.jspsych)
        person, labels = _people(data)
        rows = _order(data, person)
        values, unit = read_values(data, unit, _codes_of_times(data, codes), totals=False)
        refuse_running_clock(data, values[rows], person[rows])
        trials = _Trials.timed(data, rows, person, labels, _seconds(data, values, items, unit, rt_range, codes))
        if (model or _suited_model(trials, items, prefer)) == "cycles":
            found = _by_length(trials, items)
        else:
            found = _by_item(trials, items, codes, bool(correct_column))
    else:
        found = read_totals(data, unit, rt_range, codes, allowed=model != "cycles")
    if notes is not None:
        notes += data.notes
    return found


def _lengthen(data: Data, columns: TimeColumns) -> None:
    """A row for each trial."""
    times, answers = ([name and wide_role(name) for name in own] for own in zip(*columns.wide.values(), strict=True))
    names = [name for name, _ in columns.wide.values()]
    paired = [name for _, name in columns.wide.values() if name]
    data.notes.append(
        f"{data.name}: read a column of times for each of {counted(len(names), 'item')}, from {listed(names[:1])} to "
        f"{listed(names[-1:])}" + (f", and {len(paired):,} of answers, from {listed(paired[:1])}." if paired else ".")
    )
    data.melt("item", list(columns.wide), rt=times, **{"correct": answers} if paired else {})
    data.drop(
        data.missing("rt") & (data.missing("correct") if paired else True),
        "(counting a cell as a row) with nothing in them",
    )
    if not paired and len(data.distinct("rt")[1]) < 6:
        raise InputError(f"{data.name}: columns like {listed(names[:1])} hold marks, not times. Give each item's time.")


def _people(data: Data) -> tuple[Integers, list[str]]:
    """With no column for them, each has a row of a wide file, or a run of jsPsych's trial numbers."""
    if "participant" in data:
        return data.labels("participant")
    begins = (
        np.diff(data.numbers("trial"), prepend=np.inf) <= 0 if "trial" in data else np.diff(data.rows, prepend=-1) > 0
    )
    begins[0] = True
    data.notes.append(f"{data.name} names no participants, so each goes by the row at which they begin.")
    return begins.cumsum() - 1, [f"row {row}" for row in data.rows[begins]]


def _drop_other_rows(data: Data, jspsych: bool, by_length: bool) -> None:
    if "rt" in data.headers:  # files may have been joined end to end
        data.drop(data.equals("rt", data.headers["rt"]), "that repeat the header")
    if "participant" in data:
        data.drop(data.equals("participant", *BLANKS), "with no participant")
    if jspsych and "correct" in data and not data.missing("correct").all():
        data.drop(data.missing("correct"), "with nothing under 'correct', such as instructions and fixations")
    elif jspsych:
        data.drop(data.equals("trial_type", *_NO_QUESTION) | data.missing("rt"), "of instructions, or with no response")
    roles = ("words", "statement", "item") if by_length else ("item", "words", "statement")
    about = next(role for role in roles if role in data)
    data.drop_missing(*(role for role in ("participant", about) if role in data))


def _seconds(
    data: Data, values: Floats, items: RowItems, known: str | None, kept: Sequence[float] | None, codes: list[str]
) -> Floats:
    words = items.lengths.sum(axis=1) if items.lengths[:, 0].all() else None
    known = known or guess_unit(data, values, words, items.item)
    seconds = values * SECONDS[known] if known != "ms" else values / 1000
    median = np.nanmedian(seconds)
    if not 0.02 < median < 36_000:
        raise InputError(
            f"{data.name}: in {known}, the median time is {median:.3g} s. Check --rt-unit and --rt-column."
        )
    data.notes.append(f"{data.name}: read the times in {known}. Their median is {median:.3g} s.")
    if kept:
        seconds[(seconds < kept[0]) | (seconds > kept[1])] = np.nan
    if "none" not in map(canonical, codes):
        refuse_missing_codes(data, np.where(np.isnan(seconds), np.nan, values))
    if (absurd := (seconds < 1e-6) | (seconds > 1e7)).any():
        raise data.error(int(absurd.argmax()), "no trial takes that time. Remove it, or give --rt-range.")
    if untimed := int(np.isnan(seconds).sum()):
        data.notes.append(
            f"{data.name}: {counted(untimed, 'trial')} with no time above 0{' or within --rt-range' if kept else ''} "
            f"counted only as practice, first at row {data.rows[np.isnan(seconds)][0]}."
        )
    return seconds


def _codes_of_times(data: Data, codes: list[str]) -> list[str]:
    """With --missing 9999,9, a time of 9 s is still a time."""
    answers = set(map(canonical, data.distinct("correct")[1])) if codes and "correct" in data else set()
    own = [code for code in codes if canonical(code) in answers and 1 < (number_of(code) or 0) < 99]
    if own:
        data.notes.append(f"{data.name}: took {listed(own)} as missing among the answers, but not among the times.")
    return [code for code in codes if code not in own]


@dataclass(frozen=True, eq=False)
class _Trials:
    """The file's rows in the order taken, of the people who have a time."""

    data: Data
    rows: Integers
    participants: list[str]
    person: Integers
    all_seconds: Floats  # by the file's rows

    @classmethod
    def timed(cls, data: Data, rows: Integers, person: Integers, labels: list[str], seconds: Floats) -> "_Trials":
        refuse_mixed_units(data, seconds, person, labels)
        timed = np.bincount(person, ~np.isnan(seconds), len(labels)) > 0
        if not timed.all():
            data.notes.append(f"{data.name}: left out {counted(int((~timed).sum()), 'participant')} with no times.")
        if (count := int((~np.isnan(seconds)).sum())) < MIN_TIMES or timed.sum() < MIN_PARTICIPANTS:
            raise InputError(
                f"{data.name} has {counted(count, 'time')} from {counted(int(timed.sum()), 'participant')}. "
                f"A calibration needs at least {MIN_TIMES} from {MIN_PARTICIPANTS}, so that some can be held out."
            )
        rows = rows[timed[person[rows]]]
        trials = cls(
            data, rows, [labels[at] for at in np.flatnonzero(timed)], (timed.cumsum() - 1)[person[rows]], seconds
        )
        starts = trials.bounds[:-1]
        if not (np.fmax.reduceat(trials.seconds, starts) > np.fmin.reduceat(trials.seconds, starts) * (1 + 1e-9)).any():
            raise InputError(
                f"{data.name}: no participant has two different times. Give a row for each trial, or, for total "
                "times, only the columns of the participant and the time."
            )
        return trials

    @property
    def seconds(self) -> Floats:
        return self.all_seconds[self.rows]

    @property
    def bounds(self) -> Integers:
        return np.append(0, np.bincount(self.person).cumsum())


def _order(data: Data, person: Integers) -> Integers:
    """By the columns that number each of a person's trials once. Otherwise as in the file."""
    last = "position" if "position" in data else "trial"
    roles = [role for role in ("session", "round", last) if role in data]
    for tried in (roles, roles[1:] if "session" in roles else [], roles[-1:] if last in roles else []):
        try:
            keys = np.array([person, *map(data.numbers, tried)])
        except InputError:  # such as blocks that have names
            continue
        order = np.lexsort(keys[::-1])
        if tried and not np.isnan(keys).any() and (last not in tried or np.diff(keys[:, order]).any(axis=0).all()):
            data.notes.append(f"{data.name}: put each person's trials in order of {' and '.join(tried)}.")
            return order
    why = f", since {' and '.join(roles)} cannot order them" if roles else ""
    warning = "Warning: " * ("position" in roles)
    data.notes.append(f"{warning}{data.name}: took each person's trials in the order of their rows{why}.")
    return np.argsort(person, kind="stable")


def _items_repeat(trials: _Trials, items: RowItems) -> bool:
    """Whether most times are on items that several people took."""
    if items.item is None:
        return False
    timed = ~np.isnan(trials.seconds)
    item, person = items.item[trials.rows][timed], trials.person[timed]
    other = np.zeros(item.max() + 1, np.int64)
    other[item] = person
    shared = np.bincount(item, person != other[item]) > 0
    return bool(shared[item].mean() > 0.5)


def _suited_model(trials: _Trials, items: RowItems, prefer: Model) -> Model:
    if not items.lengths[trials.rows, 0].all():
        return "items"
    if not _items_repeat(trials, items):
        return "cycles"
    return "items" if len(trials.rows) > MAX_TRIALS else prefer


def _by_length(trials: _Trials, items: RowItems) -> Times:
    data, lengths = trials.data, items.lengths[trials.rows]
    if len(lengths) > MAX_TRIALS:
        raise InputError(
            f"{data.name} has {len(lengths):,} trials, over the cycle model's limit of {MAX_TRIALS:,}. "
            "Use fewer people, or --model items."
        )
    if not lengths[:, 0].any():
        raise InputError(
            f"{data.name}: each item is one word, like a code, and the cycle model needs its length. "
            "Give its text or a 'words' column, or use --model items."
        )
    if not lengths[:, 0].all():
        raise data.error(int(trials.rows[lengths[:, 0].argmin()]), "the cycle model needs its text or its words.")
    times = Times(trials.participants, trials.bounds, lengths, trials.seconds)
    if not 0.002 < (pace := np.nanmedian(times.seconds / lengths.sum(axis=1))) < 200:
        raise InputError(f"{data.name}: the times come to {pace:.3g} s a word. Check --rt-unit and --rt-column.")
    logs = np.log(times.seconds)
    if far := int((abs(logs - times.person_means(logs)[times.person]) > np.log(5)).sum()):
        data.notes.append(
            f"{data.name}: kept {counted(far, 'time')} over 5 times longer or shorter than is usual for the person. "
            "--rt-range leaves such times out."
        )
    return times


def _by_item(trials: _Trials, items: RowItems, codes: list[str], correct_chosen: bool) -> Responses:
    data = trials.data
    if items.item is None or not _items_repeat(trials, items):
        raise InputError(
            f"{data.name}: the item model needs items that several people took. Give an 'item' column of codes, or "
            "name it with --item-column. For items that never repeat, give their text and use --model cycles."
        )
    if (count := np.count_nonzero(np.bincount(items.item[trials.rows]))) > MAX_STATEMENTS:
        raise InputError(f"{data.name} has {count:,} items, over the limit of {MAX_STATEMENTS:,}. Split the bank.")
    correct = read_correct(data, items.item, ~np.isnan(trials.all_seconds), codes, correct_chosen)[trials.rows]
    bounds, item = trials.bounds, items.item[trials.rows]
    first = np.unique(trials.person * (item.max() + 1) + item, return_index=True)[1]
    exam, numbers = items.in_exam_order(trials.rows[first], first - bounds[trials.person[first]] + 1)
    renumbered = np.zeros(item.max() + 1, np.int64)
    renumbered[item[first]] = numbers
    if again := len(item) - len(first):
        data.notes.append(
            f"{'Warning: ' * (again < len(first) / 2)}{data.name}: {counted(again, 'trial')} repeat an item that the "
            "person had met. Their times are fitted, but totals and answers count first tries only."
        )
    return Responses(trials.participants, exam, bounds, renumbered[item], trials.seconds, correct)
