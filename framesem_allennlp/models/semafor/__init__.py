"""SEMAFOR (Das, Schneider, Chen and Smith, 2010). Importing this registers its three stages."""

# ruff: noqa: F401

from framesem_allennlp.models.semafor import arguments, frames, targets
from framesem_allennlp.training import adagrad
