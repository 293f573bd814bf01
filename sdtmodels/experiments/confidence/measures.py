"""`sdt measures`: 22 measures of metacognition for each participant, and how reliable each is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from sdtmodels.experiments.confidence.contrasts import Tests, design_of
from sdtmodels.experiments.confidence.options import DesignParameters
from sdtmodels.experiments.confidence.reading import data_sentences, exclusions, resolve_tables
from sdtmodels.experiments.methods import with_methods
from sdtmodels.measures.table import MEASURES, Convention, measure, measure_tables, reliability
from sdtmodels.metad.counts import Floats
from sdtmodels.metad.files.trials import Tables
from sdtmodels.metad.table import Columns, arranged
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    Figure,
    HeatMap,
    Result,
    Scatter,
    Submission,
    Table,
    Values,
    Work,
    counted,
)
from workbench.inference import correlation
from workbench.intervals import bounded, mean_interval, median_interval, with_interval

_CHUNK = 8
_FEW_TRIALS = 400
_MAX_CONDITIONS, _DRAWN_CONDITIONS = 200, 4
_BRIEF = ("trials", "d_prime", "m_ratio", "auroc2", "gamma", "meta_noise", "meta_uncertainty", "meta_i")
_IN_WORDS = {
    "d_prime": "d′",
    "meta_d": "Meta-d′",
    "m_ratio": "M-ratio",
    "m_diff": "M-difference",
    "auroc2": "Type-2 area",
    "gamma": "Gamma",
    "phi": "Phi",
    "confidence_difference": "ΔConfidence",
    "meta_noise": "Meta-noise",
    "meta_uncertainty": "Meta-uncertainty",
    "meta_i": "Meta-I",
    "meta_i1r": "Meta-I1r",
    "meta_i1r_accuracy": "Meta-I1r, by accuracy",
    "meta_i2r": "Meta-I2r",
    "rmi": "RMI",
}


class MeasuresParameters(DesignParameters):
    convention: Convention = Field(
        "metad",
        description="Pad and weigh as `sdt metad` does, or as Rahnev (2025), who pads only where a cell is empty",
    )


class MeasuresExperiment(Experiment[MeasuresParameters]):
    name = "sdt.measures"
    title = "Compare 22 measures of metacognition"
    about = (
        "Rahnev's 17 measures and five in bits, for each person, with the split-half reliability of each in your study."
    )
    parameters = MeasuresParameters

    def resolve(self, submission: Submission[MeasuresParameters]) -> Values:
        tables = resolve_tables(submission, halves=True, mend="Give --by '{0}'.")
        design_of(submission.params, tables.groups)
        return vars(tables)

    def estimate(self, params: MeasuresParameters, inputs: Values) -> Work:
        size, _, ratings = inputs["by_correctness"].shape
        return Work(
            size * (3 if inputs["odd_trials"] else 1), "tables", 1_000 if inputs["counts"] is None else 24 / ratings
        )

    def load(self) -> None:
        measure([[[4, 3, 2, 1], [1, 2, 3, 4]]])

    def split(self, context: Context[MeasuresParameters]) -> Sequence[Values]:
        size, step = len(context.inputs["by_correctness"]), 1_000 if context.inputs["counts"] is None else _CHUNK
        return [{"rows": (first, first + step)} for first in range(0, size, step)]

    def compute(self, context: Context[MeasuresParameters], chunk: Values) -> Values:
        tables, rows = Tables(**context.inputs), slice(*chunk["rows"])
        scored = tables.by_correctness[rows]
        counts = np.zeros((len(scored), 2, 2 * scored.shape[2])) if tables.counts is None else tables.counts[rows]
        parts = {"whole": (counts, scored)}
        if tables.odd_trials:
            odd = tables.odd_trials["counts"][rows], tables.odd_trials["by_correctness"][rows]
            parts |= {"odd": odd, "even": (counts - odd[0], scored - odd[1])}
        return {name: measure_tables(*own, context.params.convention, context.progress) for name, own in parts.items()}

    def report(self, context: Context[MeasuresParameters], pieces: Iterator[Values]) -> Result:
        tables, params, chunks = Tables(**context.inputs), context.params, list(pieces)
        parts = {
            part: {name: np.array([value for own in chunks for value in own[part][name]]) for name in columns}
            for part, columns in chunks[0].items()
        }
        whole, people = parts["whole"], len(set(tables.groups["participant"]))
        cells = [tuple(tables.groups[name][at] for name in params.factors) for at in range(len(whole["trials"]))]
        group, reliable = [], []
        for cell in dict.fromkeys(cells) if len(set(cells)) <= _MAX_CONDITIONS else ():
            rows, label = np.array([own == cell for own in cells]), dict(zip(params.factors, cell, strict=True))
            group += [label | _centres(name, whole[name][rows]) for name in MEASURES]
            halves = [
                {name: own[rows] for name, own in parts[half].items()} for half in ("odd", "even") if half in parts
            ]
            reliable += [label | row for row in reliability(*halves)] if halves else []
        tests = Tests.of(
            params, tables.groups, {name: whole[name] for name in MEASURES if np.isfinite(whole[name]).any()}
        )
        shown = arranged(tables.groups, whole, leading=())
        caption = "Of odd against even trials, across people. spearman_brown is that expected of all the trials."
        headline, summary = _headline(people, whole, reliable)
        result = Result(
            headline,
            summary={"participants": people, "trials": int(whole["trials"].sum()), **summary},
            tables=[
                Table(
                    "participants",
                    shown,
                    caption="For the two fitted measures, higher is worse.",
                    brief=["participant", *params.factors, *_BRIEF],
                ),
                *([Table.from_rows("reliability", reliable, caption=caption)] if reliable else []),
                *([Table.from_rows("group", group, caption="Over people, with 95% intervals.")] if group else []),
                *tests.tables(),
                *exclusions(tables.exclusions),
            ],
            charts=[*_reliability_chart(reliable, params.factors), *_agreement_chart(whole)],
            notes=list(_notes(tables, whole)),
        )
        read = data_sentences(params, people, whole["trials"], tables.by_correctness.shape[2], context.inputs)
        return with_methods(result, read, *_methods(tables, params), tests.methods())


def _in_words(measure: str) -> str:
    if measure in _IN_WORDS:
        return _IN_WORDS[measure]
    raw, _, kind = measure.rpartition("_")
    return f"{_IN_WORDS[raw]}, {'ratio to' if kind == 'ratio' else 'less'} ideal"


def _centres(name: str, values: Floats) -> dict[str, Any]:
    found = {"measure": name, "participants": int(np.isfinite(values).sum())}
    return found | bounded("median", *median_interval(values)) | bounded("mean", *mean_interval(values))


def _headline(people: int, whole: Columns, reliable: Sequence[Values]) -> tuple[str, Values]:
    known = sum(bool(np.isfinite(whole[name]).any()) for name in MEASURES)
    headline = f"{known} of the {len(MEASURES)} measures could be computed, for {counted(people, 'participant')}."
    each = {
        name: [row["r"] for row in reliable if row["measure"] == name and np.isfinite(row["r"])] for name in MEASURES
    }
    if not (means := {name: np.mean(own) for name, own in each.items() if own}):
        return headline, {}
    least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    usual = f", and is {means['m_ratio']:.2f} for the M-ratio" if "m_ratio" in means.keys() - {least, most} else ""
    averaged = ", averaged over conditions," * (len(reliable) > len(MEASURES))
    told = f" Their split-half r{averaged} runs from {means[least]:.2f} ({least}) to {means[most]:.2f} ({most}){usual}."
    return headline + told, {"greatest_r": means[most], "least_r": means[least]}


def _reliability_chart(rows: Sequence[Values], factors: Sequence[str]) -> Iterator[Figure]:
    cells: dict[str, list[Any]] = {}
    for row in rows:
        if np.isfinite(row["r"]):
            cells.setdefault(", ".join(f"{name} {row[name]}" for name in factors), []).append(row)
    for at, (label, own) in enumerate(list(cells.items())[:_DRAWN_CONDITIONS], 1):
        columns = Table.from_rows("reliability", sorted(own, key=lambda row: -row["r"])).columns
        points = Scatter("Reliability", list(map(_in_words, columns["measure"])), *with_interval(columns, "r"))
        title, y = f"Split-half reliability{f': {label}' * bool(label)}", Axis("Correlation of the halves", "r", high=1)
        yield Chart(
            f"reliability_{at}", title, Axis("Measure"), y, [points], True, caption="With 95% intervals.", wide=True
        )


def _agreement_chart(whole: Columns) -> Iterator[Figure]:
    from scipy.stats import rankdata

    names = [name for name in ("d_prime", *MEASURES) if np.isfinite(whole[name]).sum() > 3]
    if len(names) > 1:
        ranks = [rankdata(whole[name], nan_policy="omit") for name in names]
        values = [[round(correlation(one, other)["estimate"], 2) for other in ranks] for one in ranks]
        scale, caption = (
            Axis("Rank correlation", low=-1, high=1),
            "Across the participants table. The first row shows how far each follows d′.",
        )
        yield HeatMap(
            "agreement",
            "How the measures agree",
            Axis("Measure"),
            Axis("Measure"),
            list(map(_in_words, names)),
            list(map(_in_words, names)),
            values,
            scale,
            0,
            caption=caption,
            wide=True,
        )


def _notes(tables: Tables, whole: Columns) -> Iterator[str]:
    if tables.counts is None:
        yield f"Only the measures that need no d′ are given: {tables.why_not_two}."
    for reason, count in Counter(filter(None, whole["problem"])).items():
        yield f"Some measures are blank in {counted(count, 'row')}: {reason}."
    for name, count in Counter(name for own in whole["at_bound"] for name in (own or "").split()).items():
        yield f"{name} is at a bound in {counted(count, 'row')}. Those values are kept, and named in at_bound."
    if tables.counts is not None:
        if few := int((whole["trials"] < _FEW_TRIALS).sum()):
            yield (
                f"Warning: {counted(few, 'row')} from under {_FEW_TRIALS} trials. The measures in bits are then "
                "biased well upward."
            )
        if tables.by_correctness.shape[2] == 2:
            yield "Warning: with 2 ratings, meta_noise and meta_uncertainty rest on very little."
        if weak := int((whole["d_prime"] * np.sqrt(whole["trials"]) < 5)[whole["d_prime"] > 0].sum()):
            yield (
                f"Warning: d′ might be 0 in {counted(weak, 'row')}, whose ratios are unstable. Use medians, or "
                "--min-d-prime."
            )
    if tables.odd_trials:
        yield "Split halves share a session, so they overstate how well a measure holds from one day to the next."
    else:
        yield "There is no reliability, since that needs each trial in its order, and this file has counts."


def _methods(tables: Tables, params: MeasuresParameters) -> Iterator[str]:
    if tables.counts is None:
        yield "We computed the type-2 ROC area, gamma, phi and the difference in confidence (Rahnev, 2025)."
    else:
        added = f"{1 / tables.counts.shape[2]:.4g} was added to each cell"
        yield (
            "We computed meta-d′ (Maniscalco & Lau, 2012), the type-2 ROC area, gamma, phi and the difference in "
            "confidence, each also as a ratio to and a difference from an ideal observer's (Rahnev, 2025), meta-noise "
            "(Shekhar & Rahnev, 2021), meta-uncertainty (Boundy-Singer et al., 2023), and five measures of information "
            "(Dayan, 2023; Rausch et al., 2025)."
        )
        yield f"For meta-d′, meta-noise and the ideal observer, {added}" + (
            " of a table with an empty one. Stimuli were weighed equally, and M-ratios with d′ under 0.2 were left out."
            if params.convention == "rahnev"
            else ". Stimuli were weighed by their trials."
        )
    yield "Reliability is Pearson's r between odd and even trials, across participants." * bool(tables.odd_trials)
