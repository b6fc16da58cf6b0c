"""The span biLSTM (Eq. 4).

A span's forward state is one step on from that of the span without its last token, and its
backward state one step on from that of the span without its first. So each span costs one step in
each direction, and the input projection is computed once for each token.
"""

from functools import partial

import numpy as np
import torch

from framesem_allennlp.kernels.backend import is_compiled_for
from framesem_allennlp.kernels.lstm_cell import LstmWeights
from framesem_allennlp.kernels.recurrence import make_schedule, run_schedules
from framesem_allennlp.kernels.span_layout import SpanLayout


class SpanLstm(torch.nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.rightward = LstmWeights(input_size, hidden_size)
        self.leftward = LstmWeights(input_size, hidden_size)

    def forward(self, tokens: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
        """(rows, tokens, input_size) to (spans, 2 x hidden_size)."""
        twin = self.compiled if is_compiled_for(tokens) else self.plain
        return twin(tokens, layout)

    def plain(self, tokens: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
        length = tokens.size(1)
        right_inputs, left_inputs = self.rightward.project(tokens), self.leftward.project(tokens)
        # States and cells. Shapes: (rows, starts, hidden_size)
        zeros = tokens.new_zeros(tokens.size(0), length + 1, self.hidden_size)
        right = left = (zeros, zeros)
        by_width = []
        for extent in range(layout.max_width):
            right = self.rightward.plain_step(right_inputs[:, extent:], *(x[:, :-1] for x in right))
            left = self.leftward.plain_step(
                left_inputs[:, : length - extent], *(x[:, 1:] for x in left)
            )
            states = torch.cat([right[0], left[0]], dim=-1)
            by_width.append(torch.nn.functional.pad(states, (0, 0, 0, extent)))
        return layout.pack(torch.stack(by_width, dim=1))

    def compiled(self, tokens: torch.Tensor, layout: SpanLayout) -> torch.Tensor:
        # One step for each row and width. Shapes broadcast to (rows, max_width).
        extent = np.arange(layout.max_width)
        first_token = np.arange(len(tokens))[:, None] * tokens.size(1)
        narrower = np.roll(layout.blocks, 1, axis=1)
        rows = layout.lengths[:, None] - extent
        schedule = partial(
            make_schedule, rows=rows, states=layout.blocks, continued=rows * (extent > 0)
        )
        schedules = {
            self.rightward: schedule(states_before=narrower, inputs=first_token + extent),
            self.leftward: schedule(states_before=narrower + 1, inputs=first_token),
        }
        return run_schedules(tokens.flatten(0, 1), schedules)
