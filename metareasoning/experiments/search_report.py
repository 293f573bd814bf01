"""`metareasoning anytime --goal search`: learn a pruning rule, and score it on searches of held-out runs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from metareasoning.anytime.scoring import FOLDS, split
from metareasoning.anytime.traces import Array, Traces
from metareasoning.anytime.traces_file import Labels
from metareasoning.experiments.anytime_report import FEW_RUNS
from metareasoning.experiments.strategies import interval_text, named
from metareasoning.search import replay
from metareasoning.search.rule import exported
from metareasoning.search.thresholds import Thresholds, finals, solve
from workbench import Axis, Band, Chart, Layer, Line, Result, Scatter, Table, usage_note
from workbench.intervals import bounded, t_margin, with_interval

HALVES, SEARCHES = 30, 40  # random halves of the runs, and the searches in each
COST_STEPS = (0.1, 0.3, 1, 3, 10)
_SHOWN_RUNS = 40


def search_result(
    traces: Traces,
    labels: Labels,
    keep: str,
    time_cost: float | None,
    trials: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Result:
    """The runs must be in random order."""
    size = min(trials, len(traces) // 2)
    halves = (rng.permutation(len(traces))[: len(traces) // 2] for _ in range(HALVES))
    searches = np.concatenate([replay.drawn(half, size, SEARCHES, rng) for half in halves])
    sets, costs = [*(split(traces, fold)[0] for fold in range(FOLDS)), traces], []
    for done, own in enumerate(sets):
        progress(0.5 * done / len(sets))
        costs.append(replay.assumed_cost(own, size, rng) if time_cost is None else time_cost)
    swept = {}
    for done, step in enumerate(COST_STEPS):
        progress(0.5 + 0.4 * done / len(COST_STEPS))
        rules = [solve(own, step * cost) for own, cost in zip(sets[:FOLDS], costs, strict=False)]
        swept[step] = replay.outcomes(traces, searches, replay.by_thresholds(traces, searches, rules))
    ours, median = swept[1], replay.outcomes(traces, searches, replay.by_median(traces, searches))
    rule, rows = solve(traces, costs[-1]), [{"strategy": "policy"} | _row(ours), {"strategy": "median"} | _row(median)]
    summary = _row(ours) | {
        "runs": len(traces),
        "trials": size,
        "time_cost": costs[-1],
        "diverged": traces.failed.sum(),
    }
    summary |= bounded("saved_over_median", *_interval(median[0] - ours[0]))
    summary |= bounded("missed_over_median", *_interval(ours[1] - median[1]))
    about = {"time": labels.time, "watches": labels.seen, "time_cost": costs[-1]}
    by_cost = Table.from_rows(
        "time_costs",
        ({"time_cost": float(f"{step * costs[-1]:.3g}")} | _row(own) for step, own in swept.items()),
        caption="The rule that is solved for each cost of time, on the same searches.",
    )
    caption = f"Against taking every run to its end. The miss is in {labels.quality}, of the run that the search picks."
    return Result(
        _headline(summary, rows[1], labels),
        summary=summary,
        tables=[
            Table.from_rows(
                "strategies", rows, caption=caption, brief=["strategy", "time_saved", "missed", "missed_high"]
            ),
            by_cost,
        ],
        charts=[_trade_chart(by_cost, rows, labels), _threshold_chart(traces, rule, labels, size)],
        notes=_notes(summary, labels, trials, assumed=time_cost is None),
        files={
            "pruner.json": exported(
                traces.times, rule, labels.seen_sign, keep, about | {"answered_by": traces.spent[:, 0].max()}
            )
        },
    )


def _interval(values: Array) -> tuple[float, float, float]:
    """Searches share runs. The mean of a random half of the runs varies about as much as another log's would."""
    means = values.reshape(HALVES, SEARCHES).mean(axis=1)
    margin = t_margin(means.std(ddof=1), HALVES - 1)
    return means.mean(), means.mean() - margin, means.mean() + margin


