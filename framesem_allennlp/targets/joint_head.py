"""The joint model's target stage, which adds a scorer of candidates to the shared encoder."""

from collections.abc import Sequence

import torch
from allennlp.common import Lazy
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.lexical.target_index import Candidate
from framesem_allennlp.targets.candidate_scorer import CandidateScorer
from framesem_allennlp.targets.target_stage import TargetStage


class TargetHead(TargetStage):
    """The joint model's usual target head, and the base under which others are registered.

    # Parameters

    scorer, threshold, overlooked_limit : As for `framesem_target_id`.
    """

    default_implementation = "listed_targets"

    def __init__(
        self,
        shared: Shared,
        scorer: Lazy[CandidateScorer],
        threshold: float = 0.5,
        overlooked_limit: int = 0,
    ) -> None:
        super().__init__(shared.vocab, shared.folder, shared.resources, threshold, overlooked_limit)
        self._shared = shared
        self.encoder = shared.encoder
        self.scorer = scorer.construct(lexicon=self.lexicon, token_size=shared.encoder.size)

    @overrides
    def _score_candidates(
        self, sentences: Sequence[Sentence], candidates: Sequence[Sequence[Candidate]]
    ) -> torch.Tensor:
        scores = super()._score_candidates(sentences, candidates)
        return self._shared.lessons.on_candidates(scores, sentences, candidates)


TargetHead.register("listed_targets")(TargetHead)
