"""Lets several heads read one pass of an encoder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.joint_encoder import JointEncoder
from framesem_allennlp.kernels.rows import take

# The row of each sentence's tokens, and the states. Each thread has its own.
_held: ContextVar[tuple[dict[tuple[str, ...], int], torch.Tensor] | None] = ContextVar(
    "held", default=None
)


class SharedPass:
    """Not a module, so that the heads which hold it do not each save the encoder's weights."""

    def __init__(self, encoder: JointEncoder) -> None:
        self._encoder = encoder
        self.size, self.full_size = encoder.size, encoder.full_size

    @contextmanager
    def over(self, sentences: Sequence[Sentence]) -> Iterator[None]:
        """Encodes the sentences once, for every call within."""
        distinct = list(dict.fromkeys(sentence.tokens for sentence in sentences))
        rows = {tokens: row for row, tokens in enumerate(distinct)}
        before = _held.set((rows, self._encoder(distinct)))
        try:
            yield
        finally:
            _held.reset(before)

    def __call__(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """The last layer's vector for each token, as (sentences, tokens, size)."""
        rows, states = self._states(sentences)
        longest = max(len(sentence.tokens) for sentence in sentences)
        return take(states[:, :longest, : self.size], np.array(rows))

    def at(
        self, sentences: Sequence[Sentence], numbers: np.ndarray, places: np.ndarray
    ) -> torch.Tensor:
        """All the encoder's layers at some `places` of some sentences, as (..., full_size)."""
        rows, states = self._states(sentences)
        tokens = torch.from_numpy(np.array(rows)[numbers] * states.size(1) + places)
        return torch.nn.functional.embedding(tokens.to(states.device), states.flatten(0, 1))

    def at_every_token(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """All the sentences' tokens in turn, as (tokens, full_size)."""
        lengths = np.array([len(sentence.tokens) for sentence in sentences])
        return self.at(sentences, *np.nonzero(np.arange(lengths.max()) < lengths[:, None]))

    def _states(self, sentences: Sequence[Sentence]) -> tuple[list[int], torch.Tensor]:
        held = _held.get()
        if held is None or any(sentence.tokens not in held[0] for sentence in sentences):
            with self.over(sentences):
                return self._states(sentences)
        return [held[0][sentence.tokens] for sentence in sentences], held[1]
