"""`controllability recover`: can this design tell the parameters, and the models, apart?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from controllability.analysis.differences import correlation
from controllability.estimation.comparison import compare_models
from controllability.estimation.fitting import fit_person
from controllability.experiments.parameters import FITTED_TRIALS_A_SECOND, Models, SimulationParameters, load_kernels
from controllability.model.learners import LEARNERS, learners_of
from controllability.model.parameters import PARAMETERS, SYMBOLS
from controllability.model.simulation import PAIR_TRIALS, play, trials_of
from workbench import Axis, Chart, Context, Experiment, HeatMap, Line, Result, Scatter, Table, Values, Work
from workbench.intervals import bounded, wilson

_CHUNK = 5
_GOOD, _FAIR = 0.75, 0.5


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
        estimates = [row for part in parts for row in part["estimates"]]
        groups: dict[tuple[str, str], list[Any]] = {}
        for row in estimates:
            groups.setdefault((row["model"], row["parameter"]), []).append(row)
        found = {key: Table.from_rows("estimates", rows).columns for key, rows in groups.items()}
        recovery = [{"model": model, "parameter": name} | _recovery(found[model, name]) for model, name in found]
        evidence = np.concatenate([part["evidence"] for part in parts]).reshape(len(models), people, len(models), 2)
        shares, sampled = np.eye(len(models))[evidence.argmax(axis=2)].mean(axis=1).swapaxes(0, 1)
        confusion = {"simulated": np.repeat(models, len(models)), "fitted": models * len(models)}
        confusion |= bounded("share", shares.ravel(), *wilson(shares.ravel(), people))
        confusion["share_sampled"] = sampled.ravel()
        exceedance = np.array([compare_models(own[..., 0])["protected_exceedance"] for own in evidence])
        confusion["protected_exceedance"] = exceedance.ravel()
        shown = "omega" if "omega" in models else models[-1]
        weak = [row["parameter"] for row in recovery if row["model"] == shown and row["verdict"] == "weak"]
        headline = f"{shown}'s weakly recovered parameters: {', '.join(weak) or 'none'}."
        if not context.params.spread:
            headline = "Participants are all alike, so there are no correlations to recover."
        identified, winners = shares.diagonal().mean(), int((exceedance.argmax(axis=1) == range(len(models))).sum())
        if len(models) > 1:
            headline += (
                f" The true model fits {identified:.0%} of people best, and wins {winners} of {len(models)} group "
                "comparisons."
            )
        return Result(
            headline,
            summary=bounded("identified", identified, *wilson(identified, people * len(models))),
            tables=[
                Table.from_rows(
                    "recovery",
                    recovery,
                    caption=f"Rank correlations of true and fitted values: good from {_GOOD}, and weak below {_FAIR}.",
                    brief=[
                        "model",
                        "parameter",
                        "correlation",
                        "correlation_low",
                        "correlation_high",
                        "coverage",
                        "verdict",
                    ],
                ),
                Table("confusion", confusion, caption="The share of simulated people whom each model fits best."),
                Table.from_rows("estimates", estimates),
            ],
            charts=[
                HeatMap(
                    "confusion",
                    "Which model fits best",
                    Axis("Fitted"),
                    Axis("Simulated"),
                    models,
                    models,
                    100 * shares,
                    Axis("Share of people", "%", low=0, high=100),
                    caption=f"By Laplace evidence, for {people} people in each row. The table has intervals.",
                ),
                *(_scatter(*key, columns) for key, columns in found.items() if key[0] == shown),
            ],
            notes=["Recovery depends on how far the simulated people differ, which --spread sets."],
        )


def _recovery(found: Mapping[str, Any]) -> dict[str, Any]:
    from scipy.stats import rankdata

    true, fitted, low, high = (np.array(found[name]) for name in ("true", "fitted", "fitted_low", "fitted_high"))
    rank = correlation(rankdata(true), rankdata(fitted))
    r, covered = rank["estimate"], np.mean((low <= true) & (true <= high))
    return bounded("correlation", r, rank["estimate_low"], rank["estimate_high"]) | {
        "median_error": np.median(fitted - true),
        **bounded("coverage", covered, *wilson(covered, len(true))),
        "verdict": None if np.isnan(r) else "good" if r >= _GOOD else "fair" if r >= _FAIR else "weak",
    }


def _scatter(model: str, name: str, found: Mapping[str, Any]) -> Chart:
    ends, log = [min(found["true"]), max(found["true"])], name == "slope" and min(found["true"]) > 0
    layers = [
        Scatter("Participants", found["true"], found["fitted"], found["fitted_low"], found["fitted_high"]),
        Line("Perfect recovery", ends, ends, dashed=True, colour="grey"),
    ]
    axes = Axis(f"True {SYMBOLS[name]}", log=log), Axis(f"Fitted {SYMBOLS[name]}", log=log)
    return Chart(name, f"Recovering {name} in {model}", *axes, layers, caption="Modes, with 95% intervals.")
