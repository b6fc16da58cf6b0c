"""The three stages of the joint model. Each adds only its own small layers to what they share."""

from collections.abc import Sequence
from typing import NamedTuple, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.archives.resources import Resources
from framesem_allennlp.models.frame_stage import FrameStage
from framesem_allennlp.models.segment_stage import SegmentScores, SegmentStage
from framesem_allennlp.models.target_stage import TargetStage
from framesem_allennlp.modules.candidate_scorer import CandidateScorer
from framesem_allennlp.modules.endpoint_scorer import EndpointScorer
from framesem_allennlp.modules.lexicon_embedder import LexiconEmbedder
from framesem_allennlp.modules.scaffold import Scaffold
from framesem_allennlp.modules.segment_cost import SegmentCost
from framesem_allennlp.modules.shared_pass import SharedPass
from framesem_allennlp.modules.span_encoder import Encoding
from framesem_allennlp.modules.target_rows import TargetRows
from framesem_allennlp.nn.embeddings import small_embedding
from framesem_allennlp.nn.linear import TallLinear


class Shared(NamedTuple):
    """Inside a tuple, a module is no part of the head that holds it, and is saved only once."""

    vocab: Vocabulary
    folder: str
    resources: Lazy[Resources]
    encoder: SharedPass
    labels: LexiconEmbedder


class TargetHead(TargetStage):
    """
    # Parameters

    scorer, threshold, overlooked_limit : As for `framesem_target_id`.
    """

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


class FrameHead(FrameStage):
    """A frame's score is a dot product with its vector, which holds what the lexicon knows of it.

    # Parameters

    hidden_size, unit_size, unit_dropout, dropout, open_weight : As for `framesem_frame_id`.
    """

    def __init__(
        self,
        shared: Shared,
        hidden_size: int,
        unit_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
        open_weight: float = 1.0,
    ) -> None:
        super().__init__(shared.vocab, shared.folder, shared.resources, unit_dropout, open_weight)
        self._shared = shared
        self.from_target = TallLinear(2 * shared.encoder.size, hidden_size)
        self.units = small_embedding(len(self._unit_ids), unit_size)
        self.from_unit = TallLinear(unit_size, hidden_size, bias=False)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = TallLinear(hidden_size, shared.labels.frame_size)

    @overrides
    def _encode_targets(self, sentences: Sequence[Sentence], rows: TargetRows) -> torch.Tensor:
        # Shape: (targets, 2, size). The first and the last token of each.
        ends = self._shared.encoder(sentences)[
            rows.sentence_numbers[:, None], rows.extents - [0, 1]
        ]
        return self.from_target(ends.flatten(1))

    @overrides
    def _score_frames(self, in_context: torch.Tensor, unit_ids: torch.Tensor) -> torch.Tensor:
        hidden = (in_context + self.from_unit(self.units(unit_ids))).relu()
        return self.output(self.dropout(hidden)) @ self._shared.labels.all_frames().T


class ArgumentHead(SegmentStage):
    """
    # Parameters

    scorer : The segment scores.
    cost, scaffold, extra_piece_threshold : As for `framesem_segrnn`.
    """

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

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> SegmentScores:
        rows = TargetRows(sentences)
        distinct, numbers = rows.distinct_sentences()
        states = self._shared.encoder(distinct)

        # A tree's stand-in target has no frame.
        frames = states.new_zeros(len(rows.frames), self._shared.labels.frame_size)
        if rows.framed:
            labels = self._shared.labels([each.frame or "" for each in rows.frames[: rows.framed]])
            frames[: rows.framed] = labels.frames
        tokens, spans, layout = self.scorer.encode(states, numbers, rows, frames)
        # Only the scaffold reads the spans' vectors, which would take most of this head's time.
        vectors = spans.table[:0] if self.scaffold is None else spans.vectors()
        encoding = Encoding(tokens, vectors, layout)
        if not rows.framed:
            return SegmentScores(rows, encoding, layout, None)
        layout = layout.first_rows(rows.framed)
        return SegmentScores(rows, encoding, layout, self.scorer(spans, labels, layout))
