"""The token biLSTM (Eq. 3 and 17) behind AllenNLP's encoder interface."""

import numpy as np
import torch
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides

from framesem_allennlp.kernels.linear import RepeatedRows, Rows
from framesem_allennlp.kernels.rows import take
from framesem_allennlp.kernels.sequence_lstm import BidirectionalLstm, Packing


@Seq2SeqEncoder.register("framesem_bilstm")
class BiLstm(Seq2SeqEncoder):
    """Runs on the compiled kernels. `dropout` applies between layers, alike at every token."""

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._input_size, self._output_size = input_size, 2 * hidden_size
        self.layers = torch.nn.ModuleList(
            BidirectionalLstm(self._output_size if depth else input_size, hidden_size)
            for depth in range(num_layers)
        )
        self.dropout = torch.nn.Dropout(dropout)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """(rows, tokens, input_size) to (rows, tokens, 2 x hidden_size)."""
        packing = Packing.of(mask.sum(dim=1).cpu().numpy())
        places = packing.rows * mask.size(1) + packing.steps
        return self._encode(take(inputs.flatten(0, 1), places), packing, *mask.shape)

    def read_repeated(
        self,
        words: torch.Tensor,
        places: np.ndarray,
        per_row: torch.Tensor,
        mask: torch.Tensor,
    ) -> torch.Tensor:
        """`forward` of `cat([words[places], per_row], dim=-1)`, quicker in prediction."""
        packing, tokens = Packing.of(mask.sum(dim=1).cpu().numpy()), mask.size(1)
        inputs = RepeatedRows(
            words,
            places[packing.rows, packing.steps],
            take(per_row.flatten(0, 1), packing.rows * tokens + packing.steps),
        )
        return self._encode(inputs, packing, *mask.shape)

    def read_packed(self, inputs: Rows, packing: Packing) -> torch.Tensor:
        """(items, input_size) to (items, 2 x hidden_size), with no padding."""
        first, *others = self.layers
        states = first(inputs, packing.counts)
        for layer in others:
            dropped = states
            if self.training and self.dropout.p:
                kept = self.dropout(states.new_ones(packing.counts[0], self._output_size))
                dropped = states * take(kept, packing.rows)
            # A residual connection lets a deep stack learn from a corpus this small.
            states = states + layer(dropped, packing.counts)
        return states

    def _encode(self, inputs: Rows, packing: Packing, rows: int, tokens: int) -> torch.Tensor:
        states = self.read_packed(inputs, packing)
        # Padding gets a copy of the first state, which nothing reads.
        items = np.zeros(rows * tokens, dtype=np.int64)
        items[packing.rows * tokens + packing.steps] = np.arange(len(states))
        return take(states, items).view(rows, tokens, -1)

    @overrides
    def get_input_dim(self) -> int:
        return self._input_size

    @overrides
    def get_output_dim(self) -> int:
        return self._output_size

    @overrides
    def is_bidirectional(self) -> bool:
        return True
