"""Charts of the group's results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from controllability.analysis.differences import Test, group_tests
from controllability.model.task import Codes, Floats
from workbench import Axis, Bars, Chart, Line, Scatter, Table
from workbench.intervals import ENDS

_INTERVALS = "With 95% intervals across participants."


def with_interval(table: Mapping[str, Any], name: str, scale: float = 1) -> tuple[Floats, Floats, Floats]:
    estimate, low, high = (scale * np.array(table[name + end], float) for end in ENDS)
    return estimate, low, high


def comparison_charts(table: Mapping[str, Any]) -> Iterator[Chart]:
    models, evidence = table["model"], {"Laplace evidence": "frequency", "Sampled evidence": "frequency_sampled"}
    if len(models) > 1:
        bars = [Bars(label, models, *with_interval(table, name, 100)) for label, name in evidence.items()]
        axes = Axis("Model"), Axis("Share of people", "%", low=0, high=100)
        yield Chart("frequencies", "Model frequencies", *axes, bars, True, caption="With 95% credible intervals.")
    points = Scatter("Fitted model", models, *with_interval(table, "felt_control_accuracy", 100))
    caption = f"Whether the two answers of a pair differ, on the trials that were fitted. {_INTERVALS}"
    axes = Axis("Model"), Axis("Pairs predicted", "%")
    yield Chart("felt-control-accuracy", "Predicting felt control", *axes, [points], True, caption=caption)


def response_time_chart(table: Mapping[str, Any]) -> Chart:
    points = Scatter("Slope", ["Spectator's error", "Actor's error", "ω"], *with_interval(table, "slope"))
    return _forest("response-times", "What slows exploration", "Predictor", Axis("Log time", "per SD"), [points])


def group_chart(measures: Mapping[str, Floats], group: Codes, groups: Sequence[str]) -> Chart:
    scaled = {name: values / (np.nanstd(values) or 1) for name, values in measures.items()}
    layers = _by_measure(group_tests(scaled, group, groups), "contrast")
    return _forest("groups", "Differences between groups", "Measure", Axis("Difference", "SD of everyone"), layers)


def covariate_chart(tests: Sequence[Test]) -> Chart:
    layers = _by_measure([test for test in tests if test["among"] == "everyone"], "covariate")
    return _forest("covariates", "Correlations with covariates", "Measure", Axis("Correlation", "r"), layers)


def _by_measure(tests: Sequence[Test], key: str) -> list[Scatter]:
    layers = []
    for name in dict.fromkeys(test[key] for test in tests):
        table = Table.from_rows("tests", (test for test in tests if test[key] == name)).columns
        layers.append(Scatter(name, table["measure"], *with_interval(table, "estimate")))
    return layers


def _forest(name: str, title: str, rows: str, axis: Axis, layers: Sequence[Scatter]) -> Chart:
    zero = Line("No effect", layers[0].x, [0] * len(layers[0].x), dashed=True, colour="grey")
    return Chart(name, title, Axis(rows), axis, [*layers, zero], True, caption=_INTERVALS)
