"""Each parameter across people: from their own fits, or pooled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from workbench.inference.engines.diagnostics import chain_diagnostics
from workbench.inference.engines.pooling import pool
from workbench.inference.engines.sampling import weighted_quantiles
from workbench.inference.model import Slot
from workbench.inference.parameters import Floats, Positive, natural
from workbench.intervals import bounded, mean_interval, with_interval
from workbench.plugins.charts import Axis, Chart, Layer, Line, Scatter
from workbench.plugins.results import Table

Row = Mapping[str, Any]

_MAX_R_HAT, _LEAST_ESS, _FEWEST_VISITED = 1.05, 100, 30
_MOST_CHARTED = 200


def column(rows: Sequence[Row], name: str) -> Floats:
    return np.array([row[name] for row in rows], float)


def averaged(model: str, slots: Mapping[str, Slot], rows: Sequence[Row]) -> Iterator[Row]:
    for label, slot in slots.items():
        x = slot.parameter.unbounded(column(rows, label))
        centre = bounded("centre", *slot.parameter.natural(np.array(mean_interval(x))))
        known = x[np.isfinite(x)]
        sd = known.std(ddof=1) if len(known) > 1 else np.nan
        yield {"model": model, "parameter": label} | centre | {"sd": sd, "participants": len(known)}


def pooled(
    model: str,
    slots: Mapping[str, Slot],
    rows: Sequence[Row],
    draws: Floats,
    rng: np.random.Generator,
    pulse: Callable[[], None],
) -> dict[str, Any]:
    """The `group` table's rows, the people's rows with their pooled values, and any warnings."""
    parameters = [slot.parameter for slot in slots.values()]
    found = pool(draws, np.array([parameter.variance for parameter in parameters]), rng, pulse)
    group: list[Row] = []
    people, shares = [], (0.5, 0.025, 0.975)
    for at, (label, parameter) in enumerate(zip(slots, parameters, strict=True)):
        means, sds = found.means[..., at], found.sds[..., at]
        checks = [chain_diagnostics(means), chain_diagnostics(sds)]
        group.append(
            {"model": model, "parameter": label}
            | bounded("centre", *parameter.natural(np.quantile(means, shares)))
            | bounded("sd", *np.quantile(sds, shares))
            | {"participants": np.isfinite(column(rows, label)).sum()}
            | {"r_hat": max(own["r_hat"] for own in checks), "ess": min(own["ess"] for own in checks)}
        )
    weights = found.visits / found.visits.sum(axis=1, keepdims=True)
    for row, points, own in zip(rows, draws, weights, strict=True):
        ends = natural(parameters, weighted_quantiles(points[own > 0], own[own > 0], shares))
        changed = [bounded(label, *ends[:, at]) for at, label in enumerate(slots) if not np.isnan(row[label])]
        people.append({**row, **{name: value for columns in changed for name, value in columns.items()}})
    notes = []
    if unsettled := [
        row["parameter"] for row in group if not (row["r_hat"] <= _MAX_R_HAT and row["ess"] >= _LEAST_ESS)
    ]:
        notes.append(
            f"Warning: the pooled chains of {model}'s {', '.join(unsettled)} have not settled, as when people hardly "
            "differ. Their intervals are rough: see r_hat and ess."
        )
    if thin := int((1 / (weights**2).sum(axis=1) < _FEWEST_VISITED).sum()):
        notes.append(f"Warning: {model}'s pooled intervals rest on under {_FEWEST_VISITED} draws in {thin} people.")
    return {"group": group, "fits": people, "notes": notes}


def estimates_charts(
    model: str, slots: Mapping[str, Slot], rows: Sequence[Row], group: Sequence[Row]
) -> Iterator[Chart]:
    centres = {row["parameter"]: row["centre"] for row in group if row["model"] == model}
    for number, (label, slot) in enumerate(slots.items(), 1):
        ranked = sorted((row for row in rows if not np.isnan(row[label])), key=lambda row: row[label])
        ranks = np.unique(np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_CHARTED)).round().astype(int))
        table = Table.from_rows("ranked", (ranked[at] for at in ranks)).columns
        if not len(ranks):
            continue
        layers: list[Layer] = [
            Scatter("Participants", ranks + 1, *with_interval(table, label)),
            Line("The group's centre", [0.5, len(ranked) + 0.5], [centres[label]] * 2, dashed=True, colour="grey"),
        ]
        y = Axis(slot.parameter.label or label, slot.parameter.unit, log=isinstance(slot.parameter, Positive))
        caption = "With 95% intervals." + f" {len(ranks)} people are shown." * (len(ranks) < len(ranked))
        yield Chart(
            f"estimates-{number}",
            f"{label} in {model}",
            Axis("Participant", "rank", whole=True),
            y,
            layers,
            caption=caption,
        )
