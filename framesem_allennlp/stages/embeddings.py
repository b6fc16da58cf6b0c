"""Helpers for embeddings of rare things."""

import torch

UNKNOWN = 1
"""The id of whatever a table lacks. As in AllenNLP's vocabularies, 0 is padding."""


def small_embedding(count: int, size: int, *, deviation: float = 0.1) -> torch.nn.Embedding:
    """Starts near zero, so that the vector of something rare is not mostly noise."""
    embedding = torch.nn.Embedding(count, size)
    torch.nn.init.normal_(embedding.weight, std=deviation)
    return embedding


def drop_ids(ids: torch.Tensor, chance: float | torch.Tensor) -> torch.Tensor:
    """Replaces ids by UNKNOWN at random, which is how that id's vector gets trained."""
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < chance, UNKNOWN)
