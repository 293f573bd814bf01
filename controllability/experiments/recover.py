"""`controllability recover`: can this design tell the parameters, and the models, apart?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from controllability.estimation.fitting import fit_person
from controllability.experiments.parameters import FITTED_TRIALS_A_SECOND, Models, SimulationParameters, load_kernels
from controllability.model.learners import LEARNERS, learners_of
from controllability.model.parameters import PARAMETERS, PRIORS
from controllability.model.simulation import PAIR_TRIALS, play, trials_of
from workbench import Context, Experiment, Result, Values, Work
from workbench.inference import recovery_result
from workbench.intervals import bounded

_CHUNK = 5


class RecoverParameters(SimulationParameters):
    models: Models = Field(list(LEARNERS), description="Each is simulated, and all are fitted")
    participants: int = Field(30, ge=5, le=2_000, description="Simulated participants for each model")


class RecoverExperiment(Experiment[RecoverParameters]):
    name = "controllability.recover"
    title = "Parameter and model recovery"
    about = "Simulates each learner and fits them all, to show what a design can and cannot tell apart."
    parameters = RecoverParameters
    example = {"models": ["actor", "omega"], "participants": 10}

    def estimate(self, params: RecoverParameters, inputs: Values) -> Work:
        fits = params.participants * len(params.models) ** 2
        return Work(fits * (params.pairs * PAIR_TRIALS + 200), "fitted trials", FITTED_TRIALS_A_SECOND)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[RecoverParameters]) -> Sequence[Values]:
        firsts = range(0, context.params.participants, _CHUNK)
        return [{"model": model, "first": first} for model in context.params.models for first in firsts]

    def compute(self, context: Context[RecoverParameters], chunk: Values) -> Values:
        params, learner, rows, evidence = context.params, LEARNERS[chunk["model"]], [], []
        for done, index in enumerate(range(params.participants)[chunk["first"] :][:_CHUNK]):
            context.progress(done / _CHUNK)
            rng = context.rng(list(LEARNERS).index(learner.name), index)
            values = params.population()._draw(learner, params.task(), rng)
            person = trials_of([play(learner, values, params.task(), rng)])
            fits = list(fit_person(person, learners_of(params.models), params.rule_knowledge, context.seed))
            evidence.append([[fit["log_evidence"], fit["log_evidence_sampled"]] for fit in fits])
            own = fits[params.models.index(learner.name)]
            rows += [
                {"model": learner.name, "participant": index + 1, "parameter": name, "true": true}
                | bounded("fitted", own[name], own[f"{name}_low"], own[f"{name}_high"])
                for name, true in zip(PARAMETERS, values, strict=True)
                if not np.isnan(true)
            ]
        return {"estimates": rows, "evidence": np.array(evidence)}

    def report(self, context: Context[RecoverParameters], pieces: Iterator[Values]) -> Result:
        models, people, parts = context.params.models, context.params.participants, list(pieces)
        evidence = np.concatenate([part["evidence"] for part in parts]).reshape(len(models), people, len(models), 2)
        result = recovery_result(
            models,
            [row for part in parts for row in part["estimates"]],
            {"Laplace": evidence[..., 0], "sampled": evidence[..., 1]},
            "omega" if "omega" in models else models[-1],
            PRIORS,
        )
        return replace(result, notes=["Recovery depends on how far the simulated people differ, which --spread sets."])
