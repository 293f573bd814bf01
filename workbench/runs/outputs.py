"""Store a result's tables, charts and files, and read them back."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from typing import Any

from workbench.models import Output, Run
from workbench.plugins.results import Result, Table, plain


def encode(result: Result) -> tuple[list[Output], str]:
    """The rows to store, and a digest by which two results can be told apart."""
    digest = hashlib.sha256(_json(plain(result.summary)))
    stored = []

    def add(kind: str, name: str, size: int, data: bytes) -> None:
        stored.append(Output(kind=kind, name=name, size=size, data=zlib.compress(data, 3)))

    for table in result.tables:
        # Captions stay out of the digest: a release may reword one without changing a number.
        columns = _json(table.columns)
        digest.update(table.name.encode() + columns)
        about = _json({"caption": table.caption, "brief": list(table.brief)})
        add(Output.Kind.TABLE, table.name, len(table), about[:-1] + b',"columns":' + columns + b"}")
    for name, content in result.files.items():
        digest.update(name.encode() + content)
        add(Output.Kind.FILE, name, len(content), content)
    add(Output.Kind.CHARTS, "charts", len(result.charts), _json(plain(result.charts)))
    return stored, digest.hexdigest()


def _json(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def _read(run: Run, kind: str, name: str) -> bytes:
    return zlib.decompress(run.outputs.get(kind=kind, name=name).data)


def sizes(run: Run, kind: str) -> dict[str, int]:
    """The names of a run's tables or files, in order, with their rows or bytes."""
    return dict(run.outputs.filter(kind=kind).values_list("name", "size"))


def table(run: Run, name: str) -> Table:
    return Table(name, **json.loads(_read(run, Output.Kind.TABLE, name)))


def tables(run: Run) -> Iterator[Table]:
    return (table(run, name) for name in sizes(run, Output.Kind.TABLE))


def charts(run: Run) -> list[dict[str, Any]]:
    return list(json.loads(_read(run, Output.Kind.CHARTS, "charts"))) if run.state == Run.State.DONE else []


def file(run: Run, name: str) -> bytes:
    return _read(run, Output.Kind.FILE, name)
