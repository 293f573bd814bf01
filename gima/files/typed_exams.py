"""An exam as people type it: statements on lines, Aiken, or a numbered list with options, keys and headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from string import ascii_uppercase

from gima.files.entries import TRUTH, Entry, by_letters, by_text, typed_key
from gima.files.typed_lines import Line, classify, split_off_keys
from gima.model.question_paper import QuestionPaper
from gima.model.statements import split_item
from workbench.errors import counted
from workbench.reading.columns import listed

_ENDS_A_SENTENCE = re.compile(r"[.?!:…。？][\"'”’)]*$")
_MARKED_TRUTH = re.compile(r"(.*[.!]) (?:[-–] )?[(\[]?(TRUE|FALSE|True|False|T|F)[)\]]?")
_MOST_UNMARKED, _MOST_TITLES = 8, 15


@dataclass
class _Question:
    stem: list[str]
    row: int
    number: int = 0
    options: list[Line] = field(default_factory=list)
    key: str = ""


@dataclass
class TypedExam:
    """`rows` gives the line on which each entry began."""

    entries: list[Entry] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _left_out: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, written: Sequence[str]) -> "TypedExam":
        exam, (kept, keys) = cls(), split_off_keys(list(written))
        lines = classify(kept)
        numbered = _is_numbered(lines)
        _bulleted_options(lines, numbered)
        questions = list(exam._numbered(lines) if numbered else exam._unnumbered(lines))
        if keys and len({own.number or at for at, own in enumerate(questions, 1)}) < len(questions):
            exam.notes.append("Warning: the keys at the end were not used, since the questions' numbers repeat.")
            keys = {}
        for at, own in enumerate(questions, 1):
            exam._add(own, own.key or keys.get(own.number or at, ""))
        exam._note_left_out()
        return exam

    def _add(self, question: _Question, written: str) -> None:
        text, options = " ".join(filter(None, question.stem)), [line.text for line in question.options]
        starred = [line.text for line in question.options if line.starred]
        key = starred if len(starred) < len(options) else []
        if options and written.strip("_. "):
            numbered = written.isdecimal() and len(written) < 3 and 0 < int(written) <= len(options)
            found = (
                by_letters(written, options) or by_text(written, options) or (numbered and [options[int(written) - 1]])
            )
            if not found:
                self.notes.append(f"Warning: the key {listed([written])} fits no option of {listed([text])}.")
            key = found or key
        elif not options:
            if question.number and (marked := _MARKED_TRUTH.fullmatch(text)):
                text, written = marked.groups()
            key = typed_key(written)
        self.entries.append(Entry(text or f"Question {question.number}", options, key))
        self.rows.append(question.row)

    def _note_left_out(self) -> None:
        if lines := [line for line in self._left_out if any(map(str.isalnum, line))]:
            words = sum(len(line.split()) for line in lines)
            much = words > 40 and 4 * words > sum(len(str(entry.text).split()) for entry in self.entries)
            self.notes.append(
                f"{'Warning: ' * much}left out {counted(len(lines), 'line')} of titles and other text around the questions, "
                f"such as {listed([line.lstrip('# ') for line in lines[:2]])}."
                + f" The time to read those {words:,} words is not counted."
                * much
            )

    def _unnumbered(self, lines: list[Line]) -> Iterator[_Question]:
        """Each line is a statement, unless options show it to be part of a question."""
        _unmarked_options(lines)
        structured = any(line.kind == "option" for line in lines)
        questions: list[_Question] = []
        for above, line, below in zip([None, *lines], lines, [*lines[1:], None], strict=False):
            last, asks = questions[-1] if questions else None, below is not None and below.kind == "option"
            if line.kind == "option" and last and not last.key:
                if _continues_options(last, line):
                    last.options.append(line)
                    continue
                line.becomes_plain()
            if (
                line.kind == "key"
                and last
                and (last.options or structured or line.text.casefold() in TRUTH or line.whole.startswith("ANSWER:"))
            ):
                last.key = line.text
            elif (
                line.kind == "aside" and (structured or line.whole.startswith("# ") or "___" in line.whole) and not asks
            ):
                self._left_out.append(line.whole)
            elif last and above and last.options and above.kind == "option" and _wraps(line, below, numbered=False):
                last.options[-1].text += f" {line.whole}"
                line.kind = "option"
            elif (
                last
                and structured
                and not (last.options or last.key or line.after_blank)
                and line.whole[0].islower()
                and not _ENDS_A_SENTENCE.search(last.stem[-1])
            ):
                last.stem.append(line.whole)
            else:
                questions.append(_Question([line.text if line.kind == "bullet" else line.whole], line.row))
        titles = list(
            takewhile(lambda own: not (own.options or own.key or _ENDS_A_SENTENCE.search(own.stem[-1])), questions)
        )
        if len(titles) <= 3 and len(questions) > len(titles) and all(own.options for own in questions[len(titles) :]):
            self._left_out[:0] = [" ".join(own.stem) for own in titles]
            del questions[: len(titles)]
        return iter(questions)

    def _numbered(self, lines: list[Line]) -> Iterator[_Question]:
        starts = [at for at, line in enumerate(lines) if line.kind == "number"]
        yield from self._between(lines[: starts[0]], most=_MOST_TITLES)
        for start, end in pairwise([*starts, len(lines)]):
            first, *rest = lines[start:end]
            question = _Question([first.text], first.row, first.label)
            rest = self._fill(question, rest, last=end == len(lines))
            yield question
            yield from self._between(rest, most=3 if end == len(lines) else _MOST_TITLES)

    def _between(self, lines: list[Line], most: int) -> Iterator[_Question]:
        """Headings and passages, unless they are questions that lack a number."""
        sentences = sum(bool(_ENDS_A_SENTENCE.search(line.whole)) for line in lines if line.kind == "plain")
        if any(line.kind == "option" for line in lines[1:]) or sentences > most:
            questions = list(self._unnumbered(lines))
            self.notes.append(
                f"Warning: read {counted(len(questions), 'line')} with no number as questions, from {listed([lines[0].whole])}."
            )
            yield from questions
        else:
            self._left_out += [line.whole for line in lines]

    def _fill(self, question: _Question, lines: list[Line], last: bool) -> list[Line]:
        """Takes the lines that belong to a numbered question, and returns the others."""
        own = list(takewhile(lambda line: line.kind not in ("option", "key"), lines))
        rest = lines[len(own) :]
        if not rest or rest[0].kind == "key":
            block = [*own[:1], *takewhile(lambda line: not line.after_blank, own[1:])]
            if _are_options(question.stem[0], block):
                question.options, own = block, own[len(block) :]
            if not rest:  # nothing marks the end of the question, so a blank line must
                cut = next(
                    (
                        at
                        for at, line in enumerate(own)
                        if line.after_blank
                        and (at or question.stem[0])
                        and (last or not _ENDS_A_SENTENCE.search(line.whole))
                    ),
                    len(own),
                )
                cut = (
                    0
                    if last and cut > 3 and _ENDS_A_SENTENCE.search(question.stem[0]) and question.stem[0][-1] != ":"
                    else cut
                )
                own, rest = own[:cut], own[cut:]
        if sorted(line.text.casefold() for line in question.options if line.kind == "plain") == ["false", "true"]:
            question.options = []
        for line in own:
            is_aside = line.kind == "aside" or line.whole.casefold() in ("true", "false")
            (self._left_out if is_aside else question.stem).append(line.whole)
        for at, (line, below) in enumerate(zip(rest, [*rest[1:], None], strict=False)):
            if line.kind == "option" and _continues_options(question, line):
                question.options.append(line)
            elif line.kind == "key":
                question.key = line.text
            elif line.kind == "aside":
                self._left_out.append(line.whole)
            elif question.options and not question.key and _wraps(line, below, numbered=True):
                question.options[-1].text += f" {line.whole}"
            else:
                return rest[at:]
        return []


def _continues_options(question: _Question, line: Line) -> bool:
    return not (question.options and line.label == 1)


def _wraps(line: Line, below: Line | None, numbered: bool) -> bool:
    """Whether a plain line carries on the option above it."""
    if line.kind != "plain" or line.after_blank:
        return False
    if below and below.kind == "option":
        return below.label > 1 or (numbered and not below.label and not line.whole.endswith("?"))
    return line.whole[0].islower() or (numbered and line.indented)


def _is_numbered(lines: list[Line]) -> bool:
    """A few statements may begin like a number by chance, and so may a wrapped line."""
    numbers = [line for line in lines if line.kind == "number"]
    styles = [line.style for line in numbers]
    usual, latest = max(set(styles), key=styles.count, default=""), 0
    for above, line, following in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        if line.kind != "number":
            continue
        wrapped = (
            above is not None
            and above.kind in ("number", "plain")
            and not line.after_blank
            and not _ENDS_A_SENTENCE.search(above.whole)
        )
        if (
            latest
            and line.label != latest + 1
            and ((wrapped and line.label > latest + 10) or line.style != usual)
            and following
        ):
            line.becomes_plain()
        else:
            latest = line.label
    numbers = [line for line in numbers if line.kind == "number"]
    plain = sum(line.kind == "plain" for line in lines)
    in_turn = sum(second.label == first.label + 1 for first, second in pairwise(numbers))
    if len(numbers) == 1:
        return numbers[0].label == 1 and (
            plain == 0 or (plain <= 3 and any(own.kind in ("option", "bullet") for own in lines))
        )
    return bool(numbers) and (len(numbers) >= plain or 2 * in_turn >= len(numbers))


def _bulleted_options(lines: list[Line], numbered: bool) -> None:
    """Bullets are options below a question, and statements below a title."""
    runs = [(bulleted, list(run)) for bulleted, run in groupby(lines, lambda line: line.kind == "bullet")]
    for (_, above), (bulleted, run) in pairwise(runs):
        if not bulleted:
            continue
        short = sum(len(line.text.split()) for line in run) <= 4 * len(run)
        sentences = all(_ENDS_A_SENTENCE.search(line.text) for line in run)
        asks = above[-1].text.endswith("?") or any(line.starred != run[0].starred for line in run)
        listed_below = asks or (above[-1].kind != "aside" and not sentences and (short or len(runs) > 2))
        if (numbered and above[-1].kind != "option") or (not numbered and 2 <= len(run) <= 26 and listed_below):
            for line in run:
                line.kind = "option"
    for _, run in runs:  # one bullet alone is no choice
        if len(run) == 1 and run[0].kind == "option" and not run[0].label and not numbered:
            run[0].kind = "bullet"


def _are_options(stem: str, below: Sequence[Line]) -> bool:
    return (
        (stem.endswith("?") or [line.text.casefold() for line in below] == ["true", "false"])
        and 2 <= len(below) <= _MOST_UNMARKED
        and all(
            line.kind == "plain" and not line.whole.endswith("?") and len(line.whole.split()) <= 12 for line in below
        )
    )


def _unmarked_options(lines: list[Line]) -> None:
    """Blocks of a question and its bare options, if the exam is mostly made of them."""
    starts = [at for at, line in enumerate(lines) if line.after_blank]
    blocks = [[own for own in lines[start:end] if own.kind != "key"] for start, end in pairwise([*starts, len(lines)])]
    fitting = [block for block in blocks if block and _are_options(block[0].whole, block[1:])]
    if len(fitting) > 1 and 2 * len(fitting) > len(blocks):
        for line in (line for block in fitting for line in block[1:]):
            line.kind = "option"


def as_lines(paper: QuestionPaper) -> Iterator[str]:
    """What `TypedExam.parse` reads back. Numbers keep a statement from passing for anything else."""
    for number, (item, key) in enumerate(zip(paper.statements, paper._shown_keys(), strict=True), 1):
        text, options = split_item(item)
        yield f"{number}. {text}"
        yield from (f"{letter}) {own}" for letter, own in zip(ascii_uppercase, options, strict=False))
        yield from [f"ANSWER: {key}"] * bool(key)
