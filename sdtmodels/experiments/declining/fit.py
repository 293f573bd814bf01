"""`sdt fit`: can an associative observer explain a study's data?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from sdtmodels.experiments.declining.observer_charts import CUTOFF_UNITS, PROPORTION, curve_lines, curve_points
from sdtmodels.experiments.methods import with_methods
from sdtmodels.observers.curves import DECLINED, FORCED_LOW, Curves, simulate_counts
from sdtmodels.observers.fitting import LAPSES, Fit, fit
from sdtmodels.observers.models import ASSOCIATIVE, MODELS
from sdtmodels.observers.replication import MONKEY, SIMULATIONS
from sdtmodels.observers.study_file import Continuum, choose_continuum, read_counts
from sdtmodels.observers.task import DENSITY, Floats, Task
from sdtmodels.observers.verdict import ALPHA, VERDICTS, bootstrap, judge
from workbench import (
    READING,
    Axis,
    Band,
    Chart,
    Context,
    Experiment,
    Figure,
    File,
    InputError,
    InputFile,
    Layer,
    Line,
    NextRound,
    ReadingParameters,
    Result,
    Submission,
    Table,
    Values,
    Work,
    counted,
)

_DRAWN_PARTICIPANTS = 6
_FEW_TRIALS = 300


def simulated_study() -> InputFile:
    """One observer like the paper's Simulation 2, and one like the monkey of its appendix."""
    lines = ["participant,level,sparse,uncertain,dense"]
    for seed, (name, observer) in enumerate((("centred", SIMULATIONS[2][1]), ("displaced", MONKEY)), 1):
        counts = simulate_counts(DENSITY, observer, 50, seed)[:, :FORCED_LOW]
        lines += [f"{name},{level},{a},{b},{c}" for level, (a, b, c) in zip(DENSITY.stimuli, counts, strict=True)]
    return InputFile("simulated-density-study.csv", "\n".join(lines).encode())


class FitParameters(ReadingParameters):
    file: Annotated[str | None, File(example=simulated_study)] = Field(
        None, description="Trials (stimulus, response) or counts (stimulus, low, declined, high)"
    )
    breakpoint: float | None = Field(None, description="The stimulus that divides the answers. By default, the middle")
    scale: Literal["linear", "log"] = Field("linear", description="The scale on which stimuli are perceived")
    lapse: float | None = Field(
        None, ge=0, le=0.5, description="The share of trials answered at random. By default it is fitted, up to 0.1"
    )
    levels: int | None = Field(
        None, ge=5, le=201, description="Of the continuum. By default, from the stimuli's spacing"
    )
    repeats: int = Field(499, ge=39, le=100_000, description="Simulated studies in each bootstrap")
    responses: Annotated[list[str] | None, READING] = Field(
        None, min_length=3, max_length=3, description="The file's names for the low, declined and high responses"
    )
    stimulus_column: Annotated[str | None, READING] = Field(None, description="The column that holds the stimulus")


def _own(inputs: Values, participant: int) -> tuple[Task, Floats]:
    """A participant's task, with the stimuli that they met and how often, and their counts."""
    counts, continuum = inputs["counts"][participant], Continuum(**inputs["continuum"])
    met = counts.sum(axis=1) > 0
    levels, shares = continuum.level(inputs["stimuli"][met]), counts.sum(axis=1)[met]
    return Task(continuum.size, inputs["breakpoint"], levels, counts[:, FORCED_LOW:].any(), shares), counts[met]


def _problem(counts: Floats) -> str | None:
    chosen = counts[:, :FORCED_LOW]
    if not chosen[:, DECLINED].any():
        return "never declined, so there is nothing to explain"
    if not chosen.sum(axis=0).all():
        return "never chose one of the two answers"
    return "met fewer than 3 stimuli" if chosen.any(axis=1).sum() < 3 else None


