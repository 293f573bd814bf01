"""Write a run to a folder. It replaces an earlier export's files, but never anyone else's."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.errors import InputError
from workbench.models import Output, Run
from workbench.runs import export, outputs
from workbench.runs.archive import ARCHIVE_NAME, as_archive, is_archive

FIGURES = "figures"
_MANIFEST = ".exported.json"  # the hash of each file that was written here

Contents = Mapping[str, Iterable[bytes]]  # by path in the folder


def check_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out: cannot write in {folder}: {error.strerror}. Choose another folder.") from None


def write_folder(run: Run, folder: Path, drawn: Contents, *, whole: bool = False) -> None:
    """`drawn` holds the report and the figures. `whole` adds the archive, inputs and all."""
    check_folder(folder)
    contents = {"result.json": map(str.encode, export.json_parts(run)), **drawn}
    contents |= {f"{name}.csv": export.csv_parts(run, name) for name in outputs.sizes(run, Output.Kind.TABLE)}
    contents |= {name: [outputs.file(run, name)] for name in outputs.sizes(run, Output.Kind.FILE)}
    contents |= {ARCHIVE_NAME: map(as_archive, [run])} if whole else {}
    mend = f"The run is kept: gima-lab runs export {run.pk} --out ANOTHER_FOLDER"
    try:
        ours = _earlier_export(folder)
        if strangers := sorted(name for name in contents.keys() - ours if (folder / name).exists()):
            raise InputError(
                f"--out: {folder / strangers[0]} is not from an earlier export, so it was left alone. {mend}"
            )
        given = set(run.files.values_list("content", flat=True))
        for name in ours.keys() - contents.keys():
            if _hash(folder / name) != ours[name]:  # edited, and so theirs now
                del ours[name]
            elif ours[name] not in given:  # this run's own input stays
                (folder / name).unlink()
                del ours[name]
        _write(folder, contents, ours)
    except OSError as error:
        raise InputError(f"--out: cannot write in {folder}: {error.strerror}. {mend}") from None


def _write(folder: Path, contents: Contents, kept: dict[str, str]) -> None:
    # The names are claimed first, so that an export that is cut short can be made again.
    (folder / _MANIFEST).write_text(json.dumps(kept | dict.fromkeys(contents, "")))
    for name, parts in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("wb") as stream:
            stream.writelines(parts)
    (folder / _MANIFEST).write_text(json.dumps(kept | {name: _hash(folder / name) for name in contents}))
    with suppress(OSError):
        (folder / FIGURES).rmdir()  # if it is empty


def _hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _earlier_export(folder: Path) -> dict[str, str]:
    """The files of it that are still there, with the hashes that they had."""
    try:
        if (folder / _MANIFEST).exists():
            listed = dict(json.loads((folder / _MANIFEST).read_bytes()))
        else:  # as 0.1.0 left it
            earlier = json.loads((folder / "result.json").read_bytes())
            names = ["result.json", "report.html", *(f"{name}.csv" for name in earlier["tables"]), *earlier["files"]]
            listed = dict.fromkeys(names + [ARCHIVE_NAME] * is_archive(folder / ARCHIVE_NAME))
        inside = [name for name in listed if Path(name).parent in (Path(), Path(FIGURES))]
        return {name: listed[name] or _hash(folder / name) for name in inside if (folder / name).is_file()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
