"""The model: an architecture, its goals and their influence, and what one subject has learned."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gima.kernel import layout
from gima.kernel.layout import CYCLES, NEEDED, ONE, STAGES, WORDS, Rules
from gima.model.architecture import EXAM_ARCHITECTURE, Architecture
from gima.model.goals import LENGTHS, MAX_GOALS, READ_OPTIONS, Goal, exam_goals
from gima.model.influence import REFITTED, Influence
from gima.model.statements import Item, Lengths, count_words
from workbench import InputError, suggest
from workbench.reading import fold

# The time to read one word aloud, at 183 words a minute.
CYCLE_MS = 327.87
HYPOTHESISED_CYCLE_MS = (260.0, 390.0)  # the range that the paper gives for a cognitive cycle
PROBABILITY_ADDITION = 0.02


@dataclass(frozen=True, eq=False)
class Learning:
    """All that a subject carries from one round to the next."""

    matrices: NDArray[np.float64]  # MDP-L, as [goal, from, to]
    last_action: str
    rounds_taken: int = 0


@dataclass(frozen=True, eq=False)
class Round:
    """One subject's pass through the exam, in full."""

    records: NDArray[np.int64]  # [trial, field of `layout`]
    trace: NDArray[np.int8]  # every IA in order, as an index into the architecture
    learning: Learning  # at the end of the round

    @property
    def cycles(self) -> NDArray[np.int64]:
        return self.records[:, CYCLES]

    def actions(self, trial: int) -> NDArray[np.int8]:
        began = self.cycles[:trial].sum()
        return self.trace[began : began + self.cycles[trial]]


@dataclass(frozen=True, eq=False)
class Batch:
    """What the kernel keeps of many subjects. See `take_exams`."""

    rounds: NDArray[np.float64]
    final: NDArray[np.float64]  # MDP-L after the last round, as [subject, goal, from, to]
    statement_sums: NDArray[np.float64]
    learned_sums: NDArray[np.float64]  # [2, round, goal, from, to]


