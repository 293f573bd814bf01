"""Durations as clocks and words show them: 0:00:25, 2 mins 24 secs, 1 day 2 hours, PT1M5S."""

import re

SECONDS = {"ms": 0.001, "s": 1.0, "min": 60.0}
_SPELLINGS = {
    0.001: "ms msec msecs millisecond milliseconds",
    1.0: "s sec secs second seconds",
    60.0: "m min mins minute minutes",
    3_600.0: "h hr hrs hour hours",
    86_400.0: "d day days",
    604_800.0: "week weeks",
    31_536_000.0: "year years",
}
_WORDS = {word: seconds for seconds, words in _SPELLINGS.items() for word in words.split()}
_NUMBER = r"\d{1,9}(?:[.,]\d+)?"
_PART = re.compile(rf"({_NUMBER}) ?([a-z]+)\.?(?:,? ?(?:and )?)")
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d(?:[.,]\d+)?)")
_SHORT_CLOCK = re.compile(r"\d+:\d\d")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d|\d+/\d+/\d+|\d ?[ap]\.?m\b", re.IGNORECASE)


def unit_named(header: str) -> str | None:
    """The unit that ends a column's name, as in `rt_ms`, `RTms` or `Time (minutes)`."""
    folded = "".join(filter(str.isalnum, header.casefold()))
    for unit, seconds in SECONDS.items():
        words = "|".join(word for word in _SPELLINGS[seconds].split() if word != "m")
        # A lone "s" must stand apart, or "times" would be in seconds.
        apart = re.search(rf"(^|[\W_])({words})\W*$", header.casefold())
        if apart or (
            folded not in ("times", "rts") and re.fullmatch(rf"(rt|.*time|latency|duration)({words})", folded)
        ):
            return unit
    return None


def parse_duration(text: str) -> float | None:
    """In seconds. A clock of two parts is minutes and seconds."""
    text = " ".join(text.casefold().split())
    if iso := re.fullmatch(r"p(\d+d)?t([\d.,hms]+)", text):
        text = (iso[1] or "") + iso[2]
    seconds, at = 0.0, 0
    while (part := _PART.match(text, at)) and part[2] in _WORDS:
        seconds, at = seconds + _number(part[1]) * _WORDS[part[2]], part.end()
    if clock := _CLOCK.fullmatch(text, at):
        return seconds + 3_600 * int(clock[1] or 0) + 60 * int(clock[2]) + _number(clock[3])
    return seconds if 0 < at == len(text) else None


def _number(text: str) -> float:
    """A comma before exactly three digits groups thousands, as in 1,250 ms."""
    return float(text.replace(",", "" if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) else "."))


def is_short_clock(text: str) -> bool:
    """Like 1:30, which may be minutes or hours."""
    return bool(_SHORT_CLOCK.fullmatch(text))


def is_moment(text: str) -> bool:
    """A date or a time of day."""
    return bool(_MOMENT.search(text))
