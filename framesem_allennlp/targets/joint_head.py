"""The joint model's target stage, which adds a scorer of candidates to the shared encoder."""

from allennlp.common import Lazy

from framesem_allennlp.encoders.shared_parts import Shared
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
        self.encoder = shared.encoder
        self.scorer = scorer.construct(lexicon=self.lexicon, token_size=shared.encoder.size)


TargetHead.register("listed_targets")(TargetHead)