@dataclass(frozen=True, kw_only=True)
class Simulator:
    """An architecture with its goals, influence and learning rate.

    The defaults are the paper's set-up, with the refitted influence matrices.
    """

    architecture: Architecture = EXAM_ARCHITECTURE
    goals: Sequence[Goal] = field(default_factory=exam_goals)
    influence: Influence = REFITTED
    probability_addition: float = PROBABILITY_ADDITION
    start_action: str | None = None  # by default the last goal's target, from which each later trial starts too

    def __post_init__(self) -> None:
        if not 0 <= self.probability_addition <= 1:
            raise InputError(f"The probability addition must be from 0 to 1, not {self.probability_addition}.")
        added = READ_OPTIONS in self.goal_names
        if not 1 <= len(self.goals) <= MAX_GOALS + added or len(set(map(fold, self.goal_names))) < len(self.goals):
            raise InputError(f"A simulator needs from 1 to {MAX_GOALS} goals, and a different name for each.")
        if all(goal.count == "options" for goal in self.goals):
            raise InputError("Every goal counts options, so a plain statement would take no time. Add another goal.")
        _ = self._rules, self._start  # refuses a goal that cannot be met, or a misshapen matrix, now

    @property
    def goal_names(self) -> list[str]:
        return [goal.name for goal in self.goals]

    @cached_property
    def influence_values(self) -> NDArray[np.float64]:
        return self.influence.values(self.architecture, self.goal_names)

    def fresh(self) -> Learning:
        """A subject who has learned nothing."""
        return Learning(np.full(self.influence_values.shape, 0.5), self.architecture.labels[self._start])

    def with_options(self) -> "Simulator":
        """With a goal of reading a question's options, if it has none. That follows and copies the reading goal."""
        counts = [goal.count for goal in self.goals]
        if "options" in counts:
            return self
        if "words" not in counts:
            raise InputError("This exam has options, but no goal would read them. Add a goal whose count is 'options'.")
        after = counts.index("words") + 1
        reading, matrices = self.goals[after - 1], self.influence.matrices
        goals = [*self.goals[:after], Goal(READ_OPTIONS, reading.targets, "options"), *self.goals[after:]]
        influence = replace(self.influence, matrices={READ_OPTIONS: matrices[reading.name], **matrices})
        return replace(self, goals=goals, influence=influence)

    def estimate_cycles(self, statements: Sequence[Item]) -> float:
        """Roughly the cycles of one round before any learning, from each goal's long-run share of targets."""
        lengths = count_words(statements)
        return self._suited_to(lengths)._estimate_cycles(lengths)

    def _suited_to(self, lengths: Lengths) -> "Simulator":
        return self.with_options() if lengths[:, 1].any() else self

    def _estimate_cycles(self, lengths: Lengths) -> float:
        total = self._demands(lengths)[:, NEEDED:].sum(axis=0) @ self._cycles_per_target
        # Rounded, so that the last bits of a linear solver cannot move a chunk's bounds.
        return float(f"{total:.4g}")

    @cached_property
    def _cycles_per_target(self) -> NDArray[np.float64]:
        """For each goal, in the long run and before any learning."""
        size = len(self.architecture)
        cycles = []
        for influence, mask in zip(self.influence_values, self._rules.targets, strict=True):
            weights = np.clip(0.5 + influence, 0.1, 1) * self.architecture.allowed()
            moves = weights / weights.sum(axis=1, keepdims=True)
            shares = np.linalg.solve((np.eye(size) - moves + 1).T, np.ones(size))
            cycles.append(1 / shares[(mask >> np.arange(size)) & 1 == 1].sum())
        return np.array(cycles)

    def _demands(self, lengths: Lengths) -> NDArray[np.int64]:
        demands = np.empty((len(lengths), NEEDED + len(self.goals)), np.int64)
        demands[:, WORDS] = lengths[:, 0]
        for at, goal in enumerate(self.goals, NEEDED):
            demands[:, at] = lengths[:, LENGTHS.index(goal.count)] if isinstance(goal.count, str) else goal.count
        return demands

    def _as_values(self) -> dict[str, Any]:
        """The architecture, goals and influence, as a goal set stores them."""
        influence = self.influence.as_values(self.architecture)
        matrices = {goal: influence["matrices"][goal] for goal in self.goal_names}
        return influence | {"goals": list(map(asdict, self.goals)), "matrices": matrices}

    @classmethod
    def _from_values(cls, values: Mapping[str, Any], probability_addition: float = PROBABILITY_ADDITION) -> "Simulator":
        return cls(
            architecture=Architecture.of(values["actions"]),
            goals=[Goal(**goal) for goal in values["goals"]],
            influence=Influence(values["matrices"], values["symbol_values"]),
            probability_addition=probability_addition,
        )

    def _take_rounds(self, lengths: Lengths, seed: int, subject: int, start: Learning) -> Iterator[Round]:
        """One subject's rounds, without end. They are the same as that subject's in `_take_batch`."""
        from gima.kernel.cycles import take_round

        exam = self._rules, self._demands(lengths), _key(seed), subject
        learned, state = self._encode(start)
        running = np.empty_like(learned)
        number = start.rounds_taken
        while True:
            records = np.empty((len(lengths), STAGES + len(self.goals)), np.int64)
            # A dry run finds the length of the trace.
            take_round(*exam, number, state, learned.copy(), running, records, np.empty(0, np.int8))
            trace = np.empty(records[:, CYCLES].sum(), np.int8)
            state = take_round(*exam, number, state, learned, running, records, trace)
            number += 1
            yield Round(records, trace, Learning(self._decode(learned), self.architecture.labels[state], number))

    def _take_batch(self, lengths: Lengths, rounds: int, seed: int, subjects: range, start: Learning) -> Batch:
        from gima.kernel.cycles import take_exams

        initial, state = self._encode(start)
        learned = np.repeat(initial[None], len(subjects), axis=0)
        records = np.empty((len(subjects), rounds, 3, STAGES + len(self.goals)))
        statement_sums = np.zeros((2, len(lengths)))
        learned_sums = np.zeros((2, rounds, initial.size))
        exam = self._rules, self._demands(lengths), _key(seed), subjects.start
        take_exams(*exam, start.rounds_taken, state, learned, records, statement_sums, learned_sums)
        learned_sums[1] /= ONE
        by_cell = self._decode(learned_sums.reshape(2, rounds, *initial.shape))
        return Batch(records, self._decode(learned), statement_sums, by_cell)

    def _record_batch(
        self, lengths: Lengths, rounds: int, seed: int, subjects: range, start: Learning
    ) -> NDArray[np.int64]:
        """The trials that `_take_batch` sums, as [subject, round, trial, field]."""
        from gima.kernel.cycles import record_exams

        initial, state = self._encode(start)
        records = np.empty((len(subjects), rounds, len(lengths), STAGES + len(self.goals)), np.int64)
        exam = self._rules, self._demands(lengths), _key(seed), subjects.start
        record_exams(*exam, start.rounds_taken, state, initial, records)
        return records

    def _time_rounds(self, lengths: Lengths, kept: Sequence[int], seed: int, subjects: range) -> NDArray[np.int64]:
        """Cycles as [subject, round, trial], for the rounds `kept`, which rise and count from 0."""
        from gima.kernel.cycles import time_rounds

        cycles = np.empty((len(subjects), len(kept), len(lengths)), np.int64)
        rounds = np.array(kept, np.int64)
        time_rounds(self._rules, self._demands(lengths), _key(seed), subjects.start, self._start, rounds, cycles)
        return cycles

    def _time_sessions(
        self, lengths: Lengths, bounds: NDArray[np.int64], seed: int, repeats: range
    ) -> NDArray[np.int64]:
        """Cycles as [repeat, trial], where each person takes the trials between two `bounds`."""
        from gima.kernel.cycles import time_sessions

        cycles, first = np.empty((len(repeats), len(lengths)), np.int64), repeats.start * (len(bounds) - 1)
        time_sessions(self._rules, self._demands(lengths), bounds.copy(), _key(seed), first, self._start, cycles)
        return cycles

    @cached_property
    def _start(self) -> int:
        return self._indices(self.start_action or self.goals[-1].targets[0], "The simulation cannot start")[0]

    def _targets(self, goal: Goal) -> list[int]:
        problem = f"The goal '{goal.name}' can never be met"
        return sorted({at for name in goal.targets for at in self._indices(name, problem)})

    def _indices(self, action: str, problem: str) -> list[int]:
        if not (indices := self.architecture.matching(action)):
            raise InputError(
                f"{problem}: '{action}' is not one of this simulation's internal actions. "
                + suggest(action, self.architecture.labels)
            )
        return indices

    def _encode(self, learning: Learning) -> tuple[NDArray[np.int32], int]:
        matrices = np.asarray(learning.matrices, float)
        if matrices.shape != self.influence_values.shape or not ((matrices >= 0.1) & (matrices <= 1)).all():
            raise InputError(
                f"Learned matrices must have the shape {self.influence_values.shape}, and values from 0.1 to 1."
            )
        state = self._indices(learning.last_action, "The subject cannot carry on")[0]
        return self._pad(np.rint(matrices * ONE), axes=2), state

    def _decode(self, padded: NDArray[Any]) -> NDArray[np.float64]:
        size = len(self.architecture)
        return np.asarray(padded[..., :size, :size] / ONE)

    def _pad(self, values: NDArray[Any], axes: int) -> NDArray[np.int32]:
        """Widen the last axes to a size that suits SIMD registers."""
        size = len(self.architecture)
        width = max(8, 1 << (size - 1).bit_length())
        widths = [(0, 0)] * (values.ndim - axes) + [(0, width - size)] * axes
        return np.ascontiguousarray(np.pad(values, widths), np.int32)

    @cached_property
    def _rules(self) -> layout.Rules:
        architecture = self.architecture
        targets = [sum(1 << at for at in self._targets(goal)) for goal in self.goals]
        allowed = np.stack([architecture.allowed(), architecture.allowed(new_event=True)])
        gain = round(self.probability_addition * ONE)
        others = np.maximum(allowed.sum(axis=-1, keepdims=True) - 1, 1)
        loss = (2 * gain + others) // (2 * others) * allowed
        change = np.where(np.eye(len(architecture), dtype=bool), gain, -loss[:, :, None, :])
        influence = self._pad(np.rint(self.influence_values * ONE), axes=2)
        regulation = [architecture.find(name) for name in ("regulation-E", "regulation-L")]
        return Rules(
            (0,) * influence.shape[-1],
            influence,
            self._pad(np.where(allowed, -1, 0), axes=2),
            self._pad(change, axes=3),
            self._pad(np.eye(len(architecture)), axes=2),
            np.array(targets, np.int64),
            *(-1 if index is None else index for index in regulation),
        )


def _key(seed: int) -> NDArray[np.uint64]:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    return np.asarray(np.random.SeedSequence(seed).generate_state(3, np.uint64), np.uint64)
