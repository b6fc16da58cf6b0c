"""A matrix product that compiled kernels can call on small blocks.

The span LSTM multiplies about 20 rows at a time, thousands of times a batch. A BLAS call costs
too much at that size, and numba does not keep a tile of sums in registers by itself, so the
innermost loop is spelled out in LLVM's portable vector instructions.
"""

import os
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from framesem_allennlp.inference.backend import kernel

# A tile of sums must fit in the vector registers: 16 of AVX-512's 32, or 8 of AVX2's 16.
_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", get_host_cpu_features())
_WIDE = 64 if "+avx512f" in _FEATURES else 16
TILE_COLUMNS = _WIDE // 2
"""Products are fastest when their columns are a multiple of this."""


def _tile_of(rows: int, columns: int) -> Any:
    """An intrinsic that adds `left @ right` to the tile of `out` whose corner is (row, column)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, right = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], arguments[:3], strict=True)
        )
        first_row, column = arguments[3:]
        vector = ir.VectorType(ir.FloatType(), columns)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), columns), None)
        multiply_add = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * 3),
            f"llvm.fmuladd.v{columns}f32",
        )

        def address(array: Any, indices: list[Any], kind: Any) -> Any:
            shape, strides = (
                cgutils.unpack_tuple(builder, x) for x in (array.shape, array.strides)
            )
            item = cgutils.get_item_pointer2(
                context, builder, array.data, shape, strides, "A", indices
            )
            return builder.bitcast(item, kind.as_pointer())

        tile_rows = [builder.add(first_row, first_row.type(offset)) for offset in range(rows)]
        places = [address(out, [row, column], vector) for row in tile_rows]
        sums = [cgutils.alloca_once_value(builder, builder.load(x, align=4)) for x in places]
        with cgutils.for_range(builder, builder.extract_value(right.shape, 0)) as inner:
            weights = builder.load(address(right, [inner.index, column], vector), align=4)
            for row, total in zip(tile_rows, sums, strict=True):
                scalar = builder.load(address(left, [row, inner.index], ir.FloatType()))
                lanes = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
                lanes = builder.shuffle_vector(lanes, lanes, first_lane)
                builder.store(
                    builder.call(multiply_add, [lanes, weights, builder.load(total)]), total
                )
        for place, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), place, align=4)

    @intrinsic
    def add_tile(typing: Any, out: Any, left: Any, right: Any, row: Any, column: Any) -> Any:
        return types.void(out, left, right, types.intp, types.intp), generate

    return add_tile


_add_wide_tile, _add_wide_row = _tile_of(4, _WIDE), _tile_of(1, _WIDE)
_add_narrow_tile, _add_narrow_row = _tile_of(4, TILE_COLUMNS), _tile_of(1, TILE_COLUMNS)


@kernel
def add_product(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """`out += left @ right` in float32. Rows of `out` and `right` must be contiguous."""
    rows, columns = out.shape
    tiled_rows = rows - rows % 4
    wide, narrow = columns - columns % _WIDE, columns - columns % TILE_COLUMNS
    for column in range(0, wide, _WIDE):
        for row in range(0, tiled_rows, 4):
            _add_wide_tile(out, left, right, row, column)
        for row in range(tiled_rows, rows):
            _add_wide_row(out, left, right, row, column)
    if wide < narrow:
        for row in range(0, tiled_rows, 4):
            _add_narrow_tile(out, left, right, row, wide)
        for row in range(tiled_rows, rows):
            _add_narrow_row(out, left, right, row, wide)
    if narrow < columns:
        for row in range(rows):
            for inner in range(right.shape[0]):
                for column in range(narrow, columns):
                    out[row, column] += left[row, inner] * right[inner, column]