class FitExperiment(Experiment[FitParameters]):
    name = "sdt.fit"
    title = "Test your own study of declining"
    about = "Fits all three observers to each participant, and says whether an associative account can be ruled out."
    parameters = FitParameters

    def resolve(self, submission: Submission[FitParameters]) -> Values:
        params, notes = submission.params, submission.notes
        reading = params.model_dump(include={"stimulus_column", "sheet", "decimal"})
        study = read_counts(submission.files["file"], responses=params.responses or (), notes=notes, **reading)
        continuum = choose_continuum(study.stimuli, params.scale, notes, params.levels)
        level = (continuum.size + 1) / 2
        if params.breakpoint is None:
            notes.append(
                f"The breakpoint was taken to be the middle, {continuum.value(level):.4g}. Else give --breakpoint."
            )
        elif continuum.first < params.breakpoint < continuum.last:
            level = float(continuum.level(params.breakpoint))
        else:
            raise InputError(f"--breakpoint must lie between the stimuli {continuum.first:g} and {continuum.last:g}.")
        problems = list(map(_problem, study.counts))
        if all(problems):
            raise InputError(f"{params.file}: nobody can be fitted. '{study.participants[0]}' {problems[0]}.")
        return vars(study) | {"continuum": vars(continuum), "breakpoint": level, "problems": problems}

    def estimate(self, params: FitParameters, inputs: Values) -> Work:
        size = inputs["continuum"]["size"] ** 2 * (len(inputs["stimuli"]) + 20)
        return Work(
            inputs["problems"].count(None) * size * (1 + params.repeats / 500),
            "steps",
            4e4 if params.lapse is not None else 2e4,
            rounds=2,
        )

    def split(self, context: Context[FitParameters]) -> Sequence[Values]:
        usable = [at for at, problem in enumerate(context.inputs["problems"]) if not problem]
        return [{"participant": at, "model": model} for at in usable for model in MODELS]

    def compute(self, context: Context[FitParameters], chunk: Values) -> Values:
        task, counts = _own(context.inputs, chunk["participant"])

        lapses = LAPSES if context.params.lapse is None else [context.params.lapse]

        def check() -> None:
            context.progress(0)

        if context.round == 0:
            return {"participant": chunk["participant"], "fit": vars(fit(chunk["model"], task, counts, check, lapses))}
        fitted = Fit(**chunk["fit"])
        rng = context.rng(chunk["participant"], MODELS.index(fitted.row["model"]))
        tests = bootstrap(task, counts, fitted, chunk["criterion"], context.params.repeats, rng, check, lapses)
        return {"participant": chunk["participant"], "row": fitted.row | tests, "chances": fitted.chances}

    def report(self, context: Context[FitParameters], pieces: Iterator[Values]) -> Result | NextRound:
        listed = list(pieces)
        if context.round == 0:
            rows = [(piece["participant"], piece["fit"]["row"]) for piece in listed]
            criterion = {who: row["log_likelihood"] for who, row in rows if row["model"] == "criterion"}
            return NextRound([{**piece, "criterion": criterion[piece["participant"]]} for piece in listed])
        fits: dict[int, dict[str, Values]] = {}
        for piece in listed:
            fits.setdefault(piece["participant"], {})[piece["row"]["model"]] = piece
        return with_methods(_result(context.inputs, fits, context.params.repeats), *_methods(context))


def _methods(context: Context[FitParameters]) -> Iterator[str]:
    params, size = context.params, context.inputs["continuum"]["size"]
    lapse = "a lapse rate fitted between 0 and 0.1" if params.lapse is None else f"a lapse rate of {params.lapse:g}"
    yield (
        "The criterion, generalization and aversion observers (Smith et al., 2008) were fitted to each participant "
        f"by maximum likelihood, on a {params.scale} continuum of {size} levels, with {lapse}. Each observer's fit, "
        f"and each associative one's shortfall from the criterion observer, was tested at p ≤ {ALPHA} by a parametric "
        f"bootstrap of {params.repeats:,} studies."
    )


