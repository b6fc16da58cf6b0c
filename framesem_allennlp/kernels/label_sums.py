"""From a score for each segment to one for each span, in O(spans x labels)."""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import (
    LANES,
    add_lanes,
    at_least,
    exp,
    greatest_lane,
    if_greater,
    load,
    splat,
    store,
)

_NEGLIGIBLE = -30.0  # Far smaller weights would become subnormal numbers, which are slow.


def sum_over_labels(scores: torch.Tensor) -> torch.Tensor:
    """(spans, labels) to (spans,): `logsumexp`, which is its plain twin."""
    return _CompiledSums.apply(scores) if is_compiled_for(scores) else scores.logsumexp(dim=-1)


class _CompiledSums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, scores: torch.Tensor) -> torch.Tensor:
        array, (peaks, totals) = as_array(scores), np.empty((2, len(scores)), np.float32)
        fill_peaks(peaks, array)
        fill_totals(totals, array, peaks)
        sums = torch.from_numpy(np.log(totals) + peaks)
        context.save_for_backward(scores, sums)
        return sums

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:
        scores, sums = context.saved_tensors
        to_scores = scores.new_empty(scores.shape)
        _share_out(*map(as_array, (to_scores, scores, sums, gradient)))
        return to_scores


@kernel
def fill_peaks(peaks: np.ndarray, scores: np.ndarray) -> None:
    """Each span's best score. A NaN shows in its total, and not here."""
    last, is_label = _last_vector(scores)
    padding = if_greater(1, is_label, -np.inf)
    for span in range(len(scores)):
        peak = at_least(splat(-np.inf), load(scores, span, last) + padding)
        for k in range(0, last, LANES):
            peak = at_least(peak, load(scores, span, k))
        peaks[span] = greatest_lane(peak)


@kernel
def fill_totals(totals: np.ndarray, scores: np.ndarray, peaks: np.ndarray) -> None:
    """Each span's sum of exp(score - peak)."""
    last, is_label = _last_vector(scores)
    for span in range(len(scores)):
        behind = at_least(load(scores, span, last) - peaks[span], _NEGLIGIBLE)
        total = if_greater(is_label, 0, exp(behind))
        for k in range(0, last, LANES):
            total += exp(at_least(load(scores, span, k) - peaks[span], _NEGLIGIBLE))
        totals[span] = add_lanes(total)


@kernel
def _last_vector(scores: np.ndarray) -> tuple[int, Any]:
    """Where the last vector of a row starts, and 1 in each of its lanes that is in the row."""
    last = (scores.shape[1] - 1) // LANES * LANES
    return last, load(np.ones((1, scores.shape[1]), np.float32), 0, last)


@kernel
def _share_out(out: np.ndarray, scores: np.ndarray, sums: np.ndarray, gradient: np.ndarray) -> None:
    for span in range(len(scores)):
        for k in range(0, scores.shape[1], LANES):
            behind = load(scores, span, k) - sums[span]
            shares = gradient[span] * exp(at_least(behind, _NEGLIGIBLE))
            store(out, span, k, if_greater(behind, _NEGLIGIBLE, shares))
