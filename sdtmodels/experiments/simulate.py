"""`sdt simulate`: trials from known values, how well they are recovered, and the power of a planned study."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from sdtmodels.metad.counts import Floats
from sdtmodels.metad.likelihood import fit, fit_batch
from sdtmodels.metad.simulation import rating_chances
from workbench import (
    Axis,
    Band,
    Chart,
    Context,
    Experiment,
    Line,
    Parameters,
    Result,
    Scatter,
    Table,
    Values,
    Widget,
    Work,
)
from workbench.intervals import welch, wilson
from workbench.reading import MAX_ROWS

_CHUNK_PEOPLE = 4_000
_DRAWN = 300


class SimulateParameters(Parameters):
    participants: Annotated[int, Widget(slider=(2, 100, 1))] = Field(20, ge=2, le=100_000, description="In one group")
    trials: Annotated[int, Widget(slider=(20, 2000, 20))] = Field(400, ge=4, le=100_000, description="For each person")
    d_prime: float = Field(1.5, ge=0.1, le=4, description="Everyone's sensitivity")
    c: float = Field(0, ge=-2, le=2, description="Everyone's type-1 criterion")
    m_ratio: float = Field(0.8, ge=0, le=2, description="The mean M-ratio")
    m_ratio_sd: float = Field(0.2, ge=0, le=1, description="Its SD between people")
    ratings: int = Field(4, ge=2, le=12, description="Points on the confidence scale")
    difference: float = Field(0.2, ge=-1, le=1, description="For power: a second group's M-ratio, less the first's")
    repeats: int = Field(100, ge=1, le=100_000, description="Simulated studies, for recovery and power")

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.participants * self.trials > MAX_ROWS:
            raise ValueError(f"Every trial is kept, so --participants × --trials may be at most {MAX_ROWS:,}")
        return self


def _group(params: SimulateParameters, mean: float, rng: np.random.Generator) -> tuple[Floats, Any]:
    """Each person's true M-ratio, and their counts."""
    ratios, chances = rng.normal(mean, params.m_ratio_sd, params.participants), []
    gaps = np.arange(1 - params.ratings, params.ratings) * 2 / params.ratings
    for ratio in ratios:
        chances.append(rating_chances(params.d_prime, params.c, params.d_prime * ratio, params.c * ratio + gaps))
    return ratios, rng.multinomial([params.trials // 2, params.trials - params.trials // 2], chances)


def _sizes(params: SimulateParameters) -> list[int]:
    return sorted(set(np.linspace(2, params.participants, 10).round().astype(int).tolist()))


class SimulateExperiment(Experiment[SimulateParameters]):
    name = "sdt.simulate"
    title = "Plan a confidence study"
    about = (
        "Simulates people with a known M-ratio, and shows how well it is recovered and what power a study would have."
    )
    parameters = SimulateParameters

    def estimate(self, params: SimulateParameters, inputs: Values) -> Work:
        return Work(params.participants * (2 * params.repeats + params.trials / 200), "simulated people", 8_000)

    def load(self) -> None:
        fit([[4, 3, 2, 1], [1, 2, 3, 4]])

    def split(self, context: Context[SimulateParameters]) -> Sequence[Values]:
        repeats, step = context.params.repeats, max(_CHUNK_PEOPLE // context.params.participants, 1)
        return [{"repeats": (first, min(first + step, repeats))} for first in range(0, repeats, step)]

    def compute(self, context: Context[SimulateParameters], chunk: Values) -> Values:
        params, repeats = context.params, range(*chunk["repeats"])
        found, totals = np.zeros(len(_sizes(params))), np.zeros(5)
        for repeat in repeats:
            context.progress((repeat - repeats.start) / len(repeats))
            truth, counts = _group(params, params.m_ratio, context.rng(repeat, 0))
            fits = fit_batch(counts)
            others = fit_batch(_group(params, params.m_ratio + params.difference, context.rng(repeat, 1))[1]).m_ratio
            found += [welch(fits.m_ratio[:size], others[:size])["p"] < 0.05 for size in _sizes(params)]
            errors = (fits.m_ratio - truth)[np.isfinite(fits.m_ratio)]
            covered = ((fits.m_ratio_low < truth) & (truth < fits.m_ratio_high)).sum()
            totals += [len(errors), errors.sum(), (errors**2).sum(), np.isfinite(fits.m_ratio_low).sum(), covered]
        return {"found": found, "totals": totals}

    def report(self, context: Context[SimulateParameters], pieces: Iterator[Values]) -> Result:
        params, listed = context.params, list(pieces)
        power = np.sum([piece["found"] for piece in listed], axis=0) / params.repeats
        low, high = wilson(power, np.full(len(power), float(params.repeats)))
        fitted, errors, squares, bounded, covered = np.sum([piece["totals"] for piece in listed], axis=0)
        truth, counts = _group(params, params.m_ratio, context.rng(0, 0))
        fits = fit_batch(counts)
        summary = {
            "bias": errors / fitted if fitted else np.nan,
            "rms_error": (squares / fitted) ** 0.5 if fitted else np.nan,
            "coverage": covered / bounded if bounded else np.nan,
            "not_estimable": 1 - fitted / (params.participants * params.repeats),
            **{"power": power[-1], "power_low": low[-1], "power_high": high[-1]},
        }
        people = {"participant": np.arange(1, len(truth) + 1), "true_m_ratio": truth}
        people |= {
            name: getattr(fits, name) for name in ("m_ratio", "m_ratio_low", "m_ratio_high", "d_prime", "problem")
        }
        ends = [truth.min() - 0.05, truth.max() + 0.05]
        estimates = (people[name][:_DRAWN] for name in ("m_ratio", "m_ratio_low", "m_ratio_high"))
        recovery = [
            Scatter("Estimate", truth[:_DRAWN], *estimates),
            Line("Truth", ends, ends, dashed=True, colour="grey"),
        ]
        curve = [Line("Power", _sizes(params), power, markers=True), Band("Power", _sizes(params), low, high)]
        return Result(
            _headline(params, summary),
            summary=summary,
            tables=[
                Table("power", {"participants": _sizes(params), "power": power, "low": low, "high": high}),
                Table("participants", people, caption="The first simulated study's people, and their fits."),
                Table(
                    "trials",
                    _trials(counts, context.rng(0, 2)),
                    caption="Its trials, simulated. `sdt metad` reads them.",
                ),
            ],
            charts=[
                Chart(
                    "recovery",
                    "Recovery",
                    Axis("True M-ratio"),
                    Axis("Estimated M-ratio"),
                    recovery,
                    caption=f"Up to {_DRAWN} people of the first study, with 95% intervals.",
                ),
                Chart(
                    "power",
                    "Power",
                    Axis("Participants", "in each group", whole=True),
                    Axis("Power", low=0, high=1),
                    curve,
                    caption="With 95% intervals.",
                ),
            ],
            notes=[
                "All data are simulated. People differ only in M-ratio, and their rating thresholds are evenly spaced.",
                "Power is that of Welch's t-test, at 5%, on maximum-likelihood M-ratios with the relative criterion.",
            ],
        )


def _headline(params: SimulateParameters, summary: dict[str, Any]) -> str:
    if np.isnan(summary["bias"]):
        return f"With {params.trials:,} trials, no simulated person's M-ratio could be estimated."
    lost = f", and {summary['not_estimable']:.0%} have no estimate" if summary["not_estimable"] >= 0.005 else ""
    return (
        f"With {params.trials:,} trials, a person's M-ratio has an error of {summary['rms_error']:.2f} (RMS; bias "
        f"{summary['bias']:+.2f}){lost}. Two groups of {params.participants:,} show a difference of "
        f"{params.difference:g} in {summary['power']:.0%} of studies (95% interval {summary['power_low']:.0%} to "
        f"{summary['power_high']:.0%})."
    )


def _trials(counts: Any, rng: np.random.Generator) -> dict[str, Any]:
    people, ratings = len(counts), counts.shape[2] // 2
    cells = np.repeat(np.tile(np.arange(4 * ratings), people), counts.ravel()).reshape(people, -1)
    stimulus, column = np.divmod(rng.permuted(cells, axis=1).ravel(), 2 * ratings)
    return {
        "participant": np.repeat(np.arange(1, people + 1), cells.shape[1]),
        "stimulus": stimulus,
        "response": column // ratings,
        "confidence": np.where(column < ratings, ratings - column, column - ratings + 1),
    }
