"""One compiled LSTM step over a block of rows, and its derivative.

Gates are in torch's order: input, forget, candidate, output. Since sigmoid(x) = (1 + tanh(x / 2))
/ 2, halving the sigmoid gates' weights lets one pass of tanh serve all four gates.
"""

import numpy as np
import torch

from framesem_allennlp.inference.backend import kernel
from framesem_allennlp.nn.linear import tall_linear

_ONE, _HALF = np.float32(1), np.float32(0.5)
_GATE_SCALE = torch.tensor([[0.5], [0.5], [1.0], [0.5]])

# tanh(x) ~ x P(x^2) / Q(x^2): a minimax fit on [-8, 8], exact to float32's rounding.
_LIMIT = np.float32(8)
_P = tuple(np.float32(c) for c in (0.134437308, 3.57068348e-3, 2.18794508e-5, 1.52087997e-8))
_Q = tuple(np.float32(c) for c in (0.467770586, 2.61609717e-2, 3.40979037e-4, 8.51373003e-7))


class LstmWeights(torch.nn.Module):
    """The parameters of one direction of one LSTM layer."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input = torch.nn.Parameter(torch.empty(4 * hidden_size, input_size))
        self.recurrence = torch.nn.Parameter(torch.empty(4 * hidden_size, hidden_size))
        self.bias = torch.nn.Parameter(torch.empty(4 * hidden_size))
        for parameter in self.parameters():
            torch.nn.init.uniform_(parameter, -(hidden_size**-0.5), hidden_size**-0.5)

    def project(self, inputs: torch.Tensor) -> torch.Tensor:
        """(..., input_size) to (..., 4 x hidden), for `plain_step`."""
        return torch.nn.functional.linear(inputs, self.input, self.bias)

    def plain_step(
        self, projected: torch.Tensor, states: torch.Tensor, cells: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The next states and cells."""
        entry, forget, candidate, output = (projected + states @ self.recurrence.T).chunk(4, -1)
        cells = forget.sigmoid() * cells + entry.sigmoid() * candidate.tanh()
        return output.sigmoid() * cells.tanh(), cells

    def for_kernels(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The projected inputs and the recurrent weight, both scaled for `step`."""
        projected = tall_linear(inputs, _scale_gates(self.input), _scale_gates(self.bias))
        return projected, _scale_gates(self.recurrence)


def _scale_gates(weight: torch.Tensor) -> torch.Tensor:
    return (weight.view(4, -1) * _GATE_SCALE).view_as(weight)


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Unlike the C library's tanh, this one is vectorised in the loops that call it."""
    x = _LIMIT if x > _LIMIT else x
    x = -_LIMIT if x < -_LIMIT else x
    square = x * x
    top = _ONE + square * (_P[0] + square * (_P[1] + square * (_P[2] + square * _P[3])))
    bottom = _ONE + square * (_Q[0] + square * (_Q[1] + square * (_Q[2] + square * _Q[3])))
    return x * top / bottom


@kernel
def step(
    gates: np.ndarray, cells_before: np.ndarray, cells: np.ndarray, states: np.ndarray
) -> None:
    """Turns the pre-activations in `gates` into their tanh, and fills `cells` and `states`.

    `gates` has the shape (rows, 4 x hidden), and the others (rows, hidden).
    """
    rows, hidden = cells.shape
    flat_gates = gates.reshape(-1)
    for k in range(len(flat_gates)):
        flat_gates[k] = _tanh(flat_gates[k])
    for row in range(rows):
        entry, forget, candidate, output = _split(gates, row, hidden)
        for k in range(hidden):
            cells[row, k] = _HALF * (
                (_ONE + forget[k]) * cells_before[row, k] + (_ONE + entry[k]) * candidate[k]
            )
        for k in range(hidden):
            states[row, k] = _HALF * (_ONE + output[k]) * _tanh(cells[row, k])


@kernel
def step_backward(
    gates: np.ndarray,
    cells_before: np.ndarray,
    cells: np.ndarray,
    state_gradient: np.ndarray,
    cell_gradient: np.ndarray,
    gate_gradient: np.ndarray,
) -> None:
    """Fills `gate_gradient`, and turns `cell_gradient` into that of `cells_before`."""
    rows, hidden = cells.shape
    for row in range(rows):
        entry, forget, candidate, output = _split(gates, row, hidden)
        to_entry, to_forget, to_candidate, to_output = _split(gate_gradient, row, hidden)
        to_state, to_cell = state_gradient[row], cell_gradient[row]
        for k in range(hidden):
            squashed, half = _tanh(cells[row, k]), _HALF * to_state[k]
            to_output[k] = half * squashed * (_ONE - output[k] * output[k])
            to_cell[k] += half * (_ONE + output[k]) * (_ONE - squashed * squashed)
        for k in range(hidden):
            half = _HALF * to_cell[k]
            to_entry[k] = half * candidate[k] * (_ONE - entry[k] * entry[k])
            to_candidate[k] = half * (_ONE + entry[k]) * (_ONE - candidate[k] * candidate[k])
        for k in range(hidden):
            half = _HALF * to_cell[k]
            to_forget[k] = half * cells_before[row, k] * (_ONE - forget[k] * forget[k])
            to_cell[k] = half * (_ONE + forget[k])


@kernel
def _split(gates: np.ndarray, row: int, hidden: int) -> tuple[np.ndarray, ...]:
    return (
        gates[row, :hidden],
        gates[row, hidden : 2 * hidden],
        gates[row, 2 * hidden : 3 * hidden],
        gates[row, 3 * hidden :],
    )


@kernel
def copy_into(out: np.ndarray, source: np.ndarray) -> None:
    """`out[:] = source` for contiguous blocks. numba's own slice assignment is not vectorised."""
    flat_out, flat_source = out.reshape(-1), source.reshape(-1)
    for k in range(len(flat_out)):
        flat_out[k] = flat_source[k]


@kernel
def add_into(out: np.ndarray, source: np.ndarray) -> None:
    """`out += source` for contiguous blocks."""
    flat_out, flat_source = out.reshape(-1), source.reshape(-1)
    for k in range(len(flat_out)):
        flat_out[k] += flat_source[k]
