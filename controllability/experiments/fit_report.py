"""What the fits say about the group."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from controllability.analysis import response_times
from controllability.analysis.behaviour import around_reversals, by_pair, mean_known
from controllability.estimation.fitting import values_of
from controllability.experiments import fit_charts
from controllability.experiments.course_charts import reversal_charts, reversals_table, trace_chart
from controllability.model.learners import LEARNERS
from controllability.model.parameters import PARAMETERS
from controllability.model.task import Codes, Floats, above_chance
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench import InputError, Result, Table, counted
from workbench.inference import (
    CLEAR_LEAD,
    Effects,
    compare_models,
    comparison_headline,
    comparison_summary,
    fit_warnings,
)
from workbench.intervals import ENDS, bounded, mean_interval
from workbench.reading import listed

Row = Mapping[str, Any]

_FEW_PREDICTIONS = 20


class FitReport(Effects):
    """`fits` is [participant, model]."""

    def __init__(
        self, people: list[Trials], fits: list[list[Row]], model: str | None, drop_chance: bool, thorough: bool
    ) -> None:
        super().__init__()
        self.thorough = thorough
        self.people, self.fits, self.models = people, fits, [row["model"] for row in fits[0]]
        self.described = Table.from_rows("participants", map(_describe, people, fits))
        self.guessing = np.array(self.described.columns["at_chance"])
        self.kept = np.flatnonzero(~(self.guessing & drop_chance))
        if not len(self.kept):
            raise InputError("Every participant answers at chance, so --drop-chance leaves nobody.")
        self.comparison = self._compare()
        ranked = [self.models[at] for at in np.argsort(-self.comparison["frequency"], kind="stable")]
        self.model = model or next((name for name in ranked if LEARNERS[name].arbitrates), ranked[0])
        self.own = [rows[self.models.index(self.model)] for rows in fits]
        learner = LEARNERS[self.model]
        self.traces = [trace_of(learner, values_of(row), person) for row, person in zip(self.own, people, strict=True)]

    def result(self, charted: int, groups: Sequence[str], group: Codes, covariates: Mapping[str, Floats]) -> Result:
        brief = ["model", "frequency", "protected_exceedance", "best_for", "log_likelihood", "felt_control_accuracy"]
        self.tables += [
            Table("comparison", self.comparison, brief=brief, caption="Evidence, likelihood, AIC and BIC are sums."),
            Table.from_rows("fits", (row for rows in self.fits for row in rows), caption="Modes, with 95% intervals."),
            self.described,
        ]
        self.charts += fit_charts.comparison_charts(self.comparison)
        self.charts.append(trace_chart(self.people[charted], self.model, self.traces[charted]))
        self._add_cautions()
        self._add_reversals()
        self._add_response_times()
        self._add_tests(groups, group[self.kept], {name: values[self.kept] for name, values in covariates.items()})
        summary = {"participants": len(self.kept), "at_chance": self.guessing.sum()}
        summary |= comparison_summary(self.comparison) | {"analysed_model": self.model}
        headline = comparison_headline(self.comparison, len(self.kept))
        notes = [*self._on_sampled_evidence(summary), *self.notes]
        return Result(headline, summary=summary, tables=self.tables, charts=self.charts, notes=notes)

    def _column(self, name: str) -> Floats:
        return np.array([[row[name] for row in self.fits[at]] for at in self.kept], float)

    def _compare(self) -> dict[str, Any]:
        table = {"model": self.models, **compare_models(self._column("log_evidence"))}
        sampled = compare_models(self._column("log_evidence_sampled"))
        table |= bounded("frequency_sampled", *(sampled[f"frequency{end}"] for end in ENDS))
        table["protected_exceedance_sampled"] = sampled["protected_exceedance"]
        for name in ("log_likelihood", "log_evidence", "log_evidence_sampled", "aic", "bic"):
            table[name] = self._column(name).sum(axis=0)
        felt = np.clip(mean_interval(self._column("felt_control_accuracy")), 0, 1)
        return table | bounded("felt_control_accuracy", *felt)

    def _on_sampled_evidence(self, summary: Row) -> list[str]:
        other = self.comparison["protected_exceedance_sampled"]
        leader, is_clear = self.models[other.argmax()], summary["protected_exceedance"] >= CLEAR_LEAD
        if len(self.models) > 1 and (leader != summary["best_model"] or (other.max() >= CLEAR_LEAD) != is_clear):
            return [f"Warning: with sampled evidence in place of Laplace's, {leader} leads, at {other.max():.2f}."]
        return []

    def _name(self, flags: Any) -> str:
        names = [person.participants[0] for person, flag in zip(self.people, flags, strict=True) if flag]
        return f"{counted(len(names), 'participant')} ({listed(names)})"

    def _add_cautions(self) -> None:
        self.notes.append(f"Traces, regressions and tests use {self.model}. --model chooses another.")
        if self.guessing.any():
            fate = "left out of the group's results" if len(self.kept) < len(self.people) else "kept: see --drop-chance"
            self.notes.append(f"Warning: {self._name(self.guessing)} answered at chance. They are {fate}.")
        if any(few := [person.answered.sum() < _FEW_PREDICTIONS for person in self.people]):
            self.notes.append(f"Warning: {self._name(few)} made under {_FEW_PREDICTIONS} predictions.")
        rows, evidence = [row for own in self.fits for row in own], ("log_evidence_sampled", "log_evidence")
        self.notes += fit_warnings(rows, self.model, PARAMETERS, evidence, self.thorough)

    def _add_reversals(self) -> None:
        observed = [around_reversals(self.people[at]) for at in self.kept]
        if np.isnan(observed).all():
            self.notes.append("The file shows no change of rule within a run, so reversals are left out.")
            return
        table = reversals_table(
            observed, [around_reversals(self.people[at], self.traces[at].chances) for at in self.kept]
        )
        self.tables.append(table)
        self.charts += reversal_charts(
            table, f"Points are people, with 95% intervals. Lines are the fitted {self.model}."
        )

    def _add_response_times(self) -> None:
        each = [response_times.slopes(self.people[at], self.traces[at]) for at in self.kept]
        if np.isnan(each).all():
            self.notes.append("The file has too few response times (rt), or none, so their regression is left out.")
            return
        table = response_times.slopes_table(each)
        self.tables.append(Table("response_times", table, caption="Change in log time for one SD of each predictor."))
        self.charts.append(fit_charts.response_time_chart(table))

    def _add_tests(self, groups: Sequence[str], group: Codes, covariates: Mapping[str, Floats]) -> None:
        found = {name: [row[name] for row in self.own] for name in (*PARAMETERS, "mean_arbitrator")}
        found |= {name: self.described.columns[name] for name in ("accuracy", "felt_control")}
        measures = {
            "log_slope" if name == "slope" else name: np.log(kept) if name == "slope" else kept
            for name, values in found.items()
            if not np.isnan(kept := np.array(values, float)[self.kept]).all()
        }
        self.add_tests(measures, groups, group, covariates)


def _describe(person: Trials, fits: list[Row]) -> Row:
    answers, best = int(person.answered.sum()), max(fits, key=lambda row: row["log_evidence"])
    right = (person.prediction == person.likely)[person.answered & (person.rule >= 0)]
    # With no rules to judge by, a person is at chance if no model beats guessing.
    skilled = above_chance(int(right.sum()), len(right)) if len(right) else best["log_evidence"] > -answers * np.log(3)
    return {
        "participant": person.participants[0],
        "predictions": answers,
        "missed": np.where(person.predicting, ~person.answered, person.action < 0).sum(),
        "accuracy": mean_known(right.astype(float)),
        "felt_control": mean_known(by_pair(person))[1],
        "at_chance": not skilled,
        "best_model": best["model"],
    }
