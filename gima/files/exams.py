"""Read an exam: statements on lines or in a column, with any options below or beside them."""

import json
import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from gima.model.statements import Item, Question, count_words, join_item, split_item
from workbench.errors import InputError, counted
from workbench.reading import Column, Data, Source, fold, read_table
from workbench.reading.data import MISSING

# Not "item": such a column usually holds a code.
STATEMENT_SYNONYMS = (
    *("statements", "sentence", "sentences", "question", "questions", "claim", "claims", "text"),
    *("statement text", "question text", "item text"),
)
_OPTION_COLUMN = re.compile(r"(options|choices|alternatives)|(option|opt|choice|answer|alternative)([a-z]|\d\d?)")
_DISTRACTOR_COLUMN = re.compile(r"(distractor|incorrect|incorrectanswer|wronganswer)([a-z]|\d\d?)")
_KEY_COLUMNS = ("correctanswer", "answer", "correct")
_LETTERED = re.compile(r"\(?([A-Za-z])[.)] +(\S.*)")
_ANSWER_LINE = re.compile(r"answer *: *[a-z]", re.IGNORECASE)


def read_statements(
    source: Source,
    *,
    column: str | None = None,
    option_columns: Sequence[str] = (),
    lines: bool = False,
    notes: list[str] | None = None,
    **reading: Any,
) -> tuple[Item, ...]:
    """From a file with one statement on each line, or from a `statement` column. One with options is a `Question`."""
    role = Column("statement", STATEMENT_SYNONYMS, chosen=column, flag="--statement-column")
    data, roles = read_with_options(source, [role], option_columns, lines="always" if lines else "allowed", **reading)
    data.drop_missing("statement")
    texts = [" ".join((text or "").split()) for text in data.text("statement")]
    options = options_by_row(data, roles)
    try:
        statements = tuple(map(join_item, texts, options)) if roles or lines else parse_lines(texts)
        lengths = count_words(statements)
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from None
    if lengths[:, 0].max() == 1:
        if not any(character.isalpha() for text in texts for character in text):
            raise InputError(f"{data.name} holds numbers where its statements should be. Give their text.")
        data.notes.append(
            f"{data.name}: every statement counts as one word, since words are split on white space. "
            "Check that this is the right column."
        )
    if questions := int((lengths[:, 1] > 0).sum()):
        data.notes.append(f"{data.name}: found options for {questions:,} of {counted(len(lengths), 'question')}.")
    if notes is not None:
        notes += data.notes
    return statements


def read_with_options(
    source: Source, columns: Sequence[Column], chosen: Sequence[str], **reading: Any
) -> tuple[Data, list[str]]:
    """The table, and the roles of its columns of options."""
    if not chosen:
        # Names like A and B are looked for only in a header that is already found, since prose has them too.
        data = read_table(source, columns, **reading)
        if not (chosen := _option_columns(data.unused)):
            return data, []
    roles = [f"option {number}" for number in range(1, len(chosen) + 1)] if chosen[1:] else ["options"]
    added = [Column(role, chosen=name, flag="--option-columns") for role, name in zip(roles, chosen, strict=True)]
    return read_table(source, [*columns, *added], **reading), roles


def _option_columns(header: Sequence[str]) -> list[str]:
    names = {fold(name): name for name in header}
    if distractors := [name for name in header if _DISTRACTOR_COLUMN.fullmatch(fold(name))]:
        return [names[key] for key in _KEY_COLUMNS if key in names][:1] + distractors
    if named := [name for name in header if _OPTION_COLUMN.fullmatch(fold(name))]:
        return named
    letters = next((at for at, letter in enumerate(ascii_lowercase) if letter not in names), 26)
    return [names[letter] for letter in ascii_lowercase[:letters]] if letters > 1 else []


def options_by_row(data: Data, roles: Sequence[str]) -> list[list[str]]:
    if not roles:
        return [[]] * len(data)
    if len(roles) == 1:
        rows = [_split_options(cell or "") for cell in data.text(roles[0])]
    else:
        rows = _options_in_columns(data, roles)
    rows = [[" ".join(text.split()) for text in row if text.strip()] for row in rows]
    for index, row in enumerate(rows):
        if len(row) == 1:
            raise data.error(index, "there is only one option. Give two or more, with | between those in one cell.")
    return [_lettered(row) if len(_lettered(row)) == len(row) else row for row in rows]


def _options_in_columns(data: Data, roles: Sequence[str]) -> list[list[str]]:
    """Programs pad a short row with NA or null, but "Na" or "null" may also be an answer."""
    rows, padding = [], 0
    for cells in zip(*(data.text(role, keep_missing=True) for role in roles), strict=True):
        row = list(filter(None, cells))
        while row and row[-1].casefold() in MISSING and row[-1] != "Na":
            row, padding = row[:-1], padding + 1
        rows.append(row)
    if padding:
        data.notes.append(
            f"{data.name}: took {counted(padding, 'cell')} like NA after a row's last option to be empty."
        )
    return rows


def _split_options(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return list(map(str, json.loads(cell)))
        except (ValueError, RecursionError):  # a list as Python prints it
            return [text.strip("'\" ") for text in re.split(r"['\"],?\s+['\"]|(?<=\d),\s*(?=\d)", cell[1:-1])]
    return cell.split(next((mark for mark in "|\n;" if mark in cell), ","))


def _lettered(lines: Iterable[str]) -> list[str]:
    """The leading lines that are lettered A, B, C and so on, without their letters."""
    options = []
    for letter, line in zip(ascii_uppercase, lines, strict=False):
        match = _LETTERED.fullmatch(line)
        if not match or match[1].upper() != letter:
            break
        options.append(match[2])
    return options


def parse_lines(lines: Sequence[str]) -> tuple[Item, ...]:
    """Lettered lines are the options of the line above, as in the Aiken format. Its ANSWER line is left out."""
    items: list[Item] = []
    at = 0
    while at < len(lines):
        options = _lettered(lines[at + 1 : at + 27])
        items.append(Question(lines[at], options) if options[1:] else lines[at])
        at += 1 + (len(options) if options[1:] else 0)
        if options[1:] and at < len(lines) and _ANSWER_LINE.fullmatch(lines[at]):
            at += 1
    return tuple(items)


def as_lines(items: Iterable[Item]) -> list[str]:
    """What `parse_lines` reads."""
    return [
        line
        for text, options in map(split_item, items)
        for line in (str(text), *(f"{letter}) {own}" for letter, own in zip(ascii_uppercase, options, strict=False)))
    ]
