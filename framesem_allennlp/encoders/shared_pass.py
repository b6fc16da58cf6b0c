"""Lets several heads read one pass of an encoder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.pretrained_encoder import PretrainedEncoder

# The row of each sentence's tokens, and the states. Each thread has its own.
_held: ContextVar[tuple[dict[tuple[str, ...], int], torch.Tensor] | None] = ContextVar(
    "held", default=None
)


class SharedPass:
    """Not a module, so that the heads which hold it do not each save the encoder's weights."""

    def __init__(self, encoder: PretrainedEncoder) -> None:
        self._encoder = encoder
        self.size = encoder.size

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
        """A vector for each token, as (sentences, tokens, size)."""
        held = _held.get()
        if held is None or any(sentence.tokens not in held[0] for sentence in sentences):
            with self.over(sentences):
                return self(sentences)
        rows, states = held
        longest = max(len(sentence.tokens) for sentence in sentences)
        return states[[rows[sentence.tokens] for sentence in sentences], :longest]
