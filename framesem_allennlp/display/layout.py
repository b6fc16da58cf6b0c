"""Lays a passage out as blocks, which a browser wraps to any width as it wraps words.

A block is a small grid: a few words, and under them the bars of each frame that reaches them. It
is cut into columns wherever a bar starts or ends, so bars line up with words in any font. A frame
has the same rows in every block, so the bars of neighbouring blocks join. No script is needed.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count, pairwise
from math import ceil
from typing import Literal

from rich.cells import cell_len

from framesem_allennlp.analysis.passages import Passage
from framesem_allennlp.annotations import Argument, Frame, Span, join_adjacent

BLOCK_WIDTH = 40
"""In letters of the sentence's font. It is what fits a phone."""
HUES = 8
"""How many colours picture.css has."""
_LABEL_SCALE = 0.8
_LABEL_PADDING = 2
_SCORE_WIDTH = 5
_CUT_COST = 8
_WORD = re.compile(r"\S{1,30}")


@dataclass(frozen=True, slots=True)
class Bar:
    """Something that is drawn under a span of the text."""

    kind: Literal["unit", "band", "target", "argument"]
    """A band is the tint that ties a frame's target to its arguments."""
    owner: int
    """The frame's place in the passage."""
    span: Span
    row: int = 0
    hue: int = 0
    label: str = ""
    argument: Argument | None = None
    continues_before: bool = False
    continues_after: bool = False


@dataclass(frozen=True, slots=True)
class Block:
    runs: tuple[tuple[str, Bar | None], ...]
    """Row 0: each column's text, and the target that it is part of."""
    bars: tuple[tuple[Bar, Span], ...]
    """The part of each bar that falls in this block, and its columns."""


def lay_out(text: str, passage: Passage) -> Iterator[Block]:
    bars = _coloured(list(_bars(text, passage.frames)))
    blocks = _cut_into_blocks(text, passage, bars)
    starts = [start for start, _ in blocks]
    by_block: list[list[Bar]] = [[] for _ in blocks]
    for bar in bars:
        start, end = bar.span
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        for index in range(first, last + 1):
            span = (max(start, blocks[index][0]), min(end, blocks[index][1]))
            by_block[index].append(
                replace(
                    bar, span=span, continues_before=index > first, continues_after=index < last
                )
            )
    for block, parts in zip(blocks, by_block, strict=True):
        yield _block(text, block, parts)


def _bars(text: str, frames: Sequence[Frame]) -> Iterator[Bar]:
    """Lexical units have the first rows. Frames that do not overlap share the rows below."""
    bars_by_frame = [_bars_of_frame(text, frame, owner) for owner, frame in enumerate(frames)]
    units = [
        Bar("unit", owner, _joined(text, frame.target)[0], label=frame.lexical_unit)
        for owner, frame in enumerate(frames)
        if frame.lexical_unit
    ]
    unit_rows = _stack([(unit.span, 1) for unit in units])
    yield from (replace(unit, row=1 + row) for unit, row in zip(units, unit_rows, strict=True))

    # With the widest frames on top, a line that only they reach has no empty rows.
    widest_first = sorted(bars_by_frame, key=lambda bars: bars[0].span[0] - bars[0].span[1])
    shapes = [(bars[0].span, 1 + max(bar.row for bar in bars)) for bars in widest_first]
    first_row = 2 + max(unit_rows, default=-1)
    for bars, top in zip(widest_first, _stack(shapes), strict=True):
        yield from (replace(bar, row=first_row + top + bar.row) for bar in bars)


def _bars_of_frame(text: str, frame: Frame, owner: int) -> list[Bar]:
    """Its band, then its target and arguments. Rows count from the frame's own first."""
    first, *others = _joined(text, frame.target)
    bars = [Bar("target", owner, first, label=frame.frame or "no frame")]
    bars += [Bar("target", owner, span) for span in others]
    bars += [
        Bar("argument", owner, span, label=argument.role, argument=argument)
        for argument in frame.arguments
        for span in _joined(text, argument.spans)
    ]
    rows = _stack([(bar.span, 1) for bar in bars])
    extent = (min(bar.span[0] for bar in bars), max(bar.span[1] for bar in bars))
    placed = [replace(bar, row=row) for bar, row in zip(bars, rows, strict=True)]
    return [Bar("band", owner, extent), *placed]


