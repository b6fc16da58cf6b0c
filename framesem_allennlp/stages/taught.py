"""A sentence that a larger model has labelled, with its probabilities, for a student to learn."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from framesem_allennlp.annotations import Frame, Sentence, Span


@dataclass(frozen=True, slots=True)
class TaughtSentence(Sentence):
    """Its `frames` are all the teacher's candidates, each with its likeliest frame or "none"."""

    chances: Mapping[tuple[Span, ...], Mapping[str, float]] = field(default_factory=dict)
    """For each of those targets, the teacher's probabilities of its likeliest frames."""
    listed: tuple[Frame, ...] = ()
    """The targets and frames that the teacher gives by FrameNet's own convention."""
    states: np.ndarray | None = field(default=None, compare=False, repr=False)
    """The principal components of the teacher's states, as (tokens, size)."""
