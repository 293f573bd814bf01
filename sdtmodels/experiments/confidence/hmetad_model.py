"""The options of `sdt hmetad`, and the model that they make of a run's inputs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sdtmodels.experiments.confidence.contrasts import correlated
from sdtmodels.experiments.confidence.options import DESIGN, DesignParameters, Difficulty
from sdtmodels.metad.counts import Codes, Floats
from sdtmodels.metad.design import Contrast, Design, Interactions
from sdtmodels.metad.group import Effects, Group
from sdtmodels.metad.sides import Sides
from workbench import InputError, Values

ANSWER = "answer"  # the factor of a response-specific fit
_PANELS = 6


class HmetadParameters(DesignParameters):
    difficulty: Difficulty = None
    interactions: Annotated[Interactions, DESIGN] = Field(
        "factors", description="Those among the --by columns, with the covariates too, or none"
    )
    own_effects: Annotated[bool, DESIGN] = Field(
        True, description="Each person has their own effect of a condition. Without, intervals are often too narrow"
    )
    response_specific: Annotated[bool, DESIGN] = Field(False, description="An M-ratio for each of the two answers")
    model: Literal["group", "single"] | None = Field(
        None, description="One model of everyone, or each person alone. By default, group if there are several"
    )
    criterion: Literal["relative", "absolute"] = Field(
        "absolute", description="The criterion of the meta-d′ model: c × meta-d′ / d′, or c"
    )
    chains: int = Field(4, ge=2, le=16, description="Independent chains")
    draws: int | None = Field(
        None,
        ge=100,
        le=50_000,
        description="Of each chain: 2,000, or 4,000 for repeated conditions or one person. More if they mix poorly",
    )


@dataclass(frozen=True, eq=False)
class Model:
    params: HmetadParameters
    inputs: Values
    _notes: list[str] = field(default_factory=list)

    @property
    def alone(self) -> bool:
        return bool(self.inputs["alone"])

    @property
    def draws(self) -> int:
        return self.params.draws or (4_000 if self.alone or self.group.effects.basis.shape[1] > 1 else 2_000)

    @cached_property
    def table(self) -> Codes:
        """Of each unit."""
        return np.arange(len(self.inputs["counts"])).repeat(1 + self.params.response_specific)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """Each unit's participant and conditions."""
        named = {name: [labels[at] for at in self.table] for name, labels in self.inputs["groups"].items()}
        if self.params.response_specific and ANSWER in named:
            raise InputError(f"--by {ANSWER}: --response-specific has a column of that name. Type it in another case.")
        return named | ({ANSWER: ["S1", "S2"] * len(self.inputs["counts"])} if self.params.response_specific else {})

    @property
    def labels(self) -> list[str]:
        return [" · ".join(row) for row in zip(*self.groups.values(), strict=True)]

    @cached_property
    def design(self) -> Design:
        factors = {name: labels for name, labels in self.groups.items() if name != "participant"}
        covariates = {name: self.inputs["covariates"][name][self.table] for name in self.params.covariates}
        return Design(self.groups["participant"], factors, covariates)

    @cached_property
    def terms(self) -> list[list[str]]:
        return self.design.terms(self.params.interactions, self._notes)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        usual = [own for own in self.design.usual_contrasts if list(own.factors) in self.terms]
        return list(map(self.design.contrast, self.params.contrast)) or usual

    @cached_property
    def group(self) -> Group:
        params, design = self.params, self.design
        levels = self.inputs.get("levels") or {
            "counts": self.inputs["counts"],
            "table": np.arange(len(self.inputs["counts"])),
        }
        unit = levels["table"].repeat(2)
        unit = 2 * unit + np.arange(len(unit)) % 2 if params.response_specific else unit
        order, own = np.argsort(unit, kind="stable"), params.own_effects or params.correlate
        effects = design.effects(correlated(params)) if own else Effects.shared(len(self.table))
        sides = Sides.of(levels["counts"]).take(order)
        return Group(sides, unit[order], design.person, design.regressors(self.terms), effects, params.criterion)

    @cached_property
    def panel_factors(self) -> list[str]:
        """Those by which the predictive check is drawn."""
        names = list(self.design.levels)
        return names if len(self.design.cells(names)) <= _PANELS else []

    @property
    def panel(self) -> Codes:
        return self.design.cell_of(self.panel_factors)

    def checked(self) -> list[str]:
        """Refuses a design that cannot be fitted, and gives the notes on one that can."""
        if self.group.effects.basis.shape[1] == 1 and self.design.within:
            self._notes.append(
                "Warning: everyone was given the same effect of each condition. If people differ in it, the intervals "
                "are too narrow, and show effects that are not there."
            )
        for contrast in self.contrasts:
            if not np.abs(self.weights(contrast)).max() > 1e-9:
                raise InputError(f"--contrast: '{contrast.name}' is an interaction, and the model has none for it.")
        return self._notes

    def at(self, cell: dict[str, int]) -> Floats:
        """The regressors of a cell, averaged over the other factors."""
        return np.array(list(self.design.regressors(self.terms, cell).values()), float)

    def weights(self, contrast: Contrast) -> Floats:
        """On the betas."""
        return np.asarray(contrast.weights.ravel() @ list(map(self.at, self.design.cells(contrast.factors))))
