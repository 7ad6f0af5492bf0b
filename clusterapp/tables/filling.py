"""Filling a row's gaps from the rows that are like it."""

from dataclasses import dataclass

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.tables.threads import product

_MOST_PROTOTYPES = 32
_ROWS_EACH, _LEAST_ROWS = 8, 3
_ROUNDS = 6
_SOFTNESS = 4
"""Prototypes fit their own rows too well, so the variance about them is taken as this much more."""


@dataclass(frozen=True, eq=False)
class Filler:
    """The means of small groups of similar rows. A gap gets their mean, weighted by nearness."""

    prototypes: Floats
    sizes: Floats
    deviation: float
    """Of a coordinate about its prototype, softened."""

    @classmethod
    def fitted(cls, sample: Floats) -> "Filler":
        """k-means over the coordinates that each row has. The order of the rows plays no part."""
        known = ~np.isnan(sample)
        mean = np.where(known, sample, 0).sum(axis=0) / known.sum(axis=0).clip(1)
        rows = np.where(known, sample - mean, 0)
        order = np.lexsort((np.abs(rows).sum(axis=1), rows.sum(axis=1)))
        rows, weights = rows[order], known[order].astype(np.float64)
        count = int(np.clip(len(rows) // _ROWS_EACH, 1, _MOST_PROTOTYPES))
        lacking = (weights == 0).sum(axis=1)
        fullest = rows[lacking <= np.median(lacking)]
        prototypes = fullest[(2 * np.arange(count) + 1) * len(fullest) // (2 * count)]
        for _ in range(_ROUNDS):
            nearest = _costs(rows, weights, prototypes).argmin(axis=0)
            members = (nearest == np.arange(count)[:, None]).astype(np.float64)
            counts = product(members, weights)
            prototypes = np.where(counts > 0, product(members, rows) / counts.clip(1), prototypes)
        variance = (weights * (rows - prototypes[nearest]) ** 2).sum() / max(weights.sum(), 1)
        deviation = max(np.sqrt(_SOFTNESS * variance), 1e-6 * np.abs(rows).max()) or 1.0
        # The mean of one or two rows would give them away in a model file.
        sizes = members.sum(axis=1)
        kept = sizes >= min(_LEAST_ROWS, sizes.max())
        return cls(prototypes[kept] + mean, sizes[kept], float(deviation))

    def fill(self, points: Floats) -> Floats:
        """`points` with an estimate for each NaN."""
        middle = self.prototypes.mean(axis=0)
        prototypes = (self.prototypes - middle) / self.deviation
        known = ~np.isnan(points)
        rows = np.where(known, (points - middle) / self.deviation, 0).clip(-1e12, 1e12)
        costs = _costs(rows, known, prototypes)
        costs -= costs.min(axis=0)
        costs *= -0.5
        odds = np.exp(np.maximum(costs, -60, out=costs), out=costs)
        totals = product(np.vstack([self.prototypes.T * self.sizes, self.sizes]), odds)
        return np.where(known, points, (totals[:-1] / totals[-1]).T)


def _costs(rows: Floats, known: np.ndarray, prototypes: Floats) -> Floats:
    """(prototypes, rows) squared distances over the known coordinates, less a term for each row."""
    return product(np.hstack([prototypes**2, -2 * prototypes]), np.hstack([known, rows]).T)
