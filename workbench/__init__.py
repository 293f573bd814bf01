"""What every model family shares.

docs/api.md lists the public modules and their names, and the rest is private.
Importing this package needs no Django set-up.
"""

from workbench.compute import kernel
from workbench.errors import Cancelled, InputError, NameChanged, counted, suggest
from workbench.plugins.charts import Axis, Band, Bars, Chart, Figure, HeatMap, Layer, Line, Scatter, StateMap, Strip
from workbench.plugins.contract import Context, Experiment, Family, NextRound, Submission, Values, Work, experiment
from workbench.plugins.execution import run, run_rounds
from workbench.plugins.packing import pack, unpack
from workbench.plugins.parameters import READING, File, Name, Parameters, ReadingParameters, Unit, Widget, as_text, flag
from workbench.plugins.results import Result, Table, plain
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
    "Figure",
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
    "as_text",
    "counted",
    "experiment",
    "flag",
    "kernel",
    "pack",
    "plain",
    "read_table",
    "run",
    "run_rounds",
    "suggest",
    "unpack",
]
