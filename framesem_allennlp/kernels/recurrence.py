"""A compiled LSTM over any schedule of steps, with a hand-written backward pass.

A step advances a block of adjacent states at once. Its line of the schedule says where that block
lies, where the block before it lies, and where its inputs lie. The token, target, span and path
LSTMs differ only in their schedules.
"""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.kernels.backend import as_array
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.fixed_weights import once
from framesem_allennlp.kernels.lanes import LANES, add_lanes, aligned_zeros, load, splat, store
from framesem_allennlp.kernels.linear import Rows, SummedRows, compiled_linear
from framesem_allennlp.kernels.lstm_cell import LstmWeights
from framesem_allennlp.kernels.lstm_step import step, step_backward
from framesem_allennlp.kernels.matrix_product import BLOCK_ROWS, add_outer_products, multiply, pack
from framesem_allennlp.kernels.row_copies import add_to_rows, take_rows, take_sums


def make_schedule(
    *, rows: Any, states: Any, inputs: Any, continued: Any, states_before: Any
) -> np.ndarray:
    """(steps, 5), from the size of each step's block and the first index of its three parts.

    The first `continued` rows go on from a run of the states of the step just before. The others
    start from zero. The blocks of states must tile the result. Steps of no rows are dropped.
    """
    schedule = np.empty((*rows.shape, 5), dtype=np.int64)
    for number, column in enumerate((rows, states, inputs, continued, states_before)):
        schedule[..., number] = column
    return schedule[rows > 0]


def run_schedules(inputs: Rows, schedules: dict[LstmWeights, np.ndarray]) -> torch.Tensor:
    """(inputs, input_size) to (states, LSTMs x hidden): the states of each, side by side."""
    weights, biases, recurrences, to_gates = once(tuple(schedules), lambda: _joined(*schedules))
    for_training = torch.is_grad_enabled()
    if isinstance(inputs, SummedRows) and not for_training:
        # Each step adds up its own inputs, so that no tensor of them all leaves the cache.
        projected, terms = inputs.times(weights, biases)
    else:
        projected, terms = compiled_linear(inputs, weights, biases), np.empty((0, 0), np.int64)
    constants = terms, to_gates, for_training, *schedules.values()
    return _Recurrence.apply(projected, recurrences, *constants)


def _joined(*lstms: LstmWeights) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, list[Any]]:
    return (
        torch.cat([each.input for each in lstms]),
        torch.cat([each.bias for each in lstms]),
        torch.stack([each.recurrence for each in lstms]),
        [pack(each.recurrence.T) for each in lstms],
    )


class _Recurrence(torch.autograd.Function):
    """The backward pass computes the gates again, which is quicker than to fetch them."""

    @staticmethod
    def forward(
        context: Any,
        projected: torch.Tensor,
        recurrences: torch.Tensor,
        terms: np.ndarray,
        to_gates: list[np.ndarray],
        for_training: bool,
        *schedules: np.ndarray,
    ) -> torch.Tensor:
        hidden = recurrences.size(2)
        shape = schedules[0][:, 0].sum(), len(schedules) * hidden
        states = projected.new_empty(shape)
        # Prediction needs only the last step's cells, so it reuses two blocks in the cache.
        widest = max(schedule[:, 0].max() for schedule in schedules)
        cells = projected.new_empty(shape[0] if for_training else 2 * widest, shape[1])
        arrays = [as_array(x) for x in (projected, cells, states)]
        context.schedules, context.to_gates = schedules, to_gates
        for number, schedule in enumerate(schedules):
            _forward(number, schedule, hidden, for_training, to_gates[number], terms, *arrays)
        context.save_for_backward(projected, recurrences, cells, states)
        return states

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        projected, recurrences, cells, states = context.saved_tensors
        gradients = [each.new_zeros(each.shape) for each in (projected, recurrences)]
        arrays = [as_array(x) for x in (projected, cells, states, gradient, *gradients)]
        for number, schedule in enumerate(context.schedules):
            panels = context.to_gates[number], pack(recurrences[number])
            _backward(number, schedule, *panels, *arrays)
        return *gradients, *[None] * (3 + len(context.schedules))


