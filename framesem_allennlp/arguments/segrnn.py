"""Argument identification: the softmax-margin SegRNN and its variants (sections 3 to 5)."""

from collections.abc import Sequence
from typing import Optional

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.arguments.role_scorer import RoleScorer
from framesem_allennlp.arguments.scaffold import Scaffold
from framesem_allennlp.arguments.segment_cost import SegmentCost
from framesem_allennlp.arguments.segment_stage import SegmentScores, SegmentStage
from framesem_allennlp.arguments.span_encoder import SpanEncoder
from framesem_allennlp.arguments.syntax_features import SyntaxFeatures
from framesem_allennlp.encoders.token_embedder import TokenEmbedder
from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.target_rows import TargetRows


@Model.register("framesem_segrnn")
class SegRnn(SegmentStage):
    """
    # Parameters

    resources : The lexicon, the vectors and the tagger.
    token_features : The parts of each token's input vector, by any names.
    encoder : The token and span biLSTMs.
    scorer : The segment scores.
    cost : `softmax_margin` or `log_loss`.
    syntax : The features of a parse, if any: `dependency` or `phrase`.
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
        syntax: Optional[Lazy[SyntaxFeatures]] = None,
        scaffold: Optional[Lazy[Scaffold]] = None,
        extra_piece_threshold: float = 0.0,
    ) -> None:
        super().__init__(vocab, serialization_dir, resources, cost, extra_piece_threshold)
        self.embedder = TokenEmbedder(token_features, vocab, self.resources)
        input_size = self.embedder.size
        self.syntax = None
        if syntax is not None:
            self.syntax = syntax.construct(
                vocab=vocab, input_size=input_size, serialization_dir=serialization_dir
            )
            input_size = self.syntax.output_size
            self.narrows_rows = False  # A path through the parse may lead anywhere.
        self.encoder = encoder.construct(input_size=input_size)
        sizes = {"token_size": self.encoder.token_size, "span_size": self.encoder.span_size}
        self.scorer = scorer.construct(vocab=vocab, lexicon=self.lexicon, **sizes)
        self.scaffold = None if scaffold is None else scaffold.construct(**sizes)
        if self.syntax is not None:
            self.syntax.connect(
                self.encoder.token_size, self.scorer.hidden_size, self.encoder.max_width
            )

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> SegmentScores:
        rows = TargetRows(sentences)
        # Dropout and syntax make each row's words its own. Otherwise a sentence's rows share them.
        is_shared = self.syntax is None and not self.training
        if is_shared and self.narrows_rows:
            rows.narrow()
        distinct, numbers = rows.distinct_sentences() if is_shared else (rows.sentences, None)
        vectors, _ = self.embedder([each.tokens for each in distinct])
        if self.syntax is not None:
            vectors = self.syntax.extend_words(vectors, rows)
        encoding = self.encoder(vectors, rows, numbers)
        if not rows.framed:
            return SegmentScores(rows, encoding, encoding.layout, None)
        layout = encoding.layout.first_rows(rows.framed)
        syntax = () if self.syntax is None else self.syntax(encoding, rows, layout)
        return SegmentScores(rows, encoding, layout, self.scorer(encoding, rows, layout, syntax))

    @overrides
    def score_space(self) -> dict[str, object]:
        return {"widest span": self.encoder.max_width}
