"""Every experiment, as someone who never opens a terminal meets it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import assert_drawn, flags_in
from workbench.models import Run
from workbench.plugins.registry import registry
from workbench.runs import lifecycle

NAMES = [name for name in registry().experiments if not name.startswith(("demo.", "bandit.", "diffusion."))]
LONG = {"controllability.recover", "controllability.stress", "controllability.brain"}


@pytest.mark.parametrize("family", dict.fromkeys(name.partition(".")[0] for name in NAMES))
def test_a_form_runs_untouched_and_runs_again_and_no_page_shows_a_flag(shell, page, subtests, thorough, family):
    """Without --thorough, a long run is cancelled once a chunk is done, and only a quick one is finished twice."""
    page.set_default_timeout(240_000)
    expect.set_options(timeout=240_000)
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(shell.serve("--threads", 2)[1])
    home = page.url

    def run():
        expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")
        assert (page.locator(".problem, .marked").count(), flags_in(page.content())) == (0, [])
        page.get_by_role("button", name="Run", exact=True).click()

    def cancel():
        page.wait_for_url(re.compile(r"/runs/\d+/$"))
        lifecycle.stop(Run.objects.first().pk, "cancelled")

    def finished():
        expect(page.locator(".heading .state")).to_have_text(re.compile("done|failed"))
        page.wait_for_load_state()
        assert (page.locator(".heading .state").inner_text(), flags_in(page.content())) == ("done", [])
        if page.locator("canvas").count():
            assert_drawn(page)
        return Run.objects.first().digest

    for name in (name for name in NAMES if name.startswith(f"{family}.")):
        with subtests.test(name):
            page.goto(f"{home}experiments/{name}/")
            run()
            if name in LONG and not thorough:
                expect(page.get_by_role("status")).to_have_text(re.compile(r"^[1-9]\d* of"))
                page.get_by_role("button", name="Cancel").click()
                page.get_by_role("button", name="Retry").wait_for()
            else:
                finished()
            first = Run.objects.first()
            page.get_by_role("link", name="Run again with changes").click()
            run()
            if thorough or (first.state == "done" and first.seconds < 1):
                assert finished() == first.digest
            else:
                cancel()
            again = Run.objects.first()
            assert (again.pk, again.params, bytes(again.inputs)) == (first.pk + 1, first.params, bytes(first.inputs))
