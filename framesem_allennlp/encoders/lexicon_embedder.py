"""Vectors of frames and roles in which rare and unseen ones borrow from their relatives."""

from collections.abc import Collection, Sequence
from typing import Optional

import numpy as np
import torch
from allennlp.common import FromParams

from framesem_allennlp.encoders.definitions import Definitions
from framesem_allennlp.encoders.label_embedder import LabelEmbedder, LabelVectors
from framesem_allennlp.encoders.label_knowledge import Label, frame_labels, lineages, role_labels
from framesem_allennlp.encoders.role_lessons import RoleLessons
from framesem_allennlp.kernels.backend import on_device
from framesem_allennlp.lexicon import Lexicon
from framesem_allennlp.stages.resources import Resources

_ANCESTOR_WEIGHT = 0.6  # For each generation
_DEFINITION_WEIGHT = 0.3  # As large as the learned vectors of names are at the start


class LexiconEmbedder(torch.nn.Module, FromParams):
    """Adds to `LabelEmbedder`'s vectors, side by side, what the lexicon knows of each label.

    # Parameters

    frame_size, role_size : Of the learned vectors of a frame, and of a role's name.
    lineage_size : Of the learned vector that a frame, or a frame's role, passes to its descendants.
    relations : The types of relation along which it is passed.
    definitions : The fixed vectors of names and definitions, if any.
    """

    def __init__(
        self,
        resources: Resources,
        frame_size: int,
        role_size: int,
        lineage_size: int,
        relations: Optional[list[str]] = None,
        definitions: Optional[Definitions] = None,
    ) -> None:
        super().__init__()
        lexicon = resources.lexicon
        frames, roles = frame_labels(lexicon), role_labels(lexicon)
        fixed = torch.zeros(len(frames) + len(roles), 0)
        if definitions is not None:
            fixed = definitions.vectors(resources) * _DEFINITION_WEIGHT
        self.learned = LabelEmbedder(lexicon, frame_size, role_size)
        self.known = _Knowledge(lexicon, frames + roles, relations or (), lineage_size, fixed)
        self.frame_size = frame_size + self.known.size
        self.role_size = role_size + self.known.size

        self.lessons = RoleLessons(resources, self.frame_size, self.role_size)

        self._frame_numbers = {name: number for number, name in enumerate(lexicon.frames)}
        counts = [len(frame.roles) for frame in lexicon.frames.values()]
        self._first_roles = len(frames) + np.cumsum([0, *counts])

    def all_frames(self) -> torch.Tensor:
        """(frames, frame_size), in the lexicon's order."""
        known = self.known(np.arange(len(self._frame_numbers)))
        return torch.cat([self.learned.frames.weight[1:], known], dim=-1)

    def forward(self, frames: Sequence[str]) -> LabelVectors:
        frame_vectors, role_vectors, counts = self.learned(frames)
        numbers = np.array([self._frame_numbers[frame] for frame in frames])
        # Shape: (rows, labels). NULL and the padding take what is known of the frame itself.
        labels = np.arange(counts.max())
        is_role = (labels > 0) & (labels < counts[:, None])
        known = self.known(
            np.where(is_role, self._first_roles[numbers, None] + labels - 1, numbers[:, None])
        )
        vectors = LabelVectors(
            torch.cat([frame_vectors, known[:, 0]], dim=-1),
            torch.cat([role_vectors, known], dim=-1),
            counts,
        )
        return self.lessons(frames, vectors)


class _Knowledge(torch.nn.Module):
    """For each label, the weighted sum of its lineage's vectors, and beside it its definition."""

    def __init__(
        self,
        lexicon: Lexicon,
        labels: list[Label],
        relations: Collection[str],
        size: int,
        fixed: torch.Tensor,
    ) -> None:
        super().__init__()
        self.size = size + fixed.size(1)
        self.own = torch.nn.Parameter(torch.zeros(len(labels), size))
        self.fixed: torch.Tensor
        self.register_buffer("fixed", fixed, persistent=False)
        found = lineages(lexicon, labels, relations)
        # Shapes: (labels, ancestors)
        counts = np.array(list(map(len, found)))
        is_ancestor = np.arange(counts.max()) < counts[:, None]
        self._ancestors = np.zeros(is_ancestor.shape, dtype=np.int64)
        self._weights = np.zeros(is_ancestor.shape, dtype=np.float32)
        self._ancestors[is_ancestor] = [number for lineage in found for number in lineage]
        self._weights[is_ancestor] = [_ANCESTOR_WEIGHT**x for each in found for x in each.values()]

    def forward(self, numbers: np.ndarray) -> torch.Tensor:
        """Any shape of label numbers, to that shape and `size`."""
        flat, device = numbers.ravel(), self.own.device
        inherited = torch.nn.functional.embedding_bag(
            on_device(self._ancestors[flat], device),
            self.own,
            mode="sum",
            per_sample_weights=on_device(self._weights[flat], device),
        )
        return torch.cat([inherited, self.fixed[flat]], dim=-1).view(*numbers.shape, self.size)
