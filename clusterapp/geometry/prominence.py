"""How far each hill of density stands above the pass that links it to another."""

import math

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.geometry.compiler import lean_kernel
from clusterapp.geometry.union_find import root_of


def prominences(ends: Labels, keys: Floats, cores: Floats, weights: Floats) -> Floats:
    """For each edge of a spanning tree, the prominence of the lesser of the hills that it joins.

    A row's height over the pass is log(key / core). A hill's prominence is the sum of those heights
    over the root of its size, so that it grows as chance bumps do not.
    """
    found, parents = np.empty(len(keys)), np.arange(len(cores), dtype=np.int32)
    order = np.argsort(keys, kind="stable")
    _flood(ends, keys, order, parents, weights.copy(), weights * np.log(cores), found)
    return found


@lean_kernel
def _flood(
    ends: Labels,
    keys: Floats,
    order: np.ndarray,
    parents: Labels,
    sizes: Floats,
    logs: Floats,
    found: Floats,
) -> None:
    for edge in order:
        one, other = root_of(parents, ends[edge, 0]), root_of(parents, ends[edge, 1])
        level, found[edge] = math.log(keys[edge]), np.inf
        for hill in (one, other):
            heights = max(sizes[hill] * level - logs[hill], 0.0)
            found[edge] = min(found[edge], heights / math.sqrt(sizes[hill]))
        parents[other] = one
        sizes[one] += sizes[other]
        logs[one] += logs[other]
