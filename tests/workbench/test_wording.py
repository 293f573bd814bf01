"""A page names fields where a terminal names flags, and offers a file's own values."""

import ast
import re

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.settings import ROOT
from tests.support import as_shown, example, flags_in
from workbench.formatting import in_words
from workbench.headlines import arranged, sentences
from workbench.models import Run
from workbench.plugins.registry import registry
from workbench.web.wording import named_in, worded

IN_WORDS = b"who,stimulus,response,confidence\n" + b"a,0,0,sure\na,1,1,sure\na,0,1,guess\na,1,0,maybe\n" * 10


@pytest.mark.parametrize(
    ("message", "on_a_page"),
    [
        ("--save: you already have 'a'. Or give --replace.", "“Save”: you already have 'a'. Or tick “Replace”."),
        ("Give --decimal point or --decimal comma.", "Set “Decimal” to point or comma."),
        ("Give --rt-unit, or --missing if so.", "Give “RT unit”, or “Missing” if so."),
        ("Give --no-screen. --no-refine does.", "Untick “Screen”. “Refine” unticked does."),
        ("MY FILE.csv and A-FILE: give --seed 2.", "MY FILE.csv and A-FILE: set “Seed” to 2."),
        ("Leave out --no-screen.", "Tick “Screen”."),
        ("Use it with --calibration pilot.", "Use it with “Calibration” set to pilot."),
        ("No FILE was given. Give FILE or --exam.", "No file was given. Give “File” or “Exam”."),
        ("The others' '--save' in --save.csv, a--save, --mine", "The others' '--save' in --save.csv, a--save, --mine"),
    ],
)
def test_a_message_is_worded_for_a_page(message, on_a_page):
    assert worded(message, "gima.calibrate") == on_a_page


@pytest.mark.parametrize("app", settings.GIMA_LAB_FAMILIES)
def test_every_flag_in_a_familys_messages_is_one_that_a_page_can_word(app):
    """Also in those that no test provokes."""
    name = __import__(f"{app}.experiments").experiments.family.experiments[0].name
    for path in (ROOT / app).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        flags = {flag for text in texts for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", str(text))}
        assert {flag for flag in flags if worded(flag, name) == flag} == set(), path


def test_only_an_experiments_own_parameters_are_marked():
    assert named_in("Give --no-screen, or --exam, or FILE", "gima.calibrate") == ["screen", "file"]


def test_names_in_words():
    names = ["mean_trial_ms", "min_d_prime", "d_prime", "m_ratio_sd", "sdt", "words_per_s"]
    assert list(map(in_words, names)) == ["Mean trial (ms)", "Min d′", "d′", "M-ratio SD", "Sdt", "Words per s"]


def test_a_long_headline_gives_its_rest_to_the_notes():
    assert sentences("J. Doe's 'Hi. There' is 0.5. 3 are. lower. X") == [
        "J. Doe's 'Hi. There' is 0.5.",
        "3 are. lower.",
        "X",
    ]
    assert arranged("A a. B b. C c.", ["N.", "Warning: w."]) == ("A a. B b.", ["Warning: w.", "C c.", "N."])


def test_no_form_or_list_shows_a_flag(client, user):
    addresses = ["/", "/sittings/", "/admin/workbench/run/add/"]
    addresses += [f"/experiments/{name}/" for name in registry().experiments]
    for address in addresses + [f"/sittings/open/{name}/" for name in registry().tasks]:
        assert flags_in(client.get(address).text) == [], address


@pytest.mark.parametrize("address", ["/experiments/sdt.metad/", "/admin/workbench/run/add/?experiment=sdt.metad"])
def test_an_error_opens_and_marks_its_field_and_offers_the_files_values(client, user, address):
    response = client.post(address, {"file": SimpleUploadedFile("mine.csv", IN_WORDS)})
    form = response.context["form"]
    assert ("Give “Confidence order” with all" in response.text, flags_in(response.text)) == (True, [])
    assert [group["name"] for group in form.groups() if group["open"] and group["name"]] == ["Reading the file"]
    assert form.hints()["marked"] == ["confidence_order"]
    assert form.picks()["confidence_order"] == ["guess", "maybe", "sure"]
    assert form.picks()["by"] == form.picks()["participant_column"] == ["who", "stimulus", "response", "confidence"]
    assert client.post(address, as_shown(response) | {"confidence_order": "guess,maybe,sure"}).status_code == 302


def test_a_run_that_was_refused_reopens_with_its_field_marked(client, user, cli):
    run_id = cli.json("gima", "exam", "--queue", "--user", user.username)["id"]
    Run.objects.update(state="failed", error="Lower --deeds.")
    for address in (
        "/",
        "/runs/",
        f"/runs/{run_id}/",
        "/admin/workbench/run/",
        f"/admin/workbench/run/{run_id}/change/",
    ):
        assert "Lower “Deeds”." in client.get(address).text
    assert client.get(f"/experiments/gima.exam/?from={run_id}").context["form"].hints()["marked"] == ["deeds"]


def test_a_step_carries_the_file_and_settings_and_opens_the_form_if_it_cannot_run(client, user, drain):
    def step(run, number=0):
        return client.post(f"/runs/{run.pk}/next/{number}/", follow=True).context

    words = {"1": "guess", "2": "maybe", "3": "sure", "4": "sure"}
    content = re.sub(r"(?m),([1-4])$", lambda rating: f",{words[rating[1]]}", example("sdt.metad", 1_201))
    given = {
        "file": SimpleUploadedFile("mine.csv", content.replace("participant", "who").encode()),
        "confidence_order": "guess,maybe,sure",
    }
    client.post("/experiments/sdt.metad/", given | {"participant_column": "who"})
    drain()
    first = Run.objects.get()
    second = step(first)["run"]
    assert (second.experiment, second.files.get().content) == ("sdt.hmetad", first.files.get().content)
    assert (second.params["confidence_order"], second.params["participant_column"]) == (
        ["guess", "maybe", "sure"],
        "who",
    )
    assert (first.params["criterion"], second.params["criterion"]) == ("relative", "absolute")  # each its own default

    Run.objects.all().delete()
    client.post("/experiments/gima.calibrate/example/")
    drain()
    saved = step(unsaved := Run.objects.get())["run"]
    drain()
    assert step(saved)["run"].params["calibration"] == "example"
    taken = step(unsaved)
    assert taken["problem"].startswith("“Save”: you already have 'example'")
    assert (taken["form"]["model"].value(), taken["form"].hints()["marked"]) == ("items", ["save", "replace"])
