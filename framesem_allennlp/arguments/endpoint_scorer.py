"""Segment scores from a pretrained encoder's tokens, with only a light layer for each target."""

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.encoders.label_embedder import LabelVectors
from framesem_allennlp.kernels.endpoint_scores import SpanParts, score_endpoints
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.sequence_lstm import Packing
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.target_rows import TargetRows

_FARTHEST = 16  # Distances to the target beyond this share a vector.


class EndpointScorer(torch.nn.Module, FromParams):
    """A biLSTM reads the tokens with the frame and the target added. A span is its two ends.

    # Parameters

    lstm_size : Of each direction. The tokens are projected to twice this.
    num_layers : Of the biLSTM.
    span_size : Of a span's vector, whose dot product with a role's is the segment's score.
    max_width : The widest span.
    dropout : On the inputs and outputs of the biLSTM.
    """

    def __init__(
        self,
        input_size: int,
        frame_size: int,
        role_size: int,
        lstm_size: int,
        span_size: int,
        max_width: int,
        num_layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.token_size = size = 2 * lstm_size
        self.span_size = span_size
        self.max_width = max_width
        self.from_token = CompiledLinear(input_size, size)
        self.from_target = CompiledLinear(input_size, size, bias=False)
        self.from_frame = CompiledLinear(frame_size, size, bias=False)
        self.positions = small_embedding(2 * _FARTHEST + 2, size, deviation=0.3)
        self.lstm = BiLstm(size, lstm_size, num_layers, dropout)
        self.dropout = torch.nn.Dropout(dropout)
        self.from_start = CompiledLinear(size, span_size)
        self.from_end = CompiledLinear(size, span_size, bias=False)
        self.widths = small_embedding(max_width + 1, span_size)
        self.from_role = CompiledLinear(role_size, span_size)

    def encode(
        self, states: torch.Tensor, numbers: np.ndarray, rows: TargetRows, frames: torch.Tensor
    ) -> tuple[torch.Tensor, SpanParts, SpanLayout]:
        """Shapes: `states` (sentences, tokens, input_size); `numbers` (rows,), each row's place
        among those sentences; `frames` (rows, frame_size). The tokens come back packed.
        """
        packing, width = Packing.of(rows.lengths), states.size(1)
        # Only the tokens that are not padding are projected.
        used, words = np.unique(numbers[packing.rows] * width + packing.steps, return_inverse=True)
        # Shape: (rows, token_size)
        target = self.from_target(states[numbers, rows.extents[:, 0]]) + self.from_frame(frames)
        # Shapes: (items, token_size)
        inputs = take(self.from_token(take(states.flatten(0, 1), used)), words)
        inputs += take(target, packing.rows)
        inputs += take(self.positions.weight, _places(rows)[packing.rows, packing.steps])
        inputs = self._drop(inputs, packing)
        tokens = self._drop(inputs + self.lstm.read_packed(inputs, packing), packing)

        layout = SpanLayout(rows.lengths, self.max_width)
        items = np.zeros(len(numbers) * width, dtype=np.int64)
        items[packing.rows * width + packing.steps] = np.arange(len(tokens))
        starts, count = layout.rows * width + layout.starts, len(tokens)
        ids = items[starts], count + items[starts + layout.widths - 1], 2 * count + layout.widths
        table = torch.cat([self.from_start(tokens), self.from_end(tokens), self.widths.weight])
        return tokens, SpanParts(table, np.stack(ids, axis=-1)), layout

    def forward(self, spans: SpanParts, labels: LabelVectors, layout: SpanLayout) -> torch.Tensor:
        """phi for the rows that have a frame, whose spans `layout` gives: (spans, labels)."""
        return score_endpoints(spans, self.from_role(labels.roles), layout, labels.counts)

    def _drop(self, items: torch.Tensor, packing: Packing) -> torch.Tensor:
        """The same units at every token of a row."""
        if not (self.training and self.dropout.p):
            return items
        kept = self.dropout(items.new_ones(packing.counts[0], self.token_size))
        return items * take(kept, packing.rows)


def _places(rows: TargetRows) -> np.ndarray:
    """(rows, tokens): an id for how far each token is before or after the target.

    The target's own tokens have the last id, and those between its pieces that of distance 0.
    """
    places = np.arange(rows.lengths.max())
    before = (places - rows.extents[:, :1]).clip(-_FARTHEST, 0)
    after = (places - rows.extents[:, 1:] + 1).clip(0, _FARTHEST)
    return np.where(rows.in_target(), 2 * _FARTHEST + 1, before + after + _FARTHEST)
