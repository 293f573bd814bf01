"""`sdt hmetad`: the Bayesian meta-d′ models. Chains are the chunks, and further rounds lengthen them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from sdtmodels.experiments.confidence.hmetad_model import HmetadParameters, Model
from sdtmodels.experiments.confidence.hmetad_report import hmetad_result
from sdtmodels.experiments.confidence.reading import resolve_tables
from sdtmodels.metad import bayes, group, one_person
from sdtmodels.metad.design import standardised
from sdtmodels.metad.files.trials import Tables
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.measures import correctness_measures
from sdtmodels.metad.predictive import Replicates
from sdtmodels.metad.table import NOT_TWO
from workbench import Context, Experiment, InputError, NextRound, Result, Submission, Values, Work, counted
from workbench.reading import listed

_MAX_STRETCHES = 4
_MAX_ALONE = 300  # every draw of theirs is kept


@cache
def _load_kernels() -> None:
    table = [[4, 3, 2, 1], [1, 2, 3, 4]]
    for counts in (table, [table, table]):
        bayes.sample(counts, draws=100, chains=2, threads=1)


def _usable(tables: Tables, seeing: Any, params: HmetadParameters, alone: bool, notes: list[str]) -> list[int]:
    """The tables that the model can take, in the order of their people. `seeing` marks levels with a d′ above 0."""
    assert tables.counts is not None
    fits, people = fit_batch(tables.counts), np.unique(tables.groups["participant"], return_inverse=True)[1]
    usable = np.array([not one_person.unusable_alone(p) for p in fits.problem]) if alone else fits.d_prime > 1e-12
    if tables.levels:
        usable &= np.isin(np.arange(len(usable)), tables.levels["table"][seeing])
    fits.problem[~tables.counts.any(axis=(1, 2)) & bool(tables.why_not_two)] = NOT_TWO
    for chosen, text in (
        (~usable, "Left out, with nothing to estimate" if alone else "Left out, with no d′ above 0"),
        (usable & fits.problem.astype(bool), "Kept, though not estimable by themselves"),
    ):
        if named := [f"{tables.label(at, params.factors)} ({fits.problem[at]})" for at in np.flatnonzero(chosen)]:
            notes.append(f"{text}: {listed(named)}.")
    kept = sorted(np.flatnonzero(usable).tolist(), key=people.__getitem__)
    if len(set(people[kept])) < (1 if alone else 2) or not (alone or (~fits.problem[kept].astype(bool)).any()):
        raise InputError(f"{params.file} has too few people whose meta-d′ can be estimated. See: sdt metad")
    if (correctness_measures(tables.by_correctness[kept])["auroc2"] < 0.5).mean() > 0.5:
        notes.append("Warning: most people are more confident when wrong. The scale may be reversed.")
    if not alone and (negative := int((fits.meta_d_high[kept] < 0).sum())):
        notes.append(f"Warning: {counted(negative, 'fit')} of meta-d′ clearly below 0, which this model cannot show.")
    return kept


class HmetadExperiment(Experiment[HmetadParameters]):
    name = "sdt.hmetad"
    title = "Estimate meta-d′ for a group"
    about = (
        "The hierarchical Bayesian model: a group's M-ratio, effects of conditions and covariates, and correlations."
    )
    parameters = HmetadParameters

    def resolve(self, submission: Submission[HmetadParameters]) -> Values:
        params, notes, tables = submission.params, submission.notes, resolve_tables(submission)
        if tables.counts is None:
            raise InputError(
                f"{params.file} has no meta-d′: {tables.why_not_two}. `sdt metad` gives the other measures."
            )
        alone = params.model == "single" or (params.model is None and len(set(tables.groups["participant"])) == 1)
        for_groups = params.covariates, params.contrast, params.correlate, params.difficulty, params.response_specific
        if alone and (any(for_groups) or len(tables.counts) > _MAX_ALONE):
            raise InputError(
                "The one-person model takes no --covariates, --contrast, --correlate, --difficulty or "
                f"--response-specific, and up to {_MAX_ALONE} people or conditions. See: sdt metad"
            )
        seeing: Any = tables.levels and fit_batch(tables.levels["counts"]).d_prime > 1e-12
        kept, levels = _usable(tables, seeing, params, alone, notes), None
        groups = {name: [values[at] for at in kept] for name, values in tables.groups.items()}
        if tables.levels:
            place = np.full(len(tables.counts), -1)
            place[kept] = range(len(kept))
            owner = place[tables.levels["table"]]
            levels = {"counts": tables.levels["counts"][seeing & (owner >= 0)], "table": owner[seeing & (owner >= 0)]}
            if blind := int((~seeing & (owner >= 0)).sum()):
                notes.append(f"Left out {counted(blind, 'level')} of single people, with no d′ above 0.")
        inputs = {
            "counts": tables.counts[kept],
            "covariates": standardised({name: groups[name] for name in params.covariates}, notes),
            "alone": bool(alone),
            "groups": {name: groups[name] for name in ("participant", *params.factors)},
            **{"levels": levels, "exclusions": tables.exclusions, "binned": tables.binned},
        }
        if not alone:
            notes += Model(params, inputs).checked()
        return inputs

    def estimate(self, params: HmetadParameters, inputs: Values) -> Work:
        model, ratings = Model(params, inputs), inputs["counts"].shape[2] // 2
        if model.alone:
            updates = (model.draws + one_person.WARM_UP) * len(inputs["counts"]) * (ratings + 1)
            return Work(params.chains * updates, "updates", 2.5e6)
        return Work(params.chains * (model.draws + group.WARM_UP) * model.group.updates, "updates", group.UPDATE_RATE)

    def load(self) -> None:
        _load_kernels()

    def split(self, context: Context[HmetadParameters]) -> Sequence[Values]:
        return [{"chain": chain, "state": None} for chain in range(context.params.chains)]

    def compute(self, context: Context[HmetadParameters], chunk: Values) -> Values:
        model, rng = Model(context.params, context.inputs), context.rng(context.round, chunk["chain"])
        _refuse_earlier_release(context.carry)
        if model.alone:
            counts, criterion = context.inputs["counts"], context.params.criterion
            chain = one_person.run_alone(counts, criterion, model.draws, rng, chunk["state"], context.progress)
            return chain | {"draws": {}}
        copies = Replicates(model.group, model.panel, context.rng(context.round, chunk["chain"], 1))
        return model.group.run(model.draws, rng, chunk["state"], context.progress, copies.add) | copies.gathered()

    def report(self, context: Context[HmetadParameters], pieces: Iterator[Values]) -> Result | NextRound:
        model, chains = Model(context.params, context.inputs), list(pieces)
        _refuse_earlier_release(*chains)

        def joined(parts: Sequence[Values], before: Values) -> dict[str, Any]:
            new = {name: np.array([own[name] for own in parts]) for name in parts[0] if name not in ("state", "draws")}
            return {name: np.concatenate([before[name], own], axis=1) if before else own for name, own in new.items()}

        so_far = joined(chains, context.carry)
        so_far["draws"] = draws = joined([chain["draws"] for chain in chains], context.carry.get("draws", {}))
        if model.alone:
            draws = {f"meta_d[{label}]": so_far["levels"][..., at] for at, label in enumerate(model.labels)}
        rows = bayes.summarise(draws)
        if bayes.unsettled(rows) and context.round + 1 < _MAX_STRETCHES:
            return NextRound([{"chain": at, "state": chain["state"]} for at, chain in enumerate(chains)], so_far)
        return hmetad_result(model, so_far | {"draws": draws}, rows)


def _refuse_earlier_release(*values: Values) -> None:
    if any(own and "draws" not in own for own in values):
        raise InputError("These chains were begun by an earlier release, with another sampler. Rerun this run.")
