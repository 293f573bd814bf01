"""The manual's commands and snippets are run as they are written."""

import re
import shlex

import make_reference
import pytest
from django.conf import settings

from gima.calibration.cycles.example import example_file
from gima.calibration.items.example import example_file as items_file
from tests.metareasoning.test_traces import logs
from tests.settings import PLUG_IN_FILES, ROOT
from tests.support import example

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These have their own tests, or show a server's set-up.
APART = {"running.md", "server.md", "plugins.md"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language, but):
    return [str(page.relative_to(ROOT)) for page in PAGES if page.name not in but and blocks(page, language)]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(PLUG_IN_FILES[0].parent)
    (tmp_path / "my-exam.txt").write_text("The Moon orbits the Earth.\nAll birds can fly.\n")
    (tmp_path / "my-matrices.csv").write_text(blocks(ROOT / "docs" / "files.md", "csv")[0])
    (tmp_path / "my-goals.csv").write_text(blocks(ROOT / "docs" / "files.md", "csv")[1])
    (tmp_path / "my-confidence.csv").write_text(example("sdt.metad", 1_201))
    (tmp_path / "my-trials.csv").write_text(example("controllability.fit", 961))
    (tmp_path / "my-outputs.csv").write_text(example("selection.route", 300))
    logs(12).to_csv(tmp_path / "my-logs.csv", index=False)
    (tmp_path / "my-pilot.csv").write_bytes(items_file().content)
    (tmp_path / "my-times.csv").write_bytes(example_file().content)


def commands(name):
    lines = [shlex.split(line, comments=True) for block in blocks(ROOT / name, "sh") for line in block.splitlines()]
    return [words[1:] for words in lines if words[0] == "gima-lab"]


@pytest.mark.slow
def test_commands_on_a_new_machine(fresh_shell, readers_folder):
    outcomes = [fresh_shell.run(*words) for words in commands("docs/running.md")]
    assert {(done.returncode, done.stderr) for done in outcomes} == {(0, "")}


@pytest.mark.slow
@pytest.mark.parametrize("name", pages_with("sh", APART))
def test_commands(cli, readers_folder, name):
    """In this process, since each new one takes seconds to start."""
    assert {", done after" in cli.text(*words) for words in commands(name)} == {True}


@pytest.mark.slow
@pytest.mark.parametrize("name", pages_with("python", {"plugins.md"}))
def test_snippets(readers_folder, name):
    for block in blocks(ROOT / name, "python"):
        exec(block, names := {})
        used = {getattr(value, "__name__", "").partition(".")[0] for value in names.values()}
        assert used & {"workbench", *settings.GIMA_LAB_FAMILIES}


@pytest.mark.parametrize("name", make_reference.PAGES)
def test_the_reference_is_up_to_date(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == make_reference.PAGES[name]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
