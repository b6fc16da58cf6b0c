"""What the SegRNN asks of its syntactic features (section 4)."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.data import Vocabulary

from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.kernels.segment_scorer import Lookup
from framesem_allennlp.kernels.span_layout import SpanLayout
from framesem_allennlp.stages.embeddings import UNKNOWN
from framesem_allennlp.stages.target_rows import TargetRows

logger = logging.getLogger(__name__)


class SyntaxFeatures(torch.nn.Module, Registrable):
    """Adds to the word vectors and to the span representation of Eq. 6. No span is pruned."""

    def __init__(
        self, labels: Iterable[str], vocab: Vocabulary, namespace: str, output_size: int
    ) -> None:
        """`labels` are the parser's, and `namespace` has those of the records' own parses."""
        super().__init__()
        self.output_size = output_size
        """Of the vectors that `extend_words` gives."""
        names = set(labels)
        if namespace in vocab.get_namespaces():
            names.update(vocab.get_token_to_index_vocabulary(namespace))
        self._label_ids = {name: id_ for id_, name in enumerate(sorted(names), start=UNKNOWN + 1)}
        self._has_warned = False
        self.label_count = len(self._label_ids) + UNKNOWN + 1

    def connect(self, token_size: int, hidden_size: int, max_width: int) -> None:
        """Makes the layers that need the sizes of the encoder, which is built on `output_size`."""
        raise NotImplementedError

    def extend_words(self, vectors: torch.Tensor, rows: TargetRows) -> torch.Tensor:
        """(rows, tokens, input_size) to (rows, tokens, output_size)."""
        return vectors

    def forward(self, encoding: Encoding, rows: TargetRows, layout: SpanLayout) -> list[Lookup]:
        """The features of `layout`'s spans."""
        raise NotImplementedError

    def label_ids(self, labels: Sequence[str]) -> np.ndarray:
        ids = [self._label_ids.get(label, UNKNOWN) for label in labels]
        if UNKNOWN in ids and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "A parse has the label %r, which the model was not trained with. Parses in "
                "another scheme make it less accurate. Its labels are: %s.",
                labels[ids.index(UNKNOWN)],
                " ".join(filter(None, self._label_ids)),
            )
        return np.array(ids, dtype=np.int64)


def pack_spans(by_row: Sequence[np.ndarray], layout: SpanLayout) -> np.ndarray:
    """Each row's (max_width, tokens), by width and start, to (spans,)."""
    columns = (layout.lengths.cumsum() - layout.lengths)[layout.rows] + layout.starts
    return np.concatenate(by_row, axis=1)[layout.widths - 1, columns]
