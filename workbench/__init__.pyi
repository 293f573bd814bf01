from . import compute as compute
from . import intervals as intervals
from . import reading as reading
from .compute import kernel
from .errors import Cancelled, InputError, NameChanged, counted, suggest
from .figures import save_figure
from .plugins.charts import Axis, Band, Bars, Chart, Figure, HeatMap, Layer, Line, Picture, Scatter, StateMap, Strip
from .plugins.contract import Context, Experiment, Family, NextRound, NextStep, Submission, Values, Work, experiment
from .plugins.execution import run, run_rounds
from .plugins.packing import pack, unpack
from .plugins.parameters import (
    READING,
    ColumnName,
    File,
    Name,
    Parameters,
    ReadingParameters,
    Unit,
    Widget,
    as_text,
    flag,
)
from .plugins.results import Result, Table, plain, usage_note
from .plugins.tasks import Analysis, Answer, Play, Screen, SittingParameters, Task
from .reading import Column, Data, InputFile, read_table

__all__ = [
    "READING",
    "Analysis",
    "Answer",
    "Axis",
    "Band",
    "Bars",
    "Cancelled",
    "Chart",
    "Column",
    "ColumnName",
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
    "NextStep",
    "Parameters",
    "Picture",
    "Play",
    "ReadingParameters",
    "Result",
    "Scatter",
    "Screen",
    "SittingParameters",
    "StateMap",
    "Strip",
    "Submission",
    "Table",
    "Task",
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
    "save_figure",
    "suggest",
    "unpack",
    "usage_note",
]
