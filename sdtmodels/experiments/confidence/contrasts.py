"""The tests of conditions, groups and covariates on each person's own estimates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sdtmodels.experiments.confidence.options import DesignParameters
from sdtmodels.metad.comparisons import Test, contrast_tests, correlation_tests
from sdtmodels.metad.counts import Floats
from sdtmodels.metad.design import MAX_LEVELS, Design, standardised
from workbench import InputError, Table, Values
from workbench.reading import fold

_MOST_CELLS = 150
_BRIEF = ("measure", "contrast", "estimate", "estimate_low", "estimate_high", "p", "p_holm")


def correlated(params: DesignParameters) -> str | None:
    """The column to correlate, as --by spells it."""
    return next((name for name in params.factors if fold(name) == fold(params.correlate or "")), None)


def design_of(params: DesignParameters, groups: Values) -> Design | None:
    """None where --by only divides the trials, into too many or too few cells to test."""
    factors = {name: groups[name] for name in params.factors if len(set(groups[name])) > 1}
    sizes = [len(set(labels)) for labels in factors.values()]
    if max(sizes, default=0) > MAX_LEVELS or np.prod(sizes) > _MOST_CELLS:
        if params.contrast or params.correlate or params.covariates:
            raise InputError(
                f"Tests need up to {MAX_LEVELS} levels in each --by column, and {_MOST_CELLS} cells in all."
            )
        return None
    design = Design(groups["participant"], factors, standardised({n: groups[n] for n in params.covariates}, []))
    if params.correlate and correlated(params) not in design.within:
        raise InputError(f"--correlate {params.correlate}: nobody has more than one of its levels.")
    list(map(design.contrast, params.contrast))  # so that a mistake is refused at once
    return design


@dataclass(frozen=True)
class Tests:
    contrasts: Sequence[Test] = ()
    correlations: Sequence[Test] = ()

    @classmethod
    def of(cls, params: DesignParameters, groups: Values, measures: Mapping[str, Floats]) -> "Tests":
        if (design := design_of(params, groups)) is None:
            return cls()
        contrasts = list(map(design.contrast, params.contrast)) or design.usual_contrasts
        return cls(contrast_tests(design, contrasts, measures), correlation_tests(design, correlated(params), measures))

    def tables(self) -> Iterator[Table]:
        if self.contrasts:
            caption = (
                "Paired t-tests within people, and Welch's between them. p_holm corrects for a measure's contrasts."
            )
            yield Table.from_rows("tests", self.contrasts, caption=caption, brief=_BRIEF)
        if self.correlations:
            caption = "Pearson's r across people. Noise in each person's estimate pulls it toward 0."
            yield Table.from_rows("correlations", self.correlations, caption=caption)

    def headline(self, measure: str) -> str:
        """On the first measure's clearest contrast or correlation."""
        tests = self.correlations or self.contrasts
        own = [test for test in tests if test["measure"] == tests[0]["measure"] and np.isfinite(test["p"])]
        if not own:
            return ""
        best = min(own, key=lambda test: test["p"])
        what = f"its correlation ({best['between']})" if self.correlations else f"the contrast '{best['contrast']}'"
        what = f"the clearest of {len(own)} tests is {what}, at" if len(own) > 1 else f"{what} is"
        p = "p < 0.001" if best["p_holm"] < 0.001 else f"p = {best['p_holm']:.3f}"
        return (
            f" For the {measure}, {what} {best['estimate']:.2f} ({best['estimate_low']:.2f} to "
            f"{best['estimate_high']:.2f}; {p}{' after correction' * (len(own) > 1)})."
        )

    def methods(self) -> str:
        parts = [
            "Contrasts were tested on participants' estimates, by paired t-tests within participants and Welch's "
            "between them." * bool(self.contrasts),
            "Correlations are Pearson's." * bool(self.correlations),
            "Each measure's p-values were corrected for their number (Holm, 1979)."
            * bool(self.contrasts or self.correlations),
        ]
        return " ".join(filter(None, parts))
