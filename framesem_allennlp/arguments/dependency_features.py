"""The dependency features of Table 2."""

import numpy as np
import torch
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.annotations import ROOT
from framesem_allennlp.arguments.path_lstm import PathLstm
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.arguments.syntax_features import SyntaxFeatures, pack_spans
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.segment_scorer import Lookup
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.sentence_field import DEPENDENCY_LABELS
from framesem_allennlp.stages.target_rows import TargetRows
from framesem_allennlp.syntax.dependency_features import MOVES, span_heads, token_paths
from framesem_allennlp.syntax.interface import DependencyParser

_OUTSIDE_BIN_EDGES = np.array([2, 3, 4, 6])


@SyntaxFeatures.register("dependency")
class DependencyFeatures(SyntaxFeatures):
    """A span's path leads from the target's head to its own, so a row has one path a token.

    # Parameters

    parser : Where the parses come from.
    label_size : Of the vector of `head_label`.
    path_size : Of each direction of the path LSTM.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        parser: DependencyParser,
        input_size: int,
        label_size: int,
        path_size: int,
    ) -> None:
        super().__init__(parser.labels, vocab, DEPENDENCY_LABELS, 2 * input_size + label_size)
        self._parser = parser
        self.head_label = small_embedding(self.label_count, label_size, deviation=0.5)
        self.step_arc = small_embedding(self.label_count * len(MOVES), path_size, deviation=0.5)
        self.path_lstm = PathLstm(path_size, path_size)

    @overrides
    def connect(self, token_size: int, hidden_size: int, max_width: int) -> None:
        self._max_width = max_width
        path_size = self.path_lstm.hidden_size
        # A token lies on many paths, so it is made small once, before they read it.
        self.step_token = CompiledLinear(token_size, path_size, bias=False)
        self.from_path = CompiledLinear(2 * path_size, hidden_size, bias=False)
        self.from_outside = small_embedding(len(_OUTSIDE_BIN_EDGES) + 1, hidden_size)

    @overrides
    def extend_words(self, vectors: torch.Tensor, rows: TargetRows) -> torch.Tensor:
        """Adds `head_word`, which is zero for a root, and `head_label`."""
        count, longest, size = vectors.shape
        heads = np.full((count, longest), ROOT)
        labels = np.zeros((count, longest), dtype=np.int64)
        for row, parse in enumerate(self._parser.dependencies(rows.sentences)):
            heads[row, : len(parse.heads)] = parse.heads
            labels[row, : len(parse.heads)] = self.label_ids(parse.labels)
        words = torch.cat([vectors.flatten(0, 1), vectors.new_zeros(1, size)])
        heads = np.where(heads == ROOT, len(words) - 1, heads + np.arange(count)[:, None] * longest)
        added = take(words, heads.ravel()), take(self.head_label.weight, labels.ravel())
        return torch.cat([vectors, *(each.view(count, longest, -1) for each in added)], dim=-1)

    @overrides
    def forward(self, encoding: Encoding, rows: TargetRows, layout: SpanLayout) -> list[Lookup]:
        parses = self._parser.dependencies(rows.sentences[: rows.framed])
        # The tokens of all rows are numbered through, with no padding.
        offsets = layout.lengths.cumsum() - layout.lengths
        before, arcs = [], []
        for parse, frame, offset in zip(parses, rows.frames, offsets, strict=False):
            paths = token_paths(parse, frame.target)
            before.append(np.where(paths.before < 0, -1, paths.before + offset))
            arcs.append(self.label_ids(parse.labels)[paths.arcs] * len(MOVES) + paths.moves)
        is_token = np.arange(encoding.tokens.size(1)) < layout.lengths[:, None]
        tokens = take(encoding.tokens.flatten(0, 1), np.flatnonzero(is_token))
        steps = self.step_token(tokens) + take(self.step_arc.weight, np.concatenate(arcs))
        # Shape: (tokens, hidden_size)
        by_head = self.from_path(self.path_lstm(steps, np.concatenate(before)))

        spans = [span_heads(parse, self._max_width) for parse in parses]
        heads = pack_spans([each.heads for each in spans], layout) + offsets[layout.rows]
        outside = pack_spans([each.outside for each in spans], layout)
        bins = np.digitize(outside, _OUTSIDE_BIN_EDGES)
        return [Lookup(by_head, heads), Lookup(self.from_outside.weight, bins)]
