"""What the Python functions return has a summary and tables, as a run does."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from workbench import InputError, Table, suggest

if TYPE_CHECKING:
    import pandas as pd


class Outcome:
    def __repr__(self) -> str:
        return f"{type(self).__name__}(tables: {', '.join(self._tables)})"

    def table(self, name: str) -> "pd.DataFrame":
        """One of the tables that the command of the same name gives."""
        if name not in self._tables:
            raise InputError(f"There is no table '{name}'. {suggest(name, self._tables)}")
        return self._tables[name].to_frame()

    @property
    def _tables(self) -> Mapping[str, Table]:
        raise NotImplementedError
