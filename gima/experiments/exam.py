"""`gima exam`: simulate subjects who take an exam several times."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from gima.calibration.cycles.fitted import Calibration
from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.matching import MatchedExam
from gima.calibration.responses import ASSUMED_WORDS
from gima.calibration.totals import TotalsCalibration
from gima.experiments import stored
from gima.experiments.exam_charts import exam_charts
from gima.experiments.model import (
    CalibratedExam,
    ModelChoice,
    calibration_of,
    resolve_calibration,
    resolve_matched,
    resolve_model,
    simulator_of,
)
from gima.experiments.parameters import MORE, ExamReading, load_kernel, resolve_paper, work_of
from gima.forecasts.cycles import TOO_LONG
from gima.model.question_paper import QuestionPaper
from gima.model.simulator import CYCLE_MS, Learning
from gima.model.statements import count_words, split_item
from gima.models import Exam, GoalSet, InfluenceSet
from gima.simulation.plan import MAX_ROUNDS, Plan
from gima.simulation.sample import MAX_ACTIONS
from gima.simulation.study import Study
from gima.simulation.sums import fold
from gima.simulation.trends import mean_from_sums
from workbench import (
    Context,
    Experiment,
    InputError,
    Name,
    NextStep,
    Result,
    Submission,
    Unit,
    Values,
    Widget,
    Work,
    counted,
)

DEFAULT_SUBJECTS = 3
_NAMES = Widget(group="Named subjects, and saving under a name")


class _Basics(CalibratedExam):
    subjects: Annotated[int, Widget(slider=(1, 500, 1))] = Field(
        DEFAULT_SUBJECTS, ge=1, le=10**9, description="Simulated people, each learning alone"
    )
    rounds: Annotated[int, Widget(slider=(1, 40, 1))] = Field(
        10, ge=1, le=MAX_ROUNDS, description="Times that each subject takes the exam"
    )


class ExamParameters(ExamReading, ModelChoice, _Basics):
    cycle_ms: Annotated[float | None, Unit("ms"), Widget(slider=(200, 500, 1))] = Field(
        CYCLE_MS, ge=1, le=10_000, description="The duration of one cognitive cycle"
    )
    subject: Annotated[list[Name], _NAMES] = Field(
        [], max_length=100, description="Names of subjects who keep what they learn from one run to the next"
    )
    reset: Annotated[bool, _NAMES] = Field(False, description="Start the named subjects afresh, with MDP-L at 0.5")
    sample: Annotated[int, MORE] = Field(3, ge=1, le=100, description="Subjects whose trials are kept in full")
    save_exam: Annotated[Name | None, _NAMES] = Field(None, description="Store this run's statements under a name")
    save_influence: Annotated[Name | None, _NAMES] = Field(
        None, description="Store this run's MDP-I matrices under a name"
    )
    save_goals: Annotated[Name | None, _NAMES] = Field(
        None, description="Store this run's goals, with their IAs and matrices, under a name"
    )
    replace: Annotated[bool, _NAMES] = Field(
        False, description="Let a save replace what you stored under that name before"
    )

    @model_validator(mode="before")
    @classmethod
    def _count_named_subjects(cls, values: dict[str, Any]) -> dict[str, Any]:
        names = values.get("subject")
        return {"subjects": len(names)} | values if names and isinstance(names, list | tuple) else values

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.goals and self.save_influence:
            raise ValueError("--save-influence is for the paper's goals. With --goals, give --save-goals")
        if numbers := [name for name in self.subject if name.isdigit()]:
            raise ValueError(f"--subject takes names. For that many subjects, give --subjects {numbers[0]}")
        if len(set(self.subject)) < len(self.subject):
            raise ValueError("--subject names someone twice. Give each name once")
        if self.subject and self.subjects != len(self.subject):
            named = counted(len(self.subject), "name")
            raise ValueError(f"--subject gives {named}, but --subjects is {self.subjects}. Make them agree")
        return self


def _plan(params: ExamParameters, inputs: Values, seed: int) -> Plan:
    simulator = simulator_of(inputs)
    starts = [Learning(**named["start"]) if named["start"] else simulator.fresh() for named in inputs["subjects"]]
    clock = exam.clock(seed) if (exam := _matched(inputs)) else None
    people = params.subjects, params.rounds, seed, tuple(starts or [simulator.fresh()])
    return Plan(simulator, inputs["lengths"], *people, clock=clock)


def _matched(inputs: Values) -> MatchedExam | None:
    calibration = calibration_of(inputs)
    return MatchedExam.from_values(calibration, inputs) if isinstance(calibration, ItemCalibration) else None


class ExamExperiment(Experiment[ExamParameters]):
    name = "gima.exam"
    title = "Simulate an exam"
    about = "How long each statement takes, how practice shortens it, and when metacognitive experiences come."
    parameters = ExamParameters

    def resolve(self, submission: Submission[ExamParameters]) -> Values:
        calibration = resolve_calibration(submission)
        if isinstance(calibration, TotalsCalibration):
            raise InputError("This calibration has only total times, and a simulated exam needs those of each item.")
        exam = resolve_matched(submission, calibration) if isinstance(calibration, ItemCalibration) else None
        paper = exam.paper if exam else resolve_paper(submission)
        if submission.params.save_exam and any(isinstance(split_item(own)[0], int) for own in paper.statements):
            raise InputError("--save-exam needs the text of every question, and some of these have only a code.")
        lengths = count_words(paper.statements)
        model = resolve_model(submission, calibration, lengths)
        return model | {
            **(exam.as_values() if exam else paper._as_values()),
            "lengths": lengths,
            "subjects": stored.resolve_subjects(submission, simulator_of(model)),
            "saves": stored.resolve_saves(submission, save_exam=Exam, save_influence=InfluenceSet, save_goals=GoalSet),
        }

    def estimate(self, params: ExamParameters, inputs: Values) -> Work:
        return work_of(_plan(params, inputs, seed=0).estimated_cycles)

    def continues(self, params: ExamParameters) -> Sequence[str]:
        return [f"gima.subject/{name}" for name in params.subject]

    def catch_up(self, submission: Submission[ExamParameters], inputs: Values) -> Values:
        return {**inputs, "subjects": stored.resolve_subjects(submission, simulator_of(inputs))}

    def load(self) -> None:
        load_kernel()

    def split(self, context: Context[ExamParameters]) -> Sequence[Values]:
        chunks = _plan(context.params, context.inputs, context.seed).chunks()
        return [{"subjects": (chunk.start, chunk.stop)} for chunk in chunks]

    def compute(self, context: Context[ExamParameters], chunk: Values) -> Values:
        plan = _plan(context.params, context.inputs, context.seed)
        return plan.piece(range(*chunk["subjects"]), context.progress)

    def report(self, context: Context[ExamParameters], pieces: Iterator[Values]) -> Result:
        params = context.params
        plan = _plan(params, context.inputs, context.seed)
        calibration = calibration_of(context.inputs)
        cycle_ms = calibration.cycle_ms if isinstance(calibration, Calibration) else params.cycle_ms or CYCLE_MS
        paper = QuestionPaper._from_values(context.inputs)
        study = Study(plan, *fold(pieces, cycle_ms), paper, params.sample, params.subject)
        return Result(
            _headline(study),
            summary=study.summary,
            tables=list(study._tables.values()),
            charts=exam_charts(study),
            notes=list(_notes(study, context.inputs)),
            state={name: study.learning(number) for number, name in enumerate(params.subject, 1)},
        )

    def commit(self, context: Context[ExamParameters], result: Result, owner: Any) -> Sequence[str]:
        return stored.commit(context, result.state, owner)

    def next_steps(self, params: ExamParameters, summary: Values) -> Sequence[NextStep]:
        shared = [name for name in ExamParameters.model_fields if name not in ("subjects", "cycle_ms")]
        return [NextStep("Forecast a time limit for this exam", "gima.forecast", carries=shared)]


def _headline(study: Study) -> str:
    plan, summary, means = study._plan, study.summary, study._tables["rounds"].columns["mean_cycles"]
    low, high = summary["mean_cycles_low"], summary["mean_cycles_high"]
    interval = "" if low is None else f"; 95% interval {low:.1f} to {high:.1f} cycles"
    change = f", from {means[0]:.1f} cycles in round 1 to {means[-1]:.1f} in round {len(means)}" if means[1:] else ""
    if plan.clock:
        totals = mean_from_sums(study._timing.tally.cycles, plan.subjects)
        mean, low, high = (total / (1000 * plan.rounds * len(plan.lengths)) for total in totals)
        interval = f" (95% interval {max(low, 0):.1f} to {high:.1f})" if plan.subjects > 1 else ""
        return (
            f"On the calibration's clock, a trial takes {mean:.1f} s on average{interval}, over "
            f"{counted(summary['subjects'], 'subject')} and {counted(summary['statements'], 'statement')}. "
            f"GIMA fills that with {summary['mean_cycles']:.1f} cycles{change}."
        )
    return (
        f"Over {counted(summary['subjects'], 'subject')} and {counted(summary['statements'], 'statement')}, "
        f"a trial takes {summary['mean_cycles']:.1f} cycles on average "
        f"({summary['mean_trial_ms'] / 1000:.1f} s{interval}){change}."
    )


def _notes(study: Study, inputs: Values) -> Iterator[str]:
    plan, sample = study._plan, study._sample
    yield from stored.subject_notes(inputs["subjects"])
    if len(sample.subjects) < plan.subjects:
        yield (
            f"Means, intervals and regressions cover all {plan.subjects:,} subjects. Single trials and "
            f"subjects' own matrices are kept for the first {len(sample.subjects)}."
        )
    if len(sample.trials) < len(sample.rounds) * len(plan.lengths):
        yield f"The trials table stops after {len(sample.trials):,} trials, to keep the result small."
    if any(len(taken.longest.actions) == MAX_ACTIONS for taken in sample.rounds):
        yield f"Only the first {MAX_ACTIONS:,} internal actions of a trial are listed."
    if plan.subjects == 1:
        yield "With one subject, means have no interval, and a regression's comes from the scatter of its rounds."
    if plan.rounds == 1:
        yield "With one round there is no trend to fit."
    if drops := [row for row in study._tables["layer_switches"].rows() if row["from_layer"] - row["to_layer"] == 2]:
        yield (
            f"The sampled trials make {counted(drops[0]['on_a_new_statement'], 'jump')} from layer 3 to layer 1 "
            f"on a new statement, which is a new sensory event, and {drops[0]['within_a_trial']} within a trial."
        )
    if exam := _matched(inputs):
        yield (
            "Each subject is a person drawn from the calibration, and a trial's cycles share out the time that "
            "they take. "
            "GIMA gives only the order of internal actions, which times do not test. So a trial's time over its cycles "
            "is no measure of the brain, and fewer cycles do not make a trial shorter."
        )
        if unknown := int((exam.lengths[:, 0] == 0).sum()):
            yield f"GIMA read {ASSUMED_WORDS} words for each of the {counted(unknown, 'item')} with no text."
        yield from exam.practice_caution(plan.rounds)
    elif isinstance(calibration := calibration_of(inputs), Calibration):
        yield (
            f"Every subject has the calibration's estimates, with a cycle of {calibration.cycle_ms:.0f} ms. "
            "`gima forecast` adds the differences between people, and the fit's uncertainty."
        )
        yield from calibration._cautions(plan.lengths, plan.rounds)
    else:
        yield (
            f"These times rest on the paper's assumptions, which were {TOO_LONG}. A calibration gives measured "
            "people's."
        )
