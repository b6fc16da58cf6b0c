"""How a token's distance from the target enters its input vector (gamma_q in section 3.1)."""

import torch
from allennlp.common import Registrable
from overrides import overrides


class TargetDistance(torch.nn.Module, Registrable):
    size: int

    def forward(self, distances: torch.Tensor, in_target: torch.Tensor) -> torch.Tensor:
        """(rows, tokens) from the target's first token, and a mask, to (rows, tokens, size)."""
        raise NotImplementedError


@TargetDistance.register("linear")
class LinearDistance(TargetDistance):
    """The number itself, as in the paper."""

    size = 1

    @overrides
    def forward(self, distances: torch.Tensor, in_target: torch.Tensor) -> torch.Tensor:
        return distances.unsqueeze(-1).float()


@TargetDistance.register("embedded")
class EmbeddedDistance(TargetDistance):
    """The signed logarithm, and a vector for each distance up to `reach` and for the target."""

    def __init__(self, size: int, reach: int = 3) -> None:
        super().__init__()
        self.size = size
        self._reach = reach
        self.embedding = torch.nn.Embedding(2 * reach + 1, size - 1)

    @overrides
    def forward(self, distances: torch.Tensor, in_target: torch.Tensor) -> torch.Tensor:
        near = distances.clamp(-self._reach, self._reach).masked_fill(in_target, 0)
        logarithm = distances.sign() * distances.abs().log1p()
        return torch.cat([logarithm.unsqueeze(-1), self.embedding(near + self._reach)], dim=-1)
