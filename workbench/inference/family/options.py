"""The five experiments' parameters. Those that name a model or its parameters are added for each family."""

from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from workbench.errors import InputError, suggest
from workbench.inference.model import Model
from workbench.inference.parameters import Parameter
from workbench.plugins.parameters import READING, Parameters, ReadingParameters, Unit, Widget, flag

Fields = dict[str, Any]

_CONDITIONS = Widget(group="Conditions")
_CHECKS = Widget(group="Accuracy")
_VARY = "Parameters that have a value of their own in each condition"


def _once(names: list[str]) -> list[str]:
    if len({name.casefold() for name in names}) < len(names) or not all(names):
        raise ValueError("Name each only once")
    return names


Names = Annotated[list[str], AfterValidator(_once)]


class Fitting(Parameters):
    thorough: Annotated[bool, _CHECKS] = Field(
        False, description="Sample by sequential Monte Carlo, which finds thin modes and takes about 70 times as long"
    )
    agreement: Annotated[bool, _CHECKS] = Field(True, description="First test that the likelihood and simulator agree")


class FromFile(Fitting, ReadingParameters):
    vary: Names = Field([], description=f"{_VARY}, by the file's condition column")
    columns: Annotated[list[str], READING] = Field(
        [], description="The file's names for columns, as in choice=resp,condition=drug,episode=block"
    )
    codes: Annotated[list[str], READING] = Field(
        [], description="What a column has for 0, 1 and so on, as in choice=left:right"
    )


class Simulated(Parameters):
    participants: int = Field(20, ge=1, le=10_000, description="How many people to simulate")
    spread: float = Field(0, ge=0, le=3, description="How far people differ around a given value, in SDs of its prior")
    episodes: int = Field(1, ge=1, le=100, description="How many times each person does the design, starting afresh")
    conditions: Annotated[Names, _CONDITIONS] = Field([], max_length=12, description="Conditions that everyone meets")
    vary: Annotated[Names, _CONDITIONS] = Field([], description=_VARY)
    differ: Annotated[list[str], _CONDITIONS] = Field(
        [], description="A parameter's value in each condition, as in rate=0.2:0.5"
    )


def model_choice(models: Sequence[Model]) -> Any:
    return Literal[tuple(model.name for model in models)]


def models_field(models: Sequence[Model], meaning: str) -> Fields:
    names = Annotated[list[model_choice(models)], AfterValidator(_once)]  # type: ignore[misc,valid-type]
    return {"models": (names, Field([model.name for model in models], min_length=1, description=meaning))}


def value_fields(parameters: Iterable[tuple[str, Parameter]]) -> Fields:
    fields = {}
    for name, own in parameters:
        bounds: dict[str, Any] = {
            key: end for key, end in (("ge", own.low), ("le", own.high)) if abs(end) < float("inf")
        }
        meaning = f"{own.meaning or f'Everyone’s {own.label or name}'}. If empty, each person's is drawn from the prior"
        kind = Annotated[float | None, Unit(own.unit), Widget(slider=own.slider)]
        fields[name] = (kind, Field(None, description=meaning, **bounds))
    return fields


def assignments(name: str, given: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """From texts such as `choice=resp`."""
    found = {}
    for text in given:
        key, _, value = (part.strip() for part in text.partition("="))
        if key not in known:
            raise InputError(f"{flag(name)}: there is no '{key}' here. {suggest(key, known)}")
        if not value or key in found:
            raise InputError(f"{flag(name)}: give {key} once, with = and its value.")
        found[key] = value
    return found
