"""Fit learners to one participant, as rows of the `fits` table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from controllability.analysis.behaviour import felt_control_accuracy
from controllability.estimation.posterior import Posterior
from controllability.estimation.sampling import sample
from controllability.model.learners import Learner
from controllability.model.parameters import PARAMETERS, natural
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench.intervals import Z95

_WEAK = 0.7  # of the width of the prior's 95% interval, which is about half its variance


def fit_person(
    person: Trials, learners: Sequence[Learner], rule_knowledge: bool, seed: int
) -> Iterator[dict[str, Any]]:
    answers = int(person.answered.sum())
    for learner in learners:
        posterior = Posterior(learner, rule_knowledge, person.events())
        modes = posterior.modes()
        drawn = sample(posterior, modes, np.random.default_rng(seed))
        bounds, size = drawn.quantiles(0.025, 0.975), len(posterior.free)
        values, low, high = natural(posterior.widened(np.vstack([modes[0].x, bounds])))
        weak = posterior.free[bounds[1] - bounds[0] > _WEAK * 2 * Z95 * np.sqrt(posterior.prior_variances)]
        trace = trace_of(learner, values, person)
        row: dict[str, Any] = {"participant": person.participants[0], "model": learner.name}
        row |= dict(zip(PARAMETERS, values, strict=True)) | trace.summary()
        row |= {"log_evidence": modes[0].log_evidence, "log_evidence_sampled": drawn.log_evidence}
        row |= {"aic": 2 * size - 2 * trace.log_likelihood, "bic": size * np.log(answers) - 2 * trace.log_likelihood}
        for name, *ends in zip(PARAMETERS, low, high, strict=True):
            row[f"{name}_low"], row[f"{name}_high"] = ends
        yield row | {
            "felt_control_accuracy": felt_control_accuracy(person, trace.chances),
            "effective_draws": round(drawn.effective_draws),
            "weak_parameters": " ".join(PARAMETERS[at] for at in weak),
        }


def values_of(row: Any) -> Any:
    return np.array([row[name] for name in PARAMETERS], float)
