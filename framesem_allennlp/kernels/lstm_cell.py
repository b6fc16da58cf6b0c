"""An LSTM's weights, and its step in plain torch. `lstm_step` has the compiled twin."""

import torch


class LstmWeights(torch.nn.Module):
    """The parameters of one direction of one LSTM layer."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input = torch.nn.Parameter(torch.empty(4 * hidden_size, input_size))
        self.recurrence = torch.nn.Parameter(torch.empty(4 * hidden_size, hidden_size))
        self.bias = torch.nn.Parameter(torch.empty(4 * hidden_size))
        for parameter in self.parameters():
            torch.nn.init.uniform_(parameter, -(hidden_size**-0.5), hidden_size**-0.5)

    def project(self, inputs: torch.Tensor) -> torch.Tensor:
        """(..., input_size) to (..., 4 x hidden), for `plain_step`."""
        return torch.nn.functional.linear(inputs, self.input, self.bias)

    def plain_step(
        self, projected: torch.Tensor, states: torch.Tensor, cells: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The next states and cells."""
        entry, forget, candidate, output = (projected + states @ self.recurrence.T).chunk(4, -1)
        cells = forget.sigmoid() * cells + entry.sigmoid() * candidate.tanh()
        return output.sigmoid() * cells.tanh(), cells
