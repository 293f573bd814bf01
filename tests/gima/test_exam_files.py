"""Exams as people type them and as quiz tools export them."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gima
from gima import Question, QuestionPaper
from gima.files.entries import as_question_paper
from gima.files.typed_exams import TypedExam, as_lines
from tests.test_peoples_files import flipped, text, workbook
from workbench import InputError, InputFile

AWKWARD = Path(__file__).parent / "awkward"
RED, ICE = "Which planet is red?", "Why does ice float on water?"
QUIZ = (Question(RED, ["Mars", "The Earth", "Venus"]), Question(ICE, ["It is cold", "It is less dense", "It is solid"]))
KEYS = (("Mars",), ("It is less dense",))
DELTA, SOURCE = "A delta forms where a river slows and drops its load.", "Where does a river begin?"


def read(content, name="exam.txt", **options):
    file = InputFile(name, content.encode() if isinstance(content, str) else content)
    return gima.read_exam(file, notes=(notes := []), **options), [note for note in notes if note.startswith("Warning")]


def typed(number="{n}. ", option="{a}) {text}", right=None, key="", gap="\n", top="", end="", join="\n"):
    blocks = []
    for n, (question, (answer,)) in enumerate(zip(QUIZ, KEYS, strict=True), 1):
        marks = [
            {"n": n, "a": a, "A": a.upper(), "k": k, "text": own}
            for k, (a, own) in enumerate(zip("abc", question.options, strict=True), 1)
        ]
        options = [((right or option) if own["text"] == answer else option).format(**own) for own in marks]
        written = key.format(**next(own for own in marks if own["text"] == answer))
        blocks.append(f"{number.format(n=n)}{question.statement}\n{join.join(options)}\n{written}")
    return top + gap.join(blocks) + end


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize(
    "number",
    [
        "",
        "{n}. ",
        "{n}) ",
        "({n}) ",
        "{n}.\t",
        "{n}.",
        "Q{n}. ",
        "Q{n}: ",
        "Question {n}\n",
        "Question {n}: ",
        "{n} - ",
        "{n}\t",
        "1. ",
        "**{n}.** ",
        "### {n}. ",
    ],
)
@pytest.mark.parametrize(
    "option",
    [
        "{a}) {text}",
        "{A}. {text}",
        "({a}) {text}",
        "\t{a}.\t{text}",
        "{A}: {text}",
        "{A} - {text}",
        "{a}){text}",
        "- {text}",
        "  • {text}",
        "* {text}",
        "o\t{text}",
        "[ ] {text}",
        "- {A}) {text}",
    ],
)
def test_any_numbers_with_any_options(number, option, gap):
    paper, warnings = read(typed(number, option, gap=gap))
    assert (paper.statements, paper.keys, warnings) == (QUIZ, ((), ()), [])


@pytest.mark.parametrize("number", ["", "{n}. "])
@pytest.mark.parametrize(
    "form",
    [
        *(
            {"right": right}
            for right in (
                "*{a}) {text}",
                "{a}) {text} *",
                "{a}) {text}*",
                "{a}) *{text}",
                "{a}) {text} (correct)",
                "{a}) {text} ✓",
                "{a}) **{text}**",
            )
        ),
        *(
            {"key": key + "\n"}
            for key in (
                "ANSWER: {A}",
                "Correct answer: {A}",
                "Ans. {a}",
                "Answer: Option {A}",
                "Answer: {A} (see page 2)",
                "Answer - ({a})",
                "Key: {A}) {text}",
                "Answer: {text}",
                "The correct answer is {A}.",
                "\nAnswer: {A}\nExplanation: It just is.",
                "**Answer:** {A}",
                "ANS: {A}\nPTS: 1",
            )
        ),
        {"option": "- [ ] {text}", "right": "- [x] {text}"},
        {"option": "- {text}", "right": "* {text}"},
        {"option": "{k}) {text}", "key": "Answer: {k}\n"},
        {"join": "   ", "key": "Answer: {A}\n"},
        {"join": "\t", "option": "{A}. {text}", "key": "Answer: {A}\n"},
        {"end": "\nAnswer key\n1. A\n2. B\n"},
        {"end": "\nAnswers: 1-a, 2-b"},
        {"right": "*{a}) {text}", "top": "Science quiz 3\nName: ______  Date: ______\n\n"},
    ],
    ids=str,
)
def test_keys_are_kept_and_not_timed(number, form):
    paper, warnings = read(typed(number, **form))
    assert (paper.statements, paper.keys, warnings) == (QUIZ, KEYS, [])


@pytest.mark.parametrize(
    "content",
    [
        "1. Which planet\nis red?\na) Mars\nb) The\n   Earth\nc) Venus\n\nPart B\n\n2. Why does ice\nfloat on "
        "water?\n\na) It is cold\n\nb) It is less\ndense\n\nc) It is solid\n\nGood luck!",
        f"Instructions:\n1. Use a pen.\n2. Do not talk.\n\n{typed()}",
        typed("Question: ").replace("?\n", "?\nOptions:\n"),
        typed("3.{n} "),
        typed("____ {n}. "),
        typed(option="{k}* {text}").replace("1* ", "i) ").replace("2* ", "ii) ").replace("3* ", "iii) "),
        f"1. {RED}\nA. Mars   C. Venus\nB. The Earth\n2. {ICE}\nA. It is cold\tC. It is solid\nB. It is less dense",
        f"1. {RED} a) Mars b) The Earth c) Venus\n2. {ICE} (a) It is cold (b) It is less dense (c) It is solid",
        f"{RED}\nMars\nThe Earth\nVenus\n\n{ICE}\nIt is cold\nIt is less dense\nIt is solid",
        f"1. {RED}\nMars\nThe Earth\nVenus\n2. {ICE}\nIt is cold\nIt is less dense\nIt is solid",
        f"1. {RED}\n1. Mars\n2. The Earth\n3. Venus\n2. {ICE}\n1. It is cold\n2. It is less dense\n3. It is solid",
        "Which planet\nis red?\nA. Mars\nB. The Earth\nC. Venus\n\nWhy does ice\nfloat on water?\nA. It is "
        "cold\nB. It is less dense\nC. It is solid",
        f"Questions\n\n7. {RED}\n- Mars\n- The Earth\n- Venus\n\n12. {ICE}\n- It is cold\n- It is less dense\n- "
        "It is solid",
    ],
)
def test_wrapped_inline_and_unmarked_layouts(content):
    assert read(content) == (QuestionPaper(QUIZ), [])


@pytest.mark.parametrize(
    "lines",
    [
        ["A. Lincoln was a president.", "Cats can purr.", "3.5 is more than 3.", "1945 ended a war."],
        [
            "Both (a) cats and (b) dogs purr.",
            "The set {} is empty.",
            "Answer the phone when it rings.",
            "Key: C major has no sharps.",
        ],
        ["1. FC Köln is a football club.", "Cats can purr.", "Dogs can bark.", "Cows eat grass.", "Owls can hoot."],
        ["Is the sky blue?", "Is grass green?", "Cats can purr.", "-5 is below zero.", "Part of an egg is yellow."],
        ["Name: the capital of Peru.", "Solution: salt in water.", "x < y and <b> is a tag."],
    ],
)
def test_plain_statements_stay_as_they_are(lines):
    assert read("\n".join(lines))[0].statements == tuple(lines)


@pytest.mark.parametrize(
    "form", ["{n}. {text}", "- {text}", "{n})\t{text}\nTrue / False", "{n}. {text}\nTrue\nFalse\n"]
)
def test_a_list_of_statements_loses_only_its_markers(form):
    statements = ("Cats can purr.", "Dogs can fly.", "Owls can hoot.")
    content = "\n".join(form.format(n=n, text=own) for n, own in enumerate(statements, 1))
    assert read(content)[0].statements == statements


def test_true_or_false_keys():
    paper, _ = read("True or false?\n\n1. Cats can purr. (T)\n2. Dogs can fly.\nAnswer: False\n3. Owls can hoot.\tTRUE")
    assert paper == QuestionPaper(["Cats can purr.", "Dogs can fly.", "Owls can hoot."], ["true", "false", "true"])


def test_questions_with_typed_answers_and_lists_of_their_own():
    assert read("Q: Who won?\nA: Ann\n\nQ: Who lost?\nA: Bo")[0] == QuestionPaper(
        ["Who won?", "Who lost?"], ["Ann", "Bo"]
    )
    assert read("1. Of these:\n- x\n- y\na) one\nb) both")[0].statements == (
        Question("Of these: - x - y", ["one", "both"]),
    )
    assert read("Biology quiz\n\nCats can purr.\nDogs can fly.")[0].statements == ("Cats can purr.", "Dogs can fly.")


def test_a_word_table_is_read_as_a_table():
    rows = [["Question", "A", "B", "C", "Answer"], [*ROWS[0], "A"], [*ROWS[1], "B"]]
    body = "".join(f"<tr>{''.join(f'<tc><p><r><t>{cell}</t></r></p></tc>' for cell in row)}</tr>" for row in rows)
    assert read(zipped({"word/document.xml": f"<tbl>{body}</tbl>"})) == (QuestionPaper(QUIZ, KEYS), [])


def test_a_wrapped_line_may_begin_like_a_number():
    paper, _ = read("1. The war ended in\n1945. Who won it?\n2. Who lost it?\n")
    assert paper.statements == ("The war ended in 1945. Who won it?", "Who lost it?")


@pytest.mark.parametrize(
    ("content", "options", "warning"),
    [
        (typed(key="ANSWER: {A}\n"), {"lines": True}, "Leave out --lines"),
        (f"{RED}\nMars\nVenus\n{ICE}\nCold\nDensity\nSolidity", {}, "look like options or keys"),
        (typed(key="ANSWER: F\n"), {}, "the key 'F' fits no option"),
        ("A long passage is here. " * 20 + "\n" + typed(), {}, "100 words is not counted"),
        ("1. Cats purr.\n2. Dogs bark.\n" + "Owls can hoot.\n" * 9, {}, "9 lines with no number"),
        (f"question,first choice,second choice\n{RED},Mars,Venus", {}, "--option-columns"),
    ],
)
def test_a_doubtful_reading_is_warned_of(content, options, warning):
    assert warning in " ".join(read(content, **options)[1])


ROWS = [[question.statement, *question.options] for question in QUIZ]


@pytest.mark.parametrize("save", [workbook, text, lambda rows: text(rows, "\t"), lambda rows: text(rows, ";")])
@pytest.mark.parametrize(
    ("header", "before", "keys"),
    [
        ([], [], ["A", "B"]),
        ([], ["1", "2"], ["Mars", "It is less dense"]),
        (["Question", "Answer option 1", "Answer option 2", "Answer option 3", "Correct answer"], [], ["1", "2"]),
        (["question", "A", "B", "C", "answer"], [], ["0", "1"]),
        (["No.", "Stem", "Choice A", "Choice B", "Choice C", "Key"], ["1", "2"], ["a", "b"]),
        (
            ["Question - max 120 characters", *(f"Answer {n} - max 75 characters" for n in "123"), "Correct answer(s)"],
            [],
            ["1", "2"],
        ),
    ],
)
def test_tables_with_and_without_a_header(save, header, before, keys):
    rows = [[*before[at : at + 1], *row, keys[at]] for at, row in enumerate(ROWS)]
    paper, _ = read(save([header, *rows] if header else rows), "exam.csv")
    assert (paper.statements, paper.keys) == (QUIZ, KEYS)


def test_typed_exams_in_sheets_and_blackboards_rows():
    pasted = [line.split("\t") for line in typed("{n}.\t", "{a}.\t{text}").splitlines()]
    one_column = [[line] for line in typed().splitlines()]
    whole_cells = [["question"], *([block] for block in typed(gap="|").split("|"))]
    assert {read(workbook(rows))[0].statements for rows in (pasted, one_column, whole_cells)} == {QUIZ}
    rows = [
        ["MC", row[0], *(cell for own in row[1:] for cell in (own, "correct" if (own,) in KEYS else "incorrect"))]
        for row in ROWS
    ]
    assert read(text(rows, "\t"))[0] == QuestionPaper(QUIZ, KEYS)


def test_options_follow_their_letters_and_not_their_columns():
    rows = [["question", "option A", "option B", "option C", "key"], [*ROWS[0], "A"], [*ROWS[1], "B"]]
    assert read(text([row[::-1] for row in rows]))[0] == QuestionPaper(QUIZ, KEYS)
    assert "2 others left out" in read(text([[*row[1:3], row[0]] for row in ROWS]))[1][0]


def test_topics_and_marks_beside_bare_statements_are_not_options():
    rows = [[f"Statement number {n} is here.", ["Maths", "Art"][n % 2], str(1 + n % 2), "TRUE"] for n in range(8)]
    assert read(workbook(rows))[0].statements == tuple(row[0] for row in rows)


def test_one_ten_question_paper_in_every_form():
    names = ("answer-lines.txt", "dashes.txt", "pasted-from-word.txt", "no-header.xlsx", "option-columns.xlsx")
    (statements,) = {gima.read_statements(AWKWARD / f"exam-{name}") for name in names}
    assert [len(question.options) for question in statements] == [4] * 10
    assert statements[2] == Question("What is 7 times 8?", ["54", "56", "58", "64"])


@pytest.mark.parametrize(
    ("name", "statements", "keys"),
    [
        (
            "moodle.xml",
            [DELTA, Question(SOURCE, ["At its source", "At its mouth", "At a weir"])],
            ["true", "At its source"],
        ),
        ("qti21.xml", [Question(SOURCE, ["At its source", "At its mouth"])], ["At its source"]),
        ("qti12.zip", [Question(SOURCE, ["At its source", "At its mouth"])], [()]),
        (
            "word.docx",
            [
                Question(SOURCE, ["At its source", "At its mouth"]),
                Question("What is a wide bend called?", ["A levee", "A meander"]),
            ],
            [(), ()],
        ),
        (
            "gift.txt",
            [
                DELTA,
                Question(SOURCE, ["At its source", "At its mouth", "At a weir"]),
                Question("A wide bend in a river is called a _____ by geographers.", ["levee", "meander", "gorge"]),
                "A map has a scale of 1:50000. How many metres is one centimetre?",
            ],
            ["true", "At its source", "meander", "500:5"],
        ),
    ],
)
def test_exported_exams(name, statements, keys):
    paper = gima.read_exam(AWKWARD / f"exam-{name}")
    assert QuestionPaper(paper.statements, paper.keys) == QuestionPaper(statements, keys)


def test_gift_weights_escapes_and_typed_answers():
    paper, _ = read(
        "Pick the primes {~%50%2 #Yes ~%50%3 ~%-100%4 ####General feedback}\n"
        "Is 1 \\= 1, or \\{x\\}\\#2? {T}\n\n::who::Who wrote it?{=Ann =Anne}\n\nRead this first.\n\nWrite an "
        "essay. {}\n\n"
        "Match them {\n=cat -> purr\n\n=dog -> bark\n}"
    )
    statements = [Question("Pick the primes", list("234")), "Is 1 = 1, or {x}#2?", "Who wrote it?", "Write an essay."]
    assert paper.statements == (*statements, Question("Match them", ["cat purr", "dog bark"]))
    assert paper.keys == (("2", "3"), ("true",), ("Ann", "Anne"), (), ())


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_a_qti_2_package_follows_its_test_and_hides_feedback():
    def item(question, key):
        choices = "".join(
            f'<simpleChoice identifier="c{at}">{own}<feedbackInline>No.</feedbackInline></simpleChoice>'
            for at, own in enumerate(question.options)
        )
        declared = (
            f"<responseDeclaration><correctResponse><value>c{key}</value></correctResponse></responseDeclaration>"
        )
        body = (
            "<rubricBlock>For "
            f"markers.</rubricBlock><p>{question.statement}</p><choiceInteraction>{choices}</choiceInteraction>"
        )
        return f'<assessmentItem xmlns="urn:qti">{declared}<itemBody>{body}</itemBody></assessmentItem>'

    test = '<assessmentTest><assessmentItemRef href="../z.xml"/><assessmentItemRef href="../a.xml"/></assessmentTest>'
    parts = {"a.xml": item(QUIZ[1], 1), "z.xml": item(QUIZ[0], 0), "tests/t.xml": test}
    assert read(zipped(parts)) == (QuestionPaper(QUIZ, KEYS), [])


def test_qti_1_keys_are_the_responses_that_score():
    labels = "".join(
        f'<response_label ident="{at}"><material><mattext>{own}</mattext></material></response_label>'
        for at, own in enumerate(QUIZ[0].options)
    )
    rules = (
        "<respcondition><conditionvar><varequal>2</varequal></conditionvar><displayfeedback/></respcondition>"
        "<respcondition><conditionvar><and><varequal>0</varequal><not><varequal>1</varequal></not></and></conditionvar>"
        "<setvar>100</setvar></respcondition>"
    )
    item = f"<item><presentation><material><mattext>{RED}</mattext></material>{labels}</presentation>{rules}</item>"
    assert read(f"<questestinterop>{item}</questestinterop>")[0] == QuestionPaper(QUIZ[:1], KEYS[:1])


@pytest.mark.parametrize("formats", [("decimal", "lowerLetter"), ("decimal", "decimal"), ("bullet", "bullet"), None])
def test_word_lists_with_a_bold_key(formats):
    def paragraph(words, level, mark):
        listed = (
            f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
            if formats
            else f"<w:r><w:t>{mark}</w:t><w:tab/></w:r>"
        )
        runs = "".join(
            f"<w:r><w:rPr>{'<w:b/>' * ((words,) in KEYS)}</w:rPr><w:t>{part}</w:t></w:r>"
            for part in (words[:2], words[2:])
        )
        return f"<w:p>{listed}{runs}<w:del><w:r><w:delText>struck out</w:delText></w:r></w:del></w:p>"

    body = "".join(
        paragraph(question.statement, 0, f"{n}.")
        + "".join(paragraph(own, 1, f"{a})") for a, own in zip("abc", question.options, strict=True))
        for n, question in enumerate(QUIZ, 1)
    )
    levels = "".join(f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{own}"/></w:lvl>' for at, own in enumerate(formats or ()))
    lists = f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>'
    lists += '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    parts = {"word/document.xml": body, "word/numbering.xml": lists}
    assert read(zipped({name: f'<w:x xmlns:w="urn:w">{own}</w:x>' for name, own in parts.items()})) == (
        QuestionPaper(QUIZ, KEYS),
        [],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<?xml version='1.0'?><quiz><question>", "its XML cannot be read"),
        ('<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "its XML cannot be read"),
        ("<?xml version='1.0'?><recipes/>", "of the kind <recipes>"),
        ("<assessmentTest/>", "Give the whole zip"),
        ("<quiz/>", "holds no questions"),
        ("<!DOCTYPE html><p>Hello there</p>", "a web page"),
        ("\\documentclass{exam}\n\\question Why?", "LaTeX"),
        ("::a::Why {=x} and {=y} too?", "one pair of braces"),
        (zipped({"content.xml": "<a/>"}), "OpenDocument"),
        (zipped({"notes.txt": "Hello"}), "a zip archive"),
        ("item\nQ1\nQ2", "codes where its statements should be"),
        ((AWKWARD / "times-moodle-grades.csv").read_bytes(), "holds people's times"),
        ("so " * 2_000_000, "a line of over"),
        ("Is it so?\n" * 400_000, "over the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("path", sorted(AWKWARD.glob("exam-*")), ids=lambda path: path.name)
def test_a_damaged_exam_is_read_or_refused_with_a_message(path):
    rng, content, outcomes = np.random.default_rng(0), path.read_bytes(), []
    for _ in range(10 if path.suffix in (".docx", ".xlsx") else 100):
        try:
            outcomes.append(len(read(flipped(content, rng), path.name)[0].statements) > 0)
        except InputError as error:
            outcomes.append(str(error).startswith(path.name))
    assert all(outcomes)


WORDS = st.lists(
    st.sampled_from(["cat", "Dog", "12", "1.", "A", "is", "Answer:", "-", "why?", "so.", "Part", "<b>"]),
    min_size=1,
    max_size=5,
).map(" ".join)


@given(
    st.lists(
        st.tuples(WORDS, st.lists(WORDS, min_size=2, max_size=4, unique=True) | st.just([])), min_size=1, max_size=5
    )
)
def test_what_the_admin_shows_reads_back_the_same(questions):
    statements = [Question(stem, options) if options else stem for stem, options in questions]
    paper = QuestionPaper(statements, [options[-1] if options else "true" for _, options in questions])
    assert as_question_paper(TypedExam.parse(list(as_lines(paper))).entries) == paper
