"""Rows that lie far from every large cluster: Tukey's fence on the distances to its mean."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from clusterapp.activity import checkpoint
from clusterapp.analysis.groups import addends
from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.distance import Norm
from clusterapp.engine.models.base import Model
from clusterapp.engine.result import Result
from clusterapp.errors import InputError, ParameterError
from clusterapp.geometry.compiler import kernel
from clusterapp.geometry.distance import addend, square_of
from clusterapp.geometry.pool import chunk_size, map_chunks
from clusterapp.messages import tr, trn

FENCE = 3.0

_HIGHEST_SCORE = 1e9
"""Stands for infinity: the score of a row apart from a cluster of identical rows."""
_ROUNDING = 1e-12
_TILE = 256


@dataclass(frozen=True, eq=False)
class Spreads:
    """Each cluster's mean, size and quartiles of distance, which serve for any fence."""

    means: Floats
    sizes: Indices
    quartiles: Floats
    """(clusters, 2) Q1 and Q3 of the rows' distances to the mean."""
    model: Model
    """If it offers `misfits`, those are the scores, and the quartiles are not used."""

    @classmethod
    def of(cls, points: Floats, result: Result) -> "Spreads":
        if points.shape != (len(result.labels), result.means.shape[1]):
            raise InputError(tr("The points must be those that the result was made from."))
        ends, norm = np.cumsum(result.sizes), result.model.distance.norm
        distances = _grouped_distances(
            points, result.labels, result.means, ends - result.sizes, norm
        )
        quartiles = np.zeros((len(ends), 2))
        for cluster in np.flatnonzero(result.sizes >= 3):
            checkpoint()
            own = distances[ends[cluster] - result.sizes[cluster] : ends[cluster]]
            quartiles[cluster] = np.quantile(own, (0.25, 0.75), overwrite_input=True)
        return cls(result.means, result.sizes, quartiles, result.model)

    def reaches(self, fence: float) -> Floats:
        """(clusters,) Q3 + fence × IQR; NaN for a cluster too small or scattered to be large."""
        first, third = self.quartiles.T
        reach = third + fence * (third - first)
        typical = _median_over_rows(self.sizes, self.sizes)
        large = self.sizes >= max(3, 0.02 * typical)
        usual = _median_over_rows(reach[large], self.sizes[large])
        scattered = (self.sizes < typical / 4) & (reach > 5 * usual)
        return np.where(large & ~scattered, reach, np.nan)

    def score(self, points: Floats, fence: float = FENCE) -> "Anomalies":
        """Score any points of the clustered space: the rows clustered, or new ones."""
        if not (isinstance(fence, Real) and math.isfinite(fence) and fence >= 0):
            raise ParameterError(
                "fence", tr("The fence must be a number from 0, not {fence}.", fence=repr(fence))
            )
        if (own := self.model.misfits(points)) is not None:
            scores, reaches = (
                np.minimum(own.scores, _HIGHEST_SCORE),
                np.full(len(self.sizes), np.nan),
            )
            return Anomalies(self, points, float(fence), reaches, scores, own.clusters, own.anchors)
        reaches = self.reaches(fence)
        large = np.flatnonzero(~np.isnan(reaches))
        scores, nearest = np.full(len(points), np.nan), np.full(len(points), -1, np.int32)
        if len(large):
            means, norm = self.means[large], self.model.distance.norm
            # Rounding must not push rows that are exactly at the reach, or at the mean, outside.
            slack = 4 * np.spacing(np.abs(means).max(axis=1)) + _ROUNDING * reaches[large]
            limits = np.maximum(reaches[large] + slack, 1e-150)

            def work(start: int, stop: int) -> None:
                part = slice(start, stop)
                _score(points[part], means, limits, large, scores[part], nearest[part], norm)

            map_chunks(work, len(points), max(_TILE, chunk_size(means.size + 8)))
        return Anomalies(self, points, float(fence), reaches, scores, nearest)


