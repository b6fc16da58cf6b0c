"""LSTMs over padded sequences. Padding never changes the states of real tokens."""

import numpy as np
import torch

from framesem_allennlp.inference.backend import is_compiled_for
from framesem_allennlp.nn.lstm_cell import LstmWeights
from framesem_allennlp.nn.recurrence import FROM_ZERO, make_schedule, run_schedule


class SequenceLstm(torch.nn.Module):
    """One layer, from left to right."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.weights = LstmWeights(input_size, hidden_size)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """(steps, rows, input_size) to (steps, rows, hidden_size)."""
        twin = self.compiled if is_compiled_for(inputs) else self.plain
        return twin(inputs)

    def plain(self, inputs: torch.Tensor) -> torch.Tensor:
        states = cells = inputs.new_zeros(inputs.size(1), self.hidden_size)
        outputs = []
        for projected in self.weights.project(inputs):
            states, cells = self.weights.plain_step(projected, states, cells)
            outputs.append(states)
        return torch.stack(outputs)

    def compiled(self, inputs: torch.Tensor) -> torch.Tensor:
        steps, rows, input_size = inputs.shape
        blocks = np.arange(steps) * rows
        schedule = make_schedule(
            rows=rows, states=blocks, states_before=np.append(FROM_ZERO, blocks[:-1]), inputs=blocks
        )
        states = run_schedule(self.weights, inputs.reshape(-1, input_size), schedule)
        return states.view(steps, rows, self.hidden_size)


class BidirectionalLstm(torch.nn.Module):
    """One layer. Each row is reversed within its own length, which is cheaper than packing."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward = SequenceLstm(input_size, hidden_size)
        self.leftward = SequenceLstm(input_size, hidden_size)

    def forward(self, inputs: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """(steps, rows, input_size) to (steps, rows, 2 x hidden_size)."""
        steps, rows, _ = inputs.shape
        step = torch.arange(steps, device=inputs.device).unsqueeze(-1)
        mirrored_step = torch.where(step < lengths, lengths - 1 - step, step)
        mirrored = (mirrored_step * rows + torch.arange(rows, device=inputs.device)).view(-1)

        def reverse(sequences: torch.Tensor) -> torch.Tensor:
            return sequences.flatten(0, 1).index_select(0, mirrored).view(steps, rows, -1)

        return torch.cat([self.rightward(inputs), reverse(self.leftward(reverse(inputs)))], dim=-1)
