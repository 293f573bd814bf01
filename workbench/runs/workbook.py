"""A run as an xlsx workbook: its record on one sheet, then a sheet for each table."""

import io
from collections.abc import Iterable
from itertools import islice
from typing import Any

from workbench.models import Run
from workbench.plugins.parameters import as_text
from workbench.runs import outputs

_SHEET_ROWS = 1_048_575  # Excel's limit, less the header


def as_xlsx(run: Run) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("?", as_text(value)).encode(errors="replace").decode())
        text.data_type = "s"  # or a leading = would make it a formula
        return text

    def add_sheet(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
        sheet = book.create_sheet(title[:28])  # 31 at most, with room for a number that tells twins apart
        sheet.freeze_panes = "A2"
        sheet.append([cell(sheet, name) for name in header])
        for row in rows:
            sheet.append([cell(sheet, value) for value in row])

    record = [("run", name, getattr(run, name)) for name in ("id", "experiment", "seed", "headline")]
    for part, values in (("parameter", run.params), ("summary", run.summary), ("version", run.versions)):
        record += [(part, name, value) for name, value in values.items()]
    add_sheet("About this run", ("part", "name", "value"), [*record, *(("note", None, note) for note in run.notes)])
    for table in outputs.tables(run):
        rows = zip(*table.columns.values(), strict=True)
        for _ in range(0, len(table) or 1, _SHEET_ROWS):
            add_sheet(table.name, table.columns, islice(rows, _SHEET_ROWS))
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
