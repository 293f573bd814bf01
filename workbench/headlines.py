"""The order in which a result is told: its answer, then its warnings, then its notes."""

import re
from collections.abc import Iterable

MAX_SENTENCES = 2

_END = re.compile(r"(?<!\w)'[^']*'(?!\w)|(?<=[.?!])(?<!\b[A-Z]\.)(?P<gap>\s+)(?=[A-Z'\d])")


def is_warning(note: str) -> bool:
    return note.startswith("Warning:")


def sentences(text: str) -> list[str]:
    """A full stop inside quotation marks, which hold people's text, ends none."""
    gaps = [match.span() for match in _END.finditer(text) if match["gap"]]
    starts, stops = [0, *(stop for _, stop in gaps)], [*(start for start, _ in gaps), len(text)]
    return [text[start:stop] for start, stop in zip(starts, stops, strict=True)]


def arranged(headline: str, notes: Iterable[str]) -> tuple[str, list[str]]:
    """What a headline says after its second sentence becomes the first note. Plug-ins and old runs may say more."""
    said = sentences(headline)
    if rest := said[MAX_SENTENCES:]:
        headline, notes = " ".join(said[:MAX_SENTENCES]), [" ".join(rest), *notes]
    return headline, sorted(notes, key=lambda note: not is_warning(note))
