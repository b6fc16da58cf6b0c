"""A matrix product that compiled kernels can call on small blocks.

The span LSTM multiplies about 20 rows at a time, thousands of times a batch, and a BLAS call costs
too much at that size. The right matrix is first cut into panels of columns, each of which stays in
the first-level cache while a tile of sums stays in the registers (Goto and van de Geijn 2008).
"""

from typing import Any

import numpy as np
from numba.core import cgutils, types

from framesem_allennlp.inference.backend import kernel
from framesem_allennlp.inference.lanes import (
    LANES,
    VECTOR,
    MatrixCode,
    aligned_zeros,
    call_llvm,
    in_all_lanes,
    intrinsic,
    load,
    store,
)

# Six rows of sums take 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
_VECTORS = 4 if LANES == 16 else 2
_PANEL = _VECTORS * LANES


@kernel
def empty_panels(rows: int, columns: int) -> np.ndarray:
    """Room for a right matrix of at most this many rows."""
    count = -(-columns // _PANEL)
    return aligned_zeros(count * rows, _PANEL).reshape(count, rows, _PANEL)


@kernel
def fill_panels(panels: np.ndarray, matrix: np.ndarray) -> None:
    """The matrix's rows must be contiguous."""
    for number in range(len(panels)):
        panel = panels[number]
        for row in range(len(matrix)):
            for k in range(0, _PANEL, LANES):
                store(panel, row, k, load(matrix, row, number * _PANEL + k))


@kernel
def to_panels(matrix: np.ndarray) -> np.ndarray:
    panels = empty_panels(*matrix.shape)
    fill_panels(panels, matrix)
    return panels


def _tile_of(height: int) -> Any:
    """An intrinsic for `multiply`'s work on `height` rows from `row`, and one panel's columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        out, base, left, panels = (
            MatrixCode(context, builder, kind, value)
            for kind, value in zip(signature.args[:4], values[:4], strict=True)
        )
        first_row, panel = values[4:]
        index = first_row.type
        first_column = builder.mul(panel, index(_PANEL))
        rows = [builder.add(first_row, index(offset)) for offset in range(height)]

        def tile(vectors: int) -> None:
            columns = [builder.add(first_column, index(k * LANES)) for k in range(vectors)]
            sums = [
                [cgutils.alloca_once_value(builder, base.load(row, k)) for k in columns]
                for row in rows
            ]
            with cgutils.for_range(builder, left.shape[1]) as inner:
                line = builder.bitcast(panels.address(panel, inner.index, index(0)), pointer)
                weights = [
                    builder.load(cgutils.gep(builder, line, k), align=4) for k in range(vectors)
                ]
                for row, own in zip(rows, sums, strict=True):
                    factor = in_all_lanes(builder, builder.load(left.address(row, inner.index)))
                    for weight, total in zip(weights, own, strict=True):
                        terms = factor, weight, builder.load(total)
                        builder.store(call_llvm(builder, multiply_add, VECTOR, *terms), total)
            for row, own in zip(rows, sums, strict=True):
                for column, total in zip(columns, own, strict=True):
                    out.store(row, column, builder.load(total))

        remaining = builder.sub(out.shape[1], first_column)
        with builder.if_else(builder.icmp_signed(">", remaining, index(_PANEL // 2))) as branches:
            for branch, vectors in zip(branches, (_VECTORS, _VECTORS // 2), strict=True):
                with branch:
                    tile(vectors)

    pointer, multiply_add = VECTOR.as_pointer(), f"llvm.fmuladd.v{LANES}f32"

    @intrinsic
    def fill_tile(_: Any, out: Any, base: Any, left: Any, panels: Any, row: Any, panel: Any) -> Any:
        return types.void(out, base, left, panels, types.intp, types.intp), generate

    return fill_tile


_six_rows, _four_rows, _two_rows, _one_row = map(_tile_of, (6, 4, 2, 1))


@kernel
def multiply(out: np.ndarray, base: np.ndarray, left: np.ndarray, panels: np.ndarray) -> None:
    """`out = base + left @ right` in float32, for as many rows as `left` has.

    Rows of `out` and `base`, which may be one array, must be contiguous.
    """
    for panel in range(len(panels)):
        row = 0
        while len(left) - row >= 6:
            _six_rows(out, base, left, panels, row, panel)
            row += 6
        if len(left) - row >= 4:
            _four_rows(out, base, left, panels, row, panel)
            row += 4
        if len(left) - row >= 2:
            _two_rows(out, base, left, panels, row, panel)
            row += 2
        if row < len(left):
            _one_row(out, base, left, panels, row, panel)
