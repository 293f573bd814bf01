"""`gima replicate`: hold the simulator to the paper."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from gima.experiments.exam_charts import ROUND, all_trials_chart, describe_slope, trend_layers
from gima.experiments.parameters import ModelParameters, load_kernel, resolve_influence, work_of
from gima.model.architecture import EXAM_ARCHITECTURE
from gima.model.influence import Influence
from gima.model.simulator import CYCLE_MS
from gima.paper import published
from gima.paper.claims import NEGLIGIBLE_MS
from gima.paper.replication import (
    MIN_STUDIES,
    NEAR_MAXIMUM,
    SLOPE_EDGES_MS,
    Replication,
    StudySums,
    replication_plan,
    sum_studies,
)
from gima.simulation.plan import Plan
from workbench import (
    Axis,
    Band,
    Bars,
    Chart,
    Context,
    Experiment,
    Figure,
    Line,
    Result,
    Scatter,
    Submission,
    Values,
    Widget,
    Work,
)


class ReplicateParameters(ModelParameters):
    studies: Annotated[int, Widget(slider=(100, 10_000, 100))] = Field(
        10_000,
        ge=MIN_STUDIES,
        le=10**8,
        description="Simulated studies of the paper's size, with 3 subjects each",
    )


def _plan(params: ReplicateParameters, inputs: Values, seed: int) -> Plan:
    influence = Influence(inputs["influence"]["matrices"], inputs["influence"]["symbol_values"])
    return replication_plan(influence, params.probability_addition or 0, params.studies, seed)


class ReplicateExperiment(Experiment[ReplicateParameters]):
    name = "gima.replicate"
    title = "Test the paper's results and claims"
    about = "Repeats the paper's study thousands of times, and says which of its findings hold up."
    parameters = ReplicateParameters

    def resolve(self, submission: Submission[ReplicateParameters]) -> Values:
        return {"influence": resolve_influence(submission).as_values(EXAM_ARCHITECTURE)}

    def estimate(self, params: ReplicateParameters, inputs: Values) -> Work:
        return work_of(_plan(params, inputs, seed=0).estimated_cycles)

    def load(self) -> None:
        load_kernel()

    def split(self, context: Context[ReplicateParameters]) -> Sequence[Values]:
        chunks = _plan(context.params, context.inputs, context.seed).chunks()
        return [{"subjects": (chunk.start, chunk.stop)} for chunk in chunks]

    def compute(self, context: Context[ReplicateParameters], chunk: Values) -> Values:
        plan = _plan(context.params, context.inputs, context.seed)
        return sum_studies(plan, range(*chunk["subjects"]), context.progress).as_values()

    def report(self, context: Context[ReplicateParameters], pieces: Iterator[Values]) -> Result:
        replication = Replication(map(StudySums.from_values, pieces))
        return Result(
            replication.headline,
            summary=replication.summary,
            tables=[replication._statistics, replication._claims],
            charts=list(_charts(replication)),
            notes=_notes(replication),
        )


def _notes(replication: Replication) -> list[str]:
    summary = replication.summary
    either = replication._sums.tally.round_means("first_regulation")[0] * CYCLE_MS
    return [
        *replication.notes,
        "Every simulated figure is conditional on the influence matrices, which the paper does not print. "
        "For a set that was fitted to these same statistics, agreement with them is no independent test.",
        f"The paper states a slope of {published.STATED_SLOPE_MS} ms. Its 60 printed trials give "
        f"{summary['published_slope_ms']:.1f} ms. Studies of that size, analysed the same way, average "
        f"{summary['study_slope_mean_ms']:+.0f} ms with an SD of {summary['study_slope_sd_ms']:.0f} ms.",
        f"A line may hide the shape: the first regulation of either mode moves by {either[1] - either[0]:+.0f} "
        f"ms from round 1 to round 2, and by {either[-1] - either[1]:+.0f} ms over all the later rounds.",
        f"A claim holds if its 95% interval is on the claimed side of zero, and is negligible if the slope is then "
        f"under {NEGLIGIBLE_MS:.0f} ms per round. Otherwise it does not hold if the interval rules out "
        f"{NEGLIGIBLE_MS:.0f} ms, and is undecided if not.",
        "The paper's Section 5.2 says that the longest trials grow longer. In its own tables they change by "
        f"{published.published_trend('duration', 'longest').slope:+.0f} ms per round.",
        "The paper's Section 5 expects one of the four conceptual-to-regulation values to end close to the maximum. "
        f"Here {summary['share_near_maximum']:.1%} of subjects have one at {NEAR_MAXIMUM} or more.",
        f"In {published.contradictory_rows()} printed trials a regulation-E falls after the reading time but before "
        "the resolving time, which the paper's definitions forbid. Its stage times are the least reliable columns.",
    ]


def _charts(replication: Replication) -> Iterator[Figure]:
    summary, sums = replication.summary, replication._sums
    section = "Does the first regulation come later?"
    paper = published.published_trend("first_reg_e", "extremes")
    points = [
        Scatter(f"Published, {extreme}", *published.published_points("first_reg_e", extreme), colour=colour)
        for colour, extreme in enumerate(("shortest", "longest"), 1)
    ]
    yield Chart(
        "published_regression",
        "The paper's 60 trials",
        ROUND,
        Axis("First regulation-E", "ms"),
        [*trend_layers("Regression, recomputed", paper, published.ROUNDS), *points],
        caption=f"{describe_slope(paper)} p = {paper.p:.2f} (Figure 17).",
        section=section,
    )
    low, high = summary["share_reaching_published_low"], summary["share_reaching_published_high"]
    percent = 100 * sums.slope_counts / summary["studies"]
    yield Chart(
        "study_slopes",
        "The same slope in simulated studies of that size",
        Axis("Slope of first regulation-E", "ms per round", low=SLOPE_EDGES_MS[0], high=SLOPE_EDGES_MS[-1]),
        Axis("Studies", "%"),
        [
            Line("Published trials", [paper.slope] * 2, [0, percent.max() * 1.1], dashed=True, colour=1),
            Bars("Simulated studies", (SLOPE_EDGES_MS[1:] + SLOPE_EDGES_MS[:-1]) / 2, percent, colour=0),
        ],
        caption=f"{summary['share_reaching_published']:.1%} of studies reach the paper's slope "
        f"(95% interval {low:.1%} to {high:.1%}). "
        f"{100 - percent.sum():.1f}% lie beyond the axis.",
        section=section,
    )
    yield all_trials_chart(sums.tally, CYCLE_MS, section)
    yield statistics_chart(replication)


def statistics_chart(replication: Replication) -> Chart:
    names, z = published.STATISTICS, replication._statistics.columns["z"]
    return Chart(
        "statistics",
        "Published statistics against simulated studies",
        Axis("Statistic"),
        Axis("Published - simulated", "SD of a study"),
        [
            Scatter("Published", names, z, colour=1),
            Band("Within 2 SD", names, np.full(len(z), -2), np.full(len(z), 2), colour=0),
        ],
        caption=f"{replication.summary['within_2_sd']} of {len(z)} are within 2 SD.",
        section="Does the simulator match the paper's tables?",
        horizontal=True,
    )
