"""The charts of `gima exam`. Captions name the paper's figure that each corresponds to."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gima.kernel.layout import ALL, CYCLES, STAGES
from gima.simulation.sample import SampledRound
from gima.simulation.study import Study
from gima.simulation.sums import MEASURES, Tally
from gima.simulation.tables import blank_forbidden, conceptual_to_regulation
from gima.simulation.trends import Trend, mean_from_sums
from workbench import Axis, Band, Bars, Chart, Figure, HeatMap, Layer, Line, Scatter, Strip
from workbench.intervals import ENDS

ROUND = Axis("Round", whole=True)
_DRAWN_SUBJECTS = 3
_DURATIONS = "Trial durations"


def exam_charts(study: Study) -> list[Figure]:
    durations = [*_durations(study), _by_goal(study), _extremes_by_subject(study), _strip(study)]
    return [*durations, *_layers(study), *_transitions(study), *_timing(study), *_matrices(study)]


def _drawn_subjects(study: Study) -> dict[str, list[SampledRound]]:
    sample = study._sample
    return {
        f"Subject {subject}": [taken for taken in sample.rounds if taken.subject == subject]
        for subject in sample.subjects[:_DRAWN_SUBJECTS]
    }


def _durations(study: Study) -> Iterator[Figure]:
    columns = study._tables["rounds"].columns
    rounds = columns["round"]
    own = [
        Line(
            label,
            rounds,
            [taken.mean_cycles for taken in taken_rounds],
            thin=True,
            markers=True,
            colour=at + 1,
        )
        for at, (label, taken_rounds) in enumerate(_drawn_subjects(study).items())
    ]
    mean = [
        Line("Mean", rounds, columns["mean_cycles"], markers=True, colour=0),
        Band("Mean", rounds, columns["mean_cycles_low"], columns["mean_cycles_high"], colour=0),
    ]
    yield Chart(
        "cycles_by_round",
        "Cycles per trial",
        ROUND,
        Axis("Mean trial", "cycles"),
        [*mean, *own],
        caption="The mean of all subjects with its 95% interval, and the first subjects alone (Figure 10).",
        section=_DURATIONS,
    )
    bars = [
        Bars(f"{name.capitalize()} trials", rounds, *(columns[f"{name}_ms{end}"] for end in ENDS))
        for name in ("shortest", "longest")
    ]
    yield Chart(
        "extreme_trials",
        "Shortest and longest trials",
        ROUND,
        Axis("Duration", "ms"),
        bars,
        caption="Each round's shortest and longest trial, averaged over subjects, with 95% intervals (Figure 11).",
        section=_DURATIONS,
    )


def _by_goal(study: Study) -> Figure:
    plan, rounds = study._plan, np.arange(1, study._plan.rounds + 1)
    layers: list[Layer] = []
    for at, goal in enumerate(plan.simulator.goal_names):
        totals = mean_from_sums(study._tally.rounds[:, :, ALL, STAGES + at], plan.subjects)
        mean, low, high = (total / len(plan.lengths) for total in totals)
        layers += [Line(goal, rounds, mean, markers=True), Band(goal, rounds, low, high)]
    y, caption = Axis("Mean per trial", "cycles", low=0), "Means over all subjects, with 95% intervals."
    return Chart("goal_cycles", "Cycles spent on each goal", ROUND, y, layers, caption=caption, section=_DURATIONS)


def _extremes_by_subject(study: Study) -> Figure:
    layers = []
    for colour, (label, own) in enumerate(_drawn_subjects(study).items(), 1):
        for name in ("longest", "shortest"):
            times = [getattr(taken, name).ms for taken in own]
            rounds = [taken.round for taken in own]
            layers.append(Line(label, rounds, times, dashed=name == "shortest", thin=True, markers=True, colour=colour))
    return Chart(
        "extreme_trials_by_subject",
        "Shortest and longest trials, by subject",
        ROUND,
        Axis("Duration", "ms", low=0),
        layers,
        caption="Solid lines are the first subjects' longest trials, and dashed lines their shortest (Figure 11).",
        section=_DURATIONS,
    )


def _strip(study: Study) -> Figure:
    trial, simulator = study._sample.trials[0], study._plan.simulator
    ends = np.cumsum(trial.record[STAGES:]).tolist()
    whole = len(trial.actions) == trial.record[CYCLES]
    return Strip(
        "trial_strip",
        "The internal actions of one trial",
        Axis("Time", "cycles"),
        Axis("Internal action"),
        simulator.architecture.labels,
        trial.actions,
        list(zip(simulator.goal_names, ends, strict=True)),
        caption=f"Subject {trial.subject}'s first trial{'' if whole else ', cut short'}. Dashed lines end each goal.",
        section=_DURATIONS,
        wide=True,
    )


def _layers(study: Study) -> Iterator[Figure]:
    """The exam's own IAs are all one switch apart, so the rules show only where layer 3 is in use."""
    columns = study._tables["layer_switches"].columns
    if 3 not in columns["from_layer"]:
        return
    names = [f"Layer {layer}" for layer in dict.fromkeys(columns["from_layer"])]
    for name, title, rule in (
        ("within_a_trial", "Switches within a trial", "No switch may skip a layer."),
        ("on_a_new_statement", "Switches on a new statement", "A new sensory event opens layer 1 from anywhere."),
    ):
        percent = 100 * np.reshape(columns[name], (len(names), -1)) / max(sum(columns[name]), 1)
        scale, caption = Axis("Switches", "%", low=0), f"{rule} Of {sum(columns[name]):,} sampled switches."
        yield HeatMap(
            name, title, Axis("To"), Axis("From"), names, names, percent, scale, caption=caption, section="Layer rules"
        )


