"""A study's factors and covariates: the regressors that they make, and the contrasts between their levels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from typing import Any, Literal

import numpy as np

from sdtmodels.metad.counts import Codes, Floats
from sdtmodels.metad.group import MAX_CORRELATED, Effects
from workbench import InputError
from workbench.reading import fold, label_order, listed, number_of

MAX_LEVELS = 12
MAX_CELLS = 36  # that one person is in, for interactions
MAX_REGRESSORS = 100
Interactions = Literal["factors", "all", "none"]


@dataclass(frozen=True, eq=False)
class Contrast:
    name: str
    factors: tuple[str, ...]
    weights: Floats  # with an axis for each factor. Any other factor's levels are averaged


class Design:
    """Its rows are units: a person in a condition."""

    def __init__(
        self, people: Sequence[Any], factors: Mapping[str, Sequence[str]], covariates: Mapping[str, Floats]
    ) -> None:
        self.person: Codes = np.unique(people, return_inverse=True)[1]
        self.levels = {name: sorted(set(labels), key=label_order) for name, labels in factors.items()}
        for name, levels in self.levels.items():
            if not 2 <= len(levels) <= MAX_LEVELS:
                raise InputError(f"--by {name}: it needs from 2 to {MAX_LEVELS} levels, and has {listed(levels)}.")
        self.codes = {name: np.array(list(map(self.levels[name].index, factors[name]))) for name in factors}
        self.covariates = covariates
        self.within = [name for name, codes in self.codes.items() if varies_within(self.person, codes)]

    def cells(self, factors: Sequence[str]) -> list[dict[str, int]]:
        ranges = (range(len(self.levels[name])) for name in factors)
        return [dict(zip(factors, cell, strict=True)) for cell in product(*ranges)]

    def cell_of(self, factors: Sequence[str]) -> Codes:
        """Each unit's place in `cells`."""
        shape = [len(self.levels[name]) for name in factors]
        return np.ravel_multi_index([self.codes[name] for name in factors], shape) + np.zeros_like(self.person)

    def label(self, cell: Mapping[str, int]) -> str:
        return " · ".join(self.levels[name][at] for name, at in cell.items())

    def columns(self, term: Sequence[str], where: Mapping[str, Any]) -> dict[str, Any]:
        """A term's regressors at these codes and covariates. They are centred, so what is not given is averaged."""

        def own(name: str) -> dict[str, Any]:
            if name in self.covariates:
                return {name: where.get(name, 0.0)}
            first, *later = levels = self.levels[name]
            return {
                f"{name}: {level} - {first}": (where[name] == at) - 1 / len(levels) if name in where else 0.0
                for at, level in enumerate(later, 1)
            }

        parts = product(*(own(name).items() for name in term))
        return {" × ".join(key for key, _ in part): reduce(np.multiply, (x for _, x in part)) for part in parts}

    def terms(self, interactions: Interactions, notes: list[str]) -> list[list[str]]:
        """The main effects, and those interactions that the filled cells can tell apart."""
        crossed = _subsets(list(self.levels))
        extra = [term for term in crossed if len(term) > 1 and interactions != "none"]
        extra += [[*term, name] for name in self.covariates for term in crossed if interactions == "all"]
        terms = [[name] for name in (*self.levels, *self.covariates)]
        too_many = sum(len(self.columns(term, {})) for term in terms + extra) > MAX_REGRESSORS
        if extra and (too_many or len(self.cells(self.within)) > MAX_CELLS):
            extra = []
            notes.append(
                f"Interactions are left out: they take up to {MAX_REGRESSORS} effects, and {MAX_CELLS} cells a person."
            )
        if not self._estimable(terms):
            raise InputError(
                f"The effects of {listed(list(self.regressors(terms)))} cannot be told apart. Leave one out."
            )
        for term in extra:
            if self._estimable([*terms, term]):
                terms.append(term)
            else:
                notes.append(f"The interaction {' × '.join(term)} is left out, since some of its cells are empty.")
        return terms

    def regressors(self, terms: Sequence[Sequence[str]], where: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Of the units, or of one cell."""
        where = {**self.codes, **self.covariates} if where is None else where
        return {name: column for term in terms for name, column in self.columns(term, where).items()}

    def _estimable(self, terms: Sequence[Sequence[str]]) -> bool:
        design = np.column_stack([np.ones(len(self.person)), *self.regressors(terms).values()])
        return bool(np.linalg.matrix_rank(design) == design.shape[1])

    def effects(self, correlate: str | None = None) -> Effects:
        """Each person has a value in every repeated cell, as a mean and orthogonal contrasts.

        The factor to `correlate` keeps its own levels instead, so that their correlation has a uniform prior.
        """
        from scipy.linalg import helmert

        sizes, cells = [len(self.levels[name]) for name in self.within], self.cells(self.within)
        if correlate is not None and correlate not in self.within:
            raise InputError(f"--correlate {correlate}: nobody has more than one of its levels.")
        if correlate and len(cells) > MAX_CORRELATED:
            raise InputError(
                f"{listed(self.within)} make {len(cells)} conditions for a person, and --correlate takes up to "
                f"{MAX_CORRELATED}. Leave a column out, or give levels of difficulty to --difficulty."
            )
        parts = [
            np.eye(size) if name == correlate else helmert(size, full=True).T * size**0.5
            for name, size in zip(self.within, sizes, strict=True)
        ]
        basis, terms = np.ones((1, 1)), _subsets(self.within)
        if len(cells) > MAX_CELLS:  # main effects alone
            mains = (part[[cell[name] for cell in cells], 1:] for name, part in zip(self.within, parts, strict=True))
            basis, terms, parts = np.column_stack([np.ones(len(cells)), *mains]), terms[: len(parts)], []
        for part in parts:
            basis = np.asarray(np.kron(basis, part))
        design = np.array([[1, *self.regressors(terms, cell).values()] for cell in cells], float)
        names = ["sigma_log_m_ratio", *(f"sigma[{name}]" for name in self.regressors(terms, {}))]
        spreads, correlations = dict(zip(names, np.linalg.pinv(design) @ basis, strict=True)), {}
        if correlate:
            means = {
                level: basis[[cell[correlate] == at for cell in cells]].mean(axis=0)
                for at, level in enumerate(self.levels[correlate])
            }
            correlations = {f"rho[{correlate}: {a}, {b}]": (means[a], means[b]) for a, b in combinations(means, 2)}
        return Effects(basis[self.cell_of(self.within)], spreads, correlations)

    @cached_property
    def usual_contrasts(self) -> list[Contrast]:
        """Every pair of a factor's levels, and each interaction's differences of differences from the first levels."""
        found = []
        for term in _subsets(list(self.levels)):
            pairs = [
                [(a, b) for a, b in combinations(range(len(self.levels[name])), 2) if a == 0 or len(term) == 1]
                for name in term
            ]
            for chosen in product(*pairs):
                names, weights = [], []
                for name, (a, b) in zip(term, chosen, strict=True):
                    names.append(f"{name}: {self.levels[name][b]} - {self.levels[name][a]}")
                    weights.append(np.subtract(*np.eye(len(self.levels[name]))[[b, a]]))
                found.append(Contrast(" × ".join(names), tuple(term), reduce(np.multiply.outer, weights)))
        return found

    def contrast(self, text: str) -> Contrast:
        """From `COLUMN: 1 -1/2 -1/2`, or `ONE*OTHER: 1 -1 0 0`, with a weight for each cell in sorted order."""
        named, _, numbers = text.rpartition(":")
        known = {fold(name): name for name in self.levels}
        factors = tuple(known.get(fold(name), "") for name in re.split("[*×]", named))
        if not all(factors) or len(set(factors)) < len(factors):
            raise InputError(
                f"--contrast {text}: write it as 'COLUMN: 1 -1 0' or 'ONE*OTHER: 1 -1 0 0', with columns given to --by."
            )
        weights, labels = np.array(list(_fractions(numbers))), list(map(self.label, self.cells(factors)))
        if len(weights) != len(labels) or not abs(weights.sum()) < 1e-9 < abs(weights).sum():
            raise InputError(
                f"--contrast {text}: give {len(labels)} weights that sum to 0, such as 1 or -1/3, for {listed(labels)}."
            )
        parts = [
            f"{'-' if weight < 0 else '+'} {f'{abs(weight):.3g} × ' * (abs(weight) != 1)}[{label}]"
            for weight, label in sorted(zip(weights.tolist(), labels, strict=True), key=lambda part: part[0] < 0)
            if weight
        ]
        shape = [len(self.levels[name]) for name in factors]
        return Contrast(f"{' · '.join(factors)}: {' '.join(parts)[2:]}", factors, weights.reshape(shape))


def _subsets(names: Sequence[str]) -> list[list[str]]:
    return [list(own) for size in range(1, len(names) + 1) for own in combinations(names, size)]


def _fractions(text: str) -> Iterator[float]:
    for word in text.split():
        top, _, bottom = word.partition("/")
        value, divisor = number_of(top), number_of(bottom or "1")
        yield value / divisor if value is not None and divisor else np.nan


def varies_within(person: Codes, values: Any) -> bool:
    return len(set(zip(person.tolist(), values.tolist(), strict=True))) > len(set(person.tolist()))


def standardised(covariates: Mapping[str, Sequence[str]], notes: list[str]) -> dict[str, Floats]:
    columns = {}
    for name, labels in covariates.items():
        if np.ptp(values := np.array(labels, float)) == 0:
            raise InputError(f"--covariates {name}: it is the same for everyone.")
        columns[name] = (values - values.mean()) / values.std(ddof=1)
        notes.append(
            f"The effect of {name} is for one SD ({values.std(ddof=1):.4g}) from its mean ({values.mean():.4g})."
        )
    return columns
