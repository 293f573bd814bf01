"""The result of `sdt hmetad`."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from sdtmodels.experiments.confidence import hmetad_charts as charts
from sdtmodels.experiments.confidence.hmetad_model import Model
from sdtmodels.experiments.confidence.metad_charts import forest
from sdtmodels.experiments.confidence.reading import data_sentences, exclusions, levels_sentence
from sdtmodels.experiments.methods import series, with_methods
from sdtmodels.metad import bayes, group, one_person
from sdtmodels.metad.bayes import Values
from sdtmodels.metad.counts import Floats
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.predictive import pooled
from sdtmodels.metad.sides import totals
from workbench import Result, Table, counted
from workbench.intervals import bounded
from workbench.reading import listed, natural_order

_EXPORTED = 2_000_000  # numbers, beyond which the draws are thinned
_LEVELS_CAPTION = "Each level's group M-ratio, at the centre of any other column, with its 95% interval."


def _central(name: str, draws: Floats) -> Values:
    return bounded(name, draws.mean(axis=0), *np.quantile(draws, [0.025, 0.975], axis=0))


def hmetad_result(model: Model, chains: Values, rows: Sequence[Values]) -> Result:
    draws, poor, people = chains["draws"], bayes.unsettled(rows), _people(model, chains)
    ends = {"": "mean", "_low": "low", "_high": "high"}
    summary = {row["parameter"] + end: row[key] for row in rows[:20] for end, key in ends.items()}
    summary |= {"worst_r_hat": max(row["r_hat"] for row in rows), "least_ess": min(row["ess"] for row in rows)}
    by_level, contrasts, predicted = list[Values](), list[Values](), list[Values]()
    if not model.alone:
        by_level, contrasts = _effects(model, draws)
        predicted = list(_predictive(model, chains["pooled"]))
        summary["predictive_p"] = (chains["excess"].sum(axis=2) <= 0).mean()
    # The sampler takes people in the order of their names as text, in which 10 comes before 2.
    by_name = sorted(Table("people", model.groups | people).rows(), key=lambda row: natural_order(row["participant"]))
    tables = [
        Table.from_rows("posterior", rows, caption="Betas are changes in the log M-ratio.", brief=list(rows[0])),
        Table.from_rows("participants", by_name, caption="Posterior means, with 95% intervals."),
        Table.from_rows("groups", by_level, caption=_LEVELS_CAPTION),
        Table.from_rows("contrasts", contrasts, caption="In the log M-ratio, and as the ratio that it multiplies by."),
        Table.from_rows("predictive", predicted, caption="Shares at each rating, and in studies drawn from the fit."),
    ]
    headline = _headline(model, rows, by_level, contrasts)
    result = Result(
        f"From chains that have not settled: {headline[0].lower()}{headline[1:]}" if poor else headline,
        summary=summary,
        tables=[*filter(len, tables), *exclusions(model.inputs.get("exclusions"))],
        charts=[
            *charts.group_ratios(by_level, _LEVELS_CAPTION),
            *charts.contrast_ratios(contrasts),
            *forest(model.groups, people, "m_ratio"),
            *charts.posteriors(draws),
            *charts.predictions(predicted),
            *charts.traces(draws),
        ],
        notes=list(_notes(model, draws, poor, summary, len(contrasts))),
        files={"draws.json": _for_arviz(draws)},
    )
    return with_methods(result, *_methods(model, draws, summary))


def _people(model: Model, chains: Values) -> Values:
    counts, levels = model.inputs["counts"], chains["levels"].reshape(-1, len(model.table))
    if model.alone:
        trials, d_prime = counts.sum(axis=(1, 2)), fit_batch(counts).d_prime
    else:
        sides, sizes = model.group.sides, model.group.sides.counts.sum(axis=(1, 2)) + 1e-9
        trials, weighted = (totals(model.group.unit, sizes * own, len(model.table)) for own in (1, sides.d_prime))
        d_prime = weighted / trials
    ratios = _central("m_ratio", levels / d_prime if model.alone else np.exp(levels))
    found = {"trials": trials.astype(int), "d_prime": d_prime, "meta_d": ratios["m_ratio"] * d_prime} | ratios
    return found if model.alone else found | {"predictive_p": (chains["excess"] <= 0).mean(axis=(0, 1))}


def _effects(model: Model, draws: dict[str, Floats]) -> tuple[list[Values], list[Values]]:
    design, mu, by_level, contrasts = model.design, draws["mu_log_m_ratio"].ravel(), [], []
    betas = np.array([draws[f"beta[{name}]"].ravel() for name in model.group.regressors])
    crossed = [list(design.levels)] * (list(design.levels) in model.terms and len(design.levels) > 1)
    for factors in [*([name] for name in design.levels), *crossed]:
        for at, cell in enumerate(design.cells(factors)):
            people = len(set(design.person[design.cell_of(factors) == at]))
            row = {"by": " · ".join(factors), "level": design.label(cell), "participants": people}
            by_level.append(row | _central("m_ratio", np.exp(mu + model.at(cell) @ betas)))
    for contrast in model.contrasts:
        log = _central("estimate", own := model.weights(contrast) @ betas)
        ratio = bounded("ratio", *np.exp(list(log.values())))
        contrasts.append({"contrast": contrast.name, **log, **ratio, "chance_above_0": (own > 0).mean()})
    return by_level, contrasts


def _predictive(model: Model, copies: Floats) -> Iterator[Values]:
    observed, cells = (
        pooled(model.group, model.panel, model.group.sides.counts),
        model.design.cells(model.panel_factors),
    )
    for (panel, kind, rating), count in np.ndenumerate(observed):
        if trials := observed[panel, kind].sum():
            row = {"condition": model.design.label(cells[panel]) or "everyone", "answers": ("right", "wrong")[kind]}
            shares = copies[:, :, panel, kind, rating].ravel() / trials
            yield row | {"rating": rating + 1, "observed": count / trials} | _central("predicted", shares)


def _for_arviz(draws: dict[str, Floats]) -> bytes:
    every = -(-sum(own.size for own in draws.values()) // _EXPORTED)
    return json.dumps({"posterior": {name: own[:, ::every].round(5).tolist() for name, own in draws.items()}}).encode()


def _headline(model: Model, rows: Sequence[Values], by_level: Sequence[Values], contrasts: Sequence[Values]) -> str:
    def told(middle: float, low: float, high: float) -> str:
        return f"{middle:.2f} (95% interval {low:.2f} to {high:.2f})"

    def of(start: str) -> list[tuple[str, Floats]]:
        own = [row for row in rows if row["parameter"].startswith(start)]
        return [(row["parameter"][len(start) : -1], np.array([row["mean"], row["low"], row["high"]])) for row in own]

    if model.alone:
        return (
            f"Meta-d′ is {told(*of('')[0][1])}."
            if len(rows) == 1
            else f"Meta-d′ was estimated {len(rows)} times, apart."
        )
    each = ", ".join(
        f"{row['m_ratio']:.2f} for {row['by']} {row['level']}" for row in by_level if " · " not in row["by"]
    )
    each = f": {each}" if 0 < sum(map(len, model.design.levels.values())) <= 4 else ""
    people = counted(model.design.person.max() + 1, "participant")
    first = f"Over {people}, the group's M-ratio is {told(*of('group_m')[0][1])}{each}."
    if correlations := of("rho["):
        return f"{first} Its correlation is {series([f'{told(*own)} for {name!r}' for name, own in correlations[:3]])}."
    effects = {row["contrast"]: np.array([row["ratio"], row["ratio_low"], row["ratio_high"]]) for row in contrasts}
    effects |= {name: np.exp(own) for name, own in of("beta[") if name.rpartition(" × ")[2] in model.params.covariates}
    clear = [name for name, (_, low, high) in effects.items() if not low < 1 < high]
    if len(effects) == 1:
        ((name, own),) = effects.items()
        return (
            f"{first} The effect of '{name}' multiplies it by {told(*own)}{', which includes no effect' * (not clear)}."
        )
    if not clear:
        return first + f" The intervals of all {len(effects)} effects include no effect." * bool(effects)
    shown = series([f"'{name}' multiplies it by {told(*effects[name])}" for name in clear[:3]])
    return (
        f"{first} Of {len(effects)} effects, {len(clear)} "
        f"{'has an interval' if len(clear) == 1 else 'have intervals'} clear of no effect: {shown}."
    )


def _sampling(model: Model, draws: dict[str, Floats]) -> str:
    chains, length = next(iter(draws.values())).shape
    return f"{chains} chains of {length:,} draws, after {(one_person if model.alone else group).WARM_UP:,} of warm-up"


def _notes(model: Model, draws: dict[str, Floats], poor: list[str], summary: Values, contrasts: int) -> Iterator[str]:
    yield (
        f"{_sampling(model, draws)}, with the {model.params.criterion} criterion. d′ and c are held at their "
        "estimates. Intervals are central, and 95%. `arviz.from_json` opens draws.json."
    )
    if poor:
        yield (
            f"Warning: R-hat is over {bayes.MAX_R_HAT}, or there are under {bayes.MIN_EFFECTIVE} effective draws, "
            f"for {listed(poor)}. Give more --draws."
        )
    if contrasts > 1:
        yield f"The {contrasts} contrasts are not corrected for their number. With no true effect, 1 in 20 excludes it."
    if summary.get("predictive_p", 1) < 0.025:
        yield (
            f"The ratings depart from the model: {summary['predictive_p']:.0%} of studies drawn from it fit as badly. "
            "`predictive_p` in the participants table shows whose, and `sdt models` tries its rivals."
        )


def _methods(model: Model, draws: dict[str, Floats], summary: Values) -> Iterator[str]:
    params, counts = model.params, model.inputs["counts"]
    yield data_sentences(params, len(set(model.groups["participant"])), counts, counts.shape[2] // 2, model.inputs)
    kind = "for each participant alone with the Bayesian" if model.alone else "with the hierarchical Bayesian"
    yield (
        f"Meta-d′ (Maniscalco & Lau, 2012) was estimated {kind} model and priors of HMeta-d (Fleming, 2017), using the "
        f"{params.criterion} criterion, with d′ and c held at their estimates. Cases with no positive d′ were left out."
    )
    yield levels_sentence(params.difficulty)
    if not model.alone and model.terms:
        yield (
            f"The log M-ratio was regressed on {series([' × '.join(term) for term in model.terms])}, with Normal(0, "
            "1) priors."
        )
        yield "Covariates were standardised." * bool(params.covariates)
        yield "The factor 'answer' gave each type-1 response its own M-ratio." * params.response_specific
        yield "Participants' deviations followed Student's t with 5 degrees of freedom." * model.group.heavy_tails
        if (size := model.group.effects.basis.shape[1]) > 1:
            yield f"Each participant had their own, normally distributed, effects of {series(model.design.within)}"
            linked = "with a uniform prior on their correlations (Lewandowski et al., 2009)."
            yield linked if size <= group.MAX_CORRELATED else "that were independent of each other."
        elif model.design.within:
            yield "All participants shared the effect of each condition."
    yield (
        f"We ran {_sampling(model, draws)}. R-hat was at most {summary['worst_r_hat']:.3f}, and the effective sample "
        f"size at least {summary['least_ess']:,.0f} (Vehtari et al., 2021). We report posterior means and central 95% "
        "intervals."
    )
