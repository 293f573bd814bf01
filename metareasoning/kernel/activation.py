"""Activation that spreads from a problem's parts to the problems that they have been in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.compute import kernel

Array = NDArray[Any]


@kernel
def spread(
    time: Array, problem: Array, answered: Array, parts: Array, powers: Array, rates: Array, overlap: int
) -> Array:
    """[(feeling, answer's strength), trial] of one person, whose problems are numbered in order of appearance.

    `parts` is [problem, place], with each distinct part once and then -1. `powers` has the decay of a node and of a
    link, by age, as far as it goes. `rates` are the scale, those two decays, the fast decay and the input.
    """
    scale, decay, link_decay, fast_decay, given = rates[0], rates[1], rates[2], rates[3], rates[4]
    found, known, size = np.zeros((2, len(time))), 0, parts.max() + 1
    base, link, extra = np.zeros(len(parts)), np.zeros(len(parts)), np.zeros(len(parts))
    part_base, part_links, part_extra, shown = np.zeros(size), np.zeros(size), np.zeros(size), np.full(size, -1)
    for now in range(len(time)):
        kept = (1 - fast_decay) ** (time[now] - time[max(now - 1, 0)])
        extra *= kept
        part_extra *= kept
        for sums in (base, link, part_base, part_links):
            sums.fill(0)
        count = 0
        for then in range(now):
            age = time[now] - time[then]
            if age < powers.shape[1]:
                node, bond = scale * powers[0, age], powers[1, age]
            else:
                node, bond = scale * age**-decay, age**-link_decay
            base[problem[then]] += node
            link[problem[then]] += bond
            if problem[then] == problem[now] and answered[then]:
                found[1, now] += node
        for place in range(parts.shape[1]):
            part = parts[problem[now], place]
            if part >= 0:
                part_extra[part] += given
                shown[part], count = now, count + 1
        for other in range(known):
            for place in range(parts.shape[1]):
                part = parts[other, place]
                if part >= 0:
                    part_base[part] += base[other]
                    part_links[part] += link[other]
        for other in range(known):
            shared = 0
            for place in range(parts.shape[1]):
                part = parts[other, place]
                if part >= 0 and shown[part] == now:
                    extra[other] += (part_base[part] + part_extra[part]) * link[other] / part_links[part]
                    shared += 1
            if shared >= min(overlap, count):
                found[0, now] = max(found[0, now], base[other] + extra[other])
        known = max(known, problem[now] + 1)
    return found
