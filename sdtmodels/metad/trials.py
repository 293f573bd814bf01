"""Read a confidence study into count tables, one for each participant and condition."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sdtmodels.metad.answers import MAX_STRAYS, Codes, read_answers
from sdtmodels.metad.counts import Floats, columns_of, quantile_bins
from sdtmodels.metad.vectors import VECTORS, unfold
from workbench import Column, Data, InputError, read_table
from workbench.reading import PARTICIPANT, Source, canonical, coded, listed, trial_counts

MAX_RATINGS = 12  # a scale with more values is binned
DEFAULT_BINS = 4
MAX_TABLES = 100_000
ROLES = {
    "confidence": ("conf", "rating", "confidence rating"),
    "participant": PARTICIPANT,
    "stimulus": ("stim", "stimuli", "signal"),
    "response": ("resp", "responses", "answer", "choice"),
    "accuracy": ("correct", "acc", "is correct"),
    "count": ("counts",),
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file where it does not speak for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role; "none" leaves a role out
    by: Sequence[str] = ()
    where: Sequence[str] = ()
    bins: int | None = None
    confidence_order: Sequence[str] | None = None
    response_order: Sequence[str] | None = None
    stimulus_split: float | None = None
    certainty: float | None = None  # the confidence that means a probability of 1
    sheet: str | None = None
    decimal: Any = None
    encoding: str | None = None


@dataclass(frozen=True, eq=False)
class Tables:
    groups: dict[str, list[str]]  # the participant and conditions of each table
    by_correctness: Floats  # [table, (wrong, right), rating]
    counts: Floats | None  # [table, stimulus, 2K], if the task has two classes
    why_not_two: str
    confidence_sums: Floats  # [table, (sum, sum of squares)] of the file's own values
    brier_sums: Floats | None  # likewise, of squared errors, if confidence is a probability
    calibration: Floats | None  # [tenth, (trials, summed probability, right answers)], over everyone


def read_tables(source: Source, how: Reading, notes: list[str]) -> Tables:
    filters = [_parse_filter(text) for text in how.where]
    data = _read(source, how, [*how.by, *(name for name, _, _ in filters)])
    for name, keep, values in filters:
        codes, labels = coded(data, data.role_of(name))
        if unknown := [value for value in values if value not in labels]:
            raise InputError(f"--where: column '{name}' has no '{unknown[0]}'. It has {listed(labels)}.")
        data.drop(np.isin(codes, [labels.index(value) for value in values]) != keep, f"by the filter on '{name}'")
    keys = {"participant": "participant"} if "participant" in data else {}
    keys |= {name: data.role_of(name) for name in how.by}
    data.drop_missing("confidence", *keys.values(), *(["count"] if "count" in data else []))
    if how.confidence_order is None:
        _drop_stray_confidences(data)
    answers = read_answers(data, how.response_order, how.stimulus_split)

    weights = trial_counts(data, "count") if "count" in data else np.ones(len(data))
    group, groups, person = _groups(data, keys)
    confidence = _confidence(data, how.confidence_order)
    rating, ratings = _ratings(data, confidence, person, weights, how.bins)
    size = len(groups["participant"])

    def total(cells: Codes, values: Floats, *shape: int) -> Floats:
        return np.bincount(cells, values, int(np.prod(shape))).reshape(shape).astype(float)

    def sums(values: Floats) -> Floats:
        return np.column_stack([total(group, weights * values**power, size) for power in (1, 2)])

    counts = brier = calibration = None
    if answers.stimulus is not None:
        column = columns_of(answers.stimulus == answers.correct, rating, ratings)
        counts = total((group * 2 + answers.stimulus) * 2 * ratings + column, weights, size, 2, 2 * ratings)
    if (chance := _probabilities(data, confidence, how)) is not None:
        brier, tenth = sums((chance - answers.correct) ** 2), np.minimum(chance * 10 + 1e-9, 9).astype(int)
        calibration = np.column_stack([total(tenth, weights * part, 10) for part in (1, chance, answers.correct)])
    by_correctness = total((group * 2 + answers.correct) * ratings + rating, weights, size, 2, ratings)
    notes += dict.fromkeys(data.notes)
    return Tables(groups, by_correctness, counts, answers.why_not_two, sums(confidence), brier, calibration)


def _read(source: Source, how: Reading, extra: Sequence[str]) -> Data:
    if unknown := set(how.columns) - set(ROLES):
        raise InputError(f"'{min(unknown)}' is not a role. The roles are {', '.join(ROLES)}.")
    columns = [
        Column(role, names, required=role == "confidence", chosen=how.columns.get(role), flag=f"--{role}-column")
        for role, names in ROLES.items()
        if how.columns.get(role) != "none" or role == "confidence"
    ]
    options: dict[str, Any] = {"also": extra, "sheet": how.sheet, "decimal": how.decimal, "encoding": how.encoding}
    try:
        return read_table(source, columns, **options)
    except InputError as as_trials:
        named = [column for column in columns if column.role == "participant"]
        try:
            vectors = read_table(source, [*map(Column, VECTORS), *named], **options)
        except InputError:
            raise as_trials from None
    return unfold(vectors, extra)


def _parse_filter(text: str) -> tuple[str, bool, list[str]]:
    if not (match := re.fullmatch(r"(.+?)(!=|=)(.+)", text)):
        raise InputError(f"--where {text}: write it as COLUMN=VALUE or COLUMN!=VALUE, with | between alternatives.")
    return match[1].strip(), match[2] == "=", [canonical(value.strip()) for value in match[3].split("|")]


def _groups(data: Data, keys: Mapping[str, str]) -> tuple[Codes, dict[str, list[str]], Codes]:
    """Each row's table, the tables' labels, and each row's participant."""
    labelled = {name: data.labels(role) for name, role in keys.items()}
    if "participant" not in labelled:
        labelled = {"participant": (np.zeros(len(data), np.int64), ["all"])} | labelled
        data.notes.append(f"{data.name} has no participant column, so it was read as one person's.")
    group = np.zeros(len(data), np.int64)
    for codes, labels in labelled.values():
        _, first, group = np.unique(group * len(labels) + codes, return_index=True, return_inverse=True)
    if len(first) > MAX_TABLES:
        raise InputError(f"That makes {len(first):,} groups, over the limit of {MAX_TABLES:,}. Check --by.")
    groups = {name: [labels[code] for code in codes[first]] for name, (codes, labels) in labelled.items()}
    return group, groups, labelled["participant"][0]