def _row(outcomes: Array) -> dict[str, Any]:
    least = 0 if outcomes[1].min() >= 0 else -np.inf  # by luck, a pick may be better in a quality that is not watched
    saved, missed = np.clip(_interval(1 - outcomes[0]), 0, 1), np.maximum(_interval(outcomes[1]), least)
    return bounded("time_saved", *saved) | bounded("missed", *missed)


def _headline(summary: dict[str, Any], median: dict[str, Any], labels: Labels) -> str:
    return (
        f"In held-out searches of {summary['trials']:,} runs, pruning saves "
        f"{interval_text(summary, 'time_saved', '.0%')} of the time, and misses the best {labels.quality} by "
        f"{interval_text(summary, 'missed', '.2g')}. The median rule saves {median['time_saved']:.0%} and misses by "
        f"{median['missed']:.2g}"
        + (", so it does better." if summary["saved_over_median"] < 0 < summary["missed_over_median"] else ".")
    )


def _notes(summary: dict[str, Any], labels: Labels, trials: int, *, assumed: bool) -> list[str]:
    notes = [
        f"Every run was judged by a rule that was learned without it, in {FOLDS} folds. pruner.json is learned from "
        "all of them. It holds only for the same task and measure, and settings drawn much as these were.",
        f"Over the median rule, it saves a further {interval_text(summary, 'saved_over_median', '.1%')} of the time, "
        f"and misses by a further {interval_text(summary, 'missed_over_median', '.2g')}.",
    ]
    if assumed:
        notes.append(
            f"One unit of {labels.time} was taken to cost {summary['time_cost']:g} in {labels.seen}, at which the rule "
            "aims at a little less time than the median rule takes. Give yours with --time-cost."
        )
    if summary["runs"] < FEW_RUNS:
        notes.append(f"Warning: under {FEW_RUNS} runs are too few to rely on.")
    if summary["trials"] < trials:
        notes.append(f"Searches of {trials:,} runs need {2 * trials:,} in the file. Longer searches save more.")
    usage = usage_note(
        "pruner.json",
        "import metareasoning, optuna",
        'rule = metareasoning.PruningRule.load("pruner.json")',
        f'study = optuna.create_study(direction="{"max" if labels.seen_sign > 0 else "min"}imize", '
        "pruner=rule.for_optuna())",
    )
    return [*notes, usage]


def _trade_chart(by_cost: Table, rows: list[dict[str, Any]], labels: Labels) -> Chart:
    saved, (missed, low, high) = 100 * np.array(by_cost.columns["time_saved"]), with_interval(by_cost.columns, "missed")
    layers: list[Layer] = [
        Line("At other costs of time", saved, missed, colour="grey"),
        Band("At other costs of time", saved, low, high, colour="grey"),
    ]
    for name, row in zip(("The rule", "The median rule"), rows, strict=True):
        layers.append(Scatter(name, [100 * row["time_saved"]], *([float(own)] for own in with_interval(row, "missed"))))
    axes = Axis("Time saved", "%"), Axis("Best missed by", labels.quality)
    return Chart("trade", "Time against quality", *axes, layers, caption="Held-out searches, with 95% intervals.")


def _threshold_chart(traces: Traces, rule: Thresholds, labels: Labels, size: int) -> Chart:
    ends, sign = np.sort(finals(traces)), labels.seen_sign
    shown = np.where(traces.ended, np.nan, traces.seen)[:_SHOWN_RUNS]
    shown[shown < np.nanquantile(traces.seen, 0.05)] = np.nan  # or one exploding run would flatten the rest
    layers: list[Layer] = [Line("Runs", traces.times, sign * own, thin=True, colour="grey") for own in shown]
    for best in np.unique(ends[[len(ends) // 2, -1 - len(ends) // size]]):
        if np.isfinite(best):
            needed = rule.needed(np.array([best]))[0]
            layers.append(Line(f"If the best is {sign * best:.3g}", traces.times, sign * needed))
    caption = "A run is pruned once it is on the wrong side of the line. The worst scores are not drawn."
    axes = Axis(named(labels.time)), Axis(named(labels.seen))
    return Chart("thresholds", "Where runs are pruned", *axes, layers, caption=caption)
