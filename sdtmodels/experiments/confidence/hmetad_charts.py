"""The charts of `sdt hmetad`."""

from collections.abc import Iterator, Sequence

import numpy as np

from sdtmodels.metad.counts import Floats
from workbench import Axis, Bars, Chart, Figure, Layer, Line, Scatter, Table, Values
from workbench.intervals import with_interval

_POSTERIORS, _TRACES, _TRACE_POINTS, _CONTRASTS = 6, 4, 250, 30


def _columns(rows: Sequence[Values]) -> Values:
    return dict(Table.from_rows("rows", rows).columns)


def group_ratios(rows: Sequence[Values], caption: str) -> Iterator[Figure]:
    if rows:
        labels = [row["level"] if " · " in row["by"] else f"{row['by']} {row['level']}" for row in rows]
        points = Scatter("M-ratio", labels, *with_interval(_columns(rows), "m_ratio"))
        ideal = Line("Ideal", labels, [1] * len(labels), dashed=True, thin=True, colour="grey")
        x, y = Axis("Group or condition"), Axis("Group M-ratio", low=0)
        yield Chart("groups", "M-ratio by group or condition", x, y, [points, ideal], True, caption=caption)


def contrast_ratios(rows: Sequence[Values]) -> Iterator[Figure]:
    if shown := rows[:_CONTRASTS]:
        labels = [row["contrast"] for row in shown]
        points = Scatter("Contrast", labels, *with_interval(_columns(shown), "ratio"))
        none = Line("No effect", labels, [1] * len(labels), dashed=True, thin=True, colour="grey")
        x, y = Axis("Contrast"), Axis("Factor on the M-ratio")
        yield Chart("contrasts", "Contrasts", x, y, [points, none], True, caption="With 95% intervals.", wide=True)


def _axes(draws: dict[str, Floats]) -> dict[str, Axis]:
    axes = {"group_m_ratio": Axis("Group M-ratio"), "sigma_log_m_ratio": Axis("SD between people", "log M-ratio")}
    for start, label, unit in (
        ("rho[", "Correlation of", ""),
        ("beta[", "Effect of", "log M-ratio"),
        ("meta_d[", "Meta-d′ of", "SD units"),
    ):
        axes |= {name: Axis(f"{label} {name[len(start) : -1]}", unit) for name in draws if name.startswith(start)}
    return {name: axis for name, axis in axes.items() if name in draws}


def posteriors(draws: dict[str, Floats]) -> Iterator[Figure]:
    for at, (name, axis) in enumerate(list(_axes(draws).items())[:_POSTERIORS], 1):
        heights, edges = np.histogram(draws[name], 50, tuple(np.quantile(draws[name], [0.0005, 0.9995])), density=True)
        bars = Bars("Posterior", (edges[1:] + edges[:-1]) / 2, heights)
        yield Chart(f"posterior_{at}", f"Posterior: {axis.label}", axis, Axis("Density"), [bars], section="Posteriors")


def traces(draws: dict[str, Floats]) -> Iterator[Figure]:
    for at, (name, axis) in enumerate(list(_axes(draws).items())[:_TRACES], 1):
        steps = np.arange(0, draws[name].shape[1], max(draws[name].shape[1] // _TRACE_POINTS, 1))
        lines = [Line(f"Chain {n}", steps + 1, own[steps].round(4), thin=True) for n, own in enumerate(draws[name], 1)]
        caption, x = "Thinned. Settled chains overlap, and show no drift.", Axis("Draw", "after warm-up", whole=True)
        y = Axis("Value", axis.unit)  # an effect's name is too long for the side
        yield Chart(f"trace_{at}", f"Trace: {axis.label}", x, y, lines, caption=caption, section="Chains")


def predictions(rows: Sequence[Values]) -> Iterator[Figure]:
    for at, condition in enumerate(dict.fromkeys(row["condition"] for row in rows), 1):
        layers: list[Layer] = []
        for answers, colour, shift in (("right", 0, -0.12), ("wrong", 1, 0.12)):
            own = _columns([row for row in rows if (row["condition"], row["answers"]) == (condition, answers)])
            if own:
                layers += [
                    Line(f"Observed, {answers}", own["rating"], own["observed"], markers=True, colour=colour),
                    Scatter(
                        f"Predicted, {answers}",
                        np.add(own["rating"], shift),
                        *with_interval(own, "predicted"),
                        colour=colour + 2,
                    ),
                ]
        yield Chart(
            f"predictive_{at}",
            f"Observed and predicted ratings: {condition}",
            Axis("Confidence", "rating", whole=True),
            Axis("Share of those answers", low=0),
            layers,
            caption="Pooled over people. Bars hold 95% of the studies drawn from the fitted model.",
            section="Posterior predictive check",
        )
