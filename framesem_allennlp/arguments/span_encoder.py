"""The span representations that the SegRNN and its scaffold share (section 3.1)."""

from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams, Lazy
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from framesem_allennlp.arguments.target_distance import TargetDistance
from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.kernels.span_lstm import SpanLstm
from framesem_allennlp.stages.target_rows import TargetRows


class Encoding(NamedTuple):
    tokens: torch.Tensor
    """h^tok. (rows, tokens, token_size)"""
    spans: torch.Tensor
    """h^span. (spans, span_size)"""
    layout: SpanLayout


class SpanEncoder(torch.nn.Module, FromParams):
    """
    # Parameters

    distance : How the distance to the target is given.
    token_encoder : Any AllenNLP sequence encoder. Its input size is filled in.
    hidden_size : Of each direction of the span LSTM.
    max_width : The widest span, b.
    dropout : On the inputs and outputs of the token encoder.
    """

    def __init__(
        self,
        input_size: int,
        distance: TargetDistance,
        token_encoder: Lazy[Seq2SeqEncoder],
        hidden_size: int,
        max_width: int = 20,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.distance = distance
        input_size += distance.size
        self.token_encoder = token_encoder.construct(input_size=input_size, input_dim=input_size)
        self.token_size = self.token_encoder.get_output_dim()
        self.span_lstm = SpanLstm(self.token_size, hidden_size)
        self.span_size = 2 * hidden_size
        self.max_width = max_width
        self.dropout = InputVariationalDropout(dropout)

    def forward(
        self, vectors: torch.Tensor, rows: TargetRows, numbers: np.ndarray | None = None
    ) -> Encoding:
        """`vectors` has the shape (rows, tokens, input_size).

        Or it has a row for each sentence, and `numbers` (rows,) says whose sentence is which.
        """
        steps = np.arange(rows.lengths.max())
        distances, in_target, mask = (
            on_device(x, vectors.device)
            for x in (steps - rows.extents[:, :1], rows.in_target(), steps < rows.lengths[:, None])
        )
        position = self.distance(distances, in_target)
        if numbers is None:
            tokens = self._read(vectors, position, mask)
        else:
            # Shape: (rows, tokens). The padding repeats the last token.
            places = np.minimum(steps, rows.lengths[:, None] - 1)
            places += (numbers * vectors.size(1) + rows.offsets)[:, None]
            tokens = self._read_shared(vectors.flatten(0, 1), places, position, mask)
        tokens = self.dropout(tokens) if self.training else tokens
        layout = SpanLayout(rows.lengths, self.max_width)
        return Encoding(tokens, self.span_lstm(tokens, layout), layout)

    def _read(
        self, vectors: torch.Tensor, position: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return self.token_encoder(torch.cat([self.dropout(vectors), position], dim=-1), mask)

    def _read_shared(
        self, words: torch.Tensor, places: np.ndarray, position: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        # In training, dropout makes each row's copy of its sentence differ.
        if isinstance(self.token_encoder, BiLstm) and not self.training:
            return self.token_encoder.read_repeated(words, places, position, mask)
        return self._read(words[places], position, mask)
