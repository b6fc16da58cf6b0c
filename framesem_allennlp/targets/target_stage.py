"""Target identification over any encoder: which of the lexicon's candidates evoke a frame?"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence, Span, positions, replace
from framesem_allennlp.kernels.backend import MASKED, full_precision, masked
from framesem_allennlp.lexical.target_index import Candidate
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import TARGETS, Stage, mean_scores
from framesem_allennlp.targets.candidate_scorer import CandidateScorer
from framesem_allennlp.targets.overlooked import OverlookedUnits, fitting_units

_NO_TARGET = 0

Chosen = tuple[int, tuple[Span, ...], str, float]
"""The number of a sentence, a target in it, its unit, and its probability before calibration."""


class Choice(NamedTuple):
    """A run of tokens, which is a target of one of these units or of none."""

    sentence: int
    target: tuple[Span, ...]
    units: list[str]


class TargetScores(NamedTuple):
    choices: list[Choice]
    options: torch.Tensor
    """(choices, 1 + units): 0 for no target, then the score of each unit."""


class TargetStage(Stage[TargetScores]):
    """A subclass sets the `encoder` and the `scorer`."""

    stage = TARGETS
    metric_names = ("targets",)
    encoder: Callable[[Sequence[Sentence]], torch.Tensor]
    scorer: CandidateScorer

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        threshold: float,
        overlooked_limit: int,
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        self._threshold = threshold
        self._overlooked = OverlookedUnits(overlooked_limit)

    @overrides
    def learns_from(self, sentence: Sentence) -> bool:
        return super().learns_from(sentence) or bool(sentence.non_targets)

    @overrides
    def restrict_to(self, lexicon: Lexicon) -> None:
        super().restrict_to(lexicon)
        self.index = self.index.only(lambda unit: bool(lexicon.frames_of(unit)))

    @overrides(check_signature=False)
    def combine(self, members: Sequence[TargetScores]) -> TargetScores:
        return members[0]._replace(options=mean_scores([each.options for each in members]))

    @overrides
    def score_space(self) -> dict[str, object]:
        return {"candidates": self.index.forms}

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> TargetScores:
        candidates = [self.index.candidates(sentence.tokens) for sentence in sentences]
        choices: list[Choice] = []
        rows, columns = [], []
        for number, in_sentence in enumerate(candidates):
            row_of: dict[tuple[Span, ...], int] = {}
            for target, unit in in_sentence:
                row = row_of.setdefault(target, len(choices))
                if row == len(choices):
                    choices.append(Choice(number, target, []))
                units = choices[row].units
                units.append(unit)
                rows.append(row)
                columns.append(len(units))
        scores = full_precision(self._score_candidates(sentences, candidates))
        options = scores.new_full((len(choices), 1 + max(columns, default=1)), MASKED)
        options[:, _NO_TARGET] = 0
        options[np.array(rows, dtype=np.int64), np.array(columns, dtype=np.int64)] = scores
        return TargetScores(choices, options)

    @overrides(check_signature=False)
    def loss(self, scores: TargetScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """In full text, every candidate that is not a gold target is a negative.

        In an exemplar only the rivals of its target are: "give", where "give up" is marked. The
        same holds for a unit that full text overlooks.
        """
        choices, options = scores
        gold = {
            (number, frame.target): frame.lexical_unit
            for number, sentence in enumerate(sentences)
            for frame in sentence.frames or ()
        }
        marked = {(number, place) for number, target in gold for place in positions(target)}
        marked.update(
            (number, place)
            for number, sentence in enumerate(sentences)
            for target in sentence.non_targets
            for place in positions(target)
        )
        wrong = np.ones(options.shape, dtype=np.bool_)
        is_overlooked = self._find_overlooked(choices, sentences)
        for row, (number, target, units) in enumerate(choices):
            unit = gold.get((number, target))
            is_rival = any((number, place) in marked for place in positions(target))
            if not is_rival and (is_overlooked[row] or not sentences[number].has_all_targets):
                wrong[row] = False
            elif unit is None:
                wrong[row, _NO_TARGET] = False
            elif unit in units:
                wrong[row, 1 + units.index(unit)] = False
            else:
                wrong[row, 1:] = False
        right = masked(options, wrong)
        return (options.logsumexp(dim=-1) - right.logsumexp(dim=-1)).sum() / len(sentences)

    @overrides(check_signature=False)
    def decode(self, scores: TargetScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        found: list[list[Frame]] = [[] for _ in sentences]
        for number, target, unit, chance in self._chosen(scores):
            found[number].append(self._listed_frame(target, unit, chance))
        return [
            replace(sentence, frames=tuple(sorted(frames, key=attrgetter("target"))))
            for sentence, frames in zip(sentences, found, strict=True)
        ]

    def _listed_frame(self, target: tuple[Span, ...], unit: str, chance: float) -> Frame:
        return Frame(target, lexical_unit=unit, score=self.calibration(chance))

    def _chosen(self, scores: TargetScores) -> Iterator[Chosen]:
        """The likeliest targets first, and no token in two."""
        choices, options = scores
        chances = (1 - options.softmax(dim=-1)[:, _NO_TARGET]).tolist()
        best_units = options[:, 1:].argmax(dim=-1).tolist()
        taken: dict[int, set[int]] = defaultdict(set)
        likely = [row for row, chance in enumerate(chances) if chance > self._threshold]
        for row in sorted(likely, key=chances.__getitem__, reverse=True):
            number, target, units = choices[row]
            places = range(*target[0]) if len(target) == 1 else positions(target)
            if taken[number].isdisjoint(places):
                taken[number].update(places)
                yield number, target, units[best_units[row]], chances[row]

    def _score_candidates(
        self, sentences: Sequence[Sentence], candidates: Sequence[Sequence[Candidate]]
    ) -> torch.Tensor:
        return self.scorer(self.encoder(sentences), candidates)

    def _find_overlooked(
        self, choices: Sequence[Choice], sentences: Sequence[Sentence]
    ) -> list[bool]:
        """For each choice, whether every unit that it could be is overlooked."""
        fitting: list[list[str]] = [[] for _ in choices]
        used: list[list[str]] = [[] for _ in sentences]
        for row, (number, target, units) in enumerate(choices):
            # A teacher overlooks nothing that it was not meant to.
            if sentences[number].has_all_targets and sentences[number].labelling == "listed":
                tags = self.resources.tags(sentences[number].tokens)
                fitting[row] = fitting_units(units, target, tags)
                used[number] += fitting[row]
        for sentence, units in zip(sentences, used, strict=True):
            if self.training:
                self._overlooked.count(sentence, units)
        return [
            bool(names) and all(unit in self._overlooked for unit in names) for names in fitting
        ]
