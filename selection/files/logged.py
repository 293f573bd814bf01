"""What every kind of log is read into, before it is scored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from selection.outputs import MAX_MODELS, class_name
from selection.scales import Scale
from selection.vote import Codes
from workbench import InputError, counted, suggest
from workbench.reading import offer


@dataclass
class Logged:
    models: list[str]
    # [trial, model], by name: confidence and cost are numbers or NaN, and prediction and correct are codes or -1.
    parts: dict[str, Any]
    label: Codes
    classes: list[str] = field(default_factory=list)  # the text of each code
    scales: dict[str, Scale] = field(default_factory=dict)  # by model, where the file itself says


def model_named(model: str, found: Sequence[str], name: str, flag: str) -> int:
    if model in found:
        return found.index(model)
    folded = [class_name(own) for own in found]
    if class_name(model) not in folded:
        raise InputError(f"{flag}: {name} has no model '{model}'. {suggest(model, found)}")
    return folded.index(class_name(model))


def chosen_models(name: str, found: list[str], models: Sequence[str]) -> list[int]:
    offer("models", found)
    offer("reference", found)
    wanted = [model_named(model, found, name, "--models") for model in models] or range(len(found))
    if not 1 <= len(set(wanted)) <= MAX_MODELS:
        raise InputError(
            f"{name} has {counted(len(wanted), 'model')}, and from 1 to {MAX_MODELS} can be read. Each needs the "
            "columns NAME_prediction and NAME_confidence. Choose some with --models."
        )
    return list(dict.fromkeys(wanted))
