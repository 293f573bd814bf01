"""`sdt simulate`: trials from known values, how well they are recovered, and the power of a planned study."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sdtmodels.experiments.methods import with_methods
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
    NextStep,
    Parameters,
    Result,
    Scatter,
    Table,
    Values,
    Widget,
    Work,
)
from workbench.inference import correlation, mean_test
from workbench.intervals import bounded, mean_interval, welch, wilson
from workbench.reading import MAX_ROWS

_CHUNK_PEOPLE = 4_000
_DRAWN = 300
_TWICE, _CORRELATIONS = ("paired", "correlation"), ("correlation", "covariate")
_TESTS = {"groups": "Welch's t-test", "paired": "the paired t-test"}


class SimulateParameters(Parameters):
    participants: Annotated[int, Widget(slider=(2, 100, 1))] = Field(20, ge=2, le=100_000, description="In one group")
    trials: Annotated[int, Widget(slider=(20, 2000, 20))] = Field(400, ge=4, le=100_000, description="For each person")
    d_prime: float = Field(1.5, ge=0.1, le=4, description="Everyone's sensitivity")
    c: float = Field(0, ge=-2, le=2, description="Everyone's type-1 criterion")
    m_ratio: float = Field(0.8, ge=0, le=2, description="The mean M-ratio")
    m_ratio_sd: float = Field(0.2, ge=0, le=1, description="Its SD between people")
    ratings: int = Field(4, ge=2, le=12, description="Points on the confidence scale")
    design: Literal["groups", "paired", "correlation", "covariate"] = Field(
        "groups",
        description="For power: two groups, two conditions, a correlation of two tasks, or one with a covariate",
    )
    difference: float = Field(
        0.2, ge=-1, le=1, description="The second group's or condition's M-ratio, less the first's"
    )
    correlation: float = Field(
        0.5,
        ge=-1,
        le=1,
        description="Of people's true M-ratios with those in the second condition or task, or the covariate",
    )
    repeats: int = Field(100, ge=1, le=100_000, description="Simulated studies, for recovery and power")

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.participants * self.trials * (2 if self.design in _TWICE else 1) > MAX_ROWS:
            raise ValueError(
                f"Every trial is kept, so there may be at most {MAX_ROWS:,}. Lower --participants or --trials"
            )
        if self.design in _CORRELATIONS and (self.participants < 4 or not self.m_ratio_sd):
            raise ValueError("A correlation needs at least 4 --participants, and an --m-ratio-sd above 0")
        return self


def _counts(params: SimulateParameters, ratios: Floats, rng: np.random.Generator) -> Any:
    gaps = np.arange(1 - params.ratings, params.ratings) * 2 / params.ratings
    chances = [rating_chances(params.d_prime, params.c, params.d_prime * own, params.c * own + gaps) for own in ratios]
    return rng.multinomial([params.trials // 2, params.trials - params.trials // 2], chances)


def _study(context: Context[SimulateParameters], repeat: int) -> tuple[Floats, Any, Any]:
    """Each person's true M-ratio and their counts, and the second set of counts, or else the covariate."""
    params, rng, other = context.params, context.rng(repeat, 0), context.rng(repeat, 1)
    scores, link = rng.standard_normal(params.participants), 0 if params.design == "groups" else params.correlation
    truth, second = params.m_ratio + params.m_ratio_sd * scores, other.standard_normal(params.participants)
    second = link * scores + np.sqrt(1 - link**2) * second
    if params.design != "covariate":
        mean = params.m_ratio + params.difference * (params.design != "correlation")
        second = _counts(params, mean + params.m_ratio_sd * second, other)
    return truth, _counts(params, truth, rng), second


def _test(design: str, first: Floats, second: Floats) -> dict[str, Any]:
    if design in _CORRELATIONS:
        return correlation(first, second)
    return mean_test(second - first) if design == "paired" else welch(second, first)


