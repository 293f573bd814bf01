"""A backup is one SQLite file, whichever database it was taken from. It can be restored into either."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

from workbench.errors import InputError
from workbench.models import Run, Step

_FILE = "file"  # the alias of the backup's connection
_NAME = "gima-lab.sqlite3"
_NOT_KEPT = ("sessions", "axes")  # a backup must not let its reader sign in, and a restore signs nobody out
_FENCE = 1_000_000  # added to a restored step's attempt, so that no worker from before still holds it


def _models(kept: bool = True) -> list[type[models.Model]]:
    found = [own for own in apps.get_models(include_auto_created=True) if own._meta.managed and not own._meta.proxy]
    ours = [own for own in found if (own._meta.app_label not in _NOT_KEPT) == kept]
    return sorted(ours, key=lambda own: own is not Run)  # workers lock a run's row first, too


def is_in_use() -> bool:
    """Whatever people store has an account as its owner."""
    return User.objects.exists()


def is_the_database(path: Path) -> bool:
    return connection.vendor == "sqlite" and path.samefile(connection.settings_dict["NAME"])


def back_up(target: Path) -> None:
    """Of one moment, while work goes on. The file appears only once it is whole."""
    try:
        _back_up(target)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot write {target}: {getattr(error, 'strerror', error)}. Choose another place.") from None


def _back_up(target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        path = Path(folder, _NAME)
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            connection.connection.execute("VACUUM INTO ?", [str(path)])
        else:
            _migrate(path)
            with _opened(path), transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                _copy(DEFAULT_DB_ALIAS, _FILE)
        with closing(sqlite3.connect(path, isolation_level=None)) as file:
            file.executescript("PRAGMA journal_mode=DELETE; PRAGMA secure_delete=ON")
            for model in _models(kept=False):
                file.execute(f'DELETE FROM "{model._meta.db_table}"')
        path.chmod(0o600)
        path.replace(target)


@contextmanager
def checked(source: Path) -> Iterator[Path]:
    """A copy of a backup, or of any release's SQLite database, that is whole and has this release's tables."""
    if not source.is_file():
        raise InputError(f"There is no file {source}. Make one with: gima-lab backup FILE")
    with tempfile.TemporaryDirectory(prefix="gima-lab-restore-") as folder:
        path = Path(folder, _NAME)
        for ending in ("", "-wal"):  # a database that was not closed has its latest rows beside it
            if Path(f"{source}{ending}").exists():
                shutil.copyfile(f"{source}{ending}", f"{path}{ending}")
        try:
            with closing(sqlite3.connect(path)) as file:
                file.execute(f"SELECT count(*) FROM {Run._meta.db_table}")
                if (verdict := file.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        except sqlite3.DatabaseError as error:
            raise InputError(f"{source} is not a whole backup of GIMA Lab ({error}). Nothing was changed.") from None
        _migrate(path)
        yield path


def restore(path: Path) -> None:
    """In one transaction, so that pages and workers see all of the old or all of the new. `path` is from `checked`."""
    with _opened(path), transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            tables = (connection.ops.quote_name(model._meta.db_table) for model in _models())
            cursor.execute(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
        _copy(_FILE, DEFAULT_DB_ALIAS)
        for statement in connection.ops.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)
        Step.objects.filter(state=Step.State.RUNNING).update(state=Step.State.WAITING)
        Step.objects.update(attempt=models.F("attempt") + _FENCE)


def _migrate(path: Path) -> None:
    """In a process whose own database this is, since migrations' code may take it for granted."""
    changes = {
        "GIMA_LAB_HOME": str(path.parent),
        "DATABASE_URL": "",
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
    }
    command = [sys.executable, "-P", "-c", "from config.cli import main; main()", "runs", "list", "--limit", "1"]
    done = subprocess.run(command, env=os.environ | changes, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2].removeprefix("CommandError: ")
        raise InputError(f"Nothing was changed, since the backup could not be prepared. {reason}")


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    from django.db.backends.sqlite3.base import DatabaseWrapper

    own = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    connections[_FILE] = DatabaseWrapper(connections.configure_settings(own)[DEFAULT_DB_ALIAS], _FILE)
    try:
        with transaction.atomic(_FILE):
            yield
    finally:
        connections[_FILE].close()
        del connections[_FILE]


def _copy(source: str, target: str) -> None:
    """Every row as it is, with its number and its times. Both databases check references only at the commit."""
    into = connections[target]
    quote = into.ops.quote_name
    with into.cursor() as cursor:
        for model in _models():
            cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")
        for model in _models():
            fields = model._meta.local_concrete_fields
            size = 4 if any(isinstance(own, models.BinaryField) for own in fields) else 2_000  # a file may be 200 MB
            found = model._base_manager.using(source).order_by("pk").values_list(*(own.attname for own in fields))
            columns, blanks = ", ".join(quote(own.column) for own in fields), ", ".join(["%s"] * len(fields))
            rows = found.iterator(size)
            while batch := list(islice(rows, size)):
                cursor.executemany(
                    f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({blanks})",
                    [
                        [own.get_db_prep_save(value, into) for own, value in zip(fields, row, strict=True)]
                        for row in batch
                    ],
                )
