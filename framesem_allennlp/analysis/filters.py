"""Keeps only the frames and arguments that a user asks to see."""

from collections.abc import Collection
from dataclasses import replace

from framesem_allennlp.annotations import Failure, Record


def filtered(
    item: Record | Failure, *, frames: Collection[str] | None = None, min_score: float = 0.0
) -> Record | Failure:
    """What has no score was given, not predicted, and passes any `min_score`."""
    if isinstance(item, Failure) or not item.frames or (frames is None and not min_score):
        return item

    def passes(score: float | None) -> bool:
        return score is None or score >= min_score

    kept = tuple(
        replace(frame, arguments=tuple(each for each in frame.arguments if passes(each.score)))
        for frame in item.frames
        if (frames is None or frame.frame in frames) and passes(frame.score)
    )
    return replace(item, frames=kept)
