"""`sdt metad`: meta-d′ and the other measures, for each participant and condition."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from sdtmodels.experiments.confidence.contrasts import Tests, design_of
from sdtmodels.experiments.confidence.metad_charts import forest, metad_charts
from sdtmodels.experiments.confidence.options import DesignParameters, Difficulty
from sdtmodels.experiments.confidence.reading import data_sentences, exclusions, levels_sentence, resolve_tables
from sdtmodels.experiments.methods import with_methods
from sdtmodels.metad.difficulty import fit_levels, informative
from sdtmodels.metad.files.trials import Tables
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.table import Columns, arranged, fit_columns, measure_columns
from workbench import Context, Experiment, NextStep, Result, Submission, Table, Values, Work, counted
from workbench.intervals import ENDS, bounded, mean_interval, median_interval

_CHUNK = 500
_FEW_TRIALS = 100
_MAX_CONDITIONS = 200
_NAMES = {"m_ratio": "M-ratio", "auroc2": "type-2 ROC area"}


class MetadParameters(DesignParameters):
    difficulty: Difficulty = None
    criterion: Literal["relative", "absolute"] = Field(
        "relative", description="The criterion of the meta-d′ model: c × meta-d′ / d′, or c"
    )
    padding: float | None = Field(None, ge=0, le=1, description="Added to every cell. By default 1 / (2 × ratings)")


class MetadExperiment(Experiment[MetadParameters]):
    name = "sdt.metad"
    title = "Measure meta-d′"
    about = "How well each person's confidence tracks their accuracy, from your own file of trials."
    parameters = MetadParameters

    def resolve(self, submission: Submission[MetadParameters]) -> Values:
        tables = resolve_tables(submission)
        design_of(submission.params, tables.groups)
        return vars(tables)

    def estimate(self, params: MetadParameters, inputs: Values) -> Work:
        levels = len(inputs["levels"]["table"]) if inputs.get("levels") else 0
        return Work(len(inputs["by_correctness"]) + levels / 2, "participants and conditions", 100)

    def load(self) -> None:
        fit_levels([[[4, 3, 2, 1], [1, 2, 3, 4]]])

    def split(self, context: Context[MetadParameters]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, len(context.inputs["by_correctness"]), _CHUNK)]

    def compute(self, context: Context[MetadParameters], chunk: Values) -> Values:
        tables, rows, params = Tables(**context.inputs), slice(chunk["first"], chunk["first"] + _CHUNK), context.params
        fits = fit_columns(tables, rows, params.criterion, params.padding)
        return fits | measure_columns(tables, rows, context.seed, context.progress)

    def report(self, context: Context[MetadParameters], pieces: Iterator[Values]) -> Result:
        tables, parts, params = Tables(**context.inputs), list(pieces), context.params
        columns = {name: np.concatenate([piece[name] for piece in parts]) for name in parts[0] if name != "problem"}
        columns["problem"] = [reason for piece in parts for reason in piece["problem"]]  # type: ignore[assignment]
        measure = "auroc2" if tables.counts is None else "m_ratio"
        # Where d′ might be 0, the ratio can be anything. Such a fit keeps only its row.
        unstable = np.isfinite(columns["m_ratio"]) & np.isnan(columns.get("m_ratio_low", 0))
        steady = columns | {"m_ratio": np.where(unstable, np.nan, columns["m_ratio"])}
        summary = {
            "participants": len(set(tables.groups["participant"])),
            "trials": int(columns["trials"].sum()),
            "not_estimable": sum(map(bool, columns["problem"])),
            "unstable": int(unstable.sum()),
            **_centres(tables, steady, np.ones(len(unstable), bool)),
        }
        tested = ("m_ratio", "meta_d", "d_prime") * (measure == "m_ratio") + ("auroc2", "accuracy", "mean_confidence")
        tests = Tests.of(params, tables.groups, {name: steady[name] for name in tested})
        shown = {name: tables.groups[name] for name in ("participant", *params.factors)}
        result = Result(
            _headline(tables, summary, measure) + tests.headline(_NAMES[measure]),
            summary=summary,
            tables=[
                Table(
                    "participants",
                    arranged(tables.groups, columns),
                    caption="Low and high bound 95% intervals. s1 and s2 mark fits to one answer's ratings alone.",
                    brief=[*shown, "trials", "d_prime", "meta_d", "m_ratio", "auroc2", "problem"],
                ),
                *_conditions(tables, steady, params.factors),
                *tests.tables(),
                *_levels(tables, params),
                *exclusions(tables.exclusions),
            ],
            charts=[*metad_charts(tables, columns), *forest(shown, steady, measure)],
            notes=list(_notes(tables, columns, unstable, params)),
        )
        ratings = tables.by_correctness.shape[2]
        read = data_sentences(params, summary["participants"], columns["trials"], ratings, context.inputs)
        return with_methods(result, read, *_methods(tables, params, summary), tests.methods())

    def next_steps(self, params: MetadParameters, summary: Values) -> Sequence[NextStep]:
        steps = [NextStep("Compute the other measures", "sdt.measures", carries="all")]
        if "median_m_ratio" in summary:
            steps.insert(0, NextStep("Estimate the group's M-ratio", "sdt.hmetad", carries="all"))
            steps.append(NextStep("Compare models of confidence", "sdt.models", carries="all"))
        return steps


def _conditions(tables: Tables, columns: Columns, by: Sequence[str]) -> Iterator[Table]:
    cells = list(zip(*(tables.groups[name] for name in by), strict=True))
    order = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
    if 1 < len(order) <= _MAX_CONDITIONS:
        codes = np.array([order[cell] for cell in cells])
        rows = [dict(zip(by, cell, strict=True)) | _centres(tables, columns, codes == at) for cell, at in order.items()]
        yield Table.from_rows("conditions", rows, caption="Means and medians over people, with 95% intervals.")


def _levels(tables: Tables, params: MetadParameters) -> Iterator[Table]:
    if levels := tables.levels:
        fits = fit_batch(levels["counts"], criterion=params.criterion, padding=params.padding)
        columns: Columns = {
            n: [tables.groups[n][at] for at in levels["table"]] for n in ("participant", *params.factors)
        }
        columns |= {"difficulty": levels["label"], "trials": levels["counts"].sum(axis=(1, 2)).astype(int)}
        columns |= {name + end: getattr(fits, name + end) for name in ("d_prime", "m_ratio") for end in ENDS}
        columns |= {"criterion": fits.criterion, "used": np.isin(np.arange(len(fits.problem)), informative(fits))}
        caption = "Each level fitted by itself. One with no errors, no d′ above 0 or constant ratings is not used."
        yield Table("levels", columns | {"problem": fits.problem}, caption=caption)


def _centres(tables: Tables, columns: Columns, rows: Any) -> dict[str, Any]:
    """A person's conditions are averaged first, so that each person counts once."""
    found: dict[str, Any] = {}
    for name in _NAMES:
        known = np.isfinite(columns[name]) & rows
        who = np.unique(np.array(tables.groups["participant"])[known], return_inverse=True)[1]
        for kind, interval in (("mean", mean_interval), ("median", median_interval)):
            own = [columns[name + end][known][0] for end in ENDS] if known.sum() == 1 else None
            found |= bounded(
                f"{kind}_{name}", *(own or interval(np.bincount(who, columns[name][known]) / np.bincount(who)))
            )
    return found


