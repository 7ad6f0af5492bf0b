"""What ISODATA measures of its clusters, and the steps that show its decisions."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp.algorithms import narration
from clusterapp.algorithms.narration import MOST_SHAPES, by_center, named, short
from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import renumber
from clusterapp.engine.shapes import Marker, Role, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.geometry.partition import Partition
from clusterapp.geometry.totals import cluster_spreads
from clusterapp.wording import count, number

if TYPE_CHECKING:
    from clusterapp.algorithms.isodata import IsodataParameters

Merge = tuple[int, int, float]
"""Two clusters, the lower first, and the distance between their centres."""

_ASSIGN, _DROP, _MOVE, _SPLIT, _MERGE = range(1, 6)
_EXPLAINED = 2
"""How many splits or merges a caption spells out."""


class Clusters:
    """The clusters kept in one iteration. Their spreads cost a pass, and are found on demand."""

    def __init__(self, partition: Partition, kept: Mask) -> None:
        self._partition, self._kept = partition, kept
        self._all_means = partition.means()
        self.means, self.sizes = self._all_means[kept], partition.sizes[kept]

    @cached_property
    def _measures(self) -> tuple[Floats, Floats]:
        partition = self._partition
        deviations, spreads = cluster_spreads(partition.points, partition.labels, self._all_means)
        return deviations[self._kept], spreads[self._kept]

    @property
    def widest(self) -> Floats:
        """s: each cluster's largest standard deviation in one column."""
        return self._measures[0].max(axis=1)

    @property
    def axes(self) -> Indices:
        """That column."""
        return self._measures[0].argmax(axis=1)

    @property
    def spreads(self) -> Floats:
        """Dj: each cluster's mean distance to its centre."""
        return self._measures[1]

    @property
    def mean_spread(self) -> float:
        """D, taken about one Dj so that rounding cannot put it below Dj's that are all equal."""
        base = self.spreads[0]
        return float(base + math.fsum(self.sizes * (self.spreads - base)) / self.sizes.sum())

    def row_labels(self) -> Labels:
        return renumber(self._partition.row_labels(), self._kept)


