"""Charts of the group's results."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench import Axis, Chart, Scatter
from workbench.inference import effects_chart, frequencies_chart
from workbench.intervals import with_interval


def comparison_charts(table: Mapping[str, Any]) -> Iterator[Chart]:
    if len(models := table["model"]) > 1:
        yield frequencies_chart(table, {"Laplace evidence": "frequency", "Sampled evidence": "frequency_sampled"})
    points = Scatter("Fitted model", models, *with_interval(table, "felt_control_accuracy", 100))
    caption = "Whether the two answers of a pair differ, on the trials that were fitted."
    caption += " With 95% intervals across participants."
    axes = Axis("Model"), Axis("Pairs predicted", "%")
    yield Chart("felt-control-accuracy", "Predicting felt control", *axes, [points], True, caption=caption)


def response_time_chart(table: Mapping[str, Any]) -> Chart:
    points = Scatter("Slope", ["Spectator's error", "Actor's error", "ω"], *with_interval(table, "slope"))
    return effects_chart("response-times", "What slows exploration", "Predictor", Axis("Log time", "per SD"), [points])
