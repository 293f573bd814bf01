"""Read people's logs: a row for each time that a run's quality was recorded."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from metareasoning.anytime.layouts import MIN_RUNS, read_records
from metareasoning.anytime.metrics import direction
from metareasoning.anytime.traces import NO_SOLUTION, Array, Traces, on_grid, time_grid
from workbench import READING, Data, InputError, InputFile, ReadingParameters, counted
from workbench.reading import listed

Better = Literal["higher", "lower"]

_OVERFLOWS = [
    sign + word for sign in ("", "+", "-") for word in ("inf", "Inf", "INF", "Infinity", "nan", "NaN", "Nan", "NAN")
]
_NO_ANSWER = dict.fromkeys(["-", *_OVERFLOWS], np.nan)


class TraceReading(ReadingParameters):
    better: Better | None = Field(None, description="Which quality is better. By default, as its name and runs agree")
    keep: Literal["best", "last"] = Field("best", description="The answer that a stopped run yields")
    ended: Literal["flat", "finished"] = Field(
        "flat", description="After its last row, a run goes on with no improvement, or has finished and costs no more"
    )
    horizon: float | None = Field(None, gt=0, le=1e100, description="The latest time to stop. By default, the last")
    steps: int = Field(50, ge=2, le=200, description="The most times at which a file's runs can be stopped")
    times: Annotated[Literal["elapsed", "durations", "clock"] | None, READING] = Field(
        None, description="What the times are: since the run's start, of each row's own step, or a clock's reading"
    )
    run_column: Annotated[list[str], READING] = Field([], description="The columns that together name a run")
    time_column: Annotated[str | None, READING] = Field(None, description="The column of times, or epochs")
    quality_column: Annotated[str | None, READING] = Field(None, description="The column of what you want")
    monitor_column: Annotated[str | None, READING] = Field(
        None, description="The column that a look sees, if that is not the quality"
    )
    monitor_better: Annotated[Better | None, READING] = Field(None, description="As --better, for that column")


@dataclass(frozen=True)
class Labels:
    """How to show the traces in the user's own terms. A sign is -1 if lower is better."""

    time: str
    quality: str
    seen: str
    quality_sign: int = 1
    seen_sign: int = 1

    def at(self, time: float) -> str:
        return f"{time:g} {self.time}" if self.time.endswith("s") else f"{self.time} {time:g}"


def read_traces(file: InputFile, options: TraceReading, notes: list[str]) -> tuple[Traces, Labels]:
    data, wide = read_records(file, options)
    naming = ["run", *map(data.role_of, options.run_column[1:])]
    data.drop_missing(*naming, "time")
    run = np.unique(np.column_stack([_by_name(data, role) for role in naming]), axis=0, return_inverse=True)[1].ravel()
    time = _elapsed(data, run, options.times)
    ends = np.zeros(run.max() + 1)
    np.maximum.at(ends, run, time)

    watched = "monitor" if "monitor" in data else "quality"
    quality = data.numbers("quality", _NO_ANSWER, percent=True)
    seen = quality if watched == "quality" else data.numbers(watched, _NO_ANSWER, percent=True)
    if any(text.endswith("%") for text in data.text("quality") if text):
        data.notes.append("Percentages were read as shares, so a cost of one point is 0.01.")
    answered = (abs(quality) < NO_SOLUTION) & (abs(seen) < NO_SOLUTION)
    overflowed = np.any([data.equals(role, *_OVERFLOWS) for role in ("quality", watched)], axis=0)
    overflowed |= (abs(quality) >= NO_SOLUTION) | (abs(seen) >= NO_SOLUTION)
    diverged = _divergences(run, time, answered, overflowed, blanks=not wide and options.ended == "flat")
    codes, names = data.labels("run")
    names = [names[code] for code in codes[np.unique(run, return_index=True)[1]]]
    if wide:  # every run has a row at every time, and a short one is padded
        ends[:] = 0
        np.maximum.at(ends, run[answered], time[answered])
    data.drop(~answered, f"with no {' or '.join(dict.fromkeys(['quality', watched]))}")
    order = np.flatnonzero(answered)[np.lexsort((time[answered], run[answered]))]
    (usable, run), time, quality, seen = (
        np.unique(run[order], return_inverse=True),
        *(values[order] for values in (time, quality, seen)),
    )
    if len(usable) < len(ends):
        data.notes.append(
            f"Warning: left out {counted(len(ends) - len(usable), 'run')} with no answer at all, "
            "so the results are only for runs that find one."
        )
    ends, diverged = ends[usable], diverged[usable]
    if len(ends) < MIN_RUNS:
        raise InputError(
            f"{file.name} has only {counted(len(ends), 'run')}, which is too few to learn a rule from and to test it. "
            f"Give at least {MIN_RUNS}, and preferably 100."
        )

    sign = seen_sign = _sign(data, "quality", run, quality, options.better, "--better")
    if watched == "monitor":
        seen_sign = _sign(data, "monitor", run, seen, options.monitor_better, "--monitor-better")
    labels = Labels(data.headers["time"], data.headers["quality"], data.headers[watched], sign, seen_sign)
    times = time_grid(time, options.steps, min(options.horizon or np.inf, ends.max()))
    if len(times) < 2:
        raise InputError(f"{file.name} has no two times to choose between. Check --time-column and --horizon.")
    diverged = np.where(diverged <= times[-1], diverged, np.inf)
    if options.ended == "flat":
        if early := int(((ends < times[-1]) & np.isinf(diverged)).sum()):
            data.notes.append(
                f"The rows of {counted(early, 'run')} end before {labels.at(times[-1])}. These were taken "
                "to go on with no improvement. If they finished by themselves, give --ended finished. "
                "If they were cut short, this favours stopping early: lower --horizon."
            )
        ends = np.full(len(ends), np.inf)
    traces = on_grid(
        times, run, time, sign * quality, seen_sign * seen, np.minimum(ends, diverged), options.keep == "best"
    )
    traces = traces.diverging(diverged, lost=options.keep == "last")
    if (broken := np.flatnonzero(np.isfinite(diverged))).size:
        yields = "its best answer from before" if options.keep == "best" else "no more than the worst first answer"
        data.notes.append(
            f"Warning: {counted(len(broken), 'run')} of {len(ends):,} diverged, the first at "
            f"{labels.at(diverged.min())}: {listed([names[at] for at in usable[broken[:21]]])}. Such a run's "
            f"{labels.seen} stops being a number. It is stopped there, and yields {yields}, or in a search nothing. "
            "If empty cells only pad a run that had finished, give --ended finished."
        )
    notes += dict.fromkeys(data.notes)
    return traces, labels


