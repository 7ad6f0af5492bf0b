"""SIMD vectors for kernels, as LLVM intrinsics: 8 float64 or 16 float32 lanes at once.

numba vectorises only long, simple loops. These keep a search over a few dozen centres in vector
registers on any processor. Each lane is rounded just as a scalar would be.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from clusterapp.geometry.compiler import Intrinsic

WIDTH = 8
SINGLE_WIDTH = 16


@cache
def _lanes_class() -> Any:
    from llvmlite import ir
    from numba import types
    from numba.extending import models, register_model

    class Lanes(types.Type):
        def __init__(self, dtype: Any) -> None:
            self.dtype = dtype
            double = dtype == types.float64
            self.width = WIDTH if double else SINGLE_WIDTH
            self.vector = ir.VectorType(ir.DoubleType() if double else ir.FloatType(), self.width)
            super().__init__(f"Lanes({dtype})")

    @register_model(Lanes)
    class Model(models.PrimitiveModel):
        def __init__(self, manager: Any, lanes: Lanes) -> None:
            super().__init__(manager, lanes, lanes.vector)

    return Lanes


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, signature, values: emit(builder, *values)


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    from llvmlite import ir

    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(vector, vector, mask)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of `table[block, row, :]`, for the first three arguments of `load` and `store`."""
    table = signature.args[0]
    array = context.make_array(table)(context, builder, values[0])
    index = builder.add(builder.mul(values[1], builder.extract_value(array.shape, 1)), values[2])
    first = builder.bitcast(array.data, _lanes_class()(table.dtype).vector.as_pointer())
    return builder.gep(first, [index])


@Intrinsic
def load(typing: Any, table: Any, block: Any, row: Any) -> Any:
    """`table[block, row, :]`, where the last axis is as long as the lanes."""
    from numba import intp

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes_class()(table.dtype)(table, intp, intp), emit


@Intrinsic
def store(typing: Any, table: Any, block: Any, row: Any, lanes: Any) -> Any:
    """`table[block, row, :] = lanes`"""
    from numba import intp, void

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return void(table, intp, intp, lanes), emit


def _address_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of `table[row, start]`, for the first three arguments of `load_at` and `store_at`."""
    table = signature.args[0]
    array = context.make_array(table)(context, builder, values[0])
    index = builder.add(builder.mul(values[1], builder.extract_value(array.shape, 1)), values[2])
    lanes = _lanes_class()(table.dtype).vector.as_pointer()
    return builder.bitcast(builder.gep(array.data, [index]), lanes)


@Intrinsic
def load_at(typing: Any, table: Any, row: Any, start: Any) -> Any:
    """`table[row, start : start + WIDTH]`"""
    from numba import intp

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address_at(context, builder, signature, values), align=4)

    return _lanes_class()(table.dtype)(table, intp, intp), emit


@Intrinsic
def store_at(typing: Any, table: Any, row: Any, start: Any, lanes: Any) -> Any:
    """`table[row, start : start + WIDTH] = lanes`"""
    from numba import intp, void

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address_at(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return void(table, intp, intp, lanes), emit


@Intrinsic
def fill(typing: Any, value: Any) -> Any:
    """`value` in every lane."""
    from llvmlite import ir

    lanes = _lanes_class()(value)

    def emit(builder: Any, scalar: Any) -> Any:
        first = builder.insert_element(lanes.vector(ir.Undefined), scalar, ir.IntType(32)(0))
        return _shuffle(builder, first, [0] * lanes.width)

    return _emitting(lanes(value), emit)


@Intrinsic
def positions(typing: Any, like: Any) -> Any:
    """0, 1, 2 and so on."""
    return _emitting(like(like), lambda *_: like.vector([float(i) for i in range(like.width)]))


@Intrinsic
def plus(typing: Any, a: Any, b: Any) -> Any:
    return _emitting(a(a, a), lambda builder, a, b: builder.fadd(a, b))


@Intrinsic
def minus(typing: Any, a: Any, b: Any) -> Any:
    return _emitting(a(a, a), lambda builder, a, b: builder.fsub(a, b))


@Intrinsic
def times(typing: Any, a: Any, b: Any) -> Any:
    return _emitting(a(a, a), lambda builder, a, b: builder.fmul(a, b))


@Intrinsic
def over(typing: Any, a: Any, b: Any) -> Any:
    return _emitting(a(a, a), lambda builder, a, b: builder.fdiv(a, b))


@Intrinsic
def lesser(typing: Any, a: Any, b: Any) -> Any:
    """Where either is NaN it is `b`, as in `greater`."""
    return _emitting(a(a, a), _lesser)


@Intrinsic
def greater(typing: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), a, b)

    return _emitting(a(a, a), emit)


@Intrinsic
def at_most(typing: Any, a: Any, b: Any) -> Any:
    """A bit mask of the lanes where `a <= b`."""
    from llvmlite import ir
    from numba import int64

    def emit(builder: Any, left: Any, right: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", left, right), ir.IntType(a.width))
        return builder.zext(bits, ir.IntType(64))

    return _emitting(int64(a, a), emit)


@Intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The place of the first set bit. There must be one."""
    from llvmlite import ir
    from numba import int64

    return _emitting(int64(int64), lambda builder, mask: builder.cttz(mask, ir.IntType(1)(1)))


