"""The span biLSTM (Eq. 4).

A span's forward state is one step on from that of the span without its last token, and its
backward state one step on from that of the span without its first. So each span costs one step in
each direction, and the input projection is computed once for each token.
"""

from functools import partial

import numpy as np
import torch

from framesem_allennlp.kernels.backend import is_compiled_for
from framesem_allennlp.kernels.lstm_cell import LstmWeights, plain_packed_lstm
from framesem_allennlp.kernels.recurrence import make_schedule, run_schedules
from framesem_allennlp.kernels.rows import take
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
        # A sequence starts at every token, in each direction, and a span is one of its states.
        # Those that run past the end of their row read other tokens, and no span takes them.
        flat = tokens.flatten(0, 1)
        firsts, extents = np.arange(len(flat)), np.arange(layout.max_width)[:, None]
        counts = np.full(layout.max_width, len(flat))
        halves = []
        for weights, stride, origins in (
            (self.rightward, 1, layout.starts),
            (self.leftward, -1, layout.ends - 1),
        ):
            inputs = take(flat, (firsts + stride * extents).ravel() % len(flat))
            states = plain_packed_lstm(inputs, counts, weights)
            sequences = layout.rows * tokens.size(1) + origins
            halves.append(take(states, (layout.widths - 1) * len(flat) + sequences))
        return torch.cat(halves, dim=-1)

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
