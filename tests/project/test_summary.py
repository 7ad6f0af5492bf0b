import json
from dataclasses import replace

import numpy as np

from clusterapp.project.summary import cluster_name, original_means, summarize, table_labels


def test_means_are_true_means_in_the_users_units_under_a_logarithm(customers, run_on):
    run = run_on(customers, log=["income"], scale="zscore")
    labels, income = table_labels(run), run.prepared.table.numbers("income")
    assert labels[3] == -1
    expected = [income[labels == cluster].mean() for cluster in range(3)]
    np.testing.assert_allclose(original_means(run)[:, 1], expected)


def test_a_cluster_is_named_by_the_user_its_class_or_its_number(customers, run_on):
    run = replace(run_on(customers), names={1: "Savers"})
    assert [cluster_name(run, cluster) for cluster in (0, 1)] == ["Cluster 1", "Savers"]
    assert cluster_name(run_on(customers, "knn", target="kind"), 0) == "retired"


def test_the_summary_is_json_with_rows_counted_from_one(customers, run_on):
    run = run_on(customers, "maximin", {"mu": 0.5, "start": 6})
    summary = json.loads(json.dumps(summarize(run), allow_nan=False))
    assert summary["parameters"]["start"] == 7
    assert (sum(summary["sizes"]), summary["rows_incomplete"]) == (59, 1)
