import numpy as np
import pytest

from clusterapp.analysis.verdict import verdict
from tests.analysis.samples import VARIANTS, blobs, run

random = np.random.default_rng(0)
NOISE = {
    "uniform": random.random((600, 2)),
    "gaussian": random.normal(size=(600, 5)),
    "stretched": random.random((400, 3)) * [30, 2, 1],
    "correlated": random.normal(size=(400, 3)) @ random.normal(size=(3, 3)),
    "skewed": random.lognormal(size=(600, 2)),
}


@pytest.mark.parametrize(("name", "values"), VARIANTS)
@pytest.mark.parametrize("kind", NOISE)
def test_noise_has_no_clear_groups(kind, name, values):
    found = verdict(NOISE[kind], run(name, NOISE[kind], **values).labels)
    assert found.text.startswith("No clear groups")


@pytest.mark.parametrize("seed", range(8))
def test_blobs_are_clear_groups(seed):
    assert verdict(*blobs(seed)).level == "clear"


def test_gaps_cut_by_leaving_rows_out_are_no_groups():
    points = NOISE["uniform"]
    labels = np.select([points[:, 0] < 0.3, points[:, 0] > 0.7], [0, 1], -1).astype(np.int32)
    assert verdict(points, labels).level == "none"


def test_one_cluster_with_an_outlier_is_no_grouping():
    labels = (np.arange(600) == 0).astype(np.int32)
    assert "fewer than two" in verdict(NOISE["uniform"], labels).reason
    assert verdict(NOISE["uniform"], labels * 0 - 1).level == "none"


@pytest.mark.parametrize(("width", "level"), [(0.3, "clear"), (1, "none")])
def test_thousands_of_clusters(width, level):
    labels = np.arange(50_000, dtype=np.int32) % 2500
    jitter = np.random.default_rng(1).uniform(0, width, (50_000, 2))
    assert verdict(np.column_stack(divmod(labels, 50)) + jitter, labels).level == level


@pytest.mark.parametrize("scale", [1e-100, 1e100])
@pytest.mark.parametrize(("gap", "level"), [(0, "none"), (3, "clear")])
def test_any_scale(scale, gap, level):
    labels = (NOISE["uniform"][:, 0] > 0.5).astype(np.int32)
    assert verdict((NOISE["uniform"] + gap * labels[:, None]) * scale, labels).level == level
