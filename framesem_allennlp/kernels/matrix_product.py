"""A matrix product that compiled kernels can call on small blocks.

The span LSTM multiplies about 20 rows at a time, thousands of times a batch, and a BLAS call costs
too much at that size. The right matrix is first cut into panels of columns, each of which stays in
the first-level cache while a tile of sums stays in the registers (Goto and van de Geijn 2008).
`product_tiles` has that loop, and `rounding` the 16-bit form that its factors may take.
"""

from typing import Any

import numpy as np
import torch
from numba.core import types
from numba.extending import overload

from framesem_allennlp.kernels.backend import as_array, may_approximate
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.lanes import HAS_VNNI, LANES, aligned_empty, load, store
from framesem_allennlp.kernels.product_tiles import PANEL, four_rows, one_row, six_rows, two_rows
from framesem_allennlp.kernels.rounding import round_columns, round_rows

BLOCK_ROWS = 96
"""Few enough that a panel of this height stays in the first-level cache."""


def pack(right: torch.Tensor) -> np.ndarray:
    """The panels of a matrix of weights: rounded, in int32, where that is faster."""
    matrix = _transposed(as_array(right.T)) if right.T.is_contiguous() else as_array(right)
    return _rounded_panels(matrix) if HAS_VNNI and may_approximate() else to_panels(matrix)


@kernel
def to_panels(matrix: np.ndarray) -> np.ndarray:
    """The matrix's rows must be contiguous, as must all others here."""
    rows, count = len(matrix), -(-matrix.shape[1] // PANEL)
    panels = aligned_empty(count * rows, PANEL)
    for number in range(count):
        for row in range(rows):
            for k in range(0, PANEL, LANES):
                store(panels, number * rows + row, k, load(matrix, row, number * PANEL + k))
    return panels.reshape(count, rows, PANEL)


@kernel
def multiply(out: np.ndarray, base: np.ndarray, left: np.ndarray, panels: np.ndarray) -> None:
    """`out = base + left @ right`, for as many rows as `left` has. `base` may be `out`."""
    _multiply_tiles(out, base, _rows_for(panels, left), panels)


@kernel
def add_outer_products(
    out: np.ndarray, left: np.ndarray, right: np.ndarray, like: np.ndarray
) -> None:
    """`out += left.T @ right`, the gradient of weights. It is rounded if the panels `like` are."""
    for first in range(0, len(left), BLOCK_ROWS):
        block = slice(first, first + BLOCK_ROWS)
        columns, panels = _columns_for(like, left[block], right[block])
        _multiply_tiles(out, out, columns.T, panels)


@kernel
def _multiply_tiles(
    out: np.ndarray, base: np.ndarray, left: np.ndarray, panels: np.ndarray
) -> None:
    for panel in range(len(panels)):
        row = 0
        while len(left) - row >= 6:
            six_rows(out, base, left, panels, row, panel)
            row += 6
        if len(left) - row >= 4:
            four_rows(out, base, left, panels, row, panel)
            row += 4
        if len(left) - row >= 2:
            two_rows(out, base, left, panels, row, panel)
            row += 2
        if row < len(left):
            one_row(out, base, left, panels, row, panel)


@kernel
def _transposed(matrix: np.ndarray) -> np.ndarray:
    """In strips that stay in the cache. torch and numpy take twice as long."""
    out = np.empty(matrix.shape[::-1], np.float32)
    for first in range(0, len(matrix), LANES):
        strip = matrix[first : first + LANES]
        for column in range(matrix.shape[1]):
            for row in range(len(strip)):
                out[column, np.uint64(first + row)] = strip[row, column]
    return out


@kernel
def _rounded_panels(matrix: np.ndarray) -> np.ndarray:
    return to_panels(round_columns(matrix)).view(np.int32)


def _by_precision(exact: Any, rounded: Any) -> Any:
    """For kernels: one of two functions, by whether the panels that it gets first are rounded."""

    def either(*_: Any) -> Any:
        raise TypeError("Only a kernel can call this.")

    overload(either, strict=False)(
        lambda panels, *_: rounded if panels.dtype == types.int32 else exact
    )
    return either


_rows_for = _by_precision(lambda _, left: left, lambda _, left: round_rows(left))
_columns_for = _by_precision(
    lambda _, left, right: (left, to_panels(right)),
    lambda _, left, right: (round_columns(left), _rounded_panels(right)),
)
