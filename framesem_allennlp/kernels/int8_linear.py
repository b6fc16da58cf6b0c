"""A frozen linear layer in 8-bit integers, which some processors multiply four times as fast.

Each row of the input has its own scale (Dettmers et al. 2022), so a token's result does not depend
on its batch. The gradient goes back through the same product (Wortsman et al. 2023).
"""

from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import HAS_VNNI

_LEVELS = 127
_TINY = 1e-30  # The scale of a row of zeros


def has_fast_int8() -> bool:
    """Without this instruction set, torch multiplies integers in a plain loop."""
    return HAS_VNNI


class Int8Matrix(NamedTuple):
    """The matrix `diag(input_scales) @ integers @ diag(output_scales)`."""

    input_scales: torch.Tensor
    integers: torch.Tensor
    output_scales: torch.Tensor

    def transposed(self) -> "Int8Matrix":
        return Int8Matrix(self.output_scales, self.integers.T.contiguous(), self.input_scales)


class Int8Linear(torch.nn.Module):
    """Stands in for `layer`, as it is now.

    An encoder has a few channels that are far larger than the rest, and would take all of a row's
    precision. They are found in `sample`, some typical inputs, and half of their excess is moved
    into the weights (Xiao et al. 2023).
    """

    def __init__(self, layer: torch.nn.Linear, sample: torch.Tensor) -> None:
        super().__init__()
        peaks = sample.flatten(0, -2).abs().amax(dim=0)
        excess = (peaks / peaks.quantile(0.9).clamp(min=_TINY)).clamp(min=1)
        # In powers of two, so that the last bits of the sample change nothing.
        damping = excess.sqrt().log2().round().exp2()
        integers, scales = _round_rows(layer.weight.detach(), damping)
        self._matrix = Int8Matrix(1 / damping, integers.T.contiguous(), scales)
        self._transposed: Int8Matrix | None = None
        self._bias = torch.zeros(len(scales)) if layer.bias is None else layer.bias.detach().clone()

    def forward(
        self, inputs: torch.Tensor, down: torch.Tensor | None = None, up: torch.Tensor | None = None
    ) -> torch.Tensor:
        """With a low-rank adapter, `inputs @ down.T @ up.T` is added in float32."""
        outputs = _Product.apply(self, inputs.flatten(0, -2), down, up)
        return outputs.view(*inputs.shape[:-1], -1)


class _Product(torch.autograd.Function):
    """The adapter is added in place, which saves four passes over the outputs."""

    @staticmethod
    def forward(
        context: Any,
        layer: Int8Linear,
        inputs: torch.Tensor,
        down: torch.Tensor | None,
        up: torch.Tensor | None,
    ) -> torch.Tensor:
        context.layer = layer
        outputs = _multiply(inputs, layer._matrix, layer._bias)
        if down is not None and up is not None:
            narrow = inputs @ down.T
            context.save_for_backward(inputs, narrow, down, up)
            outputs.addmm_(narrow, up.T)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        layer = context.layer
        if layer._transposed is None:
            layer._transposed = layer._matrix.transposed()
        no_bias = torch.zeros_like(layer._transposed.output_scales)
        to_inputs = _multiply(gradient, layer._transposed, no_bias)
        if not context.saved_tensors:
            return None, to_inputs, None, None
        inputs, narrow, down, up = context.saved_tensors
        to_narrow = gradient @ up
        return None, to_inputs.addmm_(to_narrow, down), to_narrow.T @ inputs, gradient.T @ narrow


def _multiply(inputs: torch.Tensor, matrix: Int8Matrix, bias: torch.Tensor) -> torch.Tensor:
    integers, row_scales = _round_rows(inputs, matrix.input_scales)
    sums = torch._int_mm(integers, matrix.integers)
    if not is_compiled_for(inputs):
        return sums * row_scales[:, None] * matrix.output_scales + bias
    _rescale_in_place(sums.numpy(), row_scales.numpy(), matrix.output_scales.numpy(), bias.numpy())
    return sums.view(torch.float32)


def _round_rows(values: torch.Tensor, factors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """`values * factors` as integers (rows, columns), and each row's scale (rows,)."""
    if not is_compiled_for(values):
        values = values * factors
        scales = (values.abs().amax(dim=1) / _LEVELS).clamp(min=_TINY)
        return (values / scales[:, None]).round().to(torch.int8), scales
    integers, scales = torch.empty(values.shape, dtype=torch.int8), torch.empty(len(values))
    _round(integers.numpy(), scales.numpy(), as_array(values), factors.numpy())
    return integers, scales


@kernel
def _round(out: np.ndarray, scales: np.ndarray, values: np.ndarray, factors: np.ndarray) -> None:
    scaled = np.empty_like(factors)
    # Without their signs, floats are ordered as their bits are, and that maximum is vectorised.
    bits = scaled.view(np.int32)
    peak = np.empty(1, np.float32)
    peak_bits = peak.view(np.int32)
    for row in range(len(values)):
        for column in range(len(factors)):
            scaled[column] = values[row, column] * factors[column]
        most = np.int32(0)
        for column in range(len(factors)):
            most = max(most, np.int32(bits[column] & 0x7FFFFFFF))
        peak_bits[0] = most
        scales[row] = peak[0] / np.float32(_LEVELS) + np.float32(_TINY)
        inverse = np.float32(1) / scales[row]
        for column in range(len(factors)):
            out[row, column] = np.int32(np.rint(scaled[column] * inverse))


@kernel
def _rescale_in_place(
    sums: np.ndarray, row_scales: np.ndarray, column_scales: np.ndarray, bias: np.ndarray
) -> None:
    """Leaves the bits of a float32 in each int32."""
    scaled = np.empty_like(bias)
    bits = scaled.view(np.int32)
    for row in range(len(sums)):
        scale = row_scales[row]
        for column in range(len(bias)):
            scaled[column] = (
                np.float32(sums[row, column]) * scale * column_scales[column] + bias[column]
            )
        for column in range(len(bias)):
            sums[row, column] = bits[column]
