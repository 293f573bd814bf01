"""What the five experiments share: their models, and either a file of trials or a simulated population."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import numpy as np
from pydantic import Field, create_model

from workbench.compute import stream
from workbench.errors import InputError, suggest
from workbench.inference.agreement import check_agreement
from workbench.inference.engines.tempering import THOROUGH_COST
from workbench.inference.family.options import Fields, FromFile, Simulated, assignments, models_field, value_fields
from workbench.inference.fitting import COLUMNS, COLUMNS_OF_DIAGNOSTICS
from workbench.inference.likelihood import PersonPosterior
from workbench.inference.model import Model
from workbench.inference.simulation import Population
from workbench.inference.trials import Trials
from workbench.inference.trials_file import ROLES, Reading, read_trials
from workbench.plugins.contract import Context, Experiment, Submission, Values, Work
from workbench.plugins.parameters import RESERVED, File, Parameters, flag
from workbench.plugins.results import Table
from workbench.reading import InputFile, canonical, number_of

_TAKEN = RESERVED | {
    *Simulated.model_fields,
    *COLUMNS,
    *COLUMNS_OF_DIAGNOSTICS,
    "file",
    "models",
    "thorough",
    "agreement",
}
_EXAMPLE_PEOPLE = 6
_UNNAMED_CONDITIONS = ("a", "b")


class ModelExperiment(Experiment[Any]):
    command: str
    options: tuple[type[Parameters], ...]

    def __init__(self, family: str, models: Sequence[Model]) -> None:
        self.name, self.models = f"{family}.{self.command}", {model.name: model for model in models}
        if not models or len(self.models) < len(models):
            raise ValueError("Give at least one model, each with a name of its own.")
        self.first = models[0]
        if any((own.observed, own._whole) != (self.first.observed, self.first._whole) for own in models):
            raise ValueError("Models that are compared must have the same observed columns and design columns.")
        self.free = {name: own for model in reversed(models) for name, own in model._free.items()}
        self.free = {name: self.free[name] for model in models for name in model._free}
        for name in (name for model in models for name in model.parameters):
            if name in _TAKEN or hasattr(Parameters, name) or name.endswith(("_low", "_high")):
                raise ValueError(f"A parameter cannot be called {name!r}, which an option or a column could be too.")
        self.parameters = create_model("Parameters", __base__=self.options, **self.fields(models))

    def fields(self, models: Sequence[Model]) -> Fields:
        raise NotImplementedError

    def load(self) -> None:
        for library in ("scipy.optimize", "arviz_stats.base"):
            import_module(library)

    def named(self, params: Any) -> list[Model]:
        return [self.models[name] for name in params.models]

    def varied(self, params: Any) -> list[str]:
        return list(params.vary)

    def chosen(self, params: Any) -> list[Model]:
        """The run's models, with its --vary."""
        models, varied = self.named(params), self.varied(params)
        free = {name: None for model in models for name in model._free}
        for name in varied:
            if name not in free:
                raise InputError(f"No chosen model has a free parameter '{name}' to vary. {suggest(name, free)}")
        return [
            replace(own, varying=[*own.varying, *(set(varied) & set(own._free))]) if varied else own for own in models
        ]

    def agree(self, context: Context[Any]) -> None:
        for model in self.named(context.params) if context.params.agreement else ():
            check_agreement(model, pulse(context, 0))

    def unchecked(self, params: Any) -> list[str]:
        return [] if params.agreement else ["Warning: the likelihood was not tested against the simulator."]

    def fitting_work(self, params: Any, people: int, trials: int, conditions: Sequence[str]) -> Work:
        """In the trials of a compiled model with two parameters. Plain Python takes about 30 times as long for each."""
        amount = 0.0
        for model in self.chosen(params):
            compiled = model.batched or hasattr(model.log_likelihood, "py_func")
            size = max(1, len(model._slots(conditions)) / 2) ** 1.5
            amount += size * (trials * (1 if compiled else 30) + 300 * people)
        return Work(amount * (THOROUGH_COST if params.thorough else 1), "units of fitting", 6_000)


def pulse(context: Context[Any], share: float) -> Callable[[], None]:
    return lambda: context.progress(share)


