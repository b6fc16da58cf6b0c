"""The score of every span for every role of its target's frame (sections 3.2 and 3.3)."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams
from allennlp.data import Vocabulary

from framesem_allennlp.arguments.projected_labels import projected_labels
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.encoders.label_embedder import LabelEmbedder
from framesem_allennlp.encoders.target_lstm import TargetLstm
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.kernels.segment_scorer import Lookup, SpanPart, score_segments
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.embeddings import UNKNOWN, drop_ids, small_embedding
from framesem_allennlp.stages.sentence_field import LEXICAL_UNITS
from framesem_allennlp.stages.target_rows import TargetRows

_WIDTH_BIN_EDGES = np.array([2, 3, 4, 5, 6, 8, 11, 16])
_BEFORE, _AFTER, _WITHIN, _OVERLAPPING = _POSITIONS = range(4)


class RoleScorer(torch.nn.Module, FromParams):
    """Label 0 is NULL, and label i is the frame's i-th role.

    # Parameters

    frame_size, unit_size, role_size : The sizes of v_f, v_l and v_y.
    target_size : The size of v_t.
    hidden_size : The rows of W_1.
    unit_dropout : The chance that a lexical unit is unknown in training.
    dropout : On the representation of the target and frame.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        lexicon: Lexicon,
        token_size: int,
        span_size: int,
        frame_size: int,
        unit_size: int,
        role_size: int,
        target_size: int,
        hidden_size: int,
        unit_dropout: float = 0.0,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._unit_ids = vocab.get_token_to_index_vocabulary(LEXICAL_UNITS)
        self._unit_dropout = unit_dropout
        self.hidden_size = hidden_size

        self.labels = LabelEmbedder(lexicon, frame_size, role_size)
        self.units = small_embedding(len(self._unit_ids), unit_size)
        self.target_lstm = TargetLstm(token_size, target_size)
        self.dropout = torch.nn.Dropout(dropout)
        # The blocks of W_1. A block times a one-hot feature is an embedding.
        self.from_span = torch.nn.Linear(span_size, hidden_size, bias=False)
        self.from_width = small_embedding(len(_WIDTH_BIN_EDGES) + 1, hidden_size)
        self.from_position = small_embedding(len(_POSITIONS), hidden_size)
        self.from_role = CompiledLinear(role_size, hidden_size, bias=False)
        self.from_target = CompiledLinear(frame_size + unit_size + target_size, hidden_size)
        self.output = torch.nn.Parameter(torch.randn(hidden_size) * hidden_size**-0.5)

    def forward(
        self,
        encoding: Encoding,
        rows: TargetRows,
        layout: SpanLayout,
        syntax: Sequence[Lookup] = (),
    ) -> torch.Tensor:
        """Eq. 7 for the rows that have a frame, whose spans `layout` gives: (spans, labels)."""
        device, count = encoding.spans.device, rows.framed
        frames = rows.frames[:count]
        units = [self._unit_ids.get(frame.lexical_unit or "", UNKNOWN) for frame in frames]
        unit_ids = on_device(np.array(units), device)
        if self.training:
            unit_ids = drop_ids(unit_ids, self._unit_dropout)
        in_context = self.target_lstm(
            encoding.tokens, np.arange(count), rows.extents[:count], rows.lengths[:count]
        )
        frame_vectors, roles, label_counts = projected_labels(self.labels, self.from_role, frames)
        # v_{f,l,t}. Shape: (rows, frame_size + unit_size + target_size)
        target = torch.cat([frame_vectors, self.units(unit_ids), in_context], dim=-1)
        # Shape: (rows, labels, hidden_size)
        labels = roles + self.from_target(self.dropout(target)).unsqueeze(1)

        # Shape: (width bins x positions, hidden_size)
        features = (self.from_width.weight.unsqueeze(1) + self.from_position.weight).flatten(0, 1)
        lookups = [Lookup(features, _width_and_position(layout, rows.extents[:count])), *syntax]
        spans = SpanPart(encoding.spans, self.from_span.weight, lookups)
        return score_segments(spans, labels, self.output, layout, label_counts)


def _width_and_position(layout: SpanLayout, extents: np.ndarray) -> np.ndarray:
    """The two features mu of Eq. 6, as one id for each span."""
    # Shapes: (rows, widths). Within one width, the starts fall into five runs by position.
    widths = np.arange(1, layout.max_width + 1)
    target_start, target_end = extents[:, :1], extents[:, 1:]
    within_until = np.maximum(target_end - widths + 1, target_start)
    edges = 0, target_start - widths + 1, target_start, within_until, target_end, layout.counts
    run_lengths = np.diff([np.clip(edge, 0, layout.counts) for edge in edges], axis=0)
    by_width = np.digitize(widths, _WIDTH_BIN_EDGES) * len(_POSITIONS)
    ids = by_width[:, None] + [_BEFORE, _OVERLAPPING, _WITHIN, _OVERLAPPING, _AFTER]
    return np.tile(ids.ravel(), len(extents)).repeat(np.moveaxis(run_lengths, 0, -1).ravel())
