from .frames import compare, fit, simulate, trace
from .model.information import mutual_information, transfer_entropy
from .model.learners import Learner
from .model.simulation import Population
from .model.task import Task
from .notebook import brain

__all__ = [
    "Learner",
    "Population",
    "Task",
    "brain",
    "compare",
    "fit",
    "mutual_information",
    "simulate",
    "trace",
    "transfer_entropy",
]
