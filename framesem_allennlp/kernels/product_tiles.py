"""The innermost loop of `matrix_product`: a tile of sums that stays in the registers."""

from typing import Any

from numba.core import cgutils, types

from framesem_allennlp.kernels.lanes import (
    INTEGERS,
    LANES,
    VECTOR,
    MatrixCode,
    call_llvm,
    in_all_lanes,
    intrinsic,
)

# Six rows of sums take 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
_VECTORS = 4 if LANES == 16 else 2
PANEL = _VECTORS * LANES


class _Tile:
    """Writes the instructions for some rows of the result, and some vectors of one panel."""

    def __init__(
        self, builder: Any, matrices: list[MatrixCode], rows: list[Any], panel: Any, vectors: int
    ) -> None:
        self._builder, self._rows, self._panel = builder, rows, panel
        self._out, self._base, self._left, self._panels = matrices
        self._index = panel.type
        first = builder.mul(panel, self._index(PANEL))
        self._columns = [builder.add(first, self._index(k * LANES)) for k in range(vectors)]

    def multiply_floats(self) -> None:
        starts = [[self._base.load(row, column) for column in self._columns] for row in self._rows]
        sums = self._sums(starts, self._left.shape[1], self._multiply_add)
        for row, row_sums in zip(self._rows, sums, strict=True):
            for column, total in zip(self._columns, row_sums, strict=True):
                self._out.store(row, column, total)

    def multiply_pairs(self) -> None:
        """Each word of a row or column is two 16-bit integers, and the last is their scale."""
        builder = self._builder
        last = builder.sub(self._left.shape[1], self._index(1))
        zeros = [[INTEGERS(None) for _ in self._columns] for _ in self._rows]
        for row, row_sums in zip(self._rows, self._sums(zeros, last, self._add_pairs), strict=True):
            factor = self._factor(row, last)
            for column, scale, total in zip(self._columns, self._line(last), row_sums, strict=True):
                scaled = builder.fmul(builder.sitofp(total, VECTOR), scale)
                result = self._multiply_add(self._base.load(row, column), factor, scaled)
                self._out.store(row, column, result)

    def _sums(self, starts: list[list[Any]], length: Any, add_product: Any) -> list[list[Any]]:
        builder = self._builder
        sums = [
            [cgutils.alloca_once_value(builder, each) for each in row_sums] for row_sums in starts
        ]
        with cgutils.for_range(builder, length) as inner:
            weights = self._line(inner.index)
            for row, row_sums in zip(self._rows, sums, strict=True):
                factor = self._factor(row, inner.index)
                for weight, total in zip(weights, row_sums, strict=True):
                    builder.store(add_product(builder.load(total), factor, weight), total)
        return [[builder.load(total) for total in row_sums] for row_sums in sums]

    def _factor(self, row: Any, place: Any) -> Any:
        return in_all_lanes(self._builder, self._builder.load(self._left.address(row, place)))

    def _line(self, place: Any) -> list[Any]:
        builder, first = self._builder, self._panels.address(self._panel, place, self._index(0))
        line = builder.bitcast(first, VECTOR.as_pointer())
        return [
            builder.load(cgutils.gep(builder, line, k), align=4) for k in range(len(self._columns))
        ]

    def _multiply_add(self, total: Any, left: Any, right: Any) -> Any:
        return call_llvm(self._builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, left, right, total)

    def _add_pairs(self, total: Any, left: Any, right: Any) -> Any:
        # No sum overflows, but LLVM may split the form that does not saturate into two.
        words = (self._builder.bitcast(each, INTEGERS) for each in (left, right))
        return call_llvm(self._builder, "llvm.x86.avx512.vpdpwssds.512", INTEGERS, total, *words)


def _tile_of(height: int) -> Any:
    """An intrinsic for `height` rows from `row`, and one panel's columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds, (*arrays, first_row, panel) = signature.args[:4], values
        matrices = [MatrixCode(context, builder, *each) for each in zip(kinds, arrays, strict=True)]
        fill = _Tile.multiply_pairs if kinds[3].dtype == types.int32 else _Tile.multiply_floats
        index = panel.type
        rows = [builder.add(first_row, index(offset)) for offset in range(height)]
        remaining = builder.sub(matrices[0].shape[1], builder.mul(panel, index(PANEL)))

        def fill_as_many_as_needed(vectors: int) -> None:
            if vectors == 1:
                return fill(_Tile(builder, matrices, rows, panel, vectors))
            is_wide = builder.icmp_signed(">", remaining, index(vectors // 2 * LANES))
            with builder.if_else(is_wide) as (wide, narrow):
                with wide:
                    fill(_Tile(builder, matrices, rows, panel, vectors))
                with narrow:
                    fill_as_many_as_needed(vectors // 2)

        fill_as_many_as_needed(_VECTORS)

    @intrinsic
    def fill_tile(_: Any, out: Any, base: Any, left: Any, panels: Any, row: Any, panel: Any) -> Any:
        return types.void(out, base, left, panels, types.intp, types.intp), generate

    return fill_tile


six_rows, four_rows, two_rows, one_row = map(_tile_of, (6, 4, 2, 1))
