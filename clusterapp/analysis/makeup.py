"""What each cluster holds of a category."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterapp.analysis.groups import (
    cluster_count,
)
from clusterapp.analysis.scores import overlaps
from clusterapp.arrays import Floats, Labels
from clusterapp.messages import tr


@dataclass(frozen=True, eq=False)
class Shares:
    """A category by cluster, over the rows that have a value."""

    levels: tuple[str, ...]
    """Each cluster's commonest."""
    shares: Floats
    overall: Floats
    """The share of that same level in all the clusters."""
    commonest: tuple[str, float]
    """The level and its share, in all the clusters together."""
    between: float
    within: float
    """The two parts of the chance that two rows differ (Gini's impurity)."""

    @classmethod
    def of(cls, labels: Labels, codes: Labels, names: Sequence[str]) -> "Shares":
        cells, count = overlaps(labels, codes), cluster_count(labels)
        clusters, levels, rows = (part[(cells[0] >= 0) & (cells[1] >= 0)] for part in cells)
        sizes, total = np.bincount(clusters, rows, count).clip(1), max(rows.sum(), 1)
        overall = np.bincount(levels, rows, len(names) + 1) / total
        top, most = np.full(count, len(names)), np.zeros(count)
        order = np.lexsort((-levels, rows))  # The last one that is written stays.
        top[clusters[order]], most[clusters[order]] = levels[order], rows[order]
        names = (*names, tr("(empty)"))
        within = float(1 - (rows**2 / sizes[clusters]).sum() / total) if len(rows) else 0.0
        between = max(float(overall @ (1 - overall)) - within, 0.0)
        commonest = names[overall.argmax()], float(overall.max())
        chosen = tuple(names[level] for level in top)
        return cls(chosen, most / sizes, overall[top], commonest, between, within)

    def text(self, cluster: int) -> str:
        return f"{self.levels[cluster][:40]} ({self.shares[cluster]:.0%})"


@dataclass(frozen=True)
class Share:
    name: str
    rows: int
    share: float
    """Of the cluster's rows."""
    overall: float
    """Of the rows of all clusters."""


def makeup(
    labels: Labels, codes: Labels, names: Sequence[str], top: int = 5
) -> list[tuple[Share, ...]]:
    """Each cluster's commonest values of a text column. `codes` index `names`; -1 is "(empty)"."""
    cells = overlaps(labels, codes)
    clusters, values, shared = (part[cells[0] >= 0] for part in cells)
    sizes = np.bincount(clusters, shared)
    overall = np.bincount(values + 1, shared) / max(shared.sum(), 1)
    order = np.lexsort((-shared, clusters))
    starts = np.searchsorted(clusters, np.arange(cluster_count(labels) + 1))
    return [
        tuple(
            Share(
                names[values[cell]] if values[cell] >= 0 else tr("(empty)"),
                int(shared[cell]),
                float(shared[cell] / sizes[cluster]),
                float(overall[values[cell] + 1]),
            )
            for cell in order[starts[cluster] : starts[cluster + 1]][:top]
        )
        for cluster in range(len(starts) - 1)
    ]
