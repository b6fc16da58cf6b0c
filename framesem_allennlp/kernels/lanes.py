"""A vector register as a value in compiled kernels.

numba vectorises only long loops, and on Intel's cores only to half a register. Our rows are short.
So a kernel loads `LANES` neighbouring floats of a matrix, and does arithmetic with them as with one
number. Everything here becomes LLVM's portable vector instructions, and works only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.core.typeconv import Conversion
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

from framesem_allennlp.kernels.compiler import kernel

# Those that numba compiles for, which NUMBA_CPU_NAME=generic and NUMBA_CPU_FEATURES override.
_CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_HAS_AVX512 = "+avx512f" in _CPU_FEATURES
HAS_VNNI = "+avx512vnni" in _CPU_FEATURES
LANES = 16 if _HAS_AVX512 else 8
VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
INTEGERS = ir.VectorType(_INDEX, LANES)

# A call leaves out the first parameter, which numba's own annotation does not allow for.
intrinsic: Callable[..., Any] = extending.intrinsic


class _LanesType(types.Type):
    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def in_all_lanes(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, LANES)(None), scalar, _INDEX(0))
    return builder.shuffle_vector(first, first, INTEGERS(None))


class MatrixCode:
    """Writes the instructions that read and write a float32 matrix.

    A vector's row must be contiguous. Lanes past its end are read as 0, and are not written.
    """

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder = context, builder
        self._array = context.make_array(kind)(context, builder, value)
        self.shape = cgutils.unpack_tuple(builder, self._array.shape)

    def address(self, *indices: Any) -> Any:
        strides = cgutils.unpack_tuple(self._builder, self._array.strides)
        return cgutils.get_item_pointer2(
            self._context, self._builder, self._array.data, self.shape, strides, "A", indices
        )

    def load(self, row: Any, column: Any) -> Any:
        builder, address = self._builder, self.address(row, column)
        result = cgutils.alloca_once(builder, VECTOR)
        with self._if_unmasked(column) as (unmasked, masked):
            with unmasked:
                vector = builder.load(builder.bitcast(address, VECTOR.as_pointer()), align=4)
                builder.store(vector, result)
            with masked:
                name = f"llvm.masked.load.v{LANES}f32.p0"
                arguments = address, _INDEX(4), self._inside(column), VECTOR(None)
                builder.store(call_llvm(builder, name, VECTOR, *arguments), result)
        return builder.load(result)

    def store(self, row: Any, column: Any, value: Any) -> None:
        builder, address = self._builder, self.address(row, column)
        with self._if_unmasked(column) as (unmasked, masked):
            with unmasked:
                builder.store(value, builder.bitcast(address, VECTOR.as_pointer()), align=4)
            with masked:
                arguments = value, address, _INDEX(4), self._inside(column)
                call_llvm(builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), *arguments)

    def _if_unmasked(self, column: Any) -> Any:
        """Branches on whether the vector lies wholly in its row, and so needs no mask.

        A mask takes several instructions with AVX2, and dozens on ARM. With AVX-512 it costs less
        than the branch would.
        """
        builder = self._builder
        end = builder.add(column, column.type(LANES))
        is_whole = builder.icmp_signed("<=", end, self.shape[-1])
        return builder.if_else(cgutils.false_bit if _HAS_AVX512 else is_whole, likely=True)

    def _inside(self, column: Any) -> Any:
        builder = self._builder
        left = builder.trunc(builder.sub(self.shape[-1], column), _INDEX)
        return builder.icmp_signed("<", INTEGERS(list(range(LANES))), in_all_lanes(builder, left))


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return MatrixCode(context, builder, matrix, values[0]).load(*values[1:])

    return _lanes(matrix, types.intp, types.intp), generate


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        MatrixCode(context, builder, matrix, values[0]).store(*values[1:])

    return types.void(matrix, types.intp, types.intp, _lanes), generate


@lower_cast(types.Number, _LanesType)
def _from_number(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    return in_all_lanes(builder, context.cast(builder, value, kind, types.float32))


def _define_operator(function: Any, instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes) if _lanes in (left, right) else None

    type_callable(function)(lambda _: typer)
    lower_builtin(function, _LanesType, _LanesType)(
        lambda _context, builder, _signature, values: getattr(builder, instruction)(*values)
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _on_lanes(arity: int, generate: Callable[..., Any], result: Any = _lanes) -> tuple[Any, Any]:
    """What an intrinsic returns. A number among its arguments fills all the lanes of its own."""
    return result(*[_lanes] * arity), lambda _, builder, __, values: generate(builder, *values)


@intrinsic
def splat(_typing: Any, number: Any) -> Any:
    return _on_lanes(1, lambda _, value: value)


@intrinsic
def at_least(_typing: Any, value: Any, floor: Any) -> Any:
    """A NaN `value` stays one, here and in `at_most`."""
    return _on_lanes(2, lambda code, x, y: code.select(code.fcmp_ordered(">", y, x), y, x))


@intrinsic
def at_most(_typing: Any, value: Any, ceiling: Any) -> Any:
    return _on_lanes(2, lambda code, x, y: code.select(code.fcmp_ordered("<", y, x), y, x))


@intrinsic
def if_greater(_typing: Any, left: Any, right: Any, value: Any) -> Any:
    """`value` where `left > right`, and else 0."""
    zero = VECTOR(None)
    return _on_lanes(3, lambda code, x, y, z: code.select(code.fcmp_ordered(">", x, y), z, zero))


@intrinsic
def add_lanes(_typing: Any, value: Any) -> Any:
    name, number = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()
    return _on_lanes(1, lambda code, x: call_llvm(code, name, number, number(0), x), types.float32)


@intrinsic
def greatest_lane(_typing: Any, value: Any) -> Any:
    """No lane may be a NaN. To allow for one takes three times the instructions."""

    def generate(builder: Any, value: Any) -> Any:
        greatest = call_llvm(builder, f"llvm.vector.reduce.fmax.v{LANES}f32", VECTOR.element, value)
        greatest.fastmath.add("nnan")
        return greatest

    return _on_lanes(1, generate, types.float32)


@intrinsic
def square_root(_typing: Any, value: Any) -> Any:
    return _on_lanes(1, lambda code, x: call_llvm(code, f"llvm.sqrt.v{LANES}f32", VECTOR, x))


@intrinsic
def in_pairs(_typing: Any, low: Any, high: Any) -> Any:
    """Each lane's bits become two 16-bit integers, the nearest. They are only to be stored."""

    def generate(builder: Any, *values: Any) -> Any:
        name = f"llvm.lrint.v{LANES}i32.v{LANES}f32"
        first, second = (call_llvm(builder, name, INTEGERS, each) for each in values)
        halves = builder.and_(first, _in_all(0xFFFF)), builder.shl(second, _in_all(16))
        return builder.bitcast(builder.or_(*halves), VECTOR)

    return _on_lanes(2, generate)


