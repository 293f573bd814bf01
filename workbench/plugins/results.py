"""What an experiment gives back: a headline, a summary, tables, charts, notes and files."""

import copy
import dataclasses
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.plugins.charts import Figure, Layer

if TYPE_CHECKING:
    import pandas as pd

# These names become file names and addresses.
SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


def plain(value: Any) -> Any:
    """The value in JSON's types. An undefined number becomes None."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuU":  # already plain, and perhaps millions long
        return value.tolist()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(np.isfinite(value), value, np.array(None)).tolist()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        kind = {"kind": type(value).__name__.lower()} if isinstance(value, Figure | Layer) else {}
        return kind | {part.name: plain(getattr(value, part.name)) for part in dataclasses.fields(value)}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise TypeError(f"A result cannot hold a {type(value).__name__}.")


def usage_note(file: str, *lines: str) -> str:
    """A note with the Python that uses one of a result's files. Pages show it as code."""
    return "\n".join([f"To use {file} in Python:", *lines])


@dataclass(frozen=True)
class Table:
    """Named columns of equal length. Put a column's unit in its name, as in `mean_ms`."""

    name: str
    columns: Mapping[str, Any]
    _: KW_ONLY
    caption: str = ""
    brief: Sequence[str] = ()  # the columns worth printing in a terminal

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", plain(dict(self.columns.items())))
        if len({len(column) for column in self.columns.values()}) > 1:
            raise ValueError(f"The columns of table {self.name!r} differ in length.")

    @classmethod
    def from_rows(
        cls, name: str, rows: Iterable[Mapping[str, Any]], *, caption: str = "", brief: Sequence[str] = ()
    ) -> "Table":
        listed = list(rows)
        names = dict.fromkeys(key for row in listed for key in row)
        columns = {key: [row.get(key) for row in listed] for key in names}
        return cls(name, columns, caption=caption, brief=brief)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def _with(self, columns: Mapping[str, list[Any]]) -> "Table":
        """A copy with other columns, which are plain already."""
        object.__setattr__(other := copy.copy(self), "columns", columns)
        return other

    def _part(self, start: int, stop: int | None = None) -> "Table":
        return self._with({name: values[start:stop] for name, values in self.columns.items()})

    def rows(self) -> Iterator[dict[str, Any]]:
        for values in zip(*self.columns.values(), strict=True):
            yield dict(zip(self.columns, values, strict=True))

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(dict(self.columns))


@dataclass(frozen=True)
class Result:
    """What an experiment gives back. The headline is its answer, in two sentences at most."""

    headline: str
    _: KW_ONLY
    summary: Mapping[str, Any] = field(default_factory=dict)
    tables: Sequence[Table] = ()  # the terminal shows the first
    charts: Sequence[Figure] = ()
    notes: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    state: Mapping[str, Any] = field(default_factory=dict)  # for `commit`; neither shown nor stored

    def __post_init__(self) -> None:
        exported = [
            "result.json",
            "report.html",
            "run.zip",
            *self.files,
            *(f"{table.name}.csv" for table in self.tables),
        ]
        for names in (exported, [chart.name for chart in self.charts]):
            for name in names:
                if not SAFE_NAME.fullmatch(name):
                    raise ValueError(f"The name {name!r} must be made of letters, digits, _, - and dots.")
                if names.count(name) > 1:
                    raise ValueError(f"The name {name!r} is used twice in one result.")
