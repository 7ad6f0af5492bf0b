"""The distance that decides every label: squares added column by column, in float64."""

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.geometry.compiler import inline, lean_kernel, loose_inline

SLACK = 1e-10
"""The relative margin by which every pruning bound is loosened: far above rounding error."""

ALLOWANCE = 1 << 24
"""Multiply-adds after which a resumable kernel returns, whatever its budget: about 10 ms."""


@inline
def squared_distance(points: Floats, row: int, others: Floats, other: int) -> float:
    if points.shape[1] == 2:
        across, up = points[row, 0] - others[other, 0], points[row, 1] - others[other, 1]
        return across * across + up * up
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[row, column] - others[other, column]
        total += gap * gap
    return total


@loose_inline
def rough_squared_distance(points: Floats, row: int, others: Floats, other: int) -> float:
    """Well within `SLACK` of `squared_distance`, and quicker where there are many columns."""
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[row, column] - others[other, column]
        total += gap * gap
    return total


@lean_kernel
def _squares(points: Floats, point: Floats, squares: Floats) -> None:
    for row in range(len(points)):
        squares[row] = squared_distance(points, row, point, 0)


def distances_to(points: Floats, point: Floats) -> Floats:
    """From each of a few points to `point`, rounded exactly as in the kernels."""
    squares = np.empty(len(points))
    _squares(frozen(points), frozen(point[None]), squares)
    return np.sqrt(squares)


def frozen(points: Floats) -> Floats:
    """A read-only view. numba compiles anew for writable arrays, so kernels get only these."""
    view = np.ascontiguousarray(points, dtype=np.float64).view()
    view.flags.writeable = False
    return view
