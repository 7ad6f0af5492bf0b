import numpy as np
import pytest

from clusterapp.geometry.totals import cluster_totals, means_of, merge
from tests.algorithms.literal import exact_mean


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_means_are_correctly_rounded(offset):
    points = np.random.default_rng(0).normal(size=(3000, 3)) + offset
    labels = (np.arange(3000) % 4 - 1).astype(np.int32)
    expected = [exact_mean(points[labels == each]).tolist() for each in range(3)]
    assert means_of(cluster_totals(points, labels, 3)).tolist() == expected


def test_an_outlier_leaves_no_trace_when_it_leaves():
    points, labels = np.array([[1e13], [0.1], [0.1], [0.1]]), np.zeros(4, np.int32)
    totals = cluster_totals(points, labels, 1)
    merge(totals, -cluster_totals(points[:1], labels[:1], 1))
    assert means_of(totals).tolist() == [[0.1]]
