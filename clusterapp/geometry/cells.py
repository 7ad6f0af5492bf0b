"""Counting sorts of rows by their cell in a grid laid over them, for building k-d trees.

A cell's number is a Morton (Z-order) code in which each bit halves the widest side left, so cells
whose numbers begin alike lie together.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry import pool
from clusterapp.geometry.compiler import inline, kernel
from clusterapp.geometry.distance import frozen

Cells = NDArray[np.uint16]

_ROUNDS = 4
_NARROWEST = 1e-300


def sort_into_cells(points: Floats, cell_rows: int, most: int) -> tuple[Floats, Labels, list[int]]:
    """A sorted copy, the original number of each row, and the edges of its runs.

    A run is a cell, meant to hold `cell_rows`. One with more than `most` is divided again.
    """
    rows = np.arange(len(points), dtype=np.int32)
    if len(points) <= most:
        return points.copy(), rows, [0, len(points)]
    ordered, ordered_rows = pool.touched(np.empty(points.shape)), np.empty_like(rows)
    edges = {0, *_sort(points, rows, ordered, ordered_rows, cell_rows)}
    for _ in range(_ROUNDS):
        for start, stop in pairwise(sorted(edges)):
            if stop - start > most:
                run = slice(start, stop)
                copies = pool.copy(ordered[run]), pool.copy(ordered_rows[run])
                ends = _sort(
                    frozen(copies[0]), copies[1], ordered[run], ordered_rows[run], cell_rows
                )
                # Rows that stay in one cell of their own grid are equal, so cut them anywhere.
                edges.update(start + ends if len(ends) > 1 else range(start, stop, most))
    cuts = [cut for span in pairwise(sorted(edges)) for cut in range(*span, most)]
    return ordered, ordered_rows, [*cuts, len(points)]


def _sort(
    points: Floats, rows: Labels, ordered: Floats, ordered_rows: Labels, cell_rows: int
) -> Indices:
    """Sort on all threads, and return where each cell ends."""
    count, size = len(points), pool.chunk_size(2 * points.shape[1] + 12)
    bits = min(10, (count // cell_rows).bit_length())
    boxes = np.vstack(pool.map_chunks(lambda start, stop: _box(points[start:stop]), count, size))
    box = np.column_stack([boxes.min(axis=0)[::2], boxes.max(axis=0)[1::2]]).reshape(1, -1)
    cells = np.empty(count, np.uint16)

    def count_chunk(start: int, stop: int) -> Indices:
        return _cell_numbers(points[start:stop], box, bits, cells[start:stop])

    counts = np.array(pool.map_chunks(count_chunk, count, size))
    ends = counts.sum(axis=0).cumsum()
    places = ends - counts[::-1].cumsum(axis=0)[::-1]

    def move_chunk(start: int, stop: int) -> None:
        run = slice(start, stop)
        own = places[start // size]
        _scatter(points[run], rows[run], cells[run], own, ordered, ordered_rows)

    pool.map_chunks(move_chunk, count, size)
    return np.unique(ends[ends > 0])


@kernel
def refine(points: Floats, writable: Floats, rows: Labels, cells: Cells, bits: int) -> None:
    """Sort rows in place into 2**bits cells, and leave their cell numbers in `cells`.

    `points` is a read-only view of `writable`, which saves compiling each piece a second time.
    """
    count, columns = points.shape
    places = _cell_numbers(points, _box(points), bits, cells)
    before = 0
    for cell in range(len(places)):
        places[cell], before = before, before + places[cell]
    ordered, ordered_rows = np.empty((count, columns)), np.empty(count, np.int32)
    _scatter(points, rows, cells, places, ordered, ordered_rows)
    for index in range(count * columns):
        writable.flat[index] = ordered.flat[index]
    # Each cell's number goes on its first row, and is then carried forward.
    for row in range(count):
        rows[row], cells[row] = ordered_rows[row], 0
    for cell in range(1, len(places)):
        if places[cell - 1] < count:
            cells[places[cell - 1]] = cell
    current = cells[0]
    for row in range(count):
        cells[row] = current = max(current, cells[row])


@inline
def bound(points: Floats, start: int, stop: int, boxes: Floats, box: int) -> None:
    """Put in `boxes[box]` the least and the greatest value of each column, in turn."""
    for column in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for row in range(start, stop):
            value = points[np.uint64(row), column]
            low = value if value < low else low
            high = value if value > high else high
        boxes[box, 2 * column], boxes[box, 2 * column + 1] = low, high


@kernel
def _box(points: Floats) -> Floats:
    box = np.empty((1, 2 * points.shape[1]))
    bound(points, 0, len(points), box, 0)
    return box


@kernel
def _cell_numbers(points: Floats, box: Floats, bits: int, cells: Cells) -> Indices:
    """Put each row's cell number in `cells`, and return how many rows each cell has."""
    count, columns = points.shape
    sides, halved = np.empty(columns), np.empty(bits, np.int64)
    for column in range(columns):
        sides[column] = box[0, 2 * column + 1] - box[0, 2 * column]
    for bit in range(bits):
        widest = 0
        for column in range(columns):
            widest = column if sides[column] > sides[widest] else widest
        sides[widest] /= 2
        halved[bit] = widest
    for row in range(count):
        cells[row] = 0
    slice_bits = np.empty(1 << bits, np.uint16)
    for column in range(columns):
        slices, slice_bits[0] = 1, 0
        for bit in range(bits):
            if halved[bits - 1 - bit] == column:
                for index in range(slices):
                    slice_bits[slices + index] = slice_bits[index] | 1 << bit
                slices *= 2
        if slices > 1 and sides[column] > _NARROWEST:
            low, scale = box[0, 2 * column], 1 / sides[column]
            for row in range(count):
                index = min(int((points[row, column] - low) * scale), slices - 1)
                cells[row] |= slice_bits[np.uint64(index)]
    counts = np.empty(1 << bits, np.int64)
    for cell in range(len(counts)):
        counts[cell] = 0
    for row in range(count):
        counts[cells[row]] += 1
    return counts


@kernel
def _scatter(
    points: Floats, rows: Labels, cells: Cells, places: Indices, into: Floats, into_rows: Labels
) -> None:
    for row in range(len(points)):
        place = np.uint64(places[cells[row]])
        places[cells[row]] += 1
        into_rows[place] = rows[row]
        if points.shape[1] == 2:
            into[place, 0], into[place, 1] = points[row, 0], points[row, 1]
        else:
            for column in range(points.shape[1]):
                into[place, column] = points[row, column]
