"""What a fit of the item model says."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.items import tables
from gima.calibration.items.calibration import MAX_KEPT_TRIALS, ItemCalibration
from gima.calibration.items.fitting import ItemFitting
from gima.calibration.items.flags import ADVICE, Flag, flag_items
from gima.calibration.items.screening import GUESSER_SHARE
from gima.calibration.items.speededness import Speededness
from gima.calibration.items.times import CAP, PRACTICE, Fitted
from gima.calibration.responses import ratio
from gima.calibration.scoring import MEASURED_PEOPLE
from gima.forecasts.wording import clock, joined
from gima.results import Outcome
from workbench import Table, counted, plain
from workbench.compute import stream
from workbench.intervals import ENDS, bounded
from workbench.reading import listed


class ItemsFit(Outcome):
    """The item report, and its calibration. Made by `calibrate`, with the item model."""

    def __init__(self, fitting: ItemFitting, warnings: Sequence[str] = ()) -> None:
        self._fitting, self._responses, self._warnings = fitting, fitting.responses, warnings
        self._speededness = Speededness(fitting.screening, fitting.standard.model)
        self._items = tables.item_columns(fitting)
        self._flags: list[list[Flag]] = flag_items(self._items)

    @cached_property
    def calibration(self) -> ItemCalibration:
        fitting, responses = self._fitting, self._responses
        people = fitting.times.sizes > 0
        order = stream(0).permutation(np.flatnonzero(people))
        people[order[3:][np.diff(responses.bounds)[order].cumsum()[3:] > MAX_KEPT_TRIALS]] = False
        refined, fit = fitting.refined, fitting.answer_fit
        scope = {
            "speeded": self._speededness.speeded,
            "trials": responses.position[responses.timed].max(),
            "parameters": list(self._tables["parameters"].rows()),
        }
        return ItemCalibration(
            Fitted(refined.model, refined.speed[people], refined.doubt[people]),
            fitting.refinements,
            fitting.counts,
            {"a": fit.a, "d": fit.d, "rho": fit.rho[0]} if fit else None,
            responses.of(people).unnamed(),
            fitting.screening.trials[people[responses.person]],
            plain(scope),
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        fitting, screening = self._fitting, self._fitting.screening
        summary = {
            "model": "items",
            "participants": fitting.standard.model.people,
            "items": len(self._responses.items),
            "trials": len(fitting.times.logs),
            "rapid_guesses": screening.rapid.sum(),
            "rapid_guessers": screening.guessers.sum(),
            "speeded": self._speededness.speeded,
            "cap_s": fitting.times.cap,
        }
        summary |= {f"{name.replace(' ', '_')}_items": self._flag_counts[name] for name in ADVICE}
        for row in self._tables["parameters"].rows():
            summary |= bounded(row["parameter"], row["estimate"], row["low"], row["high"])
        for name in ("item_error", "within_95"):
            summary |= bounded(f"held_out_{name}", *(fitting.held_out[0][name + end] for end in ENDS))
        summary |= bounded("held_out_log_likelihood", *fitting.held_out_likelihoods["refined"])
        return dict(plain(summary | bounded("gain_over_lognormal", *fitting.held_out_likelihoods["gain"])))

    @cached_property
    def _flag_counts(self) -> Counter[str]:
        return Counter(flag.flag for own in self._flags for flag in own)

    @property
    def headline(self) -> str:
        summary = self.summary
        findings = joined([sign.finding for sign in self._speededness.signs if sign.found])
        speeded = {
            True: f"The exam is speeded ({findings})",
            False: "The exam shows no sign of being speeded",
            None: "The pilot is too small to tell whether the exam is speeded",
        }[summary["speeded"]]
        checks = [
            phrase.format(summary[name])
            for name, phrase in (
                ("held_out_within_95", "the 95% time limit held {:.0%}"),
                ("held_out_item_error", "item times were {:.0%} out"),
            )
            if summary[name] is not None
        ]
        return (
            f"{speeded}, and {self._of_items}. "
            f"When {(self._fitting.folds >= 0).sum():,} people were held out in turn, {joined(checks)}."
        )

    @property
    def _of_items(self) -> str:
        fit, count, flagged = self._fitting.answer_fit, len(self._flags), sum(map(bool, self._flags))
        if fit and not fit.one_ability and self.summary["participants"] >= MEASURED_PEOPLE:
            return f"its {count:,} items measure no one ability"
        if not flagged:
            return f"none of its {counted(count, 'item')} stands out"
        kinds = joined([f"{self._flag_counts[name]:,} {name}" for name in ADVICE if self._flag_counts[name]])
        return f"{flagged:,} of its {count:,} items need{'s' * (flagged == 1)} a look: {kinds}"

    @property
    def notes(self) -> list[str]:
        notes = [*self._warnings, *self._screening_notes(), *self._answer_notes(), *self._model_notes()]
        return sorted(notes, key=lambda note: not note.startswith("Warning:"))

    def _screening_notes(self) -> Iterator[str]:
        screening, responses, times = self._fitting.screening, self._responses, self._fitting.times
        rapid, guessers = int(screening.rapid.sum()), int(screening.guessers.sum())
        found = (
            f"{rapid:,} rapid guess{'es' * (rapid != 1)} (under a tenth of the item's mean time, and under 10 s), and "
            f"{counted(guessers, 'participant')} with over {GUESSER_SHARE:.0%} of them"
        )
        if not rapid:
            yield "No time was rapid enough to count as a guess."
        elif screening.applied:
            many = "Warning: " * bool(screening.guessers.mean() > 0.2)
            yield f"{many}Left out {found}. --no-screen keeps them."
        else:
            yield f"Kept {found}. They lengthen a forecast's limits."
        if times.cap:
            handled = "Forecasts keep that cap" if CAP in self._fitting.refinements else "Forecasts ignore the cap"
            yield (
                f"Times are capped: {times.capped.mean():.0%} stop at {clock(times.cap)}. {handled}, and the items "
                "table takes them as they stand, so it understates the slowest items."
            )
        if untimed := [
            code for code, count in zip(responses.items.codes, self._fitting.counts, strict=True) if not count
        ]:
            yield (
                f"No time was fitted for {listed(untimed[:5])}, so a forecast treats "
                f"{counted(len(untimed), 'item')} as new."
            )

    def _answer_notes(self) -> Iterator[str]:
        fit, summary, responses = self._fitting.answer_fit, self.summary, self._responses
        if fit is None:
            why = "Every answer has the same mark" if len(self._fitting.answers.right) else "No answers were read"
            yield f"{why}, so there are no difficulties, discriminations or abilities."
            return
        if not fit.one_ability:
            few = summary["participants"] < MEASURED_PEOPLE
            cause = "chance among so few people" if few else "a habit of answering, such as a liking for 'true'"
            yield (
                f"Warning: {summary['misleading_items']:,} of {counted(summary['items'], 'item')} discriminate "
                "negatively, so the items measure no one ability, and no abilities are given. That can come of "
                f"{cause}, "
                "and need not mean that those items are bad."
            )
        elif summary["rho_low"] > 0 or summary["rho_high"] < 0:
            yield (
                f"Abler people were {'faster' if summary['rho'] > 0 else 'slower'}: ability and speed correlate at "
                f"{summary['rho']:+.2f} ({summary['rho_low']:+.2f} to {summary['rho_high']:+.2f})."
            )
        if summary["participants"] < 100:
            yield (
                "With under 100 people, discriminations lean on their prior of 1, and a misleading item may be missed."
            )
        answered, rapid = ~np.isnan(responses.correct), self._fitting.screening.rapid
        if (guessed := rapid & answered).sum() >= 10:
            others = ratio(
                responses.by_item(responses.correct, answered & ~rapid), responses.by_item(answered & ~rapid)
            )
            yield (
                f"Rapid answers were right {responses.correct[guessed].mean():.0%} of the time, against "
                f"{np.nan_to_num(others)[responses.item[guessed]].mean():.0%} for others on the same items."
            )

    def _model_notes(self) -> Iterator[str]:
        fitting, summary = self._fitting, self.summary
        if fitting.refinements:
            yield (
                f"Forecasts use the {tables.model_name(fitting.refinements)}, which gained "
                f"{summary['gain_over_lognormal']:.3f} nats a trial on the same held-out people who chose it. "
                "The tables of items and participants are the plain lognormal's, and --no-refine forecasts from that."
            )
        if PRACTICE in fitting.refinements:
            change = 2 ** summary["practice"] - 1
            yield (
                f"Times {'fall' if change < 0 else 'rise'} by {abs(change):.0%} each time that the trials so "
                "far double."
            )
        model, measured, cycles = fitting.held_out
        if cycles["item_error_high"] < model["item_error_low"]:
            yield "The cycle model predicted item times better here. --model cycles uses it."
        if (
            model["people"] >= MEASURED_PEOPLE
            and abs(model["limit_ratio"] - 1) > abs(measured["limit_ratio"] - 1) + 0.05
        ):
            yield (
                f"Plain quantiles set the better 95% limit: {measured['limit_ratio']:.2f} times the true one, against "
                f"the model's {model['limit_ratio']:.2f}. A forecast leads with them where it can."
            )
        if self._responses.cut_short:
            yield (
                f"{np.mean(~self._responses.reached):.0%} of people stopped before the end. A forecast works out their "
                "missing times from their speed, but the held-out check can judge only the items that they reached."
            )
        if model["within_95_high"] < 0.95:
            yield f"Warning: the model's 95% limit held only {model['within_95']:.0%} of held-out people."
        if summary["participants"] < MEASURED_PEOPLE:
            yield (
                f"With under {MEASURED_PEOPLE} people a limit is rough, and so is this check of it. Mind a "
                "forecast's interval."
            )

    @cached_property
    def _tables(self) -> dict[str, Table]:
        fitting = self._fitting
        made = (
            tables.items_table(self._items, self._flags, answered=bool(fitting.answer_fit)),
            tables.report_table(self._items, self._flags),
            tables.speededness_table(self._speededness),
            tables.held_out_table(fitting),
            tables.refinements_table(fitting),
            tables.parameters_table(fitting),
            tables.participants_table(fitting),
        )
        return {table.name: table for table in made}
