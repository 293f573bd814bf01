"""Fit learners to one participant, as rows of the `fits` table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from controllability.analysis.behaviour import felt_control_accuracy
from controllability.estimation.posterior import LearnerPosterior
from controllability.model.learners import Learner
from controllability.model.parameters import PARAMETERS
from controllability.model.traces import trace_of
from controllability.model.trials import Trials
from workbench.inference import estimate


def fit_person(
    person: Trials, learners: Sequence[Learner], rule_knowledge: bool, seed: int, thorough: bool = False
) -> Iterator[dict[str, Any]]:
    answers = int(person.answered.sum())
    for learner in learners:
        posterior, rng = LearnerPosterior(learner, rule_knowledge, person.events()), np.random.default_rng(seed)
        found = estimate(posterior, rng, quick=True, thorough=thorough)
        values, low, high = posterior.widened(np.array([found.values, found.low, found.high]))
        trace, size = trace_of(learner, values, person), len(posterior.free)
        row: dict[str, Any] = {"participant": person.participants[0], "model": learner.name}
        row |= dict(zip(PARAMETERS, values, strict=True)) | trace.summary()
        row |= {"log_evidence": found.mode.log_evidence, "log_evidence_sampled": found.sample.log_evidence}
        row |= {"aic": 2 * size - 2 * trace.log_likelihood, "bic": size * np.log(answers) - 2 * trace.log_likelihood}
        for name, *ends in zip(PARAMETERS, low, high, strict=True):
            row[f"{name}_low"], row[f"{name}_high"] = ends
        yield row | {"felt_control_accuracy": felt_control_accuracy(person, trace.chances)} | found.diagnostics()


def values_of(row: Any) -> Any:
    return np.array([row[name] for name in PARAMETERS], float)
