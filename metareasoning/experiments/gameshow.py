"""`metareasoning gameshow`: the false feeling of knowing, in simulated people."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from metareasoning.experiments.strategies import band_and_line, named
from metareasoning.familiarity.design import MAX_FREQUENCIES, TESTED, Trial, game_show
from metareasoning.familiarity.signals import MAX_TRIALS, Constants, Schedule, signals
from metareasoning.familiarity.trials_file import TrialReading, read_trials
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    File,
    InputError,
    Layer,
    NextStep,
    Parameters,
    Result,
    Scatter,
    Submission,
    Table,
    Values,
    Widget,
    Work,
)
from workbench.intervals import bounded, mean_interval

_MODEL = Widget(group="SAC's constants")
_USUAL = {"familiarity": (45.0, [30.0, 200.0]), "answer": (10.0, [5.0, 30.0])}  # the noise, and the thresholds
_MAX_ROWS = 1_000_000
UNCONFIRMED = (
    "SAC's power-law decay is from its authors' later account. Its other constants and the exact equations could not "
    "be checked against the paper of 1997, so compare patterns, and not numbers."
)


class SacParameters(Parameters):
    scale: Annotated[float, _MODEL] = Field(5.0, gt=0, le=1_000, description="c, of a node's base level. Not confirmed")
    decay: Annotated[float, _MODEL] = Field(0.175, ge=0, le=2, description="d, of a node. Confirmed as 0.18")
    link_decay: Annotated[float, _MODEL] = Field(0.12, ge=0, le=2, description="Of a link. Confirmed")
    fast_decay: Annotated[float, _MODEL] = Field(
        0.8, ge=0, le=1, description="ρ, the share of added activation that a trial loses. Not confirmed"
    )
    input: Annotated[float, _MODEL] = Field(
        50.0, ge=0, le=10_000, description="What being shown adds to a part. Not confirmed"
    )
    overlap: Annotated[int | None, _MODEL] = Field(
        None, ge=1, le=20, description="The parts that a problem must share to be felt: 2, or 1 for pairs. Ours"
    )

    def constants(self, problems: Sequence[Sequence[str]]) -> Constants:
        values = {name: getattr(self, name) for name in SacParameters.model_fields}
        return Constants(**values | {"overlap": self.overlap or (2 if max(map(len, problems)) > 2 else 1)})


class DesignParameters(Parameters):
    frequencies: list[Annotated[int, Field(ge=1, le=100)]] = Field(
        [2, 6, 12, 20],
        min_length=1,
        max_length=MAX_FREQUENCIES,
        description="How often each set of problems is studied",
    )
    answered: float = Field(0.25, ge=0, le=1, description="The chance that a withheld problem is answered in study")


class _Basics(Parameters):
    file: Annotated[str | None, File()] = Field(None, description="A schedule of problems, in place of the game show's")
    model: Literal["familiarity", "answer"] = Field(
        "familiarity", description="SAC, or the rival that senses the answer"
    )
    participants: int = Field(20, ge=1, le=5_000, description="The number of simulated people")
    thresholds: list[Annotated[float, Field(ge=-1e6, le=1e6)]] | None = Field(
        None,
        min_length=2,
        max_length=2,
        description="The range of their thresholds: 30,200 (not confirmed), or 5,30 for the rival",
    )
    noise: float | None = Field(None, ge=1e-6, le=1e6, description="σ: 45 (not confirmed), or 10 for the rival")


class GameshowParameters(TrialReading, SacParameters, DesignParameters, _Basics):
    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.thresholds and self.thresholds[0] > self.thresholds[1]:
            raise ValueError("--thresholds takes the lowest first")
        return self


@cache
def load_kernel() -> None:
    signals([Schedule.of([("a",)], [True])], Constants())


def _written(inputs: Values, person: int) -> tuple[list[Trial], Any]:
    """One of a file's schedules, with its times. A frequency that it lacks is the number of earlier showings."""
    rows, seen, trials = np.flatnonzero(inputs["person"] == person % len(inputs["people"])), Counter[Any](), []
    for row in rows:
        problem, given = tuple(inputs["problems"][row]), inputs["frequency"][row]
        frequency = seen[problem] if np.isnan(given) else round(given)
        trials.append(Trial(problem, bool(inputs["answered"][row]), inputs["kinds"][inputs["kind"][row]], frequency))
        seen[problem] += 1
    return trials, inputs["time"][rows]


def simulated(context: Context[GameshowParameters]) -> dict[str, list[Any]]:
    """The columns of the trials table, and each trial's person's threshold."""
    from scipy.special import ndtr

    params, table = context.params, dict[str, list[Any]]()
    noise, thresholds = params.noise or _USUAL[params.model][0], params.thresholds or _USUAL[params.model][1]
    constants = params.constants(every := context.inputs.get("problems") or [("a", "+", "b")])
    for person in range(params.participants):
        context.progress(person / params.participants)
        rng = context.rng(person)
        threshold = rng.uniform(thresholds[0], thresholds[1])
        trials, time = (
            _written(context.inputs, person)
            if context.inputs
            else (game_show(params.frequencies, params.answered, rng), None)
        )
        problems, answered, kinds, frequencies = zip(*trials, strict=True)
        feeling, strength = signals([Schedule.of(problems, answered, time)], constants)
        chance = ndtr(((feeling if params.model == "familiarity" else strength) - threshold) / noise)
        own: dict[str, Any] = {
            "participant": [person + 1] * len(trials),
            "trial": range(1, len(trials) + 1) if time is None else time,
        }
        if set(map(len, every)) == {3}:
            own |= dict(zip(("left", "operator", "right"), zip(*problems, strict=True), strict=True))
        else:
            own["problem"] = list(map(" ".join, problems))
        own |= {"answered": map(int, answered), "kind": kinds, "frequency": frequencies, "feeling": feeling}
        own |= {"answer_strength": strength, "p_retrieve": chance, "threshold": [threshold] * len(trials)}
        own["choice"] = np.where(rng.random(len(trials)) < chance, "retrieve", "calculate").tolist()
        for name, values in own.items():
            table.setdefault(name, []).extend(values)
    return table


