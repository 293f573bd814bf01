"""Calibrate the cycle model to response times, and read the outcome."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from gima.calibration.cycles.fitted import PARAMETERS, SEARCHED, Calibration, pulled
from gima.calibration.cycles.holdout import RATES, Prediction, gather, regression
from gima.calibration.cycles.search import Search
from gima.calibration.cycles.times import Times
from gima.model.influence import Influence
from gima.model.simulator import HYPOTHESISED_CYCLE_MS, Simulator
from gima.results import Outcome
from gima.simulation.trends import Floats
from workbench import Table, Values, counted, plain, run_rounds
from workbench.intervals import ENDS, bounded, mean_interval, wilson

GIMA, WORDS_PER_MINUTE, WITH_PRACTICE = "GIMA", "words per minute", "words per minute, with practice"
_CONFOUNDED = 0.6  # a rank correlation between two parameters' draws
_UNDETERMINED = 0.5  # an interval's share of the searched range
_POOR_FIT = 0.01
_KEPT_DRAWS = 100


class TimesFit(Outcome):
    """A fit to response times, its checks and its calibration. Made by `calibrate`, with the cycle model."""

    def __init__(self, search: Search, found: Values) -> None:
        self._search, self._times, self._found = search, search.times, found
        self._draws = dict(zip(PARAMETERS, found["draws"].T, strict=True))

    @cached_property
    def calibration(self) -> Calibration:
        times = self._times
        words = times.lengths[times.timed, 0]
        fitted = (row for row in self._parameters.rows() if row["parameter"] in PARAMETERS)
        scope = {
            "words": [words.min(), words.max()],
            "trials": times.position[times.timed].max(),
            "options": times.lengths[times.timed, 1].any(),
            "fits": self._fit_p >= _POOR_FIT,
            "intervals": {row["parameter"]: [row["low"], row["high"]] for row in fitted},
        }
        return Calibration(self._search.base, self._found["best"], self._found["draws"][:_KEPT_DRAWS], plain(scope))

    @cached_property
    def summary(self) -> dict[str, Any]:
        summary = {"participants": len(self._times.participants), "trials": self._times.timed.sum()}
        for row in self._parameters.rows():
            summary |= bounded(row["parameter"], row["estimate"], row["low"], row["high"])
        own, plain_line = list(self._held_out.rows())[:2]
        summary |= {"misfit": self._found["misfit"], "statistics": self._found["statistics"], "fit_p": self._fit_p}
        summary |= {"held_out_rmse_s": own["rmse_s"], "baseline_rmse_s": plain_line["rmse_s"]}
        summary |= bounded("held_out_coverage", *(own[f"coverage{end}"] for end in ENDS))
        return dict(plain(summary))

    @property
    def headline(self) -> str:
        summary, baseline = self.summary, list(self._held_out.rows())[1]
        low, high = baseline["excess_mse_low"], baseline["excess_mse_high"]
        versus = "better than" if low > 0 else "worse than" if high < 0 else "not clearly different from"
        poor = f"The model does not fit these times (p < {_POOR_FIT}), so it only sums them up: from"
        return (
            f"{poor if self._fit_p < _POOR_FIT else 'From'} {counted(summary['trials'], 'time')} of "
            f"{counted(summary['participants'], 'participant')}, a cycle lasts {summary['cycle_ms']:.0f} ms "
            f"(95% interval {summary['cycle_ms_low']:.0f} to {summary['cycle_ms_high']:.0f}) and the learning rate is "
            f"{summary['probability_addition']:.3f} ({summary['probability_addition_low']:.3f} to "
            f"{summary['probability_addition_high']:.3f}). Its held-out error of "
            f"{summary['held_out_rmse_s']:.2f} s a trial is {versus} a words-per-minute regression's "
            f"{summary['baseline_rmse_s']:.2f} s."
        )

    @property
    def notes(self) -> list[str]:
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        summary = self.summary
        if limits := self._limits:
            yield f"Warning: {limits}"
        yield f"On held-out participants, 95% intervals cover {summary['held_out_coverage']:.0%} of times."
        yield (
            "Mean times fix only products: the cycle duration times the cycles for a word (ms_per_word), and times "
            "those for resolving and clicking together. The rest is read from how times scatter, and holds only if "
            "all of a person's scatter is the model's. Times say nothing of which other IAs fill the cycles, "
            "so those keep the pattern of the starting influence."
        )
        if self._fit_p < _POOR_FIT:
            yield (
                f"At the best fit, {summary['statistics']} statistics have a misfit of {summary['misfit']:,.0f}, where "
                f"about {summary['statistics']} or less is expected. The intervals were widened to match."
            )
        if summary["held_out_coverage_high"] < 0.95:
            yield "The intervals cover too few held-out times, so forecasts from this fit will understate the spread."
        low, high = HYPOTHESISED_CYCLE_MS
        if summary["cycle_ms_high"] < low or summary["cycle_ms_low"] > high:
            yield f"The cycle duration lies outside the {low:.0f} to {high:.0f} ms that the theory supposes."
        for name, (least, most) in SEARCHED.items():
            if abs(summary[name]) > 0.95 * most:  # a learning rate of 0 is a finding, and no limit of the search
                yield f"The estimate of {name} is near an end of its range, {least} to {most}."
        yield (
            "On real exams this model's item times were far out. Where several people take each item, "
            "the item model forecasts better: give --model items."
        )
        if summary["participants"] < 10:
            yield "With under 10 participants, the spread between people and the held-out check are rough."

    @property
    def _limits(self) -> str:
        pairs = [f"{row['first']} from {row['second']}" for row in self._trade_offs.rows() if row["confounded"]]
        loose = [row["parameter"] for row in self._parameters.rows() if not row["determined"]]
        sentences = [f"these times cannot tell {', nor '.join(pairs)}."] if pairs else []
        if loose:
            sentences.append(f"{'They' if pairs else 'these times'} say little of {', '.join(loose)}.")
        return " ".join(sentences)

    @cached_property
    def _fit_p(self) -> float:
        """Conservative: no degrees of freedom are taken off, since not every parameter is determined."""
        from scipy.special import chdtrc

        return float(chdtrc(self._found["statistics"], self._found["misfit"]))

    @cached_property
    def _tables(self) -> dict[str, Table]:
        tables = self._parameters, self._held_out, self._coverage, self._trade_offs, self._participants
        return {table.name: table for table in tables}

    @cached_property
    def _parameters(self) -> Table:
        def per_word(values: Floats) -> float:
            return float(values[0] * pulled(self._search.base, values[2:])._cycles_per_target[0])

        best = dict(zip(PARAMETERS, self._found["best"], strict=True)) | {"ms_per_word": per_word(self._found["best"])}
        draws = self._draws | {"ms_per_word": np.array(list(map(per_word, self._found["draws"])))}
        rows = []
        for name, estimate in best.items():
            low, high = _shortest_interval(draws[name])
            low, high = min(low, estimate), max(high, estimate)
            least, most = SEARCHED.get(name, (0, 2 * estimate if name != "cycle_spread" else 1))
            determined = high - low < _UNDETERMINED * (most - least)
            rows.append({"parameter": name, "estimate": estimate, "low": low, "high": high, "determined": determined})
        return Table.from_rows(
            "parameters",
            rows,
            caption="The fit to all participants, with 95% intervals. cycle_spread is the SD of log cycle "
            "duration between people. ms_per_word follows from the others: the pace of reading before any practice.",
        )

    @cached_property
    def _trade_offs(self) -> Table:
        ranks = {name: draws.argsort().argsort() for name, draws in self._draws.items() if name != "cycle_spread"}
        pairs = {pair: np.corrcoef(*(ranks[name] for name in pair))[0, 1] for pair in combinations(ranks, 2)}
        return Table.from_rows(
            "trade_offs",
            (
                {"first": first, "second": second, "correlation": value, "confounded": abs(value) >= _CONFOUNDED}
                for (first, second), value in sorted(pairs.items(), key=lambda item: -abs(item[1]))
            ),
            caption=f"Rank correlations among the values that fit. From {_CONFOUNDED}, one can stand in for the other.",
        )

    @cached_property
    def _predictions(self) -> dict[str, Prediction]:
        times, folds = self._times, self._search.folds
        return {
            GIMA: gather(times, self._found["predictions"]),
            WORDS_PER_MINUTE: regression(times, folds, practice=False),
            WITH_PRACTICE: regression(times, folds, practice=True),
        }

    @cached_property
    def _held_out(self) -> Table:
        times = self._times
        errors = {
            name: times.person_means((own.trials[0] - times.seconds) ** 2) for name, own in self._predictions.items()
        }
        covered = [row for row in self._coverage.rows() if (row["of"], row["stated"]) == ("trials", 0.95)]
        return Table.from_rows(
            "held_out",
            (
                {"model": name}
                | bounded("rmse_s", *np.sqrt(np.clip(mean_interval(squared), 0, None)))
                | bounded("excess_mse", *mean_interval(squared - errors[GIMA]))
                | bounded("coverage", row["covered"], row["low"], row["high"])
                for (name, squared), row in zip(errors.items(), covered, strict=True)
            ),
            caption="Each participant's trials, predicted from a fit to the other folds. excess_mse is a model's mean "
            "squared error less GIMA's, in s². coverage is of 95% intervals. Every participant weighs the same.",
        )

    @cached_property
    def _coverage(self) -> Table:
        times, rows = self._times, []
        for name, own in self._predictions.items():
            totals = own.covers(own.totals, times.by_person(times.seconds)).mean(axis=1)
            trials = mean_interval(times.person_means(own.covers(own.trials, times.seconds)).T)
            for of, ends in (("trials", trials), ("totals", (totals, *wilson(totals, len(times.participants))))):
                rows += [
                    {"model": name, "of": of, "stated": rate, "covered": covered, "low": low, "high": high}
                    for rate, covered, low, high in zip(RATES, *np.clip(ends, 0, 1), strict=True)
                ]
        caption = "How often the predicted intervals hold a held-out trial's time, and a participant's total time."
        return Table.from_rows("coverage", rows, caption=caption)

    @cached_property
    def _participants(self) -> Table:
        times, totals = self._times, self._predictions[GIMA].totals
        columns = {
            "participant": times.participants,
            "fold": self._search.folds + 1,
            "trials": times.by_person(times.timed).astype(int),
            "total_s": times.by_person(times.seconds),
            **bounded("predicted_s", totals[0], totals[len(RATES)], totals[-1]),
        }
        return Table(
            "participants", columns, caption="Each total time, and its held-out prediction with a 95% interval."
        )


def _shortest_interval(draws: Floats) -> tuple[float, float]:
    """Unlike equal tails, it can reach the end of a range, such as a learning rate of 0."""
    ordered, outside = np.sort(draws), len(draws) // 25  # a little under 5%, since the shortest is picked from a sample
    at = int((ordered[-outside:] - ordered[:outside]).argmin())
    return ordered[at], ordered[at - outside]


def fit_cycles(times: Times, influence: Influence, seed: int, threads: int | None) -> TimesFit:
    search = Search(times, Simulator(influence=influence)._suited_to(times.lengths), seed)
    found = run_rounds(
        search.first_chunks(),
        lambda number, carry, chunk: search.compute(chunk, lambda share: None),
        search.advance,
        threads,
    )
    return TimesFit(search, found)
