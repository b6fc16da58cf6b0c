"""Argument identification: the softmax-margin SegRNN and its scaffold (sections 3 and 5)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from overrides import overrides

from framesem_allennlp.annotations import Argument, Frame, Sentence
from framesem_allennlp.archives.resources import Resources
from framesem_allennlp.inference.losses import segmentation_loss
from framesem_allennlp.inference.segments import (
    GoldSegments,
    Segment,
    best_segments,
    pieces_by_label,
)
from framesem_allennlp.inference.span_layout import SpanLayout
from framesem_allennlp.models.stage import ARGUMENTS, Stage, mean_scores
from framesem_allennlp.modules.role_scorer import RoleScorer
from framesem_allennlp.modules.scaffold import Scaffold, constituent_mask
from framesem_allennlp.modules.segment_cost import SegmentCost
from framesem_allennlp.modules.span_encoder import Encoding, SpanEncoder
from framesem_allennlp.modules.target_rows import TargetRows
from framesem_allennlp.modules.token_embedder import TokenEmbedder
from framesem_allennlp.modules.token_features import TokenFeature
from framesem_allennlp.training.metrics import ConstituentMetrics


class SegmentScores(NamedTuple):
    rows: TargetRows
    encoding: Encoding
    layout: SpanLayout
    """Of the rows that have a frame."""
    segments: torch.Tensor | None
    """phi, with the shape (spans, labels). None in a batch of trees alone."""


@Model.register("framesem_segrnn")
class SegRnn(Stage[SegmentScores]):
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

    stage = ARGUMENTS
    metric_names = ("arguments", "arguments_strict", "spans")
    pass_per_target = True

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
        super().__init__(vocab, resources, serialization_dir)
        self.embedder = TokenEmbedder(token_features, vocab, self.resources)
        self.encoder = encoder.construct(input_size=self.embedder.size)
        sizes = {"token_size": self.encoder.token_size, "span_size": self.encoder.span_size}
        self.scorer = scorer.construct(vocab=vocab, lexicon=self.lexicon, **sizes)
        self.scaffold = None if scaffold is None else scaffold.construct(**sizes)
        self._cost = cost
        self._extra_piece_threshold = extra_piece_threshold
        self._scaffold_metrics = ConstituentMetrics()

    @overrides(check_signature=False)
    def score(self, sentences: Sequence[Sentence]) -> SegmentScores:
        rows = TargetRows(sentences)
        encoding = self.encoder(*self.embedder([each.tokens for each in rows.sentences]), rows)
        if not rows.framed:
            return SegmentScores(rows, encoding, encoding.layout, None)
        layout = encoding.layout.first_rows(rows.framed)
        return SegmentScores(rows, encoding, layout, self.scorer(encoding, rows, layout))

    @overrides(check_signature=False)
    def loss(self, scores: SegmentScores, sentences: Sequence[Sentence]) -> torch.Tensor:
        """Eq. 16, summed over the batch and divided by the number of its frames."""
        rows, encoding, layout, segments = scores
        total = encoding.spans.new_zeros(())
        if segments is not None:
            frames = rows.frames[: rows.framed]
            gold = GoldSegments([self._gold_segments(frame) for frame in frames], layout)
            cost = self._cost(gold, segments.size(1))
            total = total + segmentation_loss(segments, layout, gold, cost).sum()
        if self.scaffold is not None:
            log_odds = self.scaffold(encoding, rows.framed)
            is_constituent = constituent_mask(rows.sentences, encoding.layout)
            total = total + self.scaffold.loss(log_odds, is_constituent)
            trees = slice(encoding.layout.row_offsets[rows.framed], None)
            self._scaffold_metrics.add(is_constituent[trees], log_odds[trees].cpu() > 0)
        return total / max(rows.framed, 1)

    @overrides(check_signature=False)
    def decode(self, scores: SegmentScores, sentences: Sequence[Sentence]) -> list[Sentence]:
        rows, _, layout, segments = scores
        frames = list(rows.frames)
        if segments is not None:
            best = best_segments(segments, layout)
            for row, own in enumerate(best):
                frames[row] = replace(frames[row], arguments=self._arguments(frames[row], own))
        return rows.with_frames(frames)

    @overrides(check_signature=False)
    def combine(self, members: Sequence[SegmentScores]) -> SegmentScores:
        segments = [each.segments for each in members if each.segments is not None]
        return members[0]._replace(segments=mean_scores(segments) if segments else None)

    @overrides
    def score_space(self) -> dict[str, object]:
        return {"widest span": self.encoder.max_width}

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return super().get_metrics(reset) | self._scaffold_metrics.get_metric(reset)

    def _gold_segments(self, frame: Frame) -> list[Segment]:
        """Core roles first: where two roles share tokens, the loss can keep only the first."""
        roles = self.lexicon.frame(frame.frame or "").roles
        labels = {role.name: label for label, role in enumerate(roles, start=1)}
        segments = [
            Segment(start, end, labels[argument.role])
            for argument in frame.arguments
            for start, end in argument.spans
            if argument.role in labels
        ]
        return sorted(segments, key=lambda segment: not roles[segment.label - 1].core)

    def _arguments(self, frame: Frame, segments: Iterable[Segment]) -> tuple[Argument, ...]:
        """One argument for each role. It is as likely as its least likely segment, at most."""
        roles = self.lexicon.frame(frame.frame or "").roles
        by_label = pieces_by_label(segments, extra_piece_threshold=self._extra_piece_threshold)
        return tuple(
            Argument(
                role=roles[label - 1].name,
                spans=tuple((piece.start, piece.end) for piece in pieces),
                core=roles[label - 1].core,
                score=self.calibration(min(piece.probability for piece in pieces)),
            )
            for label, pieces in by_label.items()
        )
