"""`fit` and `compare`: each model's fit to each person, and what those say about the group."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workbench.errors import InputError, counted
from workbench.inference.engines.comparison import compare_models
from workbench.inference.family.base import FileExperiment, pulse
from workbench.inference.family.options import Fields, model_choice
from workbench.inference.fitting import COLUMNS, COLUMNS_OF_DIAGNOSTICS, fit_person
from workbench.inference.model import Model, Slot
from workbench.inference.parameters import Floats, Positive
from workbench.inference.reports.effects import Effects
from workbench.inference.reports.frequencies import comparison_headline, comparison_summary, frequencies_chart
from workbench.inference.reports.group import averaged, column, estimates_charts, pooled
from workbench.inference.reports.trust import fit_warnings, people_of
from workbench.inference.trials import Trials
from workbench.intervals import ENDS
from workbench.plugins.charts import Axis, Chart, Line, Scatter
from workbench.plugins.contract import Context, NextStep, Submission, Values
from workbench.plugins.parameters import ColumnName
from workbench.plugins.results import Result, Table

Row = Mapping[str, Any]

_POOLED_DRAWS = 1_000
_FEWEST_POOLED, _MOST_POOLED = 5, 2_000
_BEYOND_PRIOR = 3.5  # SDs
_NAMED_IN_HEADLINE = 4


class CompareExperiment(FileExperiment):
    command, title = "compare", "Compare the models"
    about = "Fits each model to each participant, and estimates how common each model is among people."

    def compute(self, context: Context[Any], chunk: Values) -> Values:
        params, at, rows, draws = context.params, chunk["participant"], [], []
        person, models = Trials(**context.inputs["trials"]).of(at), self.chosen(params)
        for done, model in enumerate(models):
            rng = context.rng(at)
            row, found = fit_person(model, person, rng, params.thorough, pulse(context, done / len(models)))
            rows.append(row)
            if getattr(params, "pool", False):
                draws.append(found.sample.resampled(_POOLED_DRAWS, rng))
        return {"fits": rows, "draws": draws}

    def report(self, context: Context[Any], pieces: Iterator[Values]) -> Result:
        fits = [piece["fits"] for piece in pieces]
        table, models = _comparison(fits), self.chosen(context.params)
        summary = {"participants": len(fits)} | comparison_summary(table)
        best = context.params.models.index(summary["best_model"])
        brief = ["model", "frequency", "protected_exceedance", "best_for", "log_evidence", "bic"]
        caption = "Evidence, likelihood, AIC and BIC are sums over people."
        notes = self.warnings(context, fits, models[best])
        if len(models) > 1 and (plain := table["model"][table["bic"].argmin()]) != summary["best_model"]:
            notes.append(f"By BIC summed over everyone, {plain} is best instead.")
        return Result(
            comparison_headline(table, len(fits)),
            summary=summary,
            tables=[Table("comparison", table, brief=brief, caption=caption), _fits_table("fits", fits, _OWN)],
            charts=[frequencies_chart(table, {"By evidence": "frequency"}), *_evidence_charts(fits, best)],
            notes=notes,
        )

    def warnings(self, context: Context[Any], fits: Sequence[Sequence[Row]], shown: Model) -> list[str]:
        params, conditions = context.params, context.inputs["trials"]["conditions"]
        rows, evidence = [row for own in fits for row in own], ("log_evidence", "log_evidence_laplace")
        notes = [
            *self.unchecked(params),
            *fit_warnings(rows, shown.name, shown._slots(conditions), evidence, params.thorough),
        ]
        for model in self.chosen(params):
            own = [row for row in rows if row["model"] == model.name]
            for label, (_, _, parameter) in model._slots(conditions).items():
                far = parameter.unbounded(column(own, label)) ** 2 > _BEYOND_PRIOR**2 * parameter.variance
                if far.any():
                    notes.append(
                        f"Warning: {model.name}'s {label} lies far outside its typical {parameter.typical[0]:.3g} to "
                        f"{parameter.typical[1]:.3g} for {people_of(own[at] for at in np.flatnonzero(far))}. Check "
                        "the data's units, or widen the prior, which pulls on these estimates and lowers the evidence."
                    )
        return notes

    def next_steps(self, params: Any, summary: Values) -> Sequence[NextStep]:
        check = f"{self.name.partition('.')[0]}.check"
        return [NextStep("Check the fit against the data", check, carries="all")]


class FitExperiment(CompareExperiment):
    command, title = "fit", "Fit the models"
    about = "Estimates each participant's parameters with intervals, and tests them against conditions and groups."

    def fields(self, models: Sequence[Model]) -> Fields:
        shown = "The model behind the headline, charts and tests. By default, the most frequent"
        return super().fields(models) | {
            "model": (model_choice(models) | None, Field(None, description=shown)),
            "pool": (bool, Field(False, description="Shrink each person's estimates toward the group's")),
            "group": (
                Annotated[str | None, ColumnName()],
                Field(None, description="A column that puts participants in groups"),
            ),
            "covariate": (
                Annotated[list[str], ColumnName()],
                Field([], description="Columns with a number for each participant"),
            ),
        }

    def resolve(self, submission: Submission[Any]) -> Values:
        params = submission.params
        if params.model and params.model not in params.models:
            raise InputError(f"--model {params.model} must be one of --models.")
        inputs = super().resolve(submission)
        if params.pool and not _FEWEST_POOLED <= (people := len(inputs["trials"]["participants"])) <= _MOST_POOLED:
            raise InputError(f"--pool needs from {_FEWEST_POOLED} to {_MOST_POOLED:,} participants, not {people:,}.")
        return inputs

    def report(self, context: Context[Any], pieces: Iterator[Values]) -> Result:
        params, conditions, parts = context.params, context.inputs["trials"]["conditions"], list(pieces)
        fits, models = [part["fits"] for part in parts], self.chosen(params)
        table = _comparison(fits)
        # A model with nothing to estimate has nothing to show.
        at = max(range(len(models)), key=lambda at: (bool(models[at]._free), table["frequency"][at]))
        at = params.models.index(params.model) if params.model else at
        shown, slots, own = models[at], models[at]._slots(conditions), [rows[at] for rows in fits]
        notes = self.warnings(context, fits, shown)
        group, final = self._across_people(context, parts, notes)
        effects = Effects([_fits_table("fits", final, _POOLED if params.pool else _OWN, slots)])
        effects.tables += [Table.from_rows("group", group, caption=_GROUP)]
        effects.tables += [_fits_table("own_fits", fits, _OWN)] * params.pool
        effects.charts += estimates_charts(shown.name, slots, [rows[at] for rows in final], group)
        measures, changes = _measures(slots, own)
        if changes:
            effects.add_changes(changes)
        if measures:
            effects.add_tests(measures | changes, **context.inputs["groups"])
        best = comparison_summary(table)["best_model"]
        if len(models) > 1:
            notes.append(f"The headline, charts and tests use {shown.name}. --model chooses another.")
        summary = {"participants": len(fits), "best_model": best, "analysed_model": shown.name}
        for row in (row for row in group if row["model"] == shown.name):
            label = row["parameter"]
            summary |= {label + end: own[0][label + end] if len(fits) == 1 else row["centre" + end] for end in ENDS}
        return Result(
            _headline(summary, slots, table),
            summary=summary,
            tables=effects.tables,
            charts=effects.charts,
            notes=[*notes, *effects.notes],
        )

    def _across_people(
        self, context: Context[Any], parts: Sequence[Values], notes: list[str]
    ) -> tuple[list[Row], list[Sequence[Row]]]:
        """The `group` table's rows, and the fits as [participant, model], which --pool changes."""
        group: list[Row] = []
        final, models = [], self.chosen(context.params)
        for at, model in enumerate(models):
            slots, rows = model._slots(context.inputs["trials"]["conditions"]), [part["fits"][at] for part in parts]
            if context.params.pool and slots:
                draws = np.array([part["draws"][at] for part in parts])
                found = pooled(model.name, slots, rows, draws, context.rng(), pulse(context, at / len(models)))
                group, rows = group + found["group"], found["fits"]
                notes += found["notes"]
            else:
                group += averaged(model.name, slots, rows)
            final.append(rows)
        if context.params.pool:
            notes.append("Evidence and tests use each person's own fit, since pooled values are not independent.")
        return group, list(zip(*final, strict=True))


