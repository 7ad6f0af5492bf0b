"""The k-NN vote of a point's nearest training rows. Equal rows vote as one weighted site."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Distance
from clusterapp.geometry.compiler import kernel
from clusterapp.geometry.neighbours import Sites
from clusterapp.geometry.pool import map_chunks, thread_count

Winners = NDArray[np.int16]

MAX_CLASSES = 1000

_SMALLEST_CHUNK = 32


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    rows: Indices
    """Indices of the points that vote, nearest first."""
    distances: Floats
    """As the user sees them."""
    votes: Indices
    """(classes,)"""
    winner: int

    @property
    def probabilities(self) -> Floats:
        return self.votes / self.votes.sum()


class Voters:
    """The rows that have a class, in blocs: a bloc is the rows of one class at one site."""

    def __init__(self, points: Floats, codes: Labels, distance: Distance) -> None:
        self._distance = distance
        self.rows: Indices = np.flatnonzero(codes >= 0)
        self.n_classes = int(codes.max()) + 1
        known = points if len(self.rows) == len(points) else points[self.rows]
        self._sites = Sites(known, distance.norm)
        keys = self._sites.of_row * self.n_classes + codes[self.rows]
        blocs, self.bloc_of_row, self.bloc_sizes = np.unique(
            keys, return_inverse=True, return_counts=True
        )
        self._bloc_sites, self.bloc_classes = np.divmod(blocs, self.n_classes)
        self._first_blocs = np.searchsorted(
            self._bloc_sites, np.arange(len(self._sites.points) + 1)
        )

    def vote(
        self, queries: Floats, ks: Indices, own: Indices | None = None, shares: bool = False
    ) -> tuple[Winners, Floats]:
        """The winning class for each query and each of the ascending `ks`.

        With `shares`, also each class's share of the vote at the last k. Where `own` is given,
        each query is a training row of that class, and does not vote on itself.
        """
        need = int(ks[-1]) + (own is not None)
        absent = np.full(len(queries), -1) if own is None else own.astype(np.int64)
        winners = np.empty((len(queries), len(ks)), np.int16)
        table = np.zeros((len(queries) if shares else 0, self.n_classes))
        blocs = (self._first_blocs, self.bloc_classes, self.bloc_sizes)

        def work(start: int, stop: int) -> None:
            found = self._sites.search(queries[start:stop], need)
            _count_votes(
                *found, *blocs, absent[start:stop], ks, winners[start:stop], table[start:stop]
            )

        share = max(_SMALLEST_CHUNK, -(-len(queries) // (4 * thread_count())))
        map_chunks(work, len(queries), min(share, self._sites.batch))
        return winners, table

    def vote_on_blocs(
        self, blocs: slice, ks: Indices, shares: bool = False
    ) -> tuple[Winners, Floats]:
        """As `vote`, for a row of each bloc, left out."""
        queries = self._sites.points[self._bloc_sites[blocs]]
        return self.vote(queries, ks, self.bloc_classes[blocs], shares)

    def neighbourhood(self, point: Floats, k: int, without: int | None = None) -> Neighbourhood:
        """Who votes on `point`. `without` is the index of the training row that it is."""
        found = self._sites.search(point[None], k + (without is not None))
        squared = np.full(len(self._sites.points), np.inf)
        squared[found.sites] = found.squared
        members = np.flatnonzero(np.isfinite(squared)[self._sites.of_row])
        own = None
        if without is not None:
            itself = np.searchsorted(self.rows, [without])
            own, members = self.bloc_classes[self.bloc_of_row[itself]], members[members != itself]
        distances = self._distance.length(np.sqrt(squared[self._sites.of_row[members]]))
        order = np.argsort(distances, kind="stable")
        votes = np.bincount(self.bloc_classes[self.bloc_of_row[members]], minlength=self.n_classes)
        winners, _ = self.vote(point[None], np.array([k]), own)
        return Neighbourhood(self.rows[members[order]], distances[order], votes, int(winners[0, 0]))


@kernel
def _count_votes(
    starts: Indices,
    sites: Indices,
    squared: Floats,
    first_blocs: Indices,
    bloc_classes: Indices,
    bloc_sizes: Indices,
    own: Indices,
    ks: Indices,
    winners: Winners,
    shares: Floats,
) -> None:
    """Count each query's votes, nearest site first, and note the leader as each k is reached."""
    votes = np.zeros(shares.shape[1], np.int64)
    nearest = np.zeros(shares.shape[1])
    for q in range(len(own)):
        for code in range(len(votes)):
            votes[code] = 0
        absent, leader, total, column = own[q], max(own[q], 0), 0, 0
        for i in range(starts[q], starts[q + 1]):
            for bloc in range(first_blocs[sites[i]], first_blocs[sites[i] + 1]):
                code, size = bloc_classes[bloc], bloc_sizes[bloc]
                if code == absent:
                    absent, size = -1, size - 1
                if size == 0:
                    continue
                if votes[code] == 0:
                    nearest[code] = squared[i]
                votes[code] += size
                total += size
                if (-votes[code], nearest[code], code) < (-votes[leader], nearest[leader], leader):
                    leader = code
            if i + 1 == starts[q + 1] or squared[i + 1] > squared[i]:
                while column < len(ks) and ks[column] <= total:
                    winners[q, column] = leader
                    column += 1
                if column == len(ks):
                    break
        for rest in range(column, len(ks)):
            winners[q, rest] = leader
        if len(shares):
            for code in range(len(votes)):
                shares[q, code] = votes[code] / total if total else 1.0 * (code == leader)
