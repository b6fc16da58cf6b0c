"""The target in context (Eq. 5 and 18)."""

import numpy as np
import torch

from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.sequence_lstm import Packing, SequenceLstm


class TargetLstm(torch.nn.Module):
    """The last state of a forward LSTM over the target and one token on each side."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = SequenceLstm(input_size, hidden_size)

    def forward(
        self, tokens: torch.Tensor, rows: np.ndarray, extents: np.ndarray, lengths: np.ndarray
    ) -> torch.Tensor:
        """(rows, tokens, input_size) to (targets, hidden_size).

        For each target: its row, its start and end (targets, 2), and its sentence's length.
        """
        first = np.maximum(extents[:, 0] - 1, 0)
        last = np.minimum(extents[:, 1], lengths - 1)
        packing = Packing.of(last - first + 1)
        places = (rows * tokens.size(1) + first)[packing.rows] + packing.steps
        states = self.lstm(take(tokens.flatten(0, 1), places), packing.counts)
        return take(states, packing.last_items())
