"""Segment scores from a pretrained encoder's tokens, with only a light layer for each target."""

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.encoders.label_embedder import LabelVectors
from framesem_allennlp.kernels.endpoint_scores import SpanParts, score_endpoints
from framesem_allennlp.kernels.fixed_weights import once
from framesem_allennlp.kernels.linear import CompiledLinear, SummedRows, compiled_linear
from framesem_allennlp.kernels.rows import sum_rows, take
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
        among those sentences; `frames` (rows, frame_size). The tokens come back row by row.
        """
        packing, offsets = Packing.of(rows.lengths), numbers * states.size(1) + rows.offsets
        # Only the tokens that some row reads are projected.
        is_used = np.zeros(states.size(0) * states.size(1), dtype=np.bool_)
        is_used[places := offsets[packing.rows] + packing.steps] = True
        words = self.from_token(take(states.flatten(0, 1), np.flatnonzero(is_used)))
        # Shape: (rows, token_size)
        targets = self.from_target(take(states.flatten(0, 1), offsets + rows.extents[:, 0]))
        table = torch.cat([words, targets + self.from_frame(frames), self.positions.weight])
        terms = (
            (is_used.cumsum() - 1)[places],
            len(words) + packing.rows,
            len(words) + len(targets) + _places(rows)[packing.rows, packing.steps],
        )
        tokens = self._read(SummedRows(table, np.stack(terms, axis=-1)), packing)

        layout = SpanLayout(rows.lengths, self.max_width)
        parts = compiled_linear(tokens, *once((self, "ends"), self._for_both_ends))
        table = torch.cat([parts.view(-1, self.span_size), self.widths.weight])
        return tokens, SpanParts(table, layout), layout

    def forward(self, spans: SpanParts, labels: LabelVectors, layout: SpanLayout) -> torch.Tensor:
        """phi for the rows that have a frame, whose spans `layout` gives: (spans, labels).

        The roles have been through `from_role`.
        """
        return score_endpoints(spans, labels.roles, layout, labels.counts)

    def _read(self, inputs: SummedRows, packing: Packing) -> torch.Tensor:
        """From packed items to (items, token_size), row by row."""
        # Shape: (items,). Where each token of each row is packed.
        lengths = np.bincount(packing.rows)
        items = np.empty_like(packing.rows)
        items[(lengths.cumsum() - lengths)[packing.rows] + packing.steps] = np.arange(len(items))
        if self.training and self.dropout.p:
            dropped = self._drop(sum_rows(*inputs), packing)
            return take(
                self._drop(dropped + self.lstm.read_packed(dropped, packing), packing), items
            )
        tokens = take(self.lstm.read_packed(inputs, packing), items)
        return tokens.add_(sum_rows(inputs.table, inputs.ids[items]))

    def _for_both_ends(self) -> tuple[torch.Tensor, torch.Tensor]:
        weight = torch.cat([self.from_start.weight, self.from_end.weight])
        return weight, torch.nn.functional.pad(self.from_start.bias, (0, self.span_size))

    def _drop(self, items: torch.Tensor, packing: Packing) -> torch.Tensor:
        """The same units at every token of a row."""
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
