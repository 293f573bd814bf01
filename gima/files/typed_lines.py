"""What each line of a typed exam is: a numbered question, an option, a key, an aside or plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from gima.files.entries import tidy

NUMBERED = re.compile(
    r"(?:(?:question|item|problem|q|no)\.? ?#?(?P<named>\d{1,5})(?: ?[.):–-]|\s|$)"
    r"|(?P<open>[(\[#]?)(?P<number>\d{1,5})(?P<close>\.\)|\.(?![\d.])|[)\]]|:\s|\s[-–]\s|\t))\s*",
    re.IGNORECASE,
)
LETTERED = re.compile(
    r"(?P<star>[*✓✔+=]\s*)?[(\[]?(?P<letter>[A-Za-z])(?:\.\)|[)\]]|[.:](?=\s|$|[A-Z0-9][^.])|\s[-–]\s|\t)\s*"
)
_BULLET = re.compile(
    r"(?:[-*+]\s)?(?P<box>[\[(][ xX*]?[\])])\s*|(?P<mark>[•◦▪■●○‣·☐☑☒□❏✓✔\uf000-\uf0ff]|[-–—*+](?=\s|[^\W\d])|o\t)\s*"
)
_TICKS = frozenset("*+☑☒✓✔xX")
_STARRED = re.compile(
    r"^\*\*(.+)\*\*$|^\* ?(?=[^*]+$)(.+)|(.+?)(?: ?(?<![*\w]\*)\*| ?[✓✔]| [(\[](?:correct|right|key)(?: answer)?[)\]])$",
    re.I,
)
KEY = re.compile(
    r"(?:the )?(?:(?:correct|right) (?:answer|option|choice|response)s?|answer key|answers?|ans|key|correct|solution)"
    r"(?: ?\(s\))?(?: (?:is|are):? | ?[:=.–-] ?| (?=\(?[a-z]\)?\.?$))(?P<key>.*)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(explanation|feedback|rationale|points?|pts|marks?|difficulty|dif|topic|ref|reference|title|type|category|"
    r"objective|obj|name|date|class) ?:.*|[(\[]?\d+ (points?|pts|marks?)[)\]]?|#+ .*|[\W_]+"
    r"|\W*(true|t)\W+(or )?(false|f)\W*|(part|section) (\d+|[a-z]|[ivx]+)\b ?([:.–(-].*)?",
    re.IGNORECASE,
)
_INLINE = re.compile(r"(?:^|(?<=\s))\*?(?:\(?([A-Za-z])\)|([A-Za-z])\.(?=\s))")
_KEYS_HEADING = re.compile(r"\W*(?:answer key|answers|correct answers|key|solutions)\b\W*", re.IGNORECASE)
_LISTED_KEY = re.compile(r"(\d{1,5})\W{0,4}(true|false|[a-z](?: ?[,&] ?[a-z])*)\b[\s,;.)]*", re.IGNORECASE)

Kind = Literal["number", "letter", "bullet", "option", "key", "aside", "plain"]


@dataclass
class Line:
    whole: str
    kind: Kind
    text: str  # without its marker
    label: int = 0  # its number, or its letter's place from 1
    style: str = ""
    starred: bool = False
    after_blank: bool = False
    indented: bool = False
    row: int = 0

    def becomes_plain(self) -> None:
        self.kind, self.text = "plain", self.whole


def classify(written: Iterable[str]) -> list[Line]:
    lines: list[Line] = []
    blank = True
    for row, raw in enumerate(written):
        for part in _split_inline(raw.strip()) if raw.strip() else ():
            lines.append(line := _line(part))
            line.after_blank, line.indented, line.row, blank = blank, raw[:1].isspace(), row, False
        blank = blank or not raw.strip()
    _numbered_options(lines)
    _lettered_options(lines)
    return lines


def _line(raw: str) -> Line:
    whole = tidy(raw)
    bare = re.sub(r"^(#+ )?\*\*(.+?)\*\*|^#+ ", r"\2", raw)  # Markdown's bold and headings
    if number := NUMBERED.match(bare):
        style = "named" if number["named"] else number["open"] + number["close"].strip()
        return Line(whole, "number", tidy(bare[number.end() :]), int(number["named"] or number["number"]), style)
    if key := KEY.fullmatch(tidy(bare)):
        return Line(whole, "key", key["key"].strip("* "))
    bullet = _BULLET.match(raw)
    for candidate in (raw, raw[bullet.end() :] if bullet else "", bare):
        if (letter := LETTERED.match(candidate)) and (text := tidy(candidate[letter.end() :])):
            text, starred = _unstarred(text)
            starred = starred or bool(letter["star"]) or (candidate is bare and bare != raw)
            return Line(whole, "letter", text, ord(letter["letter"].upper()) - ord("A") + 1, starred=starred)
    if bullet and (text := tidy(raw[bullet.end() :])) and not re.fullmatch(r"[-*_ ]+", text):
        text, starred = _unstarred(text)
        return Line(whole, "bullet", text, starred=starred or bool(_TICKS & set(bullet["box"] or bullet["mark"])))
    return Line(whole, "aside" if _ASIDE.fullmatch(whole) else "plain", whole)


def _unstarred(text: str) -> tuple[str, bool]:
    starred = _STARRED.fullmatch(text)
    return (next(filter(None, starred.groups())), True) if starred else (text, False)


def _split_inline(line: str) -> Iterator[str]:
    """Options that share a line with each other, or with their question."""
    marks: list[re.Match[str]] = []
    for mark in _INLINE.finditer(line):
        place = ord((mark[1] or mark[2]).upper())
        if marks:
            follows = place == ord((marks[-1][1] or marks[-1][2]).upper()) + 1 and bool(mark[1]) == bool(marks[-1][1])
            between = line[marks[-1].end() : mark.start()]
            # "Both (a) and (b)" and "A. B. Smith" are text.
            marks += [mark] * (
                follows
                and between.strip() not in ("", "and", "or", "nor", ",")
                and (
                    bool(mark[1])
                    or len(marks) > 1
                    or between[-2:].isspace()
                    or between[-1] == "\t"
                    or bool(re.search(rf"\s{chr(place + 1)}\.\s", line[mark.end() :], re.I))
                )
            )
        elif not mark.start() or (place == ord("A") and line[: mark.start()].rstrip()[-1:] in "?:._"):
            marks.append(mark)
    cuts = [0, *(mark.start() for mark in marks if len(marks) > 1), len(line)]
    return (line[start:end].strip() for start, end in pairwise(cuts) if end > start)


def _lettered_options(lines: list[Line]) -> None:
    """A run of letters must begin with A and B, below a question. Wrapped text may come between them."""
    run: list[Line] = []

    def close() -> None:
        for line in run:
            if len(run) > 1 and run[0] is not lines[0]:
                line.kind = "option"
            else:
                line.becomes_plain()
        run.clear()

    since = 0
    for line in lines:
        if line.kind == "letter":
            if line.label == 1 or not (run and line.label - run[-1].label in ((1,) if len(run) == 1 else (0, 1, 2))):
                close()
            if run or line.label == 1:
                run.append(line)
            else:
                line.becomes_plain()
            since = 0
        elif line.kind != "plain" or line.after_blank or (since := since + 1) > 3:
            close()
    close()


def _numbered_options(lines: list[Line]) -> None:
    """Numbers that start again at 1 below each question are its options."""
    runs = []
    for at, (above, first) in enumerate(pairwise(lines), 1):
        if first.kind != "number" or first.label != 1:
            continue
        run = [first]
        for line in lines[at + 1 : at + 27]:
            if (line.kind, line.label, line.style, line.after_blank, line.indented) != (
                "number",
                len(run) + 1,
                first.style,
                False,
                first.indented,
            ) or line.text.endswith("?"):
                break
            run.append(line)
        short = sum(len(line.text.split()) for line in run) <= 4 * len(run)
        asks = (
            above.text.endswith("?")
            or (above.text.endswith(":") and short)
            or (above.kind == "number" and (above.style, above.indented) != (first.style, first.indented))
        )
        below = lines[at + len(run) : at + len(run) + 1]
        if (
            asks
            and 2 <= len(run) <= 8
            and not first.text.endswith("?")
            and not any(own.kind in ("letter", "bullet") for own in below)
        ):
            runs.append(run)
    if len(runs) > 1 or (
        runs and sum(line.kind == "number" for line in lines) <= len(runs[0]) + 1 and lines[0].text.endswith("?")
    ):
        for line in (line for run in runs for line in run):
            line.kind, (line.text, line.starred) = "option", _unstarred(line.text)


def split_off_keys(written: list[str]) -> tuple[list[str], dict[int, str]]:
    """A list of keys at the end, such as "Answers: 1. B, 2. C"."""
    for at in reversed(range(len(written))):
        if heading := _KEYS_HEADING.match(written[at]):
            rest = [line.strip() for line in (written[at][heading.end() :], *written[at + 1 :]) if line.strip()]
            keys = [(own[1], own[2]) for line in rest for own in _LISTED_KEY.finditer(line)]
            if len(keys) > 1 and not _LISTED_KEY.sub("", "\n".join(rest)).strip():
                return written[:at], {int(number): key for number, key in keys}
            numbered = [NUMBERED.match(line) for line in rest]
            if (
                len(rest) > 1
                and all(numbered)
                and heading.end() == len(written[at])
                and any(map(NUMBERED.match, written[:at]))
            ):
                return written[:at], {
                    int(own["named"] or own["number"]): tidy(own.string[own.end() :]) for own in numbered if own
                }
            break
    return written, {}
