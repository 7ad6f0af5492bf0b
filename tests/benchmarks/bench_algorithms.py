"""The clustering algorithms beside the fastest peers. Install the `bench` extra first.

`python -m tests.benchmarks.bench_algorithms [PART ...]` runs some parts only.
"""

import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

import clusterapp
from clusterapp import algorithms
from clusterapp.errors import InputError
from tests.algorithms import literal
from tests.benchmarks.harness import compare, median_seconds, peak_megabytes, seconds

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data" / "benchmark"
MILLION = 1_000_000


def blobs(rows, columns, groups=20):
    """Gaussian groups of spread 1 that overlap: neighbours lie about 3 to 5 apart."""
    rng = np.random.default_rng(0)
    scale = 0.9 * groups**0.5 * 3 if columns == 2 else 7 / columns**0.5
    centers = rng.uniform(-scale, scale, (groups, columns))
    return centers[rng.integers(groups, size=rows)] + rng.normal(size=(rows, columns))


def noise(rows, columns, groups=None):
    return np.random.default_rng(0).random((rows, columns))


def have(module):
    if (found := find_spec(module)) is None:
        print(f"({module} is not installed)")
    return found is not None


def same_labels(result, labels):
    return np.array_equal(result.labels, labels)


def _scikit_centers(points, start, method):
    model = KMeans(len(start), init=start, n_init=1, max_iter=100, tol=0, algorithm=method)
    return model.fit(points).cluster_centers_


def _faiss_centers(points, start, iterations):
    """Given float32 and told when to stop, both for free. It labels no rows at the end."""
    import faiss

    model = faiss.Kmeans(
        points.shape[1], len(start), niter=iterations, max_points_per_centroid=10**9
    )
    model.train(points, init_centroids=start.astype(np.float32))
    return model.centroids


def _same_error(points, result, centers):
    """float32 sends faiss down a slightly different path, so its centres are judged by J."""
    if centers.dtype == np.float64:
        return np.allclose(result.centers, centers, atol=1e-8)
    error = ((points - centers[literal.nearest(points, centers)]) ** 2).sum()
    return abs(error / result.sse - 1) < 0.01


def _kmeans_row(rows, columns, k, target, rounds=3):
    for make in (blobs, noise):
        points = make(rows, columns, k)
        start = points[:k].copy()
        ours = partial(clusterapp.cluster, points, "kmeans", centers=start, max_iter=100)
        iterations = ours().n_iter
        peers = {
            f"scikit-learn {method}": partial(_scikit_centers, points, start, method)
            for method in ("lloyd", "elkan")
        }
        if rows > 10_000 and have("faiss"):
            peers["faiss"] = partial(_faiss_centers, points.astype(np.float32), start, iterations)
        title = f"k-means {rows:,}×{columns} k={k}, {make.__name__}, {iterations} iterations"
        compare(
            title, ours, peers, target=target, agree=partial(_same_error, points), rounds=rounds
        )


def kmeans_flat():
    for k in (20, 100):
        _kmeans_row(MILLION, 2, k, 15)


def kmeans_wide():
    for rows, columns, k in ((300_000, 8, 20), (100_000, 32, 50), (50_000, 128, 20)):
        _kmeans_row(rows, columns, k, 2)


def kmeans_small():
    for rows in (200, 2_000):
        _kmeans_row(rows, 2, 5, 1, rounds=21)
        _kmeans_row(rows, 10, 8, 1, rounds=21)


def public_sets():
    for name in ("s1.csv", "s3.csv", "a3.csv", "unbalance.csv", "birch1.csv.gz"):
        table = np.loadtxt(PUBLIC / name, delimiter=",", skiprows=1)
        points, classes = np.ascontiguousarray(table[:, :-1]), table[:, -1]
        yield name, points, np.array([points[classes == c].mean(0) for c in np.unique(classes)])


def finds_every_cluster(centers, means):
    both_ways = literal.nearest(centers, means), literal.nearest(means, centers)
    return all(len(set(found)) == len(means) for found in both_ways)


def kmeans_best():
    if not PUBLIC.is_dir() or not have("bkmeans"):
        return
    from bkmeans import BKMeans

    sets = list(public_sets())
    compare(
        "k-means best on the five public sets",
        lambda: [clusterapp.cluster(points, k=len(means)).sse for _, points, means in sets],
        {
            "bkmeans": lambda: [
                BKMeans(len(means)).fit(points).inertia_ for _, points, means in sets
            ]
        },
        target=5,
        agree=lambda ours, theirs: np.all(np.array(ours) < 1.002 * np.array(theirs)),
    )
    for name, points, means in sets:
        runs = (clusterapp.cluster(points, k=len(means), seed=seed) for seed in range(100))
        found = sum(finds_every_cluster(run.centers, means) for run in runs)
        print(f"  {name}: every cluster found in {found} of 100 runs")


def threshold():
    if not have("deeptime"):
        return
    from deeptime.clustering import RegularSpace

    for make, radius in ((blobs, 1.35), (noise, 0.057)):
        points = make(MILLION, 2)
        ours = partial(clusterapp.cluster, points, "threshold", threshold=radius)

        def peer(points=points, radius=radius):
            model = RegularSpace(radius, max_centers=10_000, n_jobs=2).fit(points).fetch_model()
            model.transform(points, n_jobs=2)
            return model.cluster_centers

        compare(
            f"threshold 1M×2, {make.__name__}, {ours().n_clusters} clusters",
            ours,
            {"deeptime": peer},
            target=10,
            agree=lambda result, centers: np.allclose(result.centers, centers),
        )


