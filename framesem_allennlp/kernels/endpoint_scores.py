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
from framesem_allennlp.kernels.product_tiles import PANEL
from framesem_allennlp.kernels.row_copies import add_to_rows
from framesem_allennlp.kernels.rows import sum_rows
from framesem_allennlp.kernels.score_kernels import ScoreKernels, mask_absent_labels
from framesem_allennlp.kernels.span_layout import SpanLayout

_BLOCK_SPANS = 24
_SMALL_GRADIENT = 1e-5


class SpanParts(NamedTuple):
    table: torch.Tensor
    """(2 x tokens + widths, size): each token as a first and as a last, row by row, and then each
    width from 0."""
    layout: SpanLayout

    def vectors(self) -> torch.Tensor:
        """The vector of every span, as (spans, size)."""
        layout = self.layout
        offsets = (layout.lengths.cumsum() - layout.lengths)[layout.rows]
        first, last = 2 * (offsets + layout.starts), 2 * (offsets + layout.ends) - 1
        ids = np.stack([first, last, 2 * layout.lengths.sum() + layout.widths], axis=-1)
        return sum_rows(self.table, ids).relu()


def score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    """Scores of the shape (spans, labels), MASKED past each row's own count of labels.

    Shapes: roles (rows, labels, size) and label_counts (rows,). `layout` has the rows to score,
    which are the first.
    """
    twin = compiled_score_endpoints if is_compiled_for(roles) else plain_score_endpoints
    return twin(spans, roles, layout, label_counts)


def plain_score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    by_row = spans.vectors()[: layout.size].split(np.diff(layout.row_offsets).tolist())
    scores = torch.cat([row_spans @ role.T for row_spans, role in zip(by_row, roles, strict=True)])
    return mask_absent_labels(scores, layout, label_counts)


def compiled_score_endpoints(
    spans: SpanParts, roles: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    token_offsets = np.append(0, spans.layout.lengths.cumsum())
    constants = _Constants(layout.row_offsets, label_counts, token_offsets, layout.max_width)
    kernels = ScoreKernels(_score, _add_gradients, _Inputs, _SMALL_GRADIENT)
    return kernels.run((layout.size, roles.size(1)), constants, (spans.table, roles))


class _Constants(NamedTuple):
    row_offsets: np.ndarray
    label_counts: np.ndarray
    token_offsets: np.ndarray
    max_width: int


class _Inputs(NamedTuple):
    table: np.ndarray
    roles: np.ndarray


@kernel
def _ids_of_row(constants: _Constants, row: int) -> np.ndarray:
    """(the row's spans, 3): the rows of the table that add up to each."""
    row_offsets, _, token_offsets, max_width = constants
    ids, span = np.empty((row_offsets[row + 1] - row_offsets[row], 3), np.uint32), np.uint64(0)
    for width in range(1, max_width + 1):
        for first in range(token_offsets[row], token_offsets[row + 1] - width + 1):
            ids[span, 0], ids[span, 1] = 2 * first, 2 * (first + width) - 1
            ids[span, 2] = 2 * token_offsets[-1] + width
            span += np.uint64(1)
    return ids


@kernel
def _fill_spans(out: np.ndarray, ids: np.ndarray, table: np.ndarray) -> None:
    for span in range(len(ids)):
        first, last, width = ids[span, 0], ids[span, 1], ids[span, 2]
        for k in range(0, table.shape[1], LANES):
            total = load(table, first, k) + load(table, last, k) + load(table, width, k)
            store(out, span, k, at_least(total, 0))


@kernel
def _score(constants: _Constants, inputs: _Inputs, scores: np.ndarray) -> None:
    row_offsets, label_counts, _, _ = constants
    table, roles = inputs
    spans = aligned_zeros(_BLOCK_SPANS, table.shape[1])
    zeros = aligned_zeros(_BLOCK_SPANS, scores.shape[1])
    count = -(-scores.shape[1] // PANEL)
    panels = aligned_zeros(count * table.shape[1], PANEL).reshape(count, -1, PANEL)
    for row, label_count in enumerate(label_counts):
        own = panels[: -(-label_count // PANEL)]
        for label in range(label_count):
            for k in range(table.shape[1]):
                own[label // PANEL, k, label % PANEL] = roles[row, label, k]
        ids, row_scores = _ids_of_row(constants, row), scores[row_offsets[row] :, :label_count]
        for first in range(0, len(ids), _BLOCK_SPANS):
            block = ids[first : first + _BLOCK_SPANS]
            _fill_spans(spans, block, table)
            multiply(row_scores[first:], zeros, spans[: len(block)], own)


@kernel
def _add_gradients(
    active: np.ndarray, gradient: np.ndarray, constants: _Constants, inputs: _Inputs, to: _Inputs
) -> None:
    row_offsets, label_counts, _, _ = constants
    table, roles = inputs
    size = table.shape[1]
    spans, to_spans, zeros = aligned_zeros(3 * _BLOCK_SPANS, size).reshape(3, -1, size)
    offsets = np.searchsorted(active, row_offsets)
    for row, label_count in enumerate(label_counts):
        ids, role_panels = _ids_of_row(constants, row), to_panels(roles[row, :label_count])
        for first in range(offsets[row], offsets[row + 1], _BLOCK_SPANS):
            block = active[first : min(first + _BLOCK_SPANS, offsets[row + 1])]
            block_ids = ids[block - row_offsets[row]]
            shares = gradient[first : first + len(block), :label_count]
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
