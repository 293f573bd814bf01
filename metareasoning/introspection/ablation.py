"""Does planning matter? Readers who plan, who learn in a random order, and who never learn get the same stories."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from metareasoning.introspection.knowledge import EMPTY, Domain, Event, Fact
from metareasoning.introspection.reading import accuracy, match_scripts, ordering_of, questions

CONDITIONS = ("goals", "random", "none")
_LEFT_OUT = 0.3


def generated(
    domain: Domain, stories: int, events: int, told: float, rng: np.random.Generator
) -> Iterator[list[Event]]:
    """One script with some scenes left out, and then events of the world's. With no world, the file's own, shuffled."""
    memory, written = domain.memory, list(domain.stories.values())
    if not domain.world:
        yield from (list(written[at]) for at in rng.permutation(len(written))[:stories])
        return
    leaves, scripts = cache(memory.tree.leaves), list(memory.scripts.values())

    def leaf(name: str) -> str:
        return leaves(name)[rng.integers(len(leaves(name)))]

    for _ in range(stories):
        story, scenes = [], scripts[rng.integers(len(scripts))] if scripts else ()
        typing = {name: leaf(own) for name, own in roles(domain, scenes).items()}
        story += [Event(scene, typing) for scene in scenes if rng.random() >= _LEFT_OUT]
        for number in range(events):
            rule = domain.world[int(rng.integers(len(domain.world)))]
            types = dict(rule.typing) | {name: leaf(rule.typing[name]) for name in rule.fact.names}
            # Names of its own, so that no script takes it for a scene.
            fact, *because = (
                Fact(own.frame, tuple(f"{name} {number}" for name in own.names)) for own in (rule.fact, *rule.because)
            )
            own_typing = {f"{name} {number}": own for name, own in types.items()}
            story.append(Event(fact, own_typing, tuple(because), rng.random() < told))
        yield story


def roles(domain: Domain, facts: Sequence[Fact]) -> dict[str, str]:
    """The widest type of each name that breaks no frame, or else that of its first frame."""
    found: dict[str, str] = {}
    for fact in facts:
        for name, allowed in zip(fact.names, domain.memory.frames[fact.frame], strict=True):
            narrower = domain.memory.tree.meet(found.get(name, allowed), allowed)
            found[name] = found[name] if narrower == EMPTY else narrower
    return found


def repeat(
    domain: Domain, stories: Sequence[Sequence[Event]], rng: Callable[[], np.random.Generator]
) -> tuple[NDArray[np.int64], list[float]]:
    """[condition, (points, correct), story], and each condition's final accuracy."""
    scores, accuracies = np.zeros((len(CONDITIONS), 2, len(stories)), np.int64), []
    scripted = [match_scripts(domain.memory, story)[0] for story in stories]
    for own, condition in zip(scores, CONDITIONS, strict=True):
        memory, ordering = domain.memory.copy(), ordering_of(condition, rng())
        for at, story in enumerate(stories):
            asked = list(questions(memory, story, scripted[at], ordering))
            own[:, at] = sum(one.points for one in asked), sum(one.correct for one in asked)
        accuracies.append(accuracy(memory, domain.world))
    return scores, accuracies
