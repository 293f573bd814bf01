"""Several files as one. They travel as a zip, so that a run stores, exports and repeats them like any other file."""

import io
import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from workbench.errors import InputError
from workbench.formatting import natural_order
from workbench.reading.files import COMPRESSED_ENDING, ZIP, InputFile, check_size, unpacked

MAX_FILES = 10_000
_MAX_LOOKED_AT = 100_000
_TEXT = (".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".ndjson")
_TABLES = (*_TEXT, ".xlsx", ".xls", ".parquet", ".sav", ".zsav", ".mat", ".rds", ".rda", ".rdata")
_DOCUMENTS = ("[Content_Types].xml", "xl/workbook.xml", "word/document.xml", "content.xml", "imsmanifest.xml")


def _is_table(name: str) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)
    return not hidden and COMPRESSED_ENDING.sub("", name).lower().endswith(_TABLES)


def bundle(files: Iterable[InputFile], name: str | None = None) -> InputFile:
    """The same files give the same bytes, in any order."""
    kept, size, packed = [], 0, io.BytesIO()
    for file in files:
        kept.append(file)
        check_size(name or "This set of files", size := size + len(file.content))
        _check_count(name or "This set", len(kept))
    if len(kept) == 1 and name is None:
        return kept[0]
    for twice in (own for own, times in Counter(file.name for file in kept).items() if times > 1):
        raise InputError(f"Two files are called {twice}. Give each once, under its own name.")
    with zipfile.ZipFile(packed, "w") as archive:
        for file in sorted(kept, key=lambda file: file.name):
            if not _is_table(file.name):
                raise InputError(f"{file.name}: among several files, each must end in one of {' '.join(_TABLES)}.")
            archive.writestr(zipfile.ZipInfo(file.name), file.content, zipfile.ZIP_DEFLATED, 1)
    return InputFile(f"{name or f'{len(kept)}-files'}.zip", packed.getvalue())


def _check_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{name} is over the limit of {MAX_FILES:,} files. Join them first.")


def from_paths(paths: Sequence[str | os.PathLike[str]]) -> InputFile:
    """Files, and folders with all the tables below them. Each is named by its path from their common folder."""
    given = [Path(os.path.normpath(Path(path).expanduser().absolute())) for path in paths]
    found = [file for path in given for file in (_tables_below(path) if path.is_dir() else [path])]
    if not found:
        raise InputError(f"Found no tables in {', '.join(map(str, paths)) or 'an empty list'}. Check the path.")
    top = Path(os.path.commonpath([file.parent for file in found]))
    named = (InputFile(file.relative_to(top).as_posix(), InputFile.from_path(file).content) for file in found)
    return bundle(named, given[0].name or "folder" if len(given) == 1 and given[0].is_dir() else None)


def _tables_below(folder: Path) -> Iterator[Path]:
    seen = 0
    for inside, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        if (seen := seen + len(folders) + len(names)) > _MAX_LOOKED_AT:
            raise InputError(f"{folder} holds over {_MAX_LOOKED_AT:,} files. Give the folder with the data alone.")
        yield from (Path(inside, name) for name in names if _is_table(name) and Path(inside, name).is_file())


def members(file: InputFile) -> list[InputFile]:
    """The tables in a zip, in the order of their names. There are none in a workbook, or any other file."""
    if not file.content.startswith(ZIP):
        return []
    found, size = [], 0
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            if not set(archive.namelist()).isdisjoint(_DOCUMENTS):
                return []
            parts = [part for part in archive.infolist() if _is_table(part.filename)]
            _check_count(file.name, len(parts))
            check_size(f"{file.name}, once unpacked,", sum(part.file_size for part in parts))
            for part in sorted(parts, key=lambda part: natural_order(part.filename)):
                found.append(unpacked(replace(file, name=part.filename, content=archive.read(part))))
                check_size(f"{file.name}, once unpacked,", size := size + len(found[-1].content))
    except (InputError, MemoryError):
        raise
    except Exception:  # a damaged zip, which the reader of workbooks then names
        return []
    return found


def short_names(files: Sequence[InputFile]) -> list[str]:
    """What tells the files apart: their names, or their paths if two have the same name."""
    paths = [PurePosixPath(file.name).with_suffix("") for file in files]
    names = [path.name for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))
