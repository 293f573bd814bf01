"""Work out, from a file's own codes, what was shown, what was answered, and whether that was right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import Data, InputError
from workbench.reading import canonical, coded, fold, listed, number_of

Codes = NDArray[np.int64]

MAX_CLASSES = 12  # a numeric stimulus with more values marks an estimation task
MAX_STRAYS = 0.1
_MAX_STRAY_STIMULI = 0.02  # such as a row of units; any more are a third class
_SPLIT = ("below the split", "above the split")
_RIGHT = dict.fromkeys(("1", "correct", "right", "true", "yes", "hit"), 1)
_RIGHT |= dict.fromkeys(("0", "-1", "error", "incorrect", "wrong", "false", "no", "miss"), 0)


@dataclass(frozen=True, eq=False)
class Answers:
    correct: Codes
    stimulus: Codes | None = None  # 0 or 1, if the task has two classes
    why_not_two: str = ""


def _keep_labels(data: Data, role: str, wanted: Sequence[str]) -> None:
    codes, labels = coded(data, role)
    strays = [label for label in labels if label not in wanted]
    data.drop(np.isin(codes, [labels.index(label) for label in strays]), f"with a stray {role} ({listed(strays)})")


def _main_two(data: Data, role: str, strays: float = MAX_STRAYS) -> list[str] | None:
    """The two labels that nearly all rows have, if there are two such."""
    codes, labels = coded(data, role)
    sizes = np.bincount(codes, minlength=len(labels))
    top = np.sort(np.argsort(-sizes, kind="stable")[:2])
    return [labels[at] for at in top] if len(top) == 2 and sizes[top].sum() >= (1 - strays) * len(codes) else None


def _accuracy(data: Data) -> Codes:
    """1, 0, or -1 where it is missing or neither."""
    codes, labels = coded(data, "accuracy")
    return np.array(
        [*(_RIGHT.get(label, _RIGHT.get(fold(label), -1) if label.isalpha() else -1) for label in labels), -1]
    )[codes]


def _by_accuracy_alone(data: Data) -> Codes:
    unknown = _accuracy(data) < 0
    known_but_odd = unknown & (coded(data, "accuracy")[0] >= 0)
    if known_but_odd.mean() > MAX_STRAYS:
        raise InputError(
            f"{data.name}: the accuracy column has {listed(coded(data, 'accuracy')[1])}. It needs 1 and 0."
        )
    data.drop(unknown, "with no accuracy")
    return _accuracy(data)


def read_answers(data: Data, response_order: Sequence[str] | None, stimulus_split: float | None) -> Answers:
    """Drops, with a note, the rows that cannot be used."""
    has = {role for role in ("stimulus", "response", "accuracy") if role in data}
    if len(has) < 2 and "accuracy" not in has:
        raise InputError(
            f"{data.name} needs a stimulus and a response column, or an accuracy column. "
            "Name them with --stimulus-column, --response-column or --accuracy-column."
        )
    data.drop_missing(*sorted(has - {"accuracy"}))
    if "stimulus" not in has:
        correct = _by_accuracy_alone(data)
        if "response" in has and len(coded(data, "response")[1]) == 2:
            data.notes.append(f"{data.name}: worked out each stimulus from the response and its accuracy.")
            return Answers(correct, (coded(data, "response")[0] == correct).astype(int))
        return Answers(correct, why_not_two="the file does not say which of two stimuli was shown")

    if stimulus_split is not None:
        data.drop(data.numbers("stimulus") == stimulus_split, f"with a stimulus of exactly {stimulus_split:g}")
    elif main := _main_two(data, "stimulus", _MAX_STRAY_STIMULI):
        _keep_labels(data, "stimulus", main)
    classes = list(_SPLIT) if stimulus_split is not None else coded(data, "stimulus")[1]

    def stimuli() -> Codes:
        if stimulus_split is None:
            return np.array([classes.index(label) for label in coded(data, "stimulus")[1]])[coded(data, "stimulus")[0]]
        return (data.numbers("stimulus") > stimulus_split).astype(int)

    if len(classes) > MAX_CLASSES and all(number_of(label) is not None for label in classes):
        raise InputError(
            f"{data.name}: the stimulus has {len(classes):,} numeric values, which marks an estimation task, and "
            "meta-d′ needs two classes. If the task was to judge it against a value, give --stimulus-split VALUE. "
            "To use only an accuracy column, give --stimulus-column none --response-column none."
        )
    if len(classes) != 2:
        return _many_classes(data, classes, stimuli)
    if "response" not in has:
        return Answers(_by_accuracy_alone(data), stimuli())

    answers = list(map(canonical, response_order)) if response_order else _answer_labels(data, classes)
    if not set(answers) & set(coded(data, "response")[1]):
        raise InputError(f"--response-order: {data.name} has the responses {listed(coded(data, 'response')[1])}.")
    _keep_labels(data, "response", answers)
    codes, labels = coded(data, "response")
    stimulus = stimuli()
    correct = (np.array([answers.index(label) for label in labels])[codes] == stimulus).astype(int)
    return _confirmed(
        data, Answers(correct, stimulus), classes, answers, is_guess=answers != classes and not response_order
    )


def _answer_labels(data: Data, classes: list[str]) -> list[str]:
    labels = coded(data, "response")[1]
    if set(labels) <= set(classes):
        return classes
    main = _main_two(data, "response")
    by_order = main and ("accuracy" in data or all(number_of(x) is not None or x in _SPLIT for x in (*main, *classes)))
    if main is None or not (main == classes or by_order):
        raise InputError(
            f"{data.name} has the stimuli {listed(classes)} and the responses {listed(labels)}. "
            "Give --response-order with the right response to each stimulus, in that order."
        )
    return main


def _confirmed(data: Data, found: Answers, classes: list[str], answers: list[str], is_guess: bool) -> Answers:
    stated = _accuracy(data) if "accuracy" in data else np.full(len(data), -1)
    known = stated >= 0
    agreement = (found.correct == stated)[known].mean() if known.any() else np.nan
    if agreement < 0.02:  # the same codes, the other way round
        found, answers, agreement = Answers(1 - found.correct, found.stimulus), answers[::-1], 1 - agreement
    if agreement < 0.95 and is_guess:
        raise InputError(
            f"{data.name}: matching the responses {listed(answers)} to the stimuli {listed(classes)} agrees with the "
            f"accuracy column on only {agreement:.0%} of trials. Give --response-order, or check the columns."
        )
    check = f" The accuracy column agrees on {agreement:.1%} of trials." if known.any() else ""
    data.notes.append(
        f"{data.name}: response '{answers[0]}' is right for stimulus '{classes[0]}' (S1), and '{answers[1]}' for "
        f"'{classes[1]}' (S2){', matched by their order' if is_guess else ''}. "
        f"That makes {found.correct.mean():.0%} of answers right.{check}"
    )
    return found


def _many_classes(data: Data, classes: list[str], stimuli: Any) -> Answers:
    why = f"it needs two stimulus classes, and this task has {len(classes)}"
    if "accuracy" in data:
        return Answers(_by_accuracy_alone(data), why_not_two=why)
    codes, labels = coded(data, "response")
    named = np.array([classes.index(label) if label in classes else -1 for label in labels])[codes]
    if (named < 0).mean() > MAX_STRAYS or len(labels) == 2 < len(classes):
        raise InputError(
            f"{data.name} has the stimuli {listed(classes)} and the responses {listed(labels)}, so it is not "
            "clear which answers are right. Give --accuracy-column, or --stimulus-split VALUE."
        )
    data.drop(named < 0, "with a stray response")
    return Answers((named[named >= 0] == stimuli()).astype(int), why_not_two=why)
