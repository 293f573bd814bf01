"""`gima calibrate`: fit the simulator to measured response times, or to the paper's tables."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gima import models
from gima.calibration.cycles.example import TRUTH, example_file
from gima.calibration.cycles.report import TimesFit
from gima.calibration.cycles.search import Search
from gima.calibration.cycles.times import Times, read_times
from gima.experiments import stored
from gima.experiments.calibrate_charts import paper_charts, times_charts
from gima.experiments.parameters import InfluenceParameters, OptionColumns, resolve_influence, work_of
from gima.model.simulator import Simulator
from gima.paper.fitting import MAX_SETS, MIN_STUDIES, SETS, STUDIES, PaperFit, PaperSearch
from workbench import (
    Context,
    Experiment,
    File,
    Name,
    NextRound,
    Parameters,
    Result,
    Submission,
    Unit,
    Values,
    Widget,
    Work,
)
from workbench.errors import counted
from workbench.parameters import READING, flag

_PAPER = Widget(group="Fitting the paper's tables")
_FOR_TIMES = ("participant_column", "statement_column", "rt_column", "rt_unit", "rt_range")


class _Basics(Parameters):
    file: Annotated[str | None, File()] = Field(
        None, description="A row for each trial: participant, statement or words, and rt. With none, simulated people"
    )
    save: Name | None = Field(None, description="Store the result under a name, for exam and forecast")
    replace: bool = Field(False, description="Let the save replace what you stored under that name before")


class CalibrateParameters(InfluenceParameters, _Basics):
    stands_in_for = {"paper": ("file", "influence", "symbols", *_FOR_TIMES)}

    participant_column: Annotated[str | None, READING] = Field(None, description="The column that names the person")
    statement_column: Annotated[str | None, READING] = Field(None, description="The column that holds the statements")
    option_columns: OptionColumns = []
    rt_column: Annotated[str | None, READING] = Field(None, description="The column that holds the response times")
    rt_unit: Annotated[Literal["s", "ms"] | None, READING] = Field(
        None, description="The unit of the times, if neither their column's name nor their size shows it"
    )
    rt_range: Annotated[list[Annotated[float, Field(ge=0)]] | None, Unit("s"), READING] = Field(
        None,
        min_length=2,
        max_length=2,
        description="The shortest and longest time to fit. Others count only as practice",
    )
    paper: Annotated[bool, _PAPER] = Field(False, description="Fit influence to the paper's tables, in place of a file")
    sets: Annotated[int, _PAPER] = Field(
        SETS, ge=1, le=MAX_SETS, description="With --paper: how many different sets to fit and compare"
    )
    studies: Annotated[int, _PAPER] = Field(
        STUDIES, ge=MIN_STUDIES, le=10**6, description="With --paper: the fresh studies that judge each set"
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.rt_range and self.rt_range[0] >= self.rt_range[1]:
            raise ValueError("--rt-range takes the shortest time first")
        for name, default in (("sets", SETS), ("studies", STUDIES)):
            if getattr(self, name) != default and not self.paper:
                raise ValueError(f"{flag(name)} is for fitting the paper's tables. Give --paper with it")
        return self


def _search(params: CalibrateParameters, inputs: Values, seed: int) -> Search | PaperSearch:
    if params.paper:
        return PaperSearch(params.sets, params.studies, seed)
    return Search(Times(**inputs["times"]), Simulator._from_values(inputs["base"]), seed)


class CalibrateExperiment(Experiment[CalibrateParameters]):
    name = "gima.calibrate"
    title = "Calibrate to measured times"
    about = "Fits cycle duration, learning rate and influence to people's response times, and checks the fit on others."
    parameters = CalibrateParameters

    def resolve(self, submission: Submission[CalibrateParameters]) -> Values:
        params, notes = submission.params, submission.notes
        saves = stored.resolve_saves(submission, save=models.InfluenceSet if params.paper else models.Calibration)
        if params.paper:
            return {"saves": saves}
        file = submission.files.get("file")
        if file is None:
            file, truth = example_file(), ", ".join(f"{name} {value}" for name, value in TRUTH.items())
            notes.append(f"No FILE was given, so this run used the example {file.name}: simulated people with {truth}.")
        reading = params.model_dump(include={*_FOR_TIMES, "option_columns", "sheet", "decimal"})
        times = read_times(file, notes=notes, **reading)
        base = Simulator(influence=resolve_influence(submission))._suited_to(times.lengths)
        return {"saves": saves, "source": file.name, "times": times.as_values(), "base": base._as_values()}

    def estimate(self, params: CalibrateParameters, inputs: Values) -> Work:
        return work_of(_search(params, inputs, seed=0).estimated_cycles)

    def split(self, context: Context[CalibrateParameters]) -> Sequence[Values]:
        return _search(context.params, context.inputs, context.seed).first_chunks()

    def compute(self, context: Context[CalibrateParameters], chunk: Values) -> Values:
        return _search(context.params, context.inputs, context.seed).compute(chunk, context.progress)

    def report(self, context: Context[CalibrateParameters], pieces: Iterator[Values]) -> Result | NextRound:
        search = _search(context.params, context.inputs, context.seed)
        fit: TimesFit | PaperFit
        if isinstance(search, Search):
            found = search.advance(context.round, context.carry, pieces)
            if isinstance(found, NextRound):
                return found
            fit = TimesFit(search, found)
            charts, values = times_charts(fit), fit.calibration._as_values()
        else:
            fit = PaperFit(pieces)
            charts, values = paper_charts(fit), Simulator(influence=fit.influence)._as_values()
        unsaved = [] if context.params.save else ["To use this fit in exam or forecast, run it again with --save NAME."]
        return Result(
            fit.headline,
            summary=fit.summary,
            tables=list(fit._tables.values()),
            charts=list(charts),
            notes=[*fit.notes, *unsaved],
            state=values,
        )

    def commit(self, context: Context[CalibrateParameters], result: Result, owner: Any) -> Sequence[str]:
        if not (name := context.params.save):
            return []
        seen = context.inputs["saves"]["save"]
        if context.params.paper:
            return [stored.save_influence(owner, name, seen, result.state, "Fitted to the paper's Tables 1-6.")]
        times = counted(result.summary["trials"], "time")
        people = counted(result.summary["participants"], "participant")
        about = f"Fitted to {times} of {people} in {context.inputs['source']}."
        models.Calibration.save_if_unchanged(owner, name, seen, description=about, values=result.state)
        return [f"Saved the calibration. Use it with --calibration {name}."]
