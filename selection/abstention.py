"""Answer when confidence reaches a threshold, and bound the error among the answered.

Thresholds are tested from strict to lax, by an exact binomial test. The strictest answer too few to pass by anything
but luck, so testing starts in several places. Each start has a share of the risk, and inherits that of the starts
before it if all their tests passed (the fallback procedure of Wiens, 2003).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from selection.bandits import Floats
from selection.vote import Codes, Flags

_STEPS = 100
_STARTS = (0.1, 0.25, 0.5)  # shares answered


@dataclass(frozen=True)
class Curve:
    """From the strictest threshold. Each takes or leaves a whole tie, and an answer with no confidence is left."""

    thresholds: Floats
    answered: Codes
    errors: Codes
    trials: int

    @classmethod
    def of(cls, stated: Floats, right: Flags) -> Self:
        known = ~np.isnan(stated)
        ordered, wrong = np.sort(stated[known]), np.sort(stated[known & ~right])
        places = np.arange(_STEPS) * len(ordered) // _STEPS
        thresholds = np.unique(ordered[places] if len(ordered) else ordered)[::-1]
        answered, errors = (len(own) - np.searchsorted(own, thresholds) for own in (ordered, wrong))
        return cls(thresholds, answered, errors, len(stated))

    def certified(self, error: float, risk: float) -> int | None:
        """The place of the laxest threshold that passes."""
        from scipy.special import bdtr

        if not error or not len(self.answered):
            return None
        chances, fresh = bdtr(self.errors, self.answered, error), np.zeros(len(self.answered))
        # A start waits until a threshold could pass, which depends on no label.
        able = np.searchsorted(self.answered, fewest_answered(error, risk / len(_STARTS)))
        starts = np.maximum(np.searchsorted(self.answered, np.multiply(_STARTS, self.answered[-1])), able)
        np.add.at(fresh, np.minimum(starts, len(fresh) - 1), risk / len(_STARTS))
        level, laxest = 0.0, None
        for at, chance in enumerate(chances):
            level += fresh[at]
            if level and chance <= level:
                laxest = at
            else:
                level = 0.0
        return laxest


def fewest_answered(error: float, risk: float) -> int:
    """That can pass, if none of them is wrong."""
    return math.ceil(math.log(risk) / math.log1p(-error))
