import numpy as np
import pytest

from clusterapp.analysis.stability import stability
from clusterapp.errors import InputError
from tests.analysis.samples import VARIANTS, blobs, run, setup


def stability_of(name, points, **values):
    return stability(*setup(name, points)[:2], run(name, points, **values), resamples=8)


@pytest.mark.parametrize(("name", "values"), [*VARIANTS, ("maximin", {"start": 199})])
def test_blobs_are_stable(name, values):
    found = stability_of(name, blobs(3, clusters=4)[0], **values)
    assert found.word(0) == "stable" and np.median(found.jaccard) > 0.9


def test_slices_of_noise_are_not():
    found = stability_of("kmeans", np.random.default_rng(0).normal(size=(300, 8)), k=5)
    assert found.jaccard.mean() < 0.6 and found.text.startswith("0 of 5 clusters")


def test_a_run_that_needs_every_row_says_so():
    with pytest.raises(InputError, match="resamples of 4 rows"):
        stability_of("kmeans", np.arange(6.0), k=6)