class GameshowExperiment(Experiment[GameshowParameters]):
    name = "metareasoning.gameshow"
    title = "A false feeling of knowing"
    about = "In SAC's game show, people choose at once to retrieve or calculate, and unseen look-alikes feel known."
    parameters = GameshowParameters

    def resolve(self, submission: Submission[GameshowParameters]) -> Values:
        file, params = submission.files.get("file"), submission.params
        inputs = read_trials(file, params, submission.notes, choices=False) if file else {}
        if _trials(params, inputs) * params.participants > _MAX_ROWS or _trials(params, inputs) > MAX_TRIALS:
            raise InputError(f"The trials table would have over {_MAX_ROWS:,} rows. Lower --participants.")
        return inputs

    def estimate(self, params: GameshowParameters, inputs: Values) -> Work:
        return Work(params.participants * _trials(params, inputs) * (_trials(params, inputs) + 5_000), "traces", 1e8)

    def load(self) -> None:
        load_kernel()

    def report(self, context: Context[GameshowParameters], pieces: Iterator[Values]) -> Result:
        import pandas as pd

        trials = pd.DataFrame(table := simulated(context))
        tested = trials[trials["kind"] != "study"] if (trials["kind"] != "study").any() else trials
        means = tested.groupby(["kind", "frequency", "participant"])[["feeling", "p_retrieve"]].mean()
        rows = []
        for (kind, frequency), own in means.groupby(["kind", "frequency"]):
            chance, low, high = np.clip(mean_interval(own["p_retrieve"]), 0, 1)
            rows.append(
                {
                    "kind": kind,
                    "frequency": frequency,
                    "feeling": own["feeling"].mean(),
                    "p_retrieve": chance,
                    "low": low,
                    "high": high,
                }
            )
        rows.sort(key=lambda row: TESTED.index(row["kind"]) if row["kind"] in TESTED else len(TESTED))
        by_kind = tested.groupby(["kind", "participant"])["p_retrieve"].mean()
        summary = bounded("p_retrieve", *mean_interval(tested.groupby("participant")["p_retrieve"].mean()))
        for kind in (own for own in TESTED if own in by_kind):
            summary |= bounded(kind, *np.clip(mean_interval(by_kind[kind]), 0, 1))
        return Result(
            _headline(summary, context.params.model),
            summary=summary,
            tables=[
                Table.from_rows(
                    "conditions", rows, caption="Test trials of simulated people, with 95% intervals over them."
                ),
                Table("trials", table, caption="Simulated. `metareasoning familiarity` fits this as it stands."),
            ],
            charts=[_chart(rows)],
            notes=[UNCONFIRMED],
        )

    def next_steps(self, params: GameshowParameters, summary: Values) -> Sequence[NextStep]:
        constants = list(SacParameters.model_fields)
        return [
            NextStep("Fit these choices", "metareasoning.familiarity", tables={"file": "trials"}, carries=constants)
        ]


def _trials(params: GameshowParameters, inputs: Values) -> int:
    return int(np.bincount(inputs["person"]).max()) if inputs else sum(4 * own + 11 for own in params.frequencies)


def _headline(summary: Mapping[str, Any], model: str) -> str:
    who = (
        "Simulated people who go by familiarity" if model == "familiarity" else "Simulated people who sense the answer"
    )
    if not {"practised", "withheld", "switched", "new"} <= summary.keys():
        return f"{who} choose to retrieve on {summary['p_retrieve']:.0%} of these trials."
    return (
        f"{who} choose to retrieve {summary['switched']:.0%} of switched problems, which they never saw, against "
        f"{summary['practised']:.0%} of practised ones and {summary['new']:.0%} of new ones. Where the answer was "
        f"mostly withheld, it is {summary['withheld']:.0%}."
    )


def _chart(rows: list[dict[str, Any]]) -> Chart:
    layers: list[Layer] = []
    for kind in list(dict.fromkeys(row["kind"] for row in rows))[:8]:
        own = [row for row in rows if row["kind"] == kind]
        x, (mean, low, high) = (
            [row["frequency"] for row in own],
            100 * np.array([[row[key] for row in own] for key in ("p_retrieve", "low", "high")]),
        )
        layers += (
            [Scatter(named(kind), x, mean, low, high)]
            if len(x) == 1
            else band_and_line(named(kind), x, mean, low, high)
        )
    axes = (
        Axis("Times that it, or its original, was studied", low=0, whole=True),
        Axis("Chosen for retrieval", "%", low=0, high=100),
    )
    caption = "With 95% intervals over people. Under SAC, withheld problems lie on top of practised ones."
    return Chart("retrieve", "What feels known", *axes, layers, caption=caption, wide=True)
