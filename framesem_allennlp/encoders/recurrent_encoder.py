"""A small encoder for the joint model, which needs no download: a biLSTM over word vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from framesem_allennlp.encoders.bilstm import BiLstm
from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.joint_encoder import JointEncoder
from framesem_allennlp.encoders.token_embedder import TokenEmbedder
from framesem_allennlp.encoders.token_features import TokenFeature
from framesem_allennlp.kernels.linear import CompiledLinear, SummedRows
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.sequence_lstm import Packing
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
        if not self.training:
            return self._without_dropout(sentences)
        vectors, mask = self.embedder(sentences)
        vectors = self.dropout(vectors)
        states = self.dropout(self.lstm(vectors, mask) + self.shortcut(vectors))
        return torch.cat([states, vectors], dim=-1)

    def _without_dropout(self, sentences: Sequence[tuple[str, ...]]) -> torch.Tensor:
        """A word then has one vector, which is multiplied once however often it occurs."""
        vectors, kinds = self.embedder.distinct(sentences)
        packing = Packing.of(np.array([len(tokens) for tokens in sentences]))
        inputs = SummedRows(vectors, kinds[packing.rows, packing.steps, None])
        items = np.zeros_like(kinds)
        items[packing.rows, packing.steps] = np.arange(len(packing.rows))
        states = take(torch.cat([self.shortcut(vectors), vectors], dim=-1), kinds.ravel())
        states[:, : self.size] += take(self.lstm.read_packed(inputs, packing), items.ravel())
        return states.view(*kinds.shape, -1)
