"""The Bayesian models of HMeta-d (Fleming, 2017): one person, a group, and regression on the log M-ratio."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdtmodels.metad.counts import Floats, checked
from sdtmodels.metad.likelihood import Rule, fit_batch
from workbench import InputError
from workbench.compute import map_in_order, stream
from workbench.inference import chain_diagnostics

WARM_UP = 1_000
MAX_R_HAT, MIN_EFFECTIVE = 1.01, 400
_SLICE = 100  # sweeps between calls to `progress`
_KEPT_LEVELS = 250  # draws of each unit's own value, for each chain and stretch

Values = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Problem:
    """What a chain needs. A person's units are next to each other."""

    counts: Floats
    person: NDArray[np.int64]
    covariates: Mapping[str, Floats]
    criterion: Rule
    alone: bool

    def model(self) -> Any:
        from sdtmodels.metad.kernel.metropolis import Model

        type_1, ratings = fit_batch(self.counts), self.counts.shape[2] // 2
        answers = np.stack([self.counts[:, :, ratings - 1 :: -1], self.counts[:, :, ratings:]], axis=1)
        first_unit = np.flatnonzero(np.diff(self.person, prepend=-1, append=-1))
        design = np.column_stack([np.ones(len(answers)), *self.covariates.values()])[:, : 0 if self.alone else None]
        arrays = (answers, type_1.d_prime, type_1.criterion, first_unit, design)
        flags = self.criterion == "relative", bool(self.covariates), self.alone
        return Model._make([*(np.array(array, order="C") for array in arrays), *flags])


def _start(model: Any, rng: np.random.Generator) -> list[Floats]:
    """Scattered, so that R-hat can tell if the chains have not met."""
    people, (units, size), ratings = len(model.first_unit) - 1, model.design.shape, model.counts.shape[3]
    effects = rng.normal(model.d_prime, 0.7) if model.alone else rng.normal(0, 0.3, people)
    shared = (
        [1, 1, 0, 0.5**0.5] if model.alone else [rng.uniform(0.1, 0.8), 0.5, rng.uniform(0, 2), rng.uniform(0.5, 2)]
    )
    gaps = np.arange(ratings) * rng.uniform(1, 2.5, (units, 2, 1)) / ratings
    steps = [np.full(length, 0.2) for length in (people, gaps.size, 4 + 2 * size)]
    return [rng.normal(0, 0.5, size), effects, np.array(shared, float), gaps, *steps]


def run_chain(
    problem: Problem,
    draws: int,
    rng: np.random.Generator,
    resume: Sequence[Floats] | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Values:
    """One stretch of a chain. Pass its "state" as `resume` to carry on."""
    from sdtmodels.metad.kernel.metropolis import State, advance

    model = problem.model()
    state = State(*map(np.array, _start(model, rng) if resume is None else resume))
    every = 1 if problem.alone else max(draws // _KEPT_LEVELS, 1)
    shared, levels = [], []
    for done in range(-WARM_UP if resume is None else 0, draws, _SLICE):
        progress(max(done, 0) / draws)
        length = min(_SLICE, draws - done)
        own, level = np.empty((length, model.design.shape[1] + 4)), np.empty((length, len(model.d_prime)))
        advance(model, state, rng, 0.0 if done >= 0 else 0.2 if done < -WARM_UP // 2 else 0.03, own, level)
        if done >= 0:
            shared.append(own)
            levels.append(level[-done % every :: every].copy())
    return {"state": list(state), "shared": np.vstack(shared), "levels": np.vstack(levels)}


def named_draws(problem: Problem, shared: Floats, levels: Floats, labels: Sequence[str]) -> dict[str, Floats]:
    """[chain, draw] for each parameter, from arrays that are [chain, draw, column]."""
    if problem.alone:
        return {f"meta_d[{label}]": levels[..., at] for at, label in enumerate(labels)}
    size = 1 + len(problem.covariates)
    return {
        "mu_log_m_ratio": shared[..., 0],
        "sigma_log_m_ratio": shared[..., size],
        "group_m_ratio": np.exp(shared[..., 0]),
        **{f"beta[{name}]": shared[..., at] for at, name in enumerate(problem.covariates, 1)},
        "mu_threshold": shared[..., size + 2],
        "sigma_threshold": shared[..., size + 3],
    }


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
    draws: dict[str, Floats]  # [chain, draw], by parameter
    summary: dict[str, Values]  # mean, sd, low, high, ess and r_hat, by parameter
    unsettled: list[str]  # those with an R-hat over 1.01, or under 400 effective draws


def sample(
    counts: ArrayLike,
    *,
    covariates: Mapping[str, ArrayLike] | None = None,
    person: Sequence[Any] | None = None,
    criterion: Rule = "absolute",
    draws: int = 4_000,
    chains: int = 4,
    seed: int = 1,
    threads: int | None = None,
) -> Posterior:
    """The one-person model for a [2, 2K] table, or the group model for [table, 2, 2K].

    Covariates have a value for each table, and are used as given. Tables with the same `person` share an effect.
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
    if (alone and columns) or any(
        v.shape != (len(tables),) or not np.isfinite(v).all() for v in (who, *columns.values())
    ):
        raise InputError("Covariates and `person` are for a group, and need one value for each table.")
    if draws < 100 or chains < 2:
        raise InputError("Sampling needs at least 2 chains of 100 draws.")
    order = np.argsort(who, kind="stable")
    problem = Problem(tables[order], who[order], {name: v[order] for name, v in columns.items()}, criterion, alone)

    def chain(index: int) -> Values:
        return run_chain(problem, draws, stream(seed, 0, index))

    runs = list(map_in_order(chain, range(chains), threads))
    named = named_draws(problem, np.array([r["shared"] for r in runs]), np.array([r["levels"] for r in runs]), ["0"])
    named = {"meta_d": named["meta_d[0]"]} if alone else named
    rows = summarise(named)
    return Posterior(named, {row["parameter"]: row for row in rows}, unsettled(rows))


def unusable_alone(problem: str | None) -> str | None:
    """The prior keeps a fit off the bound, but it cannot make up for ratings that say nothing."""
    return None if problem is None or problem.startswith("the fit") else problem
