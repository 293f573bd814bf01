"""Read any kind of log, score it, and say what is missing from it."""

import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from selection.bandits import Floats
from selection.files.arrays import is_arrays, read_arrays
from selection.files.harness import as_table, harness_files
from selection.files.logged import Logged
from selection.files.near_misses import near_misses
from selection.files.options import LogReading
from selection.files.tables import read_log_table
from selection.outputs import Outputs, camps_of
from selection.scales import ROUNDING, SCALES
from workbench import InputError, InputFile, counted
from workbench.reading import Source, listed


def read_outputs(
    source: Source,
    notes: list[str],
    how: LogReading | None = None,
    *,
    costs: bool = False,
    votes: bool = False,
    shared: bool = True,
) -> Outputs:
    """`costs` and `votes` say whether the caller will use them.

    With `shared`, only the items on which every model has an output are kept, unless a missing one counts as wrong.
    """
    how = how or LogReading()
    source = InputFile.from_path(source) if isinstance(source, str | os.PathLike) else source
    name = source.name if isinstance(source, InputFile) else "The frame"
    if isinstance(source, InputFile) and is_arrays(source):
        if how.where:
            raise InputError(f"--where needs a table, and {name} holds arrays.")
        logged = read_arrays(source, how.models, notes)
    else:
        if isinstance(source, InputFile) and (samples := harness_files(source)):
            source = replace(as_table(name, samples, how.correct_column, notes), keep_case=source.keep_case)
        logged = read_log_table(source, how, costs, notes)
    outputs = _scored(name, logged, how, notes)
    _check(name, outputs)
    if votes and "prediction" not in logged.parts:
        notes.append(f"{name} does not say what each model predicted, so the vote cannot count agreement.")
    gaps = (~outputs.answered).sum(axis=0)
    if gaps.any():
        lacking = [f"{model} on {count:,}" for model, count in zip(outputs.models, gaps, strict=True) if count]
        said = f"{name}: of {counted(len(outputs), 'trial')}, there is no output for {', '.join(lacking)}."
        if how.missing == "wrong":
            notes.append(f"{said} A model cannot be chosen there, and alone it counts as wrong.")
        elif shared:
            whole, outputs = len(outputs), outputs.taken(outputs.answered.all(axis=1))
            notes.append(
                f"{'Warning: ' * (len(outputs) < 0.9 * whole)}{said} Used the {len(outputs):,} that all the models "
                "share. If a missing output is a failure to answer, give --missing wrong."
            )
            if not len(outputs):
                raise InputError(f"{said} So no item has every model's. Choose fewer with --models.")
        else:
            notes.append(f"{said} Each model is judged on its own outputs.")
    notes += _cautions(name, outputs)
    return outputs


def _scored(name: str, logged: Logged, how: LogReading, notes: list[str]) -> Outputs:
    parts, written = logged.parts, logged.parts["confidence"]
    predictions = parts.get("prediction", np.arange(len(logged.models)) + np.zeros(written.shape, int))
    if "correct" in parts:  # a grader's verdict outranks a comparison of text
        right, answered = parts["correct"] == 1, parts["correct"] >= 0
        # A graded answer whose text was not logged agrees with no other.
        unlike = predictions.max() + 1 + np.arange(len(logged.models))
        predictions, scored = np.where(predictions < 0, unlike, predictions), answered.any(axis=1)
    else:
        right, answered, scored = predictions == logged.label[:, None], predictions >= 0, logged.label >= 0
        notes += near_misses(name, logged) if logged.classes else []
        if scored.any() and not np.isin(predictions[answered], logged.label[scored]).any():
            raise InputError(f"{name}: the models are never right. Do their predictions name classes as the labels do?")
    if not (kept := scored & answered.any(axis=1)).all():
        notes.append(f"{name}: dropped {counted(int((~kept).sum()), 'trial')} with no label, or no output at all.")
    written = np.where(answered, written, np.nan)
    scales = _scales(name, logged, how, notes)
    chances = [SCALES[scale].to_probability(own) for scale, own in zip(scales, written.T, strict=True)]
    plain = set(scales) == {"probability"}
    return Outputs(
        logged.models,
        np.minimum(np.column_stack(chances), 1),
        right & answered,
        camps_of(np.where(answered, predictions, -1)),
        () if plain else scales,
        None if plain else written,
        _filled_costs(name, logged, notes),
    ).taken(kept)


def _scales(name: str, logged: Logged, how: LogReading, notes: list[str]) -> list[str]:
    columns, found = logged.parts["confidence"].T, list[str]()
    if np.isnan(columns).all():
        raise InputError(f"{name} has no confidence for any model. Name their column with --confidence-column.")
    for model, values in zip(logged.models, columns, strict=True):
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        # The top logit is often positive and under 100 too, but it seldom gets near a typical percentage.
        guess = "percent" if high > 50 and np.median(known) > 25 else "probability"
        if high <= ROUNDING and (columns < 0).any():
            guess = "log-probability"
        scale: str = how.confidence_scale or logged.scales.get(model) or guess
        found.append(scale)
        if low < SCALES[scale].low or high > SCALES[scale].high:
            raise InputError(
                f"{name}: the confidences of {model} run from {low:g} to {high:g}, so they look like "
                f"{'log-probabilities' if high <= 0 else 'logits'}, not a {scale}. Apply a softmax and give the top "
                "probability, or say what they are with --confidence-scale."
            )
    for scale in sorted(set(found) - {"probability"}):
        models = [model for model, own in zip(logged.models, found, strict=True) if own == scale]
        whose = "" if len(models) == len(found) else f" of {listed(models)}"
        notes.append(f"{name}: read the confidences{whose} as {scale}. Rules take them on that scale.")
    return found


def _filled_costs(name: str, logged: Logged, notes: list[str]) -> Floats | None:
    if (costs := logged.parts.get("cost")) is None:
        return None
    blank = np.isnan(costs)
    if unpriced := [model for model, own in zip(logged.models, blank.T, strict=True) if own.all()]:
        raise InputError(f"{name} has no cost for {listed(unpriced)}. Add them, or give --costs.")
    if blank.any():
        notes.append(f"{name}: took each model's mean for {counted(blank.sum(), 'missing cost')}.")
    return np.asarray(np.where(blank, np.nanmean(costs, axis=0), costs))


def _check(name: str, outputs: Outputs) -> None:
    for model, given in zip(outputs.models, outputs.answered.sum(axis=0), strict=True):
        if given < 0.1 * len(outputs):
            raise InputError(
                f"{name}: '{model}' has an output on only {given:,} of {len(outputs):,} trials. Is its "
                "name misspelt? Mend it, or leave it out with --models."
            )
    if ((np.take_along_axis(outputs.right, outputs.camps, axis=1) != outputs.right) & outputs.answered).any():
        raise InputError(f"{name}: on some trial, the same prediction is marked right for one model and not another.")


def _cautions(name: str, outputs: Outputs) -> Iterator[str]:
    unrated = (outputs.answered & np.isnan(outputs.confidence)).sum(axis=0)
    for at, model in enumerate(outputs.models):
        if len(outputs) and not outputs.right[:, at].any():
            yield f"Warning: {name}: {model} is never right. Do its predictions name classes as the labels do?"
        if unrated[at]:
            which = "any answer" if unrated[at] == outputs.answered[:, at].sum() else counted(unrated[at], "answer")
            yield f"{name}: {model} has no confidence for {which}. Those answers are still scored."
