"""The five experiments that a list of models gives."""

from collections.abc import Sequence
from typing import Any

from workbench.inference.family.check import CheckExperiment
from workbench.inference.family.fit import CompareExperiment, FitExperiment
from workbench.inference.family.recover import RecoverExperiment
from workbench.inference.family.simulate import SimulateExperiment
from workbench.inference.model import Model
from workbench.plugins.contract import Experiment


def experiments(family: str, models: Sequence[Model]) -> list[Experiment[Any]]:
    """`simulate`, `fit`, `compare`, `recover` and `check`, for a `Family` of this name."""
    kinds = SimulateExperiment, FitExperiment, CompareExperiment, RecoverExperiment, CheckExperiment
    return [kind(family, models) for kind in kinds]
