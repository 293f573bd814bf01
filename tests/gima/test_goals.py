"""Multiple choice, and goals of one's own."""

import pytest

import gima
from gima.models import Subject
from workbench import InputError

QUESTIONS = (gima.Question("Which planet is red?", ("Mars", "The Earth")), "Ice floats on water.")


@pytest.fixture
def written(tmp_path):
    def write(text, name="file.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "Which planet is red?\nA) Mars\nB) The Earth\nANSWER: A\n\nIce floats on water.\n",
        "question,A,B,answer\nWhich planet is red?,Mars,The Earth,A\nIce floats on water.,,,T\n",
        "statement,option 1,option 2\nWhich planet is red?,a. Mars,b. The Earth\nIce floats on water.,,\n",
        "statement,options\nWhich planet is red?,Mars | The Earth\nIce floats on water.,\n",
        "question,correct answer,distractor1\nWhich planet is red?,Mars,The Earth\nIce floats on water.,,\n",
        '[{"text": "Which planet is red?", "choices": ["Mars", "The Earth"]}, {"text": "Ice floats on water."}]',
    ],
)
def test_each_layout_of_options_gives_the_same_questions(written, text):
    assert gima.read_statements(written(text, "file.json" if text[0] == "[" else "file.csv")) == QUESTIONS


def test_an_option_that_looks_missing_is_kept_unless_it_pads_the_row(written):
    path = written("question,A,B,C\nWhich is sodium?,null,K,Na\nWhich is salt?,NaCl,KOH,NA\n")
    first, second = gima.read_statements(path, notes=(notes := []))
    assert (first.options, second.options) == (("null", "K", "Na"), ("NaCl", "KOH"))
    assert any("took 1 cell like NA" in note for note in notes)


def test_a_goals_name_may_have_a_combining_accent(written):
    assert gima.read_goals(written("goal,targets,count,Remarks\ncafe\u0301,deed,1,x\n")).goal_names == ["caf\xe9"]


def test_a_single_option_is_refused(written):
    with pytest.raises(InputError, match="only one option"):
        gima.read_statements(written("statement,options\nWhich planet is red?,Mars\n"))


def test_options_add_a_goal_that_a_plain_statement_skips(cli, written):
    path = written("Which planet is red?\nA) Mars\nB) The Earth\nIce floats on water.\n", "exam.txt")
    run = cli.json("gima", "exam", path, "--save-exam", "quiz")
    for trial in run["tables"]["trials"]:
        options = trial["actions"].split()[trial["read_cycles"] :][: trial["read_options_cycles"]]
        assert sum(action.startswith("perception") for action in options) == (
            3 if trial["statement_number"] == 1 else 0
        )
    assert run["summary"] == gima.simulate(QUESTIONS).summary == cli.json("gima", "exam", "--exam", "quiz")["summary"]


def test_a_subject_keeps_what_it_learned_of_options_through_an_exam_with_none(cli, written):
    cli.json("gima", "exam", written("Which is red?\nA) Mars\nB) Venus\n", "exam.txt"), "--subject", "s1")
    learned = Subject.objects.get().matrices["read_options"]
    cli.json("gima", "exam", "--subject", "s1")
    assert Subject.objects.get().matrices["read_options"] == learned


def test_the_example_shows_the_layer_rules_and_the_reset(cli):
    run = cli.json("gima", "exam", "--goals", "reflective")
    switches = {(row["from_layer"], row["to_layer"]): row for row in run["tables"]["layer_switches"]}
    assert (switches[1, 3]["within_a_trial"], switches[3, 1]["within_a_trial"]) == (0, 0)
    assert switches[3, 1]["on_a_new_statement"] > 100  # of 300
    assert any("illustrative" in note for note in run["notes"])
    assert run["summary"] == gima.simulate(simulator=gima.REFLECTIVE).summary


@pytest.mark.slow
@pytest.mark.parametrize("model", [[], ["--goals", "reflective"]])
def test_a_runs_influence_table_is_a_goals_file(cli, tmp_path, model):
    run = cli.json("gima", "exam", *model, "--out", tmp_path / "out", "--out-tables-only")
    again = cli.json("gima", "exam", "--goals", tmp_path / "out" / "influence.csv", "--save-goals", "mine")
    assert again["tables"] == run["tables"] == cli.json("gima", "exam", "--goals", "mine")["tables"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("goal,targets,count\nsee,dreaming,1\n", "can never be met"),
        ("goal,targets,count\nsee,deed,0\n", "needs a count"),
        ("goal,targets,count\nsee,deed,options\n", "would take no time"),
        ("goal,targets,count\nsee,deed,1\nsee,deed,2\n", "Make them agree"),
        ("goal,targets,count,deed,procedural,episodc\nsee,deed,1,0,0,0\n", "'episodc' is not an IA"),
        ("goal,targets,count,deed,self-planning\nsee,deed,1,0,0\n", "No switch joins layers 1 and 3"),
    ],
)
def test_a_wrong_goals_file_is_explained(written, text, message):
    with pytest.raises(InputError, match=message):
        gima.read_goals(written(text))
