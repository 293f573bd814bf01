import pytest
from django.contrib.auth.models import User

import gima
from gima.models import Exam, GoalSet, InfluenceSet, Subject
from tests.workbench.test_forms import as_shown
from workbench.models import Run

SYMBOLS = {"strong_positive": 0.3, "weak_positive": 0.1, "weak_negative": -0.1, "strong_negative": -0.4}
ZEROS = {
    f"grid-{goal}-{s}-{t}": "0" for goal in ("read", "resolve", "click") for s in range(8) for t in range(8) if s != t
}


@pytest.fixture
def exam(cli, user):
    return lambda *arguments: cli.json("gima", "exam", "--user", user.username, *arguments)


@pytest.mark.slow
def test_an_exam_is_written_used_and_edited_without_changing_a_past_run(client, cli, exam):
    client.post("/admin/gima/exam/add/", {"name": "quiz", "text": "One two three.\r\n\r\n<script>Four</script> five."})
    run = exam("--exam", "quiz")
    assert [row["words"] for row in run["tables"]["statements"]] == [3, 2]
    address = f"/admin/gima/exam/{Exam.objects.get(name='quiz').pk}/change/"
    opened = client.get(address)
    assert "<script>Four" not in opened.text
    edit = {"name": "quiz", "text": "Other.", "seen": opened.context["adminform"].form["seen"].value()}
    assert client.post(address, edit).status_code == 302
    assert Exam.objects.get(name="quiz").items() == ["Other."]
    assert "changed after you opened it" in client.post(address, edit | {"text": "From a stale page."}).text
    assert cli.json("runs", "show", run["id"]) == run
    assert cli.json("runs", "rerun", run["id"])["tables"] == run["tables"]


def test_a_grid_takes_numbers_and_symbols(client, exam):
    cells = {
        "grid-read-0-1": " P ",
        "grid-read-0-2": "N",
        "grid-read-1-0": "-0,25",
        "grid-click-7-6": "p",
        "grid-read-0-0": "1",
    }
    assert client.post("/admin/gima/influenceset/add/", {"name": "mine"} | SYMBOLS | ZEROS | cells).status_code == 302
    rows = exam("--influence", "mine")["tables"]["influence"]
    assert [rows[0][name] for name in ("perception-E", "perception-L", "conceptual-E")] == [None, 0.3, -0.4]
    assert (rows[1]["perception-E"], rows[23]["procedural"]) == (-0.25, 0.1)
    page = client.get(f"/admin/gima/influenceset/{InfluenceSet.objects.get(name='mine').pk}/change/").text
    assert ('name="grid-read-0-1" value="P"' in page, page.count("<td>–</td>")) == (True, 24)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid-read-0-1": "2"}, "from perception-E to perception-L is 2.0"),
        ({"grid-click-7-6": "Q"}, "from deed to procedural is Q"),
        ({"grid-click-7-6": ""}, "is empty"),
        ({"name": "neutral"}, "That name is taken"),
        ({"name": "a/b.csv"}, "letters, digits"),
    ],
)
def test_a_wrong_grid_is_explained_and_its_edits_are_kept(client, user, change, message):
    page = client.post(
        "/admin/gima/influenceset/add/", {"name": "mine"} | SYMBOLS | ZEROS | {"grid-resolve-2-4": "n"} | change
    ).text
    assert message in page
    assert 'name="grid-resolve-2-4" value="n"' in page


@pytest.mark.parametrize("model", [Exam, InfluenceSet])
def test_what_is_built_in_can_be_copied_but_not_changed(client, user, model):
    User.objects.update(is_staff=True, is_superuser=True)
    base, row = f"/admin/gima/{model._meta.model_name}", model.objects.first()
    assert "Edit a copy" in client.get(f"{base}/{row.pk}/change/").text
    assert [
        client.post(f"{base}/{row.pk}/{action}/", {"post": "yes"}).status_code for action in ("change", "delete")
    ] == [403, 403]
    assert ("The Moon always" if model is Exam else 'name="grid-read-0-1" value="') in client.get(
        f"{base}/add/", {"copy": row.pk}
    ).text


def test_ones_own_exam_can_be_deleted(client, exam):
    exam("--save-exam", "quiz")
    client.post(f"/admin/gima/exam/{Exam.objects.get(name='quiz').pk}/delete/", {"post": "yes"})
    assert not Exam.objects.filter(name="quiz").exists()


def test_a_subject_is_shown_and_reset(client, cli, exam):
    first, second = exam("--subject", "s1"), exam("--subject", "s1")
    subject = Subject.objects.get()
    assert (
        f"<td>{subject.matrices['resolve'][2][4]:.3f}</td>"
        in client.get(f"/admin/gima/subject/{subject.pk}/change/").text
    )
    client.post("/admin/gima/subject/", {"action": "reset", "_selected_action": [subject.pk]})
    assert exam("--subject", "s1")["tables"] == first["tables"]
    assert cli.json("runs", "rerun", second["id"])["tables"] == second["tables"]