def _result(inputs: Values, fits: dict[int, dict[str, Values]], repeats: int) -> Result:
    names, verdicts, rows = inputs["participants"], [], []
    for at, name in enumerate(names):
        own = {model: piece["row"] for model, piece in fits.get(at, {}).items()}
        verdict, explaining = judge(own) if own else (None, [])
        verdicts.append(
            {"participant": name, "trials": int(inputs["counts"][at].sum()), "verdict": verdict}
            | {"explained_by": " and ".join(explaining) or None, "problem": inputs["problems"][at]}
        )
        rows += [{"participant": name} | row for row in own.values()]
    tally = Counter(row["verdict"] for row in verdicts if row["verdict"])
    parts = []
    for verdict, text in VERDICTS.items():
        who = [f"'{row['participant']}'" for row in verdicts if row["verdict"] == verdict]
        if who:
            subject = (
                "this study" if names == ["all"] else ", ".join(who) if len(who) <= 3 else f"{len(who)} participants"
            )
            parts.append(f"{subject}, {text}")
    return Result(
        " ".join(f"For {'; for '.join(own)}." for own in (parts[:1], parts[1:]) if own),
        summary={
            "participants": len(names),
            "fitted": len(fits),
            "explained_by_association": tally["associative"],
            "association_ruled_out": tally["ruled out"] + tally["ruled out, none fits"],
        },
        tables=[
            Table.from_rows("verdicts", verdicts, caption="Can an associative observer explain each participant?"),
            Table.from_rows(
                "fits",
                rows,
                caption="Maximum-likelihood fits, in levels. sd_low and sd_high bound a 95% interval. Every cut-off "
                "from cutoff_low to cutoff_high fits equally well. The p-values are from the bootstrap.",
            ),
        ],
        charts=[chart for at in list(fits)[:_DRAWN_PARTICIPANTS] for chart in _charts(inputs, at, fits[at])],
        notes=list(_notes(verdicts, rows, repeats)),
    )


def _notes(verdicts: list[dict[str, Any]], rows: list[dict[str, Any]], repeats: int) -> Iterator[str]:
    yield (
        f"Each test compares the data with {repeats:,} studies simulated from the fitted observer, at p ≤ {ALPHA}, "
        "with no correction for the number of participants. It takes trials to be independent."
    )
    yield "Ruling out these two associative observers does not show metacognition: another association might fit."
    if unfitted := sum(bool(row["problem"]) for row in verdicts):
        yield f"{counted(unfitted, 'participant')} could not be fitted. The verdicts table says why."
    if few := sum(row["trials"] < _FEW_TRIALS and not row["problem"] for row in verdicts):
        yield f"With under {_FEW_TRIALS} trials, as for {counted(few, 'participant')} here, little can be ruled out."
    if bound := len({row["participant"] for row in rows if row["sd_on_bound"]}):
        yield f"For {counted(bound, 'participant')}, an SD is on its bound: the answers show no noise, or nothing else."
    if len(rows) > len(MODELS) * _DRAWN_PARTICIPANTS:
        yield f"Charts show the first {_DRAWN_PARTICIPANTS} participants."


def _charts(inputs: Values, participant: int, fits: dict[str, Values]) -> Iterator[Figure]:
    task, counts = _own(inputs, participant)
    continuum, section = Continuum(**inputs["continuum"]), f"Participant '{inputs['participants'][participant]}'"
    x, axis = continuum.value(task.stimuli), Axis("Stimulus", "as in the file", log=continuum.logarithmic)
    points = curve_points(Curves.from_counts(task, counts), x, counts)
    ridges: list[Layer] = []
    for model, piece in fits.items():
        row = piece["row"]
        layers = curve_lines(Curves.from_counts(task, piece["chances"]), x) + points
        caption = f"Data with 95% intervals, and the fit. SSD {row['ssd']:.3f}; p = {row['p_fit']:.3f} for its fit"
        caption += (
            f", and {row['p_against_criterion']:.3f} against the criterion observer." if model in ASSOCIATIVE else "."
        )
        title = f"The {model} observer"
        yield Chart(f"{model}_{participant + 1}", title, axis, PROPORTION, layers, caption=caption, section=section)
        if model in ASSOCIATIVE:
            sensitivity = np.linspace(0.005, 0.2, 40)
            ends = [np.exp(-sensitivity * row[name]) for name in ("cutoff_high", "cutoff_low")]
            label = f"{model}: cut-off {row['cutoff_low']:.1f} to {row['cutoff_high']:.1f} {CUTOFF_UNITS[model]}"
            ridges += [Band(label, sensitivity, *ends), *(Line(label, sensitivity, end, thin=True) for end in ends)]
    yield Chart(
        f"ridge_{participant + 1}",
        "Parameters that fit equally well",
        Axis("Sensitivity", "per level, or per % of errors"),
        Axis("Threshold", low=0, high=1),
        ridges,
        caption="Every pair inside a band gives the same answers, so there is no one best pair.",
        section=section,
    )
