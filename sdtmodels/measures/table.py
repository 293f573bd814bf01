"""All 22 measures of each table, with the reason for any blank, and their reliability."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sdtmodels.measures.information import IN_BITS, information_measures
from sdtmodels.measures.noise import BOUNDS, meta_noise, meta_uncertainty
from sdtmodels.metad.counts import Floats, by_correctness, checked
from sdtmodels.metad.likelihood import fit_batch
from sdtmodels.metad.measures import RATIOS, correctness_measures, ideal_measures, ratio
from sdtmodels.metad.table import NOT_TWO
from workbench import InputError
from workbench.inference import correlation
from workbench.intervals import bounded

Convention = Literal["metad", "rahnev"]
_RAW = ("auroc2", "gamma", "phi", "confidence_difference")
MEASURES = (
    *("meta_d", *_RAW),
    *("m_ratio", *(f"{name}_ratio" for name in _RAW)),
    *("m_diff", *(f"{name}_diff" for name in _RAW)),
    *BOUNDS,
    *IN_BITS,
)
_WITHOUT_D_PRIME = (*_RAW, "meta_i", "meta_i2r", "rmi")
_RAHNEVS_LEAST_D_PRIME = 0.2


def measure(counts: ArrayLike, *, convention: Convention = "metad") -> dict[str, Any]:
    """The columns of `sdt measures`, from [table, 2, 2K] counts. A blank is NaN, and `problem` says why."""
    tables = checked(counts)
    if convention not in ("metad", "rahnev"):
        raise InputError("convention is 'metad' or 'rahnev'.")
    return measure_tables(tables, by_correctness(tables), convention)


def measure_tables(
    counts: Floats, scored: Floats, convention: Convention, progress: Callable[[float], None] = lambda share: None
) -> dict[str, Any]:
    """`scored` is [table, (wrong, right), rating]. A task without two classes has counts of 0."""
    bare = (convention == "rahnev") & counts.all(axis=(1, 2))
    padding = np.where(bare, 0, 1 / counts.shape[2])[:, None, None]
    padded, unpadded = vars(fit_batch(counts)), vars(fit_batch(counts, padding=0)) if bare.any() else {}
    fits = {name: np.where(bare, unpadded.get(name, own), own) for name, own in padded.items() if name != "thresholds"}
    raw, ideal = correctness_measures(scored), ideal_measures(counts, padding, equal_stimuli=convention == "rahnev")
    found = {"meta_d": fits["meta_d"], "m_ratio": fits["m_ratio"], "m_diff": fits["meta_d"] - fits["d_prime"]}
    for name in RATIOS:
        found |= {
            name: raw[name],
            f"{name}_ratio": ratio(raw[name], ideal[name]),
            f"{name}_diff": raw[name] - ideal[name],
        }
    found |= information_measures(counts) | {name: np.full(len(counts), np.nan) for name in BOUNDS}
    problems, at_bound = [], []
    for at, table in enumerate(counts):
        progress(at / len(counts))
        kept, problem = _defined(table, scored[at], fits["d_prime"][at], fits["problem"][at], convention)
        if "meta_noise" in kept:
            found["meta_noise"][at], found["meta_uncertainty"][at] = (
                meta_noise(table + padding[at]),
                meta_uncertainty(table),
            )
        for name in set(MEASURES) - set(kept):
            found[name][at] = np.nan
        undefined = ", ".join(name for name in kept if not np.isfinite(found[name][at]))
        problems.append(
            "; ".join(filter(None, [problem, undefined and f"the ideal value is not above 0 for {undefined}"])) or None
        )
        at_bound.append(
            " ".join(n for n, ends in BOUNDS.items() if abs(found[n][at] - np.array(ends)).min() < 1e-3) or None
        )
    leading = {
        "trials": scored.sum(axis=(1, 2)).astype(int),
        "d_prime": fits["d_prime"],
        "criterion": fits["criterion"],
    }
    return leading | {name: found[name] for name in MEASURES} | {"at_bound": at_bound, "problem": problems}


def _defined(
    table: Floats, scored: Floats, d_prime: float, no_meta_d: str | None, convention: Convention
) -> tuple[tuple[str, ...], str | None]:
    """The measures that a table can have, and why not the others."""
    if not scored.any(axis=1).all():
        return (), "there are no errors" if scored[1].any() else "there are no right answers"
    if scored.any(axis=0).sum() < 2:
        return (), "confidence is constant"
    if not table.any(axis=1).all():
        return _RAW, "only one stimulus was shown" if table.any() else NOT_TWO
    if not d_prime > 1e-12 or no_meta_d == "d′ is 0 or less":
        return _WITHOUT_D_PRIME, "d′ is 0 or less"
    if no_meta_d:
        lost, why = ("meta_d", "m_ratio", "m_diff"), f"meta-d′ is not estimable: {no_meta_d}"
        return tuple(name for name in MEASURES if name not in lost), why
    if convention == "rahnev" and d_prime < _RAHNEVS_LEAST_D_PRIME:
        return tuple(
            name for name in MEASURES if name != "m_ratio"
        ), f"d′ is under {_RAHNEVS_LEAST_D_PRIME}, so no M-ratio"
    return MEASURES, None


def reliability(odd: Mapping[str, Floats], even: Mapping[str, Floats]) -> Iterator[dict[str, Any]]:
    """Across the people who have a measure in both halves."""
    for name in MEASURES:
        test = correlation(odd[name], even[name])
        r = bounded("r", test["estimate"], test["estimate_low"], test["estimate_high"])
        whole = 2 * r["r"] / (1 + r["r"]) if r["r"] > 0 else np.nan
        yield {"measure": name, "participants": test["participants"], **r, "spearman_brown": whole}
