"""A compiled LSTM over any schedule of steps, with a hand-written backward pass.

A step advances a block of adjacent states at once. Its line of the schedule says where that block
lies, where the block before it lies, and where its inputs lie. The sequence LSTM and both
directions of the span LSTM differ only in their schedules.
"""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.inference.backend import as_array, kernel
from framesem_allennlp.nn.lstm_cell import LstmWeights, add_into, copy_into, step, step_backward
from framesem_allennlp.nn.matrix_product import add_product

FROM_ZERO = -1
"""In place of the block before, for a step that starts from the zero state."""


def make_schedule(*, rows: Any, states: Any, states_before: Any, inputs: Any) -> np.ndarray:
    """(steps, 4), from the size of each step's block and the first index of its three parts.

    The blocks of states must tile the result. A step must directly follow the one that it builds
    on, and take a run of that step's states. Steps of no rows are dropped.
    """
    schedule = np.stack(np.broadcast_arrays(rows, states, states_before, inputs), axis=-1)
    return np.ascontiguousarray(schedule[schedule[..., 0] > 0], dtype=np.int64)


def run_schedule(weights: LstmWeights, inputs: torch.Tensor, schedule: np.ndarray) -> torch.Tensor:
    """(inputs, input_size) to (states, hidden)."""
    return _Recurrence.apply(*weights.for_kernels(inputs), schedule, torch.is_grad_enabled())


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        projected: torch.Tensor,
        recurrence: torch.Tensor,
        schedule: np.ndarray,
        for_training: bool,
    ) -> torch.Tensor:
        total, widest, hidden = schedule[:, 0].sum(), schedule[:, 0].max(), recurrence.size(1)
        states, cells = projected.new_empty(total, hidden), projected.new_empty(total, hidden)
        # Prediction needs no record of the gates, so every step reuses one block in the cache.
        gates = projected.new_empty(total if for_training else widest, 4 * hidden)
        arrays = (as_array(x) for x in (projected, recurrence.T, gates, cells, states))
        _forward(schedule, for_training, *arrays)
        context.schedule, context.input_shape = schedule, projected.shape
        context.save_for_backward(recurrence, gates, cells, states)
        return states

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        recurrence = context.saved_tensors[0]
        to_inputs = gradient.new_zeros(context.input_shape)
        to_recurrence = gradient.new_zeros(recurrence.T.shape)
        arrays = (as_array(x) for x in (*context.saved_tensors, gradient, to_inputs, to_recurrence))
        _backward(context.schedule, *arrays)
        return to_inputs, to_recurrence.T, None, None


@kernel
def _forward(
    schedule: np.ndarray,
    keep_gates: bool,
    inputs: np.ndarray,
    recurrence: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
) -> None:
    zeros = np.zeros((schedule[:, 0].max(), states.shape[1]), dtype=np.float32)
    for index in range(len(schedule)):
        rows, here, before, source = schedule[index]
        block = gates[here : here + rows] if keep_gates else gates[:rows]
        copy_into(block, inputs[source : source + rows])
        cells_before = zeros[:rows]
        if before != FROM_ZERO:
            add_product(block, states[before : before + rows], recurrence)
            cells_before = cells[before : before + rows]
        step(block, cells_before, cells[here : here + rows], states[here : here + rows])


@kernel
def _backward(
    schedule: np.ndarray,
    recurrence: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
    gradient: np.ndarray,
    to_inputs: np.ndarray,
    to_recurrence: np.ndarray,
) -> None:
    widest, hidden = schedule[:, 0].max(), states.shape[1]
    zeros = np.zeros((widest, hidden), dtype=np.float32)
    to_states, to_cells, to_cells_before = zeros.copy(), zeros.copy(), zeros.copy()
    to_gates = np.zeros((widest, 4 * hidden), dtype=np.float32)
    # The run of this step's states that the next step took, whose gradients we still hold.
    taken_from, taken_rows = FROM_ZERO, 0
    for index in range(len(schedule) - 1, -1, -1):
        rows, here, before, source = schedule[index]
        copy_into(to_states[:rows], gradient[here : here + rows])
        copy_into(to_cells[:rows], zeros[:rows])
        if taken_from != FROM_ZERO:
            first, last = taken_from - here, taken_from - here + taken_rows
            add_product(to_states[first:last], to_gates[:taken_rows], recurrence)
            copy_into(to_cells[first:last], to_cells_before[:taken_rows])
        step_backward(
            gates[here : here + rows],
            zeros[:rows] if before == FROM_ZERO else cells[before : before + rows],
            cells[here : here + rows],
            to_states[:rows],
            to_cells[:rows],
            to_gates[:rows],
        )
        add_into(to_inputs[source : source + rows], to_gates[:rows])
        if before != FROM_ZERO:
            add_product(to_recurrence, states[before : before + rows].T, to_gates[:rows])
        to_cells, to_cells_before = to_cells_before, to_cells
        taken_from, taken_rows = before, rows
