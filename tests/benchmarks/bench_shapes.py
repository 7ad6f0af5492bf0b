"""DBSCAN, HDBSCAN, trees, mixtures and `auto` beside the fastest peers, from the `bench` extra."""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

import clusterapp
from clusterapp.analysis.auto import choose
from clusterapp.engine.problem import Problem, as_points
from tests.benchmarks.bench_algorithms import MILLION, blobs, have, noise
from tests.benchmarks.harness import compare, median_seconds, peak_megabytes, seconds


def alike(least):
    return lambda ours, theirs: clusterapp.adjusted_rand(ours.labels, theirs) >= least


def dbscan():
    from dbscan import DBSCAN

    for rows, columns, radii in ((MILLION, 2, (0.02, 0.05, 0.3)), (100_000, 8, (1.0, 1.4))):
        points = blobs(rows, columns)
        for radius in radii:
            compare(
                f"DBSCAN {rows:,} × {columns}, radius {radius}",
                partial(clusterapp.cluster, points, "dbscan", radius=radius, min_points=10),
                {"dbscan": lambda p=points, r=radius: DBSCAN(p, r, 10)[1]},
                # In 8 columns the peer misjudges about 1% of the rows.
                agree=lambda ours, cores: np.mean(ours.details["core"] == cores) > 0.9,
                target=2,
                rounds=1,
            )


def hdbscan():
    import fast_hdbscan
    import quitefastmst

    for rows, columns, target in ((MILLION, 2, 10), (100_000, 8, 5)):
        points, title = blobs(rows, columns), f"HDBSCAN {rows:,} × {columns}"
        ours = partial(clusterapp.cluster, points, "hdbscan", min_size=500, min_points=10)
        # Its min_samples leaves out the row itself.
        peer = partial(
            fast_hdbscan.HDBSCAN(min_cluster_size=500, min_samples=9).fit_predict, points
        )
        compare(title, ours, {"fast_hdbscan": peer}, agree=alike(0.95), target=target, rounds=1)
        compare(title, ours, {"quitefastmst's tree": partial(quitefastmst.mst_euclid, points, 9)})


def ward():
    import fastcluster

    for rows, columns, target in ((50_000, 2, 20), (20_000, 8, 3)):
        points = blobs(rows, columns)
        compare(
            f"Ward {rows:,} × {columns}",
            partial(clusterapp.cluster, points, "hierarchical", k=20),
            {"fastcluster": partial(fastcluster.linkage_vector, points, "ward")},
            agree=lambda ours, theirs: np.allclose(ours.linkage, theirs),
            target=target,
            rounds=1,
        )


def mixture():
    warnings.simplefilter("ignore", ConvergenceWarning)
    for rows, columns, target in ((200_000, 2, 10), (100_000, 8, 5)):
        points, peer = blobs(rows, columns), GaussianMixture(20, max_iter=20, tol=0, random_state=0)
        compare(
            f"mixture {rows:,} × {columns}, k = 20, 20 iterations",
            partial(clusterapp.cluster, points, "mixture", k=20, max_iter=20, tolerance=0),
            {"scikit-learn": partial(peer.fit, points)},
            agree=lambda ours, theirs, p=points: ours.log_likelihood > theirs.score(p) - 0.01,
            target=target,
            rounds=1,
        )


def choosing():
    unit = median_seconds(partial(HDBSCAN(copy=True).fit, blobs(10_000, 2)), 3)
    print(f"The unit is one fit of scikit-learn's HDBSCAN to 10,000 × 2: {unit:.2f} s")
    for rows, columns in (
        (300, 4),
        (10_000, 2),
        (MILLION, 2),
        (MILLION, 3),
        (MILLION, 8),
        (50_000, 64),
    ):
        for make in (blobs, noise):
            taken = median_seconds(partial(choose, Problem(as_points(make(rows, columns)))), 1)
            short = ", SHORT" * (taken > 4 * unit)
            print(
                f"auto on {make.__name__} {rows:,} × {columns}:"
                f" {taken / unit:.1f} units (limit 4{short})"
            )


def million():
    for columns in (2, 8):
        points = blobs(MILLION, columns)
        for name, values in (
            ("dbscan", {"radius": 1000, "min_points": 10}),
            ("hdbscan", {"min_size": 500, "min_points": 10}),
            ("modes", {"k": 20, "neighbours": 10}),
            *(
                ("hierarchical", {"k": 20, "linkage": each})
                for each in ("ward", "single", "average")
            ),
            ("mixture", {"k": 20, "max_iter": 20}),
        ):
            clusterapp.cluster(points[:20_000], name, **values)
            peak = []
            run = partial(clusterapp.cluster, points, name, **values)
            taken = seconds(lambda run=run, peak=peak: peak.append(peak_megabytes(run)))
            print(
                f"{name} {values} on 1M × {columns}: {taken:.1f} s, peak {peak[0]:,.0f} MB",
                flush=True,
            )


def main():
    for part, *peers in (
        (dbscan, "dbscan"),
        (hdbscan, "fast_hdbscan", "quitefastmst"),
        (ward, "fastcluster"),
    ):
        if all(map(have, peers)):
            part()
    mixture()
    choosing()
    million()
