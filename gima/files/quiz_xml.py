"""Moodle XML, and QTI 1.2, 2 and 3, alone or in a package."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote
from xml.etree.ElementTree import Element, tostring

from gima.files.entries import GAP, Entry, tidy
from gima.files.markup import without_html
from gima.files.xml_parts import descend, parse_xml
from workbench import InputError, counted

_CHOICES = frozenset({"simplechoice", "inlinechoice", "simpleassociablechoice", "gaptext"})
_UNSEEN = frozenset({"feedbackinline", "feedbackblock", "rubricblock", "modalfeedback"})
_GAPS = frozenset({"textentryinteraction", "inlinechoiceinteraction", "gap"})
_MATERIALS = frozenset({"mattext", "matemtext", "mat_formattedtext"})


def read_xml(text: str, notes: list[str]) -> tuple[str, list[Entry]]:
    """The format's name, and the questions."""
    root = parse_xml(text)
    if root.tag == "quiz":
        return "Moodle XML", list(_moodle(root, notes))
    if found := _qti(root):
        return "QTI", found
    if root.tag in ("assessmenttest", "manifest"):
        raise InputError("this part of a QTI package only lists its questions. Give the whole zip.")
    raise InputError(f"it is XML of the kind <{root.tag[:50]}>, with no questions. Export it as Moodle XML or QTI.")


def read_package(parts: Mapping[str, bytes], notes: list[str]) -> list[Entry]:
    roots = {name: parse_xml(content) for name, content in sorted(parts.items()) if content.strip()}
    tests = [name for name, root in roots.items() if root.tag == "assessmenttest"]
    listed: list[str] = []
    for name in tests or [name for name, root in roots.items() if root.tag == "manifest"]:
        links = (
            own.get("href", "") for own in roots[name].iter() if own.tag in ("assessmentitemref", "resource", "file")
        )
        listed += [posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link))) for link in links]
    names = [name for name in dict.fromkeys(listed if tests else [*listed, *roots]) if name in roots]
    if tests and (absent := set(listed) - set(roots)):
        raise InputError(f"its test lists {counted(len(absent), 'question')} that the package lacks. Export it again.")
    quizzes = len(tests) or sum(roots[name].find("assessment") is not None for name in names)
    if quizzes > 1:
        notes.append(f"Warning: it holds {quizzes} quizzes, which were read as one exam.")
    if any(
        own.tag in ("selection", "selection_number") and (own.get("select") or (own.text or "").strip())
        for root in roots.values()
        for own in root.iter()
    ):
        notes.append("Warning: the quiz draws some questions at random, but all of them were read.")
    return [entry for name in names for entry in _qti(roots[name])]


def _moodle(quiz: Element, notes: list[str]) -> Iterator[Entry]:
    kinds = [question.get("type") for question in quiz.findall("question")]
    if descriptions := kinds.count("description"):
        notes.append(f"left out {counted(descriptions, 'description')}, with nothing to answer.")
    if drawn := kinds.count("random"):
        notes.append(f"Warning: left out {counted(drawn, 'question')} that the quiz draws at random.")
    for question, kind in zip(quiz.findall("question"), kinds, strict=True):
        if kind in ("category", "description", "random"):
            continue
        answers = [(_moodle_text(own), _positive(own.get("fraction"))) for own in question.findall("answer")]
        options = (
            [text for text, _ in answers]
            if kind in ("multichoice", "multichoiceset", "calculatedmulti", "ordering", "truefalse")
            else []
        )
        options += [
            tidy(f"{_moodle_text(own)} {_moodle_text(own.find('answer'))}") for own in question.findall("subquestion")
        ]
        options += [_moodle_text(own) for own in question if own.tag in ("selectoption", "dragbox")]
        stem = re.sub(r"\{\d*:[A-Z_]+:[^{}]*\}|\[\[\d+\]\]", GAP, _moodle_text(question.find("questiontext")))
        code = tidy(question.findtext("idnumber") or question.findtext("name/text") or "")
        key = [text for text, right in answers if right and text and kind != "ordering"]
        entry = Entry(stem or code, list(filter(None, options)), key, code)
        yield Entry(entry.text, [], [own.casefold() for own in key], code) if kind == "truefalse" else entry


def _moodle_text(holder: Element | None) -> str:
    if holder is None:
        return ""
    inner = holder.find("text")
    text = "".join(inner.itertext()) if inner is not None else holder.text or ""
    return tidy(text) if holder.get("format") in ("plain_text", "markdown") else without_html(text)


def _positive(number: str | None) -> bool:
    with suppress(ValueError):
        return float(number or 0) > 0
    return False


def _qti(root: Element) -> list[Entry]:
    old = [item for item in root.iter("item") if item.find("presentation") is not None]
    found = [*map(_qti_1, old), *map(_qti_2, list(root.iter("assessmentitem")))]
    return [entry.as_statement_if_true_or_false() for entry in found if entry]


def _qti_1(item: Element) -> Entry | None:
    def text(holder: Element) -> str:
        materials = (own for own in descend(holder, frozenset({"response_label"})) if own.tag in _MATERIALS)
        return tidy(" ".join(_material(own) for own in materials))

    if "text_only_question" in (own.text for own in item.iter("fieldentry")):
        return None
    labels = {own.get("ident"): text(own) for own in item.iter("response_label") if text(own)}
    right = []
    for rule in item.iter("respcondition"):
        if any(_positive(own.text) or own.text == "SCORE.max" for own in rule.iter("setvar")):
            right += [tidy(own.text or "") for own in descend(rule, frozenset({"not"})) if own.tag == "varequal"]
    key = [labels[own] for own in right if own in labels] if labels else list(filter(None, right))
    return Entry(text(next(item.iter("presentation"))), list(labels.values()), key, item.get("ident", ""))


def _material(material: Element) -> str:
    text = "".join(material.itertext())
    return without_html(text) if "html" in material.get("texttype", material.get("type", "")).lower() else text


def _qti_2(item: Element) -> Entry | None:
    body = item.find("itembody")
    if body is None or not any(own.tag.endswith("interaction") for own in body.iter()):
        return None
    _empty(body, _UNSEEN)
    choices = {own.get("identifier"): _seen(own) for own in body.iter() if own.tag in _CHOICES}
    _empty(body, _CHOICES)
    _empty(body, _GAPS, GAP)
    right = [tidy(own.text or "") for own in item.findall("responsedeclaration/correctresponse/value")]
    key = [choices[own] for own in right if own in choices] if choices else right
    return Entry(_seen(body), list(filter(None, choices.values())), key, item.get("identifier", ""))


def _empty(holder: Element, tags: frozenset[str], text: str = "") -> None:
    for element in [own for own in holder.iter() if own.tag in tags]:
        element[:], element.text = [], text


def _seen(element: Element) -> str:
    tail, element.tail = element.tail, None
    html = tostring(element, "unicode")
    element.tail = tail
    return without_html(html)
