"""Cuts a record into the stretches of text that are shown one at a time, with their frames."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from json import dumps

from framesem_allennlp.annotations import Failure, Frame, Record, Span, join_adjacent


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or several where a frame reaches from one into the next."""

    start: int
    end: int
    frames: tuple[Frame, ...]
    """In the order of their targets."""


def passages(record: Record) -> Iterator[Passage]:
    """At least one passage. Together they hold every frame, and all the text but outer spaces."""
    frames = sorted(record.frames or (), key=lambda frame: min(frame.target))
    extents = [_extent(frame) for frame in frames]
    starts = [0, *_uncrossed([start for start, _ in (record.sentences or ())[1:]], extents)]
    members: list[list[int]] = [[] for _ in starts]
    for index, (start, _) in enumerate(extents):
        members[bisect_right(starts, start) - 1].append(index)
    for start, end, indices in zip(starts, [*starts[1:], len(record.text)], members, strict=True):
        text = record.text[start:end]
        first = end - len(text.lstrip())
        last = first + len(text.strip())
        yield Passage(
            min([first, *(extents[index][0] for index in indices)]),
            max([last, *(extents[index][1] for index in indices)]),
            tuple(frames[index] for index in indices),
        )


def kept_values(item: Record | Failure) -> dict[str, str]:
    """The user's own keys or columns, as text."""
    return {
        key: value if isinstance(value, str) else dumps(value, ensure_ascii=False, default=str)
        for key, value in item.extra.items()
        if value is not None
    }


def quoted(text: str, spans: tuple[Span, ...]) -> str:
    """The words under `spans`, with an ellipsis where other words come between the pieces."""
    if len(spans) == 1:
        return text[spans[0][0] : spans[0][1]]
    parts = []
    previous = None
    for start, end in join_adjacent(spans):
        if previous is not None:
            between = text[previous:start]
            parts.append(" … " if between.strip() else between)
        parts.append(text[start:end])
        previous = end
    return "".join(parts)


def _extent(frame: Frame) -> Span:
    spans = [*frame.target, *(span for argument in frame.arguments for span in argument.spans)]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _uncrossed(boundaries: list[int], extents: list[Span]) -> Iterator[int]:
    waiting = sorted(extents, reverse=True)
    reach = 0
    for boundary in boundaries:
        while waiting and waiting[-1][0] < boundary:
            reach = max(reach, waiting.pop()[1])
        if reach <= boundary:
            yield boundary
