import numpy as np

from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.parameters import Parameters
from clusterapp.engine.problem import Problem, as_points
from clusterapp.engine.result import Outcome, conclude


def test_an_empty_cluster_is_removed_and_the_rest_keep_their_order():
    outcome = Outcome(
        labels=np.array([2, 2, -1, 0], np.int32),
        model=NearestCenter(
            centers=np.array([[9.0], [5.0], [0.0]]), radii=np.array([1.0, 2.0, 3.0])
        ),
        n_iter=1,
        stopped="",
    )
    result = conclude("any", Parameters(), Problem(as_points([0, 2, 50, 9])), outcome)
    assert result.labels.tolist() == [1, 1, -1, 0]
    assert (result.centers.tolist(), result.means.tolist()) == ([[9], [0]], [[9], [1]])
    assert (result.model.radii.tolist(), result.sizes.tolist(), result.sse) == ([1, 3], [1, 2], 2)
    np.testing.assert_array_equal(result.distances, [0, 2, np.nan, 0])
    assert result.predict([4.5, 4.4]).tolist() == [0, 1]
