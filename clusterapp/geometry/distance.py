"""The distance that decides every label: summed column by column, in float64.

Kernels compare squared distances under either norm. Squaring a Manhattan distance makes no tie,
and the root gives it back exactly.
"""

import math
from typing import Any

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.distance import Distance, Norm
from clusterapp.geometry.compiler import Intrinsic, inline, lean_kernel, loose_inline

SLACK = 1e-10
"""The relative margin by which every pruning bound is loosened: far above rounding error."""

ALLOWANCE = 1 << 24
"""Multiply-adds after which a resumable kernel returns, whatever its budget: about 10 ms."""

_ON_SPHERE = 1e-14
"""A point this near the surface, as a share of the radius, is on it but for rounding."""


@Intrinsic
def addend(typing: Any, gap: Any, norm: Any) -> Any:
    """What a gap in one column adds, for a float or for lanes: its square, or under L1 its size."""
    from llvmlite import ir
    from numba import none
    from numba.core import cgutils

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if norm == none:
            return builder.fmul(values[0], values[0])
        kind = values[0].type
        name = f"llvm.fabs.v{kind.count}f64" if isinstance(kind, ir.VectorType) else "llvm.fabs.f64"
        size = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(size, values[:1])

    return gap(gap, norm), emit


@Intrinsic
def square_of(typing: Any, total: Any, norm: Any) -> Any:
    """The squared distance, from the sum of its addends."""
    from numba import none

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return values[0] if norm == none else builder.fmul(values[0], values[0])

    return total(total, norm), emit


@inline
def squared_distance(points: Floats, row: int, others: Floats, other: int, norm: Norm) -> float:
    if points.shape[1] == 2:
        across, up = points[row, 0] - others[other, 0], points[row, 1] - others[other, 1]
        return square_of(addend(across, norm) + addend(up, norm), norm)
    total = 0.0
    for column in range(points.shape[1]):
        total += addend(points[row, column] - others[other, column], norm)
    return square_of(total, norm)


@loose_inline
def rough_squared_distance(points: Floats, row: int, others: Floats, other: int) -> float:
    """Well within `SLACK` of the Euclidean one, and quicker where there are many columns."""
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[row, column] - others[other, column]
        total += gap * gap
    return total


@lean_kernel
def _squares(points: Floats, point: Floats, squares: Floats, norm: Norm) -> None:
    for row in range(len(points)):
        squares[row] = squared_distance(points, row, point, 0, norm)


def distances_to(points: Floats, point: Floats, distance: Distance) -> Floats:
    """From each of a few points to `point`, rounded as in the kernels, in the user's terms."""
    squares = np.empty(len(points))
    _squares(frozen(points), frozen(point[None]), squares, distance.norm)
    return distance.length(np.sqrt(squares))


@inline
def lift(point: Floats, sphere: float) -> None:
    """Move a mean of places, which lies under the surface, to the place above it."""
    total = 0.0
    for column in range(len(point)):
        total += point[column] * point[column]
    height = math.sqrt(total)
    if height == 0:  # Every place is as good a centre as any other.
        point[0] = sphere
    elif abs(height - sphere) > _ON_SPHERE * sphere:
        for column in range(len(point)):
            point[column] = point[column] / height * sphere


@lean_kernel
def _lift_rows(points: Floats, sphere: float) -> None:
    for row in range(len(points)):
        lift(points[row], sphere)


def as_centers(means: Floats, distance: Distance) -> Floats:
    """The means themselves or, on the globe, the places above them."""
    if distance.sphere is not None:
        _lift_rows(means := np.array(means, order="C"), distance.sphere)
    return means


def frozen(points: Floats) -> Floats:
    """A read-only view. numba compiles anew for writable arrays, so kernels get only these."""
    view = np.ascontiguousarray(points, dtype=np.float64).view()
    view.flags.writeable = False
    return view
