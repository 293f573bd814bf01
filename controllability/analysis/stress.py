"""A yoked study in which uncontrollable stress raises the threshold. The effect is an input, not a finding."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from controllability.estimation.posterior import LearnerPosterior
from controllability.model.learners import Learner
from controllability.model.parameters import PARAMETERS
from controllability.model.simulation import Population, play, schedule_of, trials_of
from controllability.model.task import Floats, Task
from controllability.model.traces import trace_of
from workbench.inference import correlation, correlation_difference
from workbench.intervals import welch

ANXIETY, TRUE_THRESHOLD, THRESHOLD, ARBITRATOR = range(4)
TESTS = {
    "threshold": "Fitted threshold",
    "arbitrator": "Mean ω",
    "anxiety": "Anxiety with ω, under stress",
    "moderation": "That correlation, between groups",
    "true-threshold": "True threshold",
}
_AT = PARAMETERS.index("threshold")


@dataclass(frozen=True)
class Stress:
    learner: Learner
    task: Task
    population: Population
    shift: float
    anxiety_weight: float

    def yoked_pair(self, rng: np.random.Generator) -> Floats:
        """The measures of two different people on one schedule: after controllable stress, then uncontrollable."""
        schedule, measures = schedule_of(self.task, rng), []
        for uncontrollable in (False, True):
            values, anxiety = self.population._draw(self.learner, self.task, rng), rng.standard_normal()
            values[_AT] = np.clip(
                values[_AT] + uncontrollable * self.shift * (1 + self.anxiety_weight * anxiety), -1, 1
            )
            person = trials_of([play(self.learner, values, self.task, rng, schedule)])
            posterior = LearnerPosterior(self.learner, self.population.rule_knowledge, person.events())
            fitted = posterior.widened(posterior.natural(posterior.modes()[0].x))
            measures.append(
                [anxiety, values[_AT], fitted[_AT], trace_of(self.learner, fitted, person).arbitrator.mean()]
            )
        return np.array(measures)


def study_tests(pairs: Floats) -> list[dict[str, Any]]:
    """The `TESTS` on [pair, group, measure]."""
    control, stressed = pairs.transpose(1, 2, 0)
    before, after = (correlation(group[ARBITRATOR], group[ANXIETY]) for group in (control, stressed))
    threshold, arbitrator, true = (welch(stressed[at], control[at]) for at in (THRESHOLD, ARBITRATOR, TRUE_THRESHOLD))
    return [threshold, arbitrator, after, correlation_difference(after, before), true]
