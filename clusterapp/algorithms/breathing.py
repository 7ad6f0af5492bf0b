"""The search behind k-means' `best` start, after Fritzke's breathing k-means.

A round adds centres to the clusters with the largest error, lets them settle, and merges as many
pairs where that costs least. Rounds that fail to lower J move fewer centres, down to none.
"""

from collections import deque
from collections.abc import Generator
from functools import partial

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.algorithms import keys
from clusterapp.algorithms.lloyd import Lloyd
from clusterapp.arrays import Floats, Indices
from clusterapp.engine.shapes import Marker
from clusterapp.engine.steps import Draft, Step
from clusterapp.geometry.pairs import nearest_later
from clusterapp.messages import tr, trn

_FIRST_DEPTH = 5
"""How many centres the first round adds and removes."""
_GAIN = 1e-4
"""The share of J that a round must save to count as a success."""
_ROUGH = 0.005
"""Inside the search, k-means has settled when no more than this share of rows changes."""
_SEARCH = 4


def breathe(lloyd: Lloyd, seed: int) -> Generator[Draft, None, int]:
    """Leave the best centres found in `lloyd`, and return the number of rounds."""
    rng = np.random.default_rng([seed, 1])
    tolerated = int(_ROUGH * len(lloyd.partition.points))
    yield from lloyd.settle(tolerated)
    errors = lloyd.errors()
    best, least = lloyd.centers, float(errors.sum())
    depth, rounds = min(_FIRST_DEPTH, len(best)) if len(best) > 1 else 0, 0
    while amount := min(depth, int(np.count_nonzero(errors))):
        added = _beside_worst(lloyd, errors, amount, rng)
        lloyd.centers = np.vstack([lloyd.centers, added])
        deque(lloyd.settle(tolerated), maxlen=0)
        lloyd.centers, removed = _merge_cheapest(lloyd.centers, lloyd.partition.sizes, amount)
        deque(lloyd.settle(tolerated), maxlen=0)
        errors, rounds = lloyd.errors(), rounds + 1
        error = float(errors.sum())
        yield partial(_round_step, lloyd, rounds, added, removed, error, least)
        if error >= least * (1 - _GAIN):
            depth = amount - 1
        if error < least:
            best, least = lloyd.centers, error
    if rounds:
        lloyd.centers = best
        lloyd.partition.assign(best)
        yield partial(_final_step, lloyd)
    return rounds


def _beside_worst(lloyd: Lloyd, errors: Floats, amount: int, rng: np.random.Generator) -> Floats:
    worst = np.argsort(-errors, kind="stable")[:amount]
    spreads = np.sqrt(errors[worst] / lloyd.partition.sizes[worst])
    nudges = rng.uniform(-0.01, 0.01, (amount, lloyd.centers.shape[1]))
    return lloyd.centers[worst] + nudges * spreads[:, None]


def _merge_cheapest(centers: Floats, sizes: Indices, amount: int) -> tuple[Floats, Floats]:
    """The centres after `amount` merges, and where those that went had been."""
    centers, weights, removed = centers.copy(), sizes.astype(float), []
    for _ in range(amount):
        checkpoint()
        partners, squares = nearest_later(centers)
        # What a merge adds to J (Ward, 1963).
        costs = squares * weights * weights[partners] / (weights + weights[partners])
        cheapest = int(costs.argmin())
        kept, gone = sorted((cheapest, partners[cheapest]))
        removed.append(centers[gone].copy())
        weights[kept] += weights[gone]
        centers[kept] += (centers[gone] - centers[kept]) * (weights[gone] / weights[kept])
        # The last centre fills the gap, so that other rows keep their labels.
        centers[gone], weights[gone] = centers[-1], weights[-1]
        centers, weights = centers[:-1], weights[:-1]
    return centers, np.array(removed)


def _round_step(
    lloyd: Lloyd, rounds: int, added: Floats, removed: Floats, error: float, least: float
) -> Step:
    values = {"round": rounds, "error": error, "least": least}
    if error < least:
        caption = trn(
            "Search round {round}: {n:,} centre added where the error is largest, then {n} removed"
            " where that costs least. J = {error}, better than {least}.",
            "Search round {round}: {n:,} centres added where the error is largest, then {n}"
            " removed where that costs least. J = {error}, better than {least}.",
            len(added),
            **values,
        )
    else:
        caption = trn(
            "Search round {round}: {n:,} centre added where the error is largest, then {n} removed"
            " where that costs least. J = {error}, no better than {least}.",
            "Search round {round}: {n:,} centres added where the error is largest, then {n}"
            " removed where that costs least. J = {error}, no better than {least}.",
            len(added),
            **values,
        )
    return Step(
        caption=caption,
        line=_SEARCH,
        centers=lloyd.centers,
        labels=lloyd.partition.row_labels(),
        shapes=(
            *(Marker(center, tr("added"), "accepted") for center in added),
            *(Marker(center, tr("removed"), "refused") for center in removed),
        ),
        facts={
            keys.ROUND: rounds,
            keys.CENTRES_ADDED: len(added),
            "J": error,
            keys.BEST_J: min(error, least),
        },
        curve={"J": error},
        cells=True,
    )


def _final_step(lloyd: Lloyd) -> Step:
    error = float(lloyd.errors().sum())
    return Step(
        caption=trn(
            "After {n:,} iteration in all, the search gains no more, and keeps the best centres"
            " that it found. J = {error}.",
            "After {n:,} iterations in all, the search gains no more, and keeps the best centres"
            " that it found. J = {error}.",
            lloyd.n_iter,
            error=error,
        ),
        line=_SEARCH,
        centers=lloyd.centers,
        labels=lloyd.partition.row_labels(),
        facts={"J": error},
        curve={"J": error},
        cells=True,
    )