def _sizes(params: SimulateParameters) -> list[int]:
    least = 4 if params.design in _CORRELATIONS else 2
    return sorted(set(np.linspace(least, params.participants, 10).round().astype(int).tolist()))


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
        found, totals, effects = np.zeros(len(_sizes(params))), np.zeros(5), []
        for repeat in repeats:
            context.progress((repeat - repeats.start) / len(repeats))
            truth, counts, second = _study(context, repeat)
            fits, others = fit_batch(counts), second if params.design == "covariate" else fit_batch(second).m_ratio
            tests = [_test(params.design, fits.m_ratio[:size], others[:size]) for size in _sizes(params)]
            found += [test["p"] < 0.05 for test in tests]
            effects.append(tests[-1]["estimate"])
            errors = (fits.m_ratio - truth)[np.isfinite(fits.m_ratio)]
            covered = ((fits.m_ratio_low < truth) & (truth < fits.m_ratio_high)).sum()
            totals += [len(errors), errors.sum(), (errors**2).sum(), np.isfinite(fits.m_ratio_low).sum(), covered]
        return {"found": found, "totals": totals, "effects": np.array(effects, float)}

    def report(self, context: Context[SimulateParameters], pieces: Iterator[Values]) -> Result:
        params, listed = context.params, list(pieces)
        power = np.sum([piece["found"] for piece in listed], axis=0) / params.repeats
        low, high = wilson(power, np.full(len(power), float(params.repeats)))
        fitted, errors, squares, intervals, covered = np.sum([piece["totals"] for piece in listed], axis=0)
        truth, counts, second = _study(context, 0)
        fits = fit_batch(counts)
        summary = {
            "bias": errors / fitted if fitted else np.nan,
            "rms_error": (squares / fitted) ** 0.5 if fitted else np.nan,
            "coverage": covered / intervals if intervals else np.nan,
            "not_estimable": 1 - fitted / (params.participants * params.repeats),
            **bounded("mean_effect", *mean_interval(np.concatenate([piece.get("effects", []) for piece in listed]))),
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
        test = _TESTS.get(params.design, "the test of Pearson's r")
        curve = [Line("Power", _sizes(params), power, markers=True), Band("Power", _sizes(params), low, high)]
        result = Result(
            _headline(params, summary),
            summary=summary,
            tables=[
                Table("power", {"participants": _sizes(params), "power": power, "low": low, "high": high}),
                Table("participants", people, caption="The first simulated study's people, and their fits."),
                Table(
                    "trials",
                    _whole_study(params.design, counts, second, context.rng(0, 2)),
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
                    Axis("Participants", "in each group" if params.design == "groups" else "in all", whole=True),
                    Axis("Power", low=0, high=1),
                    curve,
                    caption="With 95% intervals.",
                ),
            ],
            notes=[
                "All data are simulated. People differ only in M-ratio, and their rating thresholds are evenly spaced.",
                f"Power is that of {test}, at 5%, on maximum-likelihood M-ratios with the relative criterion.",
            ],
        )
        effect = f"a difference of {params.difference:g}" if params.design in _TESTS else ""
        linked = f"a true correlation of {params.correlation:g}" if params.design != "groups" else ""
        return with_methods(
            result,
            f"For power, we simulated {params.repeats:,} studies of {_whom(params)}, with {params.trials:,} trials "
            f"for each fit, {params.ratings} ratings, d′ = {params.d_prime:g} and c = {params.c:g}. M-ratios were "
            f"normal, with a mean of {params.m_ratio:g}, an SD of {params.m_ratio_sd:g}, and "
            f"{' and '.join(filter(None, [effect, linked]))}.",
            f"They were fitted by maximum likelihood (Maniscalco & Lau, 2012), and {test} was two-sided at 5%.",
        )

    def next_steps(self, params: SimulateParameters, summary: Values) -> Sequence[NextStep]:
        values: Values = {"covariates": ["covariate"]} if params.design == "covariate" else {}
        if params.design in _TWICE:
            values = {"by": ["condition"]} if params.design == "paired" else {"correlate": "task"}
        return [NextStep("Fit meta-d′ to the first study", "sdt.metad", values, {"file": "trials"})]


def _whom(params: SimulateParameters) -> str:
    if params.design == "groups":
        return f"two groups of {params.participants:,}"
    task = {"paired": "in two conditions", "correlation": "in two tasks", "covariate": "with a covariate"}[
        params.design
    ]
    return f"{params.participants:,} people {task}"


def _headline(params: SimulateParameters, summary: dict[str, Any]) -> str:
    if np.isnan(summary["bias"]):
        return f"With {params.trials:,} trials, no simulated person's M-ratio could be estimated."
    lost = f", and {summary['not_estimable']:.0%} have no estimate" if summary["not_estimable"] >= 0.005 else ""
    effect = f"a difference of {params.difference:g}"
    if params.design in _CORRELATIONS:
        effect = f"a true correlation of {params.correlation:g}, which noise makes {summary['mean_effect']:.2f},"
    return (
        f"With {params.trials:,} trials, a person's M-ratio has an error of {summary['rms_error']:.2f} (RMS; bias "
        f"{summary['bias']:+.2f}){lost}. {_whom(params).capitalize()} show {effect} in {summary['power']:.0%} of "
        f"studies (95% interval {summary['power_low']:.0%} to {summary['power_high']:.0%})."
    )


def _whole_study(design: str, counts: Any, second: Any, rng: np.random.Generator) -> dict[str, Any]:
    first = _trials(counts, rng)
    if design in _TWICE:
        other = _trials(second, rng)
        both = {name: np.r_[first[name], other[name]] for name in first}
        return both | {"condition" if design == "paired" else "task": np.repeat(["a", "b"], len(other["stimulus"]))}
    return first | ({"covariate": second[first["participant"] - 1]} if design == "covariate" else {})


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
