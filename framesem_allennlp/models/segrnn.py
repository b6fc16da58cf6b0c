"""Argument identification: the softmax-margin SegRNN and its scaffold (sections 3 and 5)."""

from collections.abc import Sequence
from typing import Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.archives.resources import Resources
from framesem_allennlp.models.segment_stage import SegmentScores, SegmentStage
from framesem_allennlp.modules.role_scorer import RoleScorer
from framesem_allennlp.modules.scaffold import Scaffold
from framesem_allennlp.modules.segment_cost import SegmentCost
from framesem_allennlp.modules.span_encoder import SpanEncoder
from framesem_allennlp.modules.target_rows import TargetRows
from framesem_allennlp.modules.token_embedder import TokenEmbedder
from framesem_allennlp.modules.token_features import TokenFeature


@Model.register("framesem_segrnn")
class SegRnn(SegmentStage):
    """
    # Parameters

    resources : The lexicon, the vectors and the tagger.
    token_features : The parts of each token's input vector, by any names.
    encoder : The token and span biLSTMs.
    scorer : The segment scores.
    cost : `softmax_margin` or `log_loss`.
    scaffold : The constituent task, if any. Prediction never runs it.
    extra_piece_threshold : The probability that a role's further pieces need. The paper keeps all.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        token_features: dict[str, Lazy[TokenFeature]],
        encoder: Lazy[SpanEncoder],
        scorer: Lazy[RoleScorer],
        cost: SegmentCost,
        scaffold: Optional[Lazy[Scaffold]] = None,
        extra_piece_threshold: float = 0.0,
    ) -> None:
        super().__init__(vocab, serialization_dir, resources, cost, extra_piece_threshold)
        self.embedder = TokenEmbedder(token_features, vocab, self.resources)
        self.encoder = encoder.construct(input_size=self.embedder.size)
        sizes = {"token_size": self.encoder.token_size, "span_size": self.encoder.span_size}
        self.scorer = scorer.construct(vocab=vocab, lexicon=self.lexicon, **sizes)
        self.scaffold = None if scaffold is None else scaffold.construct(**sizes)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> SegmentScores:
        rows = TargetRows(sentences)
        encoding = self.encoder(*self.embedder([each.tokens for each in rows.sentences]), rows)
        if not rows.framed:
            return SegmentScores(rows, encoding, encoding.layout, None)
        layout = encoding.layout.first_rows(rows.framed)
        return SegmentScores(rows, encoding, layout, self.scorer(encoding, rows, layout))

    @overrides
    def score_space(self) -> dict[str, object]:
        return {"widest span": self.encoder.max_width}
