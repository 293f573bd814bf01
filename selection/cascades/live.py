"""A cascade, as it is exported and called on a user's own models."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from selection.cascades.monitor import Monitor
from selection.scales import Scale, checked, plain
from workbench import InputError

_Share = Annotated[float, Field(ge=0, le=1)]


class Stage(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    model: str
    threshold: float | None  # None for the last
    scale: Scale


class Saved(BaseModel):
    """cascade.json."""

    format: Literal[1]
    kind: Literal["Cascade"]
    rule: str  # for people; the stages are what is run
    stages: list[Stage]
    reference: str
    certified: bool
    tolerance_points: Annotated[float, Field(ge=0, le=100)]
    risk: _Share | None
    accuracy_floor: _Share  # the least that the reference's accuracy is likely to be, less the tolerance

    @model_validator(mode="after")
    def _only_the_last_always_answers(self) -> Self:
        if [stage.threshold is None for stage in self.stages] != [False] * (len(self.stages) - 1) + [True]:
            raise ValueError("every stage but the last needs a threshold")
        return self


@dataclass(frozen=True)
class Decision:
    """A cascade's answer, and the model that gave it."""

    answer: Any
    model: str
    confidence: Any  # as that model gave it


class Cascade:
    """Calls models from the cheapest up, until one is sure enough.

    Made by `load` or `from_json`. It keeps no state, so threads and tasks may share it.
    """

    models: tuple[str, ...]  # in the order in which they are asked
    thresholds: tuple[float, ...]  # of all but the last, on the scale of the file that it was made from
    reference: str
    certified: bool

    def __init__(self, text: str | bytes) -> None:
        try:
            self._saved = saved = Saved.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"][:1])
            raise InputError(f"That is not a whole cascade in format 1. {where}{problem['msg']}.") from None
        self.models = tuple(stage.model for stage in saved.stages)
        self.thresholds = tuple(stage.threshold for stage in saved.stages if stage.threshold is not None)
        self.reference, self.certified = saved.reference, saved.certified

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls(text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_bytes())

    def run(self, models: Mapping[str, Callable[[Any], Any]], x: Any) -> Decision:
        """Each of `models` takes `x` and returns (answer, confidence). Only those that are needed are called.

        A stage that gives None for either passes the input on. Errors in a model are not caught.
        """
        for stage in self._stages(models):
            if inspect.isawaitable(output := models[stage.model](x)):
                getattr(output, "close", bool)()  # or Python warns that it was never awaited
                raise InputError(f"{stage.model} is async, so call `await cascade.arun(models, x)`.")
            if decision := _decided(stage, output):
                return decision
        raise AssertionError("The last stage always answers.")

    async def arun(self, models: Mapping[str, Callable[[Any], Any]], x: Any) -> Decision:
        """As `run`, where any of the models may be async."""
        for stage in self._stages(models):
            output = models[stage.model](x)
            if decision := _decided(stage, await output if inspect.isawaitable(output) else output):
                return decision
        raise AssertionError("The last stage always answers.")

    def monitor(self, false_alarms: float = 0.05) -> Monitor:
        """To be fed labels as they come. `false_alarms` bounds the chance of ever raising one."""
        return Monitor(self._saved.tolerance_points, self._saved.accuracy_floor, false_alarms)

    def _stages(self, models: Mapping[str, Any]) -> list[Stage]:
        # Now, and not at the first hard input in production.
        if absent := [name for name in self.models if name not in models]:
            raise InputError(f"This cascade needs the model '{absent[0]}'. Its models are {', '.join(self.models)}.")
        return self._saved.stages


def _decided(stage: Stage, output: Any) -> Decision | None:
    if not isinstance(output, tuple | list) or len(output) != 2:
        raise InputError(f"{stage.model} must return (answer, confidence). The confidence may be None.")
    answer, confidence = output
    if stage.threshold is not None:
        if answer is None or plain(confidence) is None:
            return None
        if checked(confidence, stage.scale, stage.model) < stage.threshold:
            return None
    return Decision(answer, stage.model, confidence)
