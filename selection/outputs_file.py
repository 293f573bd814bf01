"""Read logged outputs, in wide or long form."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from selection.arrays_file import is_arrays, read_arrays
from selection.bandits import Floats
from selection.outputs import MAX_MODELS, Outputs, camps_of, class_name
from selection.vote import Codes
from workbench import Column, Data, InputError, InputFile, counted, read_table, suggest
from workbench.reading import Source, assign_roles, fold, listed

Scale = Literal["probability", "percent", "log-odds", "log-probability"]

_SCALES: dict[str, Callable[[Floats], Floats]] = {
    "probability": lambda values: values,
    "percent": lambda values: values / 100,
    "log-odds": lambda values: 1 / (1 + np.exp(-values)),
    "log-probability": np.exp,
}
_LABEL = ("true label", "truth", "target", "gold", "ground truth", "y", "y true", "actual", "class")
_PARTS = {
    "prediction": ("prediction", "pred", "predicted", "answer", "output"),
    "confidence": ("confidence", "conf", "probability", "prob", "proba"),
    "correct": ("correct", "right"),
}
_ITEM = ("trial", "id", "item id", "example", "question", "question id", "input", "index", "sample")
_RIGHT = dict.fromkeys(("1", "true", "yes", "correct", "right"), 1)
_RIGHT |= dict.fromkeys(("0", "false", "no", "incorrect", "wrong"), 0)
_MAX_CELLS = 20_000_000


def read_outputs(
    source: Source, notes: list[str], models: Sequence[str] | None = None, scale: Scale | None = None, **options: Any
) -> Outputs:
    source = InputFile.from_path(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(source, InputFile) and is_arrays(source):
        name, (names, parts, label) = source.name, read_arrays(source, notes)
        wanted = _chosen(name, names, models)
        names, parts = [names[at] for at in wanted], {part: values[:, wanted] for part, values in parts.items()}
    else:
        roles = [Column("label", _LABEL, required=False), Column("model", ("model name",), required=False)]
        data = read_table(source, roles, others=True, **options)
        name, (names, parts, label) = data.name, (_long if "model" in data else _wide)(data, models)
        notes += dict.fromkeys(data.notes)
    confidence = np.column_stack(
        [_probabilities(name, *pair, scale, notes) for pair in zip(names, parts["confidence"].T, strict=True)]
    )
    predictions = parts.get("prediction", np.arange(len(names)) + np.zeros(confidence.shape, int))
    if "correct" in parts:
        right, scored = parts["correct"] == 1, (parts["correct"] >= 0).any(axis=1)
        predictions = np.where(parts["correct"] < 0, -1, predictions)
    else:
        right, scored = predictions == label[:, None], label >= 0
    answered = (predictions >= 0) & ~np.isnan(confidence)
    kept = scored & answered.any(axis=1)
    if "prediction" not in parts:
        notes.append(f"{name} does not say what each model predicted, so the vote cannot count agreement.")
    if not kept.all():
        notes.append(f"{name}: dropped {counted(int((~kept).sum()), 'trial')} with no label, or no output at all.")
    camps = camps_of(np.where(answered, predictions, -1))
    outputs = Outputs(names, np.where(answered, confidence, np.nan), right & answered, camps).taken(kept)
    _check(name, outputs, notes)
    return outputs


def _check(name: str, outputs: Outputs, notes: list[str]) -> None:
    for model, hits, gaps in zip(outputs.models, outputs.right.sum(0), (outputs.camps < 0).sum(0), strict=True):
        if gaps > 0.9 * len(outputs):
            raise InputError(
                f"{name}: '{model}' has an output on only {len(outputs) - gaps:,} of {len(outputs):,} trials. Is its "
                "name misspelt? Mend it, or leave it out with --models."
            )
        if not hits:
            raise InputError(f"{name}: {model} is never right. Do its predictions name classes as the labels do?")
        if gaps:
            notes.append(
                f"{name}: {model} has no output on {counted(gaps, 'trial')}. It cannot be chosen there, and alone it "
                "counts as wrong."
            )
    if ((np.take_along_axis(outputs.right, outputs.camps, axis=1) != outputs.right) & (outputs.camps >= 0)).any():
        raise InputError(f"{name}: on some trial, the same prediction is marked right for one model and not another.")


def _chosen(name: str, found: list[str], models: Sequence[str] | None) -> list[int]:
    folded = [class_name(model) for model in found]
    for model in models or ():
        if class_name(model) not in folded:
            raise InputError(f"--models: {name} has no model '{model}'. {suggest(model, found)}")
    wanted = list(dict.fromkeys(folded.index(class_name(model)) for model in models or found))
    if not 1 <= len(wanted) <= MAX_MODELS:
        raise InputError(
            f"{name} has {counted(len(wanted), 'model')}, and from 1 to {MAX_MODELS} can be read. Each needs the "
            "columns NAME_prediction and NAME_confidence. Choose some with --models."
        )
    return wanted


class _Classes:
    """One set of codes for the labels and all the predictions."""

    def __init__(self, data: Data) -> None:
        self._data, self._codes, self._spellings = data, dict[str, int](), set[str]()

    def read(self, part: str, column: str) -> Any:
        if part == "confidence":
            return self._data.numbers(column, percent=True)
        cells = self._data.text(column)
        names = {cell: class_name(cell) for cell in dict.fromkeys(cells) if cell is not None}
        if part == "correct":
            if odd := [cell for cell, name in names.items() if name not in _RIGHT]:
                raise self._data.error(cells.index(odd[0]), f"{column} is '{odd[0]}'. Use 1 and 0, or true and false.")
            codes = {cell: _RIGHT[name] for cell, name in names.items()}
        else:
            codes = {cell: self._codes.setdefault(name, len(self._codes)) for cell, name in names.items()}
            self._spellings |= set(names)
            if len(self._spellings) > len(self._codes):
                self._data.notes.append(f"{self._data.name}: matched classes that differ in case, spacing or '.0'.")
        return np.array([-1 if cell is None else codes[cell] for cell in cells])


def _usable(data: Data, parts: set[str]) -> list[str]:
    """The parts to read, of those that every model has."""
    if "confidence" not in parts or not ("correct" in parts or ("prediction" in parts and "label" in data)):
        raise InputError(
            f"{data.name} needs a label column, and a prediction and a confidence for every model, as in "
            f"NAME_prediction and NAME_confidence. NAME_correct can replace labels. It has {listed(data.others)}."
        )
    # A grader's verdict outranks a comparison of text.
    return sorted(parts)


def _wide(data: Data, models: Sequence[str] | None) -> tuple[list[str], dict[str, Any], Codes]:
    found: dict[str, dict[str, str]] = {}
    for title in data.others:
        for part, words in _PARTS.items():
            if match := re.fullmatch(rf"(?:(.+?)[\W_]+|(.*[a-z\d])(?=[A-Z]))?(?i:{'|'.join(words)})\W*", title):
                model = match[1] or match[2] or "model"
                own = found.setdefault(next((seen for seen in found if fold(seen) == fold(model)), model), {})
                if own.setdefault(part, title) != title:
                    raise InputError(f"{data.name}: '{own[part]}' and '{title}' could each be {model}'s {part}.")
    _usable(data, set().union(*found.values()))
    names = [list(found)[at] for at in _chosen(data.name, list(found), models)]
    for name in names:
        if "confidence" not in found[name] or len(found[name]) < 2:
            raise InputError(f"{data.name} has only {listed(list(found[name].values()))} for {name}. Use --models.")
    classes, parts = _Classes(data), _usable(data, set.intersection(*(set(found[name]) for name in names)))
    data.notes.append(f"{data.name}: read {', '.join(parts)} for the models {listed(names)}.")
    label = classes.read("label", "label") if "label" in data else np.full(len(data), -1)
    return names, {part: np.column_stack([classes.read(part, found[n][part]) for n in names]) for part in parts}, label


def _long(data: Data, models: Sequence[str] | None) -> tuple[list[str], dict[str, Any], Codes]:
    roles = [Column("item", _ITEM), *(Column(part, words, required=False) for part, words in _PARTS.items())]
    found = {role: data.others[at] for role, at in assign_roles(data.name, data.others, roles).items()}
    data.drop_missing("model", found["item"])
    (model, names), (item, items), classes = data.labels("model"), data.labels(found["item"]), _Classes(data)
    wanted = _chosen(data.name, names, models)
    if len(items) * len(names) > _MAX_CELLS:
        raise InputError(f"{data.name}: the models share too few items. Each should have a row for every item.")
    first = np.unique(item * len(names) + model, return_index=True)[1]
    if len(first) < len(data):
        again = np.setdiff1d(np.arange(len(data)), first)[0]
        raise data.error(again, f"{names[model[again]]} already has a row for item {items[item[again]]}.")
    parts, label = {}, np.full(len(items), -1)
    for part in _usable(data, set(found) - {"item"}):
        parts[part] = np.full((len(items), len(names)), np.nan if part == "confidence" else -1)
        parts[part][item, model] = classes.read(part, found[part])
    if "label" in data:
        np.maximum.at(label, item, given := classes.read("label", "label"))
        if (clash := np.flatnonzero((given >= 0) & (given != label[item]))).size:
            raise data.error(clash[0], f"item {items[item[clash[0]]]} has another label in another row.")
    data.notes.append(f"{data.name}: read {listed(list(found.values()))}, with the items in order of appearance.")
    return [names[at] for at in wanted], {part: values[:, wanted] for part, values in parts.items()}, label


def _probabilities(name: str, model: str, values: Floats, scale: Scale | None, notes: list[str]) -> Floats:
    known = values[~np.isnan(values)]
    if not len(known):
        raise InputError(f"{name} has no confidence for {model}. Leave it out with --models.")
    low, high = known.min(), known.max()
    # The top logit is often positive and under 100 too, but it seldom gets near a typical percentage.
    guess = "percent" if high > 50 and np.median(known) > 25 else "probability"
    with np.errstate(over="ignore"):
        chances = _SCALES[scale or guess](values)
    if np.nanmin(chances) < 0 or np.nanmax(chances) > 1 + 1e-6:
        raise InputError(
            f"{name}: the confidences of {model} run from {low:g} to {high:g}, so they look like "
            f"{'log-probabilities' if high <= 0 else 'logits'}. Apply a softmax and give the top probability, or say "
            "what they are with --confidence-scale."
        )
    if (scale or guess) != "probability":
        notes.append(f"{name}: read the confidences of {model} ({low:g} to {high:g}) as {scale or guess}.")
    return np.asarray(np.minimum(chances, 1))