def _headline(tables: Tables, summary: dict[str, Any], measure: str) -> str:
    kind = "median" if measure == "m_ratio" else "mean"  # an area is bounded, and a ratio is not
    centre, low, high = (summary[f"{kind}_{measure}{end}"] for end in ENDS)
    interval = "" if np.isnan(low) else f" (95% interval {low:.2f} to {high:.2f})"
    people = counted(summary["participants"], "participant")
    found = f"Over {people}, the {kind} {_NAMES[measure]} is {centre:.2f}{interval}"
    found = f"No {_NAMES[measure]} can be estimated" if np.isnan(centre) else found
    if tables.counts is None:
        return f"{found}. There is no meta-d′: {tables.why_not_two}."
    left_out = summary["not_estimable"] + summary["unstable"]
    if left_out and np.isfinite(centre):
        return f"{found}, without the {left_out:,} of {len(tables.counts):,} fits that failed or are unstable."
    return f"{found}{': d′ might be 0' * bool(summary['unstable'])}."


def _padding(tables: Tables, params: MetadParameters) -> float:
    return 0.5 / tables.by_correctness.shape[2] if params.padding is None else params.padding


def _notes(tables: Tables, columns: Columns, unstable: Any, params: MetadParameters) -> Iterator[str]:
    if tables.counts is not None:
        yield (
            f"Maximum likelihood, with the {params.criterion} criterion and {_padding(tables, params):.4g} added to "
            "each cell."
        )
        for reason, count in Counter(filter(None, columns["problem"])).items():
            yield f"{counted(count, 'fit')} {reason}."
    if few := int((columns["trials"] < _FEW_TRIALS).sum()):
        yield f"Warning: {counted(few, 'estimate')} from under {_FEW_TRIALS} trials. Expect noise and bias."
    if tables.levels:
        yield (
            "d′ is the mean of the levels', and meta-d′ the M-ratio times that. The other measures still pool the "
            "levels."
        )
        if (size := np.median(tables.levels["counts"].sum(axis=(1, 2)))) < _FEW_TRIALS / 2:
            yield f"Warning: a typical level has {size:.0f} trials, which pulls the M-ratio down. Join some levels."
    if unstable.any():
        named = [
            f"participant '{tables.label(at, params.factors)}' (d′ {columns['d_prime'][at]:.2f}, M-ratio "
            f"{columns['m_ratio'][at]:.2f})"
            for at in sorted(np.flatnonzero(unstable), key=lambda at: -abs(columns["m_ratio"][at]))[:10]
        ]
        yield (
            f"Warning: d′ might be 0 in {counted(int(unstable.sum()), 'fit')}: "
            f"{', '.join(named)}{', …' * bool(unstable.sum() > 10)}. Such an M-ratio is unstable, so it has no "
            "interval, and is left out of the group's figures, tests and chart."
        )
    if unstable.mean() > 0.1:
        yield (
            "Warning: leaving out so many can bias the median. `sdt hmetad` keeps them, and weighs each by what it "
            "shows."
        )
    below_chance = columns["auroc2"][np.isfinite(columns["auroc2"])] < 0.5
    if below_chance.size and below_chance.mean() > 0.5:
        yield "Warning: most people are more confident when wrong. If the scale is reversed, give --confidence-order."


def _methods(tables: Tables, params: MetadParameters, summary: dict[str, Any]) -> Iterator[str]:
    if tables.counts is None:
        yield "Metacognitive sensitivity was the area under each participant's type-2 ROC (Rahnev, 2025)."
        return
    yield (
        f"Meta-d′ was fitted to each participant{' and condition' * bool(params.factors)} by maximum likelihood "
        f"(Maniscalco & Lau, 2012), using the {params.criterion} criterion, with {_padding(tables, params):.4g} added "
        "to each cell. The M-ratio is meta-d′ / d′."
    )
    yield levels_sentence(params.difficulty)
    yield f"{counted(summary['not_estimable'], 'fit')} could not be made." * bool(summary["not_estimable"])
    yield f"We left out {counted(summary['unstable'], 'M-ratio')} whose d′ did not differ from 0 at p < .05." * bool(
        summary["unstable"]
    )
    yield "The group's M-ratio is the median, with a distribution-free 95% interval."
