"""Keeps what a parser computes from its model's weights, for as long as those stay the same."""

from collections.abc import Hashable, Iterable
from typing import Any

import torch

_LARGEST_BIAS = 4096


class WeightCache:
    """The dict for `fixed_weights`, for weights that may be trained or moved between its uses."""

    def __init__(self, weights: Iterable[torch.Tensor]) -> None:
        # Training moves every bias. torch's own count of changes misses a fused optimizer's.
        self._biases = [x for x in weights if x.dim() == 1 and len(x) <= _LARGEST_BIAS]
        self._seen = torch.empty(0)
        self._kept: dict[Hashable, Any] = {}

    @torch.no_grad()
    def current(self) -> dict[Hashable, Any]:
        now = torch.cat(self._biases) if self._biases else self._seen
        if now.device != self._seen.device or not now.equal(self._seen):
            self._kept, self._seen = {}, now
        return self._kept