def test_stored_names_are_hidden_from_other_accounts(client, cli, user):
    cli.json("gima", "exam", "--subject", "hidden", "--save-exam", "hidden", "--save-influence", "hidden")
    for model in (Exam, InfluenceSet, Subject):
        base, row = f"/admin/gima/{model._meta.model_name}", model.objects.get(name="hidden")
        assert ">hidden<" not in client.get(f"{base}/").text
        assert client.get(f"{base}/{row.pk}/change/").status_code == 302
        client.post(f"{base}/{row.pk}/delete/", {"post": "yes"})
        client.post(f"{base}/", {"action": "reset", "_selected_action": [row.pk]})
        assert model.objects.get(name="hidden").revision == row.revision
    assert "The Moon" not in client.get("/admin/gima/exam/add/", {"copy": Exam.objects.get(name="hidden").pk}).text
    assert ">hidden<" not in client.get("/experiments/gima.exam/").text
    assert client.get("/admin/auth/user/").status_code == 403


def test_the_architecture_is_shown_but_not_changed(client, user):
    assert "self-evaluation-L" in client.get("/admin/gima/internalaction/").text
    assert "one for each word of: perception-E, perception-L" in client.get("/admin/gima/goal/").text
    assert client.get("/admin/gima/goal/add/").status_code == 403


def test_an_exam_takes_lettered_options(client, exam):
    client.post("/admin/gima/exam/add/", {"name": "quiz", "text": "Which is red?\nA) Mars\nB) The Moon\nIce floats."})
    assert Exam.objects.get(name="quiz").items() == [
        gima.Question("Which is red?", ("Mars", "The Moon")),
        "Ice floats.",
    ]
    assert "read_options_cycles" in exam("--exam", "quiz")["tables"]["rounds"][0]


def goal_set(*rows):
    parts = ("name", "targets", "count", "influence")
    cells = {f"rows-{at}-{part}": cell for at, row in enumerate(rows) for part, cell in zip(parts, row, strict=True)}
    return {"name": "mine", "ticked": ["perception-E", "regulation-E", "self-monitoring-E"]} | SYMBOLS | cells


def test_goals_are_written_as_rules(client, exam):
    rows = [("see", "perception", "words", "all: n\r\nperception: P\r\nregulation > self-monitoring: -0,3")]
    client.post("/admin/gima/goalset/add/", goal_set(*rows, ("check", "self-monitoring", "2", "")))
    tables = exam("--goals", "mine")["tables"]
    assert list(tables["influence"][1].values())[-3:] == [0.3, None, -0.3]
    for trial in tables["trials"]:
        assert trial["actions"].split()[trial["see_cycles"] :].count("self-monitoring") == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("see", "deed", "1", ""), "can never be met"),
        (("see", "perception", "often", ""), "needs a count"),
        (("see", "perception", "1", "perception > self-monitoring: P"), "is a forbidden switch"),
        (("see", "perception", "1", "regulaton: P"), "is not a ticked IA"),
        (("see", "perception", "1", "regulation: 3"), "from -1 to 1"),
    ],
)
def test_a_wrong_goal_is_explained_and_kept(client, user, row, message):
    page = client.post("/admin/gima/goalset/add/", goal_set(row)).text
    assert (message in page, f'value="{row[1]}"' in page) == (True, True)


@pytest.mark.slow
def test_an_unchanged_copy_of_a_goal_set_gives_the_same_trials(client, exam):
    form = client.get("/admin/gima/goalset/add/", {"copy": GoalSet.objects.get().pk}).context["adminform"].form
    posted = goal_set(*(row.values() for row in form.initial["rows"]))
    client.post("/admin/gima/goalset/add/", posted | {name: form.initial[name] for name in ("ticked", *SYMBOLS)})
    assert exam("--goals", "mine")["tables"] == exam("--goals", "reflective")["tables"]


def test_the_form_takes_goals_beside_the_defaults_that_they_replace(client, cli, user):
    address = "/experiments/gima.exam/"
    shown = as_shown(client.get(address)) | {"goals-choice": "reflective"}
    assert "takes the place of" in client.post(address, shown | {"deeds": 3}).text
    assert client.post(address, shown).status_code == 302
    assert [Run.objects.get().params[name] for name in ("goals", "influence", "deeds")] == ["reflective", None, None]


def test_saving_only_a_description_leaves_the_statements_as_stored(client, exam, tmp_path):
    lines = ["Which is red?", "A) Mars", "B) Venus", "ANSWER: A"]
    (path := tmp_path / "lines.txt").write_text("\n".join(lines))
    exam(path, "--lines", "--save-exam", "quiz")
    address = f"/admin/gima/exam/{Exam.objects.get(name='quiz').pk}/change/"
    text = client.get(address).context["adminform"].form["text"].value()
    client.post(address, {"name": "quiz", "description": "Planets", "text": text.replace("\n", "\r\n")})
    stored = Exam.objects.get(name="quiz")
    assert (stored.description, stored.items()) == ("Planets", lines)
