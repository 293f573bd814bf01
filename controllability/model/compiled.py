"""A learner in the form that the kernels take."""

import math
import threading
from functools import cache
from typing import Any

import numpy as np

from controllability.model.learners import LEARNERS, Learner, Signal
from controllability.model.task import LIKELY, Floats
from workbench import InputError

_compiling = threading.Lock()


def compiled(learner: Learner, rule_knowledge: bool) -> tuple[Any, tuple[float, bool], Floats]:
    """The first three arguments of every kernel: the signal, the traits and the first beliefs."""
    signal, fixed = learner.signal, math.nan
    if isinstance(signal, str):
        fixed, signal = {"spectator": 0.0, "actor": 1.0}[signal], LEARNERS["omega"].signal  # which is never called
    with _compiling:
        return _function(signal), (fixed, bool(learner.pooled)), _first_beliefs(rule_knowledge)


def undefined(learner: Learner) -> InputError:
    return InputError(f"The signal of {learner.name} is not always a number. If it uses Ω, set tracks_omega.")


@cache
def _function(signal: Signal) -> Any:
    # A function pointer, so that one compiled and cached kernel serves every learner.
    from numba import cfunc, float64, typeof, types

    row = types.UniTuple(float64, 3)
    function = cfunc(float64(float64, row, row, row), error_model="numpy")(signal)
    function._numba_type_ = typeof(function)  # or every call would work it out again
    return function


@cache
def _first_beliefs(rule_knowledge: bool) -> Floats:
    if not rule_knowledge:
        return np.full((12, 3), 1 / 3)
    certain = np.eye(3)[LIKELY]
    return np.concatenate([certain[:2, :, 0].mean(axis=0), certain[2:].mean(axis=0).reshape(9, 3)])
