"""The segment score `w2 . relu(span part + label part)` (Eq. 7 and 14).

`W1` applied to a concatenation is a sum of projections, so each span and each label is projected
once. Both twins work through the spans in blocks, and neither builds a whole tensor of (spans,
labels, hidden). The compiled twin's blocks stay in the cache, and it has no (spans, hidden) one.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.checkpoint import checkpoint

from framesem_allennlp.kernels.backend import is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.fixed_weights import once
from framesem_allennlp.kernels.lanes import (
    LANES,
    aligned_zeros,
    at_least,
    if_greater,
    load,
    splat,
    store,
)
from framesem_allennlp.kernels.matrix_product import add_outer_products, multiply, pack
from framesem_allennlp.kernels.row_copies import add_to_rows, take_rows
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.score_kernels import ScoreKernels, mask_absent_labels
from framesem_allennlp.kernels.span_layout import SpanLayout

_BLOCK_SPANS = 36
_CPU_BLOCK_FLOATS, _GPU_BLOCK_FLOATS = 2**22, 2**26  # Of spans x labels x hidden: 16 and 256 MB
_SMALL_GRADIENT = 1e-3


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
        hidden = hidden + take(table, ids)
    size = max(1, (_CPU_BLOCK_FLOATS if hidden.is_cpu else _GPU_BLOCK_FLOATS) // labels[0].numel())
    score_block: Callable[..., torch.Tensor] = _plain_block
    if torch.is_grad_enabled() and len(hidden) > size:
        # The backward pass computes each block again, or else autograd would keep them all.
        score_block = partial(checkpoint, _plain_block, use_reentrant=False)
    blocks = [
        score_block(block, layout.rows[number * size : (number + 1) * size], labels, weights)
        for number, block in enumerate(hidden.split(size))
    ]
    return mask_absent_labels(torch.cat(blocks), layout, label_counts)


def _plain_block(
    hidden: torch.Tensor, rows: np.ndarray, labels: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    return (hidden.unsqueeze(1) + take(labels, rows)).relu_() @ weights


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
    inputs = (spans.vectors, spans.projection, torch.cat(tables), labels, weights)
    projection = spans.projection
    panels = once((projection, "both ways"), lambda: (pack(projection.T), pack(projection)))
    constants = _Constants(layout.row_offsets, label_counts, ids, *panels)
    kernels = ScoreKernels(_score, _add_gradients, _Inputs, _SMALL_GRADIENT)
    return kernels.run((layout.size, labels.size(1)), constants, inputs)


class _Constants(NamedTuple):
    row_offsets: np.ndarray
    label_counts: np.ndarray
    ids: np.ndarray
    """(spans, lookups): rows of the table."""
    panels: np.ndarray
    transposed: np.ndarray
    """The projection, packed for the forward and the backward product."""


class _Inputs(NamedTuple):
    vectors: np.ndarray
    projection: np.ndarray
    table: np.ndarray
    """The tables of all the lookups, one below another."""
    labels: np.ndarray
    weights: np.ndarray


@kernel
def _project(
    hidden: np.ndarray,
    ids: np.ndarray,
    vectors: np.ndarray,
    projection: np.ndarray,
    table: np.ndarray,
) -> None:
    """Fills in the span part for one block of spans."""
    for span in range(len(ids)):
        for k in range(0, hidden.shape[1], LANES):
            total = splat(0)
            for column in range(ids.shape[1]):
                total += load(table, ids[span, column], k)
            store(hidden, span, k, total)
    multiply(hidden, hidden, vectors, projection)


@kernel
def _score(constants: _Constants, inputs: _Inputs, scores: np.ndarray) -> None:
    """relu(span + label) = max(span, -label) + label, whose last term is the same for all spans."""
    row_offsets, label_counts, ids, panels, _ = constants
    vectors, _, table, labels, weights = inputs
    hidden = aligned_zeros(_BLOCK_SPANS, len(weights))
    room = -(-labels.shape[1] // LANES) * LANES
    floors, last_terms = aligned_zeros(len(weights), room), aligned_zeros(1, room)
    sums = aligned_zeros(_BLOCK_SPANS, room)
    for row, label_count in enumerate(label_counts):
        for label in range(label_count):
            total = np.float32(0)
            for k in range(len(weights)):
                floors[k, label] = -labels[row, label, k]
                total += weights[k] * labels[row, label, k]
            last_terms[0, label] = total
        for first in range(row_offsets[row], row_offsets[row + 1], _BLOCK_SPANS):
            last = min(first + _BLOCK_SPANS, row_offsets[row + 1])
            _project(hidden, ids[first:last], vectors[first:last], panels, table)
            block_scores = scores[first:last, :label_count]
            for label in range(0, label_count, LANES):
                for span in range(0, last - first, 6):
                    _score_six_spans(sums, hidden, floors, weights, span, label)
                for span in range(last - first):
                    score = load(sums, span, label) + load(last_terms, 0, label)
                    store(block_scores, span, label, score)


@kernel
def _score_six_spans(
    sums: np.ndarray,
    hidden: np.ndarray,
    floors: np.ndarray,
    weights: np.ndarray,
    span: int,
    label: int,
) -> None:
    """A label is a lane. Six sums go on at once, since each addition waits for the one before."""
    a = b = c = d = e = f = splat(0)
    for k in range(len(weights)):
        floor, weight = load(floors, k, label), splat(weights[k])
        a += weight * at_least(hidden[span, k], floor)
        b += weight * at_least(hidden[span + 1, k], floor)
        c += weight * at_least(hidden[span + 2, k], floor)
        d += weight * at_least(hidden[span + 3, k], floor)
        e += weight * at_least(hidden[span + 4, k], floor)
        f += weight * at_least(hidden[span + 5, k], floor)
    for offset, total in enumerate((a, b, c, d, e, f)):
        store(sums, span + offset, label, total)


@kernel
def _add_gradients(
    active: np.ndarray, gradient: np.ndarray, constants: _Constants, inputs: _Inputs, to: _Inputs
) -> None:
    """For the `active` spans. It projects them again, which is quicker than to have kept them."""
    row_offsets, label_counts, ids, panels, transposed = constants
    vectors, _, table, labels, weights = inputs
    size, span_size = len(weights), vectors.shape[1]
    hidden, to_hidden = aligned_zeros(2 * _BLOCK_SPANS, size).reshape(2, _BLOCK_SPANS, size)
    block, to_block, zeros = aligned_zeros(3 * _BLOCK_SPANS, span_size).reshape(3, -1, span_size)
    offsets = np.searchsorted(active, row_offsets)
    for row, label_count in enumerate(label_counts):
        for first in range(offsets[row], offsets[row + 1], _BLOCK_SPANS):
            spans = active[first : min(first + _BLOCK_SPANS, offsets[row + 1])]
            count, block_ids = len(spans), ids[spans]
            take_rows(block, vectors, spans)
            _project(hidden, block_ids, block[:count], panels, table)
            shares = gradient[first : first + count, :label_count]
            _sum_active(shares, hidden, labels[row], to_hidden, to.labels[row])
            _through_weights(hidden[:count], to_hidden, weights, to.weights)
            for column in range(ids.shape[1]):
                add_to_rows(to.table, block_ids[:, column], to_hidden)
            multiply(to_block, zeros, to_hidden[:count], transposed)
            add_to_rows(to.vectors, spans, to_block)
            add_outer_products(to.projection, to_hidden[:count], block[:count], panels)
        _through_weights(labels[row], to.labels[row], weights, to.weights)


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
        for k in range(0, hidden.shape[1], LANES):
            store(by_span, span, k, 0)
    for label in range(shares.shape[1]):
        for span in range(shares.shape[0]):
            share = shares[span, label]
            for k in range(0, hidden.shape[1], LANES):
                active = if_greater(load(hidden, span, k) + load(labels, label, k), 0, share)
                store(by_span, span, k, load(by_span, span, k) + active)
                store(by_label, label, k, load(by_label, label, k) + active)


@kernel
def _through_weights(
    part: np.ndarray, sums: np.ndarray, weights: np.ndarray, to_weights: np.ndarray
) -> None:
    """Turns `_sum_active`'s sums into the part's gradient.

    Where a unit is active, relu(span + label) = span + label. So they give that of w2 too.
    """
    weight_row, to_weight_row = weights[None], to_weights[None]
    for k in range(0, len(weights), LANES):
        weight, to_weight = load(weight_row, 0, k), load(to_weight_row, 0, k)
        for row in range(len(part)):
            to_weight += load(sums, row, k) * load(part, row, k)
            store(sums, row, k, load(sums, row, k) * weight)
        store(to_weight_row, 0, k, to_weight)
