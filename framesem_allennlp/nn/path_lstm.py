"""A biLSTM over paths through trees (the `path_lstm` of Tables 1 and 2)."""

import numpy as np
import torch

from framesem_allennlp.inference.backend import is_compiled_for
from framesem_allennlp.nn.lstm_cell import LstmWeights
from framesem_allennlp.nn.recurrence import FROM_ZERO, make_schedule, run_schedule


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
        lengths = (np.stack(chain) >= 0).sum(axis=0)
        # With the longest first, the paths that go on are a prefix of those of the last step.
        order = np.argsort(-lengths, kind="stable")
        # Shapes: (steps, paths)
        inward = np.stack(chain[:-1])[:, order]
        is_step = inward >= 0
        steps_left = np.maximum(lengths[order] - 1 - np.arange(len(inward))[:, None], 0)
        outward = np.take_along_axis(inward, steps_left, axis=0)

        counts = is_step.sum(axis=1)
        last = (counts.cumsum() - counts)[lengths - 1] + np.argsort(order)
        twin = self.compiled if is_compiled_for(nodes) else self.plain
        states = [
            _take(twin(weights, _take(nodes, paths[is_step]), counts), last)
            for weights, paths in ((self.outward, outward), (self.inward, inward))
        ]
        return torch.cat(states, dim=-1)

    def plain(self, weights: LstmWeights, inputs: torch.Tensor, counts: np.ndarray) -> torch.Tensor:
        """`inputs` and the result are packed step by step, and `counts` has each step's size."""
        states = cells = inputs.new_zeros(counts[0], self.hidden_size)
        outputs = []
        for block in weights.project(inputs).split(counts.tolist()):
            states, cells = weights.plain_step(block, states[: len(block)], cells[: len(block)])
            outputs.append(states)
        return torch.cat(outputs)

    def compiled(
        self, weights: LstmWeights, inputs: torch.Tensor, counts: np.ndarray
    ) -> torch.Tensor:
        blocks = counts.cumsum() - counts
        before = np.append(FROM_ZERO, blocks[:-1])
        schedule = make_schedule(rows=counts, states=blocks, states_before=before, inputs=blocks)
        return run_schedule(weights, inputs, schedule)


def _take(vectors: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
    return vectors.index_select(0, torch.from_numpy(rows).to(vectors.device))