_OWN = "Posterior modes, with 95% intervals. The likelihood, AIC and BIC are at the mode."
_POOLED = "Pooled medians, with 95% intervals. The other columns are those of each person's own fit."
_GROUP = "Each parameter's centre, with its 95% interval, and its SD between people on the unbounded scale."


def _fits_table(
    name: str, fits: Sequence[Sequence[Row]], caption: str, brief: Mapping[str, Slot] | None = None
) -> Table:
    rows, last = [row for own in fits for row in own], [*COLUMNS[2:], *COLUMNS_OF_DIAGNOSTICS]
    columns = Table.from_rows(name, rows).columns
    ordered = {key: columns[key] for key in [*(key for key in columns if key not in last), *last]}
    return Table(name, ordered, caption=caption, brief=["participant", "model", *list(brief or ())[:4], "log_evidence"])


def _comparison(fits: Sequence[Sequence[Row]]) -> dict[str, Any]:
    grids = {
        name: np.array([column(rows, name) for rows in fits])
        for name in ("log_likelihood", "log_evidence", "aic", "bic")
    }
    table = {"model": [row["model"] for row in fits[0]], **compare_models(grids["log_evidence"])}
    return table | {name: grid.sum(axis=0) for name, grid in grids.items()}


def _measures(slots: Mapping[str, Slot], rows: Sequence[Row]) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """What is tested: each parameter, and its change from the first condition. A positive one is taken as its log."""
    measures, changes, first = {}, {}, ""
    for label, slot in slots.items():
        log = isinstance(slot.parameter, Positive)
        name = "log_" * log + label
        measures[name] = np.log(column(rows, label)) if log else column(rows, label)
        if slot.condition > 0:
            changes[f"{name} - {first}"] = measures[name] - measures[first]
        else:
            first = name
    return measures, changes


