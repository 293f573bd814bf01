"""A column of times as seconds, and the refusals that keep other things from passing for durations."""

from collections.abc import Sequence

import numpy as np

from gima.calibration.responses import Integers, ratio
from gima.files.durations import SECONDS, is_moment, is_short_clock, parse_duration
from gima.simulation.trends import Floats
from workbench import Data, InputError, counted
from workbench.reading import canonical, number_of, quoted

BLANKS = ("-", "–", "—", ".", "--")
_NINES = (99, 999, 9_999, 99_999, 999_999, 9_999_999, 99_999_999, 999.9, 999.99)
_SURELY_SECONDS = 150  # as a median. Nobody answers in that many ms
_RISING_STEPS = 12


def read_values(data: Data, unit: str | None, missing: Sequence[str], totals: bool) -> tuple[Floats, str | None]:
    """The times above 0, and their unit if it is known. `missing` lists the codes for no time."""
    cell, texts = data.distinct("rt")
    codes = set(map(canonical, missing))
    worded = [text for text in texts if ":" in text or not text[-1].isdecimal()]
    durations = {text: own for text in worded if (own := parse_duration(text)) is not None}
    if moment := next((text for text in texts[:100] if is_moment(text)), None):
        problem = f"{quoted(moment)} is a moment, not a duration. Give how long each took."
        raise data.error(int((cell == texts.index(moment)).argmax()), problem)
    blanks = [text for text in worded if text in BLANKS or canonical(text) in codes]
    try:
        values = data.numbers("rt", dict.fromkeys([*durations, *blanks], np.nan))
    except InputError as error:
        if "is not a number" not in str(error):
            raise
        problem = str(error).partition(", or one of")[0].rstrip(".")
        raise InputError(f"{problem}, nor a duration. If it stands for no time, give it to --missing.") from None
    values[np.isin(values, [number for number in map(number_of, missing) if number is not None])] = np.nan
    if durations:
        if (values > 0).any() and not unit:
            problem = "this time has no unit, though others have. Give --rt-unit, or --missing if it is a code."
            raise data.error(int((values > 0).argmax()), problem)
        scale = _clock_scale(data, list(durations), unit, totals)
        seconds = [durations.get(text, np.nan) * (scale if is_short_clock(text) else 1) for text in texts]
        seconds = [np.nan if text in blanks else own for text, own in zip(texts, seconds, strict=True)]
        values, unit = np.fmax(values * SECONDS[unit or "s"], np.array([*seconds, np.nan])[cell]), "s"
    values[~(values > 0)] = np.nan
    if np.isnan(values).all():
        raise InputError(f"{data.name} has no time above 0. Name the column of response times with --rt-column.")
    return values, unit


def _clock_scale(data: Data, durations: list[str], unit: str | None, totals: bool) -> int:
    """60 if clocks of two parts show hours and minutes."""
    short = list(filter(is_short_clock, durations))
    if not short:
        return 1
    if totals and not unit and len(short) == len(durations) and max(int(own.split(":")[0]) for own in short) < 10:
        raise InputError(
            f"{data.name}: a time like {short[0]} may be minutes and seconds, or hours and minutes. "
            "Give the unit of its last part, as --rt-unit s or min."
        )
    data.notes.append(
        f"{data.name}: read times like {short[0]} as {'hours and minutes' if unit == 'min' else 'minutes and seconds'}."
    )
    return 60 if unit == "min" else 1


def guess_unit(data: Data, values: Floats, words: Floats | None, item: Integers | None) -> str:
    """Only where the other unit would be far-fetched."""
    median = quickest = float(np.nanmedian(values))
    pace = None if words is None else float(np.nanmedian(values / words))
    if median < _SURELY_SECONDS or (pace is not None and pace < 5):
        return "s"
    if item is not None:
        timed = ~np.isnan(values)
        counts = np.bincount(item[timed])
        typical = np.exp(ratio(np.bincount(item[timed], np.log(values[timed])), counts))
        quickest = typical[counts > 2].min(initial=median)
    if quickest >= 1_000 and (pace is None or pace > 50):
        return "ms"
    raise InputError(
        f"{data.name}: times of about {median:,.0f} may be in either unit. In ms an item would take "
        f"{quickest / 1000:.2g} s, and in s, {quickest / 60:.3g} minutes. Give --rt-unit s or ms."
    )


def refuse_missing_codes(data: Data, values: Floats) -> None:
    """One far value that repeats, or a row of nines that is far commoner than its neighbours."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3:
        return
    below = counts.cumsum() - counts
    for at in np.flatnonzero((below >= counts.sum() / 4) & ((counts > 1) | np.isin(distinct, _NINES)))[::-1][:50]:
        value, count, nines = distinct[at], counts[at], distinct[at] in _NINES
        near = counts[(distinct >= value / 2) & (distinct <= value * 2)].sum() - count
        far = not near and value > (10 if count == 1 else 3) * distinct[at - 1] and value > 3 * np.median(distinct[:at])
        beside = np.delete(counts[max(at - 10, 0) : at + 11], min(at, 10))
        if (
            far
            or (count >= 5 and count > 3 * near)
            or (nines and count >= 3 and count > max(5 * beside.mean(), 2 * beside.max()))
        ):
            code = f"{value:.12g}"
            raise data.error(
                int((values == value).argmax()),
                f"the time {code} stands out from the others, in {counted(int(count), 'row')}, like a code for a "
                f"missing one. Give --missing {code}, or --missing none if it is a real time.",
            )


def refuse_running_clock(data: Data, seconds: Floats, person: Integers) -> None:
    """Both are in the order of the trials."""
    timed = ~np.isnan(seconds)
    same = np.diff(person[timed]) == 0
    steps = np.diff(seconds[timed])[same]
    if len(steps) < max(_RISING_STEPS, 2 * (len(same) - len(steps) + 1)):
        return
    for verb, onward, back in (("rise", steps > 0, steps < 0), ("fall", steps < 0, steps > 0)):
        if onward.mean() >= 0.8 and back.mean() <= 0.02:
            raise InputError(
                f"{data.name}: each person's times {verb} from trial to trial, like a running clock. "
                "Give the time that each trial took, which is the difference between two readings."
            )


def refuse_mixed_units(data: Data, seconds: Floats, person: Integers, labels: Sequence[str]) -> None:
    timed = ~np.isnan(seconds)
    counts = np.bincount(person[timed], minlength=len(labels))
    levels = ratio(np.bincount(person[timed], np.log(seconds[timed]), len(labels)), counts * (counts > 2))
    if np.isnan(levels).all():
        return
    slow, quick = int(np.nanargmax(levels)), int(np.nanargmin(levels))
    if levels[slow] - levels[quick] > np.log(300) and np.diff(np.sort(levels[counts > 2])).max() > np.log(50):
        raise InputError(
            f"{data.name}: participant {quoted(labels[slow])} takes {np.exp(levels[slow] - levels[quick]):,.0f} times "
            f"as long as {quoted(labels[quick])}, as if the units differed. Put all the times in one unit."
        )
