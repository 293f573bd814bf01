"""`gima calibrate`: fit a model to measured response times, or the simulator to the paper's tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gima import models
from gima.calibration.cycles import example as cycles_example
from gima.calibration.cycles.report import TimesFit
from gima.calibration.cycles.search import Search
from gima.calibration.cycles.times import Times
from gima.calibration.items import example as items_example
from gima.calibration.items.fitting import fit_items, load_kernels
from gima.calibration.items.report import ItemsFit
from gima.calibration.responses import Responses
from gima.calibration.totals import TotalsFit
from gima.experiments import stored
from gima.experiments.cycle_charts import paper_charts, times_charts
from gima.experiments.forecast_charts import forecast_charts
from gima.experiments.item_charts import item_charts, limits_chart, totals_chart
from gima.experiments.parameters import InfluenceParameters, OptionColumns, resolve_influence, work_of
from gima.files.times import read_times
from gima.files.totals import Totals
from gima.files.trials import Model
from gima.model.simulator import Simulator
from gima.paper.fitting import MAX_SETS, MIN_STUDIES, SETS, STUDIES, PaperFit, PaperSearch
from workbench import (
    READING,
    Context,
    Experiment,
    Figure,
    File,
    InputFile,
    Name,
    NextRound,
    NextStep,
    Parameters,
    Result,
    Submission,
    Unit,
    Values,
    Widget,
    Work,
    counted,
    flag,
    pack,
)

_PAPER = Widget(group="Fitting the paper's tables")
_CYCLES = Widget(group="The cycle model", options=models.InfluenceSet.names)
_FOR_TIMES = ("participant_column", "statement_column", "rt_column", "rt_unit", "rt_range", "missing")
_FOR_ITEMS = ("item_column", "correct_column")
_TIMES_PER_SECOND = 40_000


class _Basics(Parameters):
    file: Annotated[str | None, File(sample=items_example.example_file)] = Field(
        None,
        description="People's times: a row for each trial (participant, item, rt, correct), a column for each item, "
        "jsPsych's data or a Moodle grades report. With none, simulated people",
    )
    model: Model | None = Field(
        None, description="By default items if several people took each item, and otherwise GIMA's cycles"
    )
    save: Name | None = Field(None, description="Store the result under a name, for exam and forecast")
    replace: bool = Field(False, description="Let the save replace what you stored under that name before")
    screen: bool = Field(True, description="Leave out rapid guesses, those who make many, and attempts left open")
    refine: bool = Field(True, description="Model a cap, practice, heavy tails and pacing, where they predict better")


class CalibrateParameters(InfluenceParameters, _Basics):
    stands_in_for = {"paper": ("file", "model", "influence", "symbols", *_FOR_TIMES, *_FOR_ITEMS)}

    influence: Annotated[str | None, File(or_name=True), _CYCLES] = Field(
        None,
        description="The MDP-I matrices that the cycle model starts from: a stored set or a file. By default refitted",
    )
    participant_column: Annotated[str | None, READING] = Field(None, description="The column that names the person")
    statement_column: Annotated[str | None, READING] = Field(None, description="The column that holds the statements")
    item_column: Annotated[str | None, READING] = Field(None, description="The column that holds the items' codes")
    correct_column: Annotated[str | None, READING] = Field(None, description="The column that says who was right")
    option_columns: OptionColumns = []
    rt_column: Annotated[str | None, READING] = Field(None, description="The column that holds the response times")
    rt_unit: Annotated[Literal["s", "ms", "min"] | None, READING] = Field(
        None, description="The unit of the times, if neither their column's name nor their size shows it"
    )
    rt_range: Annotated[list[Annotated[float, Field(ge=0)]] | None, Unit("s"), READING] = Field(
        None,
        min_length=2,
        max_length=2,
        description="The shortest and longest time to fit. Others count only as practice",
    )
    missing: Annotated[list[str] | None, READING] = Field(
        None,
        max_length=20,
        description="The codes for a missing time or answer, such as 9999. Or none, if there are none",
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
        if self._for_items and (self._for_cycles or self.paper):
            other = "--paper" if self.paper else self._for_cycles[0]
            raise ValueError(f"{self._for_items[0]} is for the item model, and {other} is not. Give only one of them")
        return self

    @property
    def _for_cycles(self) -> list[str]:
        return ["--model cycles"] * (self.model == "cycles") + [
            flag(name) for name in ("influence", "symbols") if getattr(self, name)
        ]

    @property
    def _for_items(self) -> list[str]:
        given = [flag(name) for name in _FOR_ITEMS if getattr(self, name)]
        given += [flag(f"no_{name}") for name in ("screen", "refine") if not getattr(self, name)]
        return ["--model items"] * (self.model == "items") + given


def _example(model: Model | None, notes: list[str]) -> InputFile:
    file, about = items_example.example_file(), items_example.ABOUT
    if model != "items":
        truth = ", ".join(f"{name} {value}" for name, value in cycles_example.TRUTH.items())
        file, about = cycles_example.example_file(), f"simulated people with {truth}"
    notes.append(f"No FILE was given, so this run used the example {file.name}: {about}.")
    return file


def _search(params: CalibrateParameters, inputs: Values, seed: int) -> Search | PaperSearch | None:
    """The other models need no simulation, so they are fitted in the report."""
    if params.paper:
        return PaperSearch(params.sets, params.studies, seed)
    if "times" not in inputs:
        return None
    return Search(Times(**inputs["times"]), Simulator._from_values(inputs["base"]), seed)


class CalibrateExperiment(Experiment[CalibrateParameters]):
    name = "gima.calibrate"
    title = "Calibrate to measured times"
    about = (
        "Fits each item's time and difficulty and each person's speed to a pilot, reports the items that need a look, "
        "and checks its forecasts on people whom it has not seen."
    )
    parameters = CalibrateParameters
    example = {"model": "items"}

    def resolve(self, submission: Submission[CalibrateParameters]) -> Values:
        params, notes = submission.params, submission.notes
        saves = stored.resolve_saves(submission, save=models.InfluenceSet if params.paper else models.Calibration)
        if params.paper:
            return {"saves": saves}
        model: Model | None = "cycles" if params._for_cycles else "items" if params._for_items else None
        file = submission.files.get("file") or _example(model, notes)
        wanted = {*_FOR_TIMES, *_FOR_ITEMS, "option_columns", "sheet", "decimal"}
        found = read_times(file, model=model, notes=notes, **params.model_dump(include=wanted, exclude_none=True))
        inputs = {"saves": saves, "source": file.name}
        if isinstance(found, Responses):
            return inputs | {"responses": found.as_values()}
        if isinstance(found, Totals):
            submission.kept_files["file"] = found.unnamed
            notes.append(f"The run keeps only the times and states, as {found.unnamed.name}, and no names.")
            return inputs | {"totals": found.seconds}
        base = Simulator(influence=resolve_influence(submission))._suited_to(found.lengths)
        return inputs | {"times": found.as_values(), "base": base._as_values()}

    def estimate(self, params: CalibrateParameters, inputs: Values) -> Work | None:
        if "responses" in inputs:
            return Work(len(inputs["responses"]["item"]), "times", _TIMES_PER_SECOND)
        search = _search(params, inputs, seed=0)
        return work_of(search.estimated_cycles, 1 if params.paper else Search.ROUNDS) if search else None

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[CalibrateParameters]) -> Sequence[Values]:
        return search.first_chunks() if (search := _search(context.params, context.inputs, context.seed)) else ()

    def compute(self, context: Context[CalibrateParameters], chunk: Values) -> Values:
        search = _search(context.params, context.inputs, context.seed)
        assert search
        return search.compute(chunk, context.progress)

    def report(self, context: Context[CalibrateParameters], pieces: Iterator[Values]) -> Result | NextRound:
        params, inputs = context.params, context.inputs
        search = _search(params, inputs, context.seed)
        fit: ItemsFit | TotalsFit | TimesFit | PaperFit
        charts: Iterable[Figure]
        if isinstance(search, PaperSearch):
            fit = PaperFit(pieces)
            charts = paper_charts(fit)
        elif search:
            found = search.advance(context.round, context.carry, pieces)
            if isinstance(found, NextRound):
                return found
            fit = TimesFit(search, found)
            charts = times_charts(fit)
        elif "totals" in inputs:
            fit = TotalsFit(inputs["totals"], params.screen, context.seed)
            measured = totals_chart(fit.calibration._seconds, "The attempts that were fitted.")
            charts = [*forecast_charts(fit._forecast), measured, limits_chart(fit._tables["held_out"])]
        else:
            responses = Responses.from_values(inputs["responses"])
            fit = ItemsFit(fit_items(responses, params.screen, params.refine, context.seed, context.progress))
            charts = item_charts(fit)
        values = (Simulator(influence=fit.influence) if isinstance(fit, PaperFit) else fit.calibration)._as_values()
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
        summary, model = result.summary, result.state.get("model")
        times = counted(summary["trials"], "time") if "trials" in summary else "the total times"
        about = f"Fitted to {times} of {counted(summary['participants'], 'participant')} in {context.inputs['source']}."
        # The cycle model's values are few. The others' hold arrays, with only what the admin shows beside them.
        values, data = result.state, None
        if model:
            rows = next(table for table in result.tables if table.name == "parameters").rows()
            values, data = {"model": model, "parameters": list(rows)}, pack(result.state, compress=True)
        models.Calibration.save_if_unchanged(owner, name, seen, description=about, values=values, data=data)
        return [f"Saved the calibration. Use it with --calibration {name}."]

    def next_steps(self, params: CalibrateParameters, summary: Values) -> Sequence[NextStep]:
        if not (name := params.save):
            stem = re.sub(r"[^\w-]+", "-", (params.file or "example").rsplit(".", 1)[0]).strip("-")[:60] or "pilot"
            values = {"save": "from-paper" if params.paper else stem}
            return [NextStep(f"Save it as '{values['save']}', to use it", self.name, values, carries="all")]
        if params.paper:
            return [NextStep(f"Judge the paper's claims with '{name}'", "gima.replicate", {"influence": name})]
        steps = [NextStep(f"Forecast a time limit with '{name}'", "gima.forecast", {"calibration": name}, carries=())]
        if "trials" in summary:  # totals alone give no clock for each item
            steps.append(NextStep("Simulate the exam with it", "gima.exam", {"calibration": name}, carries=()))
        return steps
