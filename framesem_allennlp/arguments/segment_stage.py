"""Argument identification over any encoder: the semi-Markov CRF, and its scaffold's loss."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import Argument, Frame, Sentence, replace
from framesem_allennlp.arguments.losses import segmentation_loss
from framesem_allennlp.arguments.scaffold import Scaffold, constituent_mask
from framesem_allennlp.arguments.segment_cost import SegmentCost
from framesem_allennlp.arguments.segments import (
    GoldSegments,
    Segment,
    best_segments,
    pieces_by_label,
)
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.stages.metrics import ConstituentMetrics
from framesem_allennlp.stages.resources import Resources
from framesem_allennlp.stages.stage import ARGUMENTS, Stage, mean_scores
from framesem_allennlp.stages.target_rows import TargetRows


class SegmentScores(NamedTuple):
    rows: TargetRows
    encoding: Encoding
    layout: SpanLayout
    """Of the rows that have a frame."""
    segments: torch.Tensor | None
    """phi, with the shape (spans, labels). None in a batch of trees alone."""


class SegmentStage(Stage[SegmentScores]):
    """A subclass gives the scores, and sets the `scaffold`."""

    stage = ARGUMENTS
    metric_names = ("arguments", "arguments_strict", "spans")
    pass_per_target = True
    scaffold: Scaffold | None

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        resources: Lazy[Resources],
        cost: SegmentCost,
        extra_piece_threshold: float,
    ) -> None:
        super().__init__(vocab, resources, serialization_dir)
        self._cost = cost
        self._extra_piece_threshold = extra_piece_threshold
        self._scaffold_metrics = ConstituentMetrics()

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
            for row, (found, offset) in enumerate(zip(best, rows.offsets.tolist(), strict=False)):
                if found or frames[row].arguments:
                    arguments = self._arguments(frames[row], found, offset)
                    frames[row] = replace(frames[row], arguments=arguments)
        return rows.with_frames(frames)

    @overrides(check_signature=False)
    def combine(self, members: Sequence[SegmentScores]) -> SegmentScores:
        segments = [each.segments for each in members if each.segments is not None]
        return members[0]._replace(segments=mean_scores(segments) if segments else None)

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

    def _arguments(
        self, frame: Frame, segments: Iterable[Segment], offset: int
    ) -> tuple[Argument, ...]:
        """One argument for each role. It is as likely as its least likely segment, at most."""
        roles = self.lexicon.frame(frame.frame or "").roles
        by_label = pieces_by_label(segments, extra_piece_threshold=self._extra_piece_threshold)
        arguments = []
        for label, pieces in by_label.items():
            role, spans, least = roles[label - 1], [], 1.0
            for start, end, _, probability in pieces:
                spans.append((offset + start, offset + end))
                least = least if least < probability else probability
            score = self.calibration(least)
            arguments.append(Argument(role.name, tuple(spans), "", role.core, score))
        return tuple(arguments)
