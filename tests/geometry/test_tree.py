import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clusterapp.geometry.distance import frozen
from clusterapp.geometry.tree import SIZE, sorted_tree

rng = np.random.default_rng(0)
normal = rng.normal(size=(150_000, 2))
TABLES = {
    "normal": normal,
    "outlier": np.vstack([normal, [1e15, 0]]),
    "duplicates": np.vstack([np.zeros((149_000, 2)), normal[:1000]]),
    "every magnitude": 10 ** rng.uniform(-320, 140, (80_000, 1)),
    "wide": rng.normal(size=(3_000, 300)),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_leaves_hold_each_row_once_and_the_boxes_are_tight(name):
    points = frozen(TABLES[name])
    tree = sorted_tree(points)
    assert_array_equal(np.sort(tree.rows), np.arange(len(points)))
    assert_array_equal(tree.points, points[tree.rows])
    leaves = tree.nodes[tree.nodes[:, SIZE] == 1]
    assert_array_equal([*leaves[:, 0], len(points)], [0, *leaves[:, 1]])
    for node in range(0, len(tree.nodes), 17):
        rows = tree.points[slice(*tree.nodes[node, :2])]
        assert_array_equal(tree.boxes[node, ::2], rows.min(axis=0))
        assert_array_equal(tree.boxes[node, 1::2], rows.max(axis=0))


def test_an_outlier_does_not_coarsen_the_leaves():
    nodes = sorted_tree(frozen(TABLES["outlier"])).nodes
    leaves = nodes[nodes[:, SIZE] == 1]
    assert (leaves[:, 1] - leaves[:, 0]).max() <= 64
