"""What `framesem adapt` adds to the vectors by which a taught frame's arguments are found."""

from collections.abc import Sequence

import torch

from framesem_allennlp.encoders.label_embedder import LabelVectors
from framesem_allennlp.stages.resources import Resources


class RoleLessons(torch.nn.Module):
    """Each taught frame has its own, so the arguments of all other frames stay as they were."""

    def __init__(self, resources: Resources, frame_size: int, role_size: int) -> None:
        super().__init__()
        # The id 0 is for every frame that was not taught, and its vectors stay zero.
        self.ids = {x.frame: id_ for id_, x in enumerate(resources.lessons.on_arguments, start=1)}
        if self.ids:
            labels = 1 + max(len(frame.roles) for frame in resources.lexicon.frames.values())
            self.frames = torch.nn.Parameter(torch.zeros(1 + len(self.ids), frame_size))
            self.roles = torch.nn.Parameter(torch.zeros(1 + len(self.ids), labels, role_size))

    def forward(self, frames: Sequence[str], vectors: LabelVectors) -> LabelVectors:
        if self.ids.keys().isdisjoint(frames):
            return vectors
        ids = [self.ids.get(frame, 0) for frame in frames]
        return vectors._replace(
            frames=vectors.frames + self.frames[ids],
            roles=vectors.roles + self.roles[ids, : vectors.roles.size(1)],
        )
