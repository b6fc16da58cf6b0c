"""Tells, in context, the verbs, nouns and adjectives from names, particles and all other words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from framesem_allennlp.annotations import Sentence
from framesem_allennlp.encoders.dropout import ByteDropout
from framesem_allennlp.encoders.standardizer import Standardizer
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.lexical.open_units import AUXILIARY_FORMS, UNKNOWN_TAG

NAME, PARTICLE, VERB, NOUN, ADJECTIVE, OTHER = CLASSES = ("NNP", "RP", "VB", "NN", "JJ", "X")
"""A Penn tag belongs to the first class that it starts with."""

_UNTAUGHT = -100


class WordClassifier(torch.nn.Module):
    def __init__(self, input_size: int, dropout: float) -> None:
        super().__init__()
        self.standardize = Standardizer(input_size)
        self.dropout = ByteDropout(dropout)
        self.output = torch.nn.Linear(input_size, len(CLASSES))
        torch.nn.init.zeros_(self.output.weight)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """From (tokens, input_size) to (tokens, classes)."""
        return self.output(self.dropout(self.standardize(states))) / 4


def class_loss(scores: torch.Tensor, sentences: Sequence[Sentence]) -> torch.Tensor:
    """Summed over the tokens that have a tag. `scores` has all the sentences' tokens in turn."""
    gold = [
        _class_of(token, tag)
        for sentence in sentences
        for token, tag in zip(
            sentence.tokens, sentence.tags or [UNKNOWN_TAG] * len(sentence.tokens), strict=True
        )
    ]
    return torch.nn.functional.cross_entropy(
        scores, on_device(np.array(gold), scores.device), reduction="sum"
    )


@lru_cache(maxsize=2**16)
def _class_of(token: str, tag: str) -> int:
    if tag == UNKNOWN_TAG:
        return _UNTAUGHT
    # These are mostly auxiliaries, so FrameNet's convention decides when they are targets.
    if token.lower() in AUXILIARY_FORMS and tag.startswith(VERB):
        return CLASSES.index(OTHER)
    return next((id_ for id_, name in enumerate(CLASSES) if tag.startswith(name)), len(CLASSES) - 1)
