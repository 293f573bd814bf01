"""`check`: the data's statistics against simulations from each person's posterior."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.errors import InputError, counted
from workbench.inference.family.base import FileExperiment, pulse
from workbench.inference.fitting import fit_person
from workbench.inference.parameters import Floats, natural
from workbench.inference.simulation import simulated
from workbench.inference.statistics import binned, course_bins, statistics
from workbench.inference.trials import Trials
from workbench.intervals import Z95, bounded
from workbench.plugins.charts import Axis, Band, Chart, Layer, Line, Scatter
from workbench.plugins.contract import Context, Submission, Values
from workbench.plugins.results import Result, Table
from workbench.reading import listed

_REPLICATES = 199
_FEW_VALUES = 10
_LEVEL = 0.05


@dataclass
class _Means:
    """Over people, of arrays whose first axis holds the data and then each replicate."""

    sums: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=dict)

    def add(self, arrays: Mapping[str, Floats]) -> None:
        for name, values in arrays.items():
            known = np.isfinite(values) & np.isfinite(values[0])
            self.sums[name] = self.sums.get(name, 0) + np.where(known, values, 0)
            self.counts[name] = self.counts.get(name, 0) + known

    def __getitem__(self, name: str) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.sums[name] / self.counts[name])


class CheckExperiment(FileExperiment):
    command, title = "check", "Check the models against the data"
    about = "Simulates each participant from their own fit, and shows which features of the data a model misses."

    def resolve(self, submission: Submission[Any]) -> Values:
        inputs = super().resolve(submission)
        trials = Trials(**inputs["trials"])
        if absent := [name for name in self.first._planned if name not in trials.columns]:
            raise InputError(
                f"{submission.files['file'].name} lacks {listed(absent)}, without which it cannot be simulated. "
                f"Name the file's own column, as in --columns {absent[0]}=NAME."
            )
        continuous = [name for name in self.first.observed if len(np.unique(trials.columns[name])) > _FEW_VALUES]
        return {**inputs, "continuous": continuous, "longest": trials.positions().max() + 1}

    def compute(self, context: Context[Any], chunk: Values) -> Values:
        params, at, piece = context.params, chunk["participant"], {}
        person, (width, centres) = Trials(**context.inputs["trials"]).of(at), course_bins(context.inputs["longest"])
        for done, model in enumerate(self.chosen(params)):
            rng, alive, seen = context.rng(at), pulse(context, done / len(params.models)), person.seen_by(model)
            drawn = fit_person(model, person, rng, params.thorough, alive)[1].sample.resampled(_REPLICATES, rng)
            values = natural([slot.parameter for slot in model._slots(person.conditions).values()], drawn)
            # In the file's own rows, so that a missed trial is a gap in the data and in every replicate alike.
            scored, missed = ~person.missed(model), seen.missed(model)
            copies = {name: np.full((1 + _REPLICATES, len(person)), np.nan) for name in model.observed}
            for copy in range(1 + _REPLICATES):
                made = simulated(model, values[copy - 1], seen, rng) if copy else seen
                for name, own in copies.items():
                    own[copy, scored] = made.columns[name][~missed]
                alive()
            piece[model.name] = {
                "statistics": statistics(model, person, copies, context.inputs["continuous"]),
                "courses": {
                    name: binned(own, person.positions() // width, len(centres)) for name, own in copies.items()
                },
            }
        return piece

    def report(self, context: Context[Any], pieces: Iterator[Values]) -> Result:
        models, people = context.params.models, len(context.inputs["trials"]["participants"])
        means, outside, courses = ({name: _Means() for name in models} for _ in range(3))
        for piece in pieces:
            for name in models:
                own = piece[name]["statistics"]
                means[name].add(own)
                outside[name].add({key: np.array([_is_outside(values)]) for key, values in own.items()})
                courses[name].add(piece[name]["courses"])
        rows = [row for name in models for row in _checks(name, means[name], outside[name])]
        missed = {
            name: [row for row in rows if row["model"] == name and row["p_adjusted"] <= _LEVEL] for name in models
        }
        caption = (
            "Means over people, beside the 95% range of simulated studies. 'With' is a correlation. p_adjusted allows "
            "for all of a model's statistics. people_outside counts those outside their own 95% range."
        )
        brief = ["model", "statistic", "observed", "predicted", "z", "p_adjusted"]
        centres = course_bins(context.inputs["longest"])[1]
        return Result(
            _headline(missed, len(rows) // len(models), people),
            summary={"participants": people} | {f"missed_by_{name}": len(own) for name, own in missed.items()},
            tables=[
                Table.from_rows("checks", sorted(rows, key=lambda row: -abs(row["z"])), caption=caption, brief=brief)
            ],
            charts=[
                _misfit_chart(rows, models),
                *(
                    _course_chart(courses, name, self.first.units.get(name, ""), number, centres)
                    for number, name in enumerate(self.first.observed, 1)
                ),
            ],
            notes=[
                *self.unchecked(context.params),
                "The models were fitted to these same trials, so a check is lenient: a pass does not prove a model.",
            ],
        )


def _is_outside(values: Floats) -> float:
    return float(min((values[1:] <= values[0]).mean(), (values[1:] >= values[0]).mean()) < _LEVEL / 2)


def _checks(model: str, means: _Means, outside: _Means) -> Iterator[dict[str, Any]]:
    names = [name for name in means.sums if np.isfinite(means[name]).all()]
    if not names:
        return
    values = np.array([means[name] for name in names])
    centre, spread = values[:, 1:].mean(axis=1), values[:, 1:].std(axis=1, ddof=1)
    scores = (values - centre[:, None]) / np.maximum(spread, 1e-9 * (1 + abs(centre)))[:, None]
    largest = abs(scores[:, 1:]).max(axis=0)  # of each replicate (Westfall and Young, 1993)
    for name, own, score in zip(names, values, scores, strict=True):
        yield (
            {"model": model, "statistic": name, "observed": own[0]}
            | bounded("predicted", own[1:].mean(), *np.quantile(own[1:], [0.025, 0.975]))
            | {"z": score[0], "p": (abs(score) >= abs(score[0])).mean()}
            | {"p_adjusted": (1 + (largest >= abs(score[0])).sum()) / len(own)}
            | {"people_outside": int(outside.sums[name][0])}
        )


def _headline(missed: Mapping[str, Sequence[Mapping[str, Any]]], count: int, people: int) -> str:
    passed = [name for name, rows in missed.items() if not rows]
    sentences = []
    if passed:
        verb = "reproduces" if len(passed) == 1 else "reproduce"
        sentences.append(f"{' and '.join(passed)} {verb} all {count} statistics of {counted(people, 'participant')}.")
    if failed := sorted((name for name in missed if name not in passed), key=lambda name: len(missed[name])):
        worst = max(missed[failed[0]], key=lambda row: abs(row["z"]))
        sentences.append(
            f"{failed[0]} misses {len(missed[failed[0]])} of {count} statistics, most of all '{worst['statistic']}': "
            f"{worst['observed']:.3g} against {worst['predicted']:.3g} predicted"
            + "".join(f", and {name} misses {len(missed[name])}" for name in failed[1:])
            + "."
        )
    return " ".join(sentences)


def _misfit_chart(rows: Sequence[Mapping[str, Any]], models: Sequence[str]) -> Chart:
    names = list(dict.fromkeys(row["statistic"] for row in rows))
    scores = {(row["model"], row["statistic"]): row["z"] for row in rows}
    layers: list[Layer] = [Scatter(model, names, [scores.get((model, name)) for name in names]) for model in models]
    layers += [Line("95% range", names, [end] * len(names), dashed=True, colour="grey") for end in (-Z95, Z95)]
    axes = Axis("Statistic"), Axis("Data less prediction", "SD of simulated studies")
    return Chart("misfit", "What each model misses", *axes, layers, True, wide=True)


def _course_chart(courses: Mapping[str, _Means], name: str, unit: str, number: int, centres: Floats) -> Chart:
    layers: list[Layer] = []
    for model, means in courses.items():
        middle, low, high = np.quantile(means[name][1:], [0.5, 0.025, 0.975], axis=0)
        layers += [Band(model, centres, low, high), Line(model, centres, middle)]
    layers.append(Scatter("Data", centres, means[name][0], colour="grey"))
    axes = Axis("Trial", whole=True), Axis(f"Mean {name}", unit)
    return Chart(
        f"course-{number}", f"The course of {name}", *axes, layers, caption="Bands hold 95% of simulated studies."
    )
