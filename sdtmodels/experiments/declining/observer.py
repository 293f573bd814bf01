"""`sdt observer`: one observer's response curves, and what lies behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sdtmodels.experiments.declining.observer_charts import CUTOFF_UNITS, LEVEL, PROPORTION, curve_lines, curve_points
from sdtmodels.observers.candidates import ridge
from sdtmodels.observers.curves import FORCED_LOW, Curves, exact_curves, simulate_counts
from sdtmodels.observers.models import ASSOCIATIVE, Associative, Criterion, Observer
from sdtmodels.observers.replication import SIMULATIONS, overall_accuracy
from sdtmodels.observers.task import Task
from workbench import (
    Axis,
    Band,
    Chart,
    Context,
    Experiment,
    Figure,
    Line,
    NextStep,
    Parameters,
    Result,
    Table,
    Unit,
    Values,
    Widget,
    Work,
)

_TASKS = {"duration": SIMULATIONS[1], "density": SIMULATIONS[2]}
_PAPERS_OWN = {"generalization": SIMULATIONS[3], "aversion": SIMULATIONS[4]}
_ON_CONTINUUM = Widget(slider=(1, 71, 1))


class ObserverParameters(Parameters):
    task: Literal["duration", "density"] = Field("duration", description="71 levels of duration, or 41 of density")
    model: Literal["criterion", "generalization", "aversion"] = Field("criterion", description="What makes it decline")
    sd: Annotated[float | None, Unit("levels"), Widget(slider=(1, 40, 0.5))] = Field(
        None, ge=0.1, le=1000, description="Perceptual error. By default, the paper's: 18 for duration, 7 for density"
    )
    lower: Annotated[float | None, _ON_CONTINUUM] = Field(None, description="criterion: the lower one (23, or 16)")
    upper: Annotated[float | None, _ON_CONTINUUM] = Field(None, description="criterion: the upper one (49, or 26)")
    sensitivity: Annotated[float | None, Widget(slider=(0.01, 0.3, 0.002))] = Field(
        None, gt=0, le=100, description="generalization and aversion: how fast an answer's strength decays"
    )
    threshold: Annotated[float | None, Widget(slider=(0.005, 1, 0.005))] = Field(
        None, gt=0, le=1, description="generalization and aversion: the constant strength of declining"
    )
    crossover: Annotated[float | None, _ON_CONTINUUM] = Field(
        None, description="The level at which forced answers change sides. By default, the breakpoint"
    )
    trials: int | None = Field(None, ge=1, le=10**8, description="Monte Carlo trials a level. By default it is exact")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        for name in ("sensitivity", "threshold") if self.model == "criterion" else ("lower", "upper"):
            if getattr(self, name) is not None:
                raise ValueError(f"--{name} means nothing to the {self.model} model. Leave it out, or change --model")
        size = _TASKS[self.task][0].size
        for name in ("lower", "upper", "crossover"):
            if (level := getattr(self, name)) is not None and not 0 <= level <= size + 1:
                raise ValueError(f"--{name} {level:g} is off this task's continuum, which runs from 1 to {size}")
        return self


def _build(params: ObserverParameters, notes: list[str]) -> tuple[Task, Observer]:
    task, observer = _TASKS[params.task]
    if params.model != "criterion":
        papers_task, papers = _PAPERS_OWN[params.model]
        assert isinstance(papers, Associative)
        if papers_task != task and params.threshold is None:
            found = ridge(params.model, exact_curves(task, observer), observer.sd, task.breakpoint)
            cutoff = (found.low[found.best] + found.high[found.best]) / 2
            papers = replace(papers, threshold=float(np.exp(-papers.sensitivity * cutoff)))
            notes.append("The paper did not run this model on this task. The threshold was set to match its criteria.")
        observer = replace(papers, sd=observer.sd)
    given = params.model_dump(exclude={"task", "model", "trials"}, exclude_none=True)
    return task, replace(observer, **given)


class ObserverExperiment(Experiment[ObserverParameters]):
    name = "sdt.observer"
    title = "Run an observer that may decline"
    about = "Response curves of an observer with decision criteria, or of two that have only associations."
    parameters = ObserverParameters

    def estimate(self, params: ObserverParameters, inputs: Values) -> Work:
        task = _build(params, [])[0]
        return Work(2 * len(task.stimuli) * (params.trials or 0), "trials", 1e7)

    def report(self, context: Context[ObserverParameters], pieces: Iterator[Values]) -> Result:
        params, notes = context.params, list[str]()
        task, observer = _build(params, notes)
        curves = exact = exact_curves(task, observer)
        counts, tables = None, []
        summary: dict[str, Any] = {name: value for name, value in vars(observer).items() if value is not None}
        if params.trials:
            counts = simulate_counts(task, observer, params.trials, context.seed, context.progress).astype(float)
            curves = Curves.from_counts(task, counts)
            summary |= dict(zip(("ssd_to_exact", "aad_to_exact"), curves.distance(exact), strict=True))
            tables.append(_counts_table(task, counts))
        if isinstance(observer, Associative):
            summary["cutoff"] = observer.cutoff
            notes.append(
                f"Only the cut-off, -ln(threshold) / sensitivity = {observer.cutoff:.1f} "
                f"{CUTOFF_UNITS[params.model]}, affects the answers, and it does so in steps."
            )
        if not task.has_forced:
            notes.append("The paper's density task has no forced trials. forced_correct is what they would give.")
        declined = task.levels[observer.rule(task).declines]
        summary |= overall_accuracy(curves)
        columns = {
            name: getattr(curves, name) for name in ("low", "declined", "high", "chosen_correct", "forced_correct")
        }
        return Result(
            _headline(params.model, declined, summary),
            summary=summary,
            tables=[Table("curves", {"level": task.stimuli} | columns, caption="Proportions of trials."), *tables],
            charts=list(_charts(observer, exact, curves, counts)),
            notes=notes,
        )

    def next_steps(self, params: ObserverParameters, summary: Values) -> Sequence[NextStep]:
        return [NextStep("Fit the observers to these trials", "sdt.fit", tables={"file": "counts"})]


def _headline(model: str, declined: Any, summary: dict[str, Any]) -> str:
    if not len(declined):
        return f"The {model} observer never declines, and is right on {summary['chosen_correct']:.1%} of trials."
    opening = f"The {model} observer declines impressions {declined[0]:.0f} to {declined[-1]:.0f}"
    if np.isnan(summary["chosen_correct"]):
        return f"{opening}, and so answers no trial that it may decline."
    return (
        f"{opening}, which is {summary['declined']:.0%} of trials. It is right on {summary['chosen_correct']:.1%} of "
        f"the trials that it chooses, against {summary['forced_correct']:.1%} when forced"
        + (", with no metacognition at all." if model in ASSOCIATIVE else ".")
    )


def _counts_table(task: Task, counts: Any) -> Table:
    rows = []
    for level, cells in zip(task.stimuli, counts.astype(int).tolist(), strict=True):
        kinds = {"chosen": cells[:FORCED_LOW], "forced": [cells[FORCED_LOW], 0, cells[-1]]}
        for kind, own in list(kinds.items())[: 1 + task.has_forced]:
            rows.append({"level": level, "trial_type": kind} | dict(zip(("low", "declined", "high"), own, strict=True)))
    return Table.from_rows("counts", rows, caption="Simulated counts, in the form that `sdt fit` reads.")


def _charts(observer: Observer, exact: Curves, curves: Curves, counts: Any) -> Iterator[Figure]:
    task = exact.task
    caption = "Exact." if counts is None else "Lines are exact. Points are simulated, with 95% intervals."
    for name, title, names in (
        ("responses", "Responses on trials that may be declined", ("low", "declined", "high")),
        ("accuracy", "Accuracy on chosen and forced trials", ("chosen_correct", "forced_correct", "declined")),
    ):
        points = [] if counts is None else curve_points(curves, task.stimuli, counts, names)
        yield Chart(name, title, LEVEL, PROPORTION, curve_lines(exact, task.stimuli, names) + points, caption=caption)

    impression, declines = Axis("Impression", "level", whole=True), observer.rule(task).declines
    region = task.levels[declines]
    shaded = [Band("Declined", [region[0] - 0.5, region[-1] + 0.5], [0, 0], [1, 1], colour=1)] if len(region) else []
    if isinstance(observer, Associative):
        lines = [
            Line("The better answer", task.levels, observer.strengths(task), colour=0),
            Line("Declining", [1, task.size], [observer.threshold] * 2, dashed=True, colour=1),
        ]
        y, caption = Axis("Response strength", low=0, high=1), "It declines where that is the stronger response."
    else:
        assert isinstance(observer, Criterion)
        shown = np.linspace(0, len(task.stimuli) - 1, 6).round().astype(int)[1:-1]
        levels = np.array(task.stimuli)[shown]
        heights = np.exp(-(((task.levels - levels[:, None]) / observer.sd) ** 2) / 2)
        lines = [
            Line(f"Stimulus {x:g}", task.levels, row, colour=c)
            for x, row, c in zip(levels, heights, (0, 5, 2, 3), strict=True)
        ]
        y, caption = Axis("Density", "share of its peak", low=0, high=1), "The impressions that four stimuli give."
    yield Chart("strengths", "What lies behind the responses", impression, y, [*lines, *shaded], caption=caption)
    gain = [Line("Chosen - forced", task.stimuli, exact.chosen_correct - exact.forced_correct)]
    caption = "Exact. At the breakpoint, either answer counts as half right."
    yield Chart(
        "advantage", "The chosen-forced advantage", LEVEL, Axis("Gain in proportion correct"), gain, caption=caption
    )
