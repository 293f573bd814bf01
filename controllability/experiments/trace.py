"""`controllability trace`: trial-by-trial regressors at given parameters."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from controllability.estimation.fitting import fit_person, values_of
from controllability.experiments.course_charts import charted, trace_chart
from controllability.experiments.parameters import FITTED_TRIALS_A_SECOND, Model, TrialsParameters, load_kernels
from controllability.files.bids import check_labels, events_archive
from controllability.files.fits import read_fits
from controllability.files.trials import read_trials
from controllability.model.learners import LEARNERS, learners_of
from controllability.model.parameters import PARAMETERS
from controllability.model.traces import REGRESSORS, trace_of
from controllability.model.trials import Trials
from workbench import Context, Experiment, File, InputError, Result, Submission, Table, Values, Work, counted

_MOST_ROWS = 1_000_000


class TraceParameters(TrialsParameters):
    fits: Annotated[str | None, File()] = Field(
        None, description="Parameters, as in fit's table of that name. Without it, the models are fitted first"
    )
    models: list[Model] = Field([], description="By default, all those in --fits, or else omega")
    rule_knowledge: bool = Field(False, description="Fit with rule knowledge. In --fits, a row with a leak has it")


class TraceExperiment(Experiment[TraceParameters]):
    name = "controllability.trace"
    title = "Regressors for each trial"
    about = "Ω, ω and the three prediction errors on every trial, with BIDS events files for imaging tools."
    parameters = TraceParameters

    def resolve(self, submission: Submission[TraceParameters]) -> Values:
        params, notes, fits = submission.params, submission.notes, []
        file, options = submission.files["file"], params.model_dump(include={"states", "sheet", "decimal"})
        trials = read_trials(file, notes, rule_knowledge=params.rule_knowledge, **options)[0]
        models = list(dict.fromkeys(params.models))
        if "fits" in submission.files:
            fits = read_fits(submission.files["fits"], notes, trials.participants, list(LEARNERS.values()), models)
            models, knowing = list(dict.fromkeys(row["model"] for row in fits)), [row["leak"] >= 0 for row in fits]
            if params.rule_knowledge and not all(knowing):
                raise InputError(f"--rule-knowledge: every row of {params.fits} then needs a leak.")
            if any(knowing):  # which asks more of the file
                read_trials(file, notes, rule_knowledge=True, **options)
                notes[:] = dict.fromkeys([*notes, "Rows with a leak were traced with rule knowledge."])
        else:
            models = models or ["omega"]
            notes.append(f"No --fits was given, so this run fitted {', '.join(models)} first.")
        if len(trials) * len(models) > _MOST_ROWS:
            raise InputError(f"The trace would have over {_MOST_ROWS:,} rows. Give fewer --models or participants.")
        if not np.isnan(trials.onset).all():
            check_labels(trials.participants)
        charted(trials, params.participant)
        return {"trials": vars(trials), "fits": fits, "models": models}

    def estimate(self, params: TraceParameters, inputs: Values) -> Work:
        rows = len(inputs["trials"]["state"]) * len(inputs["models"])
        return Work(rows, "traced trials", 40_000 if inputs["fits"] else FITTED_TRIALS_A_SECOND)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[TraceParameters]) -> Sequence[Values]:
        people = 0 if context.inputs["fits"] else len(context.inputs["trials"]["participants"])
        return [{"participant": at} for at in range(people)]

    def compute(self, context: Context[TraceParameters], chunk: Values) -> Values:
        person = Trials(**context.inputs["trials"]).of(chunk["participant"])
        rows = fit_person(person, learners_of(context.inputs["models"]), context.params.rule_knowledge, context.seed)
        return {"fits": [{name: row[name] for name in ("participant", "model", *PARAMETERS)} for row in rows]}

    def report(self, context: Context[TraceParameters], pieces: Iterator[Values]) -> Result:
        trials, fits = Trials(**context.inputs["trials"]), [*context.inputs["fits"]]
        fits += [row for piece in pieces for row in piece["fits"]]
        people, traced, parts = dict(zip(trials.participants, trials, strict=True)), [], []
        for row in fits:
            person, model = people[row["participant"]], row["model"]
            traced.append((model, person, trace := trace_of(LEARNERS[model], values_of(row), person)))
            regressors = {name: vars(trace)[name] for name in REGRESSORS}
            parts.append({"model": np.full(len(person), model)} | person.identifiers() | regressors)
        rows = Table("trace", {name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        shown = context.params.participant or fits[0]["participant"]
        timed, files = ~np.isnan(trials.onset), {}
        notes = ["The file has no onsets, so there are no BIDS events."]
        if timed.any():
            files["bids-events.zip"] = events_archive(traced)
            notes = [
                f"BIDS events take onsets as seconds, and leave out {counted(int((~timed).sum()), 'trial')} with none."
            ]
            if np.isnan(trials.outcome_onset).all():
                notes.append("There is no outcome_onset, so each error stands at the onset of its own trial.")
        return Result(
            f"Traced {', '.join(context.inputs['models'])} over {len(rows):,} trials in all, for "
            f"{counted(len({row['participant'] for row in fits}), 'participant')}.",
            summary={"fits": len(fits), "rows": len(rows)},
            tables=[
                Table.from_rows(
                    "fits",
                    (row | trace.summary() for row, (*_, trace) in zip(fits, traced, strict=True)),
                    brief=["participant", "model", "log_likelihood", "mean_omega", "mean_arbitrator"],
                ),
                rows,
            ],
            charts=[
                trace_chart(person, model, trace) for model, person, trace in traced if shown in person.participants
            ],
            notes=notes,
            files=files,
        )