@dataclass(frozen=True, eq=False, repr=False)
class Anomalies:
    spreads: Spreads
    points: Floats
    fence: float
    reaches: Floats
    """(clusters,) the distance from the mean at which a row scores 1; NaN unless large."""
    scores: Floats
    """(rows,) above 1 for an anomaly. All NaN if no cluster is large."""
    nearest: Labels
    """(rows,) the large cluster that gave the score."""
    anchors: Labels | None = None
    """(rows,) where the model scores by its own measure, the point that each was measured from."""

    def __repr__(self) -> str:
        return f"<Anomalies: {self.summary}>"  # untranslated

    @cached_property
    def flagged(self) -> Mask:
        return self.scores > 1

    @cached_property
    def ranked(self) -> Indices:
        """The flagged rows, highest score first."""
        rows = np.flatnonzero(self.flagged)
        return rows[np.argsort(-self.scores[rows], kind="stable")]

    @property
    def scored(self) -> bool:
        if self.anchors is not None:
            return len(self.spreads.sizes) > 0
        return not np.isnan(self.reaches).all()

    def usual(self, row: int) -> Floats:
        """The point that a row was measured from."""
        if self.anchors is not None:
            return self.spreads.model.points[self.anchors[row]]
        return self.spreads.means[self.nearest[row]]

    @property
    def summary(self) -> str:
        if not self.scored:
            return tr("No cluster is large enough to measure rows against, so none is scored.")
        found, rows = int(self.flagged.sum()), trn("{n:,} row", "{n:,} rows", len(self.scores))
        if self.anchors is not None:
            return trn(
                "{n:,} anomaly among {rows}, by the model's own measure.",
                "{n:,} anomalies among {rows}, by the model's own measure.",
                found,
                rows=rows,
            )
        return trn(
            "{n:,} anomaly among {rows}, with the fence at {fence:g}.",
            "{n:,} anomalies among {rows}, with the fence at {fence:g}.",
            found,
            rows=rows,
            fence=self.fence,
        )

    def with_fence(self, fence: float) -> "Anomalies":
        return self.spreads.score(self.points, fence)

    def responsible(self, row: int, most: int = 3) -> list[tuple[int, float]]:
        """The columns that make up the bulk of a row's distance, with their shares."""
        if self.nearest[row] < 0:
            return []
        parts = addends(self.points[row] - self.usual(row), self.spreads.model.distance.norm)
        order = np.argsort(-parts, kind="stable")[:most]
        telling = order[(parts[order] > 0) & (parts[order] >= parts.max() / 4)]
        return [(int(column), float(parts[column] / parts.sum())) for column in telling]


def _median_over_rows(values: np.ndarray, sizes: Indices) -> float:
    """The median of `values`, each repeated `sizes` times."""
    if not len(values):
        return math.nan
    order = np.argsort(values)
    ends = np.cumsum(sizes[order])
    middle = np.searchsorted(ends, [(ends[-1] - 1) // 2, ends[-1] // 2], side="right")
    return float(values[order[middle]].mean())


@kernel
def _grouped_distances(
    points: Floats, labels: Labels, means: Floats, places: Indices, norm: Norm
) -> Floats:
    """Each row's distance to its mean, with cluster c's rows starting at `places[c]`."""
    distances = np.empty(len(points))
    for row, cluster in enumerate(labels):
        if cluster >= 0:
            total = 0.0
            for j in range(points.shape[1]):
                total += addend(points[row, j] - means[cluster, j], norm)
            distances[places[cluster]] = np.sqrt(square_of(total, norm))
            places[cluster] += 1
    return distances


@kernel
def _score(
    points: Floats,
    means: Floats,
    reaches: Floats,
    large: Indices,
    scores: Floats,
    nearest: Labels,
    norm: Norm,
) -> None:
    """Rows are taken a tile at a time and transposed, so the inner loops run on vectors."""
    width = points.shape[1]
    tile, totals = np.zeros((width, _TILE)), np.empty(_TILE)
    least, where = np.empty(_TILE), np.empty(_TILE, np.int64)
    for start in range(0, len(points), _TILE):
        size = min(_TILE, len(points) - start)
        for i in range(size):
            least[i], where[i] = np.inf, large[0]
            for j in range(width):
                tile[j, i] = points[start + i, j]
        for place, cluster in enumerate(large):
            for i in range(size):
                totals[i] = 0.0
            for j in range(width):
                mean = means[place, j]
                for i in range(size):
                    totals[i] += addend(tile[j, i] - mean, norm)
            weight = 1 / reaches[place] ** 2
            for i in range(size):
                value = square_of(totals[i], norm) * weight
                where[i] = cluster if value < least[i] else where[i]
                least[i] = value if value < least[i] else least[i]
        for i in range(size):
            scores[start + i] = min(np.sqrt(least[i]), _HIGHEST_SCORE)
            nearest[start + i] = where[i]
