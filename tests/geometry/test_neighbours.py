import numpy as np
import pytest

from clusterapp.geometry.neighbours import Sites


@pytest.mark.parametrize("columns", [1, 4, 20])
@pytest.mark.parametrize("need", [1, 10, 700])
def test_search_finds_the_nearest_rows_and_all_ties(columns, need):
    random = np.random.default_rng(need)
    points = np.round(random.lognormal(0, 2, (3000, columns)))
    queries = np.vstack([points[:40], np.full((1, columns), 1e5)])
    sites = Sites(points)
    assert (sites.points[sites.of_row] == points).all()
    assert len(sites.points) == len(np.unique(points, axis=0))
    found = sites.search(queries, need)
    for query, start, stop in zip(queries, found.starts, found.starts[1:], strict=False):
        squared = ((points - query) ** 2).sum(axis=1)
        expected = squared <= np.sort(squared)[need - 1]
        assert (np.isin(sites.of_row, found.sites[start:stop]) == expected).all()
        assert (np.diff(found.squared[start:stop]) >= 0).all()
