"""Lays a sentence's word pieces out in runs that a pretrained encoder can read."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple


class PieceWindows(NamedTuple):
    windows: list[list[int]]
    """The ids of each window's pieces."""
    first_pieces: list[tuple[int, int]]
    """For each token, the window and the place in it where its first piece is read."""


def piece_windows(pieces: Sequence[Sequence[int]], size: int) -> PieceWindows:
    """`pieces` has at least one id for each token.

    Windows of `size` pieces overlap by half. Each answers for its middle, so that a token has a
    quarter of a window, or the rest of the sentence, on either side.
    """
    ids = list(chain.from_iterable(pieces))
    margin = size // 4
    stride = size - 2 * margin
    last_start = max(len(ids) - size, 0)
    starts = [*range(0, last_start, stride), last_start]
    first_pieces = []
    for place in accumulate(map(len, pieces[:-1]), initial=0):
        number = min(max(place - margin, 0) // stride, len(starts) - 1)
        first_pieces.append((number, place - starts[number]))
    return PieceWindows([ids[start : start + size] for start in starts], first_pieces)