def _divergences(run: Array, time: Array, answered: Array, overflowed: Array, *, blanks: bool) -> Array:
    """By run, when its values turned to NaN or overflowed for good, or infinity.

    pandas writes NaN as an empty cell. So with `blanks`, an empty ending counts too, if it is longer than any gap
    between two answers: logs that score only every fifth epoch have those.
    """
    order = np.lexsort((time, run))
    run, time, answered, overflowed = (part[order] for part in (run, time, answered, overflowed))
    rows, last = np.arange(len(run)), np.full(run[-1] + 1, -1)
    np.maximum.at(last, run[answered], rows[answered])
    after = (last[run] >= 0) & (rows > last[run])
    gap = (np.diff(rows[answered]) - 1)[np.diff(run[answered]) == 0].max(initial=0)
    empty_ending = blanks & (np.bincount(run, after) > gap)
    found, broken = np.full(len(last), np.inf), after & (overflowed | empty_ending[run])
    np.minimum.at(found, run[broken], time[broken])
    return found


def _by_name(data: Data, role: str) -> Array:
    """Codes in the order of the names, so that the order of the rows cannot change the folds."""
    codes, names = data.labels(role)
    return np.asarray(np.argsort(np.lexsort((names, [name.casefold() for name in names])))[codes])


def _elapsed(data: Data, run: Array, kind: str | None) -> Array:
    time, order = data.numbers("time"), np.argsort(run, kind="stable")
    if (time < 0).any():
        raise data.error(int((time < 0).argmax()), "a time cannot be below 0.")
    firsts, within = np.flatnonzero(np.diff(run[order], prepend=-1)), np.diff(run[order]) == 0
    starts, stops = (way.reduceat(time[order], firsts) for way in (np.minimum, np.maximum))
    if kind == "clock":
        return np.asarray(time - starts[run])
    if kind == "durations":
        time[order] = np.concatenate([own.cumsum() for own in np.split(time[order], firsts[1:])])
    elif kind is None:
        change = np.diff(time[order]) * within
        if (change < 0).any() and (change > 0).any():
            raise data.error(
                int(order[(change < 0).argmax() + 1]),
                "the time goes back within a run. If the rows are only out of order, give --times elapsed. If each "
                "is one step's duration, give --times durations. If runs share a name, give --run-column A,B.",
            )
        if np.median(starts) > 5 * np.median(stops - starts) > 0:
            raise InputError(
                f"{data.name}: the runs begin at about {np.median(starts):g}, long after time 0. "
                "Give --times clock to count from each run's first row, or --times elapsed to keep these."
            )
    return time


def _sign(data: Data, role: str, run: Array, values: Array, given: Better | None, flag: str) -> int:
    name, firsts = data.headers[role], np.flatnonzero(np.diff(run, prepend=-1))
    lasts = np.append(firsts[1:], len(run)) - 1

    def trend(ends: Array) -> int:
        moves = np.sign(values[ends] - values[firsts])
        return int(np.sign(moves.sum())) if abs(moves.sum()) > abs(moves).sum() / 2 else 0

    # A model that overfits improves at first, and may end worse than it began.
    early, whole = trend(np.minimum(firsts + 1 + (lasts - firsts) // 20, lasts)), trend(lasts)
    if given:
        sign = 1 if given == "higher" else -1
        if whole == -sign and early != sign:
            data.notes.append(f"Warning: with {flag} {given}, most runs end with a worse '{name}' than they began.")
        return sign
    if (meant := direction(name)) and meant in (early, whole):
        sign, why = meant, "as its name says"
    elif not meant and whole and early != -whole and not _turns_back(whole * values, firsts, lasts):
        sign, why = whole, "since the runs move that way"
    else:
        raise InputError(f"{data.name} does not show whether a higher or lower '{name}' is better. Give {flag}.")
    data.notes.append(f"Took a {'higher' if sign > 0 else 'lower'} '{name}' as better, {why}.")
    return sign


def _turns_back(values: Array, firsts: Array, lasts: Array) -> bool:
    """Whether runs that end higher first fall by a good part of that, as a loss does that later overfits."""
    fall, rise = values[firsts] - np.minimum.reduceat(values, firsts), values[lasts] - values[firsts]
    return bool(np.median(fall) > 0.25 * np.median(rise))
