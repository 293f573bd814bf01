"""A saved Router or stopping policy with one part damaged is refused, or else works."""

import json
from contextlib import suppress

import pytest

from metareasoning import StoppingPolicy
from selection import Router
from tests.settings import ROOT
from workbench import InputError

STRANGERS = [None, "x", -1, 99, 1.5, 1e308, 10**30, float("nan"), float("inf"), [], {}, [[1]]]


def damaged(value):
    """Every copy with one part replaced or missing. A list is tried at its ends."""
    yield from STRANGERS
    if isinstance(value, dict):
        for key in value:
            yield {other: part for other, part in value.items() if other != key}
            yield from (value | {key: part} for part in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield value[1:]
        yield from ([part, *value[1:]] for part in damaged(value[0]))
        yield from ([*value[:-1], part] for part in damaged(value[-1]))


def route(router):
    for ticket in list(router._pending):
        with suppress(InputError):  # a ticket that was never issued
            router.update(ticket, "a")
    for _ in range(2):
        router.update(router.choose(["a"] * len(router.models), [0.7] * len(router.models)).ticket, "a")
    if router._recent:
        router._refit()
    router.to_json()


def stop(policy):
    for time in range(30):
        policy.should_stop(time, 1 / (1 + time))


@pytest.mark.parametrize(
    ("name", "kind", "use"),
    [("router-lints", Router, route), ("router-vote", Router, route), ("policy", StoppingPolicy, stop)],
)
@pytest.mark.slow
def test_damaged_state_is_refused_when_it_is_loaded(name, kind, use):
    refused, crashes = 0, set()
    for state in damaged(json.loads((ROOT / f"tests/released/0.1.0/{name}.json").read_text())):
        try:
            try:
                loaded = kind.from_json(json.dumps(state))
            except InputError:
                refused += 1
            else:
                use(loaded)
        except Exception as error:
            crashes.add(repr(error))
    assert not crashes, "\n".join(crashes)
    assert refused > 100
