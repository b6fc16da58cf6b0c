"""A linear layer for tall inputs, such as one row for every token of every target in a batch."""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.inference.backend import as_array, is_compiled_for, kernel
from framesem_allennlp.nn.matrix_product import empty_panels, fill_panels, multiply, to_panels

_BLOCK_ROWS = 96  # Few enough that a panel of this height stays in the first-level cache.


def tall_linear(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """The same as `torch.nn.functional.linear`, which is its plain twin."""
    if not is_compiled_for(inputs):
        return torch.nn.functional.linear(inputs, weight, bias)
    outputs = _CompiledLinear.apply(inputs.flatten(0, -2), weight, bias)
    return outputs.view(*inputs.shape[:-1], len(weight))


class TallLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return tall_linear(inputs, self.weight, self.bias)


class _CompiledLinear(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        context.save_for_backward(inputs, weight)
        return _affine(inputs, weight.T, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        for_inputs, _, for_bias = context.needs_input_grad
        to_weight = weight.new_zeros(weight.shape)
        _add_outer_products(to_weight.numpy(), as_array(gradient), as_array(inputs))
        to_inputs = _affine(gradient, weight, None) if for_inputs else None
        return to_inputs, to_weight, gradient.sum(dim=0) if for_bias else None


def _affine(left: torch.Tensor, right: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    out = left.new_empty(left.size(0), right.size(1))
    bias = right.new_zeros(right.size(1)) if bias is None else bias
    _multiply(out.numpy(), as_array(left), np.ascontiguousarray(right.detach()), as_array(bias))
    return out


@kernel
def _multiply(out: np.ndarray, left: np.ndarray, right: np.ndarray, bias: np.ndarray) -> None:
    panels, biases = to_panels(right), np.broadcast_to(bias, out.shape)
    for first in range(0, len(left), _BLOCK_ROWS):
        multiply(out[first:], biases, left[first : first + _BLOCK_ROWS], panels)


@kernel
def _add_outer_products(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    panels = empty_panels(_BLOCK_ROWS, right.shape[1])
    for first in range(0, len(left), _BLOCK_ROWS):
        fill_panels(panels, right[first : first + _BLOCK_ROWS])
        multiply(out, out, left[first : first + _BLOCK_ROWS].T, panels)
