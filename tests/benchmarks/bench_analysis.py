"""Scores beside scikit-learn's, and what a suggestion costs beside the run that it starts."""

from functools import partial

import numpy as np
from sklearn import metrics
from sklearn.decomposition import PCA

from clusterapp.analysis import scores
from clusterapp.analysis.projection import principal_components
from clusterapp.analysis.suggest import suggest
from clusterapp.engine.runner import solve
from tests.analysis.samples import VARIANTS, blobs, setup
from tests.benchmarks.harness import compare, median_seconds


def overlapping(rows, columns, clusters, spread):
    random = np.random.default_rng(0)
    labels = random.integers(0, clusters, rows).astype(np.int32)
    centers = spread * random.normal(size=(clusters, columns))
    return centers[labels] + random.normal(size=(rows, columns)), labels


def beside(title, ours, theirs, *arguments, target=2, rounds=3):
    peers = {"scikit-learn": partial(theirs, *arguments)}
    compare(
        title, partial(ours, *arguments), peers, target=target, agree=np.allclose, rounds=rounds
    )


def main():
    for columns, target in ((2, 6), (16, 3)):
        # With all clusters in one place, none can be skipped: the worst case.
        for kind, spread in (("overlapping blobs", 2), ("random labels", 0)):
            beside(
                f"silhouette, 20,000×{columns}, {kind}",
                scores.silhouette,
                metrics.silhouette_samples,
                *overlapping(20_000, columns, 10, spread),
                target=target,
                rounds=1,
            )
    points, labels = data = overlapping(1_000_000, 8, 20, 2)
    beside(
        "Calinski-Harabasz, 1M×8", scores.calinski_harabasz, metrics.calinski_harabasz_score, *data
    )
    beside("Davies-Bouldin, 1M×8", scores.davies_bouldin, metrics.davies_bouldin_score, *data)
    beside(
        "adjusted Rand, 1M", scores.adjusted_rand, metrics.adjusted_rand_score, labels, labels // 2
    )
    beside(
        "principal components, 1M×8",
        lambda: principal_components(points).shares,
        lambda: PCA(2).fit(points).explained_variance_ratio_,
        target=None,
    )
    for rows in (300, 1_000_000):
        points = blobs(1, clusters=8, columns=8, rows=rows)[0]
        for name, values in VARIANTS:
            algorithm, problem, given = setup(name, points, **values)
            search = partial(suggest, algorithm, problem, given)
            run = partial(solve, algorithm, problem, search())
            print(
                f"suggest {' '.join([name, *values.values()])}, {rows:,}×8:"
                f" {median_seconds(search, 3) * 1e3:,.0f} ms;"
                f" the run {median_seconds(run, 1) * 1e3:,.0f} ms"
            )
