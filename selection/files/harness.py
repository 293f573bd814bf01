"""Read the samples that lm-evaluation-harness writes with `--log_samples`, as of its version 0.4.

It writes MODEL/samples_TASK_DATE.jsonl, with a line for each document and filter. Its first releases wrote one indented
list instead. In a multiple-choice task, `filtered_resps` holds a (log-likelihood, is greedy) pair for each choice.
"""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from workbench import InputError, InputFile
from workbench.reading import decode, listed, members

_NAME = re.compile(r"samples_(.+?)(?:_\d{4}-\d\d-\d\dT[\d.-]+)?")
_ENDING = re.compile(r"(?i)\.(jsonl?|ndjson)(\.\w+)?$")
_START = re.compile(r"\s*(?:\{[^\n]*|\[\s*\{.*)", re.DOTALL)  # the first line, or a whole list
_BETWEEN = re.compile(r"[\s,\[\]]*")
_METRICS = ("acc", "exact_match", "acc_norm")  # the first that a line has is its verdict
_HEADER = ("model", "item", "task", "filter", "label", "confidence")
_NAME_THE_TASKS = "Give one task at a time, or a folder for each model with its files named samples_TASK.jsonl."


def harness_files(file: InputFile) -> list[InputFile]:
    """None unless it is such a log, or holds some. The `results_*.json` beside them is passed over."""
    return [own for own in members(file) or [file] if _is_samples(own)]


def _is_samples(file: InputFile) -> bool:
    start = _START.match(decode(file, [])) if _ENDING.search(file.name) else None
    return bool(start and '"doc_id"' in start[0] and '"filtered_resps"' in start[0])


def as_table(name: str, files: list[InputFile], metric: str | None, notes: list[str]) -> InputFile:
    """A long table, whose `task` and `filter` columns serve `--where`."""
    rows, used, targets = [], set[str](), dict[str, tuple[str, str]]()
    for file, (model, task) in zip(files, _models_and_tasks(name, files), strict=True):
        for number, sample in _samples(file):
            try:
                if not (own := metric or next((key for key in _METRICS if key in sample), None)) or own not in sample:
                    raise InputError(
                        f"{file.name}, line {number}: there is no '{metric or 'acc'}'. Name the metric that says "
                        f"whether an answer is right with --correct-column. It has {listed(list(sample))}."
                    )
                prediction, confidence = _answer(sample)
                item = f"{task} {sample['doc_id']}".strip()
                target = str(sample.get("target", ""))[:1_000]
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, IndexError):
                raise _not_whole(file, number) from None
            known, first = targets.setdefault(item, (target, file.name))
            if known != target and first != file.name:
                raise InputError(f"{first} and {file.name} give document {item} different targets. {_NAME_THE_TASKS}")
            used.add(own)
            rows.append([model, item, task, sample.get("filter", "none"), target, confidence, sample[own], prediction])
    notes.append(
        f"{name}: read lm-evaluation-harness samples, scored by {listed(sorted(used))}. A confidence is the likeliest "
        "choice's share of all the choices' likelihood. Generated answers have none."
    )
    # Other metrics may score another choice than the likeliest.
    chose = used == {"acc"} and all(row[-1] is not None for row in rows)
    header, text = [*_HEADER, metric or "correct", *["prediction"] * chose], io.StringIO()
    csv.writer(text).writerows([header, *(row[: len(header)] for row in rows)])
    return InputFile(f"{name} (as a table)", text.getvalue().encode(errors="replace"))


def _samples(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
    text, decoder, number, start, end = decode(file, []), json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        number, start = number + text.count("\n", start, gap.end()), gap.end()
        try:
            sample, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise _not_whole(file, number) from None
        yield number, sample


def _not_whole(file: InputFile, line: int) -> InputError:
    return InputError(f"{file.name}, line {line}: this is not a whole sample. Is it cut short?")


def _models_and_tasks(name: str, files: list[InputFile]) -> list[tuple[str, str]]:
    """The folder names the model, if the files have the names that the harness gave them. Otherwise the file does."""
    paths = [PurePosixPath(_ENDING.sub("", file.name)) for file in files]
    matches = [_NAME.fullmatch(path.name) for path in paths]
    if len({path.parent for path in paths}) > 1:
        found = [
            (str(path.parent), match[1] if match else path.name) for path, match in zip(paths, matches, strict=True)
        ]
        if len({model for model, _ in found}) == len(found) and not all(matches):
            return [(model, "") for model, _ in found]
        for (model, task), _ in filter(lambda pair: pair[1] > 1, Counter(found).items()):
            raise InputError(f"{name} has two runs of {task} for {model}. Keep one.")
        if len({task for _, task in found}) == len(found) and not all(matches):
            raise InputError(f"{name}: the files' names do not say which are of the same task. {_NAME_THE_TASKS}")
        return found
    dated = [match[1] for match in matches if match and match.end(1) < match.end()]
    if len(set(dated)) == len(files):
        return [(paths[0].parent.name or PurePosixPath(name).stem, task) for task in dated]
    return [(path.name, "") for path in paths]


def _answer(sample: dict[str, Any]) -> tuple[int | None, float | None]:
    responses = sample["filtered_resps"]
    # One pair is the likelihood of the right answer itself, which no deployed model could state.
    if len(responses) < 2 or not all(isinstance(own, list) and len(own) == 2 for own in responses):
        return None, None
    likelihoods = [float(own[0]) for own in responses]
    if "acc_mutual_info" in sample:  # the second half is each choice's likelihood with no question
        likelihoods = likelihoods[: len(likelihoods) // 2]
    top = max(likelihoods)
    return likelihoods.index(top), 1 / sum(math.exp(own - top) for own in likelihoods)
