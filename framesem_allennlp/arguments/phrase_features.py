"""The phrase-structure features of Table 1."""

import numpy as np
import torch
from allennlp.data import Vocabulary
from overrides import overrides

from framesem_allennlp.arguments.path_lstm import PathLstm
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.arguments.syntax_features import SyntaxFeatures, pack_spans
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.segment_scorer import Lookup
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.stages.embeddings import small_embedding
from framesem_allennlp.stages.sentence_field import PHRASE_LABELS
from framesem_allennlp.stages.target_rows import TargetRows
from framesem_allennlp.syntax.dependency_features import MOVES
from framesem_allennlp.syntax.interface import PhraseParser
from framesem_allennlp.syntax.phrase_features import TOP, PhrasePaths, span_nodes


@SyntaxFeatures.register("phrase")
class PhraseFeatures(SyntaxFeatures):
    """All four features follow from a span's path, and whether the span is the node at its end.

    # Parameters

    parser : Where the parses come from.
    label_size : Of the vector of a phrase type on a path.
    path_size : Of each direction of the path LSTM.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        parser: PhraseParser,
        input_size: int,
        label_size: int,
        path_size: int,
    ) -> None:
        super().__init__((TOP, *parser.labels), vocab, PHRASE_LABELS, input_size)
        self._parser = parser
        self.step = small_embedding(self.label_count * len(MOVES), label_size, deviation=1.0)
        self.path_lstm = PathLstm(label_size, path_size)

    @overrides
    def connect(self, token_size: int, hidden_size: int, max_width: int) -> None:
        self._max_width = max_width
        self.from_path = CompiledLinear(2 * self.path_lstm.hidden_size, hidden_size, bias=False)
        self.from_lca_type = small_embedding(self.label_count, hidden_size)
        # Row 0 also serves as the phrase type NULL, which fires for the same spans.
        self.from_is_phrase = small_embedding(2, hidden_size)
        self.from_phrase_type = small_embedding(self.label_count, hidden_size)

    @overrides
    def forward(self, encoding: Encoding, rows: TargetRows, layout: SpanLayout) -> list[Lookup]:
        parses = self._parser.phrases(rows.sentences[: rows.framed])
        paths = PhrasePaths()
        ids = []
        for parse, frame, length in zip(parses, rows.frames, layout.lengths, strict=False):
            nodes, is_phrase = span_nodes(parse, length, self._max_width)
            ids.append(2 * paths.add(parse, frame.target)[nodes] + is_phrase)

        before, moves, labels, lcas = zip(*paths.numbers, strict=True)
        types = self.label_ids(labels)
        steps = take(self.step.weight, types * len(MOVES) + np.array(moves))
        # Shapes: (paths, hidden_size)
        shared = self.from_path(self.path_lstm(steps, np.array(before)))
        shared = shared + take(self.from_lca_type.weight, self.label_ids(lcas))
        typed = shared + take(self.from_phrase_type.weight, types)
        # Shape: (paths, 2, hidden_size)
        table = torch.stack([shared, typed], dim=1) + self.from_is_phrase.weight
        return [Lookup(table.flatten(0, 1), pack_spans(ids, layout))]
