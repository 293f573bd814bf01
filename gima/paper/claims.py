"""The paper's claims about change over rounds, and the verdict that a simulation gives on each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gima.model.simulator import CYCLE_MS
from gima.paper.published import STATISTICS, published_trend
from gima.simulation.sums import Tally
from gima.simulation.trends import Trend

# A smaller slope moves an event by under a third of a cycle across the whole exam.
NEGLIGIBLE_MS = 10.0

Verdict = Literal["holds", "negligible", "does not hold", "undecided"]


@dataclass(frozen=True)
class Claim:
    text: str
    source: str
    measure: str
    trials: str
    sign: Literal[1, -1]  # of the slope that is claimed


CLAIMS = {
    "practice": Claim("trials get shorter with practice", "Figure 10", "duration", "all", -1),
    "shortest": Claim("the shortest trials get shorter", "Section 5.2", "duration", "shortest", -1),
    "longest": Claim("the longest trials get longer", "Section 5.2", "duration", "longest", 1),
    "first_regulation": Claim(
        "the first regulation of either mode comes later", "Figure 15", "first_regulation", "all", 1
    ),
    "shortest_reg_e": Claim(
        "regulation-E comes sooner in the shortest trials", "Figure 16", "first_reg_e", "shortest", -1
    ),
    "first_reg_e": Claim("the first regulation-E comes later", "Figure 17", "first_reg_e", "all", 1),
}


@dataclass(frozen=True)
class Finding:
    claim: Claim
    simulated: Trend  # in ms
    verdict: Verdict

    def as_row(self) -> dict[str, Any]:
        claim = self.claim
        # The paper prints only each round's extremes, so those stand in for all its trials.
        printed = "extremes" if claim.trials == "all" else claim.trials
        paper = published_trend(claim.measure, printed)
        return {
            "claim": claim.text,
            "verdict": self.verdict,
            "simulated_slope_ms": self.simulated.slope,
            "simulated_low": self.simulated.interval[0],
            "simulated_high": self.simulated.interval[1],
            "published_slope_ms": paper.slope,
            "published_low": paper.interval[0],
            "published_high": paper.interval[1],
            "published_p": paper.p,
            "simulated_trials": claim.trials,
            "published_trials": printed,
            "source": claim.source,
        }

    def __str__(self) -> str:
        return f"{self.claim.text} ({self.simulated.slope:+.1f} ms per round)"


def verdict(interval: tuple[float, float], sign: int) -> Verdict:
    """Enough subjects make any slope significant, and too few make none so. Hence four verdicts, not two."""
    low, high = sorted(sign * end for end in interval)
    if low > 0:
        return "holds" if (low + high) / 2 >= NEGLIGIBLE_MS else "negligible"
    return "does not hold" if high < NEGLIGIBLE_MS else "undecided"


def judge(claim: Claim, tally: Tally) -> Finding:
    trend = tally.trend(claim.measure, claim.trials).scaled(CYCLE_MS)
    return Finding(claim, trend, verdict(trend.interval, claim.sign))


def headline(findings: Mapping[str, Finding], summary: Mapping[str, Any]) -> str:
    main = findings["first_reg_e"]
    low, high = main.simulated.interval
    opening = {
        "holds": "holds for regulation-E",
        "negligible": "does not hold for regulation-E to any degree that matters",
        "does not hold": "does not hold for regulation-E",
        "undecided": "is undecided for regulation-E, and needs more --studies",
    }[main.verdict]
    return (
        f"The paper's hypothesis that metacognitive experiences come later {opening}: the first one moves by "
        f"{main.simulated.slope:+.1f} ms per round (95% interval {low:+.1f} to {high:+.1f}). The paper's own trials "
        f"give {summary['published_slope_ms']:.1f} ms, but with p = {summary['published_slope_p']:.2f}."
    )


def notes(findings: Mapping[str, Finding], summary: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"That is with these matrices, over {summary['subjects']:,} subjects. "
        f"{summary['share_reaching_published']:.0%} of simulated studies of the paper's size reach its slope."
    )
    main, either = findings["first_reg_e"], findings["first_regulation"]
    others = [either, *(finding for finding in findings.values() if finding not in (main, either))]
    leads = {
        "holds": "What holds",
        "negligible": "Too small to matter",
        "does not hold": "What does not hold",
        "undecided": "Undecided",
    }
    for outcome, lead in leads.items():
        if listed := [str(finding) for finding in others if finding.verdict == outcome]:
            yield f"{lead}: {'; '.join(listed)}."
    yield f"The simulator is within 2 SD of {summary['within_2_sd']} of the {len(STATISTICS)} published statistics."
