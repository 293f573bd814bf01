"""Charts of a stream of trials, and of the policies that were replayed on it."""

from typing import Any

import numpy as np

from selection.bandits import Floats
from selection.policies import LIVE, POLICIES
from selection.vote import Codes, Flags
from workbench import Axis, Band, Chart, Layer, Line, Scatter
from workbench.intervals import wilson

TRIAL = Axis("Trial, in the file's order", whole=True)
_POINTS = 200
_NAMES = {
    "most-confident": "Most confident",
    "linucb-confidence": "LinUCB, confidence only",
    "linucb": "LinUCB",
    "lints": "LinTS",
    "vote": "Vote",
}


def block_ends(trials: int) -> Codes:
    """Up to 20 blocks, of at least 50 trials where there are that many."""
    return np.linspace(0, trials, min(max(trials // 50, 1), 20) + 1).astype(np.int64)


def block_shares(flags: Flags) -> Floats:
    ends = block_ends(len(flags))
    return np.add.reduceat(flags, ends[:-1], dtype=float) / np.diff(ends)[:, None]


def choice_shares(chosen: Codes, models: int) -> Floats:
    return block_shares(chosen[:, None] == np.arange(models))


def share_layers(models: list[str], shares: Floats, first: int, last: int) -> list[Layer]:
    ends = block_ends(last - first)
    middles, layers = first + (ends[1:] + ends[:-1]) / 2, list[Layer]()
    for model, share in zip(models, shares.T, strict=True):
        low, high = wilson(share, np.diff(ends))
        layers += [Band(model, middles, 100 * low, 100 * high), Line(model, middles, 100 * share, markers=True)]
    return layers


def choice_chart(policy: str, models: list[str], shares: Floats, first: int, last: int) -> Chart:
    how = "The vote's choice is the strongest backer of its answer. " if policy == "vote" else ""
    return Chart(
        f"chosen-{policy}",
        f"Who was chosen when, by {_NAMES[policy]}",
        TRIAL,
        Axis("Share of choices", "%", low=0, high=100),
        share_layers(models, shares, first, last),
        caption=f"{how}Bands are 95% intervals for each block of trials.",
    )


def gain_chart(table: dict[str, Any], best: str, repeats: int) -> Chart:
    rows, names = [POLICIES.index(policy) for policy in LIVE], [_NAMES[policy] for policy in LIVE]
    gain, low, high = (100 * table[name][rows] for name in ("gain", "gain_low", "gain_high"))
    return Chart(
        "gains",
        "Gain over the best single model",
        Axis("Policy"),
        Axis("Gain in accuracy", "points"),
        [Line(f"{best} alone", names, 0 * gain, dashed=True, colour="grey"), Scatter("Gain", names, gain, low, high)],
        horizontal=True,
        caption=f"Paired 95% intervals, {'over shuffled orders' if repeats else 'in the order of the file'}.",
    )


def running_chart(hits: Flags, burn_in: int) -> Chart:
    scored = hits.shape[1]
    counts = np.unique(np.linspace(min(max(scored // 50, 50), scored // 2), scored, _POINTS).astype(int))
    running = {policy: row.cumsum()[counts - 1] / counts for policy, row in zip(POLICIES, hits, strict=True)}
    low, high = wilson(running["best-single"], counts)
    return Chart(
        "running-accuracy",
        "Running accuracy",
        TRIAL,
        Axis("Correct so far", "%"),
        [
            Band("Best single model", burn_in + counts, 100 * low, 100 * high, colour="grey"),
            Line("Best single model", burn_in + counts, 100 * running["best-single"], dashed=True, colour="grey"),
            *(Line(_NAMES[policy], burn_in + counts, 100 * running[policy]) for policy in reversed(LIVE)),
        ],
        caption="The band is the best single model's 95% interval. Paired gains are more precise than it suggests.",
    )


def meta_d_chart(models: list[str], ends: Codes, fits: Floats, window: int) -> Chart:
    """`fits` is [end, model, (estimate, low, high)]."""
    shown, layers = slice(None, None, -(-len(ends) // _POINTS)), list[Layer]()
    for at, model in enumerate(models):
        estimate, low, high = fits[shown, at].T
        layers += [Band(model, ends[shown], low, high), Line(model, ends[shown], estimate, markers=len(ends) < 50)]
    return Chart(
        "meta-d",
        "Each model's meta-d′",
        TRIAL,
        Axis("Meta-d′", "SD"),
        layers,
        caption=f"From the {window:,} trials before each point, with 95% intervals. A gap has no estimate.",
    )
