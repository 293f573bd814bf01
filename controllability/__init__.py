"""Actor and spectator learners, which infer whether actions matter. The public names are those in `__all__`."""

from controllability.frames import compare, fit, simulate, trace
from controllability.model.information import mutual_information, transfer_entropy
from controllability.model.learners import Learner
from controllability.model.simulation import Population
from controllability.model.task import Task

__all__ = [
    "Learner",
    "Population",
    "Task",
    "compare",
    "fit",
    "mutual_information",
    "simulate",
    "trace",
    "transfer_entropy",
]
