"""The weight vector of a log-linear model, with no list of its features.

A feature joins something observed with a label: "the span's head is a subject" with the role
Donor. Its weight is at the sum of their two hashes. Labels with consecutive hashes therefore
share a cache line, and the compiled twin never builds the (rows, features, labels) tensor.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.kernels.backend import as_array, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel

ABSENT = -1
"""Pads a row of hashes, which are never negative."""
BITS = 30
"""The width of a hash. Archives depend on it."""


class LabelHashes(NamedTuple):
    """Rows of one group have the same labels. A label may have several hashes, one a view."""

    hashes: np.ndarray
    """(groups, views, labels), as int32"""
    counts: np.ndarray
    """How many labels each group has. (groups,)"""
    groups: np.ndarray
    """The group of each row. (rows,)"""

    @classmethod
    def consecutive(cls, count: int, rows: int) -> "LabelHashes":
        """The labels 0 to `count` - 1, for every row."""
        hashes = np.arange(count, dtype=np.int32).reshape(1, 1, count)
        return cls(hashes, np.array([count]), np.zeros(rows, dtype=np.int64))

    @classmethod
    def one_each(cls, hashes: np.ndarray) -> "LabelHashes":
        """One label for each row, from the hashes (rows,)."""
        rows = np.arange(len(hashes))
        return cls(hashes.reshape(-1, 1, 1), np.ones_like(rows), rows)

    @classmethod
    def of(cls, groups: Sequence[np.ndarray], sizes: np.ndarray) -> "LabelHashes":
        """From each group's hashes (views, labels), and its number of rows."""
        counts = np.array([group.shape[1] for group in groups])
        hashes = np.zeros((len(groups), len(groups[0]), counts.max()), dtype=np.int32)
        for padded, group in zip(hashes, groups, strict=True):
            padded[:, : group.shape[1]] = group
        return cls(hashes, counts, np.repeat(np.arange(len(groups)), sizes))


class HashedWeights(torch.nn.Module):
    def __init__(self, bits: int) -> None:
        if not 1 <= bits <= BITS:
            raise FramesemError(f"`hash_bits` must be from 1 to {BITS}, not {bits}.")
        super().__init__()
        self.vector = torch.nn.Parameter(torch.zeros(2**bits))

    def forward(self, features: np.ndarray, labels: LabelHashes) -> torch.Tensor:
        """From int32 hashes (rows, features) to scores (rows, labels), 0 past a row's labels."""
        twin = _CompiledSums.apply if is_compiled_for(self.vector) else plain_sums
        return twin(self.vector, features, labels)


def plain_sums(weights: torch.Tensor, features: np.ndarray, labels: LabelHashes) -> torch.Tensor:
    def tensor(array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(weights.device, torch.long)

    # Shapes: (rows, features, views, labels)
    observed = tensor(features)[:, :, None, None]
    places = (observed + tensor(labels.hashes[labels.groups])[:, None]) % len(weights)
    sums = (weights[places] * (observed != ABSENT)).sum(dim=(1, 2))
    return sums * tensor(np.arange(sums.size(1)) < labels.counts[labels.groups, None])


class _CompiledSums(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, weights: torch.Tensor, features: np.ndarray, labels: LabelHashes
    ) -> torch.Tensor:
        sums = weights.new_zeros(len(features), labels.hashes.shape[-1])
        context.size, context.places = len(weights), (features, *labels)
        _gather(as_array(weights), as_array(sums), *context.places)
        return sums

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        of_weights = gradients[0].new_zeros(context.size)
        _scatter(as_array(of_weights), as_array(gradients[0]), *context.places)
        return of_weights, None, None


@kernel
def _gather(
    weights: np.ndarray,
    sums: np.ndarray,
    features: np.ndarray,
    hashes: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
) -> None:
    mask = len(weights) - 1
    for row, group in enumerate(groups):
        for feature in features[row]:
            if feature != ABSENT:
                for view in range(hashes.shape[1]):
                    for label in range(counts[group]):
                        sums[row, label] += weights[(feature + hashes[group, view, label]) & mask]


@kernel
def _scatter(
    weights: np.ndarray,
    sums: np.ndarray,
    features: np.ndarray,
    hashes: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
) -> None:
    mask = len(weights) - 1
    for row, group in enumerate(groups):
        for feature in features[row]:
            if feature != ABSENT:
                for view in range(hashes.shape[1]):
                    for label in range(counts[group]):
                        weights[(feature + hashes[group, view, label]) & mask] += sums[row, label]
