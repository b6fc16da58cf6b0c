"""The segment score `w2 . relu(span part + label part)` (Eq. 7 and 14).

`W1` applied to a concatenation is a sum of two projections, so the caller projects each span and
each label once. The compiled twin never builds the (spans, labels, hidden) tensor.
"""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.inference.backend import MASKED, as_array, is_compiled_for, kernel
from framesem_allennlp.inference.span_layout import SpanLayout

_ZERO = np.float32(0)


def score_segments(
    spans: torch.Tensor,
    labels: torch.Tensor,
    weights: torch.Tensor,
    layout: SpanLayout,
    label_counts: np.ndarray,
) -> torch.Tensor:
    """Scores of the shape (spans, labels), MASKED past each row's own count of labels.

    Shapes: spans (spans, hidden), labels (rows, labels, hidden), weights (hidden,), and
    label_counts (rows,).
    """
    twin = compiled_score_segments if is_compiled_for(spans) else plain_score_segments
    return twin(spans, labels, weights, layout, label_counts)


def plain_score_segments(
    spans: torch.Tensor,
    labels: torch.Tensor,
    weights: torch.Tensor,
    layout: SpanLayout,
    label_counts: np.ndarray,
) -> torch.Tensor:
    scores = (spans.unsqueeze(1) + labels[layout.rows]).relu() @ weights
    absent = np.arange(labels.size(1)) >= label_counts[layout.rows, None]
    return scores.masked_fill(torch.from_numpy(absent).to(scores.device), MASKED)


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        spans: torch.Tensor,
        labels: torch.Tensor,
        weights: torch.Tensor,
        layout: SpanLayout,
        label_counts: np.ndarray,
    ) -> torch.Tensor:
        scores = spans.new_full((len(spans), labels.size(1)), MASKED)
        context.save_for_backward(spans, labels, weights)
        context.sizes = (layout.row_offsets, label_counts)
        _score(*context.sizes, *(as_array(x) for x in (spans, labels, weights, scores)))
        return scores

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        spans, labels, weights = context.saved_tensors
        to_spans, to_labels = spans.new_zeros(spans.shape), labels.new_zeros(labels.shape)
        arrays = (as_array(x) for x in (spans, labels, gradient, to_spans, to_labels))
        _sum_active_gradients(*context.sizes, *arrays)
        # Where a unit is active, relu(span + label) = span + label. So the same two sums give
        # the gradient of the weights too.
        to_weights = (to_spans * spans).sum(dim=0) + (to_labels * labels).sum(dim=(0, 1))
        return to_spans.mul_(weights), to_labels.mul_(weights), to_weights, None, None


compiled_score_segments = _CompiledScores.apply


@kernel
def _score(
    row_offsets: np.ndarray,
    label_counts: np.ndarray,
    spans: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row, label_count in enumerate(label_counts):
        for span in range(row_offsets[row], row_offsets[row + 1]):
            for label in range(label_count):
                total = _ZERO
                for k in range(len(weights)):
                    unit = spans[span, k] + labels[row, label, k]
                    total += weights[k] * (_ZERO if unit < _ZERO else unit)
                scores[span, label] = total


@kernel
def _sum_active_gradients(
    row_offsets: np.ndarray,
    label_counts: np.ndarray,
    spans: np.ndarray,
    labels: np.ndarray,
    gradient: np.ndarray,
    to_spans: np.ndarray,
    to_labels: np.ndarray,
) -> None:
    for row, label_count in enumerate(label_counts):
        for span in range(row_offsets[row], row_offsets[row + 1]):
            for label in range(label_count):
                share = gradient[span, label]
                for k in range(spans.shape[1]):
                    active = share if spans[span, k] + labels[row, label, k] > _ZERO else _ZERO
                    to_spans[span, k] += active
                    to_labels[row, label, k] += active
