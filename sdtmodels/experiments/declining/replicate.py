"""`sdt replicate`: the paper's simulations and appendix, each beside its published figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from sdtmodels.experiments.declining.observer_charts import LEVEL, PROPORTION, curve_lines, curve_points
from sdtmodels.observers import replication as paper
from sdtmodels.observers.candidates import Ridge
from sdtmodels.observers.curves import Curves, exact_curves
from sdtmodels.observers.task import DENSITY, DURATION, duration_seconds
from workbench import Axis, Chart, Context, Experiment, Figure, HeatMap, Line, Parameters, Result, Table, Values, Work

_PUBLISHED: dict[str, Any] = {
    "Simulation 3": paper.SIMULATIONS[3][1],
    "Simulation 4": paper.SIMULATIONS[4][1],
    "Appendix": paper.MONKEY_FIT,
}


class ReplicateParameters(Parameters):
    repeats: int = Field(200, ge=40, le=10_000, description="Repeats of each comparison, at 10,000 trials a level")


class ReplicateExperiment(Experiment[ReplicateParameters]):
    name = "sdt.replicate"
    title = "Repeat Smith and others' simulations"
    about = "The 2008 paper's four simulations, 49 targets and monkey, computed exactly and with its sampling noise."
    parameters = ReplicateParameters

    def estimate(self, params: ReplicateParameters, inputs: Values) -> Work:
        return Work(57 * params.repeats, "comparisons", 5_000)

    def split(self, context: Context[ReplicateParameters]) -> Sequence[Values]:
        return [{"part": 0}, {"part": 1}]

    def compute(self, context: Context[ReplicateParameters], chunk: Values) -> Values:
        rng, repeats = context.rng(chunk["part"]), context.params.repeats
        targets, fits = paper.target_rows(rng, repeats) if chunk["part"] else ([], paper.fit_rows(rng, repeats))
        return {"fits": fits, "targets": targets}

    def report(self, context: Context[ReplicateParameters], pieces: Iterator[Values]) -> Result:
        first, second = pieces
        fits, ridges = first["fits"] + second["fits"], paper.ridges()
        rows = {row["name"]: row for row in fits}
        cutoffs = {
            name: {"name": name, "published": _PUBLISHED[name].cutoff}
            | {"best_low": found.low[found.best], "best_high": found.high[found.best], "ssd": found.ssd[found.best]}
            for name, found in ridges.items()
        }
        observers = {f"Simulation {number}": paper.simulation(number) for number in paper.SIMULATIONS}
        observers["Worked example"] = paper.worked_example()
        summary = {f"{name.lower().replace(' ', '_')}_ssd": row["ssd"] for name, row in cutoffs.items()}
        summary["targets_ssd"] = rows["Mean of the 49 targets: SSD"]["exact"]
        headline, notes = _findings(summary, rows)
        return Result(
            headline,
            summary=summary,
            tables=[
                Table.from_rows(
                    "fits",
                    fits,
                    caption="Distances between two observers: as published, exact, and over repeats at the paper's "
                    "10,000 trials a level, with the range that holds 95% of them.",
                ),
                Table.from_rows(
                    "cutoffs", cutoffs.values(), caption="-ln(threshold) / sensitivity, and the range that fits best."
                ),
                Table.from_rows(
                    "advantage",
                    ({"observer": name} | paper.overall_accuracy(curves) for name, curves in observers.items()),
                    caption="Exact accuracy on chosen and forced trials. Simulations 3 and 4 are purely associative.",
                ),
                Table.from_rows(
                    "targets", second["targets"], caption="The generalization observer's fit to each target."
                ),
            ],
            charts=list(_charts(ridges, second["targets"])),
            notes=[*notes, *_notes(rows, cutoffs)],
        )


def _findings(summary: dict[str, float], rows: dict[str, Any]) -> tuple[str, list[str]]:
    worst = max(summary[name] for name in ("simulation_3_ssd", "simulation_4_ssd", "targets_ssd"))
    monkey, freed = rows["Appendix, rebuilt monkey: SSD"], rows["Appendix, crossover free: SSD"]
    headline = (
        f"The paper's main claim {'holds' if worst < 1e-9 else 'does not hold exactly'}: observers with no "
        f"metacognition reproduce both of its 'metacognitive' patterns and all 49 variants, with an SSD of at most "
        f"{worst:.3f}."
    )
    return headline, [
        "The paper's best-fitting parameters are not unique: only their cut-off matters, and that in steps.",
        "The aversion observer misses the appendix's monkey, as rebuilt from its description, by an SSD "
        f"of {monkey['exact']:.2f} (published for the real animal: {monkey['published']}), but by only "
        f"{freed['exact']:.2f} if its crossover is fitted too.",
    ]


def _notes(rows: dict[str, Any], cutoffs: dict[str, Any]) -> list[str]:
    fourth, targets = cutoffs["Simulation 4"], rows["Mean of the 49 targets: SSD"]
    levels, seconds = (rows[f"Logarithmic axis, distance in {unit}: SSD"] for unit in ("levels", "seconds"))
    return [
        f"Simulation 4 fits best for cut-offs from {fourth['best_low']:.1f} to {fourth['best_high']:.1f}% errors. "
        f"The paper's values give {fourth['published']:.1f}, which with exact error rates declines one more level on "
        "each side. The paper sampled its error rates.",
        f"For the 49 targets, sampling noise alone gives a mean SSD of {targets['sampled_mean']:.3f}, and the paper "
        f"reports {targets['published']}.",
        "The paper does not say what it changed for the logarithmic axis. Levels are already logarithmic, so drawing "
        f"them in seconds changes no fit (SSD {levels['sampled_mean']:.3f} with noise; "
        f"published {levels['published']}). "
        f"If distance were counted in seconds, the best SSD would be {seconds['exact']:.2f}.",
        "The monkey's data are not published. It is rebuilt as the criterion observer that the paper fitted to it, "
        "so the two SSDs are not of the same data.",
        f"The paper fixes the aversion observer's crossover at 16. At {paper.free_crossover()[0]:.0f} it comes closest "
        "to the rebuilt monkey, so the appendix's verdict rests on that choice.",
    ]


def _charts(ridges: dict[str, Ridge], targets: list[dict[str, Any]]) -> Iterator[Figure]:
    def best(name: str) -> Curves:
        found = ridges[name]
        return Curves.from_counts(DURATION if name == "Simulation 3" else DENSITY, found.chances[found.best])

    monkey, seconds = exact_curves(DENSITY, paper.MONKEY), duration_seconds(DURATION.levels)
    for name, title, target, fitted, figures in (
        ("duration", "Simulations 1 and 3: duration", paper.simulation(1), best("Simulation 3"), "2 and 5"),
        ("density", "Simulations 2 and 4: density", paper.simulation(2), best("Simulation 4"), "3 and 7"),
        ("seconds", "Simulations 1 and 3, in seconds", paper.simulation(1), best("Simulation 3"), "2 and 5"),
        ("appendix", "Appendix: the rebuilt monkey", monkey, best("Appendix"), "8 and 9"),
    ):
        x, axis = (seconds, Axis("Duration", "s")) if name == "seconds" else (np.array(target.task.stimuli), LEVEL)
        caption = (
            f"Points: the criterion observer. Lines: the best associative one. Both are exact (Figures {figures})."
        )
        layers = curve_points(target, x) + curve_lines(fitted, x)
        yield Chart(name, title, axis, PROPORTION, layers, caption=caption, section="Response curves")

    section = "The fits"
    for name, found in ridges.items():
        steps = np.column_stack([found.low, np.minimum(found.high, 1.1 * found.low.max())]).ravel()
        yield Chart(
            f"ridge_{name.lower().replace(' ', '_')}",
            f"{name}: fit against cut-off",
            Axis("Cut-off", "levels" if name == "Simulation 3" else "% errors"),
            Axis("SSD", low=0),
            [
                Line("Exact SSD", steps, np.repeat(found.ssd, 2)),
                Line("Published values", [_PUBLISHED[name].cutoff] * 2, [0, found.ssd.max()], dashed=True),
            ],
            caption="Every pair of sensitivity and threshold on one step fits equally well.",
            section=section,
        )
    sds, widths = (list(dict.fromkeys(str(row[key]) for row in targets)) for key in ("sd", "width"))
    yield HeatMap(
        "targets",
        "The 49 targets: SSD from sampling noise",
        Axis("Width of the declined region", "levels"),
        Axis("Perceptual SD", "levels"),
        widths,
        sds,
        np.reshape([row["sampled_ssd"] for row in targets], (len(sds), len(widths))),
        Axis("SSD", low=0),
        caption="Means over the repeats. Where few trials are answered, accuracy on them is noisy.",
        section="The 49 targets",
    )
