"""`controllability fit`: fit the learners to each participant, and compare them across people."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from controllability.estimation.fitting import fit_person
from controllability.experiments.course_charts import charted
from controllability.experiments.fit_report import FitReport
from controllability.experiments.parameters import (
    FITTED_TRIALS_A_SECOND,
    RULE_KNOWLEDGE,
    WITH_OMEGA,
    Model,
    Models,
    TrialsParameters,
    load_kernels,
)
from controllability.files.trials import read_trials
from controllability.model.learners import LEARNERS, learners_of
from controllability.model.trials import Trials
from workbench import ColumnName, Context, Experiment, NextStep, Result, Submission, Values, Work
from workbench.inference import THOROUGH_COST, read_groups


class FitParameters(TrialsParameters):
    models: Models = Field(list(LEARNERS), description="The learners to compare")
    rule_knowledge: bool = Field(False, description=RULE_KNOWLEDGE)
    model: Model | None = Field(
        None, description="The learner behind the charts and tests. By default, the most frequent that has an ω"
    )
    group: Annotated[str | None, ColumnName()] = Field(None, description="A column that puts participants in groups")
    covariate: Annotated[list[str], ColumnName()] = Field([], description="Columns with a number for each participant")
    drop_chance: bool = Field(False, description="Leave those who answer at chance out of the group's results")
    thorough: bool = Field(False, description="Sample by sequential Monte Carlo, which finds thin modes but is slow")

    @model_validator(mode="after")
    def _model_is_fitted(self) -> Self:
        if self.model and self.model not in self.models:
            raise ValueError(f"--model {self.model} must be one of --models")
        return self


class FitExperiment(Experiment[FitParameters]):
    name = "controllability.fit"
    title = "Fit and compare the learners"
    about = "Fits each learner to each participant, compares them across people, and tests groups and response times."
    parameters = FitParameters
    example = {"models": ["spectator", "actor", "omega"]}

    def resolve(self, submission: Submission[FitParameters]) -> Values:
        params, notes = submission.params, submission.notes
        trials, data, participant = read_trials(
            submission.files["file"],
            notes,
            also=[*([params.group] if params.group else []), *params.covariate],
            **params.model_dump(include={"states", "rule_knowledge", "sheet", "decimal"}),
        )
        design = read_groups(data, participant, params.group, params.covariate, notes)
        return {"trials": vars(trials), "design": design, "charted": charted(trials, params.participant)}

    def estimate(self, params: FitParameters, inputs: Values) -> Work:
        trials = Trials(**inputs["trials"])
        overhead = 200 * len(trials.participants)
        rate = FITTED_TRIALS_A_SECOND / (THOROUGH_COST if params.thorough else 1)
        return Work((len(trials) + overhead) * len(params.models), "fitted trials", rate)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[FitParameters]) -> Sequence[Values]:
        return [{"participant": at} for at in range(len(context.inputs["trials"]["participants"]))]

    def compute(self, context: Context[FitParameters], chunk: Values) -> Values:
        params, person, rows = context.params, Trials(**context.inputs["trials"]).of(chunk["participant"]), []
        for row in fit_person(person, learners_of(params.models), params.rule_knowledge, context.seed, params.thorough):
            rows.append(row)
            context.progress(len(rows) / len(params.models))
        return {"fits": rows}

    def report(self, context: Context[FitParameters], pieces: Iterator[Values]) -> Result:
        params, inputs = context.params, context.inputs
        fits = [piece["fits"] for piece in pieces]
        report = FitReport(list(Trials(**inputs["trials"])), fits, params.model, params.drop_chance, params.thorough)
        return report.result(inputs["charted"], **inputs["design"])

    def next_steps(self, params: FitParameters, summary: Values) -> Sequence[NextStep]:
        best, fits = summary["best_model"], {"fits": "fits"}
        steps = [NextStep(f"Trace {best}", "controllability.trace", {"models": [best]}, fits, carries="all")]
        # The maps need both errors and Ω's.
        if model := next(
            (own for own in (best, "omega", *params.models) if own in params.models and own in WITH_OMEGA), None
        ):
            label = f"Find {model}'s signals in brain scans"
            steps.append(NextStep(label, "controllability.brain", {"model": model}, fits, asks=True, carries="all"))
        return steps
