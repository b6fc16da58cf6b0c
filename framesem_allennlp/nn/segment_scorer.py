"""The segment score `w2 . relu(span part + label part)` (Eq. 7 and 14).

`W1` applied to a concatenation is a sum of projections, so each span and each label is projected
once. The compiled twin works through the spans in blocks that stay in the cache. It builds no
(spans, hidden) tensor, let alone one of (spans, labels, hidden).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.inference.backend import MASKED, as_array, is_compiled_for, kernel
from framesem_allennlp.inference.span_layout import SpanLayout
from framesem_allennlp.nn.matrix_product import add_product

_ZERO = np.float32(0)
_BLOCK_SPANS = 32
# Most roles are hopeless for most spans. A gradient this small is lost in float32's rounding.
_NEGLIGIBLE = np.float32(1e-10)


class Lookup(NamedTuple):
    """A feature of each span, as a row of a table that is already times its block of W1."""

    table: torch.Tensor
    """(values, hidden)"""
    ids: np.ndarray
    """(spans,)"""


class SpanPart(NamedTuple):
    vectors: torch.Tensor
    """(spans, size). Any past the layout's own are ignored, which spares autograd a slice."""
    projection: torch.Tensor
    """(hidden, size)"""
    lookups: Sequence[Lookup] = ()


def score_segments(
    spans: SpanPart,
    labels: torch.Tensor,
    weights: torch.Tensor,
    layout: SpanLayout,
    label_counts: np.ndarray,
) -> torch.Tensor:
    """Scores of the shape (spans, labels), MASKED past each row's own count of labels.

    Shapes: labels (rows, labels, hidden), weights (hidden,), and label_counts (rows,).
    """
    twin = compiled_score_segments if is_compiled_for(spans.vectors) else plain_score_segments
    return twin(spans, labels, weights, layout, label_counts)


def plain_score_segments(
    spans: SpanPart,
    labels: torch.Tensor,
    weights: torch.Tensor,
    layout: SpanLayout,
    label_counts: np.ndarray,
) -> torch.Tensor:
    hidden = spans.vectors[: layout.size] @ spans.projection.T
    for table, ids in spans.lookups:
        hidden = hidden + table[ids]
    scores = (hidden.unsqueeze(1) + labels[layout.rows]).relu() @ weights
    absent = np.arange(labels.size(1)) >= label_counts[layout.rows, None]
    return scores.masked_fill(torch.from_numpy(absent).to(scores.device), MASKED)


def compiled_score_segments(
    spans: SpanPart,
    labels: torch.Tensor,
    weights: torch.Tensor,
    layout: SpanLayout,
    label_counts: np.ndarray,
) -> torch.Tensor:
    tables = [weights.new_empty(0, len(weights))]
    ids = np.empty((layout.size, len(spans.lookups)), dtype=np.int64)
    for column, lookup in enumerate(spans.lookups):
        ids[:, column] = lookup.ids + sum(map(len, tables))
        tables.append(lookup.table)
    tensors = (spans.vectors, spans.projection.T.contiguous(), torch.cat(tables), labels, weights)
    return _CompiledScores.apply((layout.row_offsets, label_counts, ids), *tensors)


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, indices: tuple[np.ndarray, ...], *tensors: torch.Tensor) -> Any:
        ids, labels = indices[2], tensors[3]
        scores = labels.new_full((len(ids), labels.size(1)), MASKED)
        context.save_for_backward(*tensors)
        context.indices = indices
        _score(*indices, *map(as_array, (*tensors, scores)))
        return scores

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        tensors = context.saved_tensors
        gradients = [each.new_zeros(each.shape) for each in tensors]
        _add_gradients(*context.indices, *map(as_array, (*tensors, gradient, *gradients)))
        return None, *gradients


