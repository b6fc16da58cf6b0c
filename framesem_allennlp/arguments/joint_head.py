"""The joint model's argument stage, which adds a light scorer to the shared encoder."""

from collections.abc import Sequence
from typing import Optional

from allennlp.common import Lazy
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.arguments.endpoint_scorer import EndpointScorer
from framesem_allennlp.arguments.projected_labels import projected_labels
from framesem_allennlp.arguments.scaffold import Scaffold
from framesem_allennlp.arguments.segment_cost import SegmentCost
from framesem_allennlp.arguments.segment_stage import SegmentScores, SegmentStage
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.encoders.shared_parts import Shared
from framesem_allennlp.lexicon import NO_FRAME
from framesem_allennlp.stages.target_rows import TargetRows
from framesem_allennlp.stages.taught import TaughtSentence


class ArgumentHead(SegmentStage):
    """The joint model's usual argument head, and the base under which others are registered.

    # Parameters

    scorer : The segment scores.
    cost, scaffold, extra_piece_threshold : As for `framesem_segrnn`.
    """

    default_implementation = "endpoint_arguments"

    def __init__(
        self,
        shared: Shared,
        scorer: Lazy[EndpointScorer],
        cost: SegmentCost,
        scaffold: Optional[Lazy[Scaffold]] = None,
        extra_piece_threshold: float = 0.0,
    ) -> None:
        super().__init__(shared.vocab, shared.folder, shared.resources, cost, extra_piece_threshold)
        self._shared = shared
        self.scorer = scorer.construct(
            input_size=shared.encoder.size,
            frame_size=shared.labels.frame_size,
            role_size=shared.labels.role_size,
        )
        span_size = self.scorer.span_size
        self.scaffold = None if scaffold is None else scaffold.construct(span_size=span_size)

    @overrides
    def learns_from(self, sentence: Sentence) -> bool:
        """A tree, whose stand-in target has no frame, teaches the scaffold."""
        if isinstance(sentence, TaughtSentence):
            return bool(_evoking(sentence).frames)
        return sentence.labelling == "listed" and bool(sentence.frames)

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> SegmentScores:
        rows = TargetRows([_evoking(x) if isinstance(x, TaughtSentence) else x for x in sentences])
        rows.narrow()
        distinct, numbers = rows.distinct_sentences()
        states = self._shared.encoder(distinct)

        # A tree's stand-in target has no frame.
        frames = states.new_zeros(len(rows.frames), self._shared.labels.frame_size)
        if rows.framed:
            framed = rows.frames[: rows.framed]
            labels = projected_labels(self._shared.labels, self.scorer.from_role, framed)
            frames[: rows.framed] = labels.frames
        tokens, spans, layout = self.scorer.encode(states, numbers, rows, frames)
        # Only the scaffold reads the spans' vectors, which would take most of this head's time.
        vectors = spans.table[:0] if self.scaffold is None else spans.vectors()
        encoding = Encoding(tokens, vectors, layout)
        if not rows.framed:
            return SegmentScores(rows, encoding, layout, None)
        layout = layout.first_rows(rows.framed)
        return SegmentScores(rows, encoding, layout, self.scorer(spans, labels, layout))


def _evoking(sentence: TaughtSentence) -> Sentence:
    frames = tuple(frame for frame in sentence.frames or () if frame.frame != NO_FRAME)
    return Sentence(sentence.tokens, frames)


ArgumentHead.register("endpoint_arguments")(ArgumentHead)
