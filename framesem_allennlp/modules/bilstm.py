"""The token biLSTM (Eq. 3 and 17) behind AllenNLP's encoder interface."""

import torch
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder
from overrides import overrides

from framesem_allennlp.nn.sequence_lstm import BidirectionalLstm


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
        self.dropout = InputVariationalDropout(dropout)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """(rows, tokens, input_size) to (rows, tokens, 2 x hidden_size)."""
        lengths = mask.sum(dim=1)
        first, *others = self.layers
        states = first(inputs.transpose(0, 1).contiguous(), lengths)
        for layer in others:
            # A residual connection lets a deep stack learn from a corpus this small.
            states = states + layer(self.dropout(states.transpose(0, 1)).transpose(0, 1), lengths)
        return states.transpose(0, 1).contiguous()

    @overrides
    def get_input_dim(self) -> int:
        return self._input_size

    @overrides
    def get_output_dim(self) -> int:
        return self._output_size

    @overrides
    def is_bidirectional(self) -> bool:
        return True