def _headline(summary: Row, slots: Mapping[str, Slot], table: Mapping[str, Any]) -> str:
    people, shown, models = counted(summary["participants"], "participant"), summary["analysed_model"], table["model"]
    values: list[str] = []
    for label, slot in list(slots.items())[:_NAMED_IN_HEADLINE]:
        value, low, high = (summary[label + end] for end in ENDS)
        interval = f" ({'' if values else '95% interval '}{low:.3g} to {high:.3g})" * bool(np.isfinite(low))
        values.append(f"{label} {value:.3g}{f' {slot.parameter.unit}' * bool(slot.parameter.unit)}{interval}")
    text = f"In {people}, {shown} has {', '.join(values) or 'no free parameters'}."
    if len(models) > 1:
        best = summary["best_model"]
        text += (
            f" Of {len(models)} models, {best} has the highest evidence for {table['best_for'][models.index(best)]}."
        )
    return text


def _evidence_charts(fits: Sequence[Sequence[Row]], best: int) -> Iterator[Chart]:
    evidence, ranks = np.array([column(rows, "log_evidence") for rows in fits]), np.arange(1, len(fits) + 1)
    names = [row["model"] for row in fits[0]]
    if len(names) > 1:
        leads = evidence[:, [best]] - evidence
        order = np.argsort(np.delete(leads, best, axis=1).min(axis=1))
        layers = [Scatter(f"Over {name}", ranks, leads[order, at]) for at, name in enumerate(names) if at != best]
        level = Line("No lead", [0.5, len(fits) + 0.5], [0, 0], dashed=True, colour="grey")
        axes = Axis("Participant", "rank", whole=True), Axis("Log Bayes factor", "nats")
        yield Chart("evidence", f"The lead of {names[best]} in each person", *axes, [*layers, level])
