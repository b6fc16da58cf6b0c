"""Target identification with a biLSTM."""

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model

from framesem_allennlp.encoders.sentence_encoder import SentenceEncoder
from framesem_allennlp.encoders.token_embedder import TokenEmbedder
from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.targets.candidate_scorer import CandidateScorer
from framesem_allennlp.targets.target_stage import TargetStage


@Model.register("framesem_target_id")
class TargetIdentifier(TargetStage):
    """
    # Parameters

    resources, token_features : As for the SegRNN.
    encoder : The token biLSTM.
    scorer : The scores of the candidates.
    threshold : The probability that a target needs. Below a half, it favours recall.
    overlooked_limit : A unit that full text never marks is no negative, up to this many uses.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        token_features: dict[str, Lazy[TokenFeature]],
        encoder: Lazy[SentenceEncoder],
        scorer: Lazy[CandidateScorer],
        threshold: float = 0.5,
        overlooked_limit: int = 0,
    ) -> None:
        super().__init__(vocab, serialization_dir, resources, threshold, overlooked_limit)
        embedder = TokenEmbedder(token_features, vocab, self.resources)
        self.encoder = token_encoder = encoder.construct(embedder=embedder)
        self.scorer = scorer.construct(lexicon=self.lexicon, token_size=token_encoder.size)
