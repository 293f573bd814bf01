"""Work out, from a file's own codes, what was shown, what was answered, and whether that was right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sdtmodels.metad.counts import Codes, Floats
from workbench import Data, InputError
from workbench.reading import canonical, coded, fold, listed, number_of, offer, trial_counts

MAX_CLASSES = 12  # a numeric stimulus with more values marks an estimation task
MAX_STRAYS = 0.1
_MAX_STRAY_STIMULI = 0.02  # such as a row of units; any more are a third class
_MAX_CELLS = 200
NO_RESPONSE = "none"  # in --response-order, for the answer that is given by holding back
_SPLIT = ("below the split", "above the split")
_RIGHT = dict.fromkeys(("1", "correct", "right", "true", "yes", "hit"), 1)
_RIGHT |= dict.fromkeys(("0", "-1", "error", "incorrect", "wrong", "false", "no", "miss"), 0)


@dataclass(frozen=True, eq=False)
class Answers:
    correct: Codes
    stimulus: Codes | None = None  # 0 or 1, if the task has two classes. It is -1 in a condition that has not
    why_not_two: str = ""


def _weights(data: Data) -> Floats:
    """A row of counts stands for that many trials."""
    return trial_counts(data, "count") + 1e-12 if "count" in data else np.ones(len(data))


def _share(data: Data, flags: Any) -> float:
    return float(np.average(flags, weights=_weights(data)))


def _keep_labels(data: Data, role: str, wanted: Sequence[str]) -> None:
    codes, labels = coded(data, role)
    strays = [label for label in labels if label not in wanted]
    data.drop(np.isin(codes, [labels.index(label) for label in strays]), f"with a stray {role} ({listed(strays)})")


def _main_two(data: Data, role: str, strays: float = MAX_STRAYS) -> list[str] | None:
    """The two labels that nearly all rows have, if there are two such."""
    codes, labels = coded(data, role)
    sizes = np.bincount(codes[codes >= 0], _weights(data)[codes >= 0], len(labels))
    top = np.sort(np.argsort(-sizes, kind="stable")[:2])
    return [labels[at] for at in top] if len(top) == 2 and sizes[top].sum() >= (1 - strays) * sizes.sum() else None


def _accuracy(data: Data) -> Codes:
    """1, 0, or -1 where it is missing or neither."""
    codes, labels = coded(data, "accuracy")
    return np.array(
        [*(_RIGHT.get(label, _RIGHT.get(fold(label), -1) if label.isalpha() else -1) for label in labels), -1]
    )[codes]


def _by_accuracy_alone(data: Data) -> Codes:
    unknown = _accuracy(data) < 0
    known_but_odd = unknown & (coded(data, "accuracy")[0] >= 0)
    if _share(data, known_but_odd) > MAX_STRAYS:
        raise InputError(
            f"{data.name}: the accuracy column has {listed(coded(data, 'accuracy')[1])}. It needs 1 and 0."
        )
    data.drop(unknown, "with no accuracy")
    return _accuracy(data)


def read_answers_by_cell(
    data: Data, by: Sequence[str], response_order: Sequence[str] | None, stimulus_split: float | None
) -> tuple[Data, Answers]:
    """The rows that can be used, and their answers. Conditions with classes of their own are read apart."""
    cell = np.zeros(len(data), np.int64)
    for name in by:
        codes, labels = data.labels(data.role_of(name))
        cell = np.unique(cell * len(labels) + codes, return_inverse=True)[1]
    parts = [data.take(cell == at) for at in range(cell.max() + 1)] if 0 < cell.max() < _MAX_CELLS else []
    if not _own_classes(data, parts, split=stimulus_split is not None):
        return data, read_answers(data, response_order, stimulus_split)
    stimulus, correct, why = np.full(len(data), -1), np.full(len(data), -1), ""
    notes, dropped = data.notes, data.dropped
    for part in parts:
        where = ", ".join(f"{name} {part.labels(part.role_of(name))[1][0]}" for name in by)
        part.name = f"{data.name} ({where})"
        own = response_order if set(map(canonical, response_order or ())) & _responses(part) else None
        found, rows = read_answers(part, own, stimulus_split), np.searchsorted(data.positions, part.positions)
        stimulus[rows], correct[rows] = -1 if found.stimulus is None else found.stimulus, found.correct
        notes += [*part.notes, *[f"{part.name} has no meta-d′: {found.why_not_two}."] * bool(found.why_not_two)]
        dropped, why = dropped + part.dropped, why or found.why_not_two
    kept = data.take(correct >= 0)
    kept.notes, kept.dropped = notes, dropped
    return kept, Answers(correct[correct >= 0], stimulus[correct >= 0] if (stimulus >= 0).any() else None, why)


def _own_classes(data: Data, parts: Sequence[Data], split: bool) -> bool:
    if "stimulus" in data and not split:
        whole, *own = (_main_two(part, "stimulus", _MAX_STRAY_STIMULI) for part in (data, *parts))
        if any(two != whole and len(coded(part, "stimulus")[1]) > 1 for two, part in zip(own, parts, strict=True)):
            return True
    # One condition's many time-outs do not make it another task.
    return "response" in data and not _main_two(data, "response") and any(_main_two(own, "response") for own in parts)


def _responses(data: Data) -> set[str]:
    return set(coded(data, "response")[1]) if "response" in data else set()


def read_answers(data: Data, response_order: Sequence[str] | None, stimulus_split: float | None) -> Answers:
    """Drops, with a note, the rows that cannot be used."""
    has = {role for role in ("stimulus", "response", "accuracy") if role in data}
    if len(has) < 2 and "accuracy" not in has:
        raise InputError(
            f"{data.name} needs a stimulus and a response column, or an accuracy column. "
            "Name them with --stimulus-column, --response-column or --accuracy-column."
        )
    if "response" in has:
        _read_held_back(data, response_order)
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
        raise InputError(f"{data.name}: the stimulus has {len(classes):,} numeric values. {_estimation_advice(data)}")
    if len(classes) != 2:
        return _many_classes(data, classes, stimuli)
    if "response" not in has:
        return Answers(_by_accuracy_alone(data), stimuli())

    given, named = coded(data, "response")[1], list(map(canonical, response_order or classes))
    offer("response_order", [*given, NO_RESPONSE])
    if len(given) == 1 and (given[0] in named or "accuracy" in has):
        why = f"only the answer '{given[0]}' was ever rated, as in a go/no-go task, so there is no d′"
        correct = _by_accuracy_alone(data) if "accuracy" in has else (stimuli() == named.index(given[0])).astype(int)
        return Answers(correct, why_not_two=why)
    answers = named if response_order else _answer_labels(data, classes)
    strays = _share(data, ~np.isin(coded(data, "response")[0], [at for at, own in enumerate(given) if own in answers]))
    if strays > MAX_STRAYS or len(set(answers)) < 2:
        raise InputError(
            f"--response-order: {listed(answers)} would leave {strays:.0%} of {data.name}'s responses as strays, and "
            f"at most {MAX_STRAYS:.0%} may be. It has {listed(given)}. Name two different ones, or choose rows with "
            "--where."
        )
    _keep_labels(data, "response", answers)
    codes, labels = coded(data, "response")
    stimulus = stimuli()
    correct = (np.array([answers.index(label) for label in labels])[codes] == stimulus).astype(int)
    return _confirmed(
        data, Answers(correct, stimulus), classes, answers, is_guess=answers != classes and not response_order
    )


def _read_held_back(data: Data, response_order: Sequence[str] | None) -> None:
    """In a go/no-go task, an empty response is an answer. Elsewhere it is a missed trial."""
    (codes, labels), empty = data.distinct("response"), data.missing("response")
    if NO_RESPONSE in map(canonical, response_order or ()):
        data.attach("response", [*labels, NO_RESPONSE], np.where(empty, len(labels), codes), role=True)
    elif len(_responses(data)) == 1 and _share(data, empty) > MAX_STRAYS:
        raise InputError(
            f"{data.name}: the only response is '{labels[0]}', and {_share(data, empty):.0%} of rated trials have "
            "none, as in a go/no-go task. If holding back is an answer, give --response-order "
            f"{NO_RESPONSE},{labels[0]}, or the reverse if '{labels[0]}' is right for the first stimulus."
        )


def _estimation_advice(data: Data) -> str:
    """A split is advised only where the answers show one."""
    main = _main_two(data, "response") if "response" in data else None
    if main:
        codes, labels = coded(data, "response")
        values = data.numbers("stimulus")
        order, weights = np.argsort(values), _weights(data)
        second = codes[order] == labels.index(main[1])
        shares = [(weights[order] * own).cumsum() / (weights[order] * own).sum() for own in (second, ~second)]
        gaps = abs(shares[0] - shares[1])[:-1] * (np.diff(values[order]) > 0)
        if gaps.max() > 0.2 + 2 / np.sqrt(weights.sum()):  # Kolmogorov's distance, well beyond chance
            split = values[order][gaps.argmax() :][:2].mean()
            return (
                f"Meta-d′ needs two classes, and the answers change near {split:.4g}. "
                "If the task was to judge the stimulus against a value, give --stimulus-split VALUE."
            )
    scored = "accuracy" in data and _share(data, _accuracy(data) >= 0) >= 1 - MAX_STRAYS
    column = "Its accuracy column" if scored else "A column that scores each trial, named with --accuracy-column,"
    return (
        f"No split of them predicts the response, which marks an estimation task, and that has no meta-d′. {column} "
        "gives the other measures, with --stimulus-column none --response-column none."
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
    agreement = np.average((found.correct == stated)[known], weights=_weights(data)[known]) if known.any() else np.nan
    if agreement < 0.02:  # the same codes, the other way round
        found, answers, agreement = Answers(1 - found.correct, found.stimulus), answers[::-1], 1 - agreement
    if agreement < 0.95 and is_guess:
        raise InputError(
            f"{data.name}: matching the responses {listed(answers)} to the stimuli {listed(classes)} agrees with the "
            f"accuracy column on only {agreement:.0%} of trials. Give --response-order, or check the columns."
        )
    check = f" The accuracy column agrees on {agreement:.1%} of trials." if known.any() else ""
    data.notes.append(
        f"{'Warning: ' * bool(agreement < 0.95)}{data.name}: response '{answers[0]}' is right for stimulus "
        f"'{classes[0]}' (S1), and '{answers[1]}' for '{classes[1]}' "
        f"(S2){', matched by their order' if is_guess else ''}. That makes {_share(data, found.correct):.0%} of "
        f"answers right.{check}"
    )
    return found


def _many_classes(data: Data, classes: list[str], stimuli: Any) -> Answers:
    why = f"it needs two stimulus classes, and this task has {len(classes)}"
    if "accuracy" in data:
        return Answers(_by_accuracy_alone(data), why_not_two=why)
    codes, labels = coded(data, "response")
    named = np.array([classes.index(label) if label in classes else -1 for label in labels])[codes]
    if _share(data, named < 0) > MAX_STRAYS or len(labels) == 2 < len(classes):
        raise InputError(
            f"{data.name} has the stimuli {listed(classes)} and the responses {listed(labels)}, so it is not "
            "clear which answers are right. Give --accuracy-column, or --stimulus-split VALUE."
        )
    data.drop(named < 0, "with a stray response")
    return Answers((named[named >= 0] == stimuli()).astype(int), why_not_two=why)
