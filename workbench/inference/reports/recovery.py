"""Can a design tell the parameters, and the models, apart?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.inference.differences import correlation
from workbench.inference.engines.comparison import compare_models
from workbench.inference.parameters import Floats, Parameter, Positive
from workbench.intervals import bounded, wilson
from workbench.plugins.charts import Axis, Chart, HeatMap, Line, Scatter
from workbench.plugins.results import SAFE_NAME, Result, Table

_GOOD, _FAIR = 0.75, 0.5
_BRIEF = ("model", "parameter", "correlation", "correlation_low", "correlation_high", "coverage", "verdict")


def recovery_result(
    models: Sequence[str],
    estimates: Sequence[Mapping[str, Any]],
    evidence: Mapping[str, Floats],
    shown: str,
    parameters: Mapping[str, Parameter],
) -> Result:
    """Report a recovery study.

    `estimates` has `model`, `parameter`, `true` and `fitted` with its interval, for each simulated person.

    Each kind of `evidence` is [simulated, person, fitted], and the first decides. `shown` is the model to chart.
    """
    groups: dict[tuple[str, str], list[Any]] = {}
    for row in estimates:
        groups.setdefault((row["model"], row["parameter"]), []).append(row)
    found = {key: Table.from_rows("estimates", rows).columns for key, rows in groups.items()}
    recovery = [{"model": model, "parameter": name} | _recovery(found[model, name]) for model, name in found]
    (kind, deciding), *others = evidence.items()
    shares, people = _shares(deciding), deciding.shape[1]
    exceedance = np.array([compare_models(own)["protected_exceedance"] for own in deciding])
    confusion = {"simulated": np.repeat(models, len(models)), "fitted": list(models) * len(models)}
    confusion |= bounded("share", shares.ravel(), *wilson(shares.ravel(), people))
    confusion |= {f"share_{name}": _shares(own).ravel() for name, own in others}
    confusion["protected_exceedance"] = exceedance.ravel()
    verdicts = {row["parameter"]: row["verdict"] for row in recovery if row["model"] == shown}
    weak = ", ".join(name for name, verdict in verdicts.items() if verdict == "weak")
    headline = f"{shown}'s weakly recovered parameters: {weak or 'none'}."
    if not any(verdicts.values()):
        headline = "Participants are all alike, so there are no correlations to recover."
    identified, winners = shares.diagonal().mean(), int((exceedance.argmax(axis=1) == range(len(models))).sum())
    if len(models) > 1:
        headline += (
            f" The true model fits {identified:.0%} of people best, and wins {winners} of {len(models)} group "
            "comparisons."
        )
    grid = HeatMap(
        "confusion",
        "Which model fits best",
        Axis("Fitted"),
        Axis("Simulated"),
        models,
        models,
        100 * shares,
        Axis("Share of people", "%", low=0, high=100),
        caption=f"By {kind} evidence, for {people} people in each row. The table has intervals.",
    )
    caption = f"Rank correlations of true and fitted values: good from {_GOOD}, and weak below {_FAIR}."
    return Result(
        headline,
        summary=bounded("identified", identified, *wilson(identified, people * len(models))),
        tables=[
            Table.from_rows("recovery", recovery, caption=caption, brief=_BRIEF),
            Table("confusion", confusion, caption="The share of simulated people whom each model fits best."),
            Table.from_rows("estimates", estimates),
        ],
        charts=[
            grid,
            *(_scatter(shown, name, at, parameters[name], found[shown, name]) for at, name in enumerate(verdicts)),
        ],
    )


def _shares(evidence: Floats) -> Floats:
    return np.asarray(np.eye(len(evidence))[evidence.argmax(axis=2)].mean(axis=1))


def _recovery(found: Mapping[str, Any]) -> dict[str, Any]:
    from scipy.stats import rankdata

    true, fitted, low, high = (np.array(found[name], float) for name in ("true", "fitted", "fitted_low", "fitted_high"))
    rank = correlation(rankdata(true), rankdata(fitted))
    r, covered = rank["estimate"], np.mean((low <= true) & (true <= high))
    return bounded("correlation", r, rank["estimate_low"], rank["estimate_high"]) | {
        "median_error": np.median(fitted - true),
        **bounded("coverage", covered, *wilson(covered, len(true))),
        "verdict": None if np.isnan(r) else "good" if r >= _GOOD else "fair" if r >= _FAIR else "weak",
    }


def _scatter(model: str, name: str, number: int, parameter: Parameter, found: Mapping[str, Any]) -> Chart:
    ends = [min(found["true"]), max(found["true"])]
    layers = [
        Scatter("Participants", found["true"], found["fitted"], found["fitted_low"], found["fitted_high"]),
        Line("Perfect recovery", ends, ends, dashed=True, colour="grey"),
    ]
    log, label = isinstance(parameter, Positive) and ends[0] > 0, parameter.label or name.replace("_", " ")
    x, y = (Axis(f"{side} {label}", parameter.unit, log=log) for side in ("True", "Fitted"))
    key = name if SAFE_NAME.fullmatch(name) and name != "confusion" else f"parameter-{number + 1}"
    return Chart(
        key, f"Recovering {name.replace('_', ' ')} in {model}", x, y, layers, caption="Modes, with 95% intervals."
    )
