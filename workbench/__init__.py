"""What every model family shares.

The public names are those in `__all__` here, in `workbench.intervals` and in `workbench.names`.
Every other module is private. Importing this package needs no Django set-up.
"""

from workbench.compute.jit import kernel
from workbench.errors import Cancelled, InputError, NameChanged, counted
from workbench.plugins.charts import Axis, Band, Bars, Chart, HeatMap, Layer, Line, Scatter, StateMap, Strip
from workbench.plugins.contract import Context, Experiment, Family, NextRound, Submission, Values, Work, experiment
from workbench.plugins.execution import run
from workbench.plugins.parameters import READING, File, Name, Parameters, ReadingParameters, Unit, Widget
from workbench.plugins.results import Result, Table
from workbench.reading import Column, Data, InputFile, read_table

__all__ = [
    "READING",
    "Axis",
    "Band",
    "Bars",
    "Cancelled",
    "Chart",
    "Column",
    "Context",
    "Data",
    "Experiment",
    "Family",
    "File",
    "HeatMap",
    "InputError",
    "InputFile",
    "Layer",
    "Line",
    "Name",
    "NameChanged",
    "NextRound",
    "Parameters",
    "ReadingParameters",
    "Result",
    "Scatter",
    "StateMap",
    "Strip",
    "Submission",
    "Table",
    "Unit",
    "Values",
    "Widget",
    "Work",
    "counted",
    "experiment",
    "kernel",
    "read_table",
    "run",
]
