"""The things that the metrics count in one sentence's frames: targets, frames and arguments."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from framesem_allennlp.annotations import Frame, Span
from framesem_allennlp.lexicon import Lexicon

NON_CORE_WEIGHT = 0.5
ROLE_WITH_SEPARATE_PIECES = "Path"

Pieces = tuple[Span, ...]
"""Sorted, and never merged."""


class Item(NamedTuple):
    target: Pieces
    frame: str | None
    role: str | None
    """None for a target or a frame, whose pieces are the target's."""
    pieces: Pieces
    weight: float
    replaced: bool = False
    """Whether a later frame took this argument's target, so that it can never match."""


def as_pieces(spans: Iterable[Span]) -> Pieces:
    return tuple(sorted(spans))


def frames_by_target(frames: Sequence[Frame]) -> dict[Pieces, Frame]:
    """The last frame on each target. A target with no frame name claims no frame."""
    return {as_pieces(frame.target): frame for frame in frames if frame.frame is not None}


def frame_items(frames: Sequence[Frame]) -> list[Item]:
    return [
        Item(target, frame.frame, None, target, 1.0)
        for target, frame in frames_by_target(frames).items()
    ]


def target_items(frames: Sequence[Frame]) -> list[Item]:
    names = {as_pieces(frame.target): frame.frame for frame in frames}
    return [Item(target, name, None, target, 1.0) for target, name in names.items()]


def argument_items(frames: Sequence[Frame], lexicon: Lexicon) -> list[Item]:
    """Arguments as the official script counts them: one item for all the pieces of a role."""
    last = frames_by_target(frames)
    distinct = {(as_pieces(frame.target), frame.frame): frame for frame in frames}
    items = []
    for (target, name), frame in distinct.items():
        replaced = last.get(target) is not frame
        for role, spans in _spans_by_role(frame).items():
            weight = _weight(lexicon, name, role)
            if role == ROLE_WITH_SEPARATE_PIECES:
                fillers: list[Pieces] = [(span,) for span in dict.fromkeys(spans)]
            else:
                fillers = [as_pieces(spans)]
            items += [Item(target, name, role, pieces, weight, replaced) for pieces in fillers]
    return items


def piece_items(frames: Sequence[Frame], lexicon: Lexicon) -> list[Item]:
    """One item for each distinct piece of each argument."""
    items = (
        Item(
            as_pieces(frame.target),
            frame.frame,
            argument.role,
            (span,),
            _weight(lexicon, frame.frame, argument.role),
        )
        for frame in frames
        for argument in frame.arguments
        for span in argument.spans
    )
    return list(dict.fromkeys(items))


def _spans_by_role(frame: Frame) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for argument in frame.arguments:
        if argument.spans:
            spans.setdefault(argument.role, []).extend(argument.spans)
    return spans


def _weight(lexicon: Lexicon, frame: str | None, role: str) -> float:
    return 1.0 if frame is not None and lexicon.is_core(frame, role) else NON_CORE_WEIGHT
