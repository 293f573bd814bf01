"""How each item of an exam is answered by a real person, and how that is marked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from gima.model.question_paper import QuestionPaper
from gima.model.statements import split_item
from workbench import InputError, counted
from workbench.reading import number_of, quoted

Kind = Literal["true-false", "one", "several", "text"]

_ASKS = re.compile(r"(?is).*\?\W*|.*___.*|(explain|describe|name|list|give|write|discuss|define|calculate)\b.*")
_KINDS = {"true-false": "true or false", "one": "one option", "several": "several options", "text": "typed"}
_FEW_OF_EACH = 3


@dataclass(frozen=True)
class SatItem:
    code: str
    text: str
    kind: Kind
    options: Sequence[str]
    key: Sequence[str]  # empty if it is not known

    @property
    def is_two_choice(self) -> bool:
        return len(self.options) == 2 and len(self.key) == 1

    @property
    def option_words(self) -> int:
        return 0 if self.kind == "true-false" else len(" ".join(self.options).split())

    def given(self, response: Any, order: Sequence[int]) -> list[str]:
        """`order` gives the option at each place on the screen."""
        if self.kind == "text":
            return [response]
        return [
            self.options[at]
            for at in sorted(order[own] for own in (response if self.kind == "several" else [response]))
        ]

    def mark(self, given: Sequence[str]) -> int | None:
        """Several options must all be found, and no other. Typed text may match any of its key's answers."""
        if not self.key:
            return None
        return int(_typed(given[0]) in map(_typed, self.key) if self.kind == "text" else set(given) == set(self.key))


def _typed(text: str) -> str | float:
    plain = " ".join(text.casefold().split()).removesuffix(".")
    return plain if (number := number_of(plain)) is None else number


def sat_items(paper: QuestionPaper, unkeyed: str | None, notes: list[str]) -> list[SatItem]:
    coded = all(paper.codes) and len({"".join(code.casefold().split()) for code in paper.codes}) == len(paper.codes)
    items = []
    for number, (item, key, code) in enumerate(zip(paper.statements, paper.keys, paper.codes, strict=True), 1):
        text, listed = split_item(item)
        options = [own for own in listed if isinstance(own, str)]
        if not isinstance(text, str) or len(options) < len(listed):
            raise InputError(f"Item {number} is only a number of words, so it cannot be shown. Give its text.")
        kind: Kind = "text"
        if options:
            kind = "several" if len(key) > 1 else "one"
            if strays := set(key) - set(options):
                raise InputError(f"The key of item {number}, {quoted(min(strays))}, is not one of its options.")
        elif key in (("true",), ("false",)) or not (
            key or unkeyed == "typed" or (not unkeyed and _ASKS.fullmatch(text))
        ):
            kind, options, key = "true-false", ["True", "False"], [own.capitalize() for own in key]
        items.append(SatItem(code if coded else str(number), text, kind, options, list(key)))
    kinds = Counter(item.kind for item in items)
    notes.append(f"Items by how they are answered: {', '.join(f'{_KINDS[own]} {kinds[own]:,}' for own in kinds)}.")
    if keyless := sum(not item.key for item in items):
        notes.append(f"There is no key for {counted(keyless, 'item')}, which will be timed but not marked.")
    return items


def confidence_lines(confidence: Sequence[float], correct: Sequence[int]) -> list[str]:
    """The type-2 ROC area in plain words. Meta-d′ would need far more answers than one person gives."""
    right, wrong = (
        Counter(own for own, hit in zip(confidence, correct, strict=True) if hit == kind) for kind in (1, 0)
    )
    if not confidence:
        return []
    if min(right.total(), wrong.total()) < _FEW_OF_EACH:
        return ["To say how well your confidence tracked that takes a few right answers and a few wrong ones."]
    surer = sum(right[one] * wrong[other] * ((one > other) + (one == other) / 2) for one in right for other in wrong)
    return [
        f"How well your confidence told your right answers from your wrong ones: "
        f"{surer / right.total() / wrong.total():.0%}, where 50% is chance and 100% is perfect. "
        f"From {len(confidence)} answers, that is only a rough guide."
    ]