def _drop_stray_confidences(data: Data) -> None:
    codes, labels = data.labels("confidence")
    words = [at for at, label in enumerate(labels) if label[0].isalpha()]
    stray = np.isin(codes, words)
    if stray.mean() > MAX_STRAYS:
        raise InputError(
            f"{data.name} gives confidence in words: {listed([labels[at] for at in words])}. "
            "Give --confidence-order with all of them, from least to most confident."
        )
    data.drop(stray, f"with a stray confidence ({listed([labels[at] for at in words])})")


def _confidence(data: Data, order: Sequence[str] | None) -> Floats:
    if order is None:
        return data.numbers("confidence")
    codes, labels = coded(data, "confidence")
    wanted = list(map(canonical, order))
    if (left_out := [label for label in labels if label not in wanted]) or len(set(wanted)) < len(wanted):
        raise InputError(
            f"--confidence-order must name each of {listed(labels)} once. It lacks {listed(left_out) or 'none'}."
        )
    data.notes.append(f"{data.name}: ranked confidence as {listed(wanted)}, from 1 upwards.")
    return np.array([wanted.index(label) + 1.0 for label in labels]).take(codes)


def _ratings(data: Data, confidence: Floats, person: Codes, weights: Floats, bins: int | None) -> tuple[Codes, int]:
    """Ratings from 0, and how many there are."""
    scale = np.unique(confidence)
    if bins is None and len(scale) <= MAX_RATINGS:
        if (scale == np.rint(scale)).all() and scale[-1] - scale[0] < MAX_RATINGS:
            scale = np.arange(scale[0], scale[-1] + 1)  # a rating that nobody used is still on the scale
        data.notes.append(f"{data.name}: the confidence scale is {', '.join(f'{value:g}' for value in scale)}.")
        return np.searchsorted(scale, confidence), max(len(scale), 2)
    bins = bins or DEFAULT_BINS
    rating, order = np.zeros(len(data), np.int64), np.argsort(person, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(person[order])) + 1):
        rating[rows] = quantile_bins(confidence[rows], bins, weights[rows] + 1e-12) - 1
    data.notes.append(
        f"{data.name}: cut each person's confidence ({scale[0]:g} to {scale[-1]:g}) into {bins} bins at their own "
        "quantiles, keeping equal values together."
    )
    return rating, bins


def _probabilities(data: Data, confidence: Floats, how: Reading) -> Floats | None:
    low, high, certainty = confidence.min(), confidence.max(), how.certainty
    if certainty is None and how.confidence_order is None and low >= 0 and len(np.unique(confidence)) > 2:
        certainty = 1 if high <= 1 else 100 if 90 <= high <= 100 else None
    if certainty is None:
        return None
    if low < 0 or high > certainty:
        raise InputError(f"--certainty {certainty:g}: the file's confidence runs from {low:g} to {high:g}.")
    data.notes.append(
        f"The Brier score and calibration take confidence / {certainty:g} as the stated chance of being right. "
        "Ignore them if the scale did not mean that."
    )
    return np.asarray(confidence / certainty)
