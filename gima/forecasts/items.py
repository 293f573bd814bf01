"""A forecast from the item model: the limit, who reaches each question, and what a limit costs in points."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gima.calibration.scoring import MEASURED_PEOPLE
from gima.forecasts.examinees import Examinees
from gima.forecasts.limits import ASKED, Finishing, Forecast, slowest_first, with_measured
from gima.forecasts.wording import clock, percent
from gima.simulation.tables import statement_columns
from gima.simulation.trends import Floats
from workbench import Table, Values, counted
from workbench.intervals import bounded, t_margin

Scale = tuple[Callable[[Any], Any], Callable[[Any], Any]]  # to where errors are about normal, and back
_TIME: Scale = np.log, np.exp
_SHARE: Scale = lambda share: np.arcsin(np.sqrt(share)), lambda angle: np.sin(angle.clip(0, np.pi / 2)) ** 2
_POINTS: Scale = lambda points: np.sqrt(points.clip(0)), lambda root: root.clip(0) ** 2
_PACING_SHOWS = 100  # people


class ItemForecast(Forecast):
    def __init__(self, examinees: Examinees, pieces: Iterable[Values], notes: Iterable[str] = ()) -> None:
        self._matching_notes = list(notes)
        self._examinees, self._exam, self._calibration = examinees, examinees.exam, examinees.exam.calibration
        self._limit_s, self._share = examinees.limit_s, examinees.share
        outcomes = [outcome for piece in pieces for outcome in piece["outcomes"]]
        self._outcomes = {
            name: np.array([own[name] for own in outcomes]) for name in outcomes[0]
        }  # the fitted one first
        seconds, within = (
            self._interval(self._outcomes["seconds"], _TIME),
            self._interval(self._outcomes["within"], _SHARE),
        )
        models = [
            Finishing("model", level, seconds[:, at], within[:, at] if self._limit_s else None)
            for at, level in enumerate(examinees.preparation)
        ]
        self._finishing = with_measured(examinees.measured_totals, models, self._share, self._limit_s)
        self._limit = self._limit_s or float(self._finishing[0].seconds[0, ASKED])
        self._about = {"subjects": examinees.subjects, "statements": len(self._exam.known), "calibrated": True}
        self._about |= {"new_statements": int((~self._exam.measured).sum())}
        if self._calibration._answers:
            row = min(self._scores.rows(), key=lambda row: abs(row["limit_s"] - self._limit))
            self._about |= {name: own for name, own in row.items() if name.startswith(("mean_score", "points_lost"))}

    def _interval(self, values: Floats, scale: Scale) -> Floats:
        """[estimate | low | high, ...], from the spread of the resamples."""
        people, kept = self._calibration._model.people, len(self._calibration._pilot.participants)
        # The Bayesian bootstrap understates a variance by the first factor. The second is for a pilot kept in part.
        error = scale[0](values[1:]).std(axis=0, ddof=1) * np.sqrt((kept + 1) / (kept - 1) * kept / people)
        margin, centre = t_margin(error, min(kept, len(values) - 1) - 1), scale[0](values[0])
        low, high = scale[1](centre - margin), scale[1](centre + margin)
        return np.array([values[0], np.minimum(low, values[0]), np.maximum(high, values[0])])

    def _second_sentence(self) -> str:
        about, people = self._about, self._calibration._model.people
        if self._limit_s:
            cost = about.get("points_lost")
            return f"Of such people, {self._within_limit()}" + (
                "."
                if cost is None
                else f", which costs {cost:.{1 + (cost < 1)}f} of {about['statements']:,} points on average."
            )
        new = f", and {counted(about['new_statements'], 'question')} that none of them took" * bool(
            about["new_statements"]
        )
        return f"This rests on a pilot of {people:,} people{new}."

    def _notes(self) -> Iterator[str]:
        calibration, model, levels = self._calibration, self._calibration._model, self._examinees.preparation
        yield from self._matching_notes
        if calibration._scope["speeded"]:
            yield (
                "Warning: the pilot's exam was speeded. These are the times that people took under its limit, "
                "and they may need longer."
            )
        yield from (f"Warning: {note}" if levels[-1] else note for note in self._exam.practice_caution(levels[-1] + 1))
        if unfinished := self._examinees.unfinished:
            yield (
                f"The limit is the model's, since {percent(unfinished)} of the pilot did not finish, and the totals "
                "of the others would make it too short."
            )
        else:
            yield from self._method_notes(len(self._examinees.measured_totals))
        if self._finishing[0].method == "model" and model.people < _PACING_SHOWS and not (model.pacing or model.cap):
            yield (
                "If the pilot had a time limit, people may have paced themselves to it, which so few cannot show. "
                "The model's limit can then be a fifth too long, and its interval does not allow for that."
            )
        if model.people < MEASURED_PEOPLE:
            yield (
                "A pilot this small can miss how its slowest people differ, so on real exams its intervals are "
                "too narrow."
            )
        if model.cap:
            yield f"Each question is cut off at {clock(model.cap)}, as in the pilot."
        if self._exam.shuffled:
            yield "The pilot's items came in different orders. Here they are reached in the order of their numbers."
        elif model.practice:
            yield "Times depend on a question's place, and the questions are taken in the order of their numbers."
        yield (
            f"Who reaches each question is for a limit of {clock(self._limit)}. That"
            + " and the scores, at one point a question," * bool(calibration._answers)
            + f" assume{'s' * (not calibration._answers)} that people go in order, and that nobody hurries, "
            "skips or guesses."
        )
        yield (
            "Intervals are for people like those in the pilot. Add time for instructions, breaks and special "
            "arrangements."
        )

    @cached_property
    def _tables(self) -> dict[str, Table]:
        tables = self._time_limits, self._questions, self._scores, self._finishing_times
        return {table.name: table for table in tables}

    @cached_property
    def _questions(self) -> Table:
        exam, outcomes = self._exam, self._outcomes
        columns = statement_columns(exam.paper, exam.lengths, coded=True) | {"measured": exam.measured}
        columns |= bounded("median_s", *self._interval(outcomes["median_s"], _TIME))
        columns |= bounded("mean_s", *self._interval(outcomes["mean_s"][:, 0], _TIME))
        later = zip(self._examinees.preparation[1:], outcomes["mean_s"][0, 1:], strict=True)
        columns |= {f"mean_s_after_{level}": own for level, own in later}
        columns |= bounded("share_reaching", *self._interval(outcomes["reaching"], _SHARE))
        return Table(
            "questions",
            slowest_first(columns),
            caption="The questions, slowest first. measured says whether the pilot took one. "
            f"share_reaching is the share who begin it within {clock(self._limit)}.",
        )

    @cached_property
    def _scores(self) -> Table:
        outcomes = self._outcomes
        scores = outcomes["score"] if self._calibration._answers else np.full_like(outcomes["score"], np.nan)
        columns = {"limit_s": outcomes["limits"][0]}
        columns |= bounded("share_finishing", *self._interval(outcomes["finishing"], _SHARE))
        columns |= bounded("mean_score", *self._interval(scores[:, :-1], _POINTS))
        columns |= bounded("points_lost", *self._interval(scores[:, -1:] - scores[:, :-1], _POINTS))
        free = (
            f" With no limit the mean score is {scores[0, -1]:.2f}."
            if self._calibration._answers
            else " The pilot had no answers."
        )
        return Table("scores", columns, caption=f"What each limit costs, by the model, with 95% intervals.{free}")
