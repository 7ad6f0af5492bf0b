import numpy as np
import pandas as pd
import pytest

from clusterapp.engine.problem import as_points
from clusterapp.errors import InputError


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e200])
@pytest.mark.parametrize("rows", [3, 400_000])
def test_a_value_that_cannot_be_clustered_is_located(value, rows):
    points = np.zeros((rows, 3))
    points[-1, 1] = value
    with pytest.raises(InputError, match=rf"\[{rows - 1}, 1\]"):
        as_points(points)


@pytest.mark.parametrize("values", [[], [[]], [[1, 2], [3]], [["a"]], [1j], np.zeros((2, 2, 2)), 3])
def test_what_is_not_a_table_of_numbers_is_refused(values):
    with pytest.raises(InputError):
        as_points(values)


def test_frames_lists_and_views_become_read_only_rows():
    expected = [[1, 3], [2, 4]]
    for values in (pd.DataFrame({"a": [1, 2], "b": [3.0, 4]}), np.array([[1, 2], [3, 4]]).T):
        points = as_points(values)
        assert points.tolist() == expected
        assert points.flags.c_contiguous and not points.flags.writeable
