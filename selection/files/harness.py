"""Read the samples that lm-evaluation-harness writes with `--log_samples`, as of its version 0.4.

It writes MODEL/samples_TASK_DATE.jsonl, with a line for each document and filter. In a multiple-choice task,
`filtered_resps` holds a (log-likelihood, is greedy) pair for each choice, as text.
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
_FIRST_LINE = re.compile(r'\s*\{(?=[^\n]*"doc_id")[^\n]*"filtered_resps"')
_METRICS = ("acc", "exact_match", "acc_norm")  # the first that a line has is its verdict
_HEADER = ("model", "item", "task", "filter", "label", "confidence")


def harness_files(file: InputFile) -> list[InputFile]:
    """None unless it is such a log, or holds some. The `results_*.json` beside them is passed over."""
    return [own for own in members(file) or [file] if _is_samples(own)]


def _is_samples(file: InputFile) -> bool:
    return bool(_ENDING.search(file.name) and _FIRST_LINE.match(decode(file, [])))


def as_table(name: str, files: list[InputFile], metric: str | None, notes: list[str]) -> InputFile:
    """A long table, whose `task` and `filter` columns serve `--where`."""
    rows, used = [], set[str]()
    for file, (model, task) in zip(files, _models_and_tasks(name, files), strict=True):
        for number, line in _lines(file):
            try:
                sample = json.loads(line)
                if not (own := metric or next((key for key in _METRICS if key in sample), None)) or own not in sample:
                    raise InputError(
                        f"{file.name}, line {number}: there is no '{metric or 'acc'}'. Name the metric that says "
                        f"whether an answer is right with --correct-column. It has {listed(list(sample))}."
                    )
                prediction, confidence = _answer(sample)
                item = f"{task} {sample['doc_id']}".strip()
                about = [model, item, task, sample.get("filter", "none"), str(sample.get("target", ""))[:1_000]]
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, IndexError, RecursionError):
                raise InputError(f"{file.name}, line {number}: this is not a whole sample. Is it cut short?") from None
            used.add(own)
            rows.append([*about, confidence, sample[own], prediction])
    notes.append(
        f"{name}: read lm-evaluation-harness samples, scored by {listed(sorted(used))}. A confidence is the likeliest "
        "choice's share of all the choices' likelihood. Generated answers have none."
    )
    # Other metrics may score another choice than the likeliest.
    chose = used == {"acc"} and all(row[-1] is not None for row in rows)
    header, text = [*_HEADER, metric or "correct", *["prediction"] * chose], io.StringIO()
    csv.writer(text).writerows([header, *(row[: len(header)] for row in rows)])
    return InputFile(f"{name} (as a table)", text.getvalue().encode(errors="replace"))


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    # Not `splitlines`, which also splits at characters that JSON leaves bare in a string.
    return ((number, line) for number, line in enumerate(decode(file, []).split("\n"), 1) if line.strip())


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
