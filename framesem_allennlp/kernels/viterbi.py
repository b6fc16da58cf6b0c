"""The best segmentation (Eq. 13), in O(tokens x max_width)."""

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.partition import chart_by_end
from framesem_allennlp.kernels.span_layout import SpanLayout


def viterbi(span_scores: torch.Tensor, layout: SpanLayout) -> np.ndarray:
    """The indices of the spans in each row's best segmentation, from the scores (spans,)."""
    twin = compiled_viterbi if is_compiled_for(span_scores) else plain_viterbi
    return twin(span_scores, layout)


def plain_viterbi(span_scores: torch.Tensor, layout: SpanLayout) -> np.ndarray:
    chart = chart_by_end(span_scores.detach(), layout)
    prefixes = [chart.new_zeros(chart.size(0))]
    last_widths = []
    for ending_here in chart.unbind(dim=1):
        # Shape: (rows, widths that fit), the latest prefix first
        before = torch.stack(prefixes[: -layout.max_width - 1 : -1], dim=1)
        best, choice = (before + ending_here[:, : before.size(1)]).max(dim=1)
        prefixes.append(best)
        last_widths.append(choice + 1)

    chosen = []
    for row, widths in enumerate(torch.stack(last_widths, dim=1).tolist()):
        end = int(layout.lengths[row])
        while end:
            start = end - widths[end - 1]
            chosen.append(layout.index(row, start, end))
            end = start
    return np.sort(chosen)


def compiled_viterbi(span_scores: torch.Tensor, layout: SpanLayout) -> np.ndarray:
    chosen = np.zeros(layout.size, dtype=np.bool_)
    _mark_best_spans(as_array(span_scores), layout.lengths, layout.blocks, chosen)
    return np.flatnonzero(chosen)


@kernel
def _mark_best_spans(
    scores: np.ndarray, lengths: np.ndarray, blocks: np.ndarray, chosen: np.ndarray
) -> None:
    for row, length in enumerate(lengths):
        prefix = np.zeros(length + 1)
        last_width = np.zeros(length + 1, dtype=np.int64)
        for end in range(1, length + 1):
            for width in range(1, min(end, blocks.shape[1]) + 1):
                total = prefix[end - width] + scores[blocks[row, width - 1] + end - width]
                if width == 1 or total > prefix[end]:
                    prefix[end], last_width[end] = total, width
        end = length
        while end:
            width = last_width[end]
            end -= width
            chosen[blocks[row, width - 1] + end] = True
