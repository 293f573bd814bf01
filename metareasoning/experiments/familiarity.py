"""`metareasoning familiarity`: do people's choices follow a problem's familiarity, or its answer's strength?"""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from metareasoning.experiments.gameshow import UNCONFIRMED, GameshowParameters, SacParameters, load_kernel, simulated
from metareasoning.experiments.strategies import interval_text, named
from metareasoning.familiarity.fitting import BOUNDS, MODELS, Choices, freed_in, noise_and_thresholds, search
from metareasoning.familiarity.probit import Probit
from metareasoning.familiarity.signals import Array, Schedule, signals
from metareasoning.familiarity.trials_file import TrialReading, read_trials
from workbench import (
    Axis,
    Chart,
    Context,
    Experiment,
    File,
    InputError,
    InputFile,
    Layer,
    Line,
    Parameters,
    Result,
    Scatter,
    Submission,
    Table,
    Values,
    Work,
)
from workbench.intervals import bounded, mean_interval, wilson, with_interval
from workbench.reading import listed

_CLEAR = 6  # a lead in BIC
_WORDS = {
    "constant": "Neither familiarity nor the answer's strength explains these choices",
    "familiarity": "These choices follow the problem's familiarity, as SAC says",
    "answer": "These choices follow the answer's strength, and SAC loses",
    "both": "These choices follow both the problem's familiarity and the answer's strength",
}


def simulated_game_show() -> InputFile:
    table, text = simulated(Context(GameshowParameters(), {}, 1)), io.StringIO()
    names = ("participant", "trial", "left", "operator", "right", "answered", "kind", "choice")
    csv.writer(text).writerows([names, *zip(*map(table.__getitem__, names), strict=True)])
    return InputFile("simulated-game-show.csv", text.getvalue().encode())


class _Basics(Parameters):
    file: Annotated[str | None, File(example=simulated_game_show)] = Field(
        None, description="A row for each trial: the problem or its parts, and the choice to retrieve or calculate"
    )
    free: list[Literal["decay", "link_decay", "fast_decay", "input"]] = Field(
        [], description="The constants to fit too"
    )


class FamiliarityParameters(TrialReading, SacParameters, _Basics):
    pass


def _choices(inputs: Values) -> tuple[Choices, Array]:
    """Of those who can be fitted, and which of the file's trials are theirs."""
    rows = [np.flatnonzero(inputs["person"] == at) for at in inputs["fitted"]]
    schedules = [
        Schedule.of([inputs["problems"][at] for at in own], inputs["answered"][own], inputs["time"][own])
        for own in rows
    ]
    return Choices(schedules, inputs["choice"][np.concatenate(rows)]), np.concatenate(rows)


class FamiliarityExperiment(Experiment[FamiliarityParameters]):
    name = "metareasoning.familiarity"
    title = "Familiarity, or the answer itself?"
    about = "Fits people's choices to retrieve or calculate with SAC, and with a rival that senses the answer."
    parameters = FamiliarityParameters

    def resolve(self, submission: Submission[FamiliarityParameters]) -> Values:
        inputs = read_trials(file := submission.files["file"], submission.params, submission.notes, choices=True)
        varies = np.all([np.bincount(inputs["person"], inputs["choice"] == own) > 0 for own in (0, 1)], axis=0)
        if not varies.any():
            raise InputError(
                f"{file.name}: nobody chose both to retrieve and to calculate, so there is nothing to fit."
            )
        if fixed := [name for name, own in zip(inputs["people"], varies, strict=True) if not own]:
            submission.notes.append(f"Left out {len(fixed):,} who always or never chose to retrieve: {listed(fixed)}.")
        return inputs | {"fitted": np.flatnonzero(varies)}

    def estimate(self, params: FamiliarityParameters, inputs: Values) -> Work:
        sizes, free = np.bincount(inputs["person"]).astype(float), len(set(params.free))
        return Work((sizes * (sizes + 1_000)).sum() * (8 + 120 * free + 600 * free * (free - 1)), "traces", 2e8)

    def load(self) -> None:
        load_kernel()

    def split(self, context: Context[FamiliarityParameters]) -> Sequence[Values]:
        return [{"model": model} for model in MODELS if freed_in(model, context.params.free)]

    def compute(self, context: Context[FamiliarityParameters], chunk: Values) -> Values:
        start, free = (
            context.params.constants(context.inputs["problems"]),
            freed_in(chunk["model"], context.params.free),
        )
        return {
            chunk["model"]: search(
                _choices(context.inputs)[0], chunk["model"], start, free, lambda: context.progress(0)
            )
        }

    def report(self, context: Context[FamiliarityParameters], pieces: Iterator[Values]) -> Result:
        inputs, freed = context.inputs, {model: found for piece in pieces for model, found in piece.items()}
        (choices, rows), start = _choices(inputs), context.params.constants(inputs["problems"])
        own = {
            model: replace(start, **{key: ends[0] for key, ends in freed.get(model, {}).items()}) for model in MODELS
        }
        fits, trials = {model: choices.fit(model, own[model]) for model in MODELS}, len(choices.person)
        models, people = [], []
        for model, fit in fits.items():
            (noise, thresholds), total = noise_and_thresholds(fit), fit.log_likelihoods.sum()
            count = len(fit.intercepts) + len(fit.slopes) + len(freed.get(model, ()))
            row = {
                "model": model,
                "log_likelihood": total,
                "parameters": count,
                "bic": count * np.log(trials) - 2 * total,
            }
            row |= bounded("noise", *noise) | {
                f"{name}_slope": fit.slopes[MODELS[model].index(at)] if at in MODELS[model] else None
                for at, name in enumerate(("familiarity", "answer"))
            }
            models.append(
                row
                | {
                    key: value
                    for name, ends in freed.get(model, {}).items()
                    for key, value in bounded(name, *ends).items()
                }
            )
            people += [
                {"participant": inputs["people"][who], "model": model}
                | bounded("threshold", *ends)
                | {"log_likelihood": own}
                for who, ends, own in zip(inputs["fitted"], thresholds.T, fit.log_likelihoods, strict=True)
            ]
        models.sort(key=lambda row: row["bic"])
        x = signals(choices.schedules, start)
        scored, new = x[:, choices.scored], np.concatenate([one.is_new for one in choices.schedules])
        summary = {"best_model": models[0]["model"], "bic_lead": models[1]["bic"] - models[0]["bic"], "trials": trials}
        summary |= bounded(
            "familiarity_over_answer",
            *mean_interval(fits["familiarity"].log_likelihoods - fits["answer"].log_likelihoods),
        )
        summary |= {
            "participants": len(inputs["fitted"]),
            "correlation": np.corrcoef(scored)[0, 1] if np.ptp(scored, axis=1).all() else np.nan,
        }
        chose, kind = choices.choice[choices.scored], inputs["kind"][rows][choices.scored]
        calibration = Table.from_rows(
            "calibration",
            _by_group("kind", inputs["kinds"], kind, chose, fits),
            caption="The share of choices to retrieve, and each model's.",
        )
        tells_apart = (new & choices.scored & (x[0] > 0)).any() or not inputs["answered"][rows].all()
        return Result(
            _headline(summary, models, fits),
            summary=summary,
            tables=[
                Table.from_rows("models", models, brief=["model", "log_likelihood", "parameters", "bic", "noise"]),
                Table.from_rows("participants", people),
                calibration,
            ],
            charts=[_kind_chart(calibration), _feeling_chart(scored[0], chose, fits)],
            notes=[*_warnings(fits, freed, summary, bool(tells_apart)), UNCONFIRMED],
        )


