"""A small encoder for the joint model, which needs no download: a biLSTM over word vectors."""

from collections.abc import Sequence

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.joint_encoder import JointEncoder
from framesem_allennlp.encoders.token_embedder import TokenEmbedder
from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.stages.resources import Resources


@JointEncoder.register("recurrent")
class RecurrentEncoder(JointEncoder):
    """A token's input vector is added to its state, and is also its lower state.

    # Parameters

    token_features : The parts of a token's input vector, by any names.
    hidden_size, num_layers : Of the biLSTM, in each direction.
    dropout : On its inputs, between its layers and on its outputs.
    """

    batch_tokens = 2000

    def __init__(
        self,
        vocab: Vocabulary,
        resources: Resources,
        token_features: dict[str, Lazy[TokenFeature]],
        hidden_size: int,
        num_layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.embedder = TokenEmbedder(token_features, vocab, resources)
        self.size = 2 * hidden_size
        self.full_size = self.size + self.embedder.size
        self.lstm = BiLstm(self.embedder.size, hidden_size, num_layers, dropout)
        self.shortcut = CompiledLinear(self.embedder.size, self.size)
        self.dropout = ByteDropout(dropout)

    def forward(self, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
        vectors, mask = self.embedder(sentences)
        vectors = self.dropout(vectors)
        states = self.dropout(self.lstm(vectors, mask) + self.shortcut(vectors))
        return torch.cat([states, vectors], dim=-1)
