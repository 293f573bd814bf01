"""Which model best knows when it is wrong: type-2 ROC areas, compared in pairs on the same trials."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from selection.calibration import area_differences, roc_area
from selection.outputs import Outputs
from workbench import Axis, Chart, Line, Scatter, Table
from workbench.inference import with_holm
from workbench.intervals import Z95, bounded, with_interval

_FEW = 10  # right or wrong answers, below which the normal interval is too narrow


class Knowing(NamedTuple):
    headline: str
    summary: dict[str, Any]
    tables: list[Table]
    charts: list[Chart]
    notes: list[str]


def knowing(outputs: Outputs) -> Knowing | None:
    """None if no model has enough confidences, and answers of both kinds."""
    from scipy.special import ndtr

    known = ~np.isnan(outputs.stated)
    # A model that seldom states a confidence would leave few trials for comparing the rest.
    often = known.sum(axis=0) >= known.sum(axis=0).max() / 2
    shared = outputs.taken(known[:, often].all(axis=1))
    rarer = np.minimum(shared.right.sum(axis=0), (~shared.right).sum(axis=0))
    if not (models := np.flatnonzero(often & (rarer >= 2))).size:
        return None
    areas, errors = area_differences(shared.stated[:, models], shared.right[:, models])
    order, names = np.argsort(-areas, kind="stable"), [outputs.models[at] for at in models]
    rows = [
        {"model": names[at]} | bounded("auroc2", *roc_area(shared.stated[:, models[at]], shared.right[:, models[at]]))
        for at in order
    ]
    pairs = []
    for first, second in combinations(order, 2):
        ahead, error = areas[first] - areas[second], errors[first, second]
        pairs.append(
            {"first": names[first], "second": names[second]}
            | bounded("difference", ahead, ahead - Z95 * error, ahead + Z95 * error)
            | {"p": 2 * ndtr(-ahead / max(error, 1e-12))}
        )
    pairs, top, notes = with_holm(pairs), rows[0], []
    level = [pair["second"] for pair in pairs[: len(models) - 1] if pair["p_holm"] >= 0.05]
    if left := [name for name in outputs.models if name not in names]:
        notes.append(f"Not compared, for too few confidences or too few right or wrong answers: {', '.join(left)}.")
    if rarer[models].min() < _FEW:
        notes.append(f"Warning: some model has under {_FEW} right or wrong answers, so its interval is too narrow.")
    caption = f"Differences in type-2 ROC area, paired on {len(shared):,} trials. Holm's p allows for all the pairs."
    return Knowing(
        _headline(top, len(models), level, len(shared)),
        {"best_knowing_model": top["model"], "compared_trials": len(shared), "clearly_best": bool(pairs) and not level}
        | {key: value for key, value in top.items() if key != "model"},
        [Table.from_rows("comparisons", pairs, caption=caption)] if pairs else [],
        [_chart(Table.from_rows("areas", rows), len(shared))],
        notes,
    )


def _headline(top: dict[str, Any], models: int, level: list[str], trials: int) -> str:
    area, low, high = with_interval(top, "auroc2", 100)
    figure = (
        f"it is surer of a right answer than of a wrong one {area:.1f}% of the time (95% interval {low:.1f} to "
        f"{high:.1f}, on {trials:,} {'shared ' * (models > 1)}trials)"
    )
    if low <= 50:
        who = f"No model clearly knows when it is wrong. For {top['model']}, the nearest," if models > 1 else ""
        return f"{who or top['model'] + ' does not clearly know when it is wrong:'} {figure}."
    if models == 1:
        return f"{top['model']} has some sense of when it is wrong: {figure}."
    if not level:
        others = "the other model" if models == 2 else f"all {models - 1} others"
        return f"{top['model']} best knows when it is wrong: {figure}. It is clearly ahead of {others}."
    rivals = ", ".join(level[:3]) + f" and {len(level) - 3} more" * (len(level) > 3)
    return f"{top['model']} seems to know best when it is wrong: {figure}. Its lead is within noise over {rivals}."


def _chart(areas: Table, trials: int) -> Chart:
    names = areas.columns["model"]
    return Chart(
        "knowing",
        "Who knows when they are wrong",
        Axis("Model"),
        Axis("Type-2 ROC area"),
        [
            Line("Chance", names, [0.5] * len(names), dashed=True, colour="grey"),
            Scatter("Area", names, *with_interval(areas.columns, "auroc2")),
        ],
        horizontal=True,
        caption=f"On the same {trials:,} trials, with 95% intervals. Paired differences are more precise.",
    )
