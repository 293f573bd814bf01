"""Heat maps, maps of states and strips, as charts.js draws them."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from workbench.figures.axes import (
    INK,
    LONGEST_NAME,
    ROW_MM,
    Key,
    Spec,
    colour_at,
    names_along,
    numbers_along,
    title_of,
    wrapped,
)

_BELOW, _NEUTRAL, _ABOVE = np.array([179, 70, 0]) / 255, np.full(3, 246 / 255), np.array([0, 90, 150]) / 255
_TINTS = (0.47, 0.87, 0.19)  # so that states differ in lightness too


def _cells(chart: Spec) -> NDArray[np.float64]:
    return np.array(chart["values"], float).reshape(len(chart["rows"]), len(chart["columns"]))


def _grid(axes: Any, chart: Spec, **colouring: Any) -> tuple[Any, float]:
    rows, columns = (values := _cells(chart)).shape
    gap = 0.4 * (max(rows, columns) <= 30)
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    style = {"edgecolors": "white" if gap else "face", "linewidth": gap or 0.1, "rasterized": values.size > 5_000}
    mesh = axes.pcolormesh(*edges, np.ma.masked_invalid(values), **style, **colouring)
    slanted = names_along(axes, "x", chart["x"], chart["columns"])
    names_along(axes, "y", chart["y"], chart["rows"])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return mesh, max(42, ROW_MM * min(rows, 30)) + 12 + slanted


def _fits(axes: Any, chart: Spec, letters: int) -> bool:
    """Whether each cell has room for its text."""
    room = (
        25.4 * axes.figure.get_figwidth()
        - 22
        - 1.3 * min(max(map(len, map(str, chart["rows"])), default=0), LONGEST_NAME)
    )
    return len(chart["rows"]) <= 30 and bool(room > 1.15 * (letters + 0.4) * len(chart["columns"]))


def heat_map(axes: Any, chart: Spec) -> tuple[float, Key]:
    values, scale = _cells(chart), chart["scale"]
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    low, high = (
        found if scale[end] is None else scale[end] for end, found in (("low", known.min()), ("high", known.max()))
    )
    centre = low if chart["centre"] is None else chart["centre"]
    reach = max(high - centre, centre - low) or 1
    signed = (np.linspace(low, high, 65)[:, None] - centre) / reach
    shades = _NEUTRAL + np.abs(signed) * (np.where(signed < 0, _BELOW, _ABOVE) - _NEUTRAL)
    colours = LinearSegmentedColormap.from_list("scale", shades.clip(0, 1))
    mesh, height = _grid(axes, chart, cmap=colours, vmin=low, vmax=high)
    bar = axes.figure.colorbar(mesh, location="top", shrink=0.7, aspect=30, ticks=MaxNLocator(4), label=title_of(scale))
    bar.outline.set_linewidth(0.4)
    largest = max(abs(low), abs(high))
    decimals = 3 if largest < 0.1 else 2 if largest < 10 else 1 if largest < 100 else 0
    if _fits(axes, chart, max(len(f"{end:.{decimals}f}") for end in (low, high))):
        for (row, column), value in np.ndenumerate(values):
            text = f"{value:.{decimals}f}" if np.isfinite(value) else "–"
            ink = "white" if abs(value - centre) > 0.6 * reach else INK
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=5, in_layout=False)
    return height + 12, {}


def state_map(axes: Any, chart: Spec) -> tuple[float, Key]:
    tints = [to_rgba(colour_at(state), _TINTS[state % 3]) for state in range(len(chart["states"]))]
    height = _grid(axes, chart, cmap=ListedColormap(tints), vmin=-0.5, vmax=len(tints) - 0.5)[1]
    if _fits(axes, chart, max((len(text) for row in chart["labels"] for text in row), default=0)):
        for row, texts in enumerate(chart["labels"]):
            for column, text in enumerate(texts):
                if text and chart["values"][row][column] is not None:
                    axes.text(column, row, wrapped(text, 12), ha="center", va="center", fontsize=5, in_layout=False)
    return height, {name: Patch(color=tint, linewidth=0) for name, tint in zip(chart["states"], tints, strict=True)}


def strip(axes: Any, chart: Spec) -> tuple[float, Key]:
    """The rows name the states, and so serve as the key."""
    sequence, left = np.array(chart["sequence"], int), 0.5
    for state in range(len(chart["states"])):
        steps = np.flatnonzero(sequence == state) + 1
        axes.broken_barh([(step - 0.45, 0.9) for step in steps], (state - 0.42, 0.84), color=colour_at(state), lw=0)
    for at, (label, last) in enumerate(chart["stages"]):
        if (right := min(last, len(sequence)) + 0.5) <= left:
            break
        axes.axvline(right, color=INK, linewidth=0.5, linestyle=(0, (4, 3)))
        place = {"xy": ((left + right) / 2, 1), "xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        axes.annotate(wrapped(label, 30), xytext=(0, 3 + 9 * (at % 2)), ha="center", **place)
        left = right
    numbers_along(axes, "x", chart["x"] | {"low": 0.5, "high": len(sequence) + 0.5, "whole": True})
    names_along(axes, "y", chart["y"], chart["states"])
    return ROW_MM * len(chart["states"]) + 24, {}
