"""Lays a passage out as grids: a row of words, then a row of bars for each frame.

A long passage is broken into lines, and each line has rows only for the frames that reach it.
A line is cut into columns wherever a bar starts or ends, so the browser aligns bars with words
in any font, and no script is needed.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil

from rich.cells import cell_len

from framesem_allennlp.analysis.passages import Passage
from framesem_allennlp.annotations import Argument, Frame, Span, join_adjacent

LINE_WIDTH = 108
"""In letters of the sentence's font."""
_LABEL_SCALE = 0.8
_LABEL_PADDING = 2
_CUT_COST = 8
_WORD = re.compile(r"\S{1,40}")


@dataclass(frozen=True, slots=True)
class Piece:
    """The part of one span that falls on one line."""

    span: Span
    owner: int
    """The frame's place in the passage."""
    argument: Argument | None
    """None for a piece of the target."""
    continues_before: bool = False
    continues_after: bool = False


@dataclass(frozen=True, slots=True)
class Box:
    piece: Piece
    row: int
    columns: Span
    covered: bool = False
    """Whether this is a target that shares its place with one of its own arguments."""


@dataclass(frozen=True, slots=True)
class Band:
    """The rows of one frame. It needs several only if its arguments overlap."""

    owner: int
    rows: Span
    boxes: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class Line:
    runs: tuple[tuple[str, int | None], ...]
    """Row 0: each column's text, and the frame whose target it is."""
    units: tuple[Box, ...]
    """Where lexical units are named, under their targets."""
    bands: tuple[Band, ...]


def lay_out(text: str, passage: Passage) -> Iterator[Line]:
    pieces = [
        Piece(span, owner, argument)
        for owner, frame in enumerate(passage.frames)
        for argument in (None, *frame.arguments)
        for span in _joined(text, frame.target if argument is None else argument.spans)
    ]
    lines = _break_lines(text, passage, pieces)
    starts = [start for start, _ in lines]
    by_line: list[list[Piece]] = [[] for _ in lines]
    for piece in pieces:
        start, end = piece.span
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        for index in range(first, last + 1):
            span = (max(start, lines[index][0]), min(end, lines[index][1]))
            by_line[index].append(
                Piece(span, piece.owner, piece.argument, index > first, index < last)
            )
    for line, own_pieces in zip(lines, by_line, strict=True):
        yield _line(text, line, own_pieces, passage.frames)


def _joined(text: str, spans: Sequence[Span]) -> list[Span]:
    """Gold pieces may repeat, or have only a space between them. They are drawn as one bar."""
    joined: list[Span] = []
    for start, end in join_adjacent(spans):
        if joined and text[joined[-1][1] : start].isspace():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _break_lines(text: str, passage: Passage, pieces: Sequence[Piece]) -> list[Span]:
    """Lines of about equal width, counting the room that labels need under short words."""
    words = [match.span() for match in _WORD.finditer(text, passage.start, passage.end)]
    if not words:
        return [(passage.start, passage.end)]
    starts = [start for start, _ in words]
    overhang = [0.0] * len(words)
    for piece in pieces:
        unit = passage.frames[piece.owner].lexical_unit or ""
        label = piece.argument.role if piece.argument else unit
        start, end = piece.span
        index = max(bisect_right(starts, start) - 1, 0)
        needed = len(label) * _LABEL_SCALE + _LABEL_PADDING
        overhang[index] = max(overhang[index], needed - (end - start))
    widths = [
        cell_len(text[start:end]) + 1 + extra
        for (start, end), extra in zip(words, overhang, strict=True)
    ]
    crossings = [0] * len(words)
    for piece in pieces:
        for index in range(bisect_right(starts, piece.span[0]), bisect_left(starts, piece.span[1])):
            crossings[index] += 1
    breaks = [starts[index] for index in _choose_breaks(widths, crossings)]
    return list(pairwise([passage.start, *breaks, passage.end]))


def _choose_breaks(widths: Sequence[float], crossings: Sequence[int]) -> Iterator[int]:
    """The words that start a new line. A break costs the bars it cuts, and its unevenness."""
    offsets = [0.0, *accumulate(widths)]
    first = 0
    while (rest := offsets[-1] - offsets[first]) > LINE_WIDTH and first + 1 < len(widths):
        goal = offsets[first] + rest / ceil(rest / LINE_WIDTH)
        limit = min(bisect_right(offsets, offsets[first] + LINE_WIDTH), len(widths))
        _, first = min(
            (crossings[index] * _CUT_COST + abs(offsets[index] - goal), index)
            for index in range(first + 1, max(limit, first + 2))
        )
        yield first


def _line(text: str, line: Span, pieces: Sequence[Piece], frames: Sequence[Frame]) -> Line:
    cuts = sorted({*line, *(edge for piece in pieces for edge in piece.span)})
    column = {cut: index for index, cut in enumerate(cuts)}

    def box(piece: Piece, row: int, *, covered: bool = False) -> Box:
        return Box(piece, row, (column[piece.span[0]], column[piece.span[1]]), covered)

    targets = [piece for piece in pieces if piece.argument is None]
    runs = tuple(
        (text[run[0] : run[1]], next((p.owner for p in targets if _overlap(p.span, run)), None))
        for run in pairwise(cuts)
    )
    named = [
        piece
        for piece in targets
        if frames[piece.owner].lexical_unit and piece.span[0] == min(frames[piece.owner].target)[0]
    ]
    lanes = _lanes(named)
    units = tuple(box(piece, 1 + lane) for piece, lane in zip(named, lanes, strict=True))
    row = 2 + max(lanes, default=-1)

    by_owner = defaultdict(list)
    for piece in pieces:
        by_owner[piece.owner].append(piece)
    bands = []
    for owner, frame_pieces in by_owner.items():
        bars = [piece for piece in frame_pieces if piece.argument is not None]
        lanes = _lanes(bars)
        boxes = [box(piece, row + lane) for piece, lane in zip(bars, lanes, strict=True)]
        boxes += [
            box(piece, row, covered=any(_overlap(piece.span, bar.span) for bar in bars))
            for piece in frame_pieces
            if piece.argument is None
        ]
        end = row + 1 + max(lanes, default=0)
        bands.append(Band(owner, (row, end), tuple(boxes)))
        row = end
    return Line(runs, units, tuple(bands))


def _lanes(pieces: Sequence[Piece]) -> list[int]:
    """For each piece, the first lane in which it overlaps no earlier one."""
    lanes: list[int] = []
    for piece in pieces:
        earlier = zip(pieces, lanes, strict=False)
        taken = {lane for other, lane in earlier if _overlap(piece.span, other.span)}
        lanes.append(min(set(range(len(taken) + 1)) - taken))
    return lanes


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
