import numpy as np
import pytest
from sklearn.decomposition import PCA

from clusterapp.analysis.projection import principal_components


@pytest.mark.parametrize("shape", [(500, 6), (60, 900), (700, 400)])
def test_components_match_scikit_learn(shape):
    random = np.random.default_rng(0)
    signal = (random.normal(size=(shape[0], 3)) * [5, 3, 1]) @ random.normal(size=(3, shape[1]))
    points = signal + random.normal(size=shape)
    ours, theirs = principal_components(points + 1.7e9), PCA(2, svd_solver="full").fit(points)
    assert ours.shares == pytest.approx(theirs.explained_variance_ratio_, rel=1e-5)
    assert ours.axes == pytest.approx(theirs.components_, abs=1e-4)
    assert ours.project(points + 1.7e9) == pytest.approx(theirs.transform(points), abs=1e-2)


@pytest.mark.parametrize("points", [np.ones((5, 3)), np.ones((1, 3)), np.ones((0, 3))])
def test_points_without_spread_keep_their_axes(points):
    found = principal_components(points)
    assert found.axes.tolist() == [[1, 0, 0], [0, 1, 0]] and found.shares.tolist() == [0, 0]


def test_signs_do_not_depend_on_row_order():
    random = np.random.default_rng(1)
    points = random.normal(size=(100, 2)) @ [[1, -1], [0, 1]]
    points /= points.std(axis=0)
    for _ in range(5):
        assert (principal_components(random.permutation(points)).axes[:, 0] > 0).all()
