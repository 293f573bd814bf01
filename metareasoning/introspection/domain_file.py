"""Read a domain from YAML or JSON, and write a learned memory in the same form."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from metareasoning.introspection.ablation import roles
from metareasoning.introspection.knowledge import (
    EMPTY,
    Domain,
    Event,
    Fact,
    Memory,
    Pattern,
    Tree,
    Types,
    explanation_of,
    variable,
)
from workbench import InputError, InputFile, counted, suggest
from workbench.reading import decode, quoted

_MAX_BYTES = 1_000_000
_MAX_OTHERS = 5  # names in an explanation beyond the event's own. Every renaming of them is tried
_MAX_COMBINATIONS = 100_000
_WORD = r"\w[\w-]*"
_CALL = re.compile(rf"\s*({_WORD})\s*\((.*)\)\s*", re.DOTALL)
_ARGUMENT = re.compile(rf"\s*({_WORD})\s*(?::\s*({_WORD}|-)\s*)?")
_Word = Annotated[str, Field(pattern=rf"^{_WORD}$")]


class _Event(BaseModel):
    model_config = ConfigDict(extra="forbid")

    event: str
    because: Annotated[list[str], Field(max_length=12)] = []


class _Entry(BaseModel):
    types: list[str]
    filed: int


class _Pattern(_Event):
    entries: list[_Entry] | None = None
    examples: list[list[str]] | None = None
    case: bool = False


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Annotated[int, Field(ge=1, le=1)] = 1
    types: Annotated[dict[_Word, list[_Word]], Field(min_length=1, max_length=500)]
    frames: Annotated[dict[_Word, Annotated[list[str], Field(min_length=1, max_length=6)]], Field(min_length=1)]
    interesting: list[str] = []
    scripts: dict[str, Annotated[list[str], Field(min_length=2, max_length=12)]] = {}
    patterns: dict[str, _Pattern] = {}
    world: list[_Event] = []
    stories: dict[str, Annotated[list[_Event], Field(max_length=200)]] = {}


def example() -> InputFile:
    return InputFile("example-domain.yaml", files(__package__).joinpath("example.yaml").read_bytes())


@contextmanager
def _naming(entry: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{entry}: {error}") from None


def _once_each(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """Both formats would keep the last of two, in silence."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if not isinstance(key, str) or key in found:
            raise InputError(f"the key {quoted(str(key))} is given twice, or is not a name.")
        found[key] = value
    return found


def _loaded(text: str) -> Any:
    """All of YAML's values stay text, so that a type may be called `no`. Nothing in it is constructed."""
    import yaml

    def plain(node: Any) -> Any:
        if isinstance(node, yaml.MappingNode):
            return _once_each((plain(key), plain(value)) for key, value in node.value)
        return list(map(plain, node.value)) if isinstance(node, yaml.SequenceNode) else node and node.value

    try:
        if re.match(r'\s*\{\s*"', text):
            return json.loads(text, object_pairs_hook=_once_each)
        for alias in (own for own in yaml.parse(text, yaml.BaseLoader) if isinstance(own, yaml.AliasEvent)):
            raise InputError(f"it has the alias *{alias.anchor}. Write that part out.")
        return plain(yaml.compose(text, yaml.BaseLoader))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON ({error.msg}).") from None
    except yaml.YAMLError as error:
        where = f"line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else "it"
        raise InputError(f"{where} is not valid YAML ({getattr(error, 'problem', 'an odd character')}).") from None
    except RecursionError:
        raise InputError("it is nested too deeply.") from None


def read_domain(file: InputFile, notes: list[str]) -> dict[str, Any]:
    """As values that a run can store, and `domain_of` takes."""
    text = decode(file, notes)
    with _naming(file.name):
        if len(text) > _MAX_BYTES:
            raise InputError(f"a domain may have at most {_MAX_BYTES:,} characters.")
        if not isinstance(loaded := _loaded(text), dict):
            raise InputError("a domain needs `types` and `frames`. Download the sample for a pattern.")
        try:
            values = _Written.model_validate({key: own for key, own in loaded.items() if own not in ("", None)})
        except ValidationError as error:
            problem = error.errors()[0]
            where = ", ".join(f"entry {own + 1}" if isinstance(own, int) else own for own in problem["loc"])
            raise InputError(f"{where}: {re.sub(r' or instance of .*', '', problem['msg'])}.") from None
        domain_of(written := values.model_dump())
    return written


def _tree(types: Mapping[str, Sequence[str]]) -> Tree:
    parents: dict[str, str | None] = dict.fromkeys(types)
    for parent, child in ((parent, child) for parent, children in types.items() for child in children):
        if parents.get(child) is not None:
            raise InputError(f"types: '{child}' is under both '{parents[child]}' and '{parent}'. Give it one parent.")
        parents[child] = parent
    for name in parents:
        seen, above = {name}, parents[name]
        while above is not None:
            if above in seen:
                raise InputError(f"types: '{above}' lies under itself. Break the cycle.")
            seen, above = seen | {above}, parents[above]
    if len(roots := [name for name, parent in parents.items() if parent is None]) > 1:
        raise InputError(f"types: '{roots[0]}' and '{roots[1]}' both have no parent. Put them in one tree.")
    return Tree(parents)


