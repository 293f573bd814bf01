"""`metareasoning ablation`: whether it matters that Meta-AQUA plans its learning."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from metareasoning.experiments.introspect import DomainParameters, domain_work
from metareasoning.experiments.strategies import band_and_line, interval_text
from metareasoning.introspection.ablation import CONDITIONS, generated, repeat
from metareasoning.introspection.domain_file import domain_of, read_domain
from workbench import Axis, Chart, Context, Experiment, InputError, Result, Submission, Table, Values, Work
from workbench.intervals import bounded, mean_interval

_IN_A_CHUNK = 50
_PAIRS = ((0, 1), (0, 2), (1, 2))
_NAMES = ("Planned", "Random order")


class AblationParameters(DomainParameters):
    stories: int = Field(28, ge=1, le=500, description="The stories that each reader gets")
    repeats: int = Field(200, ge=2, le=10_000, description="Fresh sets of stories")
    events: int = Field(2, ge=1, le=20, description="The events in a story, besides its script")
    told: float = Field(0.8, ge=0, le=1, description="The chance that a story gives an event's reason")


class AblationExperiment(Experiment[AblationParameters]):
    name = "metareasoning.ablation"
    title = "Does planning one's learning matter?"
    about = (
        "Gives the same stories to Meta-AQUA when it plans its learning, learns in a random order, and never learns."
    )
    parameters = AblationParameters

    def resolve(self, submission: Submission[AblationParameters]) -> Values:
        domain = read_domain(file := submission.files["file"], submission.notes)
        if not (domain["world"] or domain["stories"]):
            raise InputError(f"{file.name} needs a `world` to make stories from, or `stories` of its own.")
        if not domain["world"]:
            submission.notes.append(
                f"{file.name} has no world, so each repeat reads its own stories, shuffled, once at most."
            )
        return domain

    def estimate(self, params: AblationParameters, inputs: Values) -> Work:
        events = params.stories * (params.events + 2) if inputs["world"] else sum(map(len, inputs["stories"].values()))
        return domain_work(inputs, params.repeats * events, 3 * params.repeats)

    def split(self, context: Context[AblationParameters]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, context.params.repeats, _IN_A_CHUNK)]

    def compute(self, context: Context[AblationParameters], chunk: Values) -> Values:
        params, domain, found = context.params, domain_of(context.inputs), list[Any]()
        for at in range(params.repeats)[chunk["first"] :][:_IN_A_CHUNK]:
            context.progress(len(found) / _IN_A_CHUNK)
            stories = list(generated(domain, params.stories, params.events, params.told, context.rng(at, 0)))
            found.append(repeat(domain, stories, partial(context.rng, at, 1)))
        return {"scores": np.array([own[0] for own in found]), "accuracy": np.array([own[1] for own in found])}

    def report(self, context: Context[AblationParameters], pieces: Iterator[Values]) -> Result:
        every = list(pieces)
        scores, accuracy = (np.concatenate([piece[key] for piece in every]) for key in ("scores", "accuracy"))
        points, correct = scores.cumsum(axis=3).transpose(2, 1, 0, 3)  # each [condition, repeat, story]
        stories = np.arange(1, points.shape[2] + 1)
        conditions = [
            {"condition": name, **_ends("points", points[at, :, -1])}
            | bounded("correct", *mean_interval(correct[at, :, -1]))
            | bounded("accuracy", *mean_interval(accuracy[:, at]))
            for at, name in enumerate(CONDITIONS)
        ]
        differences = [
            {
                "comparison": f"{CONDITIONS[one]} - {CONDITIONS[other]}",
                **_ends("mean", ahead := points[one, :, -1] - points[other, :, -1]),
            }
            | {"share_below": (ahead < 0).mean()}
            | bounded("correct", *mean_interval(correct[one, :, -1] - correct[other, :, -1]))
            for one, other in _PAIRS
        ]
        curve = {"condition": np.repeat(CONDITIONS, len(stories)), "story": np.tile(stories, len(CONDITIONS))}
        curve |= _ends("points", np.hstack(list(points))) | bounded("correct", *mean_interval(np.hstack(list(correct))))
        planned = differences[0]
        summary = bounded("gain_over_random", planned["mean"], planned["low"], planned["high"])
        summary |= {f"{row['condition']}_{key}": row[key] for row in conditions for key in ("points", "correct")}
        summary["random_below_none"] = differences[2]["share_below"]
        verdict = "beats" if planned["low"] > 0 else "loses to" if planned["high"] < 0 else "is within noise of"
        return Result(
            f"Over {len(stories):,} stories, planned learning {verdict} the same steps in a random order: it gains "
            f"{interval_text(summary, 'gain_over_random')} points, and {planned['correct']:.2g} correct answers. A "
            f"random order scored below no learning at all in {summary['random_below_none']:.0%} of "
            f"{points.shape[1]:,} repeats.",
            summary=summary,
            tables=[
                Table.from_rows(
                    "conditions", conditions, brief=["condition", "points", "low", "high", "correct", "accuracy"]
                ),
                Table.from_rows("differences", differences, caption="In points, paired by repeat, with 95% intervals."),
                Table("curve", curve, caption="Totals so far."),
            ],
            charts=[_chart(name, own, stories) for name, own in (("points", points), ("correct answers", correct))],
            notes=_notes(points[1] < points[2], correct[1] < correct[2]),
        )


def _ends(name: str, values: Any) -> dict[str, Any]:
    return dict(zip((name, "low", "high"), mean_interval(values), strict=True))


def _notes(in_points: Any, in_correct: Any) -> list[str]:
    worst = int(in_points.mean(axis=0).argmax())
    points, correct = in_points[:, worst].mean(), in_correct[:, worst].mean()
    most = f"Here it held most often after story {worst + 1}: in {points:.0%} of repeats by points, and in "
    most += f"{correct:.0%} by correct answers."
    return [
        "Cox (1996) claimed that learning in a random order can be worse than none. "
        f"{most if in_points.any() else 'Here it never was, by points.'} Points favour that claim: a wrong answer "
        "earns two, and the silence of a broken index only one. Later failures mend a bad order.",
        "The original's stories and knowledge were far larger, so this neither reproduces nor refutes its figures.",
    ]


def _chart(name: str, totals: Any, stories: Any) -> Chart:
    layers = [
        layer for at in (0, 1) for layer in band_and_line(_NAMES[at], stories, *mean_interval(totals[at] - totals[2]))
    ]
    axes = Axis("Stories read", whole=True), Axis("Gain", name)
    return Chart(
        name.split()[0],
        f"What learning adds, in {name}",
        *axes,
        layers,
        caption="Totals so far, over those with no learning, with 95% intervals.",
    )
