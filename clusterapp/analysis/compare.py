"""Two clusterings of the same rows side by side, and colours that stay with a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from clusterapp.analysis.groups import cluster_count, square_distances
from clusterapp.analysis.scores import adjusted_rand, as_labels, overlaps
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.geometry.pool import chunk_size, map_chunks

OTHERS = -2
"""In a cross table, the label of the line that gathers the groups past its limit."""

_CANDIDATES = 6
_DENSE_WORK = 1 << 22


@dataclass(frozen=True, eq=False)
class CrossTable:
    counts: Indices
    """(rows, columns)"""
    row_labels: Indices
    column_labels: Indices
    """Ascending, then `OTHERS` and -1 (in no cluster) where there are such rows."""


@dataclass(frozen=True, eq=False)
class Comparison:
    table: CrossTable
    adjusted_rand: float
    matches: Labels
    """For each cluster of the second, its counterpart in the first; -1 for none."""
    changed: Indices
    """The rows that are not in the counterpart of their cluster."""


def compare(first: Labels, second: Labels) -> Comparison:
    matches = match_clusters(first, second)
    return Comparison(
        cross_table(first, second),
        adjusted_rand(first, second),
        matches,
        changed_rows(first, second, matches),
    )


def agreement(labels: Labels, classes: Labels) -> Comparison:
    """Clusters (the table's rows) against known classes. Rows of class -1 take no part."""
    known = np.flatnonzero(classes >= 0)
    seen = compare(labels[known], classes[known])
    rand = seen.adjusted_rand if len(known) else np.nan
    return Comparison(seen.table, rand, seen.matches, known[seen.changed])


def cross_table(first: Labels, second: Labels, limit: int = 200) -> CrossTable:
    """How many rows each pair of groups shares. Each side shows its `limit` largest groups."""
    a, b, shared = overlaps(first, as_labels(second, len(first)))
    (row_labels, rows), (column_labels, columns) = (_lines(s, shared, limit) for s in (a, b))
    counts = np.zeros((len(row_labels), len(column_labels)), np.int64)
    np.add.at(counts, (rows, columns), shared)
    return CrossTable(counts, row_labels, column_labels)


def _lines(labels: Indices, shared: Indices, limit: int) -> tuple[Indices, Indices]:
    """The labels of one side of the table, and the line on which each cell falls."""
    sizes = np.bincount(labels + 1, shared, minlength=1)[1:]
    shown = np.zeros(len(sizes) + 1, bool)
    shown[np.argsort(-sizes, kind="stable")[:limit]] = shown[-1] = True
    # As unsigned numbers, OTHERS and -1 sort last.
    keys = np.where(shown[labels], labels, OTHERS).astype(np.uint64)
    lines, places = np.unique(keys, return_inverse=True)
    return lines.astype(np.int64), places


def match_clusters(first: Labels, second: Labels) -> Labels:
    """For each cluster of `second`, a different one of `first` or -1, largest overlaps first."""
    a, b, shared = overlaps(first, second)
    real = (a >= 0) & (b >= 0)
    return _match_greedily(b[real], a[real], -shared[real], cluster_count(second))


def changed_rows(first: Labels, second: Labels, matches: Labels | None = None) -> Indices:
    """The rows that moved, however the clusters are numbered."""
    matches = match_clusters(first, second) if matches is None else matches
    counterparts = np.append(np.where(matches < 0, OTHERS, matches), -1)
    return np.flatnonzero(counterparts[second] != first)


def _match_greedily(new: Indices, old: Indices, costs: np.ndarray, total: int) -> Labels:
    """For each of `total` new items, its old match or -1. Pairs are taken cheapest first."""
    order = np.argsort(costs, kind="stable")
    matches, taken = [-1] * total, set()
    possible = min(total, int(old.max(initial=-1)) + 1)
    for one, other in zip(new[order].tolist(), old[order].tolist(), strict=True):
        if matches[one] < 0 and other not in taken:
            matches[one] = other
            taken.add(other)
            if len(taken) == possible:
                break
    return np.array(matches, np.int32)


def match_centers(previous: Floats, centers: Floats) -> Labels:
    """For each centre, a different one of `previous` or -1, nearest pairs first."""
    if not (len(previous) and len(centers)) or previous.shape[1] != centers.shape[1]:
        return np.full(len(centers), -1, np.int32)
    # Between two frames most centres have not moved, and those need no search.
    common = min(len(previous), len(centers))
    still = np.flatnonzero((previous[:common] == centers[:common]).all(axis=1))
    matches = np.full(len(centers), -1, np.int32)
    matches[still] = still
    new, old = np.flatnonzero(matches < 0), np.delete(np.arange(len(previous)), still)
    if len(new) and len(old):
        near, distances = _nearest_few(centers[new], previous[old])
        asking = np.repeat(np.arange(len(new)), near.shape[1])
        found = _match_greedily(asking, near.ravel(), distances.ravel(), len(new))
        matches[new[found >= 0]] = old[found[found >= 0]]
    return matches


def _nearest_few(points: Floats, others: Floats) -> tuple[Indices, Floats]:
    few = min(_CANDIDATES, len(others))
    if len(points) * others.size > _DENSE_WORK and points.shape[1] <= 12:
        from scipy.spatial import KDTree

        distances, near = KDTree(others).query(points, range(1, few + 1))
        return near, distances

    def block(start: int, stop: int) -> tuple[Indices, Floats]:
        squared = square_distances(points[start:stop], others)
        near = np.sort(np.argpartition(squared, few - 1, axis=1)[:, :few], axis=1)
        return near, np.take_along_axis(squared, near, axis=1)

    parts = map_chunks(block, len(points), chunk_size(others.size))
    return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])


def keep_styles(
    previous_centers: Floats, previous_styles: Sequence[int], centers: Floats
) -> tuple[int, ...]:
    """A different palette place for each centre: its predecessor's, or else the lowest free one.

    Empty `previous_styles` mean that each previous centre had its own number.
    """
    matches = match_centers(np.asarray(previous_centers), np.asarray(centers))
    return inherit_styles(matches, previous_styles)


def inherit_styles(matches: Labels, previous_styles: Sequence[int]) -> tuple[int, ...]:
    """As `keep_styles`, from the matches that `match_clusters` or `match_centers` gave."""
    kept = [
        int(previous_styles[match]) if match >= 0 and len(previous_styles) else match
        for match in matches.tolist()
    ]
    used = set(kept)
    free = (style for style in count() if style not in used)
    return tuple(style if style >= 0 else next(free) for style in kept)
