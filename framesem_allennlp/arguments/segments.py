"""Between labelled segments and the packed score tensor."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.kernels.viterbi import viterbi

NULL = 0
"""The label of a segment that fills no role."""

FORBIDDEN = -1
"""In place of a label, for a span that no gold segmentation uses."""


class Segment(NamedTuple):
    start: int
    end: int
    label: int
    probability: float = 1.0


class GoldSegments:
    """What the gold arguments of each row say about each span.

    The model cannot produce overlapping or over-wide segments, so here a segment that overlaps an
    earlier one is left out, and one that is too wide is cut into pieces with the same label.
    """

    def __init__(self, segments: Sequence[Iterable[Segment]], layout: SpanLayout) -> None:
        # Shapes: (rows, tokens + 1), shifted by one so that their running sums count prefixes
        covered = np.zeros((len(segments), int(layout.lengths.max()) + 1), dtype=np.int64)
        begins = np.zeros_like(covered)
        spans, labels = [], []
        for row, row_segments in enumerate(segments):
            for start, end, label, _ in row_segments:
                if covered[row, start + 1 : end + 1].any():
                    continue
                covered[row, start + 1 : end + 1] = 1
                for piece in range(start, end, layout.max_width):
                    begins[row, piece + 1] = 1
                    spans.append(layout.index(row, piece, min(piece + layout.max_width, end)))
                    labels.append(label)

        self.labels = np.where(_count_in_spans(covered, layout) == 0, NULL, FORBIDDEN)
        """(spans,): a role, NULL for any span in a gap between arguments, or FORBIDDEN."""
        self.labels[spans] = labels
        self.arguments_begun = _count_in_spans(begins, layout)
        """(spans,): how many gold arguments have their first token in the span."""


def best_segments(scores: torch.Tensor, layout: SpanLayout) -> list[list[Segment]]:
    """Each row's segments other than NULL (Eq. 2), with their marginal probabilities.

    `scores` has the shape (spans, labels).
    """
    places, probabilities = viterbi(scores, layout)
    segments: list[list[Segment]] = [[] for _ in layout.lengths]
    for (row, start, end, label), probability in zip(
        places.tolist(), probabilities.clip(max=1).tolist(), strict=True
    ):
        segments[row].append(Segment(start, end, label, probability))
    return segments


def pieces_by_label(
    segments: Iterable[Segment], *, extra_piece_threshold: float = 0.0
) -> dict[int, list[Segment]]:
    """Joins the adjacent segments of each label, given in order, into pieces.

    Nothing stops the CRF from using a role twice, but few roles really have two pieces. So beside
    its likeliest piece, a label keeps only those whose probability reaches the threshold.
    """
    by_label: dict[int, list[Segment]] = {}
    for segment in segments:
        pieces = by_label.setdefault(segment.label, [])
        if pieces and pieces[-1].end == segment.start:
            before = pieces.pop()
            probability = min(before.probability, segment.probability)
            segment = Segment(before.start, segment.end, segment.label, probability)
        pieces.append(segment)
    for pieces in by_label.values():
        if len(pieces) > 1:
            bar = min(extra_piece_threshold, max(piece.probability for piece in pieces))
            pieces[:] = [piece for piece in pieces if piece.probability >= bar]
    return by_label


def _count_in_spans(marks: np.ndarray, layout: SpanLayout) -> np.ndarray:
    running, firsts = marks.cumsum(), layout.rows * marks.shape[1]
    return running[firsts + layout.ends] - running[firsts + layout.starts]
