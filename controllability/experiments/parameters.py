"""The parameters and steps that the experiments have in common."""

from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from controllability.frames import fit, simulate
from controllability.model.learners import LEARNERS, learners_of
from controllability.model.simulation import Population
from controllability.model.task import RULES, Task
from workbench import READING, File, InputFile, Parameters, ReadingParameters, Unit, Widget

if TYPE_CHECKING:
    Model = str
    Arbitrating = str
    Rule = str
else:
    Rule = Literal[RULES]
    Model = Literal[tuple(LEARNERS)]
    Arbitrating = Literal[tuple(name for name, learner in LEARNERS.items() if learner.arbitrates)]

Models = Annotated[list[Model], AfterValidator(lambda names: [learner.name for learner in learners_of(names)])]
WITH_OMEGA = ("omega", "omega-pooled")
RULE_KNOWLEDGE = "Learners know the four rules, and start each run afresh"
FITTED_TRIALS_A_SECOND = 6_000  # for one model, with its intervals

_TASK, _PEOPLE = Widget(group="The task"), Widget(group="The median participant")


def example() -> InputFile:
    name = "simulated-participants.csv"
    return InputFile(name, (Path(__file__).parent.parent / "data" / name).read_bytes())


@cache
def load_kernels() -> None:
    fit(simulate(participants=1, task=Task(pairs=8)), ["omega"])


class TrialsParameters(ReadingParameters):
    file: Annotated[str | None, File(example=example)] = Field(None, description="A row for each trial")
    participant: str | None = Field(None, description="Whose trials to chart. By default, the first")
    states: Annotated[list[str], READING] = Field([], description="The file's names for states 1, 2 and 3")


class SimulationParameters(Parameters):
    pairs: Annotated[int, Unit("pairs"), _TASK] = Field(
        Task.pairs, ge=4, le=2_000, description="Pairs of predictions in all, each after six exploration trials"
    )
    runs: Annotated[int, _TASK] = Field(Task.runs, ge=1, le=100, description="Runs, each of which ends at a reversal")
    rules: Annotated[list[Rule], _TASK] = Field(list(RULES), description="The rules that take turns")
    noise: Annotated[float, _TASK] = Field(Task.noise, ge=0, le=0.5, description="The chance of an unlikely state")
    feedback: Annotated[bool, _TASK] = Field(Task.feedback, description="One prediction of each pair gets feedback")
    exploration: Annotated[float, _TASK] = Field(
        Task.exploration, ge=0, le=1, description="The share of actions taken at random, and not by habit"
    )
    rule_knowledge: bool = Field(False, description=RULE_KNOWLEDGE)
    learning_rate: Annotated[float, _PEOPLE] = Field(
        Population.learning_rate, ge=0, le=1, description="α, of the actor and the spectator"
    )
    omega_rate: Annotated[float, _PEOPLE] = Field(Population.omega_rate, ge=0, le=1, description="α of Ω")
    inverse_temperature: Annotated[float, _PEOPLE] = Field(
        Population.inverse_temperature, ge=0, le=50, description="β, how closely predictions follow beliefs"
    )
    slope: Annotated[float, _PEOPLE] = Field(Population.slope, ge=0, le=1_000, description="How sharply ω switches")
    threshold: Annotated[float | None, _PEOPLE] = Field(
        None, ge=-1, le=1, description="The signal at which ω is a half. By default, the signal's median"
    )
    leak: Annotated[float, _PEOPLE] = Field(
        Population.leak, ge=0, le=1, description="With rule knowledge, the weight of moves that no rule makes"
    )
    spread: Annotated[float, _PEOPLE] = Field(
        Population.spread, ge=0, le=3, description="How far participants differ. 0 makes them alike"
    )

    @model_validator(mode="after")
    def _is_a_task(self) -> Self:
        self.task()
        return self

    def task(self) -> Task:
        return Task(**self._values(Task))

    def population(self) -> Population:
        return Population(**self._values(Population))

    def _values(self, kind: Any) -> dict[str, Any]:
        return self.model_dump(include={part.name for part in fields(kind)})