def _coloured(bars: Sequence[Bar]) -> list[Bar]:
    """On a later line only its colour ties a bar to its frame, so each takes the longest unused."""
    used_until = [0] * HUES
    hues = {}
    for band in sorted((bar for bar in bars if bar.kind == "band"), key=lambda bar: bar.span):
        hue = hues[band.owner] = used_until.index(min(used_until))
        used_until[hue] = max(used_until[hue], band.span[1])
    return [replace(bar, hue=hues[bar.owner]) for bar in bars]


def _stack(shapes: Sequence[tuple[Span, int]]) -> list[int]:
    """For each span and height, the first row at which it overlaps no earlier one."""
    left = min((start for (start, _), _ in shapes), default=0)
    right = max((end for (_, end), _ in shapes), default=0)
    taken: dict[int, bytearray] = defaultdict(lambda: bytearray(right - left))
    tops = []
    for (start, end), height in shapes:
        place = slice(start - left, end - left)
        top = next(
            top
            for top in count()
            if not any(1 in taken[row][place] for row in range(top, top + height))
        )
        for row in range(top, top + height):
            taken[row][place] = b"\x01" * (end - start)
        tops.append(top)
    return tops


def _joined(text: str, spans: Sequence[Span]) -> list[Span]:
    """Gold pieces may repeat, or have only a space between them. They are drawn as one bar."""
    joined: list[Span] = []
    for start, end in join_adjacent(spans):
        if joined and text[joined[-1][1] : start].isspace():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _cut_into_blocks(text: str, passage: Passage, bars: Sequence[Bar]) -> list[Span]:
    """Cuts wherever no labelled bar is in the way, and again where a block is still too wide."""
    words = [match.span() for match in _WORD.finditer(text, passage.start, passage.end)]
    if not words:
        return [(passage.start, passage.end)]
    starts = [start for start, _ in words]
    # The room that labels need under short words.
    overhang = [0.0] * len(words)
    crossings = [0] * len(words)
    for bar in bars:
        if bar.kind == "band":
            continue
        start, end = bar.span
        first = max(bisect_right(starts, start) - 1, 0)
        letters = len(bar.label) + _SCORE_WIDTH * (bar.kind == "target")
        needed = letters * _LABEL_SCALE + _LABEL_PADDING
        overhang[first] = max(overhang[first], needed - (end - start))
        for index in range(first + 1, bisect_left(starts, end)):
            crossings[index] += 1
    widths = [
        cell_len(text[start:end]) + 1 + extra
        for (start, end), extra in zip(words, overhang, strict=True)
    ]
    free = [index for index, crossed in enumerate(crossings) if not crossed]
    firsts = [
        first + index
        for first, after in pairwise([*free, len(words)])
        for index in (0, *_choose_cuts(widths[first:after], crossings[first:after]))
    ]
    return list(pairwise([passage.start, *(starts[index] for index in firsts[1:]), passage.end]))


def _choose_cuts(widths: Sequence[float], crossings: Sequence[int]) -> Iterator[int]:
    """The words that start a new block. A cut costs the bars it crosses, and its unevenness."""
    offsets = [0.0, *accumulate(widths)]
    first = 0
    while (rest := offsets[-1] - offsets[first]) > BLOCK_WIDTH and first + 1 < len(widths):
        goal = offsets[first] + rest / ceil(rest / BLOCK_WIDTH)
        limit = min(bisect_right(offsets, offsets[first] + BLOCK_WIDTH), len(widths))
        _, first = min(
            (crossings[index] * _CUT_COST + abs(offsets[index] - goal), index)
            for index in range(first + 1, max(limit, first + 2))
        )
        yield first


def _block(text: str, span: Span, bars: Sequence[Bar]) -> Block:
    cuts = sorted({*span, *(edge for bar in bars for edge in bar.span)})
    column = {cut: index for index, cut in enumerate(cuts)}
    targets = [bar for bar in bars if bar.kind == "target"]
    runs = tuple(
        (text[start:end], next((x for x in targets if x.span[0] <= start < x.span[1]), None))
        for start, end in pairwise(cuts)
    )
    return Block(runs, tuple((bar, (column[bar.span[0]], column[bar.span[1]])) for bar in bars))
