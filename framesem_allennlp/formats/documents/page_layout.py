"""Joins the printed lines of pages into paragraphs, by where they stand."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from framesem_allennlp.text.lemmas import is_word

_SENTENCE_END = re.compile(r"(?:[.!?:]|(?<=[^\W\d])[.!?]\d{1,2})[\"'”’)\]]*$")
_BULLET = re.compile(r"^[•◦▪‣●■\uf0b7]\s*")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?(?:\d{1,4}|[ivx]{1,6})(?:(?: of | ?/ ?)\d+)?[ –\-\]]*")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_BROKEN_WORD = re.compile(r"(?<![^\W\d])([^\W\d]+)[-‐\xad]\n([^\W\d]+)")
# How many paragraphs, such as footnotes and captions, may come between the halves of a sentence.
_MOST_BETWEEN = 6
# How many lines each way show where a column's margins are.
_NEAR = 6


class Line(NamedTuple):
    """In points, from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


def paragraphs(pages: Sequence[Sequence[Line]]) -> list[str]:
    spacing = _line_spacing(pages)
    lines = _without_margins(pages, spacing)
    blocks: list[list[Line]] = []
    block: list[Line] = []
    for index, line in enumerate(lines):
        near = lines[max(index - _NEAR, 0) : index + _NEAR]
        if not block or _starts_paragraph(block[-1], line, near, spacing):
            block = _interrupted(blocks, line) or []
            if not block:
                blocks.append(block)
        block.append(line)
    words = {word for line in lines for word in _WORD.findall(line.text.lower())}
    return [_joined(block, words) for block in blocks]


def _line_spacing(pages: Sequence[Sequence[Line]]) -> float:
    """The usual step from one line of a paragraph to the next, in font sizes."""
    steps = Counter(
        round(step, 1)
        for lines in pages
        for above, below in pairwise(lines)
        if 0.8 < (step := (above.bottom - below.bottom) / below.size) < 3.2
        and _same_size(above, below)
        and not _SENTENCE_END.search(above.text)
    )
    return steps.most_common(1)[0][0] if steps else 1.2


def _without_margins(pages: Sequence[Sequence[Line]], spacing: float) -> list[Line]:
    """Leaves out page numbers, and the headers and footers that several pages have."""

    def pattern(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom / 4)

    outer = [_outer_lines(lines, spacing) for lines in pages]
    counts = Counter(key for lines in outer for key in set(map(pattern, lines)))
    often = min(3, max(len(pages), 2))
    return [
        line
        for lines, edges in zip(pages, outer, strict=True)
        for line in lines
        if line not in edges
        or not (counts[pattern(line)] >= often or _PAGE_NUMBER.fullmatch(line.text))
    ]


def _outer_lines(lines: Sequence[Line], spacing: float) -> list[Line]:
    """The page's top and bottom rows, if they stand apart from the rest or are in smaller type."""
    outer = []
    for edge in (min, max) if lines else ():
        height = edge(line.bottom for line in lines)
        row = [line for line in lines if abs(line.bottom - height) < line.size / 2]
        rest = (line for line in lines if line not in row)
        inner = min(rest, key=lambda line: abs(line.bottom - height), default=None)
        if inner is not None and (
            abs(inner.bottom - height) > 1.3 * spacing * inner.size
            or (row[0].size < inner.size and not _same_size(row[0], inner))
        ):
            outer += row
    return outer


def _starts_paragraph(last: Line, line: Line, near: Sequence[Line], spacing: float) -> bool:
    if not _same_size(last, line) or _BULLET.match(line.text):
        return True
    finished = _SENTENCE_END.search(last.text) is not None
    if not finished and _goes_on(line):
        return False
    step = (last.bottom - line.bottom) / line.size
    if abs(step) < 0.5:
        return False
    column = [other for other in near if other.left < last.right and last.left < other.right]
    # A line that had room for the next word was ended on purpose. The word's width is estimated.
    letters = len(line.text.partition(" ")[0]) + 1
    word = letters * (line.right - line.left) / max(len(line.text), 1)
    room = max((other.right for other in column), default=0) - last.right
    is_indented = step > 0 and 0.8 * line.size < line.left - last.left < 5 * line.size
    return step > 1.2 * spacing or room > 1.3 * word + line.size or (finished and is_indented)


def _interrupted(blocks: Sequence[list[Line]], line: Line) -> list[Line] | None:
    """The paragraph that this line goes on with, after smaller text has come between."""
    if _goes_on(line):
        for block in reversed(blocks[-_MOST_BETWEEN:]):
            if _same_size(block[-1], line):
                return None if _SENTENCE_END.search(block[-1].text) else block
            if block[-1].size > line.size:
                break
    return None


def _goes_on(line: Line) -> bool:
    """Whether it starts in lower case, and not with a list's label such as `b)`."""
    return line.text[:1].islower() and line.text[1:3] not in (") ", ". ")


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.07 * max(one.size, other.size)


def _joined(block: Sequence[Line], words: set[str]) -> str:
    """A hyphen at the end of a line stays in `well-known`, and goes from `com-pany`."""

    def mended(broken: re.Match[str]) -> str:
        whole, compound = broken[1] + broken[2], f"{broken[1]}-{broken[2]}"
        if compound.lower() in words or (broken[2][0].isupper() and not whole.isupper()):
            return compound
        if whole.lower() in words or _in_dictionary(whole):
            return whole
        return compound if _in_dictionary(broken[1]) and _in_dictionary(broken[2]) else whole

    text = _BULLET.sub("", "\n".join(line.text for line in block))
    text = re.sub(r"(?<=\S[-‐—/])\n", "", _BROKEN_WORD.sub(mended, text))
    return text.replace("\n", " ")


def _in_dictionary(word: str) -> bool:
    return is_word(word.lower())
