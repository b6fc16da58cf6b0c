"""What the two segment scorers share: their mask, and a backward pass over a sample of spans."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import MASKED, as_array, masked, may_approximate
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import LANES, add_lanes, at_least, load, splat
from framesem_allennlp.kernels.span_layout import SpanLayout


class ScoreKernels(NamedTuple):
    """A scorer's two kernels. They get its constants and its inputs as one named tuple each."""

    score: Callable[..., None]
    """Takes the constants, the inputs, and the scores to fill in."""
    add_gradients: Callable[..., None]
    """Takes the two results of `sample_spans`, the constants, the inputs and their gradients."""
    inputs_type: Callable[..., tuple[np.ndarray, ...]]
    """The named tuple that holds the inputs, or their gradients."""
    small: float
    """Spans are sampled if their gradient is under this share of the batch's largest."""

    def run(
        self,
        shape: tuple[int, int],
        constants: tuple[Any, ...],
        inputs: Sequence[torch.Tensor],
    ) -> torch.Tensor:
        """Scores of the shape (spans, labels). Those left unset are MASKED."""
        return _CompiledScores.apply(self, shape, constants, *inputs)

    def as_arrays(self, tensors: Sequence[torch.Tensor]) -> tuple[np.ndarray, ...]:
        return self.inputs_type(*map(as_array, tensors))


def mask_absent_labels(
    scores: torch.Tensor, layout: SpanLayout, label_counts: np.ndarray
) -> torch.Tensor:
    """(spans, labels), with MASKED past each row's own count."""
    return masked(scores, np.arange(scores.size(1)) >= label_counts[layout.rows, None])


def sample_spans(gradient: torch.Tensor, small: float) -> tuple[np.ndarray, np.ndarray]:
    """The spans that the backward pass visits, and their gradients (visited, labels).

    Of the small ones it takes a systematic sample, in proportion to size, and scales each up to
    stand for those passed over. Merely to drop them would leave the gold's pull on the scores
    unbalanced, and training would diverge.
    """
    array = as_array(gradient)
    sizes = _sizes(array)
    factors = _sampling_factors(sizes, float(small * sizes.max()) if may_approximate() else 0.0)
    spans = np.flatnonzero(factors)
    return spans, array[spans] * factors[spans, None]


class _CompiledScores(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        kernels: ScoreKernels,
        shape: tuple[int, int],
        constants: tuple[Any, ...],
        *tensors: torch.Tensor,
    ) -> torch.Tensor:
        scores = tensors[0].new_full(shape, MASKED)
        context.save_for_backward(*tensors)
        context.kernels, context.constants = kernels, constants
        kernels.score(constants, kernels.as_arrays(tensors), as_array(scores))
        return scores

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        tensors, kernels = context.saved_tensors, context.kernels
        gradients = [each.new_zeros(each.shape) for each in tensors]
        sample = sample_spans(gradient, kernels.small)
        arrays = kernels.as_arrays(tensors), kernels.as_arrays(gradients)
        kernels.add_gradients(*sample, context.constants, *arrays)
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


@kernel
def _sampling_factors(sizes: np.ndarray, step: float) -> np.ndarray:
    factors, passed = np.zeros_like(sizes), step / 2
    for span, size in enumerate(sizes):
        if not size < step:
            factors[span] = size != 0
        elif (passed := passed + size) >= step:
            factors[span], passed = step / size, passed - step
    return factors