def _transitions(study: Study) -> Iterator[Figure]:
    plan, tally = study._plan, study._tally
    cells = conceptual_to_regulation(plan.simulator)
    if not cells:
        return
    rounds = np.arange(1, plan.rounds + 1)

    def chart(name: str, title: str, layers: Sequence[Layer], caption: str) -> Chart:
        y = Axis("MDP-L value", "weight", low=0.1, high=1)
        return Chart(name, title, ROUND, y, layers, caption=caption, section="Learning to regulate while resolving")

    def line(switch: str, values: Any) -> Line:
        return Line(switch, rounds, values, markers=True, dashed=switch.endswith("L"))

    mean, low, high = mean_from_sums(tally.learned, tally.subjects)
    layers: list[Layer] = [line(switch, mean[:, *cell]) for switch, cell in cells.items()]
    layers += [Band(switch, rounds, low[:, *cell], high[:, *cell]) for switch, cell in cells.items()]
    caption = "The four conceptual-to-regulation probabilities after each round"
    yield chart("transitions", "All subjects", layers, f"{caption}: means, with 95% intervals.")
    for at, (label, taken_rounds) in enumerate(_drawn_subjects(study).items()):
        lines = [line(switch, [taken.learned[cell] for taken in taken_rounds]) for switch, cell in cells.items()]
        yield chart(f"transitions_{at + 1}", label, lines, f"{caption} (Figure {12 + at}).")


def trend_layers(label: str, trend: Trend, rounds: int, colour: int = 0) -> list[Layer]:
    x = np.linspace(1, rounds, 28)
    line, low, high = trend.at(x)
    return [Line(label, x, line, colour=colour), Band(label, x, low, high, colour=colour)]


def describe_slope(trend: Trend) -> str:
    if np.isnan(trend.slope):
        return "No slope can be fitted."
    low, high = trend.interval
    interval = "" if np.isnan(low) else f" (95% interval {low:+,.1f} to {high:+,.1f})"
    return f"Slope {trend.slope:+,.1f} ms per round{interval}."


def _timing(study: Study) -> Iterator[Figure]:
    rounds, section = study._plan.rounds, "When metacognitive experiences come"
    if not study._plan.simulator.architecture.matching("regulation"):
        return
    for figure, measure, trials, title in (
        (15, "first_regulation", "extremes", "First regulation of either mode"),
        (16, "first_reg_e", "shortest", "First regulation-E, shortest trials"),
        (17, "first_reg_e", "extremes", "First regulation-E, shortest and longest trials"),
    ):
        trend = study.trend(measure, trials)
        layers = trend_layers("Regression", trend, rounds)
        value, seen = MEASURES[measure]
        for colour, extreme in enumerate(("shortest", "longest")[: 2 if trials == "extremes" else 1], 1):
            points = [getattr(taken, extreme) for taken in study._sample.rounds]
            points = [trial for trial in points if trial.record[seen]]
            times = [trial.record[value] * trial.cycle_ms for trial in points]
            layers.append(Scatter(f"{extreme.capitalize()} trials", [p.round for p in points], times, colour=colour))
        caption = f"{describe_slope(trend)} The line fits all subjects; points are the sampled ones (Figure {figure})."
        y = Axis("Time into the trial", "ms")
        yield Chart(f"{measure}_{trials}", title, ROUND, y, layers, caption=caption, section=section)
    yield all_trials_chart(study._timing.tally, study._timing.ms, section)


def all_trials_chart(tally: Tally, cycle_ms: float, section: str) -> Chart:
    layers: list[Layer] = []
    slopes = []
    for colour, (measure, label) in enumerate((("first_reg_e", "Regulation-E"), ("first_regulation", "Either mode"))):
        trend, means = tally.trend(measure).scaled(cycle_ms), tally.round_means(measure)[0] * cycle_ms
        layers += trend_layers(label, trend, len(means), colour)
        layers.append(Scatter(label, np.arange(1, len(means) + 1), means, colour=colour))
        slopes.append(f"{label}: {describe_slope(trend).removeprefix('Slope ')}")
    return Chart(
        "first_regulation_all",
        "First regulation, over all trials",
        ROUND,
        Axis("Time into the trial", "ms"),
        layers,
        caption=f"Round means and their regressions. {' '.join(slopes)}",
        section=section,
    )


def _matrices(study: Study) -> Iterator[Figure]:
    simulator, tally = study._plan.simulator, study._tally
    labels = simulator.architecture.labels
    for name, section, matrices, scale, centre in (
        ("influence", "Influence (MDP-I)", simulator.influence_values, "Influence", 0.0),
        (
            "learning",
            "Mean learning after the last round (MDP-L)",
            tally.learned[0, -1] / tally.subjects,
            "Weight",
            0.5,
        ),
    ):
        reach = max(float(abs(matrices - centre).max()), 0.05)
        for at, (goal, values) in enumerate(
            zip(simulator.goal_names, blank_forbidden(simulator, matrices), strict=True)
        ):
            yield HeatMap(
                f"{name}_{at + 1}",
                f"{scale} while pursuing '{goal}'",
                Axis("To"),
                Axis("From"),
                labels,
                labels,
                values,
                Axis(scale, low=centre - reach, high=centre + reach),
                centre,
                section=section,
                wide=len(labels) > 10,
            )
