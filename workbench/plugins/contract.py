"""The plug-in contract: what an experiment declares, and what each of its steps is given."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

import numpy as np

from workbench.compute.streams import stream
from workbench.errors import InputError
from workbench.plugins.parameters import RESERVED, P
from workbench.plugins.results import Result
from workbench.plugins.tasks import Task
from workbench.reading import InputFile

# JSON values and NumPy arrays, nested freely. Tuples come back as lists.
Values = Mapping[str, Any]

_NAME = re.compile(r"[a-z][a-z0-9_]*\.[a-z][a-z0-9_-]*")


@dataclass(frozen=True)
class Submission(Generic[P]):
    """What `resolve` is given. Add to `notes` whatever the user should know about the input."""

    params: P
    files: Mapping[str, InputFile]
    owner: Any  # a Django user
    notes: list[str] = field(default_factory=list)
    # By parameter: what the run stores in place of a given file, such as a copy without people's names.
    kept_files: dict[str, InputFile] = field(default_factory=dict)


@dataclass(frozen=True)
class Context(Generic[P]):
    """What `split`, `compute` and `report` are given."""

    params: P
    inputs: Values
    seed: int
    files: Mapping[str, InputFile] = field(default_factory=dict)
    round: int = 0
    carry: Values = field(default_factory=dict)  # from the `NextRound` that asked for this round
    # Call this with the share of the step that is done. It raises `Cancelled` once the run is stopped.
    progress: Callable[[float], None] = lambda share: None

    def rng(self, *unit: int) -> np.random.Generator:
        """The random stream of one unit of work, such as `rng(participant)` or `rng(round, chain)`."""
        return stream(self.seed, *unit)


@dataclass(frozen=True)
class Work:
    """The size of a run, for the limit and for live preview."""

    amount: float
    unit: str
    per_second: float  # a fixed, cautious rate for one core, so that the limit is the same everywhere
    rounds: int = 1  # that the run is likely to take, so that its progress bar fills once

    @property
    def seconds(self) -> float:
        return self.amount / self.per_second


@dataclass(frozen=True)
class NextRound:
    """Returned by `report` to ask for more chunks. Only `carry` survives into that round."""

    chunks: Sequence[Values]
    carry: Values = field(default_factory=dict)


@dataclass(frozen=True)
class NextStep:
    """A button on a finished run's page, which starts another experiment."""

    label: str
    experiment: str
    values: Values = field(default_factory=dict)
    tables: Mapping[str, str] = field(default_factory=dict)  # by file parameter, the run's table to give it
    asks: bool = False  # it needs more from the user, so it opens the form
    # The run's parameters and files that go on too. "all" is every one that both experiments declare.
    carries: Sequence[str] | Literal["all"] = ("file",)


class Experiment(Generic[P]):
    """An experiment's declaration and steps.

    Subclass this, and override the steps that you need. Only `report` is required.
    """

    name: str  # "family.experiment"
    title: str
    about: str = ""  # a sentence or two, for the home page and the form
    parameters: type[P]
    example: Mapping[str, Any] = {}  # values for a quick, telling run; the defaults fill in the rest

    def resolve(self, submission: Submission[P]) -> Values:
        """Turn stored names and files into values. They are kept with the run, as its inputs."""
        return {}

    def estimate(self, params: P, inputs: Values) -> Work | None:
        """Size the work quickly. None means too little to matter."""
        return None

    def continues(self, params: P) -> Sequence[str]:
        """The stored names whose state the run carries on, and saves again. Runs that share one go in order."""
        return ()

    def catch_up(self, submission: Submission[P], inputs: Values) -> Values:
        """The inputs of a run that `continues` a name, once the runs before it have ended."""
        return self.resolve(submission)

    def load(self) -> None:
        """Import and compile what the later steps need, before the run's clock starts."""

    def split(self, context: Context[P]) -> Sequence[Values]:
        """Describe independent chunks. They must not depend on threads, workers or the machine."""
        return ()

    def compute(self, context: Context[P], chunk: Values) -> Values:
        """Compute one chunk's piece, with no side effects. It may run anywhere, and more than once."""
        raise NotImplementedError(f"{self.name} splits its work, so it must define compute().")

    def report(self, context: Context[P], pieces: Iterator[Values]) -> Result | NextRound:
        """Fold the pieces, which arrive once and in the order of their chunks."""
        raise NotImplementedError(f"{self.name} must define report().")

    def next_steps(self, params: P, summary: Values) -> Sequence[NextStep]:
        """What a user may do with the result. A step to an experiment that is not installed is left out."""
        return ()

    def commit(self, context: Context[P], result: Result, owner: Any) -> Sequence[str]:
        """Save named state in the transaction that finishes the run, and return notes that say so.

        A rerun or a preview never commits. Raising `NameChanged` undoes the saves and keeps the result.
        """
        return ()


def experiment(
    name: str, title: str, parameters: type[P], example: Mapping[str, Any] | None = None
) -> Callable[[Callable[[Context[P]], Result]], Experiment[P]]:
    """Make an experiment of one function, which takes a `Context` and returns a `Result`."""

    def declare(function: Callable[[Context[P]], Result]) -> Experiment[P]:
        def report(self: Experiment[P], context: Context[P], pieces: Iterator[Values]) -> Result:
            return function(context)

        members = {"name": name, "title": title, "parameters": parameters, "example": example or {}}
        members["about"] = inspect.getdoc(function) or ""
        made: Experiment[P] = type(
            function.__name__, (Experiment,), members | {"report": report, "__module__": function.__module__}
        )()
        return made

    return declare


@dataclass(frozen=True)
class Family:
    """A group of experiments, and the first word of their commands."""

    name: str
    purpose: str
    experiments: Sequence[Experiment[Any]]
    title: str = ""  # for pages; by default, the name
    tasks: Sequence[Task[Any]] = ()  # for real people, in sittings

    def experiment(self, name: str) -> Experiment[Any]:
        """By the part of its name after the dot."""
        by_name = {member.name.partition(".")[2]: member for member in self.experiments}
        if name not in by_name:
            raise InputError(f"There is no experiment '{name}'. Choose from: {', '.join(by_name)}.")
        return by_name[name]

    def _openers(self) -> dict[str, Task[Any]]:
        """By their commands. The first task's stays `open` when a family gains others."""
        return {f"open-{task.name.partition('.')[2]}" if at else "open": task for at, task in enumerate(self.tasks)}

    def __post_init__(self) -> None:
        groups: list[Sequence[Experiment[Any] | Task[Any]]] = [self.experiments, self.tasks]
        for members in groups:
            names = [member.name for member in members]
            for member in members:
                if not _NAME.fullmatch(member.name) or not member.name.startswith(f"{self.name}."):
                    raise ValueError(f"Name the experiment or task {member.name!r} like '{self.name}.lower-case'.")
                if names.count(member.name) > 1 or (self.tasks and member.name == f"{self.name}.sitting"):
                    raise ValueError(f"{member.name} is declared twice.")
                if taken := RESERVED.intersection(member.parameters.model_fields):
                    raise ValueError(f"{member.name} cannot have a parameter called {min(taken)!r}.")
