"""LSTMs over sequences of different lengths, packed step by step with no padding."""

from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import is_compiled_for
from framesem_allennlp.kernels.linear import Rows, expand_if_needed
from framesem_allennlp.kernels.lstm_cell import LstmWeights, plain_packed_lstm
from framesem_allennlp.kernels.recurrence import make_schedule, run_schedules


class Packing(NamedTuple):
    """With the longest sequence first, those that go on are a prefix of those of the last step."""

    counts: np.ndarray
    """(steps,): how many sequences reach each step."""
    rows: np.ndarray
    steps: np.ndarray
    """(items,): the sequence and the step of each packed item."""

    @classmethod
    def of(cls, lengths: np.ndarray) -> "Packing":
        order = np.argsort(-lengths, kind="stable")
        steps, ranks = np.nonzero(np.arange(lengths.max())[:, None] < lengths[order])
        return cls(np.bincount(steps), order[ranks], steps)

    def last_items(self) -> np.ndarray:
        """Where the last item of each sequence is packed, as (sequences,)."""
        last = np.zeros(self.counts[0], dtype=np.int64)
        np.maximum.at(last, self.rows, np.arange(len(self.rows)))
        return last


def packed_lstm(inputs: Rows, counts: np.ndarray, *directions: LstmWeights) -> torch.Tensor:
    """(items, input_size) to (items, directions x hidden). A second direction reads backwards."""
    inputs = expand_if_needed(inputs)
    if not isinstance(inputs, torch.Tensor) or is_compiled_for(inputs):
        return compiled_packed_lstm(inputs, counts, *directions)
    return plain_packed_lstm(inputs, counts, *directions)


def compiled_packed_lstm(
    inputs: Rows, counts: np.ndarray, *directions: LstmWeights
) -> torch.Tensor:
    schedules = {}
    for weights, stride in zip(directions, (1, -1), strict=False):
        rows, blocks = counts[::stride], (counts.cumsum() - counts)[::stride]
        schedules[weights] = make_schedule(
            rows=rows,
            states=blocks,
            inputs=blocks,
            continued=np.minimum(rows, np.append(0, rows[:-1])),
            states_before=np.append(0, blocks[:-1]),
        )
    return run_schedules(inputs, schedules)


class SequenceLstm(torch.nn.Module):
    """One layer, from left to right."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.weights = LstmWeights(input_size, hidden_size)

    def forward(self, inputs: torch.Tensor, counts: np.ndarray) -> torch.Tensor:
        """(items, input_size) to (items, hidden_size)."""
        return packed_lstm(inputs, counts, self.weights)


class BidirectionalLstm(torch.nn.Module):
    """One layer."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = SequenceLstm(input_size, hidden_size)
        self.leftward = SequenceLstm(input_size, hidden_size)

    def forward(self, inputs: Rows, counts: np.ndarray) -> torch.Tensor:
        """(items, input_size) to (items, 2 x hidden_size)."""
        return packed_lstm(inputs, counts, self.rightward.weights, self.leftward.weights)
