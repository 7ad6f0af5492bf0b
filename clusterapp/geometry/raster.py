"""Draws any number of points into an image, counting every one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Labels
from clusterapp.geometry.compiler import kernel

Pixels = NDArray[np.uint32]

_DEEPEST_COUNT = 4096


@dataclass(frozen=True, eq=False)
class Tally:
    cells: NDArray[np.int32]
    """(height, width, 2): the number of points in each pixel, and the label of its last one."""
    visible: int
    densest: int


def tally(
    xy: Floats, labels: Labels, scale: Floats, corner: Floats, width: int, height: int
) -> Tally:
    """Bin the points (2, rows) into pixels at `(xy - corner) * scale`."""
    cells = np.zeros((height, width, 2), np.int32)
    # One set of argument types, so that the window never waits for a second compilation.
    labels = labels.view()
    labels.flags.writeable = False
    visible, densest = _count(xy, labels, scale[0], scale[1], corner[0], corner[1], cells)
    return Tally(cells, visible, densest)


def shade(
    counted: Tally, colors: Pixels, shapes: Labels, sprites: Floats, faintest: float
) -> Pixels:
    """A premultiplied ARGB image with a sprite on each occupied pixel, stronger where crowded.

    `colors` and `shapes` go by label, and their last entry serves label -1. `sprites` is
    (shapes, side, side) coverage from 0 to 1.
    """
    deepest = min(max(counted.densest, 2), _DEEPEST_COUNT)
    opacity = faintest + (1 - faintest) * np.log(np.arange(1, deepest + 1)) / np.log(deepest)
    image = np.zeros(counted.cells.shape[:2], np.uint32)
    _stamp(counted.cells, colors, shapes, sprites, opacity * 256, image)
    return image


def warm_up() -> None:
    """Load the kernels, or compile them on the first launch."""
    one = np.zeros(1, np.int32)
    counted = tally(np.zeros((2, 1)), one, np.ones(2), np.zeros(2), 2, 2)
    shade(counted, np.zeros(1, np.uint32), one, np.ones((1, 1, 1)), 1.0)


@kernel
def _count(
    xy: Floats,
    labels: Labels,
    x_scale: float,
    y_scale: float,
    left: float,
    top: float,
    cells: NDArray[np.int32],
) -> tuple[int, int]:
    height, width = cells.shape[0], cells.shape[1]
    visible, densest = 0, 0
    for point in range(xy.shape[1]):
        x = (xy[0, point] - left) * x_scale
        y = (xy[1, point] - top) * y_scale
        if 0 <= x < width and 0 <= y < height:
            row, column = np.uint32(y), np.uint32(x)
            count = cells[row, column, 0] + 1
            cells[row, column, 0] = count
            cells[row, column, 1] = labels[point]
            visible += 1
            densest = max(densest, count)
    return visible, densest


@kernel
def _stamp(
    cells: NDArray[np.int32],
    colors: Pixels,
    shapes: Labels,
    sprites: Floats,
    opacity: Floats,
    image: Pixels,
) -> None:
    height, width = image.shape
    side = sprites.shape[1]
    for row in range(height):
        for column in range(width):
            count = cells[row, column, 0]
            if count == 0:
                continue
            label = cells[row, column, 1]
            color, shape = np.int64(colors[label]), shapes[label]
            strength = opacity[min(count, len(opacity)) - 1]
            top, left = row - side // 2, column - side // 2
            for y in range(max(top, 0), min(top + side, height)):
                for x in range(max(left, 0), min(left + side, width)):
                    cover = int(strength * sprites[shape, y - top, x - left])
                    under, rest = np.int64(image[y, x]), 256 - cover
                    # Two channels are blended in each multiplication.
                    low = (color & 0x00FF00FF) * cover + (under & 0x00FF00FF) * rest
                    high = (color & 0xFF00FF00) * cover + (under & 0xFF00FF00) * rest
                    image[y, x] = (low >> 8 & 0x00FF00FF) | (high >> 8 & 0xFF00FF00)