@Intrinsic
def bit_count(typing: Any, mask: Any) -> Any:
    from numba import int64

    return _emitting(int64(int64), lambda builder, mask: builder.ctpop(mask))


@Intrinsic
def plus_product(typing: Any, total: Any, a: Any, b: Any) -> Any:
    """total + a·b, fused where the processor can: for estimates only."""

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.fadd(total, builder.fmul(a, b, flags=["contract"]), flags=["contract"])

    return _emitting(a(a, a, a), emit)


@Intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if a < b else otherwise`."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _emitting(a(a, a, a, a), emit)


@Intrinsic
def least(typing: Any, lanes: Any) -> Any:
    """The smallest value in any lane."""
    from llvmlite import ir

    def emit(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            low = _shuffle(builder, vector, list(range(half)))
            vector = _lesser(builder, low, _shuffle(builder, vector, list(range(half, 2 * half))))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _emitting(lanes.dtype(lanes), emit)


@Intrinsic
def transpose_four(typing: Any, rows: Any, chosen: Any, column: Any, tile: Any, lane: Any) -> Any:
    """`tile[0, column + i, lane + j] = rows[chosen[j], column + i]` for i and j below 4.

    The values are float32, and `chosen` is a tuple of four unsigned numbers.
    """
    from llvmlite import ir
    from numba import intp, void
    from numba.core import cgutils

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(rows)(context, builder, values[0])
        target = context.make_array(tile)(context, builder, values[3])
        four, whole = ir.VectorType(ir.FloatType(), 4), context.get_value_type(intp)

        def at(array: Any, row: Any, width: Any, offset: Any) -> Any:
            index = builder.add(builder.mul(row, width), offset)
            return builder.bitcast(builder.gep(array.data, [index]), four.as_pointer())

        def halves(a: Any, b: Any, *picks: list[int]) -> list[Any]:
            return [
                builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), 4)(p)) for p in picks
            ]

        width = builder.extract_value(source.shape, 1)
        a, b, c, d = (
            builder.load(at(source, builder.zext(row, whole), width, values[2]), align=4)
            for row in cgutils.unpack_tuple(builder, values[1])
        )
        pairs = zip(
            *(halves(*two, [0, 4, 1, 5], [2, 6, 3, 7]) for two in ((a, b), (c, d))), strict=True
        )
        turned = [each for two in pairs for each in halves(*two, [0, 1, 4, 5], [2, 3, 6, 7])]
        for step, vector in enumerate(turned):
            place = at(target, builder.add(values[2], whole(step)), whole(SINGLE_WIDTH), values[4])
            builder.store(vector, place, align=4)
        return context.get_dummy_value()

    return void(rows, chosen, intp, tile, intp), emit
