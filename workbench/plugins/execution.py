"""Call an experiment's steps and check what they return. Nothing here needs a database."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from workbench.compute.threads import map_in_order
from workbench.errors import InputError
from workbench.plugins.contract import Context, Experiment, NextRound, Submission, Values, Work
from workbench.plugins.naming import is_name
from workbench.plugins.packing import pack, unpack
from workbench.plugins.parameters import Parameters, as_read, describe, validate
from workbench.plugins.results import Result
from workbench.reading import InputFile
from workbench.reading.bundles import from_paths

T = TypeVar("T")

# A `report` that never stops asking must not hold a machine for ever.
MAX_ROUNDS = 10_000
DEFAULT_SEED = 1
MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps exact


@dataclass(frozen=True)
class Request:
    """A checked and resolved request. Nothing has been recorded yet."""

    experiment: Experiment[Any]
    params: Parameters
    files: Mapping[str, InputFile]
    inputs: bytes  # packed, since a sweep holds many requests at once
    seed: int
    owner: Any
    notes: list[str]
    work: Work | None
    names_owner: Any = None  # if the stored names were not the owner's

    @property
    def context(self) -> Context[Any]:
        return Context(self.params, unpack(self.inputs), self.seed, self.files)


def submission_of(declared: type[Parameters], values: Mapping[str, Any], owner: Any, seed: int) -> Submission[Any]:
    """A file parameter's value must be an `InputFile`. Text is never opened as a path here."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"--seed must be from 0 to {MAX_SEED:,}, not {seed}.")
    values, files, notes = dict(values), {}, []
    for spec in describe(declared):
        if spec.file is None:
            continue
        given = values.get(spec.name)
        if given is None and spec.file.example:
            given = spec.file.example()
            notes.append(f"No {spec.flag} was given, so this run used the example {given.name}.")
        if isinstance(given, InputFile):
            files[spec.name], values[spec.name] = given, given.name
        elif given is not None and not (spec.file.or_name and is_name(given)):
            raise InputError(f"{spec.flag} needs a file{' or a stored name' if spec.file.or_name else ''}.")
    params = validate(declared, values)
    return Submission(params, {name: as_read(file, params) for name, file in files.items()}, owner, notes)


def resolve(experiment: Experiment[Any], values: Mapping[str, Any], owner: Any, seed: int) -> Request:
    submission = submission_of(experiment.parameters, values, owner, seed)
    params, files, notes = submission.params, dict(submission.files), submission.notes
    try:
        inputs = pack(experiment.resolve(submission), compress=True)
    except MemoryError:
        raise InputError("This input does not fit in the free memory. Split the file, or give it as CSV.") from None
    work = experiment.estimate(params, unpack(inputs))
    return Request(experiment, params, files | submission.kept_files, inputs, seed, owner, notes, work)


def run(experiment: Experiment[Any], /, file: Any = None, *, seed: int = DEFAULT_SEED, **values: Any) -> Result:
    """Run an experiment here, with nothing recorded or saved. A file may be a path, a list of them, or a frame.

    It needs no database unless the experiment's `resolve` reads stored names.
    """
    values |= {} if file is None else {"file": file}
    for spec in describe(experiment.parameters):
        given: Any = values.get(spec.name)
        if spec.file and hasattr(given, "to_csv"):
            values[spec.name] = InputFile("frame.csv", given.to_csv(index=any(given.index.names)).encode())
        elif spec.file and isinstance(given, str | os.PathLike) and not (spec.file.or_name and is_name(given)):
            values[spec.name] = InputFile.from_path(given)
        elif spec.file and isinstance(given, list):
            values[spec.name] = from_paths(given)
    request = resolve(experiment, values, None, seed)
    experiment.load()
    result = execute(experiment, request.context)
    return replace(result, notes=[*request.notes, *result.notes])


def report(experiment: Experiment[Any], context: Context[Any], pieces: Iterator[Values]) -> Result | NextRound:
    outcome = experiment.report(context, pieces)
    if not isinstance(outcome, Result | NextRound):
        raise TypeError(f"{experiment.name}'s report() must return a Result or a NextRound.")
    if isinstance(outcome, NextRound) and context.round + 1 >= MAX_ROUNDS:
        raise RuntimeError(f"{experiment.name} asked for more than {MAX_ROUNDS:,} rounds.")
    return outcome


def execute(experiment: Experiment[Any], context: Context[Any]) -> Result:
    """Every step in turn, in this thread, with the same result as a recorded run."""

    def compute(number: int, carry: Values, chunk: Values) -> Values:
        context.progress(0)  # the caller's chance to stop, even if the experiment never gives one
        return experiment.compute(replace(context, round=number, carry=carry), chunk)

    def fold(number: int, carry: Values, pieces: Iterator[Values]) -> Result | NextRound:
        return report(experiment, replace(context, round=number, carry=carry), pieces)

    return run_rounds(experiment.split(context), compute, fold, threads=1)


def run_rounds(
    chunks: Sequence[Values],
    compute: Callable[[int, Values, Values], Values],
    fold: Callable[[int, Values, Iterator[Values]], T | NextRound],
    threads: int | None = None,
) -> T:
    """Call `compute(round, carry, chunk)` for each chunk and `fold(round, carry, pieces)`, while that asks for more.

    Values are packed on the way, so each step sees what it would on a worker.
    """

    def piece(number: int, carry: Values, chunk: Values) -> Any:
        return unpack(pack(compute(number, carry, unpack(pack(chunk)))))

    outcome: T | NextRound = NextRound(chunks)
    number = 0
    while isinstance(outcome, NextRound):
        carry = unpack(pack(outcome.carry))
        work = partial(piece, number, carry)
        pieces = map(work, outcome.chunks) if threads == 1 else map_in_order(work, outcome.chunks, threads)
        outcome, number = fold(number, carry, pieces), number + 1
    return outcome
