"""One learner's posterior for one participant, with a compiled density and a search that suits its steps."""

import numpy as np

from controllability.model.compiled import compiled, undefined
from controllability.model.learners import Learner
from controllability.model.parameters import PARAMETERS, PRIORS, free_in
from controllability.model.task import Codes, Floats
from workbench.inference import Mode, Posterior

# Candidate starts are fixed, so that a fit does not depend on the seed. They centre on values that are usual in people.
_DRAWS = np.random.default_rng(0).standard_normal((128, 6))
_CANDIDATES = _DRAWS * [1.2, 1.2, 2, 1.5, 0.8, 1.5] + [-0.6, -0.4, 4, 1, 0.2, 0]
_HOPS = _DRAWS[np.argsort(_DRAWS[:, 4])] * [0.5, 1.2, 0.5, 1, 0.7, 0.5]  # in order of threshold
_STEEP = 3.5  # a slope of 166
_STARTS = 8
_PRECISIONS = 1 / np.array([parameter.variance for parameter in PRIORS.values()], float)


class LearnerPosterior(Posterior):
    def __init__(self, learner: Learner, rule_knowledge: bool, events: Codes) -> None:
        from controllability.kernel import modes

        self._learner, self._kernel = learner, modes
        self._arguments = (*compiled(learner, rule_knowledge), events, _PRECISIONS)
        self.free = np.flatnonzero(free_in(learner, rule_knowledge))
        super().__init__({PARAMETERS[at]: PRIORS[PARAMETERS[at]] for at in self.free})
        self.climbed_from: list[Floats] = []
        self._constant = -np.log(2 * np.pi * self.prior_variances).sum() / 2

    def widened(self, x: Floats) -> Floats:
        """With a place for all six parameters."""
        wide = np.full((*x.shape[:-1], 6), np.nan)
        wide[..., self.free] = x
        return wide

    def log_joint(self, points: Floats) -> Floats:
        heights = self._kernel.heights(*self._arguments, self.widened(points))
        if np.isnan(heights).any():
            raise undefined(self._learner)
        return np.asarray(heights + self._constant)

    def modes(self) -> list[Mode]:
        """The distinct modes that were found, highest first."""
        candidates = _CANDIDATES[:, self.free]
        found = self._climb(candidates[np.argsort(-self.log_joint(candidates), kind="stable")[:_STARTS]], [])
        if self._learner.arbitrates:
            # A steep arbitrator is a step, so each gap between the signal's values can hold a mode of its own.
            found = self._hop(found[0], 1.0, found)
            if len(found) > 1:
                for rank, reach in ((1, 0.5), (0, 0.5), (2, 0.25), (0, 0.15)):
                    found = self._hop(found[min(rank, len(found) - 1)], reach, found)
        return found

    def _hop(self, centre: Mode, reach: float, known: list[Mode]) -> list[Mode]:
        """Climb from the best steep point in each band of thresholds around a mode."""
        hops = self.widened(centre.x) + _HOPS * [reach, reach**0.5, reach, 0, reach, reach]
        hops[:, 3] = _STEEP + _HOPS[:, 3]
        bands = np.arange(len(hops)).reshape(_STARTS if reach == 1 else _STARTS // 2, -1)
        best = bands[:, 0] + self.log_joint(hops[:, self.free])[bands].argmax(axis=1)
        return self._climb(hops[best][:, self.free], known)

    def _climb(self, starts: Floats, known: list[Mode]) -> list[Mode]:
        reached = list(known)
        self.climbed_from += list(starts)
        for start in self.widened(starts):
            x, height, information = self._kernel.climb(*self._arguments, self.free, start)
            reached.append(Mode(x[self.free], height + self._constant, information))
        reached.sort(key=lambda mode: -mode.log_joint)
        places = np.array([mode.x for mode in reached])
        repeats = np.tril(abs(places[:, None] - places).max(axis=2) < 0.05, -1).any(axis=1)
        return [mode for mode, repeat in zip(reached, repeats, strict=True) if not repeat]
