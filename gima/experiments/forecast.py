"""`gima forecast`: how long an exam takes people with each level of preparation."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from gima.experiments.model import ModelChoice, calibration_of, resolve_model, simulator_of
from gima.experiments.parameters import (
    MORE,
    ExamReading,
    ExamSource,
    resolve_statements,
    statements_as_values,
    statements_of,
    work_of,
)
from gima.forecasts.cycles import PREPARATION, Forecast, clock
from gima.forecasts.population import MAX_LEVELS, MAX_SUBJECTS, MIN_SUBJECTS, Population
from gima.model.simulator import HYPOTHESISED_CYCLE_MS, Simulator
from gima.model.statements import count_words
from gima.simulation.plan import MAX_ROUNDS
from workbench import Axis, Bars, Chart, Context, Experiment, Line, Result, Scatter, Submission, Unit, Values, Work
from workbench.charts import Figure, Layer
from workbench.errors import counted
from workbench.intervals import ENDS

_DRAWN_QUESTIONS = 10


class _Basics(ExamSource):
    preparation: list[Annotated[int, Field(ge=0, lt=MAX_ROUNDS)]] = Field(
        list(PREPARATION),
        min_length=1,
        max_length=MAX_LEVELS,
        description="The levels to compare, in rounds of prior practice",
    )
    limit_s: Annotated[float | None, Unit("s")] = Field(
        None, gt=0, description="A time limit, to find the share who finish within it"
    )
    share: float = Field(0.95, ge=0.001, le=0.999, description="A share of people, to find the limit that they need")
    cycle_ms: Annotated[list[Annotated[float, Field(ge=1, le=10_000)]] | None, Unit("ms")] = Field(
        list(HYPOTHESISED_CYCLE_MS),
        min_length=1,
        max_length=2,
        description="The shortest and longest cycle duration among people, or one for them all",
    )


class ForecastParameters(ExamReading, ModelChoice, _Basics):
    subjects: Annotated[int, MORE] = Field(10_000, ge=MIN_SUBJECTS, le=MAX_SUBJECTS, description="Simulated people")

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.cycle_ms and self.cycle_ms[0] > self.cycle_ms[-1]:
            raise ValueError("--cycle-ms takes the shortest duration first")
        return self


def _population(params: ForecastParameters, inputs: Values, seed: int) -> Population:
    cycle_ms = params.cycle_ms or HYPOTHESISED_CYCLE_MS
    people = params.preparation, params.subjects, seed
    return Population(simulator_of(inputs), calibration_of(inputs), cycle_ms, inputs["lengths"], *people)


class ForecastExperiment(Experiment[ForecastParameters]):
    name = "gima.forecast"
    title = "Forecast how long an exam takes"
    about = "Finishing times at each level of preparation, the time limit that people need, and the slowest questions."
    parameters = ForecastParameters
    example = {"limit_s": 210, "subjects": 2_000}

    def resolve(self, submission: Submission[ForecastParameters]) -> Values:
        statements = resolve_statements(submission)
        lengths = count_words(statements)
        return resolve_model(submission, lengths) | {"statements": statements_as_values(statements), "lengths": lengths}

    def estimate(self, params: ForecastParameters, inputs: Values) -> Work:
        return work_of(_population(params, inputs, seed=0).estimated_cycles)

    def load(self) -> None:
        Simulator()._time_rounds(count_words([1]), [0], 0, range(1))

    def split(self, context: Context[ForecastParameters]) -> Sequence[Values]:
        chunks = _population(context.params, context.inputs, context.seed).chunks()
        return [{"groups": (chunk.start, chunk.stop)} for chunk in chunks]

    def compute(self, context: Context[ForecastParameters], chunk: Values) -> Values:
        population = _population(context.params, context.inputs, context.seed)
        return population.simulate(range(*chunk["groups"]), context.progress)

    def report(self, context: Context[ForecastParameters], pieces: Iterator[Values]) -> Result:
        params, inputs = context.params, context.inputs
        population = _population(params, inputs, context.seed)
        forecast = Forecast(population, pieces, statements_of(inputs), params.limit_s, params.share)
        return Result(
            forecast.headline,
            summary=forecast.summary,
            tables=list(forecast._tables.values()),
            charts=list(_charts(forecast)),
            notes=forecast.notes,
        )


def _charts(forecast: Forecast) -> Iterator[Figure]:
    levels, limit = forecast._population.preparation, forecast._limit_s
    names = [f"After {counted(level, 'round')}" if level else "No practice" for level in levels]
    limits = forecast._tables["time_limits"].columns
    unit, scale = ("min", 60) if limits["median_s"][0] > 120 else ("s", 1)
    time = Axis("Finishing time", unit)
    basis = "" if forecast._population.calibration else " Uncalibrated: this rests on the paper's assumptions."

    def marked(height: float) -> list[Layer]:
        if not limit:
            return []
        return [Line(f"Limit, {clock(limit)}", [limit / scale] * 2, [0, height], dashed=True, colour="grey")]

    shares = np.r_[0.1, 1:100, 99.9] / 100
    curves = forecast._percentiles(shares) / scale
    layers = [Line(name, curve, 100 * shares) for name, curve in zip(names, curves, strict=True)]
    y, caption = Axis("Finished", "% of people", low=0, high=100), f"One curve for each level of preparation.{basis}"
    yield Chart("finished", "Who has finished by when", time, y, [*layers, *marked(100)], caption=caption)

    edges = np.linspace(curves.min(), curves.max() + 1e-6, 31)
    heights = [100 * np.histogram(own / scale, edges)[0] / len(own) for own in forecast._seconds]
    layers = [Line(name, (edges[1:] + edges[:-1]) / 2, own) for name, own in zip(names, heights, strict=True)]
    y, caption = Axis("People", "%", low=0), f"In steps of {clock((edges[1] - edges[0]) * scale)}.{basis}"
    yield Chart(
        "spread", "The spread of finishing times", time, y, [*layers, *marked(np.max(heights))], caption=caption
    )

    needed = {"Half of people": "median_s", f"{100 * forecast._share:g}% of people": "limit_for_share_s"}
    points: list[Layer] = []
    for label, name in needed.items():
        seconds, low, high = (np.array(limits[name + end]) / scale for end in ENDS)
        points += [Scatter(label, levels, seconds, low, high), Line(label, levels, seconds, thin=True)]
    x, y = Axis("Preparation", "rounds", whole=True), Axis("Time needed", unit)
    yield Chart("limits", "The limit that people need", x, y, points, caption=f"With 95% intervals.{basis}")

    slowest = {name: values[:_DRAWN_QUESTIONS] for name, values in forecast._tables["questions"].columns.items()}
    labels = [
        f"{number}. {text if len(text) <= 28 else text[:27] + '…'}"
        for number, text in zip(slowest["number"], slowest["statement"], strict=True)
    ]
    bars = Bars(names[0], labels, slowest["mean_s"], slowest["mean_s_low"], slowest["mean_s_high"])
    caption = "Mean times, with 95% intervals. They follow a question's length and place, not its difficulty."
    yield Chart(
        "slowest",
        "The slowest questions",
        Axis("Question"),
        Axis("Mean time", "s"),
        [bars],
        caption=caption,
        horizontal=True,
    )
