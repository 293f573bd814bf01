"""`metareasoning recall`: giving up a memory search by the feeling of knowing."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from metareasoning.experiments.strategies import band_and_line, forest, interval_text, strategy_summary
from metareasoning.memory import STEP_MS, Array, Attempts, Memory
from sdtmodels import metad
from workbench import Axis, Chart, Context, Experiment, Line, Parameters, Result, Scatter, Table, Unit, Values, Work
from workbench.intervals import ENDS, bounded, mean_interval, wilson

ACCURACIES = (0, 0.5, 1)
# Mean ms by pretest accuracy, for the participants of Callaway, Griffiths, Norman and Zhang (2024).
PEOPLE = {"recall": (4124, 3227, 1623), "skip": (1324, 2200, 1960)}
_RATINGS = 4
_JUDGED_AT = (1, 2, 3, 5, 8, 12, 20)


class RecallParameters(Parameters):
    items: int = Field(50_000, ge=100, le=2_000_000, description="The simulated items that are scored")
    strength_mean: float = Field(-0.002, ge=-0.2, le=0.2, description="The mean of items' progress in a step")
    strength_sd: float = Field(0.186, ge=0.001, le=0.5, description="How much items differ in that")
    noise: float = Field(0.139, ge=0.05, le=0.5, description="The SD of one step's progress")
    steps: int = Field(150, ge=2, le=500, description="The longest search, in steps of 100 ms")
    reward: float = Field(3, gt=0, le=1_000, description="What a recall pays in the test")
    cost: float = Field(0.024, ge=0, le=1_000, description="What a step costs in the test")
    pretest_cost: float = Field(0.014, ge=0, le=1_000, description="What it costs in the two pretests, which pay 1")
    delay_ms: Annotated[float, Unit("ms")] = Field(714, ge=0, le=10_000, description="Added to each response")


class RecallExperiment(Experiment[RecallParameters]):
    name = "metareasoning.recall"
    title = "Give up a memory search"
    about = "Searches for memories under optimal control, beside people, a fixed deadline and stopping at random."
    parameters = RecallParameters
    example = {"items": 10_000}

    def estimate(self, params: RecallParameters, inputs: Values) -> Work:
        return Work((params.items + 20_000) * (params.steps + 50), "steps of search", 8e6)

    def report(self, context: Context[RecallParameters], pieces: Iterator[Values]) -> Result:
        params = context.params
        memory = Memory(params.strength_mean, params.strength_sd, params.noise, params.steps)
        trained, strength = context.rng(0).normal(memory.mean, memory.sd, (2, params.items))
        (pretest, _), (floors, worth) = memory.solve(1, params.pretest_cost), memory.solve(params.reward, params.cost)

        def search(stream: int, items: Array = strength, **control: Any) -> Attempts:
            context.progress(stream / 9)
            return memory.search(items, context.rng(stream), **control)

        def at_random(stream: int, like: Array) -> Array:
            """Deadlines that know nothing of the item: those at which `like` gave up on other items."""
            others = search(stream, trained, floors=like)
            skips = others.steps[~others.recalled]
            return context.rng(stream, 0).choice(skips if len(skips) else [params.steps], params.items)

        deadline = memory.best_deadline(search(1, trained), params.reward, params.cost)
        accuracy = np.mean([search(stream, floors=pretest).recalled for stream in (2, 3)], axis=0)
        tests = {
            "optimal": search(4, floors=floors),
            "deadline": search(5, deadline=deadline),
            "random": search(6, deadline=at_random(7, floors)),
        }
        earned = {name: params.reward * own.recalled - params.cost * own.steps for name, own in tests.items()}
        strategies = [
            {"strategy": name}
            | bounded("earned", *mean_interval(earned[name]))
            | bounded("gain", *mean_interval(earned[name] - earned["deadline"]))
            | bounded("recalled", own.recalled.mean(), *wilson(own.recalled.mean(), params.items))
            | {"search_ms": STEP_MS * own.steps.mean()}
            for name, own in tests.items()
        ]
        fitted = params.model_dump(exclude={"items"}) == RecallParameters().model_dump(exclude={"items"})
        times = [row for name in ("optimal", "random") for row in _times(name, tests[name], accuracy, params.delay_ms)]
        later = search(8).recalled
        feelings = [_feeling(memory, search(9, deadline=at), later, at) for at in _JUDGED_AT if at < params.steps]
        notes = [f"The best fixed deadline, found on other items, is {deadline * STEP_MS:,} ms of search."]
        if fitted:
            for row in times:
                row["published_people_ms"] = PEOPLE[row["response"]][ACCURACIES.index(row["pretest_accuracy"])]
            notes.append("People's times are from Callaway, Griffiths, Norman and Zhang (2024).")
        return Result(
            f"Giving up by the feeling of knowing earns {strategies[0]['earned']:.3f} an item, which is "
            f"{interval_text(strategies[0], 'gain', '.3f')} more than the best fixed deadline.{_pattern(times)}",
            summary=strategy_summary(strategies, "earned")
            | {"expected_value": worth, "deadline_ms": deadline * STEP_MS},
            tables=[
                Table.from_rows(
                    "times",
                    times,
                    brief=["strategy", "response", "pretest_accuracy", "items", "mean_ms"]
                    + ["published_people_ms"] * fitted,
                ),
                Table.from_rows("strategies", strategies, caption="Gains are over the fixed deadline."),
                judged := Table.from_rows(
                    "feeling_of_knowing",
                    feelings,
                    caption="How well the feeling for unrecalled items predicts a later search that never gives up.",
                ),
            ],
            charts=[
                *(_time_chart(times, response, fitted) for response in PEOPLE),
                _floor_chart(memory, floors, pretest),
                _feeling_chart(judged),
                forest("strategies", "What each strategy earns", Axis("Earned", "per item"), strategies, "earned"),
            ],
            notes=notes,
        )


def _times(strategy: str, test: Attempts, accuracy: Array, delay_ms: float) -> Iterator[dict[str, Any]]:
    for response, level in product(PEOPLE, ACCURACIES):
        steps = test.steps[(accuracy == level) & (test.recalled == (response == "recall"))]
        row = {"strategy": strategy, "response": response, "pretest_accuracy": level, "items": len(steps)}
        yield row | bounded("mean_ms", *mean_interval(delay_ms + STEP_MS * steps))


def _pattern(times: list[dict[str, Any]]) -> str:
    """Items that passed both pretests against those that passed neither, where the intervals are apart."""

    def direction(strategy: str, response: str) -> str:
        worst, _, best = (row for row in times if (row["strategy"], row["response"]) == (strategy, response))
        if best["mean_ms_low"] > worst["mean_ms_high"]:
            return "later"
        return "sooner" if best["mean_ms_high"] < worst["mean_ms_low"] else "at no clearly different time"

    return (
        f" Better-known items are recalled {direction('optimal', 'recall')}, and given up "
        f"{direction('optimal', 'skip')}, while stopping at random gives them up {direction('random', 'skip')}."
    )


def _feeling(memory: Memory, begun: Attempts, later: Array, step: int) -> dict[str, Any]:
    feeling, counts = memory.feeling_of_knowing(begun.progress[~begun.recalled], step), np.zeros((1, 2, _RATINGS))
    if len(feeling):
        np.add.at(counts[0], (later[~begun.recalled].astype(int), metad.quantile_bins(feeling, _RATINGS) - 1), 1)
    measures = metad.correctness_measures(counts[0])
    return (
        {"search_ms": step * STEP_MS, "items": len(feeling)}
        | bounded("meta_d", *metad.meta_d_of_correctness(counts)[0])
        | {name: float(measures[name]) for name in ("auroc2", "gamma")}
    )


def _time_chart(times: list[dict[str, Any]], response: str, with_people: bool) -> Chart:
    layers = []
    for strategy, label in (("optimal", "Optimal control"), ("random", "Stopping at random")):
        own = [row for row in times if (row["strategy"], row["response"]) == (strategy, response)]
        ends = ([row[f"mean_ms{end}"] for row in own] for end in ENDS)
        layers += band_and_line(label, ACCURACIES, *ends)
    layers += [Scatter("People, as published", ACCURACIES, PEOPLE[response], colour=2)] * with_people
    axes = Axis("Pretest accuracy", "share of two"), Axis("Mean time", "ms", low=0)
    title = "Time to recall" if response == "recall" else "Time to give up"
    return Chart(response, title, *axes, layers, caption="Simulated items, with 95% intervals.")


def _floor_chart(memory: Memory, test: Array, pretest: Array) -> Chart:
    steps = np.arange(1, memory.steps)
    lines = [
        Line(name, STEP_MS * steps, memory.feeling_of_knowing(floors[steps], steps))
        for name, floors in (("Test", test), ("Pretests", pretest))
    ]
    axes = Axis("Search so far", "ms", log=True), Axis("Feeling of knowing", "per step")
    return Chart(
        "policy", "When to give up", *axes, lines, caption="A search ends if the feeling falls below its line."
    )


def _feeling_chart(judged: Table) -> Chart:
    layers = band_and_line(
        "Meta-d′", *(judged.columns[name] for name in ("search_ms", "meta_d", "meta_d_low", "meta_d_high"))
    )
    axes = Axis("Search before the judgement", "ms"), Axis("Meta-d′", "SD", low=0)
    caption = "Items not yet recalled, against a later search, with 95% intervals."
    return Chart("feeling", "How good the feeling of knowing is", *axes, layers, caption=caption)
