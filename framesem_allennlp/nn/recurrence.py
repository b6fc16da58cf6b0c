"""A compiled LSTM over any schedule of steps, with a hand-written backward pass.

A step advances a block of adjacent states at once. Its line of the schedule says where that block
lies, where the block before it lies, and where its inputs lie. The token, target, span and path
LSTMs differ only in their schedules.
"""

from typing import Any

import numpy as np
import torch

from framesem_allennlp.inference.backend import as_array, kernel
from framesem_allennlp.inference.lanes import LANES, aligned_zeros, load, store
from framesem_allennlp.nn.linear import tall_linear
from framesem_allennlp.nn.lstm_cell import LstmWeights, step, step_backward
from framesem_allennlp.nn.matrix_product import empty_panels, fill_panels, multiply, to_panels


def make_schedule(
    *, rows: Any, states: Any, inputs: Any, continued: Any, states_before: Any
) -> np.ndarray:
    """(steps, 5), from the size of each step's block and the first index of its three parts.

    The first `continued` rows go on from a run of the states of the step just before. The others
    start from zero. The blocks of states must tile the result. Steps of no rows are dropped.
    """
    columns = np.broadcast_arrays(rows, states, inputs, continued, states_before)
    schedule = np.stack(columns, axis=-1)
    return np.ascontiguousarray(schedule[schedule[..., 0] > 0], dtype=np.int64)


def run_schedules(inputs: torch.Tensor, schedules: dict[LstmWeights, np.ndarray]) -> torch.Tensor:
    """(inputs, input_size) to (states, LSTMs x hidden): the states of each, side by side."""
    weights, biases = (
        torch.cat([getattr(x, name) for x in schedules]) for name in ("input", "bias")
    )
    recurrences = torch.stack([each.recurrence for each in schedules])
    return _Recurrence.apply(tall_linear(inputs, weights, biases), recurrences, *schedules.values())


class _Recurrence(torch.autograd.Function):
    """The backward pass computes the gates again, which is quicker than to fetch them."""

    @staticmethod
    def forward(
        context: Any, projected: torch.Tensor, recurrences: torch.Tensor, *schedules: np.ndarray
    ) -> torch.Tensor:
        shape = schedules[0][:, 0].sum(), len(schedules) * recurrences.size(2)
        states, cells = projected.new_empty(shape), projected.new_empty(shape)
        arrays = [as_array(x) for x in (projected, recurrences, cells, states)]
        for number, schedule in enumerate(schedules):
            _forward(number, schedule, *arrays)
        context.schedules = schedules
        context.save_for_backward(projected, recurrences, cells, states)
        return states

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        saved = context.saved_tensors
        gradients = [each.new_zeros(each.shape) for each in saved[:2]]
        arrays = [as_array(x) for x in (*saved, gradient, *gradients)]
        for number, schedule in enumerate(context.schedules):
            _backward(number, schedule, *arrays)
        return *gradients, *[None] * len(context.schedules)


@kernel
def _forward(
    number: int,
    schedule: np.ndarray,
    all_inputs: np.ndarray,
    recurrences: np.ndarray,
    all_cells: np.ndarray,
    all_states: np.ndarray,
) -> None:
    hidden = recurrences.shape[2]
    inputs = _own(all_inputs, number, 4 * hidden)
    cells, states = _own(all_cells, number, hidden), _own(all_states, number, hidden)
    to_gates = to_panels(recurrences[number].T.copy())
    gates = aligned_zeros(schedule[:, 0].max(), 4 * hidden)
    for index in range(len(schedule)):
        rows, here, source, continued, before = schedule[index]
        earlier = slice(before, before + continued)
        _fill_gates(gates, inputs[source : source + rows], states[earlier], to_gates)
        step(gates[:rows], cells[earlier], cells[here:], states[here:])


@kernel
def _backward(
    number: int,
    schedule: np.ndarray,
    all_inputs: np.ndarray,
    recurrences: np.ndarray,
    all_cells: np.ndarray,
    all_states: np.ndarray,
    all_gradients: np.ndarray,
    to_all_inputs: np.ndarray,
    to_recurrences: np.ndarray,
) -> None:
    widest, hidden = schedule[:, 0].max(), recurrences.shape[2]
    inputs, to_inputs = (
        _own(all_inputs, number, 4 * hidden),
        _own(to_all_inputs, number, 4 * hidden),
    )
    cells, states = _own(all_cells, number, hidden), _own(all_states, number, hidden)
    gradient = _own(all_gradients, number, hidden)
    to_gates, from_gates = to_panels(recurrences[number].T.copy()), to_panels(recurrences[number])
    gates, states_before = aligned_zeros(widest, 4 * hidden), empty_panels(widest, hidden)
    to_states, to_cells = aligned_zeros(widest, hidden), aligned_zeros(widest, hidden)
    to_later_cells, zeros = aligned_zeros(widest, hidden), aligned_zeros(widest, hidden)
    # The run of this step's states that the next step took. `gates` has that step's gradient.
    taken_from, taken = 0, 0
    for index in range(len(schedule) - 1, -1, -1):
        rows, here, source, continued, before = schedule[index]
        _copy(to_states, gradient[here : here + rows])
        _copy(to_cells, zeros[:rows])
        if taken:
            first = taken_from - here
            multiply(to_states[first:], to_states[first:], gates[:taken], from_gates)
            _copy(to_cells[first:], to_later_cells[:taken])

        earlier = slice(before, before + continued)
        _fill_gates(gates, inputs[source : source + rows], states[earlier], to_gates)
        step_backward(gates[:rows], cells[earlier], cells[here:], to_states, to_cells)
        _add(to_inputs[source:], gates[:rows])
        if continued:
            fill_panels(states_before, states[earlier])
            to_recurrence = to_recurrences[number]
            multiply(to_recurrence, to_recurrence, gates[:continued].T, states_before)
        to_cells, to_later_cells = to_later_cells, to_cells
        taken_from, taken = before, continued


@kernel
def _own(side_by_side: np.ndarray, number: int, size: int) -> np.ndarray:
    return side_by_side[:, number * size : (number + 1) * size]


@kernel
def _fill_gates(
    gates: np.ndarray, inputs: np.ndarray, states_before: np.ndarray, recurrence: np.ndarray
) -> None:
    multiply(gates, inputs, states_before, recurrence)
    _copy(gates[len(states_before) :], inputs[len(states_before) :])


@kernel
def _copy(out: np.ndarray, source: np.ndarray) -> None:
    for row in range(len(source)):
        for k in range(0, source.shape[1], LANES):
            store(out, row, k, load(source, row, k))


@kernel
def _add(out: np.ndarray, source: np.ndarray) -> None:
    for row in range(len(source)):
        for k in range(0, source.shape[1], LANES):
            store(out, row, k, load(out, row, k) + load(source, row, k))
