"""`sdt metad`: meta-d′ and the other measures, for each participant and condition."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from sdtmodels.experiments.confidence_file import ConfidenceFileParameters, resolve_tables
from sdtmodels.experiments.metad_charts import metad_charts
from sdtmodels.metad.likelihood import fit
from sdtmodels.metad.table import Columns, arranged, fit_columns, measure_columns
from sdtmodels.metad.trials import Tables
from workbench import (
    Context,
    Experiment,
    Result,
    Submission,
    Table,
    Values,
    Work,
    counted,
)
from workbench.intervals import ENDS, bounded, mean_interval

_CHUNK = 500
_FEW_TRIALS = 100
_MAX_CONDITIONS = 200


class MetadParameters(ConfidenceFileParameters):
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
        return vars(resolve_tables(submission, submission.params.by))

    def estimate(self, params: MetadParameters, inputs: Values) -> Work:
        return Work(len(inputs["by_correctness"]), "participants and conditions", 100)

    def load(self) -> None:
        fit([[4, 3, 2, 1], [1, 2, 3, 4]])

    def split(self, context: Context[MetadParameters]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, len(context.inputs["by_correctness"]), _CHUNK)]

    def compute(self, context: Context[MetadParameters], chunk: Values) -> Values:
        tables, rows, params = Tables(**context.inputs), slice(chunk["first"], chunk["first"] + _CHUNK), context.params
        fits = fit_columns(tables, rows, params.criterion, params.padding)
        return fits | measure_columns(tables, rows, context.seed, context.progress)

    def report(self, context: Context[MetadParameters], pieces: Iterator[Values]) -> Result:
        tables, listed = Tables(**context.inputs), list(pieces)
        columns = {name: np.concatenate([piece[name] for piece in listed]) for name in listed[0] if name != "problem"}
        columns["problem"] = [reason for piece in listed for reason in piece["problem"]]  # type: ignore[assignment]
        measure = "auroc2" if tables.counts is None else "m_ratio"
        summary = {
            "participants": len(set(tables.groups["participant"])),
            "trials": int(columns["trials"].sum()),
            "not_estimable": sum(map(bool, columns["problem"])),
            **_means(tables, columns, np.ones(len(columns["trials"]), bool)),
        }
        shown = arranged(tables.groups, columns)
        return Result(
            _headline(tables, summary, measure),
            summary=summary,
            tables=[
                Table(
                    "participants",
                    shown,
                    caption="Low and high bound 95% intervals. s1 and s2 mark fits to one answer's ratings alone.",
                    brief=[*tables.groups, "trials", "d_prime", "meta_d", "m_ratio", "auroc2", "problem"],
                ),
                *_conditions(tables, columns),
            ],
            charts=list(metad_charts(tables, columns, measure)),
            notes=list(_notes(tables, columns, context.params)),
        )


def _conditions(tables: Tables, columns: Columns) -> Iterator[Table]:
    by = [name for name in tables.groups if name != "participant"]
    cells = list(zip(*(tables.groups[name] for name in by), strict=True))
    order = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
    if 1 < len(order) <= _MAX_CONDITIONS:
        codes = np.array([order[cell] for cell in cells])
        rows = [dict(zip(by, cell, strict=True)) | _means(tables, columns, codes == at) for cell, at in order.items()]
        yield Table.from_rows("conditions", rows, caption="Means over people. `sdt hmetad` tests their differences.")


def _means(tables: Tables, columns: Columns, rows: Any) -> dict[str, Any]:
    return _mean_over_people(tables, columns, "m_ratio", rows) | _mean_over_people(tables, columns, "auroc2", rows)


def _mean_over_people(tables: Tables, columns: Columns, name: str, rows: Any) -> dict[str, Any]:
    """A person's conditions are averaged first, so that each person counts once."""
    known = np.isfinite(columns[name]) & rows
    if known.sum() == 1:
        return bounded(f"mean_{name}", *(columns[name + end][known][0] for end in ENDS))
    who = np.unique(np.array(tables.groups["participant"])[known], return_inverse=True)[1]
    return bounded(f"mean_{name}", *mean_interval(np.bincount(who, columns[name][known]) / np.bincount(who)))


def _headline(tables: Tables, summary: dict[str, Any], measure: str) -> str:
    mean, low, high = (summary[f"mean_{measure}{end}"] for end in ENDS)
    name = "M-ratio" if measure == "m_ratio" else "type-2 ROC area"
    interval = "" if np.isnan(low) else f" (95% interval {low:.2f} to {high:.2f})"
    people = counted(summary["participants"], "participant")
    found = (
        f"No {name} can be estimated." if np.isnan(mean) else f"Over {people}, the mean {name} is {mean:.2f}{interval}."
    )
    if tables.counts is None:
        return f"{found} There is no meta-d′: {tables.why_not_two}."
    left_out = summary["not_estimable"]
    return (
        f"{found} {left_out:,} of {len(tables.counts):,} fits could not be made, and are left out."
        if left_out
        else found
    )


def _notes(tables: Tables, columns: Columns, params: MetadParameters) -> Iterator[str]:
    if tables.counts is not None:
        padding = 1 / tables.counts.shape[2] if params.padding is None else params.padding
        yield f"Maximum likelihood, with the {params.criterion} criterion and {padding:.4g} added to each cell."
        for reason, count in Counter(filter(None, columns["problem"])).items():
            yield f"{counted(count, 'fit')} {reason}."
    if few := int((columns["trials"] < _FEW_TRIALS).sum()):
        yield f"Warning: {counted(few, 'estimate')} from under {_FEW_TRIALS} trials. Expect noise and bias."
    if weak := int((np.isfinite(columns["m_ratio"]) & np.isnan(columns.get("m_ratio_low", 0))).sum()):
        yield f"Warning: d′ might be 0 in {counted(weak, 'fit')}. Such an M-ratio is unstable, and has no interval."
    below_chance = columns["auroc2"][np.isfinite(columns["auroc2"])] < 0.5
    if below_chance.size and below_chance.mean() > 0.5:
        yield "Warning: most people are more confident when wrong. If the scale is reversed, give --confidence-order."