def _by_group(
    name: str, labels: Sequence[Any], group: Array, chose: Array, fits: dict[str, Probit]
) -> Iterator[dict[str, Any]]:
    for at in np.unique(group):
        share, size = chose[group == at].mean(), (group == at).sum()
        row = {name: labels[at], "trials": size} | bounded("observed", share, *wilson(share, size))
        yield row | {model: fit.chances[group == at].mean() for model, fit in fits.items()}


def _headline(summary: dict[str, Any], models: list[dict[str, Any]], fits: dict[str, Probit]) -> str:
    best, lead = summary["best_model"], summary["bic_lead"]
    claim = (
        _WORDS[best]
        if (fits[best].slopes > 0).all()
        else f"The model '{best}' fits best, but with a signal that makes retrieval less likely"
    )
    text = f"{claim}: its BIC is {lead:.1f} below that of '{models[1]['model']}'"
    text += ", which is no clear lead." if lead < _CLEAR else "."
    if summary["participants"] < 2:
        return text
    return (
        f"{text} For each person, familiarity's log-likelihood less the answer's is "
        f"{interval_text(summary, 'familiarity_over_answer', '.1f')}."
    )


def _warnings(fits: dict[str, Probit], freed: Values, summary: dict[str, Any], tells_apart: bool) -> Iterator[str]:
    for model, fit in fits.items():
        if fit.separated:
            yield f"Warning: '{model}' separates the choices perfectly, so it has no finite slope, noise or thresholds."
        elif len(fit.slopes) == 1 and not fit.slopes[0] > 1e-12:
            yield f"Warning: the slope of '{model}' is not positive, so it has no noise or thresholds."
        if edges := [name for name, ends in freed.get(model, {}).items() if np.isclose(ends[1:], BOUNDS[name]).any()]:
            yield (
                f"Warning: in '{model}', the interval of {' and '.join(edges)} reaches a bound, so the data do not "
                "pin it down."
            )
    if not tells_apart:
        yield (
            "Warning: no problem is switched, recombined or withheld, so this design can hardly tell the two "
            "accounts apart."
        )
    if not np.isnan(summary["correlation"]):
        yield f"The two signals correlate at {summary['correlation']:.2f} over the scored trials."


def _layers(x: Any, columns: Any, *, joined: bool) -> list[Layer]:
    shown = [(named(model), 100 * np.array(columns[model])) for model in ("familiarity", "answer")]
    models = [Line(name, x, own) if joined else Scatter(name, x, own) for name, own in shown]
    return [Scatter("Observed", x, *with_interval(columns, "observed", 100)), *models]


_SHARE = Axis("Chosen for retrieval", "%", low=0, high=100)


def _kind_chart(table: Table) -> Chart:
    columns = {name: own[:20] for name, own in table.columns.items()}
    layers, caption = (
        _layers(columns["kind"], columns, joined=False),
        "With 95% intervals, which take trials as independent.",
    )
    return Chart(
        "kinds", "People and models, by kind of problem", Axis("Kind"), _SHARE, layers, horizontal=True, caption=caption
    )


def _feeling_chart(feeling: Array, chose: Array, fits: dict[str, Probit]) -> Chart:
    group = np.unique(np.searchsorted(np.quantile(feeling, np.arange(1, 10) / 10), feeling), return_inverse=True)[1]
    columns = Table.from_rows(
        "tenths", _by_group("x", list(np.bincount(group, feeling) / np.bincount(group)), group, chose, fits)
    ).columns
    layers, caption = _layers(columns["x"], columns, joined=True), "Each point is about a tenth of the trials."
    return Chart(
        "feeling",
        "Choices against familiarity",
        Axis("SAC's feeling of knowing", "activation"),
        _SHARE,
        layers,
        caption=caption,
    )
