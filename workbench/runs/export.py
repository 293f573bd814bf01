"""A run as JSON, as CSV files and as a folder."""

import csv
import io
import json
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.models import Output, Run
from workbench.plugins.parameters import as_text, describe, flag, is_name
from workbench.plugins.registry import registry
from workbench.plugins.results import Table, plain
from workbench.runs import outputs
from workbench.runs.archive import ARCHIVE_NAME, as_archive, is_archive


def brief(run: Run) -> dict[str, Any]:
    """Everything but the tables."""
    return {
        "id": run.pk,
        "experiment": run.experiment,
        "state": run.state,
        "params": run.params,
        "seed": run.seed,
        "seconds": run.seconds,
        "headline": run.headline,
        "summary": run.summary,
        "notes": run.notes,
        "error": run.error or None,
        "sweep": run.sweep_id,
        "owner": run.owner.get_username(),
        "created_at": run.created_at.isoformat(),
        "versions": run.versions,
        "format": run.format,
    }


def as_json(run: Run) -> str:
    files = {file.parameter: {"name": file.name, "sha256": file.content_id} for file in run.files.all()}
    tables = {table.name: list(table.rows()) for table in outputs.tables(run)}
    made = list(outputs.sizes(run, Output.Kind.FILE))
    return json.dumps(brief(run) | {"input_files": files, "files": made, "tables": tables}, allow_nan=False)


def as_csv(table: Table) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    for row in (table.columns, *zip(*table.columns.values(), strict=True)):
        writer.writerow([_defused(cell) if isinstance(cell, str) else cell for cell in row])
    # Excel needs the mark to read UTF-8. Plain ASCII goes without, since some other readers trip on it.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", errors="replace")


def _defused(text: str) -> str:
    """A spreadsheet runs a CSV cell that starts like a formula. An apostrophe keeps it text."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-]?[\d.]*", text)
    return f"'{text}" if risky else text


def command(run: Run) -> str:
    """The command that asks for this run afresh, with the parameters that differ from the defaults."""
    known = registry().experiments.get(run.experiment)
    specs = {spec.name: spec for spec in describe(known.parameters)} if known else {}
    hashes = dict(run.files.values_list("parameter", "content"))
    words = ["gima-lab", *run.experiment.split(".")]
    for name, value in sorted(run.params.items(), key=lambda item: item[0] != "file"):
        spec, text = specs.get(name), as_text(value)
        if name in hashes:
            if spec and spec.file and spec.file.example and spec.file.example().sha256 == hashes[name]:
                continue
            text = f"./{text}" if text.startswith("-") or is_name(text) else text  # not a flag, nor a stored name
        elif value is None or (spec and value == plain(spec.default)):
            continue
        if name == "file":
            words.append(text)
        elif isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return shlex.join([*words, "--seed", str(run.seed)])


def check_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out: cannot write in {folder}: {error.strerror}. Choose another folder.") from None


def write_folder(run: Run, folder: Path, report: str, *, whole: bool = False) -> None:
    """Replaces an earlier export's files, but never anyone else's. `whole` adds the archive, inputs and all."""
    check_folder(folder)
    tables = [f"{name}.csv" for name in outputs.sizes(run, Output.Kind.TABLE)]
    files = list(outputs.sizes(run, Output.Kind.FILE))
    names = {"result.json", "report.html", *tables, *files, *[ARCHIVE_NAME] * whole}
    mend = f"The run is kept: gima-lab runs export {run.pk} --out ANOTHER_FOLDER"
    if strangers := sorted(name for name in names - _earlier_export(folder) if (folder / name).exists()):
        raise InputError(f"--out: {folder / strangers[0]} is not from an earlier export, so it was left alone. {mend}")

    def contents() -> Iterator[tuple[str, bytes]]:
        yield "result.json", as_json(run).encode()
        yield "report.html", report.encode(errors="replace")
        yield from ((f"{table.name}.csv", as_csv(table)) for table in outputs.tables(run))
        yield from ((name, outputs.file(run, name)) for name in files)
        if whole:
            yield ARCHIVE_NAME, as_archive(run)

    try:
        if not whole and ARCHIVE_NAME in _earlier_export(folder):  # it is not of the run that will be beside it
            (folder / ARCHIVE_NAME).unlink()
        for name, content in contents():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"--out: cannot write in {folder}: {error.strerror}. {mend}") from None


def _earlier_export(folder: Path) -> set[str]:
    try:
        earlier = json.loads((folder / "result.json").read_bytes())
        return {
            "result.json",
            "report.html",
            *(f"{name}.csv" for name in earlier["tables"]),
            *earlier["files"],
            *[ARCHIVE_NAME] * is_archive(folder / ARCHIVE_NAME),
        }
    except (OSError, ValueError, KeyError, TypeError):
        return set()
