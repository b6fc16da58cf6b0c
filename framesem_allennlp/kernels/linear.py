"""A compiled linear layer, for inputs of many rows, such as one for each token of each target."""

from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.fixed_weights import are_weights_fixed, once
from framesem_allennlp.kernels.matrix_product import BLOCK_ROWS, add_outer_products, multiply, pack
from framesem_allennlp.kernels.row_copies import take_rows
from framesem_allennlp.kernels.rows import sum_rows, take

_CACHED_ROWS = 12  # Of the result, which is written and then read again


class RepeatedRows(NamedTuple):
    """Stands for `cat([shared[places], per_row], dim=1)`, and multiplies each shared row once.

    It saves that work only in the compiled kernels, and only when no gradient is recorded.
    """

    shared: torch.Tensor
    places: np.ndarray
    per_row: torch.Tensor


class SummedRows(NamedTuple):
    """Stands for `sum_rows(table, ids)`, and multiplies each row of the table once."""

    table: torch.Tensor
    ids: np.ndarray

    def times(self, weight: torch.Tensor, bias: torch.Tensor | None) -> "SummedRows":
        share = None if bias is None else bias / self.ids.shape[1]
        return SummedRows(compiled_linear(self.table, weight, share), self.ids)


Rows = torch.Tensor | RepeatedRows | SummedRows


def expand_if_needed(inputs: Rows) -> Rows:
    """Rows become a whole tensor, unless the kernels for their kind can run."""
    if isinstance(inputs, SummedRows) and not is_compiled_for(inputs.table):
        return sum_rows(*inputs)
    if isinstance(inputs, RepeatedRows) and (
        torch.is_grad_enabled() or not is_compiled_for(inputs.shared)
    ):
        return torch.cat([take(inputs.shared, inputs.places), inputs.per_row], dim=1)
    return inputs


def compiled_linear(
    inputs: Rows, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """Its plain twin is `torch.nn.functional.linear`.

    With fixed weights it keeps `weight` packed, so that must be the same tensor each time.
    """
    inputs = expand_if_needed(inputs)
    if isinstance(inputs, RepeatedRows):
        return _repeated_linear(inputs, weight, bias)
    if isinstance(inputs, SummedRows):
        return sum_rows(*inputs.times(weight, bias))
    if not is_compiled_for(inputs):
        return torch.nn.functional.linear(inputs, weight, bias)
    rows = inputs.flatten(0, -2)
    if are_weights_fixed():
        outputs = _affine(rows, once((weight, "packed"), lambda: pack(weight.T)), len(weight), bias)
    else:
        outputs = _LinearFunction.apply(rows, weight, bias)
    return outputs if inputs.dim() == 2 else outputs.view(*inputs.shape[:-1], len(weight))


class CompiledLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return compiled_linear(inputs, self.weight, self.bias)


class _LinearFunction(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        context.save_for_backward(inputs, weight)
        return _affine(inputs, pack(weight.T), len(weight), bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        inputs, weight = context.saved_tensors
        for_inputs, _, for_bias = context.needs_input_grad
        to_weight, panels = weight.new_zeros(weight.shape), pack(weight)
        add_outer_products(to_weight.numpy(), as_array(gradient), as_array(inputs), panels)
        to_inputs = _affine(gradient, panels, weight.size(1), None) if for_inputs else None
        return to_inputs, to_weight, gradient.sum(dim=0) if for_bias else None


def _repeated_linear(
    inputs: RepeatedRows, weight: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    shared, places, per_row = inputs
    parts = weight.split([shared.size(1), per_row.size(1)], 1)
    for_shared, for_rows = once((weight, "split"), lambda: [pack(x.contiguous().T) for x in parts])
    table = _affine(shared, for_shared, len(weight), bias)
    out = per_row.new_empty(len(per_row), len(weight))
    _multiply_onto_rows(out.numpy(), as_array(per_row), for_rows, table.numpy(), places)
    return out


def _affine(
    left: torch.Tensor, panels: np.ndarray, columns: int, bias: torch.Tensor | None
) -> torch.Tensor:
    out = left.new_empty(len(left), columns)
    bias = left.new_zeros(columns) if bias is None else bias
    _multiply(out.numpy(), as_array(left), panels, as_array(bias))
    return out


@kernel
def _multiply(out: np.ndarray, left: np.ndarray, panels: np.ndarray, bias: np.ndarray) -> None:
    biases = np.broadcast_to(bias, out.shape)
    for first in range(0, len(left), BLOCK_ROWS):
        multiply(out[first:], biases, left[first : first + BLOCK_ROWS], panels)


@kernel
def _multiply_onto_rows(
    out: np.ndarray, left: np.ndarray, panels: np.ndarray, table: np.ndarray, places: np.ndarray
) -> None:
    for first in range(0, len(left), _CACHED_ROWS):
        block = slice(first, first + _CACHED_ROWS)
        take_rows(out[block], table, places[block])
        multiply(out[block], out[block], left[block], panels)
