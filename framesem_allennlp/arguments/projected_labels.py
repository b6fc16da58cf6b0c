"""The vectors of the rows' frames, with their roles already through a scorer's first layer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.annotations import Frame
from framesem_allennlp.encoders.label_embedder import LabelVectors
from framesem_allennlp.kernels.fixed_weights import once
from framesem_allennlp.kernels.rows import take


def projected_labels(
    embed: Callable[[Sequence[str]], LabelVectors],
    project: torch.nn.Module,
    frames: Sequence[Frame],
) -> LabelVectors:
    """Each frame is computed once: in a batch, or for as long as the weights are fixed."""
    latest = once((project, "labels"), lambda: [_EMPTY])
    table, names = latest[0], [frame.frame or "" for frame in frames]
    if new := [name for name in dict.fromkeys(names) if name not in table.numbers]:
        vectors, roles, counts = embed(new)
        is_real = np.arange(roles.size(1)) < counts[:, None]
        roles = project(take(roles.flatten(0, 1), np.flatnonzero(is_real)))
        table = latest[0] = table.extended(new, vectors, roles, counts)
    return table.rows(names)


class _Table(NamedTuple):
    """Never changed, since another thread may be reading or extending it."""

    numbers: dict[str, int]
    frames: torch.Tensor
    """(frames, frame_size)"""
    roles: torch.Tensor
    """(the labels of each frame in turn, size)"""
    counts: np.ndarray

    def extended(
        self, names: list[str], frames: torch.Tensor, roles: torch.Tensor, counts: np.ndarray
    ) -> "_Table":
        if self.numbers:
            frames, roles = torch.cat([self.frames, frames]), torch.cat([self.roles, roles])
        added = {name: number for number, name in enumerate(names, start=len(self.numbers))}
        return _Table(self.numbers | added, frames, roles, np.append(self.counts, counts))

    def rows(self, names: list[str]) -> LabelVectors:
        numbers = np.array([self.numbers[name] for name in names])
        counts = self.counts[numbers]
        # Shape: (rows, labels). The padding repeats the last label.
        labels = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        labels += (self.counts.cumsum() - self.counts)[numbers, None]
        roles = take(self.roles, labels.ravel()).view(*labels.shape, -1)
        return LabelVectors(take(self.frames, numbers), roles, counts)


_EMPTY = _Table({}, torch.empty(0), torch.empty(0), np.zeros(0, dtype=np.int64))
