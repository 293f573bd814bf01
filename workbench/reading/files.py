"""A file's bytes, the limits on them, and their text."""

import codecs
import hashlib
import importlib
import io
import math
import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from workbench.errors import InputError

MAX_BYTES = 200_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 100_000_000  # with the empty ones, which take no room in a file but must still be read
MAX_JSON_VALUES = 30_000_000  # each becomes a Python object
MAX_LINE = 5_000_000
SPARE_ROWS = 100  # room for a title and header, until the rows are counted exactly

# Without --encoding, each with its rank. The library's own first choice can be Windows-1252 for UTF-8, as in "5×3".
_ENCODINGS = {"utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
_GARBLED = 0.2  # the library's own limit on its measure of odd characters
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
}
ZIP = b"PK\x03\x04"
COMPRESSED_ENDING = re.compile(r"(?i)\.(gz|bz2|xz)$")
_COMPRESSED = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}  # R uses all three
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class InputFile:
    """A file's name and bytes."""

    name: str
    content: bytes = field(repr=False)
    encoding: str | None = None  # of its text, if that is not UTF-8, UTF-16 or Windows-1252
    keep_case: bool = False  # identifiers that differ only in case are different

    def __post_init__(self) -> None:
        # A name is shown and stored, so it must not carry undecodable or control characters.
        object.__setattr__(self, "name", "".join(c if c.isprintable() else "_" for c in self.name)[-255:])
        check_size(self.name, len(self.content))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @classmethod
    def from_path(cls, path: str | os.PathLike[str], encoding: str | None = None) -> "InputFile":
        """A folder's tables become one zip."""
        location = Path(path).expanduser()
        if os.path.isdir(location):  # noqa: PTH112 - Path's own raises if it may not look
            from workbench.reading.bundles import from_paths

            return replace(from_paths([location]), encoding=encoding)
        try:
            check_size(location.name, location.stat().st_size)
            with location.open("rb") as stream:
                return cls(location.name, stream.read(MAX_BYTES + 1), encoding)  # a pipe has no size to check
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def check_size(name: str, size: int) -> None:
    """Refuse a number of bytes over the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_BYTES // 1_000_000} MB. Split it, or remove unused columns."
        )


def check_shape(name: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} is over the limit of {MAX_ROWS:,} rows. Split it.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} is over the limit of {MAX_COLUMNS:,} columns. Remove the unused ones.")
    if max(cells, rows * columns) > MAX_CELLS:
        raise InputError(f"{name} is over the limit of {MAX_CELLS:,} cells, empty or not. Remove unused columns.")


def check_lines(name: str, text: str) -> None:
    """Refuse text with a line over the limit."""
    if any(text.find("\n", end - MAX_LINE, end) < 0 for end in range(MAX_LINE, len(text), MAX_LINE)):
        raise InputError(f"{name} has a line of over {MAX_LINE:,} characters. Give each row its own line.")


def unpacked(file: InputFile) -> InputFile:
    """The file itself, unless it is compressed."""
    module = next((name for start, name in _COMPRESSED.items() if file.content.startswith(start)), None)
    if module is None:
        return file
    try:
        content = importlib.import_module(module).open(io.BytesIO(file.content)).read(MAX_BYTES + 1)
    except MemoryError:
        raise
    except Exception:  # each module has errors of its own
        raise InputError(f"{file.name} is compressed, and damaged or cut short. Compress it again.") from None
    check_size(f"{file.name}, once unpacked,", len(content))
    return replace(file, name=COMPRESSED_ENDING.sub("", file.name), content=content)


def decode(file: InputFile, notes: list[str]) -> str:
    """The file's text, with LF line ends."""
    file, mend = unpacked(file), "Save it as xlsx, or as CSV or text in UTF-8."
    for start, kind in _OTHER_FORMATS.items():
        if file.content.startswith(start):
            raise InputError(f"{file.name} is {kind}. {mend}")
    text = _text(file, notes)
    if _CONTROL.search(text):
        raise InputError(f"{file.name} is not a text file. {mend}")
    # Ctrl-Z ends some files from DOS-era tools.
    text = text.removesuffix("\x1a").replace("\ufeff", "")
    text = re.sub(r"(?<!\r)\r+\n", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
    text = text.replace("\r", "\n")
    if fenced := re.fullmatch(r"\s*```\w*(\n.*\n)```\s*", text, re.DOTALL):  # pasted from Markdown
        text = fenced[1]
    check_shape(file.name, rows=text.count("\n") - SPARE_ROWS)
    return text


def check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}. Give a name such as cp1250, cp1251 or gb18030.") from None
    return name


def _text(file: InputFile, notes: list[str]) -> str:
    from charset_normalizer import from_bytes

    mend = "Save it as xlsx or in UTF-8, or name its encoding with --encoding, such as cp1250, cp1251 or gb18030."
    if file.encoding:
        try:
            return file.content.decode(check_encoding(file.encoding))
        except UnicodeError:
            raise InputError(f"{file.name} is not text in {file.encoding}. {mend}") from None
    readings = from_bytes(file.content, cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    # UTF-16 with no mark is also valid in the other encodings, where every second character is then a zero.
    found = min(readings, key=lambda own: ("\0" in str(own)[:20], _ENCODINGS[own.encoding]), default=None)
    if found is None:
        raise InputError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. {mend}")
    if not found.bom and file.content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{file.name} has damaged text. Save it again, as xlsx or in UTF-8.")
    if found.encoding == "cp1252":
        read = f"{file.name} is not UTF-8, so it was read as Windows-1252"
        notes.append(f"Warning: {read}, in which it looks garbled. {mend}" if found.chaos > _GARBLED else f"{read}.")
    return str(found)
