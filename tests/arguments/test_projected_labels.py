"""The vectors of frames and roles that a parser keeps between batches."""

import numpy as np
import torch

from framesem_allennlp.annotations import Frame
from framesem_allennlp.arguments.projected_labels import projected_labels
from framesem_allennlp.encoders.label_embedder import LabelVectors
from framesem_allennlp.kernels.fixed_weights import fixed_weights

PROJECT = torch.nn.Identity()


def embed(names):
    """A frame is named by a number, which fills all its vectors."""
    frames = torch.tensor([[float(name)] for name in names])
    return LabelVectors(frames, frames[:, None].repeat(1, 2, 1), np.full(len(names), 2))


def vectors_of(*names):
    frames = [Frame(((0, 1),), name) for name in names]
    return projected_labels(embed, PROJECT, frames).roles[:, 1, 0].tolist()


def test_two_callers_may_add_frames_at_once(monkeypatch):
    join = torch.cat

    def join_while_another_adds(tensors):
        """Python may switch threads inside any call to torch."""
        monkeypatch.undo()
        joined = join(tensors)
        assert vectors_of("3") == [3]
        return joined

    with fixed_weights({}):
        assert vectors_of("1") == [1]
        monkeypatch.setattr(torch, "cat", join_while_another_adds)
        frames = [Frame(((0, 1),), "2")]

        assert projected_labels(embed, PROJECT, frames).frames.tolist() == [[2]]
        assert vectors_of("3", "2", "1") == [3, 2, 1]
