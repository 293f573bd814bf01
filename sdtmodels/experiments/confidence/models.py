"""`sdt models`: which model of confidence fits best? A second round tests whether this design could tell."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from sdtmodels.confidence.catalogue import MODELS, original
from sdtmodels.confidence.estimates import estimates
from sdtmodels.confidence.fitting import fit, solve
from sdtmodels.experiments.confidence.models_report import models_result
from sdtmodels.experiments.confidence.options import ConfidenceFileParameters, Difficulty
from sdtmodels.experiments.confidence.reading import resolve_tables
from sdtmodels.metad.difficulty import informative
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.table import NOT_TWO
from workbench import Context, Experiment, InputError, NextRound, Result, Submission, Values, Work
from workbench.reading import listed


class ModelsParameters(ConfidenceFileParameters):
    models: list[str] = Field(list(MODELS), min_length=1, description="Those to compare; also logwev and casandre")
    difficulty: Difficulty = None
    padding: float | None = Field(None, ge=0, le=1, description="Added to every cell. By default 1 / (2 × ratings)")
    evidence: Literal["bic", "aic", "sampled"] = Field(
        "bic", description="What decides. `sampled` integrates over priors, has better intervals, and takes longer"
    )
    recover: int = Field(
        0,
        ge=0,
        le=1_000,
        description="People to simulate from each model's fits, to see if the models can be told apart",
    )

    @field_validator("models")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        names = list(dict.fromkeys(name.lower() for name in names))
        try:
            list(map(original, names))
        except InputError as error:
            raise ValueError(str(error)) from None
        return names


@cache
def _load() -> None:
    fit([[[4, 3, 2, 1], [1, 2, 3, 4]]], ["sdt"])


def _own(inputs: Values, table: int) -> tuple[Any, list[str]]:
    rows = np.flatnonzero(inputs["levels"]["table"] == table)
    return inputs["levels"]["counts"][rows], [inputs["levels"]["label"][at] for at in rows]


class ModelsExperiment(Experiment[ModelsParameters]):
    name = "sdt.models"
    title = "Compare models of confidence"
    about = "Fits nine accounts of how confidence is made to each person, and so tests what meta-d′ assumes."
    parameters = ModelsParameters

    def resolve(self, submission: Submission[ModelsParameters]) -> Values:
        params, notes = submission.params, submission.notes
        tables = resolve_tables(submission, mend="Give --difficulty '{0}', which the comparison of models needs too.")
        if tables.counts is None:
            raise InputError(f"{params.file} cannot be fitted: {tables.why_not_two}. See: sdt measures")
        size, names = len(tables.counts), params.models
        levels = tables.levels or {"counts": tables.counts, "table": np.arange(size), "label": [""] * size}
        filled = np.flatnonzero(levels["counts"].any(axis=(1, 2)))
        levels = {
            "counts": levels["counts"][filled],
            "table": levels["table"][filled],
            "label": [levels["label"][at] for at in filled],
        }
        fits = fit_batch(tables.counts)
        fitted, problems = informative(fits), fits.problem
        problems[fitted] = None
        problems[~tables.counts.any(axis=(1, 2)) & bool(tables.why_not_two)] = NOT_TWO
        if named := [f"{tables.label(at, params.by)} ({why})" for at, why in enumerate(problems) if why]:
            if len(named) == size:
                raise InputError(f"{params.file}: nobody can be fitted: {listed(named)}.")
            notes.append(f"Left out, with nothing to fit: {listed(named)}.")
        if np.bincount(levels["table"]).max() == 1 and (same := [name for name in names if original(name) == "wev"]):
            why = f"With one level of difficulty, {same[0]} cannot be told from gn"
            if not (names := [name for name in names if name not in same]):
                raise InputError(f"{why}. Give --difficulty, or --models gn.")
            notes.append(f"{why}, so it is left out. Give --difficulty to include it.")
        return {
            "groups": tables.groups,
            "levels": levels,
            "fitted": fitted.tolist(),
            **{"models": names, "exclusions": tables.exclusions, "binned": tables.binned},
        }

    def estimate(self, params: ModelsParameters, inputs: Values) -> Work:
        counts, models = inputs["levels"]["counts"], len(set(map(original, inputs["models"])))
        cells = counts.size / len(set(inputs["levels"]["table"]))
        cost = (1 + cells / 50) * (1 + 10 * (params.evidence == "sampled"))
        fits = (len(inputs["fitted"]) + params.recover * models) * models * cost
        return Work(fits, "small fits", 15, rounds=2 if params.recover else 1)

    def load(self) -> None:
        _load()

    def split(self, context: Context[ModelsParameters]) -> Sequence[Values]:
        return [{"table": table} for table in context.inputs["fitted"]]

    def compute(self, context: Context[ModelsParameters], chunk: Values) -> Values:
        params, (counts, labels) = context.params, _own(context.inputs, chunk["table"])
        unit, names = [chunk["table"]], context.inputs["models"]
        if context.round:
            unit, chances = [chunk["person"], MODELS.index(original(chunk["model"]))], np.maximum(chunk["chances"], 0)
            counts = context.rng(1, *unit).multinomial(
                counts.sum(axis=2).astype(int), chances / chances.sum(axis=2, keepdims=True)
            )
        solved, found = solve(counts.astype(float), list(map(original, names)), params.padding), {}
        bare = solved if params.padding == 0 else solve(counts.astype(float), list(solved), 0, solved)
        for at, name in enumerate(names):
            context.progress(at / len(names))
            problem, own = solved[original(name)]
            rng = (
                context.rng(2 + context.round, *unit, MODELS.index(problem.name))
                if params.evidence == "sampled"
                else None
            )
            found[name] = {key: getattr(own, key) for key in ("log_likelihood", "parameters", "aic", "bic", "chances")}
            found[name]["bic_unpadded"] = bare[problem.name][1].bic
            if rng or not context.round or name == chunk["model"]:
                found[name] |= estimates(name, problem, labels, rng)
        return {"fits": found} | {key: value for key, value in chunk.items() if key != "chances"}

    def report(self, context: Context[ModelsParameters], pieces: Iterator[Values]) -> Result | NextRound:
        params, names = context.params, context.inputs["models"]
        real, simulated = (context.carry["real"], list(pieces)) if context.round else (list(pieces), [])
        distinct = [name for name in names if name == original(name) or original(name) not in names]
        if params.recover and not context.round:
            sources = [
                (name, person, real[person % len(real)]) for name in distinct for person in range(params.recover)
            ]
            chunks = [
                {"model": name, "person": person, "table": own["table"], "chances": own["fits"][name]["at_mode"]}
                for name, person, own in sources
            ]
            return NextRound(chunks, {"real": real})
        return models_result(params, context.inputs, distinct, real, simulated)
