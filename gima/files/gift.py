"""Moodle's GIFT format."""

import re
from collections.abc import Iterator

from gima.files.entries import GAP, TRUTH, Entry, tidy
from gima.files.markup import without_html
from workbench import InputError, counted
from workbench.reading import quoted

# An escaped character is held in Unicode's private area until the syntax has been read.
_SPECIAL = "~=#{}:\\"
_HIDDEN = {character: chr(0xF8F0 + at) for at, character in enumerate(_SPECIAL)} | {"n": " "}
_SHOWN = {0xF8F0 + at: character for at, character in enumerate(_SPECIAL)}
_ANSWERS = re.compile(r"\{\s*[=~#]|(?<![\w^])\{\s*(T|F|TRUE|FALSE)\s*[#}]|\w\{(TRUE|FALSE)|^[ \t]*::.*::", re.I | re.M)
_FORMAT = re.compile(r"^\s*\[(html|moodle|plain|markdown)\]")


def _blocks(text: str) -> list[str]:
    lines = (line for line in text.split("\n") if not line.lstrip().startswith(("//", "$CATEGORY:")))
    text = re.sub(r"\\([~=#{}:\\n])", lambda match: _HIDDEN[match[1]], "\n".join(line.rstrip() for line in lines))
    return [block for block in re.split(r"\n\n+(?![^{}]{0,2000}\})", text) if block.strip()]


def is_gift(name: str, text: str) -> bool:
    if name.lower().endswith(".gift") or re.search(r"^\$CATEGORY:", text, re.M):
        return True
    marked = len(_ANSWERS.findall(text))
    # A list of statements is one block of many lines, in which braces may turn up by chance.
    asking = [
        line for line in text.split("\n") if line.strip() and not line.lstrip().startswith(("//", "=", "~", "}", "#"))
    ]
    return marked > 0 and 4 * marked >= len(asking)


def read_gift(text: str, notes: list[str]) -> Iterator[Entry]:
    descriptions = 0
    for block in _blocks(text):
        # People leave out the blank line between questions of one line each.
        for question in re.split(r"(?<=\})\n", block) if block.count("{") > 1 else [block]:
            title = re.match(r"\s*::(.*?)::", question, re.S)
            body = question[title.end() if title else 0 :]
            if "{" not in body and "}" not in body:
                descriptions += 1
                continue
            if not (parts := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", body)):
                shown = quoted(_text(body, html=False))
                raise InputError(
                    f"the GIFT question {shown} needs one pair of braces. Write any other as \\{{ or \\}}."
                )
            before, answers, after = parts.groups()
            html = "[plain]" not in before and "[markdown]" not in before
            code = _text(title[1], html=False) if title else ""
            stem = _text(f"{before}{GAP}{after}" if _text(after, html) else before, html)
            yield Entry(stem or code, *_answers(answers.partition("####")[0].strip(), html), code)
    if descriptions:
        notes.append(f"left out {counted(descriptions, 'description')}, with nothing to answer.")


def _answers(written: str, html: bool) -> tuple[list[str], list[str]]:
    """The options, and the key."""
    if truth := TRUTH.get(written.partition("#")[0].strip().casefold()):
        return [], [truth]
    if written.startswith("#"):
        written = written[1:] if written[1:].lstrip().startswith("=") else "=" + written[1:]
    choices, key = [], []
    for mark, weight, answer in re.findall(r"([=~])\s*(?:%(-?[\d.]+)%)?([^=~]*)", written):
        choices.append(_text(answer.partition("#")[0], html))
        if (mark == "=" and not weight) or (weight[:1] != "-" and weight.strip("0.")):
            key.append(choices[-1])
    if "->" in written and len(choices) > 1:
        return [tidy(pair.replace("->", " ")) for pair in choices], []
    return (list(filter(None, choices)) if "~" in written else []), list(filter(None, key))


def _text(written: str, html: bool) -> str:
    text = _FORMAT.sub("", written).translate(_SHOWN)
    return without_html(text) if html and re.search(r"</\w+>|<(br|img)\b|&#?\w+;", text) else tidy(text)
