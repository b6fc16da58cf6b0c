"""The vectors of frames and of their roles: v_f and v_y in section 3.2."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.features.hierarchy import Hierarchy
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.nn.embeddings import small_embedding

_LINEAGE = 5
_NONE, _NULL, _CORE = range(3)


class Labels(NamedTuple):
    frames: torch.Tensor
    """(rows, frame_size)"""
    roles: torch.Tensor
    """(rows, labels, role_size). Label 0 is NULL, and label i is the frame's i-th role."""
    counts: np.ndarray
    """(rows,): how many of the labels are real."""


class LabelEmbedder(torch.nn.Module):
    """A role is the sum of vectors for its name, which frames share, and for being core.

    With `relations`, a frame or role also adds the vectors of its nearest ancestors.
    """

    def __init__(
        self, lexicon: Lexicon, frame_size: int, role_size: int, relations: Sequence[str]
    ) -> None:
        super().__init__()
        entries = list(lexicon.frames.values())
        names = sorted({role.name for entry in entries for role in entry.roles})
        role_ids = {name: id_ for id_, name in enumerate(names, start=_CORE + 1)}
        self._frame_ids = {entry.name: id_ for id_, entry in enumerate(entries, start=_NONE + 1)}
        self.frames = small_embedding(1 + len(entries), frame_size)
        self.roles = small_embedding(_CORE + 1 + len(names), role_size, deviation=0.3)

        hierarchy, depth = Hierarchy(lexicon, relations), _LINEAGE if relations else 1
        # Indexed by frame id. The last dimension lists the vectors to add up.
        self._counts = np.array([0, *(1 + len(entry.roles) for entry in entries)])
        self._frame_parts = np.full((len(self._counts), depth), _NONE)
        self._role_parts = np.full((len(self._counts), self._counts.max(), 1 + depth), _NONE)
        self._role_parts[:, 0, 0] = _NULL
        for entry in entries:
            id_ = self._frame_ids[entry.name]
            parts = _ids(hierarchy.frame_lineage(entry.name), self._frame_ids)[:depth]
            self._frame_parts[id_, : len(parts)] = parts
            for label, role in enumerate(entry.roles, start=1):
                parts = _ids(hierarchy.role_lineage(entry.name, role.name), role_ids)[:depth]
                self._role_parts[id_, label, : 1 + len(parts)] = [_CORE * role.core, *parts]

    def forward(self, frames: Sequence[str]) -> Labels:
        ids = np.array([self._frame_ids[frame] for frame in frames])
        counts = self._counts[ids]
        return Labels(
            _add_up(self.frames, self._frame_parts[ids]),
            _add_up(self.roles, self._role_parts[ids, : counts.max()]),
            counts,
        )


def _ids(names: Sequence[str], ids: dict[str, int]) -> list[int]:
    # FrameNet's relations name a few roles that no frame defines.
    return [ids[name] for name in names if name in ids]


def _add_up(embedding: torch.nn.Embedding, parts: np.ndarray) -> torch.Tensor:
    bags = torch.from_numpy(parts.reshape(-1, parts.shape[-1])).to(embedding.weight.device)
    sums = torch.nn.functional.embedding_bag(bags, embedding.weight, mode="sum", padding_idx=_NONE)
    return sums.view(*parts.shape[:-1], -1)
