"""`sdt hmetad`: the Bayesian meta-d′ models. Chains are the chunks, and further rounds lengthen them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import Field

from sdtmodels.experiments.confidence_file import ConfidenceFileParameters, resolve_tables
from sdtmodels.experiments.metad_charts import forest, group_ratios, posteriors
from sdtmodels.metad import bayes
from sdtmodels.metad.counts import Floats
from sdtmodels.metad.design import level_effects, regressors
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.measures import correctness_measures
from workbench import (
    Context,
    Experiment,
    InputError,
    NextRound,
    Result,
    Submission,
    Table,
    Values,
    Work,
    counted,
)
from workbench.intervals import bounded
from workbench.reading import listed

_MAX_STRETCHES = 4
_MAX_ALONE = 300  # every draw of theirs is kept


class HmetadParameters(ConfidenceFileParameters):
    covariates: list[str] = Field([], description="Numeric columns on which to regress the log M-ratio")
    model: Literal["group", "single"] | None = Field(
        None, description="One model of everyone, or each person alone. By default, group if there are several"
    )
    criterion: Literal["relative", "absolute"] = Field(
        "absolute", description="The criterion of the meta-d′ model: c × meta-d′ / d′, or c"
    )
    chains: int = Field(4, ge=2, le=16, description="Independent chains")
    draws: int = Field(4_000, ge=100, le=50_000, description="Of each chain. Up to 4 times as many if it mixes poorly")


def _problem(params: HmetadParameters, inputs: Values) -> bayes.Problem:
    return bayes.Problem(inputs["counts"], inputs["person"], inputs["covariates"], params.criterion, inputs["alone"])


@cache
def _load_kernel() -> None:
    bayes.sample([[4, 3, 2, 1], [1, 2, 3, 4]], draws=100, chains=2, threads=1)


class HmetadExperiment(Experiment[HmetadParameters]):
    name = "sdt.hmetad"
    title = "Estimate meta-d′ for a group"
    about = (
        "The hierarchical Bayesian model: a group's M-ratio, differences between groups or conditions, and regression."
    )
    parameters = HmetadParameters

    def resolve(self, submission: Submission[HmetadParameters]) -> Values:
        params, notes = submission.params, submission.notes
        tables = resolve_tables(submission, [*params.by, *params.covariates])
        if tables.counts is None:
            raise InputError(
                f"{params.file} has no meta-d′: {tables.why_not_two}. `sdt metad` gives the other measures."
            )
        people = np.unique(tables.groups["participant"], return_inverse=True)[1]
        alone = params.model == "single" or (params.model is None and people.max() == 0)
        if alone and (params.covariates or len(people) > _MAX_ALONE):
            raise InputError(
                f"The one-person model takes no --covariates, and up to {_MAX_ALONE} people or conditions."
            )
        cells = {tuple(tables.groups[name][at] for name in ("participant", *params.by)) for at in range(len(people))}
        if len(cells) < len(people):
            raise InputError(
                "--covariates must have one value for each person and condition. Give a varying one to --by."
            )
        fits, labels = fit_batch(tables.counts), [" · ".join(row) for row in zip(*tables.groups.values(), strict=True)]
        usable = np.array([not bayes.unusable_alone(p) for p in fits.problem]) if alone else fits.d_prime > 1e-12
        for chosen, text in (
            (~usable, "Left out, with nothing to estimate" if alone else "Left out, with no d′ above 0"),
            (usable & fits.problem.astype(bool), "Kept, though not estimable by themselves"),
        ):
            if chosen.any():
                notes.append(
                    f"{text}: {listed([f'{labels[at]} ({fits.problem[at]})' for at in np.flatnonzero(chosen)])}."
                )
        kept = np.array(sorted(np.flatnonzero(usable), key=people.__getitem__), int)
        if len(set(people[kept])) < (1 if alone else 2) or not (alone or (~fits.problem[kept].astype(bool)).any()):
            raise InputError(f"{params.file} has too few people whose meta-d′ can be estimated. See: sdt metad")
        if (correctness_measures(tables.by_correctness[kept])["auroc2"] < 0.5).mean() > 0.5:
            notes.append("Warning: most people are more confident when wrong. The scale may be reversed.")
        if not alone and (negative := int((fits.meta_d_high[kept] < 0).sum())):
            notes.append(
                f"Warning: {counted(negative, 'fit')} of meta-d′ clearly below 0, which this model cannot show."
            )
        groups = {name: [values[at] for at in kept] for name, values in tables.groups.items()}
        factors, numeric = ({name: groups[name] for name in names} for names in (params.by, params.covariates))
        return {
            "counts": tables.counts[kept],
            "person": np.arange(len(kept)) if alone else people[kept],
            "covariates": {} if alone else regressors(factors, numeric, notes),
            "alone": bool(alone),
            "groups": {name: groups[name] for name in ("participant", *params.by)},
        }

    def estimate(self, params: HmetadParameters, inputs: Values) -> Work:
        units, ratings = len(inputs["counts"]), inputs["counts"].shape[2] // 2
        updates = units * ratings * (ratings + 2 + 4 * len(inputs["covariates"]))
        return Work(params.chains * (params.draws + bayes.WARM_UP) * updates, "updates", 2e6)

    def load(self) -> None:
        _load_kernel()

    def split(self, context: Context[HmetadParameters]) -> Sequence[Values]:
        return [{"chain": chain, "state": None} for chain in range(context.params.chains)]

    def compute(self, context: Context[HmetadParameters], chunk: Values) -> Values:
        problem, rng = _problem(context.params, context.inputs), context.rng(context.round, chunk["chain"])
        return bayes.run_chain(problem, context.params.draws, rng, chunk["state"], context.progress)

    def report(self, context: Context[HmetadParameters], pieces: Iterator[Values]) -> Result | NextRound:
        problem, chains, groups = _problem(context.params, context.inputs), list(pieces), context.inputs["groups"]
        so_far = {name: np.array([chain[name] for chain in chains]) for name in ("shared", "levels")}
        if context.carry:
            so_far = {name: np.concatenate([context.carry[name], new], axis=1) for name, new in so_far.items()}
        labels = [" · ".join(row) for row in zip(*groups.values(), strict=True)]
        draws = bayes.named_draws(problem, so_far["shared"], so_far["levels"], labels)
        rows = bayes.summarise(draws)
        poor = bayes.unsettled(rows)
        if poor and context.round + 1 < _MAX_STRETCHES:
            return NextRound([{"chain": at, "state": chain["state"]} for at, chain in enumerate(chains)], so_far)

        d_prime, levels = fit_batch(problem.counts).d_prime, so_far["levels"].reshape(-1, len(labels))
        ratios = levels / d_prime if problem.alone else np.exp(levels)
        mean, (low, high) = ratios.mean(axis=0), np.quantile(ratios, [0.025, 0.975], axis=0)
        people = {"trials": problem.counts.sum(axis=(1, 2)).astype(int), "d_prime": d_prime, "meta_d": mean * d_prime}
        people |= bounded("m_ratio", mean, low, high)
        ends = {"": "mean", "_low": "low", "_high": "high"}
        summary = {row["parameter"] + end: row[key] for row in rows[:20] for end, key in ends.items()}
        summary |= {"worst_r_hat": max(row["r_hat"] for row in rows), "least_ess": min(row["ess"] for row in rows)}
        notes = [
            f"{len(chains)} chains of {so_far['shared'].shape[1]:,} draws, after {bayes.WARM_UP:,} of warm-up, with "
            f"the {problem.criterion} criterion. d′ and c are held at their estimates. Intervals are central, and 95%."
        ]
        if poor:
            notes.append(
                f"Warning: R-hat is over {bayes.MAX_R_HAT}, or there are under {bayes.MIN_EFFECTIVE} effective draws, "
                f"for {listed(poor)}. Give more --draws."
            )
        by_level = [] if problem.alone else list(_by_level(context.params.by, groups, draws))
        caption = "Each level's group M-ratio, at the centre of any other column, with its 95% interval."
        return Result(
            ("Warning: the chains have not settled. " if poor else "") + _headline(problem, rows, by_level),
            summary=summary,
            tables=[
                Table.from_rows(
                    "posterior", rows, caption="Betas are changes in the log M-ratio.", brief=list(rows[0])
                ),
                Table("participants", groups | people, caption="Posterior means, with 95% intervals."),
                *([Table.from_rows("groups", by_level, caption=caption)] if by_level else []),
            ],
            charts=[*group_ratios(by_level, caption), *posteriors(draws), *forest(groups, people, "m_ratio")],
            notes=notes,
        )


def _by_level(factors: Sequence[str], groups: Values, draws: dict[str, Floats]) -> Iterator[Values]:
    betas = {name[5:-1]: values for name, values in draws.items() if name.startswith("beta[")}
    for name in factors:
        for level, effect in level_effects(name, groups[name], betas).items():
            ratio = np.exp(draws["mu_log_m_ratio"] + effect)
            people = {who for who, own in zip(groups["participant"], groups[name], strict=True) if own == level}
            row = {"by": name, "level": level, "participants": len(people)}
            yield row | bounded("m_ratio", ratio.mean(), *np.quantile(ratio, [0.025, 0.975]))


def _headline(problem: bayes.Problem, rows: Sequence[Values], by_level: Sequence[Values]) -> str:
    def told(row: Values, change: Any = float) -> str:
        return f"{change(row['mean']):.2f} (95% interval {change(row['low']):.2f} to {change(row['high']):.2f})"

    if problem.alone:
        return f"Meta-d′ is {told(rows[0])}." if len(rows) == 1 else f"Meta-d′ was estimated {len(rows)} times, apart."
    effects = [
        f" The effect of '{row['parameter'][5:-1]}' multiplies it by {told(row, np.exp)}"
        + (", which includes no effect." if row["low"] < 0 < row["high"] else ".")
        for row in rows
        if row["parameter"].startswith("beta[")
    ]
    people = counted(len(set(problem.person)), "participant")
    each = ", ".join(f"{row['m_ratio']:.2f} for {row['by']} {row['level']}" for row in by_level)
    each = f": {each}" if 0 < len(by_level) <= 4 else ""
    return f"Over {people}, the group's M-ratio is {told(rows[2])}{each}.{''.join(effects[:4])}"
