"""Dropout that draws one random byte for each value. torch draws eight."""

import torch

_BYTE_VALUES = 256


class ByteDropout(torch.nn.Dropout):
    """The rate is rounded to a multiple of 1/256."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if not (self.training and inputs.is_cpu and 0 < self.p < 0.99):
            return super().forward(inputs)
        dropped = round(self.p * _BYTE_VALUES)
        # From the least int64, so that all 64 bits are random.
        words = torch.empty(inputs.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.uint8)[: inputs.numel()].view(inputs.shape)
        kept = draws.to(inputs.dtype).ge_(dropped)
        return inputs * kept.mul_(_BYTE_VALUES / (_BYTE_VALUES - dropped))
