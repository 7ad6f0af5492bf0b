"""Disjoint sets that several threads may unite at once. A set's root is its lowest member."""

from typing import Any

import numpy as np

from clusterapp.arrays import Labels
from clusterapp.geometry.compiler import Intrinsic, inline, lean_kernel


@Intrinsic
def _compare_and_swap(typing: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    from numba import boolean, intp

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.gep(
            context.make_array(array)(context, builder, values[0]).data, values[1:2]
        )
        return builder.extract_value(builder.cmpxchg(address, *values[2:], "seq_cst"), 1)

    return boolean(array, intp, array.dtype, array.dtype), emit


@inline
def root_of(parents: Labels, member: int) -> int:
    """Halves the path as it goes. Any ancestor serves as a parent, so that needs no lock."""
    while True:
        parent = parents[member]
        if parent == member:
            break
        above = parents[parent]
        if above != parent:
            parents[member] = above
        member = above
    return member


@inline
def unite(parents: Labels, one: int, other: int) -> bool:
    """Whether they were apart."""
    while True:
        one, other = root_of(parents, one), root_of(parents, other)
        if one == other:
            return False
        if _compare_and_swap(parents, max(one, other), max(one, other), min(one, other)):
            return True


@lean_kernel
def flatten(parents: Labels) -> None:
    """Make each parent a root."""
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]


def by_first_row(groups: Labels) -> Labels:
    """Numbers below `len(groups)`, renumbered in place in order of appearance. -1 stays."""
    _renumber(groups, np.zeros(len(groups), np.int32))
    return groups


@lean_kernel
def _renumber(groups: Labels, numbers: Labels) -> None:
    count = 0
    for row in range(len(groups)):
        group = groups[row]
        if group >= 0:
            if numbers[group] == 0:
                count += 1
                numbers[group] = count
            groups[row] = numbers[group] - 1
