"""The minimum spanning tree under mutual reachability, by Borůvka's algorithm.

In each round every component but the largest takes its lightest edge to another. A row's nearest
stranger stays so until they are joined, and no later one is nearer, which spares most searches.
"""

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.distance import Norm
from clusterapp.geometry.bvh import Bvh, refit
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.reachability import TRACE, Search, answer
from clusterapp.geometry.union_find import flatten, unite


def spanning_tree(bvh: Bvh, cores: Floats | None, norm: Norm) -> tuple[Labels, Floats]:
    """(edges, 2) original rows, and each edge's key. It overwrites the tags."""
    count, trace = len(bvh.rows), 0.0 if cores is None else TRACE
    cores = np.zeros((1, bvh.columns.shape[1])) if cores is None else cores
    parents, nearest = np.arange(count, dtype=np.int32), np.full(count, -1, np.int32)
    search = Search(cores, cores, trace, nearest, cores[0].copy(), parents, np.empty(count))
    ends, keys, made = np.empty((count - 1, 2), np.int32), np.empty(count - 1), 0
    scratch = np.empty(count, np.int32)
    while made < count - 1:
        bvh.tags[:] = parents
        refit(bvh, tags_only=True)
        resting = _set_limits(search, scratch)
        answer(bvh, bvh, search, norm)
        made = _join(search, resting, scratch, ends, keys, made)
        flatten(parents)
    return bvh.rows[ends], keys


@lean_kernel
def _set_limits(search: Search, sizes: Labels) -> int:
    """Forget finds that are no longer strangers, and bound each component by its other ones.

    Returns the largest component, which is not to search.
    """
    nearest, groups, limits, largest = search.nearest, search.groups, search.limits, 0
    for place in range(len(groups)):
        group = groups[place]
        if group == place:  # A root comes before its other members.
            limits[group], sizes[group] = np.inf, 0
        sizes[group] += 1
        if sizes[group] > sizes[largest]:
            largest = group
        if nearest[place] >= 0 and groups[nearest[place]] == group:
            nearest[place] = -1
        elif nearest[place] >= 0:
            limits[group] = min(limits[group], search.keys[place])
    limits[largest] = -1.0
    return largest


@lean_kernel
def _join(search: Search, resting: int, best: Labels, ends: Labels, keys: Floats, made: int) -> int:
    """Add each component's lightest edge, unless tied ones have closed a ring. Counts the edges."""
    nearest, groups = search.nearest, search.groups
    for place in range(len(groups)):
        group, best[place] = groups[place], -1
        asked = nearest[place] >= 0 and group != resting
        if asked and (best[group] < 0 or search.keys[place] < search.keys[best[group]]):
            best[group] = place
    for place in best:
        if place >= 0 and unite(groups, place, nearest[place]):
            ends[made, 0], ends[made, 1], keys[made] = place, nearest[place], search.keys[place]
            made += 1
    return made
