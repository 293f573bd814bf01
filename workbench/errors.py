"""The errors that a user is meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, row or parameter, and the mend."""


class NameChanged(Exception):
    """A stored name changed between a run's submission and its commit."""


class Cancelled(Exception):
    """The run was stopped from outside."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A closing sentence for a message about an unknown name."""
    names = list(known)
    if not names:
        return "There are none yet."
    close = get_close_matches(wrong, names, n=1)
    guess = f"Did you mean {close[0]}? " if close else ""
    return f"{guess}Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 row" and "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
