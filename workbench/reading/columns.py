"""The roles that columns play, and how a header's names are matched to them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from workbench.errors import InputError

# Not "id", which may as well number the trials.
PARTICIPANT = ("subject", "subj", "sub", "subj idx", "subj id", "participant id", "subject id", "observer", "person")
IDENTIFIERS = ("participant", "item", "run", "model")  # the roles in which aB3x and Ab3X may be two


class NoTable(InputError):
    """A file that lacks a needed column, or any rows. Among several files, it is passed over with a warning."""


def fold(label: str) -> str:
    """A name or label without its case, spacing and punctuation."""
    return "".join(c for c in unicodedata.normalize("NFKC", label).casefold() if c.isalnum())


def label_key(label: str, keep_case: bool = False) -> str:
    """A cell without its case and spacing, whether its accents were typed as part of their letters or apart."""
    composed = unicodedata.normalize("NFC", label)
    return "".join((composed if keep_case else composed.casefold()).split())


@dataclass(frozen=True)
class Column:
    """A role, found under its own name or else under a synonym."""

    role: str
    synonyms: Sequence[str] = ()
    _: KW_ONLY
    required: bool = True
    chosen: str | None = None  # the user's choice, which overrides the search
    flag: str = ""  # the option that makes that choice

    def _matches(self, header: Sequence[str]) -> list[int]:
        if self.chosen is not None and self.chosen in header:
            return [index for index, name in enumerate(header) if name == self.chosen]
        folded = [fold(name) for name in header]
        for wanted in self._folded:
            if found := [index for index, name in enumerate(folded) if name in wanted]:
                return found
        return []

    @cached_property
    def _folded(self) -> list[set[str]]:
        """The names to try, in turn."""
        tried = [[self.role], self.synonyms] if self.chosen is None else [[self.chosen]]
        return [set(map(fold, names)) - {""} for names in tried]

    @property
    def _needed(self) -> bool:
        return self.required or self.chosen is not None

    @property
    def _mend(self) -> str:
        if self.chosen and not self.flag:
            return "Give the name of exactly one of them."
        return f"Name the right one with {self.flag}." if self.flag else f"Call the right one '{self.role}'."


def assign_roles(file_name: str, header: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    """Each role's position in the header."""
    chosen = {index for column in columns if column.chosen for index in column._matches(header)}
    roles: dict[str, int] = {}
    for column in columns:
        found = [index for index in column._matches(header) if column.chosen or index not in chosen]
        if len(found) > 1:
            raise InputError(
                f"{file_name}: the columns {listed([header[index] for index in found])} "
                f"could each be the {column.role}. {column._mend}"
            )
        if found and found[0] in roles.values():
            raise InputError(f"{file_name}: the column '{header[found[0]]}' would play two roles. {column._mend}")
        if found:
            roles[column.role] = found[0]
        elif column._needed:
            raise NoTable(
                f"{file_name} has no '{column.chosen or column.role}' column. "
                f"Its columns are {listed(header)}. {column._mend}"
            )
    return roles


def listed(names: Sequence[str]) -> str:
    """Up to 20 names, quoted, for a message."""
    shown = [quoted(name) for name in names if name]
    return ", ".join(shown[:20]) + (", …" if len(shown) > 20 else "")


def quoted(text: str) -> str:
    """People's text, quoted and cut short, for a message."""
    return f"'{text}'" if len(text) <= 50 else f"'{text[:49]}…'"
