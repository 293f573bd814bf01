"""A message names a parameter by its flag. A page shows that as the label of its field."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from workbench.formatting import in_words
from workbench.plugins.parameters import Parameters, ParameterSpec, as_text, describe
from workbench.plugins.registry import registry

_MENTION = re.compile(
    r"(?<!\w)'[^']*'(?!\w)"  # people's text, which stays as it is
    r"|(?P<verb>\b(?:[Gg]ive|[Ll]eave out|[Nn]o|a|or) )?"
    r"(?<![\w-])(?P<flag>(?>--[a-z][a-z0-9-]*)|FILE)(?![\w-]|\.\w)"
    r"(?:(?= (?P<next>'[^']*'|[^\s]*[^\s.,:;])(?P<stop>\.?)))?"
)
_LIKE_A_VALUE = re.compile(r"'.*|[A-Z,]{3,}|[-\d].*|.*=.*|none")
_OF_EVERY_FORM = {"seed": "Seed", "sweep": "Sweep"}


def label(spec: ParameterSpec) -> str:
    """Without its unit."""
    return in_words(spec.name.removesuffix(f"_{spec.unit}"))


def label_and_unit(name: str, experiment: str) -> tuple[str, str]:
    spec = _specs(experiment)[0].get(name)
    return (label(spec), spec.unit) if spec else (in_words(name), "")


def with_value(name: str, value: Any, experiment: str) -> str:
    """For a legend, as in "Cycle = 260 ms"."""
    title, unit = label_and_unit(name, experiment)
    text = f"{value:.12g}" if isinstance(value, float) else as_text(value)
    return f"{title} = {text} {unit}".rstrip() if text else f"{title} not set"


@cache
def _specs(name: str) -> tuple[Mapping[str, ParameterSpec], Mapping[str, ParameterSpec]]:
    """An experiment's or a task's own parameters, and all that it may speak of, as in "Use it with --exam"."""
    declared: list[tuple[str, type[Parameters]]] = [
        (own.name, own.parameters) for group in (registry().tasks, registry().experiments) for own in group.values()
    ]
    own = {spec.name: spec for key, parameters in declared if key == name for spec in describe(parameters)}
    family = [parameters for key, parameters in declared if key.partition(".")[0] == name.partition(".")[0]]
    return own, {spec.name: spec for parameters in family for spec in describe(parameters)} | own


def _mentions(text: str, known: Mapping[str, ParameterSpec]) -> Iterator[tuple[re.Match[str], str, bool]]:
    """Each with its parameter's name, and whether it turns that off."""
    for match in _MENTION.finditer(text):
        name = (match["flag"] or "").lower().removeprefix("--").replace("-", "_")
        if name in known or name in _OF_EVERY_FORM:
            yield match, name, False
        elif name.startswith("no_") and name[3:] in known:
            yield match, name[3:], True


def named_in(text: str, experiment: str) -> list[str]:
    """The experiment's parameters that a message names."""
    return list(dict.fromkeys(name for _, name, _ in _mentions(text, _specs(experiment)[0])))


def worded(text: str, experiment: str) -> str:
    if "--" not in text and "FILE" not in text:
        return text
    known, parts, at, last = _specs(experiment)[1], [], 0, ""
    for match, name, off in _mentions(text, known):
        parts += [text[at : match.start()], _phrase(match, known.get(name), name, off, repeats=name == last)]
        at, last = match.end(), name
    return "".join([*parts, text[at:]])


def _phrase(match: re.Match[str], spec: ParameterSpec | None, name: str, off: bool, repeats: bool) -> str:
    said, field = match["verb"] or "", f"“{label(spec) if spec else _OF_EVERY_FORM[name]}”"
    verb = said.strip().lower()

    def as_said(word: str) -> str:
        return word.capitalize() if said[0].isupper() else word

    if name == "file" and verb in ("no", "a"):
        return f"{said}file"
    if spec and spec.kind is bool:
        if verb in ("give", "leave out"):
            return f"{as_said('tick' if (verb == 'give') != off else 'untick')} {field}"
        return said + field + " unticked" * off
    value = match["next"] or ""
    is_name = spec and spec.widget.options and match["stop"]
    if not (is_name or _LIKE_A_VALUE.fullmatch(value) or (spec and value in map(str, spec.choices))):
        return said + field
    if verb == "or" and repeats:
        return "or"
    return f"{as_said('set')} {field} to" if verb == "give" else f"{said}{field} set to"
