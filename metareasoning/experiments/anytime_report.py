"""What `metareasoning anytime` shows, and its exported policy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metareasoning.anytime.levels import NO_ANSWER, Levels
from metareasoning.anytime.plans import Plan, play, solve
from metareasoning.anytime.policy import exported
from metareasoning.anytime.scoring import FOLDS, STRATEGIES, Costs, Design
from metareasoning.anytime.simple_rules import Patience
from metareasoning.anytime.traces import Array, Traces
from metareasoning.anytime.traces_file import Labels
from metareasoning.experiments.strategies import band_and_line, forest, interval_text, named, strategy_summary
from workbench import Axis, Chart, Layer, Line, Result, Scatter, StateMap, Table, usage_note
from workbench.intervals import bounded, mean_interval

FEW_RUNS = 50
_SHOWN_RUNS = 25
_ACTIONS = ("go on, then look", "stop", "go on, then stop")


@dataclass(frozen=True)
class Findings:
    traces: Traces
    labels: Labels
    costs: Costs
    design: Design
    scores: Array  # as from `scoring.compare`, for every run
    look_costs: Array
    swept: Array  # as from `scoring.by_look_cost`


def result_of(found: Findings, keep: str, *, assumed_cost: bool) -> Result:
    traces, labels, costs, scores = found.traces, found.labels, found.costs, found.scores
    levels, problem = found.design.problem(traces, costs)
    plan, patience = solve(problem, found.design.model), Patience.tuned(traces, problem.utility, costs.look)
    fixed, stops = int(problem.utility.mean(axis=0).argmax()), play(plan, problem.level).stop
    utility = dict(zip(STRATEGIES, scores[:, 0], strict=True))
    rows = [
        {"strategy": name}
        | bounded("utility", *mean_interval(own[0]))
        | bounded("gain", *mean_interval(own[0] - utility["fixed"]))
        | bounded("quality", *mean_interval(labels.quality_sign * own[1]))
        | bounded("time", *mean_interval(own[2]))
        | bounded("looks", *mean_interval(own[3]))
        for name, own in zip(STRATEGIES, scores, strict=True)
    ]
    over_patience = mean_interval(utility["policy"] - utility["patience"])
    summary = {name: value for name, value in rows[0].items() if name.startswith(("gain", "looks", "time", "quality"))}
    summary |= strategy_summary(rows, "utility") | bounded("gain_over_patience", *over_patience)
    summary |= {"fixed_time": traces.times[fixed], "patience": patience.wait, "patience_least_gain": patience.least}
    summary |= {"runs": len(traces), "time_cost": costs.time, **found.design._asdict()}
    ours, full = (scores[STRATEGIES.index(name)] for name in ("policy", "full"))
    used = ours[2].sum() / max(full[2].sum(), 1e-300)  # its interval is by the delta method
    summary |= bounded(
        "time_saved", *mean_interval(1 - used - (ours[2] - used * full[2]) / max(full[2].mean(), 1e-300))
    )
    summary |= bounded("quality_lost", *mean_interval(full[1] - ours[1])) | {"diverged": traces.failed.sum()}
    swept = Table(
        "look_costs",
        {"look_cost": found.look_costs}
        | bounded("gain", *mean_interval((found.swept[:, 0] - utility["fixed"]).T))
        | bounded("looks", *mean_interval(found.swept[:, 1].T)),
        caption="The policy that is solved for each cost of a look, on held-out runs. Gains are over the fixed time.",
    )
    about = {"time": labels.time, "watches": labels.seen, "time_cost": costs.time, "look_cost": costs.look}
    about["answered_by"] = float(traces.spent[:, 0].max())
    return Result(
        _headline(summary, labels),
        summary=summary,
        tables=[
            Table.from_rows(
                "strategies",
                rows,
                caption=f"Means over held-out runs. Utility is {'minus ' * (labels.quality_sign < 0)}{labels.quality}, "
                "less the costs of time and looks. Gains are over the fixed time.",
                brief=["strategy", "utility", "gain_low", "gain_high", "quality", "time", "looks"],
            ),
            _policy_table(traces.times, labels, levels, plan, problem.level),
            swept,
        ],
        charts=[
            _policy_map(traces.times, labels, levels, plan, problem.level),
            forest(
                "strategies",
                "Gain over the best fixed time",
                Axis("Gain in utility", labels.quality),
                [row for row in rows if row["strategy"] != "full"],
                "gain",
            ),
            _traces_chart(traces, labels, stops),
            *_cost_charts(swept, labels),
        ],
        notes=_notes(found, summary, fixed, stops, assumed_cost),
        files={"policy.json": exported(traces.times, levels, plan, labels.seen_sign, keep, about)},
    )


def _headline(summary: dict[str, Any], labels: Labels) -> str:
    fixed, gain = f"stopping at {labels.at(summary['fixed_time'])}", interval_text(summary, "gain")
    saved, lost = interval_text(summary, "time_saved", ".0%"), summary["quality_lost"]
    text = (
        f"On {summary['runs']:,} held-out runs the policy saves {saved} of the time of full runs, and ends "
        f"{abs(lost):.3g} {'worse' if lost > 0 else 'better'} in {labels.quality}."
    )
    if summary["gain_over_patience_high"] < 0 and summary["patience_utility"] > summary["fixed_utility"]:
        return (
            f"{text} Patience does better than it, and than always {fixed}: stop once {labels.seen} has gained no more "
            f"than {summary['patience_least_gain']:.3g} over a wait of {summary['patience']:.3g}."
        )
    if summary["gain_low"] > 0:
        return f"{text} Net of costs, it gains {gain} over always {fixed}."
    return f"{text} It does not clearly beat always {fixed}: it gains {gain}."


def _notes(found: Findings, summary: dict[str, Any], fixed: int, stops: Array, assumed_cost: bool) -> list[str]:
    design, times = found.design, found.traces.times
    notes = [
        f"Every run was scored by rules that were learned without it, in {FOLDS} folds. policy.json is learned from "
        f"all of them. It watches {design.watch} in up to {design.levels} levels, with the {design.model} model.",
        f"Over a tuned patience rule, the policy gains {interval_text(summary, 'gain_over_patience')}.",
    ]
    if assumed_cost:
        notes.append(
            f"Warning: one unit of {found.labels.time} was taken to cost {found.costs.time:g}, so that running to the "
            "end costs half of what a run gains. Every result depends on that. Give yours with --time-cost."
        )
    if len(found.traces) < FEW_RUNS:
        notes.append(f"Warning: with under {FEW_RUNS} runs the policy is unsteady, and its intervals are too narrow.")
    if (late := (found.traces.spent[np.arange(len(stops)), stops] >= times[-1]).mean()) > 0.5:
        notes.append(f"Warning: {late:.0%} of the runs are taken to the last time. Going on longer might pay.")
    if fixed == 0:
        notes.append("Warning: the best fixed time is the first. Check the units of --time-cost, or lower --horizon.")
    if found.costs.look:
        notes.append(f"Each look was charged {found.costs.look:g} in {found.labels.quality}, by --look-cost.")
    usage = usage_note(
        "policy.json",
        "import metareasoning",
        'policy = metareasoning.StoppingPolicy.load("policy.json")',
        "policy.should_stop(time, quality)  # at each step, with policy.reset() before each new run",
    )
    return [*notes, usage]


def _action(plan: Plan, step: int, level: int) -> int:
    return 0 if plan.look[step + 1, level] else 1 if plan.until[step + 1, level] == step else 2


def _policy_table(times: Array, labels: Labels, levels: Levels, plan: Plan, level: Array) -> Table:
    # Progress is a gain, whichever way the quality runs.
    sign = labels.seen_sign if levels.watch == "quality" else 1
    ends = sign * np.pad(levels.edges, ((0, 0), (2, 1)), constant_values=np.nan)
    cells = [(-1, NO_ANSWER)] + [(step, own) for step in range(len(times)) for own in range(levels.count - 1)]
    rows = (
        {
            "time": times[step] if step >= 0 else None,
            "level": own if step >= 0 else None,
            "better_than": ends[step, own] if own else None,
            "no_better_than": ends[step, own + 1] if own else None,
            "action": _ACTIONS[_action(plan, step, own)],
            "until": times[plan.until[step + 1, own]],
            "runs": (level[:, step] == own).sum() if step >= 0 else len(level),
        }
        for step, own in cells
    )
    return Table.from_rows("policy", rows, caption="The first row is the start. Level 0 is a run with no answer yet.")


def _policy_map(times: Array, labels: Labels, levels: Levels, plan: Plan, level: Array) -> StateMap:
    shown = [own for own in range(levels.count - 2, -1, -1) if own != NO_ANSWER or (level == own).any()]
    low, high = ("worst", "best") if levels.watch == "quality" else ("least", "most")
    names = {own: f"{own}" for own in shown} | {1: f"1, {low}", shown[0]: f"{shown[0]}, {high}", NO_ANSWER: "no answer"}
    names |= {1: "any"} if shown[0] == 1 else {}
    steps, start = range(len(times)), labels.at(times[plan.until[0, 0]])
    values = [[_action(plan, t, own) if (level[:, t] == own).any() else None for t in steps] for own in shown]
    ahead = [[str(plan.until[t + 1, own] - t or "") for t in steps] for own in shown]
    return StateMap(
        "policy",
        "What to do after a look",
        Axis(named(labels.time)),
        Axis(f"Level of {labels.seen if levels.watch == 'quality' else 'recent progress'}"),
        [f"{time:g}" for time in times],
        [names[own] for own in shown],
        _ACTIONS,
        values,
        ahead,
        caption=f"Begin by running until {start}, and {'look' if plan.look[0, 0] else 'stop'} there. A number is how "
        "many columns to go on. No run reached the blank cells. The policy table gives the levels' edges.",
        wide=True,
    )


def _traces_chart(traces: Traces, labels: Labels, stops: Array) -> Chart:
    runs, quality = np.arange(min(len(traces), _SHOWN_RUNS)), labels.quality_sign * traces.quality
    known = np.where(np.isnan(traces.seen) | traces.ended, np.nan, quality)
    layers: list[Layer] = [Line("Runs", traces.times, known[run], thin=True, colour="grey") for run in runs]
    layers += band_and_line("Mean of all", traces.times, *mean_interval(quality), colour=0)
    layers.append(Scatter("Stopped", traces.spent[runs, stops[runs]], quality[runs, stops[runs]], colour=1))
    stretched = bool(traces.times[0] > 0 and traces.times[-1] > 10 * np.median(traces.times))
    axes = Axis(named(labels.time), log=stretched), Axis(named(labels.quality))
    return Chart("traces", "Where the policy stops", *axes, layers, caption=f"{len(runs)} runs, drawn at random.")


def _cost_charts(swept: Table, labels: Labels) -> list[Chart]:
    def chart(name: str, title: str, axis: Axis) -> Chart:
        columns = (swept.columns[column] for column in ("look_cost", name, f"{name}_low", f"{name}_high"))
        layers = band_and_line("Policy", *columns)
        caption = "Held-out runs, with 95% intervals."
        return Chart(f"{name}_by_cost", title, Axis("Cost of a look", labels.quality), axis, layers, caption=caption)

    return [
        chart("gain", "What looking is worth", Axis("Gain over a fixed time", labels.quality)),
        chart("looks", "How often it pays to look", Axis("Looks", "per run", low=0)),
    ]
