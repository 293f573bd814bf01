"""`metareasoning introspect`: Meta-AQUA reads stories, and shows how it learns from each failure."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from metareasoning.introspection.domain_file import domain_of, example, exported, read_domain
from metareasoning.introspection.knowledge import Memory, changes
from metareasoning.introspection.learning import STEPS, diagnose
from metareasoning.introspection.reading import Question, accuracy, match_scripts, ordering_of, questions
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    File,
    InputError,
    Line,
    NextStep,
    Parameters,
    Result,
    Submission,
    Table,
    Values,
    Work,
    counted,
)

_GOALS = {
    "reconcile": "reconcile the input with the definition of its concept",
    "expand": "expand what is known with the new explanation",
    "organize": "organize memory, so that it comes to mind",
    "differentiate": "differentiate the two explanations",
}
_COLUMNS = ("story", "event", "expected", "told", "symptoms", "faults", "goals", "plan", "points")
_CHARTED = 60


class DomainParameters(Parameters):
    file: Annotated[str | None, File(example=example)] = Field(
        None, description="The domain, in YAML or JSON: types, frames, scripts, explanations, a world and stories"
    )


def domain_work(domain: Values, events: int, tests: int) -> Work:
    """`tests` are of accuracy."""
    found = domain_of(domain)
    asked = found.combinations
    return Work((20 * events + tests * asked) * (20 + len(found.memory.patterns) + len(found.world)), "lookups", 1.5e6)


class IntrospectParameters(DomainParameters):
    learning: Literal["goals", "random", "none"] = Field(
        "goals", description="Plan the steps from goals, take the same steps in a random order, or never learn"
    )
    order: list[Literal["abstract", "generalize", "index", "reindex"]] = Field(
        [], description="Force an order of the four steps, in place of the plan's"
    )
    failure: int = Field(1, ge=1, le=100_000, description="Which failure to follow from symptom to changed memory")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.order and (sorted(self.order) != sorted(STEPS) or self.learning != "goals"):
            raise ValueError(f"--order names each of {', '.join(STEPS)} once, and takes the place of --learning")
        return self


class IntrospectExperiment(Experiment[IntrospectParameters]):
    name = "metareasoning.introspect"
    title = "Learn from one's own failures"
    about = "Meta-AQUA reads stories, explains its own failures, sets learning goals and plans its learning."
    parameters = IntrospectParameters

    def resolve(self, submission: Submission[IntrospectParameters]) -> Values:
        if not (domain := read_domain(submission.files["file"], submission.notes))["stories"]:
            raise InputError(f"{submission.files['file'].name} has no `stories` to read. `ablation` makes its own.")
        return domain

    def estimate(self, params: IntrospectParameters, inputs: Values) -> Work:
        return domain_work(inputs, 10 * sum(map(len, inputs["stories"].values())), _CHARTED + 2)

    def report(self, context: Context[IntrospectParameters], pieces: Iterator[Values]) -> Result:
        params, domain = context.params, domain_of(context.inputs)
        memory, unlearned = domain.memory.copy(), domain.memory.copy()
        ordering = ordering_of(params.learning, context.rng(), params.order)
        asked, rows, stories = list[Question](), list[dict[str, Any]](), list[dict[str, Any]]()
        followed, failures = None, 0
        for number, (name, story) in enumerate(domain.stories.items(), 1):
            context.progress(number / len(domain.stories))
            (scripted, inferred), before, first = match_scripts(memory, story), memory.copy(), len(asked)
            for question in questions(memory, story, scripted, ordering):
                asked.append(question)
                rows.append({"story": name} | _row(question, before))
                failures += (failed := bool(rows[-1]["faults"]))
                if failed and failures == params.failure:
                    followed = _followed(rows[-1], before, memory)
                before = memory.copy()
            stories.append(
                {"story": name, "points": sum(own.points for own in asked[first:])}
                | {"points_without_learning": sum(own.points for own in questions(unlearned, story, scripted, None))}
                | {"inferences": len(inferred), "inferred": "; ".join(map(str, inferred))}
                | {"accuracy": accuracy(memory, domain.world) if number <= _CHARTED else None}
            )
        summary: dict[str, Any] = {
            key: sum(row[key] for row in stories) for key in ("points", "points_without_learning", "inferences")
        }
        summary |= {"questions": len(asked), "answers": sum(own.expected is not None for own in asked)}
        summary |= {"correct": sum(own.correct for own in asked), "failures": failures}
        summary |= {
            "accuracy": accuracy(memory, domain.world),
            "accuracy_before": accuracy(domain.memory, domain.world),
        }
        learned = list(changes(domain.memory, memory))
        notes = [
            "A question earns a point for being asked, one for any answer, and one for the right answer. So a wrong "
            "answer outscores silence: read the correct answers beside the points.",
            "memory.yaml is the domain with all that was learned. It can be read again.",
        ]
        if params.failure > max(failures, 1):
            notes.append(f"Warning: there is no failure number {params.failure}, since there were only {failures}.")
        return Result(
            _headline(summary, len(stories)),
            summary=summary,
            tables=[
                *filter(None, [followed]),
                Table(
                    "trace",
                    {key: [row[key] for row in rows] for key in _COLUMNS},
                    caption="A row for each question.",
                    brief=["story", "event", "plan", "points"],
                ),
                Table("memory", {key: [row[key] for row in learned] for key in ("kind", "name", "before", "after")}),
                Table.from_rows("stories", stories),
            ],
            charts=_charts(stories, summary["accuracy_before"]),
            notes=notes,
            files={"memory.yaml": exported(context.inputs, memory)},
        )

    def next_steps(self, params: IntrospectParameters, summary: Values) -> Sequence[NextStep]:
        return [NextStep("Test whether the planning matters", "metareasoning.ablation")]


def _row(question: Question, before: Memory) -> dict[str, Any]:
    trace, event = question.trace, question.event
    symptoms = [
        f"{frame} takes {before.frames[frame][place]} in place {place + 1}, and not {found}"
        for frame, place, found in question.anomalies
    ]
    if trace and trace.answered != "right":
        symptoms.append("the explanation was not the expected one" if trace.expected else "no explanation came to mind")
    faults, goals = diagnose(trace) if trace else ((), ())
    return {
        "event": str(event),
        "expected": question.expected and f"{before.patterns[question.expected].name}: {question.expected}",
        "told": trace and str(trace.told),
        "symptoms": "; ".join(symptoms),
        "faults": ", ".join(faults),
        "goals": ", ".join(goals),
        "plan": ", ".join(question.steps),
        "points": question.points,
    }


def _followed(row: dict[str, Any], before: Memory, after: Memory) -> Table:
    stages = {
        "Event": [f"{row['event']}, in the story '{row['story']}'"],
        "Reasoning": [f"expected {row['expected'] or 'nothing'}", f"was told {row['told']}"],
        "Symptoms": row["symptoms"].split("; "),
        "Faults": row["faults"].split(", "),
        "Learning goals": [_GOALS[goal] for goal in row["goals"].split(", ")],
        "Learning plan": [row["plan"].replace(", ", ", then ") or "none"],
        "Changed memory": [
            f"{own['kind']} {own['name']}: {own['after'] or 'nothing'}"
            + f", where it was {own['before']}" * bool(own["before"])
            for own in changes(before, after)
        ],
    }
    rows = (
        {"stage": "" if at else stage, "what": line} for stage, lines in stages.items() for at, line in enumerate(lines)
    )
    caption = "One failure, in the stages of Table 1 of Cox (2005). X and Y are the event's first and second arguments."
    return Table.from_rows("failure", rows, caption=caption)


def _headline(summary: dict[str, Any], stories: int) -> str:
    text = (
        f"In {stories:,} {'story' if stories == 1 else 'stories'} the reader asked "
        f"{counted(summary['questions'], 'question')} and answered {summary['correct']:,} correctly, for "
        f"{counted(summary['points'], 'point')} against {summary['points_without_learning']:,} without learning."
    )
    if np.isnan(summary["accuracy"]):
        return text
    return (
        f"{text} It now explains {summary['accuracy']:.0%} of its world's events, from "
        f"{summary['accuracy_before']:.0%}."
    )


def _charts(stories: list[dict[str, Any]], first: float) -> list[Chart]:
    read, along = np.arange(len(stories) + 1), Axis("Stories read", whole=True)
    ours, without = (np.cumsum([0, *(row[key] for row in stories)]) for key in ("points", "points_without_learning"))
    layers = [Line("This reader", read, ours, markers=True), Line("Without learning", read, without, dashed=True)]
    charts = [
        Chart("points", "Question points so far", along, Axis("Points", low=0), layers, caption="These are exact.")
    ]
    if not np.isnan(first):
        shares = [100 * own for own in (first, *(row["accuracy"] for row in stories[:_CHARTED]))]
        line, up = (
            Line("This reader", read[: len(shares)], shares, markers=True),
            Axis("Explained", "%", low=0, high=100),
        )
        charts.append(Chart("accuracy", "How much of the world it can explain", along, up, [line]))
    return charts