@kernel
def _forward(
    number: int,
    schedule: np.ndarray,
    hidden: int,
    keep_cells: bool,
    to_gates: np.ndarray,
    terms: np.ndarray,
    all_inputs: np.ndarray,
    all_cells: np.ndarray,
    all_states: np.ndarray,
) -> None:
    inputs = _own(all_inputs, number, 4 * hidden)
    cells, states = _own(all_cells, number, hidden), _own(all_states, number, hidden)
    gates = aligned_zeros(schedule[:, 0].max(), 4 * hidden)
    shift = 0  # From the place of a step's states to that of its cells
    for index in range(len(schedule)):
        rows, here, source, continued, before = schedule[index]
        if len(terms):
            take_sums(gates, inputs, terms[source : source + rows])
            multiply(gates, gates, states[before : before + continued], to_gates)
        else:
            multiply(gates, inputs[source:], states[before : before + continued], to_gates)
            _copy(gates[continued:], inputs[source + continued : source + rows])
        cells_before = cells[before + shift : before + shift + continued]
        shift = 0 if keep_cells else index % 2 * len(gates) - here
        step(gates[:rows], cells_before, cells[here + shift :], states[here:])


@kernel
def _backward(
    number: int,
    schedule: np.ndarray,
    to_gates: np.ndarray,
    from_gates: np.ndarray,
    all_inputs: np.ndarray,
    all_cells: np.ndarray,
    all_states: np.ndarray,
    all_gradients: np.ndarray,
    to_all_inputs: np.ndarray,
    to_recurrences: np.ndarray,
) -> None:
    widest, hidden = schedule[:, 0].max(), to_recurrences.shape[2]
    inputs, to_inputs = (
        _own(all_inputs, number, 4 * hidden),
        _own(to_all_inputs, number, 4 * hidden),
    )
    cells, states = _own(all_cells, number, hidden), _own(all_states, number, hidden)
    gradient, to_recurrence = _own(all_gradients, number, hidden), to_recurrences[number]
    # These have a row for each state of a step's block,
    to_states, to_cells = aligned_zeros(2 * widest, hidden).reshape(2, widest, hidden)
    # these one for each of those that has a gradient, as most wide spans do not,
    active = np.empty(widest, np.int64)
    own_cells, cells_before, to_own_states, to_own_cells, zeros = aligned_zeros(
        5 * widest, hidden
    ).reshape(5, widest, hidden)
    # and these keep such rows until there are enough for a product with the weights' gradient.
    kept_gates = aligned_zeros(BLOCK_ROWS + widest, 4 * hidden)
    kept_states = aligned_zeros(BLOCK_ROWS + widest, hidden)
    taken_from = taken = kept = 0
    for index in range(len(schedule) - 1, -1, -1):
        rows, here, source, continued, before = schedule[index]
        _copy(to_states, gradient[here : here + rows])
        _copy(to_cells, zeros[:rows])
        if taken:
            # The scratch arrays are still those of the next step.
            add_to_rows(to_states[taken_from - here :], active[:taken], to_own_states)
            add_to_rows(to_cells[taken_from - here :], active[:taken], to_own_cells)

        count = taken = 0
        for row in range(rows):
            if not (_is_zero(to_states, row) and _is_zero(to_cells, row)):
                active[count] = row
                count += 1
                taken += row < continued
        if not count:
            continue
        gates, states_before = kept_gates[kept : kept + count], kept_states[kept : kept + taken]
        take_rows(gates, inputs[source:], active[:count])
        take_rows(own_cells, cells[here:], active[:count])
        take_rows(to_own_states, to_states, active[:count])
        take_rows(to_own_cells, to_cells, active[:count])
        take_rows(states_before, states[before:], active[:taken])
        take_rows(cells_before, cells[before:], active[:taken])

        multiply(gates, gates, states_before, to_gates)
        step_backward(gates, cells_before[:taken], own_cells, to_own_states, to_own_cells)
        add_to_rows(to_inputs[source:], active[:count], gates)
        multiply(to_own_states, zeros, gates[:taken], from_gates)
        if kept + taken >= BLOCK_ROWS * 3 // 4:
            filled = slice(kept + taken)
            add_outer_products(to_recurrence, kept_gates[filled], kept_states[filled], to_gates)
            kept = 0
        else:
            kept += taken
        taken_from = before
    add_outer_products(to_recurrence, kept_gates[:kept], kept_states[:kept], to_gates)


@kernel
def _own(side_by_side: np.ndarray, number: int, size: int) -> np.ndarray:
    return side_by_side[:, number * size : (number + 1) * size]


@kernel
def _copy(out: np.ndarray, source: np.ndarray) -> None:
    for row in range(len(source)):
        for k in range(0, source.shape[1], LANES):
            store(out, row, k, load(source, row, k))


@kernel
def _is_zero(matrix: np.ndarray, row: int) -> bool:
    squares = splat(0)
    for k in range(0, matrix.shape[1], LANES):
        squares += load(matrix, row, k) * load(matrix, row, k)
    return add_lanes(squares) == 0
