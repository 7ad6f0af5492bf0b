"""ISODATA."""

from collections.abc import Generator
from functools import partial
from hashlib import blake2b

import numpy as np

from clusterapp.algorithms import common, starts
from clusterapp.algorithms.isodata_clusters import ClusterMeasures
from clusterapp.algorithms.isodata_parameters import IsodataParameters
from clusterapp.algorithms.isodata_steps import Merge, StepBuilder
from clusterapp.arrays import Floats, Indices, Mask
from clusterapp.engine.algorithm import Algorithm, Drafts
from clusterapp.engine.models.centers import NearestCenter
from clusterapp.engine.pace import Pace
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import Outcome
from clusterapp.engine.steps import Draft
from clusterapp.engine.suggestions import GroupMeasures, Values
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.pairs import ClosePairs
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.search import partition_of
from clusterapp.messages import Message, Reason, template, templates, tr


class IsodataStop(Reason):
    CONVERGED = template("Converged: iterations {first:,} and {second:,} changed nothing.")
    LIMIT = templates(
        "Stopped at the limit of {n:,} iteration, before two in a row changed nothing. Raise"
        " iterations to go on.",
        "Stopped at the limit of {n:,} iterations, before two in a row changed nothing. Raise"
        " iterations to go on.",
    )
    CYCLE = templates(
        "Stopped at the limit of {n:,} iteration. Splits are undone again and again, in a cycle:"
        " the centres after iteration {later:,} repeat those after iteration {earlier:,}. Raise"
        " split_sd or lower merge_distance.",
        "Stopped at the limit of {n:,} iterations. Splits are undone again and again, in a cycle:"
        " the centres after iteration {later:,} repeat those after iteration {earlier:,}. Raise"
        " split_sd or lower merge_distance.",
    )


def run(problem: Problem, parameters: IsodataParameters, pace: Pace) -> Drafts:
    start = starts.choose_start(
        problem.points, parameters.start, parameters.start_clusters, parameters
    )
    yield partial(start.step, problem, position=1)
    partition, centers = partition_of(problem.points), start.centers
    changes = {change.at for change in parameters.recorded_changes}
    now, history, done = parameters.at(1), _History(), 0
    while done < now.iterations and not (history.converged and max(changes, default=0) <= done):
        done += 1
        steps = StepBuilder(problem, partition, now, done)
        before = centers
        centers, cut_short = yield from _iterate(partition, centers, now, steps)
        history.add(centers, done, quiet=np.array_equal(before, centers) and not cut_short)
        if done + 1 in changes:
            now = parameters.at(done + 1)
            history = _History() if done < now.iterations else history

    partition.assign(centers)
    kept = _large_enough(partition.sizes, now.min_size)
    steps = StepBuilder(problem, partition, now, None)
    if not kept.all():
        yield partial(steps.dropped, centers, kept)
        centers = centers[kept]
        partition.assign(centers)
    yield partial(steps.assigned, centers)
    return Outcome(
        labels=partition.row_labels(),
        model=NearestCenter(centers=centers, distance=problem.distance),
        n_iter=done,
        stopped=history.why_stopped(done),
        converged=history.converged,
    )


def _iterate(
    partition: Partition, centers: Floats, now: IsodataParameters, steps: StepBuilder
) -> Generator[Draft, None, tuple[Floats, bool]]:
    """Returns the new centres, and whether a split was left undone for lack of iterations."""
    partition.assign(centers)
    yield partial(steps.assigned, centers)
    kept = _large_enough(partition.sizes, now.min_size)
    if not kept.all():
        yield partial(steps.dropped, centers, kept)
    distance = steps.problem.distance
    clusters = ClusterMeasures(partition, kept, distance)
    yield partial(steps.moved, centers[kept], clusters)

    few, last = 2 * len(clusters.sizes) <= now.k, steps.iteration == now.iterations
    odd = (steps.iteration or 0) % 2 == 1
    may_split = few or (odd and len(clusters.sizes) < 2 * now.k)
    splitting = np.zeros(len(clusters.sizes), bool)
    if may_split:
        splitting = clusters.widest > now.split_sd
        if not few:
            splitting &= clusters.spreads > clusters.mean_spread
            splitting &= clusters.sizes > 2 * (now.min_size + 1)
    if may_split and not last:
        centers = as_centers(_split(clusters, splitting, now.gamma), distance)
        common.check_limit(len(centers), now.max_clusters, "split_sd")
        yield partial(steps.split, clusters, splitting, centers)
        if splitting.any():
            return centers, False

    merges, next_closest = _pairs_to_merge(clusters.means, now)
    centers = as_centers(_merge(clusters.means, clusters.sizes, merges), distance)
    yield partial(steps.merged, clusters, merges, next_closest, centers, may_split and not last)
    return centers, bool(splitting.any())


