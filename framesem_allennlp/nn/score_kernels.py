"""What the two segment scorers share: their mask, and a backward pass that skips hopeless spans."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.inference.backend import MASKED, as_array, kernel, may_approximate
from framesem_allennlp.inference.lanes import LANES, add_lanes, at_least, load, splat
from framesem_allennlp.inference.span_layout import SpanLayout


class ScoreKernels(NamedTuple):
    score: Callable[..., None]
    """Takes the constants, the tensors and the scores."""
    add_gradients: Callable[..., None]
    """Takes the two results of `hopeful_spans`, the constants, the tensors, the scores' gradient
    and those of the tensors."""
    negligible: float
    """A gradient that is at most this share of the batch's largest is left out."""

    def run(
        self,
        shape: tuple[int, int],
        constants: Sequence[np.ndarray],
        tensors: Sequence[torch.Tensor],
    ) -> torch.Tensor:
        """Scores of the shape (spans, labels). Those left unset are MASKED."""
        return _CompiledScores.apply(self, shape, constants, *tensors)


def mask_absent_labels(
    scores: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    """(spans, labels), with MASKED past each row's own count."""
    absent = np.arange(scores.size(1)) >= label_counts[layout.rows, None]
    return scores.masked_fill(torch.from_numpy(absent).to(scores.device), MASKED)


def hopeful_spans(gradient: torch.Tensor, negligible: float) -> tuple[np.ndarray, np.float32]:
    """The spans that the backward pass visits, and the least gradient of a score that counts."""
    sizes = _sizes(as_array(gradient))
    least = np.float32(negligible * sizes.max() if may_approximate() else 0)
    return np.flatnonzero(~(sizes <= least)), least


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        kernels: ScoreKernels,
        shape: tuple[int, int],
        constants: Sequence[np.ndarray],
        *tensors: torch.Tensor,
    ) -> torch.Tensor:
        scores = tensors[0].new_full(shape, MASKED)
        context.save_for_backward(*tensors)
        context.kernels, context.constants = kernels, constants
        kernels.score(*constants, *map(as_array, (*tensors, scores)))
        return scores

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        tensors, kernels = context.saved_tensors, context.kernels
        gradients = [each.new_zeros(each.shape) for each in tensors]
        hopeful = hopeful_spans(gradient, kernels.negligible)
        arrays = map(as_array, (*tensors, gradient, *gradients))
        kernels.add_gradients(*hopeful, *context.constants, *arrays)
        return None, None, None, *gradients


@kernel
def _sizes(gradient: np.ndarray) -> np.ndarray:
    """Each span's sum of absolute values, in which a NaN shows."""
    sizes = np.empty(len(gradient), dtype=np.float32)
    for span in range(len(gradient)):
        total = splat(0)
        for k in range(0, gradient.shape[1], LANES):
            total += at_least(load(gradient, span, k), 0 - load(gradient, span, k))
        sizes[span] = add_lanes(total)
    return sizes
