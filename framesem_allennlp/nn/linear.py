"""A linear layer for tall inputs, such as one row for every span of a batch."""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.inference.backend import as_array, is_compiled_for, kernel
from framesem_allennlp.nn.matrix_product import TILE_COLUMNS, add_product

_BLOCK_ROWS = 64  # Few enough that a block stays in the first-level cache.


def tall_linear(
    inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """The same as `torch.nn.functional.linear`, which is its plain twin."""
    if not is_compiled_for(inputs):
        return torch.nn.functional.linear(inputs, weight, bias)
    bias = weight.new_zeros(len(weight)) if bias is None else bias
    outputs = _CompiledLinear.apply(inputs.flatten(0, -2), weight, bias)
    return outputs.view(*inputs.shape[:-1], len(weight))


class TallLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return tall_linear(inputs, self.weight, self.bias)


class _CompiledLinear(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor
    ) -> torch.Tensor:
        context.save_for_backward(inputs, weight)
        return _affine(inputs, weight.T, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, ...]:
        inputs, weight = context.saved_tensors
        weight_gradient = weight.new_zeros(weight.size(1), weight.size(0))
        _add_outer_products(weight_gradient.numpy(), as_array(inputs), as_array(gradient))
        input_gradient = _affine(gradient, weight, weight.new_zeros(weight.size(1)))
        return input_gradient, weight_gradient.T, gradient.sum(dim=0)


def _affine(left: torch.Tensor, right: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    columns = right.size(1)
    if extra := -columns % TILE_COLUMNS:
        # Multiplying by zeros is much faster than the untiled loop for left-over columns.
        right, bias = (torch.nn.functional.pad(x, (0, extra)) for x in (right, bias))
    out = left.new_empty(left.size(0), right.size(1))
    _multiply(out.numpy(), as_array(left), as_array(right), as_array(bias))
    return out[:, :columns].contiguous()


@kernel
def _multiply(out: np.ndarray, left: np.ndarray, right: np.ndarray, bias: np.ndarray) -> None:
    for first in range(0, len(left), _BLOCK_ROWS):
        block = out[first : first + _BLOCK_ROWS]
        for row in range(len(block)):
            for column in range(len(bias)):
                block[row, column] = bias[column]
        add_product(block, left[first : first + _BLOCK_ROWS], right)


@kernel
def _add_outer_products(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    for first in range(0, len(left), _BLOCK_ROWS):
        add_product(out, left[first : first + _BLOCK_ROWS].T, right[first : first + _BLOCK_ROWS])
