"""The vectors of the rows' frames, with their roles already through a scorer's first layer."""

from collections.abc import Callable, Sequence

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
    table = once((project, "labels"), _Table)
    names = [frame.frame or "" for frame in frames]
    if new := [name for name in dict.fromkeys(names) if name not in table.numbers]:
        vectors, roles, counts = embed(new)
        is_real = np.arange(roles.size(1)) < counts[:, None]
        table.add(new, vectors, project(take(roles.flatten(0, 1), np.flatnonzero(is_real))), counts)
    return table.rows(names)


class _Table:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._counts = np.zeros(0, dtype=np.int64)
        # Shapes: (frames, frame_size), and (the labels of each frame in turn, size)
        self._frames = self._roles = torch.empty(0)

    def add(
        self, names: list[str], frames: torch.Tensor, roles: torch.Tensor, counts: np.ndarray
    ) -> None:
        if self.numbers:
            frames, roles = torch.cat([self._frames, frames]), torch.cat([self._roles, roles])
        first = len(self._counts)
        self._frames, self._roles, self._counts = frames, roles, np.append(self._counts, counts)
        self.numbers |= {name: number for number, name in enumerate(names, start=first)}

    def rows(self, names: list[str]) -> LabelVectors:
        numbers = np.array([self.numbers[name] for name in names])
        counts = self._counts[numbers]
        # Shape: (rows, labels). The padding repeats the last label.
        labels = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        labels += (self._counts.cumsum() - self._counts)[numbers, None]
        roles = take(self._roles, labels.ravel()).view(*labels.shape, -1)
        return LabelVectors(take(self._frames, numbers), roles, counts)
