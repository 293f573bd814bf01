"""`simulate`: trials that `fit` reads as they are."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from pydantic import Field

from workbench.errors import InputError, counted
from workbench.inference.family.base import PopulationExperiment, trials_table
from workbench.inference.family.options import Fields, Simulated, model_choice
from workbench.inference.model import Model
from workbench.inference.statistics import binned, course_bins
from workbench.inference.trials import Trials
from workbench.intervals import bounded, mean_interval
from workbench.plugins.charts import Axis, Band, Chart, Layer, Line
from workbench.plugins.contract import Context, NextStep, Submission, Values, Work
from workbench.plugins.results import Result, Table

_CHUNK = 50
_MOST_LEVELS = 12
_MOST_TRIALS = 2_000_000


class SimulateExperiment(PopulationExperiment):
    command, title = "simulate", "Simulate participants"
    about = "Makes trials from a model, in the form that fit reads."
    options = (Simulated,)

    def fields(self, models: Sequence[Model]) -> Fields:
        model = model_choice(models), Field(models[0].name, description="The model to simulate")
        return {"model": model} | super().fields(models)

    def load(self) -> None:
        pass

    def named(self, params: Any) -> list[Model]:
        return [self.models[params.model]]

    def resolve(self, submission: Submission[Any]) -> Values:
        if submission.params.participants * self.trials_each(submission.params) > _MOST_TRIALS:
            raise InputError(
                f"Every trial is kept, so there may be {_MOST_TRIALS:,} at most. Give fewer --participants."
            )
        return {}

    def estimate(self, params: Any, inputs: Values) -> Work:
        return Work(params.participants * self.trials_each(params), "trials", 50_000)

    def split(self, context: Context[Any]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, context.params.participants, _CHUNK)]

    def compute(self, context: Context[Any], chunk: Values) -> Values:
        (model,), population, people = self.chosen(context.params), self.population(context.params), []
        for at in range(context.params.participants)[chunk["first"] :][:_CHUNK]:
            values, trials = population.person(model, context.rng(at), str(at + 1))
            people.append({"values": values, "trials": vars(trials)})
            context.progress(len(people) / _CHUNK)
        return {"people": people}

    def report(self, context: Context[Any], pieces: Iterator[Values]) -> Result:
        (model,), made = self.chosen(context.params), [person for piece in pieces for person in piece["people"]]
        people = [Trials(**person["trials"]) for person in made]
        truth = {"participant": [person.participants[0] for person in people]}
        truth |= zip(model._slots(people[0].conditions), np.array([own["values"] for own in made]).T, strict=True)
        summary: dict[str, Any] = {"participants": len(people), "trials": sum(map(len, people))}
        for name in model.observed:
            summary |= bounded(f"mean_{name}", *mean_interval([mean_interval(own.columns[name])[0] for own in people]))
        means = ", ".join(
            f"{name} {summary[f'mean_{name}']:.3g} {model.units.get(name, '')}".strip() for name in model.observed
        )
        return Result(
            f"Simulated {counted(summary['trials'], 'trial')} of {counted(len(people), 'participant')} from "
            f"{model.name}. The means are: {means}.",
            summary=summary,
            tables=[
                Table("truth", truth, caption="The values behind the simulated trials."),
                trials_table(model, people),
            ],
            charts=list(_charts(model, people)),
        )

    def next_steps(self, params: Any, summary: Values) -> Sequence[NextStep]:
        fit, values = self.name.replace(".simulate", ".fit"), {"models": [params.model], "vary": self.varied(params)}
        return [NextStep("Fit these trials", fit, values, {"file": "trials"})]


def _charts(model: Model, people: Sequence[Trials]) -> Iterator[Chart]:
    """Each observed column along the trials, and against each column of the design that has a few levels."""
    width, centres = course_bins(max(person.positions().max() for person in people) + 1)
    across: list[tuple[Axis, Any, list[Any]]] = [
        (Axis("Trial", whole=True), centres, [person.positions() // width for person in people])
    ]
    for name in model._planned:
        levels = np.unique(np.concatenate([person.columns[name] for person in people]))
        if 2 < len(levels) <= _MOST_LEVELS:
            places = [np.searchsorted(levels, person.columns[name]) for person in people]
            across.insert(0, (Axis(name, model.units.get(name, "")), levels, places))
    for number, ((x, positions, places), name) in enumerate(product(across, model.observed), 1):
        layers: list[Layer] = []
        for condition, label in enumerate(people[0].conditions or ["Simulated"]):
            each = [
                binned(np.where(person.condition == condition, person.columns[name], np.nan), own, len(positions))
                for person, own in zip(people, places, strict=True)
            ]
            mean, low, high = mean_interval(each)
            layers += [
                Band(label, positions, low, high),
                Line(label, positions, mean, markers=len(positions) <= _MOST_LEVELS),
            ]
        y, title = Axis(f"Mean {name}", model.units.get(name, "")), f"Mean {name} by {x.label.lower()}"
        yield Chart(f"means-{number}", title, x, y, layers, caption="With 95% intervals across people.")
