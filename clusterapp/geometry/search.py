"""Chooses the quickest search for the shape of the data. Every choice gives the same labels."""

from clusterapp.arrays import Floats
from clusterapp.geometry.hamerly import HamerlyPartition
from clusterapp.geometry.kanungo import TreePartition
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.screening import ScreenedPartition
from clusterapp.geometry.tree import TREE_COLUMNS, Tree, cell_tree, flat_tree, sorted_tree

# Below these sizes the plain search is about as quick, and has less to compile.
_TREE_ROWS = 10_000
_SCREEN_VALUES = 40_000

_BLOCK_COLUMNS = 12
"""Coarse cells cost so little that they pay with more columns than a full tree does."""


def partition_of(points: Floats) -> Partition:
    if len(points) >= _TREE_ROWS and points.shape[1] <= TREE_COLUMNS:
        return TreePartition(sorted_tree(points))
    if points.shape[1] > TREE_COLUMNS and points.size >= _SCREEN_VALUES:
        return ScreenedPartition(points)
    return HamerlyPartition(points)


def blocks_of(points: Floats) -> Tree:
    """The rows in leaves with no tree above them, sorted by place where that pays."""
    if len(points) >= _TREE_ROWS and points.shape[1] <= _BLOCK_COLUMNS:
        return cell_tree(points)
    return flat_tree(points)
