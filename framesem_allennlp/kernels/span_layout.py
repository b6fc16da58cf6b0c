"""Where each span of a batch lies in a packed tensor."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np


class SpanLayout:
    """All spans of up to `max_width` tokens, with no padding: by row, then width, then start.

    A row is one pass over a sentence. Its spans of one width are adjacent, so each step of the
    span LSTM reads and writes one block of memory, and the first rows are a prefix of the whole.
    """

    def __init__(self, lengths: Sequence[int] | np.ndarray, max_width: int) -> None:
        # Shape: (rows,)
        self.lengths = np.asarray(lengths, dtype=np.int64)
        self.max_width = min(max_width, int(self.lengths.max()))
        # Shape: (rows, max_width)
        self.counts = counts = np.maximum(self.lengths[:, None] - np.arange(self.max_width), 0)
        ends = counts.cumsum().reshape(counts.shape)
        # Shape: (rows, max_width). The index of the span of each width that starts at token 0.
        self.blocks = ends - counts
        # Shape: (rows + 1,)
        self.row_offsets = np.append(self.blocks[:, 0], ends[-1, -1])
        self.size = int(ends[-1, -1])

    # Shapes: (spans,). The compiled kernels need none of these four.
    @cached_property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.lengths)).repeat(np.diff(self.row_offsets))

    @cached_property
    def widths(self) -> np.ndarray:
        widths = np.tile(np.arange(1, self.max_width + 1), len(self.lengths))
        return widths.repeat(self.counts.ravel())

    @cached_property
    def starts(self) -> np.ndarray:
        return np.arange(self.size) - self.blocks.repeat(self.counts.ravel())

    @cached_property
    def ends(self) -> np.ndarray:
        return self.starts + self.widths

    def index(self, row: int, start: int, end: int) -> int:
        return int(self.blocks[row, end - start - 1]) + start

    def first_rows(self, count: int) -> "SpanLayout":
        if count == len(self.lengths):
            return self
        return SpanLayout(self.lengths[:count], self.max_width)
