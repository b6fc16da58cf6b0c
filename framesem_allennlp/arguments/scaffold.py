"""The syntactic scaffold (section 5): is this span a constituent?"""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.arguments.span_encoder import Encoding
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.segment_scorer import SpanPart, score_segments
from framesem_allennlp.kernels.span_layout import SpanLayout


class Scaffold(torch.nn.Module, FromParams):
    """
    # Parameters

    weight : delta in Eq. 16.
    hidden_size : The rows of the matrix in Eq. 14.
    labels_per_corpus : Gives FrameNet and the treebanks each their own v_r. Most constituents are
        not arguments, so with the paper's one pair of vectors the two corpora pull apart.
    """

    def __init__(
        self, span_size: int, weight: float, hidden_size: int = 64, labels_per_corpus: bool = False
    ) -> None:
        super().__init__()
        self.weight = weight
        self.from_span = torch.nn.Linear(span_size, hidden_size, bias=False)
        # The matrix times v_r is a free vector for each of the two labels.
        # Shape: (corpora, 2, hidden_size)
        self.from_label = torch.nn.Parameter(
            torch.randn(1 + labels_per_corpus, 2, hidden_size) * 0.3
        )
        self.output = torch.nn.Parameter(torch.randn(hidden_size) * hidden_size**-0.5)

    def forward(self, encoding: Encoding, framed_rows: int) -> torch.Tensor:
        """The log odds psi(r = 1) - psi(r = 0) of Eq. 14, with the shape (spans,).

        The first `framed_rows` rows are FrameNet's, and the others are trees.
        """
        rows = len(encoding.layout.lengths)
        corpus = (np.arange(rows) >= framed_rows) % len(self.from_label)
        scores = score_segments(
            SpanPart(encoding.spans, self.from_span.weight),
            take(self.from_label, corpus),
            self.output,
            encoding.layout,
            np.full(rows, 2),
        )
        return scores[:, 1] - scores[:, 0]

    def loss(self, log_odds: torch.Tensor, is_constituent: torch.Tensor) -> torch.Tensor:
        """The second term of Eq. 16, summed over the rows."""
        return self.weight * torch.nn.functional.binary_cross_entropy_with_logits(
            log_odds, is_constituent.to(log_odds, non_blocking=True), reduction="sum"
        )


def constituent_mask(sentences: Sequence[Sentence], layout: SpanLayout) -> torch.Tensor:
    """r* for each span, given each row's sentence."""
    mask = np.zeros(layout.size, dtype=np.bool_)
    for row, sentence in enumerate(sentences):
        for start, end in sentence.constituents or ():
            if end - start <= layout.max_width:
                mask[layout.index(row, start, end)] = True
    return torch.from_numpy(mask)