def maximin():
    if not have("fpsample"):
        return
    from fpsample import bucket_fps_kdline_sampling

    for make in (blobs, noise):
        points = make(MILLION, 2)
        ours = partial(clusterapp.cluster, points, "maximin", mu=0.135)
        result = ours()
        peers = {
            f"fpsample h={h}": partial(bucket_fps_kdline_sampling, points, result.n_clusters, h)
            for h in (5, 7, 9)
        }

        def covers_as_well(result, rows, points=points):
            """fpsample picks its own first row, so the two are judged by their farthest row."""
            gaps = points - points[rows][literal.nearest(points, points[rows])]
            return 0.8 < result.distances.max() / np.linalg.norm(gaps, axis=1).max() < 1.25

        title = f"maximin 1M×2, {make.__name__}, {result.n_clusters} centres"
        compare(title, ours, peers, target=2, agree=covers_as_well, rounds=5)


def _against_literal(name, points, **given):
    ours = partial(clusterapp.cluster, points, name, **given)
    rule = partial(getattr(literal, name), points, **given)
    if name != "sequential":
        rule = partial(rule, mean=literal.plain_mean)
    answer, took = [], median_seconds(ours, 3)
    theirs = seconds(lambda: answer.append(rule()))
    result = ours()
    assert same_labels(result, answer[0]), f"{name}: the labels differ from the literal rule's"
    print(
        f"{name} {len(points):,}×{points.shape[1]}, {result.n_clusters} clusters:"
        f" {took * 1e3:,.1f} ms, peak {peak_megabytes(ours):,.0f} MB;"
        f" literal rule {theirs * 1e3:,.0f} ms; {theirs / took:.1f}×"
        f" (target 10×{', SHORT' * (theirs < 10 * took)})",
        flush=True,
    )


def literal_rules():
    for rows, columns, radius in ((MILLION, 2, 4.0), (100_000, 16, 6.0)):
        points = blobs(rows, columns)
        limits = {"min_size": 100, "split_sd": 1.1, "merge_distance": 1.5, "max_merges": 2}
        _against_literal("isodata", points, k=20, centers=points[:10], iterations=20, **limits)
        _against_literal("forel", points, radius=radius)
        radii = {"r_min": 0.7 * radius, "r_max": 1.3 * radius, "delta": radius / 10}
        sizes = {"n_min": rows // 100, "n_max": rows // 8, "max_oscillations": 3}
        _against_literal("pulsar", points, **radii, **sizes)


def sequential():
    if not have("pyclustering"):
        return
    from pyclustering.cluster.bsas import bsas

    for rows, columns, radius in ((MILLION, 2, 3.0), (100_000, 16, 7.0)):
        points = blobs(rows, columns)
        given = {"start_clusters": 1, "merge_distance": radius / 3, "max_distance": radius}
        ours = partial(clusterapp.cluster, points, "sequential", **given)
        listed = points.tolist()
        compare(
            f"sequential {rows:,}×{columns}, {ours().n_clusters} clusters",
            ours,
            {"pyclustering BSAS": lambda r=radius, p=listed: bsas(p, 10_000, r).process()},
            target=10,
            rounds=1,
        )


def scaling():
    figures = []
    for rows in (MILLION, 10 * MILLION):
        points = noise(rows, 2)
        run = partial(clusterapp.cluster, points, "kmeans", centers=points[:20], max_iter=100)
        figures.append((median_seconds(run, 3) / run().n_iter, peak_megabytes(run)))
        print(f"k-means {rows:,}×2: {figures[-1][0] * 1e3:.2f} ms an iteration,", end=" ")
        print(f"peak {figures[-1][1]:,.0f} MB")
    time, memory = np.divide(figures[1], figures[0])
    print(f"ten times the rows: {time:.1f}× the time (at most 13), {memory:.1f}× the memory (11)")


def dragging():
    for points in (blobs(5_000, 2, 6), noise(5_000, 2), blobs(5_000, 8, 6)):
        times = []
        for name in algorithms.CLUSTERING:
            used = clusterapp.cluster(points, name).parameters.as_dict()
            took = median_seconds(partial(clusterapp.cluster, points, name, **used), 9)
            times.append(f"{name} {took * 1e3:.1f}")
        print(f"5,000×{points.shape[1]} at suggested values, ms: {', '.join(times)}")


def awkward():
    plain = blobs(MILLION, 2)
    tables = {
        "blobs": plain,
        "sorted rows": plain[np.argsort(plain[:, 0])],
        "one far outlier": np.vstack([plain, [1e12, 1e12]]),
        "mostly duplicates": np.vstack([np.zeros((MILLION - 1000, 2)), plain[:1000]]),
        "8 columns": blobs(MILLION, 8),
    }
    pulses = {"r_min": 1e-9, "delta": 1e-6, "n_min": 5, "n_max": 50, "max_oscillations": 3}
    settings = [
        ("kmeans", {"k": 20}),
        ("threshold", {"threshold": 1e-6}),
        ("maximin", {"mu": 1e-6}),
        ("forel", {"radius": 1e-6}),
        ("pulsar", {"r_max": 1e-6, **pulses}),
        ("sequential", {"start_clusters": 1, "merge_distance": 0, "max_distance": 1e-6}),
    ]

    def attempt(points, name, given):
        try:
            clusterapp.cluster(points, name, **given)
        except InputError as error:
            assert "max_clusters" in str(error)

    for title, points in tables.items():
        times = (f"{n} {seconds(partial(attempt, points, n, given)):.2f}" for n, given in settings)
        print(f"{title}, s: {', '.join(times)}", flush=True)


PARTS = (
    *(kmeans_flat, kmeans_wide, kmeans_small, kmeans_best, threshold, maximin),
    *(literal_rules, sequential, scaling, dragging, awkward),
)


def main():
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
