"""The joint model's segment score, `role . relu(first token + last token + width)`.

As in `segment_scorer`, the compiled twin builds no tensor of (spans, size).
"""

from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import (
    LANES,
    aligned_zeros,
    at_least,
    if_greater,
    load,
    store,
)
from framesem_allennlp.kernels.matrix_product import add_outer_products, multiply, to_panels
from framesem_allennlp.kernels.row_copies import add_to_rows
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.score_kernels import ScoreKernels, mask_absent_labels
from framesem_allennlp.kernels.span_layout import SpanLayout

_BLOCK_SPANS = 24
_SMALL_GRADIENT = 1e-5


class SpanParts(NamedTuple):
    table: torch.Tensor
    """(parts, size)"""
    ids: np.ndarray
    """(spans, 3): the rows of the table that add up to each span."""

    def vectors(self) -> torch.Tensor:
        """The vector of every span, as (spans, size)."""
        first, last, width = (take(self.table, ids) for ids in self.ids.T)
        return (first + last + width).relu()


def score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    """Scores of the shape (spans, labels), MASKED past each row's own count of labels.

    Shapes: roles (rows, labels, size) and label_counts (rows,). Only the layout's spans count.
    """
    twin = compiled_score_endpoints if is_compiled_for(roles) else plain_score_endpoints
    return twin(spans._replace(ids=spans.ids[: layout.size]), roles, layout, label_counts)


def plain_score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    by_row = spans.vectors().split(np.diff(layout.row_offsets).tolist())
    scores = torch.cat([row_spans @ role.T for row_spans, role in zip(by_row, roles, strict=True)])
    return mask_absent_labels(scores, layout, label_counts)


def compiled_score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    constants = _Constants(layout.row_offsets, label_counts, spans.ids)
    kernels = ScoreKernels(_score, _add_gradients, _Inputs, _SMALL_GRADIENT)
    return kernels.run((layout.size, roles.size(1)), constants, (spans.table, roles))


class _Constants(NamedTuple):
    row_offsets: np.ndarray
    label_counts: np.ndarray
    ids: np.ndarray


class _Inputs(NamedTuple):
    table: np.ndarray
    roles: np.ndarray


@kernel
def _fill_spans(out: np.ndarray, ids: np.ndarray, table: np.ndarray) -> None:
    for span in range(len(ids)):
        first, last, width = ids[span, 0], ids[span, 1], ids[span, 2]
        for k in range(0, table.shape[1], LANES):
            total = load(table, first, k) + load(table, last, k) + load(table, width, k)
            store(out, span, k, at_least(total, 0))


@kernel
def _score(constants: _Constants, inputs: _Inputs, scores: np.ndarray) -> None:
    row_offsets, label_counts, ids = constants
    table, roles = inputs
    spans = aligned_zeros(_BLOCK_SPANS, table.shape[1])
    zeros = aligned_zeros(_BLOCK_SPANS, scores.shape[1])
    for row, label_count in enumerate(label_counts):
        panels = to_panels(roles[row, :label_count].T.copy())
        for first in range(row_offsets[row], row_offsets[row + 1], _BLOCK_SPANS):
            last = min(first + _BLOCK_SPANS, row_offsets[row + 1])
            _fill_spans(spans, ids[first:last], table)
            multiply(scores[first:, :label_count], zeros, spans[: last - first], panels)


@kernel
def _add_gradients(
    active: np.ndarray, gradient: np.ndarray, constants: _Constants, inputs: _Inputs, to: _Inputs
) -> None:
    row_offsets, label_counts, ids = constants
    table, roles = inputs
    size = table.shape[1]
    spans, to_spans, zeros = aligned_zeros(3 * _BLOCK_SPANS, size).reshape(3, -1, size)
    offsets = np.searchsorted(active, row_offsets)
    for row, label_count in enumerate(label_counts):
        role_panels = to_panels(roles[row, :label_count])
        for first in range(offsets[row], offsets[row + 1], _BLOCK_SPANS):
            block = active[first : min(first + _BLOCK_SPANS, offsets[row + 1])]
            block_ids, shares = ids[block], gradient[first : first + len(block), :label_count]
            _fill_spans(spans, block_ids, table)
            add_outer_products(
                to.roles[row, :label_count], shares, spans[: len(block)], role_panels
            )
            multiply(to_spans, zeros, shares, role_panels)
            for span in range(len(block)):
                for k in range(0, size, LANES):
                    through = if_greater(load(spans, span, k), 0, load(to_spans, span, k))
                    store(to_spans, span, k, through)
            for part in range(ids.shape[1]):
                add_to_rows(to.table, block_ids[:, part], to_spans)
