"""A model in one file, as a user would bring it."""

import hashlib
import os

from playwright.sync_api import expect

from tests.settings import PLUG_IN_FILES
from tests.support import assert_drawn
from tests.workbench.inference.models import DIFFUSION
from workbench import inference as inf
from workbench.models import Step

BANDIT_FILE, DIFFUSION_FILE = PLUG_IN_FILES


def test_a_file_gives_commands_and_broken_ones_say_why(fresh_shell, tmp_path):
    (broken := tmp_path / "broken.py").write_text("import workbench\nworkbench.nothing\n")
    (empty := tmp_path / "empty.py").write_text("")
    fresh_shell.env["GIMA_LAB_PLUGINS"] = str(BANDIT_FILE)
    run = fresh_shell.json("bandit", "simulate", "--participants", 1, "--out", "study")
    assert run["versions"]["bandit.py"] == hashlib.sha256(BANDIT_FILE.read_bytes()).hexdigest()[:12]
    paths = os.pathsep.join(map(str, [broken, empty, tmp_path / "absent.py", BANDIT_FILE]))
    done = fresh_shell.run("bandit", "fit", "study/trials.csv", "--models", "slow", GIMA_LAB_PLUGINS=paths)
    assert (done.returncode, "In 1 participant, slow has beta" in done.stdout) == (0, True)
    assert all(text in done.stderr for text in ("(line 2)", "must define `family`", "FileNotFoundError"))
    refused = fresh_shell.run("broken", "fit", GIMA_LAB_PLUGINS=paths)
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)


def test_a_queued_fit_has_a_chunk_for_each_person_and_equals_the_notebooks(cli, drain, tmp_path):
    trials = inf.simulate(DIFFUSION["biased"], 3)
    trials.to_csv(path := tmp_path / "trials.csv", index=False)
    run = cli.json("diffusion", "fit", path, "--models", "unbiased", "--queue")
    assert sum(step.kind == Step.Kind.COMPUTE for step in drain()) == 3
    fits = cli.json("runs", "show", run["id"])["tables"]["fits"]
    assert [row["log_evidence"] for row in fits] == inf.fit(trials, DIFFUSION["unbiased"]).log_evidence.tolist()


def test_a_notebook_can_import_a_file_whose_kernels_the_command_compiled(fresh_shell):
    assert fresh_shell.json("diffusion", "simulate", GIMA_LAB_PLUGINS=str(DIFFUSION_FILE))["state"] == "done"
    code = "import diffusion; print(len(diffusion.inf.simulate(diffusion.biased, 1)))"
    done = fresh_shell.run("shell", "--no-imports", "-c", code, PYTHONPATH=str(DIFFUSION_FILE.parent))
    assert (done.stdout, done.stderr) == ("300\n", "")


def test_the_pages_offer_sliders_and_draw_every_example(shell, page):
    expect.set_options(timeout=120_000)
    page.goto(shell.serve(GIMA_LAB_PLUGINS=str(DIFFUSION_FILE))[1])
    home = page.url
    page.goto(f"{home}experiments/diffusion.simulate/")
    expect(page.locator("#preview")).to_contain_text("Simulated 6,000 trials")
    page.get_by_label("Delay (s), slider").fill("0.8")
    page.get_by_label("Drift (per s), slider").fill("0")
    expect(page.locator("#preview")).to_contain_text("rt 1.")
    page.set_viewport_size({"width": 375, "height": 800})
    for name in ("fit", "compare", "recover", "check"):
        page.goto(home)
        page.locator(f'form[action="/experiments/diffusion.{name}/example/"] button').click()
        expect(page.locator(".heading .state")).to_have_text("done")
        page.wait_for_load_state()
        assert_drawn(page)
