"""The result of `sdt models`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sdtmodels.confidence.catalogue import CATALOGUE, RENAMED, original
from sdtmodels.experiments.confidence.reading import data_sentences, exclusions
from sdtmodels.experiments.methods import series, with_methods
from sdtmodels.metad.counts import Floats, by_correctness
from sdtmodels.metad.sides import totals
from workbench import Axis, Bars, Chart, Figure, Layer, Line, Result, Scatter, Table, Values, counted
from workbench.inference import (
    Parameter,
    Real,
    compare_models,
    comparison_headline,
    comparison_summary,
    frequencies_chart,
    recovery_result,
)
from workbench.intervals import Z95, mean_interval
from workbench.reading import label_order

_CRITERIA = {"bic": "BIC", "aic": "AIC", "sampled": "sampled", "bic_unpadded": "unpadded BIC"}
_OF_META_D = ("itgcm", "itgc")
_BRIEF = ("model", "bic", "aic", "best_for", "frequency", "protected_exceedance")


def _evidence(pieces: Sequence[Values], models: Sequence[str], kind: str) -> Floats:
    """[piece, model], in nats."""
    key, scale = ("log_evidence", 1) if kind == "sampled" else (kind, -0.5)
    return np.array([[scale * own["fits"][name][key] for name in models] for own in pieces])


def _parameter_names(fit: Values) -> list[str]:
    """Those that every person has, whatever their levels."""
    return [name for name in fit["values"] if "[" not in name]


def models_result(
    params: Any, inputs: Values, models: Sequence[str], real: Sequence[Values], simulated: Sequence[Values]
) -> Result:
    """`models` names each distinct one once."""
    labels = [{name: values[own["table"]] for name, values in inputs["groups"].items()} for own in real]
    person = np.unique([own["participant"] for own in labels], return_inverse=True)[1]
    people, kinds = int(person.max()) + 1, list(dict.fromkeys([params.evidence, "bic", "aic", "bic_unpadded"]))
    evidence = {kind: totals(person, _evidence(real, models, kind), people) for kind in kinds}
    comparison: dict[str, Any] = {"model": list(models), "name": [CATALOGUE[original(name)].title for name in models]}
    for key in ("log_likelihood", "aic", "bic", "bic_unpadded"):
        comparison[key] = [sum(own["fits"][name][key] for own in real) for name in models]
    compared = {kind: compare_models(own) for kind, own in evidence.items()}
    comparison |= compared[params.evidence] | {f"frequency_{kind}": compared[kind]["frequency"] for kind in kinds[1:]}
    summary, fits, values = comparison_summary(comparison) | {"participants": people}, [], []
    for label, own in zip(labels, real, strict=True):
        for name, fit in own["fits"].items():
            keys = [
                key
                for key in ("log_likelihood", "parameters", "aic", "bic", "bic_unpadded", "log_evidence", "pareto_k")
                if key in fit
            ]
            fits.append(
                label
                | {"model": name}
                | {key: fit[key] for key in keys}
                | {key: fit["values"][key][0] for key in _parameter_names(fit)}
            )
            for key, found in fit["values"].items():
                columns = ("maximum_likelihood", "mode", "mode_low", "mode_high")
                values.append(label | {"model": name, "parameter": key} | dict(zip(columns, found, strict=True)))
    best, deciding = str(summary["best_model"]), evidence[params.evidence]
    result = Result(
        comparison_headline(comparison, people),
        summary=summary,
        tables=[
            Table(
                "comparison",
                comparison,
                caption=f"Sums over people, and frequencies by {_CRITERIA[params.evidence]} evidence.",
                brief=_BRIEF,
            ),
            Table.from_rows("fits", fits, caption="By maximum likelihood, of the padded counts."),
            Table.from_rows("parameters", values, caption="Also the posterior's mode, with its 95% interval."),
            *exclusions(inputs["exclusions"]),
        ],
        charts=[
            frequencies_chart({**comparison, "model": list(map(_as_published, models))}, {"Frequency": "frequency"}),
            _shortfall_chart(models, deciding, best, params.evidence),
            *_ratings_charts(
                inputs, real, [best, *[name for name in _OF_META_D if name in models and name != best][:1]]
            ),
        ],
        notes=[
            *filter(None, [_on_padding(comparison) or _on_meta_d(models, deciding, best)]),
            *_notes(params, inputs["models"], models, compared, deciding, fits),
        ],
    )
    if simulated:
        result = _with_recovery(result, models, kinds, real, simulated)
    counts = inputs["levels"]["counts"][np.isin(inputs["levels"]["table"], inputs["fitted"])]
    read = data_sentences(params, people, counts, counts.shape[2] // 2, inputs)
    return with_methods(result, read, *_methods(params, models, counts.shape[2]))


def _on_padding(comparison: Values) -> str:
    """Padding puts sure errors into the easiest levels, where some models make them all but impossible."""
    padded, bare = (
        np.argmax(comparison.get(f"frequency_{kind}", comparison["frequency"])) for kind in ("bic", "bic_unpadded")
    )
    if padded == bare:
        return ""
    return (
        f"Warning: with no padding, BIC favours {comparison['model'][bare]}, so give --padding 0 before you report "
        "this."
    )


def _on_meta_d(models: Sequence[str], evidence: Floats, best: str) -> str:
    if len(models) < 2 or not (ours := [models.index(name) for name in _OF_META_D if name in models]):
        return ""
    if best in _OF_META_D:
        return f"{best} is a model that meta-d′ assumes."
    beaten = int((evidence[:, models.index(best)] > evidence[:, ours].max(axis=1)).sum())
    return f"{best} beats the model that meta-d′ assumes in {beaten} of the {len(evidence):,}."


def _as_published(model: str) -> str:
    return {"itgc": "ITGc", "itgcm": "ITGcm", "logn": "logN", "logwev": "logWEV"}.get(model, model.upper())


def _shortfall_chart(models: Sequence[str], evidence: Floats, best: str, kind: str) -> Figure:
    bars = Bars(
        "Shortfall", list(map(_as_published, models)), *mean_interval(evidence[:, [models.index(best)]] - evidence)
    )
    y, caption = (
        Axis(f"Log evidence ({_CRITERIA[kind]}) below {_as_published(best)}", "nats a person"),
        "Means, with 95% intervals.",
    )
    return Chart("shortfall", "How far each model trails", Axis("Model"), y, [bars], True, caption=caption)


def _ratings_charts(inputs: Values, real: Sequence[Values], models: Sequence[str]) -> Iterator[Figure]:
    rows = np.flatnonzero(np.isin(inputs["levels"]["table"], inputs["fitted"]))
    counts, labels = inputs["levels"]["counts"][rows], [inputs["levels"]["label"][at] or "all" for at in rows]
    levels, rating = sorted(set(labels), key=label_order), np.arange(1, counts.shape[2] // 2 + 1)

    def shares(tables: Floats) -> tuple[Floats, Floats]:
        pooled = totals(list(map(levels.index, labels)), by_correctness(tables), len(levels)).transpose(1, 0, 2)
        trials = np.where(pooled.any(axis=2), pooled.sum(axis=2), np.nan)
        return pooled / trials[..., None], trials

    observed, trials = shares(counts)
    means = observed @ rating
    margins = Z95 * np.sqrt(np.maximum(observed @ rating**2 - means**2, 0) / trials)
    for name in models:
        chances = np.concatenate([own["fits"][name]["chances"] for own in real])
        expected, layers = shares(chances * counts.sum(axis=2, keepdims=True))[0], list[Layer]()
        for kind, answers, colour in ((1, "right", 0), (0, "wrong", 1)):
            if len(levels) > 1:
                x, seen, margin, fitted = levels, means[kind], margins[kind], expected[kind] @ rating
            else:
                x, seen, fitted = list(map(str, rating)), observed[kind, 0], expected[kind, 0]
                margin = Z95 * np.sqrt(seen * (1 - seen) / trials[kind, 0])
            layers.append(Scatter(f"Observed, {answers}", x, seen, seen - margin, seen + margin, colour=colour))
            layers.append(Line(f"Fit, {answers}", x, fitted, dashed=not kind, colour=colour))
        by_level = Axis("Level of difficulty", "as in the file"), Axis("Mean confidence", "rating from 1")
        axes = by_level if len(levels) > 1 else (Axis("Confidence", "rating"), Axis("Share of those answers"))
        caption = "Pooled over people, with 95% intervals that take trials to be independent."
        yield Chart(
            f"ratings_{name}", f"Confidence, and the fit of {_as_published(name)}", *axes, layers, caption=caption
        )


def _with_recovery(
    result: Result, models: Sequence[str], kinds: Sequence[str], real: Sequence[Values], simulated: Sequence[Values]
) -> Result:
    sources, estimates = {own["table"]: own["fits"] for own in real}, []
    for own in simulated:
        true, found = sources[own["table"]][own["model"]], own["fits"][own["model"]]["values"]
        for name in _parameter_names(true):
            fitted = dict(zip(("fitted", "fitted_low", "fitted_high"), found[name][1:], strict=True))
            estimates.append({"model": own["model"], "parameter": name, "true": true["values"][name][1]} | fitted)
    evidence = {kind: _evidence(simulated, models, kind).reshape(len(models), -1, len(models)) for kind in kinds}
    axes: dict[str, Parameter] = {row["parameter"]: Real((0, 1)) for row in estimates}
    found = recovery_result(models, estimates, evidence, result.summary["best_model"], axes)
    return replace(
        result,
        summary={**result.summary, **found.summary},
        tables=[*result.tables, *found.tables],
        charts=[*result.charts, *(replace(chart, section="Recovery, in simulated people") for chart in found.charts)],
        notes=[*result.notes, f"Recovery, in people simulated from these fits: {found.headline}"],
    )


def _notes(
    params: Any, named: Sequence[str], models: Sequence[str], compared: Values, evidence: Floats, fits: Sequence[Values]
) -> Iterator[str]:
    for name in filter(RENAMED.__contains__, named):
        yield (
            f"{name} is {original(name)} with other parameters, so its fit is the same, and the two are compared once."
        )
    winners = {f"{_CRITERIA[kind]} evidence": models[int(own["frequency"].argmax())] for kind, own in compared.items()}
    winners["the sum over people"] = models[int(evidence.sum(axis=0).argmax())]
    if len(set(winners.values())) > 1:
        yield f"Warning: the winner is {series([f'{name} by {rule}' for rule, name in winners.items()])}."
    if heavy := sum(row.get("pareto_k", 0) > 0.7 for row in fits):
        yield f"Warning: Pareto k is over 0.7 in {counted(heavy, 'fit')}, whose sampled evidence may be too low."
    if len(models) > 1 and not params.recover:
        yield "The best of these models may still be wrong. --recover 20 shows whether this design can tell them apart."


def _methods(params: Any, models: Sequence[str], cells: int) -> Iterator[str]:
    def cited(name: str) -> str:
        known = CATALOGUE[original(name)]
        return f"{name} ({known.title}; {RENAMED[name][1] if name in RENAMED else known.source})"

    padding = 1 / cells if params.padding is None else params.padding
    yield (
        f"We fitted {series(list(map(cited, models)))} to each participant{' and condition' * bool(params.by)} by "
        f"maximum likelihood, as specified for statConfR (Rausch et al., 2025), with {padding:.4g} added to each cell."
    )
    yield f"Each level of {params.difficulty} had its own sensitivity, in no set order." * bool(params.difficulty)
    kind = (
        "evidence from importance sampling"
        if params.evidence == "sampled"
        else f"-{params.evidence.upper()}/2 as log evidence"
    )
    yield f"Models were compared by random-effects Bayesian model selection (Rigoux et al., 2014), with {kind}." * (
        len(models) > 1
    )
    yield f"For model recovery, we simulated {counted(params.recover, 'participant')} from each model's fits." * bool(
        params.recover
    )
