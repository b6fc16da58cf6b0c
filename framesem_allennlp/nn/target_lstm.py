"""The target in context (Eq. 5 and 18)."""

import numpy as np
import torch

from framesem_allennlp.nn.sequence_lstm import SequenceLstm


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
        # Shape: (steps, targets). A target that has ended repeats its last token, unread.
        window = np.minimum(first + np.arange((last - first).max() + 1)[:, None], last)
        flat_window = torch.from_numpy((rows * tokens.size(1) + window).ravel()).to(tokens.device)
        inputs = tokens.flatten(0, 1).index_select(0, flat_window).view(*window.shape, -1)
        return self.lstm(inputs)[last - first, np.arange(len(rows))]
