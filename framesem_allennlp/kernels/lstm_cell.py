"""An LSTM's weights, and torch's own LSTM on them. `recurrence` has the compiled twin."""

import warnings

import numpy as np
import torch

# cuDNN would like all the weights in one buffer. Ours are small, so its copy costs next to nothing.
warnings.filterwarnings("ignore", "RNN module weights are not part of single", module=__name__)


class LstmWeights(torch.nn.Module):
    """The parameters of one direction of one LSTM layer."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input = torch.nn.Parameter(torch.empty(4 * hidden_size, input_size))
        self.recurrence = torch.nn.Parameter(torch.empty(4 * hidden_size, hidden_size))
        self.bias = torch.nn.Parameter(torch.empty(4 * hidden_size))
        for parameter in self.parameters():
            torch.nn.init.uniform_(parameter, -(hidden_size**-0.5), hidden_size**-0.5)


def plain_packed_lstm(
    inputs: torch.Tensor, counts: np.ndarray, *directions: LstmWeights
) -> torch.Tensor:
    """What `torch.nn.LSTM` does with a packed sequence, which on a GPU is one call of cuDNN."""
    weights = [
        weight
        for each in directions
        # torch has a second bias, for the recurrence.
        for weight in (each.input, each.recurrence, each.bias, torch.zeros_like(each.bias))
    ]
    start = weights[0].new_zeros(len(directions), counts[0], directions[0].recurrence.size(1))
    # Mixed precision stops here, since oneDNN has no LSTM in 16 bits for most processors.
    with torch.autocast(inputs.device.type, enabled=False):
        states, _, _ = torch.lstm(
            inputs.to(start.dtype),
            torch.from_numpy(counts),
            (start, start),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=len(directions) == 2,
        )
    return states