@dataclass(frozen=True, eq=False)
class Story:
    """The steps of one iteration, or with `iteration` None those after the last."""

    problem: Problem
    partition: Partition
    now: "IsodataParameters"
    iteration: int | None

    def assigned(self, centers: Floats) -> Step:
        labels, sizes = self.partition.row_labels(), self.partition.sizes
        return self._step(
            "each row goes to its nearest centre; cluster sizes"
            f" {narration.listed([f'{size:,}' for size in sizes])}.",
            _ASSIGN,
            centers,
            labels,
            narration.spokes(self.problem, centers, labels),
            by_center("size of cluster {}", sizes)
            | narration.distance_table(self.problem, centers),
            cells=True,
        )

    def dropped(self, centers: Floats, kept: Mask) -> Step:
        gone, sizes, least = np.flatnonzero(~kept), self.partition.sizes, self.now.min_size
        fate = "go to the centres left" if self.iteration is None else "sit out this iteration"
        return self._step(
            f"drop {named('cluster', (gone + 1).tolist())}, of size"
            f" {narration.listed(sizes[gone].tolist())}, below θN = {least:,}."
            + f" The rows there {fate}."
            * bool(sizes[gone].any()),
            _DROP,
            centers[kept],
            renumber(self.partition.row_labels(), kept),
            [
                Marker(
                    centers[each],
                    f"was {each + 1}: {count(sizes[each], 'row')} < {least:,}",
                    "refused",
                )
                for each in gone[:MOST_SHAPES]
            ],
            {"dropped": narration.listed((gone + 1).tolist())},
        )

    def moved(self, before: Floats, clusters: Clusters) -> Step:
        lengths, shapes = narration.moves(before, clusters.means)
        action = "each centre is at the mean of its rows already"
        if lengths.any():
            action = (
                f"each centre moves to the mean of its rows, by {number(lengths.max())} at most"
            )
        return self._step(
            f"{action}. The mean distance from a row to its centre is"
            f" D = {number(clusters.mean_spread)}.",
            _MOVE,
            clusters.means,
            clusters.row_labels(),
            shapes,
            {"D": clusters.mean_spread} | by_center("D of cluster {}", clusters.spreads),
            trails=len(before) == len(self.partition.sizes),
        )

    def split(self, clusters: Clusters, splitting: Mask, centers: Floats) -> Step:
        chosen = np.flatnonzero(splitting).tolist()
        shown = chosen or np.argsort(-clusters.widest, kind="stable")[:1].tolist()
        reasons = [self._why_split(clusters, each, bool(chosen)) for each in shown[:_EXPLAINED]]
        if len(chosen) > _EXPLAINED:
            reasons.append(f"Likewise {named('cluster', [c + 1 for c in chosen[_EXPLAINED:]])}.")
        role: Role = "accepted" if chosen else "refused"
        shapes: list[Shape] = []
        for each in shown[:MOST_SHAPES]:
            reach = np.zeros(centers.shape[1])
            reach[clusters.axes[each]] = clusters.widest[each]
            text = self._deciding_test(clusters, each, bool(chosen))
            shapes.append(
                Segment(clusters.means[each] - reach, clusters.means[each] + reach, text, role)
            )
        # Rows stay with the first of the two new centres until the next assignment.
        places = np.append(np.arange(len(splitting)) + splitting.cumsum() - splitting, -1)
        return self._step(
            " ".join(["split." if chosen else "nothing splits.", *reasons]),
            _SPLIT,
            centers,
            places.astype(np.int32)[clusters.row_labels()],
            shapes,
            narration.Facts(split=narration.listed([c + 1 for c in chosen]), D=clusters.mean_spread)
            | by_center("D of cluster {}", clusters.spreads)
            | by_center("s of cluster {}", clusters.widest),
        )

    def _deciding_test(self, clusters: Clusters, cluster: int, split: bool) -> str:
        widest = f"s = {short(clusters.widest[cluster])}"
        if split:
            return f"{widest} > θS" + ", Dj > D" * (2 * len(clusters.sizes) > self.now.k)
        if clusters.widest[cluster] <= self.now.split_sd:
            return f"{widest} ≤ θS"
        if clusters.spreads[cluster] <= clusters.mean_spread:
            return f"Dj = {short(clusters.spreads[cluster])} ≤ D"
        return f"{count(clusters.sizes[cluster], 'row')} ≤ {2 * (self.now.min_size + 1):,}"

    def _why_split(self, clusters: Clusters, cluster: int, split: bool) -> str:
        now, size, total = self.now, clusters.sizes[cluster], len(clusters.sizes)
        widest, spread = clusters.widest[cluster], clusters.spreads[cluster]
        said = (
            f"Cluster {cluster + 1}{'' if split else ', the widest,'} has s = {number(widest)}"
            f" along {self.problem.column_name(clusters.axes[cluster])},"
            f" {'above' if widest > now.split_sd else 'not above'} θS = {number(now.split_sd)}"
        )
        enough, mean = f"2(θN+1) = {2 * (now.min_size + 1):,}", number(clusters.mean_spread)
        if widest <= now.split_sd:
            return f"{said}."
        if 2 * total <= now.k:
            return f"{said}, and there are few clusters: {total} ≤ K/2 = {number(now.k / 2)}."
        if split:
            return f"{said}, Dj = {number(spread)} above D = {mean}, and {size:,} rows > {enough}."
        if spread <= clusters.mean_spread:
            return f"{said}, but its Dj = {number(spread)} is not above D = {mean}."
        return f"{said}, but only {count(size, 'row')}, not above {enough}."

    def merged(
        self, clusters: Clusters, merges: list[Merge], rest: Merge, centers: Floats, tried: bool
    ) -> Step:
        """`rest` is the closest pair not merged; `tried` says that splitting was tried first."""
        bar, places = f"θC = {number(self.now.merge_distance)}", np.arange(len(clusters.sizes))
        sentences = [] if tried else [f"{self._why_no_split(len(places))}, so no splits."]
        for low, high, distance in merges[:_EXPLAINED]:
            sentences.append(
                f"Centres {low + 1} and {high + 1} are {number(distance)} apart, closer than {bar}:"
                " they merge."
            )
        if len(merges) > _EXPLAINED:
            sentences.append(f"Likewise {count(len(merges) - _EXPLAINED, 'more pair')}.")
        if not merges:
            sentences.append(self._why_no_merge(rest, bar))
        role: Role = "accepted" if merges else "refused"
        shown = merges[:MOST_SHAPES] or [rest] * math.isfinite(rest[2])
        for low, high, _ in merges:
            places[high] = low
        places = np.append(np.unique(places, return_inverse=True)[1], -1)
        text = " ".join(sentences)
        shapes: list[Shape] = [
            Segment(clusters.means[low], clusters.means[high], self._against_bar(length), role)
            for low, high, length in shown
        ]
        ends = (each for merge in merges[:_EXPLAINED] for each in merge[:2])
        shapes += [Marker(clusters.means[int(each)], f"was {each + 1}", "guide") for each in ends]
        return self._step(
            text[0].lower() + text[1:],
            _MERGE,
            centers,
            places.astype(np.int32)[clusters.row_labels()],
            shapes,
            {"merged": narration.listed([f"{low + 1}+{high + 1}" for low, high, _ in merges])}
            | ({"closest pair": shown[0][2]} if shown else {}),
        )

    def _against_bar(self, distance: float) -> str:
        return f"{short(distance)} {'<' if distance < self.now.merge_distance else '≥'} θC"

    def _why_no_split(self, clusters: int) -> str:
        if self.iteration == self.now.iterations:
            return "It is the last"
        if clusters >= 2 * self.now.k:
            return f"There are many clusters, {clusters:,} ≥ 2K = {2 * self.now.k:,}"
        return "Its number is even"

    def _why_no_merge(self, closest: Merge, bar: str) -> str:
        low, high, distance = closest
        if math.isinf(distance):
            return "One cluster has nothing to merge with."
        said = f"The closest centres, {low + 1} and {high + 1}, are {number(distance)} apart"
        if distance < self.now.merge_distance:
            return f"{said}, closer than {bar}, but L = 0 allows no merge."
        return f"{said}, not closer than {bar}: no merge."

    def _step(
        self,
        caption: str,
        line: int,
        centers: Floats,
        labels: Labels,
        shapes: list[Shape],
        facts: narration.Facts,
        **looks: Any,
    ) -> Step:
        iteration = self.iteration
        return Step(
            caption=f"{'Finally' if iteration is None else f'Iteration {iteration:,}'}: {caption}",
            line=line,
            centers=centers,
            labels=labels,
            shapes=tuple(shapes),
            facts={"iteration": iteration or "final", "clusters": len(centers), **facts},
            curve={"clusters": len(centers)},
            progress=1.0 if iteration is None else (iteration - 1) / self.now.iterations,
            position=None if iteration is None else iteration + 1,
            **looks,
        )
