"""The Bayesian models from Python, and the summary of their draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sdtmodels.metad.counts import Codes, Floats, checked
from sdtmodels.metad.design import Design, varies_within
from sdtmodels.metad.group import Effects, Group
from sdtmodels.metad.likelihood import Rule, fit_batch
from sdtmodels.metad.one_person import run_alone, unusable_alone
from sdtmodels.metad.sides import Sides
from workbench import InputError
from workbench.compute import map_in_order, stream
from workbench.inference import chain_diagnostics

MAX_R_HAT, MIN_EFFECTIVE = 1.01, 400

Values = dict[str, Any]


def summarise(draws: Mapping[str, Floats]) -> list[Values]:
    rows = []
    for name, values in draws.items():
        low, high = np.quantile(values, [0.025, 0.975])
        row = {"parameter": name, "mean": values.mean(), "sd": values.std(ddof=1), "low": low, "high": high}
        rows.append(row | chain_diagnostics(values))
    return rows


def unsettled(rows: Sequence[Values]) -> list[str]:
    return [row["parameter"] for row in rows if not (row["r_hat"] <= MAX_R_HAT and row["ess"] >= MIN_EFFECTIVE)]


@dataclass(frozen=True, eq=False)
class Posterior:
    """What `sample` gives: the draws, their summary, and the parameters whose chains have not settled."""

    draws: dict[str, Floats]  # [chain, draw], by parameter
    summary: dict[str, Values]  # mean, sd, low, high, ess and r_hat, by parameter
    unsettled: list[str]  # those with an R-hat over 1.01, or under 400 effective draws


def sample(
    counts: ArrayLike,
    *,
    covariates: Mapping[str, ArrayLike] | None = None,
    person: Sequence[Any] | None = None,
    conditions: Mapping[str, Sequence[Any]] | None = None,
    correlate: str | None = None,
    own_effects: bool = True,
    criterion: Rule = "absolute",
    draws: int = 4_000,
    chains: int = 4,
    seed: int = 1,
    threads: int | None = None,
) -> Posterior:
    """Draw from the posterior of meta-d′.

    The one-person model for a [2, 2K] table, or the group model for [table, 2, 2K].

    `covariates`, `conditions` and `person` have a value for each table. Covariates are used as given. Conditions are
    factors, as with `--by`. With `own_effects`, each person has their own effect of whatever varies within people.
    """
    alone = np.ndim(counts) == 2
    tables = checked([counts] if alone else counts)  # type: ignore[arg-type]
    fits = fit_batch(tables, criterion=criterion)
    if alone and (reason := unusable_alone(fits.problem[0])):
        raise InputError(f"Meta-d′ is not estimable: {reason}.")
    if (blind := np.flatnonzero(~(fits.d_prime > 1e-12))).size:
        raise InputError(f"Table {blind[0]} has no d′ above 0, so it has no M-ratio. Leave it out.")
    who = np.arange(len(tables)) if person is None else np.unique(person, return_inverse=True)[1]
    columns = {name: np.asarray(values, float) for name, values in (covariates or {}).items()}
    factors = {name: np.asarray(labels).astype(str) for name, labels in (conditions or {}).items()}
    wrong = any(own.shape != (len(tables),) for own in (who, *columns.values(), *factors.values()))
    if wrong or (alone and (columns or factors)) or not all(np.isfinite(own).all() for own in columns.values()):
        raise InputError("Covariates, conditions and `person` are for a group, and need one value for each table.")
    if draws < 100 or chains < 2:
        raise InputError("Sampling needs at least 2 chains of 100 draws.")
    order = np.argsort(who, kind="stable")
    columns = {name: values[order] for name, values in columns.items()}
    design = Design(who[order].tolist(), {name: labels[order].tolist() for name, labels in factors.items()}, {})
    effects = Effects.shared(len(who))
    if correlate or own_effects:
        effects = design.effects(correlate) if correlate or design.within else _own_slopes(design.person, columns)
    regressors = design.regressors(design.terms("factors", [])) | columns
    group = Group(Sides.of(tables[order]), np.arange(len(who)).repeat(2), design.person, regressors, effects, criterion)

    def chain(index: int) -> Values:
        rng = stream(seed, 0, index)
        if alone:
            return {"meta_d": run_alone(tables, criterion, draws, rng)["levels"][:, 0]}
        return dict(group.run(draws, rng)["draws"])

    runs = list(map_in_order(chain, range(chains), threads))
    named = {name: np.array([run[name] for run in runs]) for name in runs[0]}
    rows = summarise(named)
    return Posterior(named, {row["parameter"]: row for row in rows}, unsettled(rows))


def _own_slopes(person: Codes, covariates: Mapping[str, Floats]) -> Effects:
    varying = {name: values for name, values in covariates.items() if varies_within(person, values)}
    basis = np.column_stack([np.ones(len(person)), *((own - own.mean()) / own.std() for own in varying.values())])
    scales = np.diag([1, *(1 / own.std() for own in varying.values())])
    return Effects(
        basis, dict(zip(["sigma_log_m_ratio", *(f"sigma[{name}]" for name in varying)], scales, strict=True))
    )
