"""An exam's results as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gima.kernel import layout
from gima.kernel.layout import ALL, CYCLES, LONGEST, SHORTEST, STAGES
from gima.model.question_paper import QuestionPaper
from gima.model.simulator import Simulator
from gima.model.statements import Lengths, split_item
from gima.simulation.plan import Plan
from gima.simulation.sample import Sample, Trial
from gima.simulation.sums import MEASURES, SELECTIONS, Tally, Timing
from gima.simulation.trends import Floats, mean_from_sums
from workbench import Table


def exam_tables(plan: Plan, tally: Tally, sample: Sample, paper: QuestionPaper, timing: Timing) -> list[Table]:
    simulator = plan.simulator
    goals = {}
    for goal in simulator.goals:
        targets = " ".join(simulator.architecture.labels[at] for at in simulator._targets(goal))
        goals[goal.name] = {"goal": goal.name, "targets": targets, "count": str(goal.count)}
    return [
        _rounds(plan, tally, timing),
        _statements(plan, tally, paper, timing),
        _regressions(timing),
        _transitions(plan, tally),
        _subject_rounds(sample),
        _extremes(simulator, sample),
        _trials(simulator, sample),
        Table.from_rows(
            "learning",
            (
                {"subject": taken.subject, "round": taken.round} | row
                for taken in sample.rounds
                for row in _matrix_rows(simulator, taken.learned)
            ),
            caption="Each sampled subject's MDP-L after each round. Columns are the IA switched to.",
        ),
        Table.from_rows(
            "mean_learning",
            _matrix_rows(simulator, tally.learned[0, -1] / tally.subjects),
            caption="MDP-L after the last round, averaged over all subjects.",
        ),
        Table.from_rows(
            "influence",
            (goals[row["goal"]] | row for row in _matrix_rows(simulator, simulator.influence_values)),
            caption="The goals and their MDP-I values. Edit this table, and pass it to --influence or --goals.",
        ),
        _layer_switches(simulator, sample),
    ]


def conceptual_to_regulation(simulator: Simulator) -> dict[str, tuple[int, int, int]]:
    """The four switches that the paper follows while resolving, each as its cell in MDP-L."""
    if "resolve" not in simulator.goal_names:
        return {}
    goal, find = simulator.goal_names.index("resolve"), simulator.architecture.find
    return {
        f"conceptual-{first} → regulation-{second}": (goal, source, target)
        for first in "EL"
        for second in "EL"
        if (source := find(f"conceptual-{first}")) is not None and (target := find(f"regulation-{second}")) is not None
    }


def blank_forbidden(simulator: Simulator, matrices: Floats) -> Floats:
    return np.where(simulator.architecture.allowed(new_event=True), matrices, np.nan)


def _with_interval(name: str, sums: Floats, subjects: int, scale: float = 1) -> dict[str, Floats]:
    mean, low, high = mean_from_sums(sums, subjects)
    return {name: mean * scale, f"{name}_low": low * scale, f"{name}_high": high * scale}


def _rounds(plan: Plan, tally: Tally, timing: Timing) -> Table:
    per_trial, timed = 1 / len(plan.lengths), timing.tally
    means = tally.rounds[0, :, ALL] / (tally.subjects * len(plan.lengths))
    columns = {
        "round": range(1, plan.rounds + 1),
        **_with_interval("mean_cycles", tally.rounds[:, :, ALL, CYCLES], tally.subjects, per_trial),
        "mean_ms": timed.rounds[0, :, ALL, CYCLES] / (tally.subjects * len(plan.lengths)) * timing.ms,
        **{f"{goal}_cycles": means[:, STAGES + at] for at, goal in enumerate(plan.simulator.goal_names)},
        **_with_interval("shortest_ms", timed.rounds[:, :, SHORTEST, CYCLES], tally.subjects, timing.ms),
        **_with_interval("longest_ms", timed.rounds[:, :, LONGEST, CYCLES], tally.subjects, timing.ms),
        "reg_e_count": means[:, layout.COUNT_E],
        "reg_l_count": means[:, layout.COUNT_L],
        **{f"{name}_ms": timed.round_means(name)[0] * timing.ms for name in MEASURES if name != "duration"},
    }
    columns["mean_cycles"] = means[:, CYCLES]  # one division, so that a whole mean stays whole
    return Table(
        "rounds",
        columns,
        caption="The mean trial of each round, over all subjects. Low and high bound 95% intervals.",
        brief=("round", "mean_cycles", "mean_cycles_low", "mean_cycles_high", "shortest_ms", "longest_ms"),
    )


def statement_columns(paper: QuestionPaper, lengths: Lengths, coded: bool = False) -> dict[str, Any]:
    """`coded` adds the codes of a calibration's items."""
    texts = [text if isinstance(text, str) else None for text, _ in map(split_item, paper.statements)]
    columns: dict[str, Any] = {"number": range(1, len(texts) + 1)} | ({"item": paper.codes} if coded else {})
    columns |= {"statement": texts, "words": [words or None for words in lengths[:, 0].tolist()]}
    return columns | ({"option_words": lengths[:, 1]} if lengths[:, 1].any() else {})


