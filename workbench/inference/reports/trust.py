"""Warnings about fits whose numbers should not be taken as they stand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from workbench.errors import counted
from workbench.inference.engines.diagnostics import MAX_PARETO_K
from workbench.reading import listed

Row = Mapping[str, Any]

_FEW_DRAWS = 100
_RUGGED = 0.7  # nats of evidence that the sampler found beyond the mode's own neighbourhood


def fit_warnings(
    rows: Sequence[Row], model: str, parameters: Iterable[str], evidence: tuple[str, str], thorough: bool
) -> Iterator[str]:
    """Notes on fits that should not be trusted.

    Of the rows of a `fits` table. `evidence` names its columns of sampled and of Laplace evidence.
    """
    own = [row for row in rows if row["model"] == model]
    if rough := [row for row in rows if (row["effective_draws"] or _FEW_DRAWS) < _FEW_DRAWS]:
        yield f"Warning: some intervals of {people_of(rough)} are rough. See effective_draws."
    # Pareto k judges only the draws that were made, so it misses a thin mode that none of them reached.
    doubtful = [row for row in rows if row["pareto_k"] > MAX_PARETO_K or row[evidence[0]] - row[evidence[1]] > _RUGGED]
    if doubtful and not thorough:
        models = listed(list(dict.fromkeys(row["model"] for row in doubtful)))
        yield (
            f"The posterior is far from normal, or Pareto k over {MAX_PARETO_K}, in {len(doubtful):,} of "
            f"{counted(len(rows), 'fit')} ({models}). Sampling can then miss a thin mode, which lowers the evidence "
            "and narrows intervals. Repeat the run with --thorough before you publish."
        )
    weak = {name: sum(f" {name} " in f" {row['weak_parameters']} " for row in own) for name in parameters}
    if found := ", ".join(f"{name} in {count}" for name, count in weak.items() if count):
        yield f"Warning: the data do not pin down {model}'s {found} of {len(own)} people."


def people_of(rows: Iterable[Row]) -> str:
    names = list(dict.fromkeys(row["participant"] for row in rows))
    return f"{counted(len(names), 'participant')} ({listed(names)})"
