import pytest
from django.contrib.auth.models import User

import gima
from gima.models import Exam, Goal, InfluenceSet, InternalAction, Subject
from tests.gima.test_files import HEADER, ROWS
from workbench.accounts import local_user
from workbench.models import Run
from workbench.plugins.registry import registry
from workbench.runs.crew import run_inline
from workbench.runs.submission import prepare, submit


def means(run):
    return [row["mean_cycles"] for row in run["tables"]["rounds"]]


def test_a_new_database_holds_the_architecture_and_the_papers_set_up(db):
    assert [InternalAction.objects.filter(layer=layer).count() for layer in (1, 2, 3)] == [4, 8, 6]
    assert InternalAction.exam_architecture() == gima.EXAM_ARCHITECTURE
    assert [(goal.name, goal.count) for goal in Goal.objects.all()] == [("read", None), ("resolve", 1), ("click", 2)]
    assert [s.text for s in Exam.objects.get(name="paper").statements.all()] == list(gima.PAPER_STATEMENTS)
    assert InfluenceSet.objects.get(name="calibrated").matrices["read"][0][:2] == [None, 0.2]


def test_the_command_equals_the_notebook_on_any_number_of_threads(cli):
    study = gima.simulate(subjects=8_000, seed=3)
    for threads in (1, 2):
        run = cli.json("gima", "exam", "--subjects", 8_000, "--seed", 3, "--threads", threads)
        assert run["summary"] == study.summary
        assert run["tables"] == {name: list(table.rows()) for name, table in study._tables.items()}


def test_replicate_equals_the_notebook(cli):
    run = cli.json("gima", "replicate", "--influence", "neutral", "--studies", 2_000, "--threads", 2)
    assert run["summary"] == gima.replicate(gima.NEUTRAL, studies=2_000, threads=1).summary
    assert list(run["tables"]["statistics"][0]) == ["name", "published", "simulated_mean", "simulated_sd", "z"]


def test_every_parameter_reaches_the_simulation(cli):
    flags = "--rounds 2 --subjects 2 --influence neutral --probability-addition 0 --cycle-ms 100"
    run = cli.json("gima", "exam", *flags.split(), "--resolving-action", "Conceptual L", "--deeds", 3)
    assert len(run["tables"]["trials"]) == 40
    assert {row["deed"] for row in run["tables"]["learning"]} == {0.5, None}
    assert {row["deed"] for row in run["tables"]["influence"]} == {0, None}
    for trial in run["tables"]["trials"]:
        actions, resolved = trial["actions"].split(), trial["read_cycles"] + trial["resolve_cycles"]
        assert (actions[resolved - 1], actions[resolved:].count("deed")) == ("conceptual-L", 3)
        assert trial["duration_ms"] == 100 * len(actions)


def test_a_named_subject_carries_on_until_reset_and_each_run_repeats_exactly(cli):
    whole = means(cli.json("gima", "exam", "--subjects", 2))
    first = cli.json("gima", "exam", "--subject", "s1,s2", "--rounds", 4)
    second = cli.json("gima", "exam", "--subject", "s1,s2", "--rounds", 6)
    assert means(first) + means(second) == whole
    before = list(Subject.objects.values())
    assert cli.json("runs", "rerun", second["id"])["tables"] == second["tables"]
    assert list(Subject.objects.values()) == before
    assert cli.json("gima", "exam", "--subject", "s1,s2", "--rounds", 4, "--reset")["tables"] == first["tables"]
    assert Subject.objects.get(name="s1").rounds_taken == 4


def test_names_belong_to_their_owner(cli):
    User.objects.create_user("other")
    mine = cli.json("gima", "exam", "--subject", "s1", "--save-exam", "quiz")
    assert cli.json("gima", "exam", "--subject", "s1", "--user", "other")["tables"] == mine["tables"]
    assert "no exam called 'quiz'" in cli.refusal("gima", "exam", "--exam", "quiz", "--user", "other")


@pytest.mark.parametrize("exists", [False, True])
def test_a_commit_onto_a_subject_that_changed_saves_nothing_and_keeps_the_result(cli, exists):
    if exists:
        cli.json("gima", "exam", "--subject", "s2", "--rounds", 1)
    request = prepare(registry().experiment("gima.exam"), {"subject": ["s1", "s2"]}, local_user())
    slow = submit(request, inline=True)
    cli.json("gima", "exam", "--subject", "s2", "--rounds", 2)
    run_inline([slow], threads=1)
    assert (slow.state, slow.summary["rounds"]) == ("done", 10)
    assert "the subject 's2' changed" in slow.notes[-1]
    assert list(Subject.objects.values_list("name", "rounds_taken")) == [("s2", 2 + exists)]


def test_saved_exams_and_matrices_are_used_by_name_and_never_change_a_past_run(cli, tmp_path):
    (tmp_path / "quiz.txt").write_text("Two and two make four.\nFish, as a rule, can fly.\n")
    (tmp_path / "mine.csv").write_text("\n".join([HEADER, *ROWS]))
    files = (tmp_path / "quiz.txt", "--influence", tmp_path / "mine.csv", "--symbols", "0.3,0.1,-0.1,-0.5")
    saved = cli.json("gima", "exam", *files, "--save-exam", "quiz", "--save-influence", "mine")
    assert InfluenceSet.objects.get(name="mine").matrices["read"][0][:3] == [None, "P", "p"]
    by_name = cli.json("gima", "exam", "--exam", "quiz", "--influence", "mine")
    assert by_name["tables"] == saved["tables"]

    assert "--replace" in cli.refusal("gima", "exam", "--save-exam", "quiz")
    cli.json("gima", "exam", "--save-exam", "quiz", "--save-influence", "mine", "--replace")
    assert Exam.objects.get(name="quiz").statements.count() == 10
    assert cli.json("runs", "rerun", by_name["id"])["tables"] == saved["tables"]


def test_an_exported_influence_table_is_valid_input(cli, tmp_path):
    first = cli.json("gima", "exam", "--out", tmp_path)
    assert cli.json("gima", "exam", "--influence", tmp_path / "influence.csv")["tables"] == first["tables"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.txt", "empty.txt is empty"),
        ("absent.csv", "Cannot read absent.csv"),
        ("--influence empty.txt", "empty.txt is empty"),
        ("--influence calibratd", "Did you mean calibrated?"),
        ("--resolving-action self-monitoring-E", "'resolve' can never be met"),
        ("--deeds 0", "--deeds 0: input should be greater than or equal to 1"),
        ("--subjects 100000000", "over the limit of 180,000,000,000"),
        ("--rounds 1000 --deeds 10000", "over the limit of 20,000,000"),
        ("--probability-addition nan", "--probability-addition nan"),
        ("--symbols -0.1,0.2", "--symbols -0.1,0.2: list should have at least 4 items"),
        ("--subject 100", "give --subjects 100"),
        ("--subject s1 --subjects 3", "Make them agree"),
        ("--subject s1,s1", "twice"),
        ("--save-influence neutral --replace", "built in"),
        ("--seed -1", "--seed must be from 0"),
        ("--threads 0", "--threads must be from 1"),
        ("--out empty.txt", "--out: cannot write"),
        ("--user nobody", "no such account"),
    ],
)
def test_bad_input_is_refused_before_a_run_is_recorded(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    assert message in cli.refusal("gima", "exam", *arguments.split())
    assert not Run.objects.exists()
