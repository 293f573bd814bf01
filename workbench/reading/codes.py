"""Columns whose cells are codes, which may be numbers or words."""

import numpy as np
from numpy.typing import NDArray

from workbench.reading.columns import label_key
from workbench.reading.data import Data
from workbench.reading.numerals import parse_number


def number_of(label: str) -> float | None:
    """A label's value, or None if it is no number."""
    return parse_number(label.replace(",", "."), "point")


def canonical(label: str) -> str:
    """One spelling of a label. So that 1, 1.0 and 01 are one code, as are Left and LEFT."""
    number = number_of(label)
    return label_key(label) if number is None else f"{number + 0:.12g}"


def code_of(data: Data, role: str, label: str) -> str:
    """As `canonical`, but it heeds --keep-case."""
    return data.key_of(role, label) if number_of(label) is None else canonical(label)


def trial_counts(data: Data, role: str) -> NDArray[np.float64]:
    """A column of whole numbers of trials. Anything else is refused."""
    values = data.numbers(role)
    if (wrong := np.flatnonzero(~((values >= 0) & (values <= 1e9) & (values == np.rint(values))))).size:
        raise data.error(wrong[0], f"'{role}' must be a whole number of trials, up to 1e9. Proportions cannot be used.")
    return values


def label_order(label: str) -> tuple[bool, float, str]:
    """A key for sorting labels. Numbers by their value, and then words."""
    number = number_of(label)
    return number is None, number or 0, canonical(label)


def coded(data: Data, role: str) -> tuple[NDArray[np.int64], list[str]]:
    """Codes into the sorted canonical labels, with numbers first. A missing cell is -1."""
    codes, labels = data.labels(role)
    names = [code_of(data, role, label) for label in labels]
    ordered = sorted(dict.fromkeys(names), key=label_order)
    position = {name: at for at, name in enumerate(ordered)}
    return np.array([*map(position.__getitem__, names), -1])[codes], ordered


def coded_as_written(data: Data, role: str) -> tuple[NDArray[np.int64], list[str]]:
    """As `coded`, but words keep their first spelling, for labels that are shown."""
    codes, names = coded(data, role)
    written = {data.key_of(role, own): own for own in reversed(data.labels(role)[1]) if number_of(own) is None}
    return codes, [written.get(name, name) for name in names]
