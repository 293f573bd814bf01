import sqlite3
import time
import uuid
from contextlib import closing

import pytest
from django.apps import apps

from tests.support import Shell, wait_for
from tests.workbench.test_workers import sql
from workbench.models import Run


def everything():
    kept = [own for own in apps.get_models(include_auto_created=True) if own._meta.app_label != "sessions"]
    rows = {own: list(own._base_manager.order_by("pk").values_list()) for own in kept}
    return {own: [[bytes(v) if isinstance(v, memoryview) else v for v in row] for row in rows[own]] for own in kept}


def test_a_restore_brings_back_every_row_and_keeps_what_it_replaces(cli, client, user, tmp_path):
    cli.json("gima", "exam", "--subject", "s1", "--save-exam", "mine", "--user", user.username)
    cli.json("demo", "coin", "--flips", 2_500, "--sweep", "seed=1,2")
    cli.json("demo", "fit")
    cli.json("gima", "sitting", "open")
    before = everything()
    cli.text("backup", path := tmp_path / "backup.sqlite3")
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("SELECT count(*) FROM django_session").fetchone() == (0,)
    assert (client.session.session_key.encode() in path.read_bytes(), path.stat().st_mode & 0o077) == (False, 0)
    assert "is there already" in cli.refusal("backup", path)

    Run.objects.all().delete()
    later = cli.json("demo", "pi")
    assert "in use, with 1 run" in cli.refusal("restore", path)
    kept = cli.text("restore", path, "--replace").partition("kept in ")[2].splitlines()[0].removesuffix(".")
    assert everything() == before
    assert client.get("/runs/").context["user"] == user
    assert cli.json("demo", "coin")["id"] > before[Run][-1][0]
    with closing(sqlite3.connect(kept)) as file:
        assert file.execute("SELECT id FROM workbench_run").fetchall() == [(later["id"],)]


def test_what_is_not_a_whole_backup_changes_nothing(cli, tmp_path):
    cli.json("demo", "coin", "--flips", 10_000)
    cli.text("backup", tmp_path)
    (path,) = tmp_path.iterdir()
    whole, before = path.read_bytes(), everything()
    for content in (b"", b"some text" * 99, whole[: len(whole) // 2]):
        path.write_bytes(content)
        assert "is not a whole backup" in cli.refusal("restore", path, "--replace")
    path.write_bytes(whole)
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('gima', '9999_x', '2099-01-01')")
    assert "a later GIMA Lab" in cli.refusal("restore", path, "--replace")
    assert "There is no file" in cli.refusal("restore", tmp_path / "absent", "--replace")
    assert "Cannot write" in cli.refusal("backup", tmp_path / "absent" / "file")
    assert everything() == before


@pytest.mark.servers
@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.thorough)])
def test_both_work_while_a_run_is_being_served(postgres, tmp_path, database):
    lab = Shell(tmp_path)
    if database == "postgres":
        sql(postgres.url(), f"CREATE DATABASE {(name := f'lab_{uuid.uuid4().hex}')}")
        lab.env["DATABASE_URL"] = postgres.url(name)
        assert lab.run("migrate").returncode == 0
    try:
        darts = ("demo", "pi", "--chunks", 12)
        expected = lab.json(*darts)["tables"]
        server = lab.serve("--threads", 1)[0]
        run_id = lab.json(*darts, "--pause", 0.5, "--queue")["id"]
        wait_for(lambda: len(lab.chunk_starts()) > 13)
        for words in (("backup", "copy"), ("restore", "copy", "--replace")):
            assert lab.run(*words).stderr == ""
        wait_for(lambda: time.sleep(1) or "Pi is" in lab.run("runs", "list", "--limit", 1).stdout)
        run = lab.json("runs", "show", run_id)
        assert (run["tables"], run["notes"], server.poll()) == (expected, ["Committed."], None)
        assert "Traceback" not in server.output()
    finally:
        lab.close()
