"""The items that an exam setter should look at, and why."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gima.forecasts.wording import clock

SLOW, EASY, RAPID = 2.0, 0.9, 0.05  # times the median item; share right; share of rapid guesses
_FEW = 5  # answers or times say too little
ADVICE = {
    "misleading": "Check its key and its wording",
    "rapidly guessed": "Check that people can reach it, and see how to answer it",
    "slow": "Shorten it, or give it more points",
    "easy": "Keep it as a warm-up, or replace it",
}


@dataclass(frozen=True)
class Flag:
    flag: str
    evidence: str
    clear: bool  # the whole 95% interval is past the threshold


def flags_of(item: Mapping[str, Any], usual_s: float) -> Iterator[Flag]:
    """`item` is a row of the items table, with NaN for what is not known."""
    if item["a"] < 0:
        evidence = (
            f"Abler people get it right less often: a is {item['a']:.2f} ({item['a_low']:.2f} to {item['a_high']:.2f})"
        )
        yield Flag("misleading", evidence, item["a_high"] < 0)
    if item["rapid_share"] >= RAPID and item["rapid"] > 1:
        yield Flag(
            "rapidly guessed", f"{item['rapid_share']:.0%} of its times are rapid", item["rapid_share_low"] > RAPID
        )
    if item["median_s"] >= SLOW * usual_s:
        evidence = f"It takes {clock(item['median_s'])}, {item['median_s'] / usual_s:.1f} times the median item"
        yield Flag("slow", evidence, item["median_s_low"] > SLOW * usual_s)
    if item["share_correct"] >= EASY and item["answers"] >= _FEW:
        yield Flag("easy", f"{item['share_correct']:.0%} get it right", item["share_correct_low"] > EASY)


def flag_items(columns: Mapping[str, Any]) -> list[list[Flag]]:
    usual = float(np.nanmedian(columns["median_s"]))
    return [list(flags_of(dict(zip(columns, row, strict=True)), usual)) for row in zip(*columns.values(), strict=True)]
