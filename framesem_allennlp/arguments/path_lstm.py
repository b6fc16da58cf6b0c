"""A biLSTM over paths through trees (the `path_lstm` of Tables 1 and 2)."""

import numpy as np
import torch

from framesem_allennlp.kernels.lstm_cell import LstmWeights
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.sequence_lstm import Packing, packed_lstm


class PathLstm(torch.nn.Module):
    """Each node stands for the one path that ends at it, so no path is read twice."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.outward = LstmWeights(input_size, hidden_size)
        self.inward = LstmWeights(input_size, hidden_size)

    def forward(self, nodes: torch.Tensor, before: np.ndarray) -> torch.Tensor:
        """(nodes, input_size) to the last states of both directions, (nodes, 2 x hidden_size).

        `before` gives the node that precedes each on its path, or -1 where paths start.
        """
        chain = [np.arange(len(before))]
        while chain[-1].max() >= 0:
            chain.append(np.where(chain[-1] < 0, -1, before[chain[-1]]))
        # Shape: (steps, paths). Each path's nodes, from its last to its first.
        inward = np.stack(chain)
        lengths = (inward >= 0).sum(axis=0)
        packing = Packing.of(lengths)
        from_start = lengths[packing.rows] - 1 - packing.steps
        states = [
            packed_lstm(take(nodes, inward[steps, packing.rows]), packing.counts, weights)
            for weights, steps in ((self.outward, from_start), (self.inward, packing.steps))
        ]
        last = packing.last_items()
        return torch.cat([take(each, last) for each in states], dim=-1)
