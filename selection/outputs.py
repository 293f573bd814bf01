"""Several models' logged outputs on the same trials."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from selection.bandits import Floats
from selection.vote import Codes, Flags
from workbench import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_MODELS = 32
_WHOLE = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True, eq=False)
class Outputs:
    """Arrays are [trial, model]. A missing output is not right. An output may lack a confidence, which is then NaN."""

    models: list[str]
    confidence: Floats  # as a probability
    right: Flags
    camps: Codes  # the first model that gave the same prediction, or -1 for no output
    scales: Sequence[str] = ()  # of each model's confidences in the file, unless all were probabilities
    written: Floats | None = None  # and on those scales
    cost: Floats | None = None

    def __len__(self) -> int:
        return len(self.right)

    @property
    def answered(self) -> Flags:
        return self.camps >= 0

    @property
    def stated(self) -> Floats:
        """The confidences as the file had them."""
        return self.confidence if self.written is None else self.written

    def scale(self, model: int) -> str:
        return self.scales[model] if self.scales else "probability"

    def taken(self, rows: Any) -> "Outputs":
        arrays: dict[str, Any] = {key: own[rows] for key, own in vars(self).items() if isinstance(own, np.ndarray)}
        return replace(self, **arrays)


def class_name(label: object) -> str:
    """So that Cat and CAT are one class, as are 3 and 3.0."""
    if type(label) is int:
        return str(label)
    name = " ".join(str(label).casefold().split())
    return whole[1] if (whole := _WHOLE.fullmatch(name)) else name


def camps_of(predictions: Codes) -> Codes:
    camps = np.full(predictions.shape, -1, np.int8)
    for model in reversed(range(predictions.shape[1])):
        camps[(predictions == predictions[:, model, None]) & (predictions >= 0)] = model
    return camps  # type: ignore[return-value]


def outputs_table(models: Mapping[str, Any], inputs: Any, labels: ArrayLike) -> "pd.DataFrame":
    """The table that the commands read, from any objects with `predict_proba`.

    A model's `classes_` names its columns. Without that, they are the classes 0, 1, 2 and so on.
    """
    import pandas as pd

    table = {"label": np.asarray(labels)}
    for name, model in models.items():
        chances = np.asarray(model.predict_proba(inputs), float)
        classes: Sequence[Any] = getattr(model, "classes_", range(chances.shape[-1]))
        if chances.shape != (len(table["label"]), len(classes)):
            raise InputError(f"{name}.predict_proba must give a row for each label, and a column for each class.")
        table[f"{name}_prediction"] = np.asarray(classes)[chances.argmax(axis=1)]
        table[f"{name}_confidence"] = chances.max(axis=1)
    return pd.DataFrame(table)