def _in_all(integer: int) -> Any:
    return INTEGERS([integer] * LANES)


@intrinsic
def _nearest_whole(_typing: Any, value: Any) -> Any:
    return _on_lanes(1, lambda code, x: call_llvm(code, f"llvm.rint.v{LANES}f32", VECTOR, x))


@intrinsic
def _two_to_the_whole(_typing: Any, whole: Any) -> Any:
    def generate(builder: Any, value: Any) -> Any:
        exponent = builder.add(builder.fptosi(value, INTEGERS), _in_all(127))
        return builder.bitcast(builder.shl(exponent, _in_all(23)), VECTOR)

    return _on_lanes(1, generate)


@kernel
def two_to_the(x: Any) -> Any:
    """For x within 126 of 0: a whole power, times a minimax fit for the rest. It errs by 2e-7."""
    whole = _nearest_whole(x)
    rest = x - whole
    series = 5.550741e-2 + rest * (9.671513e-3 + rest * 1.326473e-3)
    return (1 + rest * (0.6931470 + rest * (0.2402224 + rest * series))) * _two_to_the_whole(whole)


@kernel
def exp(x: Any) -> Any:
    return two_to_the(x * (1 / np.log(2)))


@kernel
def aligned_empty(rows: int, columns: int) -> np.ndarray:
    """numba's own arrays may start in the middle of a cache line, so that each vector is in two."""
    memory = np.empty(rows * columns + LANES, dtype=np.float32)
    first = -np.int64(memory.ctypes.data // 4) % LANES
    return memory[first : first + rows * columns].reshape(rows, columns)


@kernel
def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    zeros = aligned_empty(rows, columns)
    zeros.fill(0)
    return zeros
