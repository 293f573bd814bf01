"""`recover`: simulate each model and fit them all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from workbench.errors import InputError
from workbench.inference.family.base import PopulationExperiment, pulse
from workbench.inference.family.options import Fields, Fitting, Simulated, models_field
from workbench.inference.fitting import fit_person
from workbench.inference.model import Model
from workbench.inference.reports.recovery import recovery_result
from workbench.intervals import bounded
from workbench.plugins.contract import Context, Values, Work
from workbench.plugins.results import Result


class RecoverExperiment(PopulationExperiment):
    command, title = "recover", "Parameter and model recovery"
    about = "Simulates each model and fits them all, to show what the design can and cannot tell apart."
    options = (Fitting, Simulated)
    example = {"participants": 6}

    def fields(self, models: Sequence[Model]) -> Fields:
        people = int, Field(30, ge=5, le=2_000, description="Simulated participants for each model")
        return (
            {"participants": people}
            | models_field(models, "Each is simulated, and all are fitted")
            | super().fields(models)
        )

    def estimate(self, params: Any, inputs: Values) -> Work:
        people = params.participants * len(params.models)
        return self.fitting_work(params, people, people * self.trials_each(params), self.population(params).conditions)

    def split(self, context: Context[Any]) -> Sequence[Values]:
        self.agree(context)
        return [
            {"model": name, "participant": at}
            for name in context.params.models
            for at in range(context.params.participants)
        ]

    def compute(self, context: Context[Any], chunk: Values) -> Values:
        params, models = context.params, self.chosen(context.params)
        at, unit = params.models.index(chunk["model"]), (list(self.models).index(chunk["model"]), chunk["participant"])
        values, person = self.population(params).person(models[at], context.rng(*unit))
        if person.missed(models[at]).all():
            raise InputError(f"{chunk['model']}'s simulated participant {unit[1] + 1} missed every trial.")
        fits = [
            fit_person(model, person, context.rng(*unit, 0), params.thorough, pulse(context, done / len(models)))[0]
            for done, model in enumerate(models)
        ]
        estimates = [
            {"model": chunk["model"], "participant": chunk["participant"] + 1, "parameter": label, "true": true}
            | bounded("fitted", fits[at][label], fits[at][f"{label}_low"], fits[at][f"{label}_high"])
            for label, true in zip(models[at]._slots(person.conditions), values, strict=True)
        ]
        return {"estimates": estimates, "evidence": [fit["log_evidence"] for fit in fits]}

    def report(self, context: Context[Any], pieces: Iterator[Values]) -> Result:
        params, parts, population = context.params, list(pieces), self.population(context.params)
        shown = max(self.chosen(params), key=lambda model: len(model._slots(population.conditions)))
        result = recovery_result(
            params.models,
            [row for part in parts for row in part["estimates"]],
            {
                "sampled": np.reshape(
                    [part["evidence"] for part in parts], (len(params.models), params.participants, -1)
                )
            },
            shown.name,
            {label: slot.parameter for label, slot in shown._slots(population.conditions).items()},
        )
        drawn = "the values given, and otherwise the priors" if population.given else "the priors"
        note = f"Recovery depends on how far people differ. These follow {drawn}, and obey the models exactly."
        return replace(result, notes=[*self.unchecked(params), note])
