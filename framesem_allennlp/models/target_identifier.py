"""Target identification: which of the lexicon's candidates evoke a frame?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Frame, Sentence, Span, positions
from framesem_allennlp.archives.resources import Resources
from framesem_allennlp.inference.backend import MASKED
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.models.stage import TARGETS, Stage, mean_scores
from framesem_allennlp.modules.candidate_scorer import CandidateScorer
from framesem_allennlp.modules.sentence_encoder import SentenceEncoder
from framesem_allennlp.modules.token_embedder import TokenEmbedder
from framesem_allennlp.modules.token_features import TokenFeature

_NO_TARGET = 0


class Choice(NamedTuple):
    """A run of tokens, which is a target of one of these units or of none."""

    sentence: int
    target: tuple[Span, ...]
    units: list[str]


class TargetScores(NamedTuple):
    choices: list[Choice]
    options: torch.Tensor
    """(choices, 1 + units): 0 for no target, then the score of each unit."""


@Model.register("framesem_target_id")
class TargetIdentifier(Stage[TargetScores]):
    """
    # Parameters

    resources, token_features : As for the SegRNN.
    encoder : The token biLSTM.
    scorer : The scores of the candidates.
    threshold : The probability that a target needs. Below a half, it favours recall.
    """

    stage = TARGETS
    metric_names = ("targets",)

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        token_features: dict[str, Lazy[TokenFeature]],
        encoder: Lazy[SentenceEncoder],
        scorer: Lazy[CandidateScorer],
        threshold: float = 0.5,
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        embedder = TokenEmbedder(token_features, vocab, self.resources)
        self.encoder = encoder.construct(embedder=embedder)
        self.scorer = scorer.construct(lexicon=self.lexicon, token_size=self.encoder.size)
        self._threshold = threshold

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
        choices: dict[tuple[int, tuple[Span, ...]], tuple[int, list[str]]] = {}
        rows, columns = [], []
        for number, own in enumerate(candidates):
            for candidate in own:
                row, units = choices.setdefault((number, candidate.target), (len(choices), []))
                units.append(candidate.lexical_unit)
                rows.append(row)
                columns.append(len(units))
        scores = self.scorer(self.encoder(sentences), candidates)
        options = scores.new_full((len(choices), 1 + max(columns, default=1)), MASKED)
        options[:, _NO_TARGET] = 0
        options[rows, columns] = scores
        return TargetScores([Choice(*key, units) for key, (_, units) in choices.items()], options)

    @overrides(check_signature=False)
    def loss(self, scores: TargetScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """In full text, every candidate that is not a gold target is a negative.

        In an exemplar only the rivals of its target are: "give", where "give up" is marked.
        """
        choices, options = scores
        gold = {
            (number, frame.target): frame.lexical_unit
            for number, sentence in enumerate(sentences)
            for frame in sentence.frames or ()
        }
        marked = {(number, place) for number, target in gold for place in positions(target)}
        wrong = np.ones(options.shape, dtype=np.bool_)
        for row, (number, target, units) in enumerate(choices):
            unit = gold.get((number, target))
            is_rival = any((number, place) in marked for place in positions(target))
            if not (is_rival or sentences[number].has_all_targets):
                wrong[row] = False
            elif unit is None:
                wrong[row, _NO_TARGET] = False
            elif unit in units:
                wrong[row, 1 + units.index(unit)] = False
            else:
                wrong[row, 1:] = False
        right = options.masked_fill(torch.from_numpy(wrong).to(options.device), MASKED)
        return (options.logsumexp(dim=-1) - right.logsumexp(dim=-1)).sum() / len(sentences)

    @overrides(check_signature=False)
    def decode(self, scores: TargetScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The likeliest targets first, and no token in two."""
        choices, options = scores
        chances = (1 - options.softmax(dim=-1)[:, _NO_TARGET]).tolist()
        best_units = options[:, 1:].argmax(dim=-1).tolist()
        found: list[list[Frame]] = [[] for _ in sentences]
        taken: list[set[int]] = [set() for _ in sentences]
        likely = [row for row, chance in enumerate(chances) if chance > self._threshold]
        for row in sorted(likely, key=lambda row: -chances[row]):
            number, target, units = choices[row]
            if taken[number].isdisjoint(positions(target)):
                taken[number].update(positions(target))
                unit, score = units[best_units[row]], self.calibration(chances[row])
                found[number].append(Frame(target, lexical_unit=unit, score=score))
        return [
            replace(sentence, frames=tuple(sorted(frames, key=lambda frame: frame.target)))
            for sentence, frames in zip(sentences, found, strict=True)
        ]
