"""One compiled LSTM step over a block of rows, and its derivative.

Gates are in torch's order: input, forget, candidate, output.
"""

from typing import Any

import numpy as np

from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import (
    LANES,
    at_least,
    at_most,
    load,
    splat,
    store,
    two_to_the,
)

_FLAT = 26


@kernel
def step(
    gates: np.ndarray, cells_before: np.ndarray, cells: np.ndarray, states: np.ndarray
) -> None:
    """Fills `cells` and `states` (rows, hidden) from the pre-activations (rows, 4 x hidden).

    The rows that `cells_before` lacks start from zero.
    """
    hidden = cells.shape[1]
    for row in range(len(gates)):
        for k in range(0, hidden, LANES):
            before = load(cells_before, row, k) if row < len(cells_before) else splat(0)
            forget = _decay(load(gates, row, hidden + k))
            added = _gated_tanh(load(gates, row, k), load(gates, row, 2 * hidden + k))
            store(cells, row, k, before / (1 + forget) + added)
    # In a loop of its own, so that no tanh waits for another.
    for row in range(len(gates)):
        for k in range(0, hidden, LANES):
            output = load(gates, row, 3 * hidden + k)
            store(states, row, k, _gated_tanh(output, load(cells, row, k)))


@kernel
def step_backward(
    gates: np.ndarray,
    cells_before: np.ndarray,
    cells: np.ndarray,
    to_states: np.ndarray,
    to_cells: np.ndarray,
) -> None:
    """Turns `gates` into their gradient, and `to_cells` into that of `cells_before`."""
    hidden = cells.shape[1]
    entries, forgets = gates[:, :hidden], gates[:, hidden : 2 * hidden]
    candidates, outputs = gates[:, 2 * hidden : 3 * hidden], gates[:, 3 * hidden :]
    for row in range(len(gates)):
        for k in range(0, hidden, LANES):
            output, squashed = _gate(outputs, row, k), _tanh(load(cells, row, k))
            through = load(to_states, row, k) * output
            store(outputs, row, k, through * squashed * (1 - output))
            store(to_cells, row, k, load(to_cells, row, k) + through * (1 - squashed * squashed))
    for row in range(len(gates)):
        for k in range(0, hidden, LANES):
            before = load(cells_before, row, k) if row < len(cells_before) else splat(0)
            entry, forget = _gate(entries, row, k), _gate(forgets, row, k)
            candidate, to_cell = _tanh(load(candidates, row, k)), load(to_cells, row, k)
            store(entries, row, k, to_cell * entry * candidate * (1 - entry))
            store(candidates, row, k, to_cell * entry * (1 - candidate * candidate))
            store(forgets, row, k, to_cell * forget * before * (1 - forget))
            store(to_cells, row, k, to_cell * forget)


@kernel
def _gate(gates: np.ndarray, row: int, column: int) -> Any:
    """The sigmoid."""
    return 1 / (1 + _decay(load(gates, row, column)))


@kernel
def _tanh(x: Any) -> Any:
    return 2 / (1 + _decay(2 * x)) - 1


@kernel
def _gated_tanh(gate: Any, x: Any) -> Any:
    """sigmoid(gate) tanh(x), with one division."""
    decay = _decay(2 * x)
    return (1 - decay) / ((1 + _decay(gate)) * (1 + decay))


@kernel
def _decay(x: Any) -> Any:
    """exp(-x), held where a sigmoid is flat, so that no product overflows or is subnormal."""
    return two_to_the(at_most(at_least(x * (-1 / np.log(2)), -_FLAT), _FLAT))
