"""Three tests of whether the density drops between two clusters.

Each gives a *strength*, which is 0 where chance could just do as well and 1 at twice that, and a
*level*: the density in the valley, as a share of that at the lower peak.
"""

import math
from typing import NamedTuple

import numpy as np

from clusterapp.analysis.groups import moments
from clusterapp.analysis.landscape import Landscape, Paths, Relief
from clusterapp.analysis.sketch import relative_distances
from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.geometry.compiler import lean_kernel

_SHALLOW = 0.25
"""The log of the peak over the valley, under which a drop is too slight to matter."""
_PEAK_BIAS = 0.7
"""In standard errors: a peak is taken among the densest rows."""
_THIN = 0.7
"""A margin for clusters so thin that a single sparse ball parts them."""
_LONGEST_SHORE = 8
_ADJACENT = 3
"""Of the clusters that a cluster's rows are next nearest to, the commonest few are tested."""
_DIP_CHANCE, _DIP_COLUMNS = 3.5, 6
"""In standard errors. The line, the width and the place of a dip are all chosen to suit it."""
_SOLID = 2.4
"""Clusters of fewer dimensions may be bent, and a bend looks like a dip from the side."""
_BINS, _MARGIN = 40, 24
"""Between two means, and beyond each."""
_WINDOWS = (4, 8, 12, 18, 26)
_TUBE = 1.5
"""Rows of other clusters count within this many times the usual squared distance from the line."""


class Valleys(NamedTuple):
    """(clusters, clusters), after any other axes."""

    strengths: Floats
    levels: Floats


def valleys(landscape: Landscape, relief: Relief, points: Floats, labels: Labels) -> Valleys:
    """The greatest strength of any test, and the lowest level among those that beat chance."""
    thickness = _thickness(landscape, relief)
    tests = [
        _low_passes(landscape, relief, thickness),
        _empty_gaps(landscape, relief, thickness),
        _dips(landscape, relief, points, labels),
    ]
    strengths, levels = (np.concatenate(each) for each in zip(*tests, strict=True))
    strengths = np.where(np.minimum.outer(relief.sizes, relief.sizes) > 0, strengths, -1.0)
    best = np.take_along_axis(levels, strengths.argmax(axis=0)[None], axis=0)
    levels = np.where(strengths > 0, levels, best).min(axis=0)
    return Valleys(np.maximum(strengths.max(axis=0), -1), np.minimum(levels, 1))


def are_solid(landscape: Landscape, relief: Relief) -> Mask:
    """The clusters that are no curve or sheet, at any scale that fits inside them."""
    within = landscape.scales[:, None] <= np.maximum(relief.sizes / 4, landscape.scales[0])
    return np.where(within, relief.dimensions, np.inf).min(axis=0) > _SOLID


def _pairs(values: np.ndarray, choose: np.ufunc) -> np.ndarray:
    return choose(values[..., :, None], values[..., None, :])


def _thickness(landscape: Landscape, relief: Relief) -> Floats:
    """About how many balls side by side must all be sparse, for chance to part the two."""
    dimensions = relief.dimensions
    least = np.array(
        [dimensions[scale : scale + 3].min(axis=0) for scale in range(len(dimensions))]
    )
    balls = _pairs(relief.sizes, np.minimum) / landscape.scales[:, None, None]
    return 1 + 1.5 * (_pairs(least, np.minimum) - 1).clip(0, 1) * balls**0.4


def _of_lower_peak(relief: Relief) -> Floats:
    """The dimensions of that cluster of each pair."""
    first = _pairs(relief.peaks, np.greater)
    return np.where(first, relief.dimensions[:, :, None], relief.dimensions[:, None])


def _low_passes(landscape: Landscape, relief: Relief, thickness: Floats) -> Valleys:
    """A ball that holds K rows at the lower peak holds fewer at the pass."""
    scales, dispersions = landscape.scales[:, None, None], landscape.dispersions[:, None, None]
    ratios = np.maximum(relief.passes / _pairs(relief.peaks, np.maximum), 1)
    depths = _of_lower_peak(relief) / 2 * np.log(ratios)
    errors = 2 * np.sqrt(scales / dispersions) * (1 - np.exp(-depths / 2))
    places = np.maximum(_pairs(relief.sizes, np.add) / scales, 1.5)
    by_chance = _PEAK_BIAS + np.sqrt(2 * np.log(places) / thickness) + _THIN / thickness
    return Valleys(np.minimum(errors / by_chance, depths / _SHALLOW) - 1, np.exp(-depths))


def _empty_gaps(landscape: Landscape, relief: Relief, thickness: Floats) -> Valleys:
    """An empty ball between the two would hold some rows, at the spacing on either side of it."""
    at = landscape.gap_scale
    with np.errstate(over="ignore"):
        missing = landscape.scales[at] * (relief.gaps / 4) ** (_of_lower_peak(relief)[at] / 2)
    # A chance gap in a thin curve is narrow. The gap between two curves side by side is long.
    balls = np.maximum(thickness[at], np.minimum(relief.shores / (2 + missing), _LONGEST_SHORE))
    longest = (math.log(relief.sizes.sum()) + 3) / np.sqrt(balls) + 3 * _THIN / balls**2
    by_chance = longest * landscape.dispersions[at]
    counted = np.minimum(missing, 2 * _pairs(relief.sizes, np.minimum))
    return Valleys(np.sqrt(counted / by_chance)[None] - 1, 1 / (1 + missing[None]))