class PopulationExperiment(ModelExperiment):
    def fields(self, models: Sequence[Model]) -> Fields:
        return value_fields(self.free.items())

    def varied(self, params: Any) -> list[str]:
        return [*params.vary, *assignments("differ", params.differ, self.free)]

    def population(self, params: Any) -> Population:
        models = self.chosen(params)
        given = {name: [value] for name in self.free if (value := getattr(params, name)) is not None}
        differ = {name: text.split(":") for name, text in assignments("differ", params.differ, self.free).items()}
        conditions = params.conditions or _UNNAMED_CONDITIONS * any(model.varying for model in models)
        if len(conditions) == 1:
            raise InputError("--conditions needs at least two names.")
        for name, texts in differ.items():
            own, values = self.free[name], [number for text in texts if (number := number_of(text)) is not None]
            if name in given:
                raise InputError(f"Give {name} in {flag(name)} or in --differ, and not in both.")
            if not len(values) == len(texts) == len(conditions) or not all(own.low <= x <= own.high for x in values):
                raise InputError(
                    f"--differ: give {name} a number from {own.low:g} to {own.high:g} for each of the --conditions "
                    f"({', '.join(conditions)}), with colons between them."
                )
            given[name] = values
        for name in given:
            if not any(name in model._free for model in models):
                raise InputError(f"{flag(name)}: {name} is not free in {', '.join(model.name for model in models)}.")
        if params.spread and not given:
            raise InputError("--spread applies around given values. Give at least one parameter a value.")
        for model in models:
            model._slots(conditions)
        return Population(given, params.spread, conditions, params.episodes)

    def trials_each(self, params: Any) -> int:
        population = self.population(params)
        return max(own._trials for own in self.named(params)) * population.episodes * (len(population.conditions) or 1)


class FileExperiment(ModelExperiment):
    """A chunk for each person."""

    options: tuple[type[Parameters], ...] = (FromFile,)

    def fields(self, models: Sequence[Model]) -> Fields:
        meaning = f"A row for each trial: participant, {', '.join([*self.first.observed, *self.first._planned])}"
        file = Annotated[str | None, File(example=cache(self._example))]
        return {"file": (file, Field(None, description=meaning))} | models_field(models, "The models to fit")

    def _example(self) -> InputFile:
        model = next((own for own in self.models.values() if own.varying), self.first)
        population = Population(conditions=_UNNAMED_CONDITIONS * bool(model.varying))
        people = (population.person(model, stream(0, at), str(at + 1))[1] for at in range(_EXAMPLE_PEOPLE))
        table, text = trials_table(model, people), io.StringIO()
        csv.writer(text).writerows([table.columns, *zip(*table.columns.values(), strict=True)])
        return InputFile(f"simulated-{model.name}.csv", text.getvalue().encode())

    def resolve(self, submission: Submission[Any]) -> Values:
        params, models = submission.params, self.chosen(submission.params)
        codes = {name: text.split(":") for name, text in assignments("codes", params.codes, self.first._whole).items()}
        if any(len(set(map(canonical, own)) - {""}) < max(len(own), 2) for own in codes.values()):
            raise InputError("--codes: give a column two or more different codes, with colons between them.")
        how = Reading(
            assignments("columns", params.columns, [*self.first._whole, *ROLES]),
            codes,
            by_condition=any(model.varying for model in models),
            group=getattr(params, "group", None),
            covariates=getattr(params, "covariate", ()),
            sheet=params.sheet,
            decimal=params.decimal,
        )
        trials, groups = read_trials(submission.files["file"], models[0], how, submission.notes)
        for model in models:
            PersonPosterior(model, trials.of(0)).probe()
        return {"trials": vars(trials), "groups": groups}

    def estimate(self, params: Any, inputs: Values) -> Work:
        trials = Trials(**inputs["trials"])
        return self.fitting_work(params, len(trials.participants), len(trials), trials.conditions)

    def split(self, context: Context[Any]) -> Sequence[Values]:
        self.agree(context)
        return [{"participant": at} for at in range(len(context.inputs["trials"]["participants"]))]


def trials_table(model: Model, people: Iterable[Trials]) -> Table:
    """In the form of an input file."""
    columns: dict[str, list[Any]] = {}
    for person in people:
        own: dict[str, Any] = {"participant": person.participants * len(person)}
        if person.conditions:
            own["condition"] = np.array(person.conditions)[person.condition].tolist()
        if person.episode.any():
            own["episode"] = (person.episode + 1).tolist()
        own["trial"] = person.trial.tolist()
        for name, values in person.columns.items():
            own[name] = [None if x != x else int(x) if model._whole[name] else x for x in values.tolist()]
        for name, cells in own.items():
            columns.setdefault(name, []).extend(cells)
    return Table("trials", columns, caption="Simulated.")
