"""Read the problems that people were shown, and whether they chose to retrieve or to calculate."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from metareasoning.familiarity.signals import MAX_TRIALS, Array, Problem
from workbench import READING, Column, ColumnName, Data, InputError, InputFile, ReadingParameters, read_table
from workbench.reading import PARTICIPANT, canonical, fold, listed

_THREE = ("left", "operator", "right")
_PART = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s=?]")
_SIGNS = {"x": "×", "*": "×", "·": "×", "−": "-", "–": "-", "÷": "/"}
_YES, _NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
_CHOICES = dict.fromkeys((*_YES, "retrieve", "retrieval", "r"), 1) | dict.fromkeys(
    (*_NO, "calculate", "calculation", "compute", "c"), 0
)
_MAX_PARTS = 20


class TrialReading(ReadingParameters):
    parts: Annotated[list[str], ColumnName(), READING] = Field(
        [], max_length=_MAX_PARTS, description="The columns that hold a problem's parts, such as word1,word2"
    )
    choice_column: Annotated[str | None, READING] = Field(None, description="The column of retrieve or calculate")


def read_trials(file: InputFile, how: TrialReading, notes: list[str], *, choices: bool) -> dict[str, Any]:
    """Columns with a value for each trial, by person and in order. A choice is 1, 0, or -1 for none."""
    roles = [
        Column("participant", (*PARTICIPANT, "id"), required=False),
        Column("trial", ("trial number", "trial index"), required=False),
        Column("choice", ("strategy", "response"), required=choices, chosen=how.choice_column, flag="--choice-column"),
        *(Column(name, required=False) for name in ("answered", "kind", "frequency")),
    ]
    candidates = [*roles, *(Column(name, required=False) for name in (*_THREE, "problem", *how.parts))]
    given_header = partial(_columns, roles, how.parts)
    data = read_table(file, candidates, given_header=given_header, sheet=how.sheet, decimal=how.decimal)
    data.drop_missing(*(role for role in ("participant", "trial") if role in data))
    person, people = data.labels("participant") if "participant" in data else (np.zeros(len(data), int), ["1"])
    if (sizes := np.bincount(person)).max() > MAX_TRIALS:
        raise InputError(f"{file.name}: participant {people[sizes.argmax()]} has over {MAX_TRIALS:,} trials.")
    time = (
        data.numbers("trial")
        if "trial" in data
        else 1.0 + person.argsort(kind="stable").argsort() - (sizes.cumsum() - sizes)[person]
    )
    if (odd := (time % 1 != 0) | (abs(time) > 1e9)).any():
        raise data.error(int(odd.argmax()), "the trial must be a whole number, of a billion at most.")
    order = np.lexsort((time, person))
    if (again := (np.diff(person[order]) == 0) & (np.diff(time[order]) == 0)).any():
        row = int(order[again.argmax() + 1])
        raise data.error(
            row, f"participant {people[person[row]]} has trial {time[row]:g} twice. Number them right through."
        )
    problems, answers = _problems(data), dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
    kind, kinds = data.labels("kind") if "kind" in data else (np.full(len(data), -1), [])
    found = {
        "person": person,
        "time": time.astype(np.int64),
        "choice": _coded(data, "choice", _CHOICES, "retrieve or calculate") if choices else np.full(len(data), -1),
        "answered": _coded(data, "answered", answers, "1 or 0") != 0,
        "kind": np.where(kind < 0, len(kinds), kind),
        "frequency": data.numbers("frequency") if "frequency" in data and not choices else np.full(len(data), np.nan),
    }
    notes += dict.fromkeys(data.notes)
    columns = {name: values[order] for name, values in found.items()}
    return columns | {
        "people": people,
        "kinds": [*kinds, "other" if kinds else "all"],
        "problems": [problems[at] for at in order],
    }


def _columns(roles: list[Column], parts: Sequence[str], header: Sequence[str]) -> list[Column]:
    names = parts or (_THREE if set(_THREE) <= set(map(fold, header)) else ())
    whole = [Column("problem", ("question", "item", "stimulus"), flag="--parts")]
    return roles + ([Column(f"part {at}", chosen=name, flag="--parts") for at, name in enumerate(names, 1)] or whole)


def _problems(data: Data) -> list[Problem]:
    def same(part: str) -> str:
        text = part.casefold().removeprefix("'")  # as an export guards a sign against spreadsheets
        return _SIGNS.get(text, canonical(text) if text[:1].isdigit() else text)

    if "problem" in data:
        rows = [_PART.findall((text or "").removeprefix("'")) for text in data.text("problem")]
    else:  # a word such as "null" is a part like any other
        columns = [data.text(role, keep_missing=True) for role in data.headers if role.startswith("part ")]
        rows = [[cell for cell in row if cell] for row in zip(*columns, strict=True)]
    for at, row in enumerate(rows):
        if not 1 <= len(row) <= _MAX_PARTS:
            raise data.error(at, f"a problem needs from 1 to {_MAX_PARTS} parts, and this has {len(row)}.")
    return [tuple(map(same, row)) for row in rows]


def _coded(data: Data, role: str, meanings: dict[str, int], wanted: str) -> Array:
    if role not in data:
        return np.full(len(data), -1)
    at, texts = data.distinct(role)
    if odd := [text for text in texts if canonical(text) not in meanings]:
        raise data.error(int((at == texts.index(odd[0])).argmax()), f"the {role} is {listed(odd[:1])}. Use {wanted}.")
    return np.asarray(np.array([*(meanings[canonical(text)] for text in texts), -1])[at])