def _dips(landscape: Landscape, relief: Relief, points: Floats, labels: Labels) -> Valleys:
    """In many dimensions a ball blurs any valley, but the line between two means shows it."""
    clusters = len(relief.sizes)
    found = Valleys(np.full((1, clusters, clusters), -1.0), np.ones((1, clusters, clusters)))
    # Fewer rows cannot beat chance.
    solid = are_solid(landscape, relief) & (2 * relief.sizes > _DIP_CHANCE**2)
    if np.count_nonzero(solid) < 2:
        return found
    shape, rows = moments(points, labels), np.arange(len(points))
    squares = (
        relative_distances(points, shape.means) + np.einsum("ij,ij->i", points, points)[:, None]
    )
    adjacent = np.zeros((clusters, clusters), bool)
    adjacent[tuple(labels[landscape.bridges].T)] = True
    others = squares.copy()
    others[rows, labels] = np.inf
    leaning = np.bincount(labels * clusters + others.argmin(axis=1), minlength=clusters**2)
    leaning = leaning.reshape(clusters, clusters)
    adjacent |= leaning >= np.sort(leaning)[:, [-min(_ADJACENT, clusters)]].clip(1)
    pairs = np.argwhere(np.triu(adjacent | adjacent.T, 1)).astype(np.int32)
    apart = np.square(shape.means[pairs[:, 0]] - shape.means[pairs[:, 1]]).sum(axis=1)
    errors, levels = np.zeros(len(pairs)), np.ones(len(pairs))
    squares, counts = np.ascontiguousarray(squares.T), np.empty(_BINS + 2 * _MARGIN + 1)
    for place in np.flatnonzero(solid[pairs].all(axis=1) & (apart > 0)):
        one, other = pairs[place].tolist()
        _project(squares, labels, shape.sizes, one, other, apart[place], counts)
        errors[place], levels[place] = _deepest_dip(counts.cumsum())
    # With many columns for their rows, the halves of any cloud can be told apart.
    crowding = points.shape[1] / shape.sizes[pairs].sum(axis=1)
    by_chance = _DIP_CHANCE + _DIP_COLUMNS * np.minimum(crowding, 1) ** 2
    strengths = np.minimum(errors / by_chance, -np.log(levels) / _SHALLOW) - 1
    # Clusters that are not adjacent are as far apart as the easiest way between them.
    paths, each = Paths.of(pairs, strengths, clusters), np.arange(clusters, dtype=np.int32)
    found.strengths[0] = paths.pass_levels(each, clusters)
    found.levels[0] = -Paths.of(pairs, -levels, clusters).pass_levels(each, clusters)
    return found


@lean_kernel
def _project(
    squares: Floats,
    labels: Labels,
    sizes: Indices,
    one: int,
    other: int,
    apart: float,
    counts: Floats,
) -> None:
    """A histogram along the line between two means, from the rows' squared distances to them."""
    first = second = 0.0
    for row in range(len(labels)):
        along = (squares[one, row] - squares[other, row]) / (2 * apart) + 0.5
        first += (squares[one, row] - along * along * apart) * (labels[row] == one)
        second += (squares[one, row] - along * along * apart) * (labels[row] == other)
    tube = _TUBE * max(first / sizes[one], second / sizes[other])
    for place in range(len(counts)):
        counts[place] = 0
    for row in range(len(labels)):
        along = (squares[one, row] - squares[other, row]) / (2 * apart) + 0.5
        across = squares[one, row] - along * along * apart
        # A row pulls its own mean towards it, which in many columns would open a dip in noise.
        if labels[row] == one:
            along += across / apart / max(sizes[one] - 1, 1)
        elif labels[row] == other:
            along -= across / apart / max(sizes[other] - 1, 1)
        elif across > tube:
            continue
        if 0 <= along * _BINS + _MARGIN < len(counts) - 1:
            counts[int(along * _BINS + _MARGIN) + 1] += 1


@lean_kernel
def _deepest_dip(totals: Floats) -> tuple[float, float]:
    """The surest dip between the means in standard errors, and the level of the lowest sure one."""
    surest, lowest = 0.0, 1.0
    for width in _WINDOWS:
        beyond = width // 2 + 6
        for start in range(_MARGIN, _MARGIN + _BINS - width + 1):
            left = right = 0.0
            for peak in range(_MARGIN - beyond, start - width + 1):
                left = max(left, totals[peak + width] - totals[peak])
            for peak in range(start + width, _MARGIN + _BINS + beyond - width + 1):
                right = max(right, totals[peak + width] - totals[peak])
            high, low = min(left, right), totals[start + width] - totals[start]
            errors = math.sqrt(2 * high + 0.5) - math.sqrt(2 * low + 0.5)
            surest = max(surest, errors)
            if errors > max(2, 0.95 * surest):
                lowest = min(lowest, (low + 1) / (high + 1))
    return surest, lowest