class _Parser:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.frames = tree, dict[str, Types]()

    def types(self, names: Sequence[str], action: str | None = None) -> Types:
        """Those of a pattern's `action` may be empty, as learning in a bad order leaves them."""
        for name in names:
            if name not in self.tree.parents and not (action and name == EMPTY):
                raise InputError(f"there is no type {quoted(name)}. {suggest(name, self.tree.parents)}")
        if action:
            self.frame(action, len(names))
        return tuple(names)

    def frame(self, name: str, arguments: int | None = None) -> str:
        if name not in self.frames:
            raise InputError(f"there is no frame {quoted(name)}. {suggest(name, self.frames)}")
        if arguments not in (None, wanted := len(self.frames[name])):
            raise InputError(f"'{name}' takes {counted(wanted, 'argument')}, not {arguments}.")
        return name

    def fact(self, text: str, typing: dict[str, str], *, pattern: bool = False) -> Fact:
        """It adds to `typing`."""
        call = _CALL.fullmatch(text)
        arguments = [own for part in call[2].split(",") if (own := _ARGUMENT.fullmatch(part))] if call else []
        if not call or len(arguments) <= call[2].count(","):
            raise InputError(
                f'{quoted(text)} is not like "action(name:type,name)". In YAML, put it in quotation marks.'
            )
        frame = self.frame(call[1], len(arguments))
        for name, kind in (own.groups() for own in arguments if own[2]):
            self.types([] if pattern and kind == EMPTY else [kind])
            if typing.setdefault(name, kind) != kind:
                raise InputError(f"'{name}' has the type {typing[name]} at first, and then {kind}.")
        return Fact(frame, tuple(own[1] for own in arguments))

    def event(self, written: Mapping[str, Any], typing: dict[str, str], kind: str) -> Event:
        fact = self.fact(written["event"], typing, pattern=kind == "pattern")
        because = tuple(self.fact(text, typing) for text in written["because"])
        names = [name for own in (fact, *because) for name in own.names]
        for name in (own for own in (names if kind == "story" else fact.names) if own not in typing):
            raise InputError(f"'{name}' has no type. Give it one where it is first met, as in {name}:TYPE.")
        if len(set(fact.names)) < len(fact.names):
            raise InputError(f"{fact} has one name twice. An event's arguments must differ.")
        if len(set(names)) - len(fact.names) > _MAX_OTHERS:
            raise InputError(f"an explanation may bring in at most {_MAX_OTHERS} other names.")
        if not because and kind != "story":
            raise InputError("it needs a `because`.")
        return Event(fact, typing, because)


def domain_of(written: Mapping[str, Any]) -> Domain:
    parser = _Parser(tree := _tree(written["types"]))
    for name, types in written["frames"].items():
        with _naming(f"frame '{name}'"):
            parser.frames[name] = parser.types(types)
    with _naming("interesting"):
        interesting = set(map(parser.frame, written["interesting"]))
    scripts = {}
    for name, scenes in written["scripts"].items():
        with _naming(f"script '{name}'"):
            scripts[name] = [parser.fact(scene, {}) for scene in scenes]
    world, stories = list[Event](), dict[str, list[Event]]()
    domain = Domain(Memory(tree, parser.frames, interesting, scripts, {}), world, stories)
    for number, (name, own) in enumerate(written["patterns"].items(), 1):
        with _naming(f"pattern '{name}'"):
            event = parser.event(own, {}, "pattern")
            key, action = explanation_of(event.fact, event.because), event.fact.frame
            if key in domain.memory.patterns:
                raise InputError(f"it is the same explanation as '{domain.memory.patterns[key].name}'. Keep one.")
            pattern = Pattern(
                name, event.types, {event.types: number}, [tree.meets(event.types, parser.frames[action])], own["case"]
            )
            if own["entries"] is not None:
                pattern.entries = {parser.types(entry["types"], action): entry["filed"] for entry in own["entries"]}
            if own["examples"] is not None:
                pattern.examples = [parser.types(types, action) for types in own["examples"]]
            domain.memory.patterns[key] = pattern
    for number, own in enumerate(written["world"], 1):
        with _naming(f"world, entry {number}"):
            rule = parser.event(own, {}, "rule")
            world.append(rule._replace(typing=roles(domain, rule.because) | dict(rule.typing)))
    if domain.combinations > _MAX_COMBINATIONS:
        raise InputError(f"world: its rules cover over {_MAX_COMBINATIONS:,} combinations of leaf types. Narrow them.")
    for name, events in written["stories"].items():
        typing, stories[name] = dict[str, str](), []
        for number, own in enumerate(events, 1):
            with _naming(f"story '{name}', event {number}"):
                stories[name].append(parser.event(own, typing, "story"))
    return domain


def exported(written: Mapping[str, Any], memory: Memory) -> bytes:
    """The domain that was read, with what was learned in place of what was known."""
    import yaml

    patterns = {
        own.name: {
            "event": f"{key.action}({','.join(f'{variable(at)}:{kind}' for at, kind in enumerate(own.types))})",
            "because": list(map(str, key.facts)),
            "entries": [{"types": list(types), "filed": filed} for types, filed in own.entries.items()],
            "examples": list(map(list, own.examples)),
        }
        | ({"case": True} if own.is_case else {})
        for key, own in memory.patterns.items()
    }
    learned = {"frames": {name: list(types) for name, types in memory.frames.items()}, "patterns": patterns}
    whole = json.loads(json.dumps({**written, **learned, "interesting": sorted(memory.interesting)}))  # so no aliases
    return str(yaml.safe_dump(whole, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)).encode()
