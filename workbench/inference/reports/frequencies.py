"""The outcome of `compare_models`, in words and as a chart. Its table needs a `model` column too."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.errors import counted
from workbench.intervals import with_interval
from workbench.plugins.charts import Axis, Bars, Chart

CLEAR_LEAD = 0.95  # protected exceedance


def comparison_summary(table: Mapping[str, Any]) -> dict[str, Any]:
    """The most frequent model of a comparison, with its figures."""
    best = int(np.argmax(table["frequency"]))
    names = ("frequency", "frequency_low", "frequency_high", "protected_exceedance")
    return {"best_model": table["model"][best]} | {name: table[name][best] for name in names}


def comparison_headline(table: Mapping[str, Any], participants: int) -> str:
    """The outcome of `compare_models`, in two sentences."""
    found, people, models = comparison_summary(table), counted(participants, "participant"), len(table["model"])
    best, sure = found["best_model"], found["protected_exceedance"]
    if models == 1:
        return f"Fitted {best} to {people}, with a log-likelihood of {table['log_likelihood'][0]:,.1f}."
    share = "{frequency:.0%} (95% interval {frequency_low:.0%} to {frequency_high:.0%})".format_map(found)
    digits = 4 if sure < CLEAR_LEAD <= round(sure, 2) else 2
    lead = f"{'clear' if sure >= CLEAR_LEAD else 'not clear'}: protected exceedance {sure:.{digits}f}"
    return f"{best} is the most frequent of {models} models in {people}, at {share}. Its lead is {lead}."


def frequencies_chart(table: Mapping[str, Any], columns: Mapping[str, str]) -> Chart:
    """A chart of a comparison. With bars for each label in `columns`, from the column of frequencies that it names."""
    bars = [Bars(label, table["model"], *with_interval(table, name, 100)) for label, name in columns.items()]
    axes = Axis("Model"), Axis("Share of people", "%", low=0, high=100)
    return Chart("frequencies", "Model frequencies", *axes, bars, True, caption="With 95% credible intervals.")