def _large_enough(sizes: Indices, min_size: int) -> Mask:
    kept = sizes >= min_size
    kept[sizes.argmax()] = True
    return kept


def _split(clusters: ClusterMeasures, splitting: Mask, gamma: float) -> Floats:
    copies = 1 + splitting
    centers = np.repeat(clusters.means, copies, axis=0)
    upper = (copies.cumsum() - copies)[splitting]
    axes, offsets = clusters.axes[splitting], gamma * clusters.widest[splitting]
    centers[upper, axes] += offsets
    centers[upper + 1, axes] -= offsets
    return centers


def _pairs_to_merge(centers: Floats, now: IsodataParameters) -> tuple[list[Merge], Merge]:
    """The pairs taken, and the closest pair of the rest."""
    pairs, taken = ClosePairs(centers), list[Merge]()
    while (pair := pairs.closest())[2] < now.merge_distance and len(taken) < now.max_merges:
        taken.append(pair)
        pairs.remove(pair[0])
        pairs.remove(pair[1])
    return taken, pair


def _merge(centers: Floats, sizes: Indices, merges: list[Merge]) -> Floats:
    centers = centers.copy()
    for low, high, _ in merges:
        total = sizes[low] * centers[low] + sizes[high] * centers[high]
        centers[low] = total / (sizes[low] + sizes[high])
    return np.delete(centers, [high for _, high, _ in merges], axis=0)


class _History:
    """Notices when the centres have come to rest, or go round in a cycle."""

    def __init__(self) -> None:
        self._quiet = 0
        self._seen: dict[tuple[bytes, int], int] = {}
        self._cycle: tuple[int, int] | None = None

    @property
    def converged(self) -> bool:
        return self._quiet >= 2

    def add(self, centers: Floats, iteration: int, quiet: bool) -> None:
        self._quiet = self._quiet + 1 if quiet else 0
        if self._cycle is None and not quiet:
            key = blake2b(centers.tobytes(), digest_size=16).digest(), iteration % 2
            if (earlier := self._seen.setdefault(key, iteration)) < iteration:
                self._cycle = earlier, iteration

    def why_stopped(self, done: int) -> Message:
        if self.converged:
            return IsodataStop.CONVERGED(first=done - 1, second=done)
        if self._cycle is None:
            return IsodataStop.LIMIT(n=done)
        return IsodataStop.CYCLE(n=done, earlier=self._cycle[0], later=self._cycle[1])


def _recipe(known: Values, found: GroupMeasures) -> list[Values]:
    k, small = known["k"], found.smallest * found.rows / 5
    # Outliers take starting centres. They may keep them, or spare centres or splits make up.
    return [
        {
            "start_clusters": min(start, found.room),
            "min_size": least,
            "split_sd": split * found.widest_sd,
            "merge_distance": merge * found.nearest,
            "max_merges": max(2, start // 4),
            "iterations": 20,
        }
        for start, least, split, merge in (
            (k, 1 if found.clusters > found.groups else small, 1.3, 0.5),
            (2 * k, small, 1.3, 0.8),
            (k, small, 0.7, 0.7),
            (2 * k + 4, small, 0.25, 0.5),
        )
    ]


ALGORITHM = Algorithm(
    name="isodata",
    title=tr("ISODATA"),
    russian_title="ИСОМАД",
    summary=tr("k-means that also drops small clusters, splits wide ones and merges close ones."),
    rule=(
        tr("Choose the starting centres."),
        tr("Give each row to its nearest centre."),
        tr("Drop clusters of fewer than θN rows."),
        tr("Move each centre to the mean of its rows."),
        tr(
            "Odd iteration: split those wider than θS whose mean distance Dj is above the overall"
            " D. With few clusters, θS alone decides."
        ),
        tr("If none split, merge up to L pairs closer than θC. Repeat."),
    ),
    advice=tr(
        "For round groups when you know roughly how many there are, and how wide and how close"
        " they may be. Pause it and change the thresholds as you watch. If θS is small and θC"
        " large, the same cluster is split and merged for ever."
    ),
    source=f"{common.TOU_GONZALEZ}; {common.AIVAZYAN}.",
    parameters=IsodataParameters,
    run=run,
    main_parameter="k",
    model=NearestCenter,
    recipe=_recipe,
)
