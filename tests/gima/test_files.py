import numpy as np
import pandas as pd
import pytest

import gima
from workbench import InputError, InputFile

HEADER = "goal,from,perception-E,perception-L,conceptual-E,conceptual-L,regulation-E,regulation-L,procedural,deed"
ROWS = ["read,all,P,P,p,p,N,N,n,n", "resolve,all,0,0,0,0,P,p,0,0", "click,all,0,0,0,0,0,0,0.45,P"]


def values(*lines, **options):
    influence = gima.read_influence(InputFile("matrices.csv", "\n".join(lines).encode()), **options)
    return gima.Simulator(influence=influence).influence_values


def test_symbols_take_the_sets_values():
    assert values(HEADER, *ROWS)[0, 7].tolist() == [0.2, 0.2, 0.1, 0.1, -0.2, -0.2, -0.1, 0]
    assert values(HEADER, *ROWS, symbol_values=(0.4, 0.3, -0.5, -0.6))[0, 0].tolist()[1:] == [
        0.4,
        0.3,
        0.3,
        -0.6,
        -0.6,
        -0.5,
        -0.5,
    ]


def test_a_listed_row_overrides_the_row_for_all():
    matrices = values(HEADER, "Reading,Conceptual Entitative,1,0,–,0,0,0,0,-1", *ROWS)
    assert matrices[0, 2].tolist() == [1, 0, 0, 0, 0, 0, 0, -1]
    assert matrices[0, 3, 0] == 0.2


def test_columns_and_rows_may_come_in_any_order():
    matrices = np.random.default_rng(1).uniform(-1, 1, (3, 8, 8))
    simulator = gima.Simulator(influence=gima.Influence(dict(zip(["read", "resolve", "click"], matrices, strict=True))))
    shuffled = gima.simulate(simulator=simulator).table("influence").iloc[::-1, ::-1]
    read_back = gima.Simulator(influence=gima.read_influence(shuffled))
    np.testing.assert_array_equal(read_back.influence_values, matrices * (1 - np.eye(8)))


def test_semicolons_and_decimal_commas():
    lines = [line.replace(",", ";").replace(".", ",") for line in (HEADER, *ROWS)]
    np.testing.assert_array_equal(values(*lines), values(HEADER, *ROWS))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([line.rpartition(",")[0] for line in (HEADER, *ROWS)], "wrong shape: no column for deed"),
        ([f"{HEADER},episodic-E", *(f"{row},0" for row in ROWS)], "wrong shape: this simulation has no episodic-E"),
        ([HEADER, *ROWS[:2]], "wrong shape: the goal 'click' lacks 8 rows"),
        ([HEADER, *ROWS, "read,all,0,0,0,0,0,0,0,0"], "row 5: the goal 'read' already has a row"),
        ([HEADER, *ROWS, "dream,all,0,0,0,0,0,0,0,0"], "row 5: 'dream' is not a goal"),
        ([HEADER, *ROWS, "read,episodic,0,0,0,0,0,0,0,0"], "row 5: 'episodic' is not one of"),
        ([HEADER, *ROWS, "read,deed,0,Q,0,0,0,0,0,-"], "row 5: the perception-L 'Q' is not a number"),
        ([HEADER, *ROWS, "read,deed,0,20,0,0,0,0,0,-"], "from deed to perception-L is 20.0"),
        ([HEADER, *ROWS, "read,deed,0,0,0"], "from deed to conceptual-L is empty"),
        (["0,0,0", "0,0,0", "0,0,0"], "It needs the columns goal, from, perception-E"),
    ],
)
def test_a_wrong_matrix_is_refused_with_its_cause(lines, message):
    with pytest.raises(InputError, match=message):
        values(*lines)


def test_the_example_exam_has_the_papers_lengths():
    assert [len(text.split()) for text in gima.PAPER_STATEMENTS] == [20, 18, 17, 17, 19, 19, 19, 19, 19, 19]


def test_numbers_are_not_taken_for_one_word_statements():
    with pytest.raises(InputError, match="holds numbers"):
        gima.read_statements(InputFile("exam.txt", b"20\n18\n17\n"))


@pytest.mark.slow
def test_a_real_exam_gives_one_result_in_every_form(cli, reference_data, tmp_path):
    original = reference_data / "gima" / "true_false_exam.csv"
    frame = pd.read_csv(original)
    frame.to_csv(tmp_path / "semicolons.csv", sep=";", index=False, encoding="cp1252")
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    frame.to_json(tmp_path / "records.json", orient="records")
    for name in ("lines.txt", "lines.csv"):
        (tmp_path / name).write_text("\n".join(frame.statement), encoding="utf-8")
    expected = cli.json("gima", "exam", original)
    assert [row["words"] for row in expected["tables"]["statements"]] == [len(text.split()) for text in frame.statement]
    for path in tmp_path.iterdir():
        run = cli.json("gima", "exam", path)
        assert (run["summary"], run["tables"]) == (expected["summary"], expected["tables"]), path.name
