"""Targets, frames and arguments over one pass of a pretrained encoder."""

from framesem_allennlp.models.joint.model import JointModel

__all__ = ["JointModel"]
