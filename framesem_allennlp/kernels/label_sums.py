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


def sum_over_labels(scores: torch.Tensor, best: torch.Tensor | None = None) -> torch.Tensor:
    """(spans, labels) to (spans,): `logsumexp`, which is its plain twin.

    A caller that has `best_over_labels` already can pass it on.
    """
    if not is_compiled_for(scores):
        return scores.logsumexp(dim=-1)
    return _CompiledSums.apply(scores, as_array(best_over_labels(scores) if best is None else best))


def best_over_labels(scores: torch.Tensor) -> torch.Tensor:
    """(spans, labels) to (spans,), with no gradient. A NaN shows in the sum, and not here."""
    if not is_compiled_for(scores):
        return scores.detach().amax(dim=-1)
    return torch.from_numpy(_peaks(as_array(scores)))


class _CompiledSums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, scores: torch.Tensor, peaks: np.ndarray) -> torch.Tensor:
        sums = torch.from_numpy(np.log(_totals(as_array(scores), peaks)) + peaks)
        context.save_for_backward(scores, sums)
        return sums

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        scores, sums = context.saved_tensors
        to_scores = scores.new_empty(scores.shape)
        _share_out(*map(as_array, (to_scores, scores, sums, gradient)))
        return to_scores, None


@kernel
def _peaks(scores: np.ndarray) -> np.ndarray:
    peaks, is_label = np.empty(len(scores), np.float32), np.ones((1, scores.shape[1]), np.float32)
    for span in range(len(scores)):
        peak = splat(-np.inf)
        for k in range(0, scores.shape[1], LANES):
            peak = at_least(
                peak, load(scores, span, k) + if_greater(1, load(is_label, 0, k), -np.inf)
            )
        peaks[span] = greatest_lane(peak)
    return peaks


@kernel
def _totals(scores: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    totals, is_label = np.empty_like(peaks), np.ones((1, scores.shape[1]), np.float32)
    for span in range(len(scores)):
        total = splat(0)
        for k in range(0, scores.shape[1], LANES):
            weights = exp(at_least(load(scores, span, k) - peaks[span], _NEGLIGIBLE))
            total += if_greater(load(is_label, 0, k), 0, weights)
        totals[span] = add_lanes(total)
    return totals


@kernel
def _share_out(out: np.ndarray, scores: np.ndarray, sums: np.ndarray, gradient: np.ndarray) -> None:
    for span in range(len(scores)):
        for k in range(0, scores.shape[1], LANES):
            behind = load(scores, span, k) - sums[span]
            shares = gradient[span] * exp(at_least(behind, _NEGLIGIBLE))
            store(out, span, k, if_greater(behind, _NEGLIGIBLE, shares))
