"""The partition function of the semi-Markov CRF (Eq. 12), in O(tokens x max_width).

There are no transitions between labels, so callers reduce over labels first and pass one score
for each span.
"""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.kernels.backend import (
    MASKED,
    as_array,
    for_chart,
    full_precision,
    is_compiled_for,
)
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.label_sums import sum_over_labels
from framesem_allennlp.kernels.span_layout import SpanLayout

_NEGLIGIBLE = -25.0  # A weight this far behind is lost in rounding, and subnormal ones are slow.


def log_partition(span_scores: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
    """(spans,) to (rows,): the log of the summed weights of every segmentation of each row."""
    scores = for_chart(span_scores)
    twin = compiled_log_partition if is_compiled_for(scores) else plain_log_partition
    return twin(scores, layout).to(span_scores.device)


def segment_marginals(
    scores: torch.Tensor, layout: SpanLayout, spans: np.ndarray | slice = slice(None)
) -> torch.Tensor:
    """(spans, labels): the probability of each segment, which is the gradient of log Z."""
    span_scores = sum_over_labels(scores.detach()).requires_grad_()
    with torch.enable_grad():
        (span_marginals,) = torch.autograd.grad(
            log_partition(span_scores, layout).sum(), span_scores
        )
    return span_marginals[spans].unsqueeze(-1) * scores[spans].softmax(dim=-1)


def chart_by_end(span_scores: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
    """(spans,) to (rows, tokens, max_width), by last token and width."""
    shape = (len(layout.lengths), int(layout.lengths.max()), layout.max_width)
    span_scores = full_precision(span_scores)
    chart = span_scores.new_full(shape, MASKED)
    chart[layout.rows, layout.ends - 1, layout.widths - 1] = span_scores
    return chart


def plain_log_partition(span_scores: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
    chart = chart_by_end(span_scores, layout)
    # prefixes[j] is log z_j. Shape of each: (rows,)
    prefixes = [chart.new_zeros(chart.size(0))]
    for ending_here in chart.unbind(dim=1):
        # Shape: (rows, widths that fit), the latest prefix first
        before = torch.stack(prefixes[: -layout.max_width - 1 : -1], dim=1)
        prefixes.append((before + ending_here[:, : before.size(1)]).logsumexp(dim=1))
    return torch.stack(prefixes, dim=1)[np.arange(chart.size(0)), layout.lengths]


def compiled_log_partition(span_scores: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
    return _CompiledLogPartition.apply(span_scores, layout)


class _CompiledLogPartition(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, span_scores: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
        totals = np.empty(len(layout.lengths), dtype=np.float32)
        marginals = np.empty(layout.size, dtype=np.float32)
        _forward_backward(as_array(span_scores), layout.lengths, layout.blocks, totals, marginals)
        context.marginals, context.rows = marginals, layout.rows
        return torch.from_numpy(totals)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return torch.from_numpy(context.marginals * as_array(gradient)[context.rows]), None


@kernel
def _forward_backward(
    scores: np.ndarray,
    lengths: np.ndarray,
    blocks: np.ndarray,
    totals: np.ndarray,
    marginals: np.ndarray,
) -> None:
    max_width = blocks.shape[1]
    for row, length in enumerate(lengths):
        # Sums are in float64: a long sentence adds up hundreds of scores.
        prefix, totals_by_end = np.zeros(length + 1), np.zeros(length + 1)
        for end in range(1, length + 1):
            peak, total = -np.inf, 0.0
            for width in range(1, min(end, max_width) + 1):
                peak = max(peak, prefix[end - width] + scores[blocks[row, width - 1] + end - width])
            for width in range(1, min(end, max_width) + 1):
                span = blocks[row, width - 1] + end - width
                behind = prefix[end - width] + scores[span] - peak
                # For now, the span's weight among those that end here.
                marginals[span] = 0 if behind < _NEGLIGIBLE else np.exp(np.float32(behind))
                total += marginals[span]
            prefix[end], totals_by_end[end] = peak + np.log(total), total
        totals[row] = prefix[length]

        # The probability of a segment boundary at each position, passed from right to left.
        boundary = np.zeros(length + 1)
        boundary[length] = 1.0
        for end in range(length, 0, -1):
            share = 0 if boundary[end] < np.exp(_NEGLIGIBLE) else boundary[end] / totals_by_end[end]
            for width in range(1, min(end, max_width) + 1):
                span = blocks[row, width - 1] + end - width
                marginals[span] *= share
                boundary[end - width] += marginals[span]
