"""A loss that has a small encoder's states predict those of its teacher (Romero et al. 2015)."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.shared_pass import SharedPass
from framesem_allennlp.kernels.linear import CompiledLinear
from framesem_allennlp.stages.taught import TaughtSentence


class Imitation(torch.nn.Module, FromParams):
    """A label teaches a few bits of some tokens, and a state teaches far more of every token.

    # Parameters

    size : Of the teacher's states, as they are stored.
    weight : Of the mean squared error.
    """

    def __init__(self, encoder: SharedPass, size: int, weight: float = 1.0) -> None:
        super().__init__()
        self._encoder, self._weight = encoder, weight
        self.to_teacher = CompiledLinear(encoder.full_size, size)

    def losses(self, sentences: Sequence[Sentence]) -> list[torch.Tensor]:
        """One loss, or none if no sentence has a teacher's states."""
        taught = [x for x in sentences if isinstance(x, TaughtSentence) and x.states is not None]
        if not taught:
            return []
        # Shapes: (tokens, size)
        guesses = self.to_teacher(self._encoder.at_every_token(taught))
        states = torch.from_numpy(np.concatenate([x.states for x in taught])).to(guesses)
        return [self._weight * torch.nn.functional.mse_loss(guesses, states)]