@kernel
def _project(
    hidden: np.ndarray,
    ids: np.ndarray,
    vectors: np.ndarray,
    projection: np.ndarray,
    table: np.ndarray,
) -> None:
    """Fills in the span part for one block of spans."""
    for span in range(len(hidden)):
        for k in range(hidden.shape[1]):
            hidden[span, k] = _ZERO
        for column in range(ids.shape[1]):
            entry = ids[span, column]
            for k in range(hidden.shape[1]):
                hidden[span, k] += table[entry, k]
    add_product(hidden, vectors, projection)


@kernel
def _score(
    row_offsets: np.ndarray,
    label_counts: np.ndarray,
    ids: np.ndarray,
    vectors: np.ndarray,
    projection: np.ndarray,
    table: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    hidden = np.empty((_BLOCK_SPANS, len(weights)), dtype=np.float32)
    for row, label_count in enumerate(label_counts):
        for first in range(row_offsets[row], row_offsets[row + 1], _BLOCK_SPANS):
            last = min(first + _BLOCK_SPANS, row_offsets[row + 1])
            _project(
                hidden[: last - first], ids[first:last], vectors[first:last], projection, table
            )
            for span in range(last - first):
                for label in range(label_count):
                    total = _ZERO
                    for k in range(len(weights)):
                        unit = hidden[span, k] + labels[row, label, k]
                        total += weights[k] * (_ZERO if unit < _ZERO else unit)
                    scores[first + span, label] = total


@kernel
def _add_gradients(
    row_offsets: np.ndarray,
    label_counts: np.ndarray,
    ids: np.ndarray,
    vectors: np.ndarray,
    projection: np.ndarray,
    table: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    gradient: np.ndarray,
    to_vectors: np.ndarray,
    to_projection: np.ndarray,
    to_table: np.ndarray,
    to_labels: np.ndarray,
    to_weights: np.ndarray,
) -> None:
    """Projects each block again, which is quicker than to have kept it in memory."""
    hidden = np.empty((_BLOCK_SPANS, len(weights)), dtype=np.float32)
    to_hidden = np.empty_like(hidden)
    transposed = np.ascontiguousarray(projection.T)
    for row, label_count in enumerate(label_counts):
        for first in range(row_offsets[row], row_offsets[row + 1], _BLOCK_SPANS):
            last = min(first + _BLOCK_SPANS, row_offsets[row + 1])
            count = last - first
            _project(hidden[:count], ids[first:last], vectors[first:last], projection, table)
            shares = gradient[first:last, :label_count]
            _sum_active(shares, hidden, labels[row], to_hidden, to_labels[row])
            _through_weights(hidden[:count], to_hidden, weights, to_weights)
            for span in range(count):
                for column in range(ids.shape[1]):
                    entry = ids[first + span, column]
                    for k in range(len(weights)):
                        to_table[entry, k] += to_hidden[span, k]
            add_product(to_vectors[first:last], to_hidden[:count], transposed)
            add_product(to_projection, vectors[first:last].T, to_hidden[:count])
        _through_weights(labels[row], to_labels[row], weights, to_weights)


@kernel
def _sum_active(
    shares: np.ndarray,
    hidden: np.ndarray,
    labels: np.ndarray,
    by_span: np.ndarray,
    by_label: np.ndarray,
) -> None:
    """For each hidden unit, adds up the gradients of the scores in which it is above zero."""
    for span in range(shares.shape[0]):
        for k in range(hidden.shape[1]):
            by_span[span, k] = _ZERO
        for label in range(shares.shape[1]):
            share = shares[span, label]
            if abs(share) < _NEGLIGIBLE:
                continue
            for k in range(hidden.shape[1]):
                active = share if hidden[span, k] + labels[label, k] > _ZERO else _ZERO
                by_span[span, k] += active
                by_label[label, k] += active


@kernel
def _through_weights(
    part: np.ndarray, sums: np.ndarray, weights: np.ndarray, to_weights: np.ndarray
) -> None:
    """Turns `_sum_active`'s sums into the part's gradient.

    Where a unit is active, relu(span + label) = span + label. So they give that of w2 too.
    """
    for row in range(len(part)):
        for k in range(len(weights)):
            to_weights[k] += sums[row, k] * part[row, k]
            sums[row, k] *= weights[k]
