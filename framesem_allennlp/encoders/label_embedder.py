"""The vectors of frames and of their roles: v_f and v_y in section 3.2."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.embeddings import small_embedding

_NONE, _NULL, _CORE = range(3)


class LabelVectors(NamedTuple):
    frames: torch.Tensor
    """(rows, frame_size)"""
    roles: torch.Tensor
    """(rows, labels, role_size). Label 0 is NULL, and label i is the frame's i-th role."""
    counts: np.ndarray
    """(rows,): how many of the labels are real."""


class LabelEmbedder(torch.nn.Module):
    """A role is the sum of vectors for its name, which frames share, and for being core."""

    def __init__(self, lexicon: Lexicon, frame_size: int, role_size: int) -> None:
        super().__init__()
        entries = list(lexicon.frames.values())
        names = sorted({role.name for entry in entries for role in entry.roles})
        role_ids = {name: id_ for id_, name in enumerate(names, start=_CORE + 1)}
        self._frame_ids = {entry.name: id_ for id_, entry in enumerate(entries, start=_NONE + 1)}
        self.frames = small_embedding(1 + len(entries), frame_size)
        self.roles = small_embedding(_CORE + 1 + len(names), role_size, deviation=0.3)

        # Indexed by frame id. Each label has the ids of two vectors.
        self._counts = np.array([0, *(1 + len(entry.roles) for entry in entries)])
        self._role_parts = np.full((len(self._counts), self._counts.max(), 2), _NONE)
        self._role_parts[:, 0, 0] = _NULL
        labels = np.arange(self._counts.max())
        self._role_parts[(labels > 0) & (labels < self._counts[:, None])] = np.reshape(
            [(_CORE if x.core else _NONE, role_ids[x.name]) for y in entries for x in y.roles],
            (-1, 2),
        )

    def forward(self, frames: Sequence[str]) -> LabelVectors:
        ids = np.array([self._frame_ids[frame] for frame in frames])
        counts, device = self._counts[ids], self.roles.weight.device
        parts = on_device(self._role_parts[ids, : counts.max()].reshape(-1, 2), device)
        roles = torch.nn.functional.embedding_bag(
            parts, self.roles.weight, mode="sum", padding_idx=_NONE
        )
        frame_vectors = self.frames(on_device(ids, device))
        return LabelVectors(frame_vectors, roles.view(len(ids), counts.max(), -1), counts)
