"""Types, events and explanations, and the memory that a reader has of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, Self

EMPTY = "-"  # the type that holds nothing

Types = tuple[str, ...]


class Tree:
    def __init__(self, parents: Mapping[str, str | None]) -> None:
        self.parents, self._lines = parents, {EMPTY: tuple[str, ...]()}
        for name in parents:
            line, above = [name], parents[name]
            while above is not None:
                line, above = [above, *line], parents[above]
            self._lines[name] = tuple(line)  # from the root down

    def depth(self, name: str) -> int:
        return len(self._lines[name])

    def holds(self, wide: str, narrow: str) -> bool:
        return wide in self._lines[narrow]

    def covers(self, wide: Types, narrow: Types) -> bool:
        return all(map(self.holds, wide, narrow))

    def meet(self, one: str, other: str) -> str:
        return other if self.holds(one, other) else one if self.holds(other, one) else EMPTY

    def meets(self, one: Types, other: Types) -> Types:
        return tuple(map(self.meet, one, other))

    def join(self, one: str, other: str) -> str:
        if EMPTY in (one, other):
            return other if one == EMPTY else one
        return next(name for name in reversed(self._lines[one]) if self.holds(name, other))

    def child_towards(self, wide: str, narrow: str) -> str:
        return self._lines[narrow][self.depth(wide)]

    def leaves(self, name: str) -> list[str]:
        inner = set(self.parents.values())
        return [own for own in self.parents if own not in inner and self.holds(name, own)]


class Fact(NamedTuple):
    frame: str
    names: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.frame}({','.join(self.names)})"


class Explanation(NamedTuple):
    """Its names are numbered, the event's own first, so that two are equal whatever their order and names were."""

    action: str
    facts: tuple[Fact, ...]

    def __str__(self) -> str:
        return " and ".join(map(str, self.facts))


def variable(place: int) -> str:
    return "XYZUVW"[place] if place < 6 else f"X{place}"


@lru_cache(maxsize=10_000)
def explanation_of(event: Fact, because: tuple[Fact, ...]) -> Explanation:
    others = sorted({name for fact in because for name in fact.names} - set(event.names))

    def renamed(order: Sequence[str]) -> tuple[Fact, ...]:
        names = {name: variable(place) for place, name in enumerate([*event.names, *order])}
        return tuple(sorted({Fact(fact.frame, tuple(map(names.__getitem__, fact.names))) for fact in because}))

    return Explanation(event.frame, min(map(renamed, permutations(others))))


class Event(NamedTuple):
    """Also a rule of the world, whose types are then those of all the events that it explains."""

    fact: Fact
    typing: Mapping[str, str]  # of its names, and those in `because`
    because: tuple[Fact, ...] = ()
    told: bool = True  # otherwise `because` only judges the answer

    @property
    def types(self) -> Types:
        return tuple(self.typing[name] for name in self.fact.names)

    @property
    def truth(self) -> Explanation | None:
        return explanation_of(self.fact, self.because) if self.because else None

    def __str__(self) -> str:
        return f"{self.fact.frame}({','.join(f'{name}:{self.typing[name]}' for name in self.fact.names)})"


@dataclass
class Pattern:
    name: str
    types: Types
    entries: dict[Types, int] = field(default_factory=dict)  # the types that call it to mind, with when each was filed
    examples: list[Types] = field(default_factory=list)
    is_case: bool = False  # met once, and not yet generalized


@dataclass
class Memory:
    tree: Tree
    frames: dict[str, Types]
    interesting: set[str]
    scripts: Mapping[str, Sequence[Fact]]
    patterns: dict[Explanation, Pattern]

    def copy(self) -> Self:
        patterns = {
            key: replace(own, entries=dict(own.entries), examples=list(own.examples))
            for key, own in self.patterns.items()
        }
        return replace(self, frames=dict(self.frames), interesting=set(self.interesting), patterns=patterns)

    def recall(self, action: str, types: Types) -> tuple[Explanation, Types] | None:
        """The answer, and the entry that gave it: the most specific, and then the newest."""
        found = [
            (sum(map(self.tree.depth, entry)), filed, key, entry)
            for key, pattern in self.patterns.items()
            if key.action == action and self.tree.covers(pattern.types, types)
            for entry, filed in pattern.entries.items()
            if self.tree.covers(entry, types)
        ]
        return max(found)[2:] if found else None

    def file(self, key: Explanation, types: Types) -> None:
        if EMPTY not in (entry := self.tree.meets(types, self.frames[key.action])):
            self.file_unchanged(key, entry)

    def file_unchanged(self, key: Explanation, entry: Types) -> None:
        newest = max((filed for own in self.patterns.values() for filed in own.entries.values()), default=0)
        self.patterns[key].entries[entry] = newest + 1

    def described(self) -> dict[tuple[str, str], str]:
        """Each part that learning can change, by its kind and name."""
        parts = {("frame", name): listing(types) for name, types in self.frames.items()}
        parts |= {("interesting", name): "yes" for name in sorted(self.interesting)}
        for key, own in self.patterns.items():
            about = "a case of " * own.is_case + f"{key.action}{listing(own.types)}, because {key}"
            parts["pattern", own.name], parts["index", own.name] = about, ", ".join(map(listing, own.entries))
        return parts


def listing(types: Types) -> str:
    return f"({', '.join(types)})"


def changes(before: Memory, after: Memory) -> Iterator[dict[str, str]]:
    then = before.described()
    for (kind, name), now in after.described().items():
        if then.get((kind, name), "") != now:
            yield {"kind": kind, "name": name, "before": then.get((kind, name), ""), "after": now}


@dataclass(frozen=True)
class Domain:
    memory: Memory  # at the start; readers copy it
    world: Sequence[Event]  # which a reader never sees
    stories: Mapping[str, Sequence[Event]]

    @property
    def combinations(self) -> int:
        """Of leaf types, over the world's rules. A test of accuracy asks about each."""
        return sum(math.prod(len(self.memory.tree.leaves(own)) for own in rule.types) for rule in self.world)
