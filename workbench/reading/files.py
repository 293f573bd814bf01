"""A file's bytes, the limits on them, and their text."""

import codecs
import hashlib
import os
import re
from dataclasses import dataclass, field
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

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # begins like UTF-16's, so it comes first
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x1f\x8b": "compressed",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class InputFile:
    name: str
    content: bytes = field(repr=False)

    def __post_init__(self) -> None:
        # A name is shown and stored, so it must not carry undecodable or control characters.
        object.__setattr__(self, "name", "".join(c if c.isprintable() else "_" for c in self.name)[-255:])
        check_size(self.name, len(self.content))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @classmethod
    def from_path(cls, path: str | os.PathLike[str]) -> "InputFile":
        location = Path(path).expanduser()
        try:
            check_size(location.name, location.stat().st_size)
            with location.open("rb") as stream:
                return cls(location.name, stream.read(MAX_BYTES + 1))  # a pipe has no size to check
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def check_size(name: str, size: int) -> None:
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
    if any(text.find("\n", end - MAX_LINE, end) < 0 for end in range(MAX_LINE, len(text), MAX_LINE)):
        raise InputError(f"{name} has a line of over {MAX_LINE:,} characters. Give each row its own line.")


def decode(file: InputFile, notes: list[str]) -> str:
    """The file's text, with LF line ends."""
    mend = "Save it as xlsx, or as CSV or text in UTF-8."
    for start, kind in _OTHER_FORMATS.items():
        if file.content.startswith(start):
            raise InputError(f"{file.name} is {kind}. {mend}")
    encoding = _declared_encoding(file.content)
    try:
        text = file.content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise InputError(f"{file.name} has damaged text at byte {error.start:,}. {mend}") from None
        try:
            text = file.content.decode("cp1252")
        except UnicodeDecodeError:
            raise InputError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. {mend}") from None
        notes.append(f"{file.name} is not UTF-8, so it was read as Windows-1252.")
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


def _declared_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows as a zero in every other byte.
    even, odd = content[0:2000:2], content[1:2000:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    return None
