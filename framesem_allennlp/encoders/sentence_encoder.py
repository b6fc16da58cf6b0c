"""One pass over a sentence that serves all its targets (Eq. 17)."""

from collections.abc import Sequence

import torch
from allennlp.common import FromParams, Lazy
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.token_embedder import TokenEmbedder


class SentenceEncoder(torch.nn.Module, FromParams):
    """Each token's state beside its input vector, which says more of a rare word than the state.

    # Parameters

    token_encoder : Any AllenNLP sequence encoder. Its input size is filled in.
    dropout : On its inputs and outputs.
    """

    def __init__(
        self, embedder: TokenEmbedder, token_encoder: Lazy[Seq2SeqEncoder], dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.embedder = embedder
        size = embedder.size
        self.token_encoder = token_encoder.construct(input_size=size, input_dim=size)
        self.size = self.token_encoder.get_output_dim() + size
        self.dropout = InputVariationalDropout(dropout)

    def forward(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """A vector for each token, as (sentences, tokens, size)."""
        vectors, mask = self.embedder([sentence.tokens for sentence in sentences])
        vectors = self.dropout(vectors)
        return torch.cat([self.dropout(self.token_encoder(vectors, mask)), vectors], dim=-1)
