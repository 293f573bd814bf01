"""An exam under a calibration: the times of its measured questions, and of its new ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from gima.calibration.items.calibration import ItemCalibration
from gima.calibration.items.lookup import is_code, look_up
from gima.calibration.items.people import People
from gima.calibration.items.times import TimeModel
from gima.calibration.responses import ASSUMED_WORDS, Integers, Mask
from gima.model.question_paper import QuestionPaper
from gima.model.statements import Item, Lengths, count_words
from gima.simulation.trends import Floats
from workbench import counted
from workbench.compute import stream

_LONGER = 1.25  # than the pilot's usual sitting
_LINE_ITEMS = 5  # fewer give no slope on words
_UNKNOWN_SD = 0.5  # between items' intensities, if the calibration has too few to tell


@dataclass(frozen=True, eq=False)
class MatchedExam:
    calibration: ItemCalibration
    paper: QuestionPaper  # a number of words stands for an item with no text
    known: Integers  # each question's item in the calibration, or -1
    lengths: Lengths  # zeros where the words are not known
    shuffled: bool = False  # each person has an order of their own, as in the pilot

    @classmethod
    def of(cls, calibration: ItemCalibration, paper: QuestionPaper | None, notes: list[str]) -> Self:
        """With no paper, the calibration's own items."""
        items, shuffled = calibration._items, paper is None and calibration._pilot.shuffled
        if paper is None:
            known, lengths = np.arange(len(items)), items.lengths
            paper = QuestionPaper([_own(calibration, at) for at in known.tolist()], codes=items.codes)
        else:
            known, lengths = look_up(items, paper, notes), count_words(paper.statements)
            by_code = np.array(list(map(is_code, paper.statements))) & (known >= 0)
            lengths[by_code] = items.lengths[known[by_code]]
            statements = [
                _own(calibration, at) if own else item
                for item, at, own in zip(paper.statements, known.tolist(), by_code, strict=True)
            ]
            codes = [items.codes[at] if at >= 0 else code for code, at in zip(paper.codes, known.tolist(), strict=True)]
            paper = QuestionPaper(statements, paper.keys, codes)
        exam = cls(calibration, paper, np.where(calibration._counts[known] > 0, known, -1), lengths, shuffled)
        notes += exam._cautions()
        return exam

    def as_values(self) -> dict[str, Any]:
        return self.paper._as_values() | {"known": self.known, "known_lengths": self.lengths, "shuffled": self.shuffled}

    @classmethod
    def from_values(cls, calibration: ItemCalibration, values: Any) -> Self:
        return cls(
            calibration,
            QuestionPaper._from_values(values),
            values["known"],
            values["known_lengths"],
            values["shuffled"],
        )

    @property
    def measured(self) -> Mask:
        return self.known >= 0

    @cached_property
    def columns(self) -> Integers:
        """Pacing acts on a whole sitting, so a shorter exam is simulated within one of the pilot's length."""
        pacing, counts = self.calibration._model.pacing, self.calibration._counts
        others = np.setdiff1d(np.flatnonzero(counts), self.known)
        others = others if len(others) else np.flatnonzero(counts)
        return np.append(self.known, np.resize(others, max(pacing.trials - len(self.known), 0) if pacing else 0))

    def items_under(self, model: TimeModel, rng: np.random.Generator | None = None) -> tuple[Floats, Floats]:
        """Intensity and sigma of the `columns`. A new item's error widens its sigma, or with `rng` is drawn."""
        intensity, sigma, new = model.intensity[self.columns], model.sigma[self.columns], np.flatnonzero(~self.measured)
        if len(new):
            seen, (design, wanted) = self.calibration._counts > 0, self._regression
            line, squares = np.linalg.lstsq(design, model.intensity[seen])[:2]
            variance = squares.sum() / (len(design) - design.shape[1]) if len(design) > 2 else _UNKNOWN_SD**2
            intensity[new], sigma[new] = wanted @ line, np.sqrt((model.sigma[seen] ** 2).mean() + variance * (not rng))
            if rng:
                errors = np.linalg.pinv(design) @ rng.normal(size=len(design))  # of the line
                intensity[new] += np.sqrt(variance) * (wanted @ errors + rng.normal(size=len(new)))
        return intensity, sigma

    @cached_property
    def _regression(self) -> tuple[Floats, Floats]:
        """The designs of the measured items and the new ones: a constant, and log words if those are known."""
        seen = self.calibration._items.lengths[self.calibration._counts > 0].sum(axis=1)
        words = self.lengths[~self.measured].sum(axis=1)
        if len(seen) < _LINE_ITEMS or not seen.all() or not np.ptp(seen):
            return np.ones((len(seen), 1)), np.ones((len(words), 1))
        logs = np.where(words > 0, np.log(words.clip(1)), np.log(seen).mean())
        return np.vander(np.log(seen), 2), np.vander(logs, 2)

    def seconds(self, people: People, model: TimeModel, items: tuple[Floats, Floats], rounds_before: Any = 0) -> Floats:
        """[person, question]. `rounds_before` may differ by person."""
        places = np.log(np.arange(1, len(self.columns) + 1) + len(self.known) * np.reshape(rounds_before, (-1, 1)))
        places = places.mean(axis=1, keepdims=True) if self.shuffled else places
        return people.seconds(model, items[0] + model.practice * places, items[1])[:, : len(self.known)]

    def clock(self, seed: int) -> "Clock":
        return Clock(self, seed, self.items_under(self.calibration._model))

    def practice_caution(self, rounds: int) -> Iterator[str]:
        calibration, trials = self.calibration, rounds * len(self.known)
        if rounds > 1 and not calibration._model.practice:
            yield "The calibration measured no effect of practice, so every round takes as long as the first."
        elif calibration._model.practice and trials > calibration._scope["trials"]:
            yield (
                f"Practice was measured over {counted(calibration._scope['trials'], 'trial')}. This run goes on to "
                f"{trials:,}, where the trend is only assumed."
            )

    def _cautions(self) -> Iterator[str]:
        pilot, questions, new = self.calibration._pilot, len(self.known), int((~self.measured).sum())
        if questions > _LONGER * (usual := np.quantile(np.diff(pilot.bounds), 0.9)):
            yield (
                f"Warning: this is for {questions:,} questions at one sitting, but the pilot's people took up to about "
                f"{usual:,.0f}. To forecast one form of a bank, give a file of its items."
            )
        if not new:
            return
        design, wanted = self._regression
        by_words = design.shape[1] > 1
        basis = "is as long as its words suggest" if by_words else "takes as long as the calibration's typical item"
        mend = "" if any(pilot.items.texts) else " If some are its items, give their codes in an 'item' column."
        yield (
            f"{'Warning: ' * (2 * new > questions)}The calibration has no times for {new:,} of the "
            f"{counted(questions, 'question')}. Each {basis}, which holds only for questions of the same kind.{mend}"
        )
        least, most = design[:, 0].min(), design[:, 0].max()
        if outside := int(((wanted[:, 0] < least) | (wanted[:, 0] > most)).sum()):
            yield (
                f"Warning: the calibration saw {np.exp(least):.0f} to {np.exp(most):.0f} words. This exam has "
                f"{counted(outside, 'new question')} outside that."
            )


@dataclass(frozen=True, eq=False)
class Clock:
    """Gives each simulated subject the times of a person drawn from the calibration."""

    exam: MatchedExam
    seed: int
    items: tuple[Floats, Floats]

    def __call__(self, subject: int, rounds: range) -> Floats:
        """Milliseconds, as [round, question]."""
        rng, size = stream(self.seed, subject), (len(rounds), len(self.exam.columns))
        speed = np.full(len(rounds), rng.normal())
        people = People(speed, speed, rng.normal(size=size), rng.random(size))
        return 1000 * self.exam.seconds(people, self.exam.calibration._model, self.items, np.array(rounds))


def _own(calibration: ItemCalibration, at: int) -> Item:
    items = calibration._items
    return items.texts[at][0] if items.texts[at] else int(items.lengths[at, 0]) or ASSUMED_WORDS
