"""`controllability stress`: the power of a yoked stress study, for each sample size."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from controllability.analysis.stress import ANXIETY, ARBITRATOR, TESTS, Stress, study_tests
from controllability.experiments.parameters import Arbitrating, SimulationParameters, load_kernels
from controllability.model.learners import LEARNERS
from controllability.model.simulation import PAIR_TRIALS
from controllability.model.task import Floats
from workbench import Axis, Band, Chart, Context, Experiment, Layer, Line, Result, Scatter, Table, Values, Work
from workbench.intervals import bounded, wilson, with_interval

_CHUNK = 50
_LEVEL = 0.05


class StressParameters(SimulationParameters):
    shift: float = Field(
        0.25, ge=-1, le=1, description="How far uncontrollable stress raises the threshold, on average"
    )
    anxiety_weight: float = Field(0.5, ge=-5, le=5, description="The share by which each SD of anxiety adds to that")
    sizes: list[Annotated[int, Field(ge=4, le=1_000)]] = Field(
        [5, 10, 18, 27], min_length=1, max_length=20, description="The numbers of people in each group"
    )
    studies: int = Field(100, ge=2, le=10_000, description="Studies of the largest size. Smaller ones reuse its people")
    model: Arbitrating = Field("omega", description="The learner that is simulated and fitted")

    @property
    def yoked_pairs(self) -> int:
        return self.studies * max(self.sizes)


class StressExperiment(Experiment[StressParameters]):
    name = "controllability.stress"
    title = "Power of a stress study"
    about = "Builds a stress effect into simulated yoked groups, refits everyone, and counts how often tests find it."
    parameters = StressParameters
    example = {"sizes": [5, 10], "studies": 6}

    def estimate(self, params: StressParameters, inputs: Values) -> Work:
        return Work(2 * params.yoked_pairs * params.pairs * PAIR_TRIALS, "fitted trials", 15_000)

    def load(self) -> None:
        load_kernels()

    def split(self, context: Context[StressParameters]) -> Sequence[Values]:
        return [{"first": first} for first in range(0, context.params.yoked_pairs, _CHUNK)]

    def compute(self, context: Context[StressParameters], chunk: Values) -> Values:
        params, pairs = context.params, []
        stress = Stress(LEARNERS[params.model], params.task(), params.population(), params.shift, params.anxiety_weight)
        for index in range(params.yoked_pairs)[chunk["first"] :][:_CHUNK]:
            pairs.append(stress.yoked_pair(context.rng(index)))
            context.progress(len(pairs) / _CHUNK)
        return {"pairs": np.array(pairs)}

    def report(self, context: Context[StressParameters], pieces: Iterator[Values]) -> Result:
        params, pairs = context.params, np.concatenate([piece["pairs"] for piece in pieces])
        power = [row for size in sorted(set(params.sizes)) for row in _power(pairs, size)]
        largest = power[-len(TESTS)]
        rate = "{power:.0%} of studies with {size} in each group (95% interval {power_low:.0%} to {power_high:.0%})"
        effects = ({"test": name} | test for name, test in zip(TESTS, study_tests(pairs), strict=True))
        return Result(
            f"A built-in threshold shift of {params.shift:g} is detected in {rate.format_map(largest)}."
            if params.shift
            else f"With no effect built in, the threshold test fires in {rate.format_map(largest)}.",
            summary={name: largest[name] for name in ("size", "power", "power_low", "power_high")},
            tables=[
                Table.from_rows(
                    "power",
                    sorted(power, key=lambda row: list(TESTS).index(row["test"])),
                    caption="The share of studies with p < 0.05, two-sided and uncorrected.",
                    brief=["test", "size", "studies", "power", "power_low", "power_high"],
                ),
                Table.from_rows(
                    "effects", effects, caption="Uncontrollable less controllable, over all simulated people."
                ),
            ],
            charts=[_power_chart(power), _anxiety_chart(pairs[:100])],
            notes=["The stress effect is an input of this simulation. Finding it again does not replicate the paper."],
        )


def _power(pairs: Floats, size: int) -> Iterator[dict[str, Any]]:
    """Studies of one size share no people, so they are independent."""
    studies = pairs[: len(pairs) // size * size].reshape(-1, size, *pairs.shape[1:])
    fired = np.mean([[test["p"] < _LEVEL for test in study_tests(study)] for study in studies], axis=0)
    for name, share in zip(TESTS, fired, strict=True):
        yield {"test": name, "size": size, "studies": len(studies)} | bounded(
            "power", share, *wilson(share, len(studies))
        )


def _power_chart(power: list[dict[str, Any]]) -> Chart:
    layers: list[Layer] = []
    for name, label in TESTS.items():
        table = Table.from_rows("power", (row for row in power if row["test"] == name)).columns
        share, low, high = with_interval(table, "power", 100)
        layers += [Band(label, table["size"], low, high), Line(label, table["size"], share, markers=True)]
    axes = Axis("Size of each group", "people", whole=True), Axis("Studies with p < 0.05", "%", low=0, high=100)
    caption = "With 95% intervals. The true threshold shows what perfect measurement would give."
    return Chart("power", "Power", *axes, layers, caption=caption)


def _anxiety_chart(pairs: Floats) -> Chart:
    labels = ("Controllable stress", "Uncontrollable stress")
    layers = [Scatter(label, pairs[:, at, ANXIETY], pairs[:, at, ARBITRATOR]) for at, label in enumerate(labels)]
    axes = Axis("Anxiety", "SD"), Axis("Fitted mean ω", "the actor's weight", low=0, high=1)
    return Chart("anxiety", "The built-in effect", *axes, layers, caption=f"The first {len(pairs)} simulated pairs.")
