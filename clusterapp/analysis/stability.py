"""Whether each cluster comes back on resamples of the rows, by its Jaccard index."""

from dataclasses import dataclass, replace

import numpy as np

from clusterapp.activity import report
from clusterapp.analysis.groups import cluster_sizes
from clusterapp.analysis.scores import overlaps
from clusterapp.analysis.trials import solve_on_rows
from clusterapp.arrays import Floats, Labels
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Result
from clusterapp.errors import InputError
from clusterapp.geometry.sampling import sample_rows
from clusterapp.messages import tr, trn

STABLE, DOUBTFUL = 0.75, 0.5
"""The least mean overlap of a stable cluster, and of one that does not dissolve."""

_SHARE = 2 / 3
"""About as many distinct rows as a bootstrap draws, without its repeats."""
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Stability:
    jaccard: Floats
    """Each cluster's mean overlap with its best match; NaN if no resample held a row of it."""
    resamples: int
    """Those on which the run succeeded."""
    rows: int
    """In each resample."""

    def word(self, cluster: int) -> str:
        overlap = self.jaccard[cluster]
        if np.isnan(overlap):
            return tr("not sampled")
        if overlap >= STABLE:
            return tr("stable")
        return tr("doubtful") if overlap > DOUBTFUL else tr("dissolves")

    @property
    def text(self) -> str:
        resamples = trn("{n:,} resample", "{n:,} resamples", self.resamples)
        rows = trn("{n:,} row", "{n:,} rows", self.rows)
        return trn(
            "{stable:,} of {n:,} cluster came back with a mean overlap of at least {least} in"
            " {resamples} of {rows}.",
            "{stable:,} of {n:,} clusters came back with a mean overlap of at least {least} in"
            " {resamples} of {rows}.",
            len(self.jaccard),
            stable=np.count_nonzero(self.jaccard >= STABLE),
            least=STABLE,
            resamples=resamples,
            rows=rows,
        )


def stability(
    algorithm: Algorithm, problem: Problem, result: Result, resamples: int = 20, seed: int = 0
) -> Stability:
    """Run again, with the result's parameters and distance, on random subsets of the rows."""
    if not isinstance(resamples, int | np.integer) or resamples < 1:
        raise InputError(tr("Stability needs a whole number of resamples, at least one."))
    problem, total = replace(problem, distance=result.distance), len(problem.points)
    size = min(max(1, round(_SHARE * total)), _MOST_ROWS)
    sums, seen = np.zeros((2, result.n_clusters))
    failures = []
    for done, each in enumerate(np.random.default_rng(seed).integers(1 << 62, size=resamples)):
        report(
            done / resamples, tr("Resample {number} of {total}", number=done + 1, total=resamples)
        )
        rows = sample_rows(total, size, each)
        try:
            again = solve_on_rows(algorithm, problem, result.parameters, rows)
        except InputError as error:
            failures.append(error)
            continue
        overlap = _best_overlaps(result.labels[rows], again.labels, result.n_clusters)
        sums += overlap
        seen[np.flatnonzero(cluster_sizes(result.labels[rows]))] += 1
    if len(failures) == resamples:
        raise InputError(
            trn(
                "The run fails on resamples of {n:,} row: {error}",
                "The run fails on resamples of {n:,} rows: {error}",
                size,
                error=failures[0],
            )
        )
    with np.errstate(invalid="ignore"):
        return Stability(sums / seen, resamples - len(failures), size)


def _best_overlaps(first: Labels, second: Labels, clusters: int) -> Floats:
    """For each cluster of `first`, its largest Jaccard index with one of `second`."""
    cells = overlaps(first, second)
    a, b, shared = (part[(cells[0] >= 0) & (cells[1] >= 0)] for part in cells)
    best = np.zeros(clusters)
    np.maximum.at(best, a, shared / (cluster_sizes(first)[a] + cluster_sizes(second)[b] - shared))
    return best