def _statements(plan: Plan, tally: Tally, paper: QuestionPaper, timing: Timing) -> Table:
    cycles = _with_interval("mean_cycles", tally.statements, tally.subjects, 1 / plan.rounds)
    mean = _with_interval("mean", timing.tally.statements, tally.subjects, 1 / plan.rounds)["mean"]
    columns = statement_columns(paper, plan.lengths, coded=bool(plan.clock)) | cycles | {"mean_ms": mean * timing.ms}
    return Table("statements", columns, caption="Each statement's mean trial, over all subjects and rounds.")


def _regressions(timing: Timing) -> Table:
    trends = {(m, s): timing.tally.trend(m, s).scaled(timing.ms) for m in MEASURES for s in SELECTIONS}
    return Table.from_rows(
        "regressions",
        (
            {
                "measure": measure,
                "trials": trials,
                "points": trend.points,
                "intercept_ms": trend.coefficients[0],
            }
            | {"slope_ms": trend.slope, "low": trend.interval[0], "high": trend.interval[1], "p": trend.p}
            for (measure, trials), trend in trends.items()
        ),
        caption="Time regressed on round, over all subjects. Low and high bound the slope's 95% interval.",
    )


def _transitions(plan: Plan, tally: Tally) -> Table:
    mean, low, high = mean_from_sums(tally.learned, tally.subjects)
    return Table.from_rows(
        "transitions",
        (
            {
                "switch": switch,
                "round": at + 1,
                "mean": mean[at][cell],
                "low": low[at][cell],
                "high": high[at][cell],
            }
            for switch, cell in conceptual_to_regulation(plan.simulator).items()
            for at in range(plan.rounds)
        ),
        caption="The resolving goal's MDP-L values from conceptual to regulation IAs, over all subjects.",
    )


def _layer_switches(simulator: Simulator, sample: Sample) -> Table:
    layers = np.array([action.layer for action in simulator.architecture.actions])
    counts = np.zeros((2, 4, 4), int)  # [on a new statement, from, to]
    for trial in sample.trials:
        path = layers[np.append(trial.before, trial.actions)]
        np.add.at(counts, ((np.arange(len(path) - 1) == 0).astype(int), path[:-1], path[1:]), 1)
    return Table.from_rows(
        "layer_switches",
        (
            {"from_layer": source, "to_layer": target}
            | {"within_a_trial": counts[0, source, target], "on_a_new_statement": counts[1, source, target]}
            for source in np.unique(layers)
            for target in np.unique(layers)
        ),
        caption="The switches of the sampled trials, counted by layer.",
    )


def _subject_rounds(sample: Sample) -> Table:
    return Table.from_rows(
        "subject_rounds",
        (
            {
                "subject": taken.subject,
                "round": taken.round,
                "mean_cycles": taken.mean_cycles,
                "shortest_ms": taken.shortest.ms,
                "longest_ms": taken.longest.ms,
            }
            for taken in sample.rounds
        ),
        caption="Each sampled subject's rounds.",
    )


def _extremes(simulator: Simulator, sample: Sample) -> Table:
    return Table.from_rows(
        "extremes",
        (
            {"subject": subject, "extreme": extreme} | _trial_row(simulator, getattr(taken, extreme))
            for subject in sample.subjects
            for extreme in ("longest", "shortest")
            for taken in sample.rounds
            if taken.subject == subject
        ),
        caption="Each sampled subject's longest and shortest trial of each round, as in the paper's Tables 1-6.",
    )


def _trials(simulator: Simulator, sample: Sample) -> Table:
    rows = (_trial_row(simulator, trial) for trial in sample.trials)
    return Table.from_rows("trials", rows, caption="The sampled subjects' trials, with their IAs in order.")


def _trial_row(simulator: Simulator, trial: Trial) -> dict[str, Any]:
    record, labels = trial.record.tolist(), simulator.architecture.labels
    stages = dict(zip(simulator.goal_names, record[STAGES:], strict=True))
    ends = dict(zip(stages, np.cumsum(record[STAGES:]).tolist(), strict=True))
    moments = {
        "first_reg_e_s": record[layout.FIRST_E],
        "first_reg_l_s": record[layout.FIRST_L],
        "reading_s": ends.get("read"),
        "resolved_s": ends.get("resolve"),
    }
    cut_short = " …" if len(trial.actions) < record[CYCLES] else ""
    return {
        "subject": trial.subject,
        "round": trial.round,
        "statement_number": trial.statement,
        "words": record[layout.WORDS],
        "cycles": record[CYCLES],
        "duration_ms": trial.ms,
        "reg_e_count": record[layout.COUNT_E],
        "reg_l_count": record[layout.COUNT_L],
        **{name: cycle * trial.cycle_ms / 1000 if cycle else None for name, cycle in moments.items()},
        **{f"{goal}_cycles": cycles for goal, cycles in stages.items()},
        "actions": " ".join([labels[action] for action in trial.actions.tolist()]) + cut_short,
    }


def _matrix_rows(simulator: Simulator, matrices: Floats) -> Iterator[dict[str, Any]]:
    labels = simulator.architecture.labels
    for goal, matrix in zip(simulator.goal_names, blank_forbidden(simulator, matrices).tolist(), strict=True):
        for source, row in zip(labels, matrix, strict=True):
            yield {"goal": goal, "from": source} | dict(zip(labels, row, strict=True))
