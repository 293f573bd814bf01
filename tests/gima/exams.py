"""One small quiz, and ways to write and read it."""

import io
import zipfile
from pathlib import Path

import gima
from gima import Question
from workbench import InputFile

AWKWARD = Path(__file__).parent / "awkward"
RED, ICE = "Which planet is red?", "Why does ice float on water?"
QUIZ = (Question(RED, ["Mars", "The Earth", "Venus"]), Question(ICE, ["It is cold", "It is less dense", "It is solid"]))
KEYS = (("Mars",), ("It is less dense",))
ROWS = [[question.statement, *question.options] for question in QUIZ]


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


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()
