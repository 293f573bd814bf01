"""Read a log that is a table: wide, with a row for each item, or long, with one for each item and model."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from selection.files.logged import Logged, chosen_models
from selection.files.options import LogReading
from selection.outputs import class_name
from selection.scales import Scale
from selection.vote import Codes
from workbench import Column, Data, InputError, read_table
from workbench.reading import Filter, Source, fold, listed

_LABEL = ("true label", "truth", "target", "gold", "ground truth", "y", "y true", "actual", "class")
_KEY = ("correct answer", "gold answer", "true answer", "gold label", "answer key")  # a label, and no model's answer
_MODEL = ("model name", "model id", "llm")
_ITEM = ("trial", "id", "item id", "example", "question", "question id", "input", "index", "sample")
_OTHER_ITEM = ("doc id", "example id", "sample id", "prompt id", "qid", "idx")
_PARTS = {
    "prediction": ("prediction", "pred", "predicted", "answer", "output"),
    "logprob": ("logprob", "log prob", "log probability", "logp"),  # before confidence, which would match its end
    "confidence": ("confidence", "stated confidence", "conf", "probability", "prob", "proba"),
    "correct": ("correct", "is correct", "right"),
    "cost": ("cost", "cost usd", "price"),
}
_RIGHT = dict.fromkeys(("1", "true", "yes", "correct", "right"), 1)
_RIGHT |= dict.fromkeys(("0", "false", "no", "incorrect", "wrong"), 0)
_MAX_CELLS = 20_000_000


def read_log_table(source: Source, how: LogReading, costs: bool, notes: list[str]) -> Logged:
    filters = [Filter.parse(text) for text in how.where]
    named = [_role(how, "label", (*_LABEL, *_KEY)), _role(how, "model", _MODEL)]
    parts = [part for part in _PARTS if costs or part != "cost"]
    data = read_table(
        source,
        named,
        given_header=partial(_columns, how, named, parts),
        also=[own.column for own in filters],
        sheet=how.sheet,
        decimal=how.decimal,
    )
    for own in filters:
        own.apply(data)
    logged = (_long if "model" in data else _wide)(data, how)
    notes += dict.fromkeys(data.notes)
    return logged


def _role(how: LogReading, role: str, synonyms: Sequence[str]) -> Column:
    return Column(role, synonyms, required=False, chosen=how.column(role), flag=f"--{role}-column")


def _has(header: Sequence[str], column: Column) -> bool:
    names = [column.chosen] if column.chosen else [column.role, *column.synonyms]
    return not set(map(fold, names)).isdisjoint(map(fold, header))


def _columns(how: LogReading, named: list[Column], parts: list[str], header: Sequence[str]) -> list[Column]:
    """The roles in this header. In a wide one they are called as in "confidence of NAME"."""
    label, model = named
    if _has(header, plainer := _role(how, "label", _LABEL)):
        label = plainer
    long = {part: _role(how, part, _PARTS[part]) for part in parts}
    if model.chosen or (_has(header, model) and any(_has(header, column) for column in long.values())):
        if how.confidence_column or _has(header, long["confidence"]):
            del long["logprob"]
        item = _role(how, "item", _ITEM)
        return [label, model, item if _has(header, item) else _role(how, "item", _OTHER_ITEM), *long.values()]
    endings = {part: [own] if (own := how.column(part)) else _PARTS[part] for part in parts}
    found: dict[str, dict[str, str]] = {}
    for title in (title for title in header if not _has([title], label) and not _has([title], Column("", _KEY))):
        for part in sorted(parts, key=lambda part: not how.column(part)):
            words = "|".join(r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", word))) for word in endings[part])
            if match := re.fullmatch(rf"(?:(.+?)[\W_]+|(.*?[a-z\d])(?=[A-Z]))??(?i:{words})\W*", title):
                name = match[1] or match[2] or "model"
                own_parts = found.setdefault(next((seen for seen in found if fold(seen) == fold(name)), name), {})
                if own_parts.setdefault(part, title) != title:
                    raise InputError(f"The columns '{own_parts[part]}' and '{title}' could each be {name}'s {part}.")
                break
    for name in [name for name, own in found.items() if own.keys() == {"logprob"}]:
        stem = fold(re.sub(r"(?i)prob(ability)?\W*$", "", found[name]["logprob"]))
        for other in (own for own in found if fold(own) == stem):  # log_prob, beside log_pred, is of the model "log"
            found[other].setdefault("confidence", found[name].pop("logprob"))
    for part in (part for part in parts if how.column(part) and not any(part in own for own in found.values())):
        raise InputError(f"--{part}-column: no column ends in '{how.column(part)}'. There are {listed(header)}.")
    return [
        label,
        *(
            Column(f"{part} of {name}", chosen=title)
            for name, own_parts in found.items()
            for part, title in own_parts.items()
            if own_parts.keys() != {"cost"} and not (part == "logprob" and "confidence" in own_parts)
        ),
    ]


class _Cells:
    """Reads the parts, with one set of codes for the labels and all the predictions."""

    def __init__(self, data: Data) -> None:
        self._data, self._codes, self._spellings = data, dict[str, int](), dict[str, int]()

    @property
    def classes(self) -> list[str]:
        first = {code: text for text, code in reversed(self._spellings.items())}
        return [first[code] for code in range(len(first))]

    def scale(self, part: str, role: str) -> Scale | None:
        if part == "logprob":
            return "log-probability"
        return "percent" if any(text.endswith("%") for text in self._data.distinct(role)[1]) else None

    def read(self, part: str, role: str) -> Any:
        data = self._data
        if part == "cost":
            if ((costs := data.numbers(role)) < 0).any():
                raise data.error(int((costs < 0).argmax()), "a cost cannot be below 0.")
            return costs
        if part in ("confidence", "logprob"):
            values = data.numbers(role, percent=True)
            return (100 * values).round(12) if self.scale(part, role) == "percent" else values
        at, texts = data.distinct(role)
        if part == "correct":
            for odd in (text for text in texts if class_name(text) not in _RIGHT):
                row = int((at == texts.index(odd)).argmax())
                raise data.error(row, f"{data.headers[role]} is '{odd}'. Use 1 and 0, or true and false.")
            codes = [_RIGHT[class_name(text)] for text in texts]
        else:
            codes = [self._codes.setdefault(class_name(text), len(self._codes)) for text in texts]
            self._spellings |= zip(texts, codes, strict=True)
            if len(self._spellings) > len(self._codes):
                data.notes.append(f"{data.name}: matched classes that differ in case, spacing or '.0'.")
        return np.array([*codes, -1])[at]

    def label(self) -> Codes:
        return np.asarray(self.read("label", "label") if "label" in self._data else np.full(len(self._data), -1))


def _check_parts(data: Data, parts: Collection[str]) -> None:
    if not ("correct" in parts or ("prediction" in parts and "label" in data)):
        raise InputError(
            f"{data.name} needs a label column, and a prediction and a confidence for every model, as in "
            "NAME_prediction and NAME_confidence. NAME_correct can replace labels. Name other columns with "
            f"--label-column, --correct-column and the like. It has {listed([*data.headers.values(), *data.unused])}."
        )


def _wide(data: Data, how: LogReading) -> Logged:
    found: dict[str, list[str]] = {}
    for part, _, name in (role.partition(" of ") for role in data.headers if " of " in role):
        found.setdefault(name, []).append(part)
    _check_parts(data, set().union(*found.values()))
    names = [list(found)[at] for at in chosen_models(data.name, list(found), how.models)]
    for name in names:
        # Beside named models, a bare `answer` is likelier to be the key than a model that is never wrong.
        bare = name == "model" and len(names) > 1 and len(found[name]) == 1
        if bare or {"prediction", "correct"}.isdisjoint(found[name]):
            has = [data.headers[f"{part} of {name}"] for part in found[name]]
            raise InputError(f"{data.name} has only {listed(has)} for {name}. Use --models.")
    shared = [part for part in ("prediction", "correct", "cost") if all(part in found[name] for name in names)]
    _check_parts(data, shared)
    if "cost" not in shared and (priced := [name for name in names if "cost" in found[name]]):
        raise InputError(f"{data.name} has costs only for {listed(priced)}. Add the others', or give --costs.")
    cells = _Cells(data)
    label = cells.label()
    parts = {part: np.column_stack([cells.read(part, f"{part} of {name}") for name in names]) for part in shared}
    parts["confidence"], scales = np.full((len(data), len(names)), np.nan), dict[str, Scale]()
    for at, name in enumerate(names):
        for part in {"confidence", "logprob"}.intersection(found[name]):
            parts["confidence"][:, at] = cells.read(part, f"{part} of {name}")
            scales |= {name: scale} if (scale := cells.scale(part, f"{part} of {name}")) else {}
    # In place of the reader's list of every column.
    data.notes[:] = [note for note in data.notes if f" of {names[0]} from column " not in note]
    data.notes.append(f"{data.name}: read {', '.join(sorted(parts))} for the models {listed(names)}.")
    return Logged(names, parts, label, cells.classes, scales)


def _long(data: Data, how: LogReading) -> Logged:
    present = [part for part in _PARTS if part in data]
    _check_parts(data, present)
    data.drop_missing("model", *["item"] * ("item" in data))
    (model, names), cells = data.labels("model"), _Cells(data)
    wanted = chosen_models(data.name, names, how.models)
    item, items = data.labels("item") if "item" in data else _items_by_order(data, model)
    if len(items) * len(names) > _MAX_CELLS:
        raise InputError(f"{data.name}: the models share too few items. Each should have a row for every item.")
    first = np.unique(item * len(names) + model, return_index=True)[1]
    if len(first) < len(data):
        again = np.setdiff1d(np.arange(len(data)), first)[0]
        raise data.error(
            again,
            f"{names[model[again]]} already has a row for item {items[item[again]]}. Keep one with --where, or name "
            "the items with --item-column.",
        )
    parts, label = {"confidence": np.full((len(items), len(wanted)), np.nan)}, np.full(len(items), -1)
    scales: dict[str, Scale] = {}
    for part in present:
        values = np.full((len(items), len(names)), -1 if part in ("prediction", "correct") else np.nan)
        values[item, model] = cells.read(part, part)
        if part in ("confidence", "logprob"):
            if "confidence" in data and "logprob" in data:
                raise InputError(f"{data.name}: some files have a confidence and some a logprob. Use one throughout.")
            scales = dict.fromkeys(names, scale) if (scale := cells.scale(part, part)) else {}
        parts["confidence" if part == "logprob" else part] = values[:, wanted]
    np.maximum.at(label, item, given := cells.label())
    if (clash := np.flatnonzero((given >= 0) & (given != label[item]))).size:
        raise data.error(clash[0], f"item {items[item[clash[0]]]} has another label in another row.")
    data.notes.append(f"{data.name}: took the items in order of appearance.")
    return Logged([names[at] for at in wanted], parts, label, cells.classes, scales)


def _items_by_order(data: Data, model: Codes) -> tuple[Codes, list[str]]:
    counts = np.bincount(model)
    if np.ptp(counts):
        raise InputError(
            f"{data.name} has no 'item' column, and its models differ in their number of rows. Name the column that "
            f"pairs them with --item-column. The unused ones are {listed(data.unused) or 'none'}."
        )
    if len(counts) > 1:
        data.notes.append(
            f"Warning: {data.name} has no 'item' column, so each model's rows were taken to be the same items in the "
            "same order. If they are not, give --item-column."
        )
    return model.argsort(kind="stable").argsort() % counts[0], [f"number {at + 1}" for at in range(counts[0])]
