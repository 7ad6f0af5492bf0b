"""Leave-one-out for every k to 50, beside one neighbour search of scikit-learn."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

import clusterapp
from tests.benchmarks.harness import compare, median_seconds


def overlapping_classes(rows, columns):
    random = np.random.default_rng(rows)
    classes = random.integers(0, 5, rows)
    return random.normal(size=(5, columns))[classes] + random.normal(size=(rows, columns)), classes


def leave_one_out(rows, columns, target=None):
    points, classes = overlapping_classes(rows, columns)

    def agree(knn, neighbours):
        return knn.accuracies[0] == (classes[neighbours[:, 0]] == classes).mean()

    search = NearestNeighbors(n_neighbors=50).fit(points)
    compare(
        f"k-NN leave-one-out, {rows:,}×{columns}",
        lambda: clusterapp.classify(points, classes),
        {"scikit-learn kneighbors": lambda: search.kneighbors(return_distance=False)},
        target=target,
        agree=agree,
    )


def main():
    leave_one_out(100_000, 4, target=2)
    leave_one_out(20_000, 10)
    leave_one_out(20_000, 64)

    points, classes = overlapping_classes(1_000_000, 4)
    survey = np.round(points).clip(-2, 2)
    taken = median_seconds(lambda: clusterapp.classify(survey, classes), rounds=3)
    print(f"k-NN leave-one-out, 1,000,000 survey rows: {taken * 1e3:,.0f} ms")
    knn = clusterapp.classify(*overlapping_classes(5_000, 2), k=15)
    grid = np.mgrid[-5:5:200j, -5:5:200j].reshape(2, -1).T
    taken = median_seconds(lambda: knn.probabilities(grid))
    print(f"k-NN probabilities on a 200×200 grid: {taken * 1e3:,.0f} ms")
