"""The steps that show ISODATA's decisions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterapp.algorithms import keys, narration
from clusterapp.algorithms.isodata_clusters import ClusterMeasures
from clusterapp.algorithms.isodata_parameters import IsodataParameters
from clusterapp.algorithms.narration import MOST_SHAPES, by_center, listed, listed_fact, short
from clusterapp.arrays import Floats, Indices, Labels, Mask
from clusterapp.engine.problem import Problem
from clusterapp.engine.result import renumber
from clusterapp.engine.shapes import Marker, Role, Segment, Shape
from clusterapp.engine.steps import Step
from clusterapp.geometry.partition import Partition
from clusterapp.messages import term, tr, trn

Merge = tuple[int, int, float]
"""Two clusters, the lower first, and the distance between their centres."""

_ASSIGN, _DROP, _MOVE, _SPLIT, _MERGE = range(1, 6)
_EXPLAINED = 2
"""How many splits or merges a caption spells out."""


@dataclass(frozen=True, eq=False)
class StepBuilder:
    """The steps of one iteration, or with `iteration` None those after the last."""

    problem: Problem
    partition: Partition
    now: IsodataParameters
    iteration: int | None

    def _length(self, chord: float) -> float:
        return self.problem.distance.length(chord)

    def assigned(self, centers: Floats) -> Step:
        labels, sizes = self.partition.row_labels(), self.partition.sizes
        values = {"iteration": self.iteration, "sizes": narration.listed_sizes(sizes)}
        if self.iteration is None:
            caption = tr(
                "Finally: each row goes to its nearest centre; cluster sizes {sizes}.", **values
            )
        else:
            caption = tr(
                "Iteration {iteration:,}: each row goes to its nearest centre; cluster sizes"
                " {sizes}.",
                **values,
            )
        return self._step(
            caption,
            _ASSIGN,
            centers,
            labels,
            narration.spokes(self.problem, centers, labels),
            by_center(keys.cluster_size, sizes) | narration.distance_table(self.problem, centers),
            cells=True,
        )

    def dropped(self, centers: Floats, kept: Mask) -> Step:
        gone, sizes, least = np.flatnonzero(~kept), self.partition.sizes, self.now.min_size
        return self._step(
            self._why_dropped(gone),
            _DROP,
            centers[kept],
            renumber(self.partition.row_labels(), kept),
            [
                Marker(
                    centers[each],
                    trn(
                        "was {center}: {n:,} row < {least:,}",
                        "was {center}: {n:,} rows < {least:,}",
                        sizes[each],
                        center=each + 1,
                        least=least,
                    ),
                    "refused",
                )
                for each in gone[:MOST_SHAPES]
            ],
            {keys.DROPPED: listed_fact((gone + 1).tolist())},
        )

    def _why_dropped(self, gone: Indices) -> str:
        sizes, final = self.partition.sizes[gone], self.iteration is None
        values = {"iteration": self.iteration, "clusters": listed((gone + 1).tolist())}
        values |= {"sizes": listed(sizes.tolist()), "least": self.now.min_size}
        if final and len(gone) == 1:
            said = tr(
                "Finally: drop cluster {clusters}, of size {sizes}, below θN = {least:,}.", **values
            )
        elif final:
            said = tr(
                "Finally: drop clusters {clusters}, of size {sizes}, below θN = {least:,}.",
                **values,
            )
        elif len(gone) == 1:
            said = tr(
                "Iteration {iteration:,}: drop cluster {clusters}, of size {sizes}, below θN ="
                " {least:,}.",
                **values,
            )
        else:
            said = tr(
                "Iteration {iteration:,}: drop clusters {clusters}, of size {sizes}, below θN ="
                " {least:,}.",
                **values,
            )
        if not sizes.any():
            return said
        fate = (
            tr("The rows there go to the centres left.")
            if final
            else tr("The rows there sit out this iteration.")
        )
        return f"{said} {fate}"

    def moved(self, before: Floats, clusters: ClusterMeasures) -> Step:
        lengths, shapes = narration.moves(self.problem, before, clusters.means)
        if lengths.any():
            moved = tr(
                "Iteration {iteration:,}: each centre moves to the mean of its rows, by {length}"
                " at most.",
                iteration=self.iteration,
                length=lengths.max(),
            )
        else:
            moved = tr(
                "Iteration {iteration:,}: each centre is at the mean of its rows already.",
                iteration=self.iteration,
            )
        spread = tr(
            "The mean distance from a row to its centre is D = {mean}.", mean=clusters.mean_spread
        )
        return self._step(
            f"{moved} {spread}",
            _MOVE,
            clusters.means,
            clusters.row_labels(),
            shapes,
            {"D": clusters.mean_spread} | by_center(keys.cluster_spread, clusters.spreads),
            trails=len(before) == len(self.partition.sizes),
        )

    def split(self, clusters: ClusterMeasures, splitting: Mask, centers: Floats) -> Step:
        chosen = np.flatnonzero(splitting).tolist()
        drawn = chosen or np.argsort(-clusters.widest, kind="stable")[:1].tolist()
        reasons = [self._why_split(clusters, each, bool(chosen)) for each in drawn[:_EXPLAINED]]
        others = [each + 1 for each in chosen[_EXPLAINED:]]
        if len(others) == 1:
            reasons.append(tr("Likewise cluster {cluster}.", cluster=others[0]))
        elif others:
            reasons.append(tr("Likewise clusters {clusters}.", clusters=listed(others)))
        if chosen:
            outcome = tr("Iteration {iteration:,}: split.", iteration=self.iteration)
        else:
            outcome = tr("Iteration {iteration:,}: nothing splits.", iteration=self.iteration)
        role: Role = "accepted" if chosen else "refused"
        shapes: list[Shape] = []
        for each in drawn[:MOST_SHAPES]:
            reach = np.zeros(centers.shape[1])
            reach[clusters.axes[each]] = clusters.widest[each]
            text = self._deciding_test(clusters, each, bool(chosen))
            shapes.append(
                Segment(clusters.means[each] - reach, clusters.means[each] + reach, text, role)
            )
        facts: narration.Facts = {keys.SPLIT: listed_fact([c + 1 for c in chosen])}
        facts["D"] = clusters.mean_spread
        # Rows stay with the first of the two new centres until the next assignment.
        places = np.append(np.arange(len(splitting)) + splitting.cumsum() - splitting, -1)
        return self._step(
            " ".join([outcome, *reasons]),
            _SPLIT,
            centers,
            places.astype(np.int32)[clusters.row_labels()],
            shapes,
            facts
            | by_center(keys.cluster_spread, clusters.spreads)
            | by_center(keys.cluster_deviation, self.problem.distance.length(clusters.widest)),
        )

    def _deciding_test(self, clusters: ClusterMeasures, cluster: int, split: bool) -> str:
        widest = f"s = {short(self._length(clusters.widest[cluster]))}"
        if split:
            few = 2 * len(clusters.sizes) <= self.now.k
            return f"{widest} > θS" if few else f"{widest} > θS, Dj > D"  # untranslated
        if clusters.widest[cluster] <= self.now.split_sd:
            return f"{widest} ≤ θS"
        if clusters.spreads[cluster] <= clusters.mean_spread:
            return f"Dj = {short(clusters.spreads[cluster])} ≤ D"  # untranslated
        enough = 2 * (self.now.min_size + 1)
        return trn(
            "{n:,} row ≤ {enough:,}",
            "{n:,} rows ≤ {enough:,}",
            clusters.sizes[cluster],
            enough=enough,
        )

    def _why_split(self, clusters: ClusterMeasures, cluster: int, split: bool) -> str:
        """Why a cluster splits, or else why the widest does not."""
        now, size, total = self.now, clusters.sizes[cluster], len(clusters.sizes)
        widest, spread = clusters.widest[cluster], clusters.spreads[cluster]
        values = {
            "cluster": cluster + 1,
            "s": self._length(widest),
            "column": self.problem.column_name(clusters.axes[cluster]),
            "split_sd": self._length(now.split_sd),
            "spread": spread,
            "mean": clusters.mean_spread,
            "enough": 2 * (now.min_size + 1),
        }
        if split and 2 * total <= now.k:
            return tr(
                "Cluster {cluster} has s = {s} along {column}, above θS = {split_sd}, and there"
                " are few clusters: {total} ≤ K/2 = {half}.",
                total=total,
                half=now.k / 2,
                **values,
            )
        if split:
            return trn(
                "Cluster {cluster} has s = {s} along {column}, above θS = {split_sd}, Dj ="
                " {spread} above D = {mean}, and {n:,} row > 2(θN+1) = {enough:,}.",
                "Cluster {cluster} has s = {s} along {column}, above θS = {split_sd}, Dj ="
                " {spread} above D = {mean}, and {n:,} rows > 2(θN+1) = {enough:,}.",
                size,
                **values,
            )
        if widest <= now.split_sd:
            return tr(
                "Cluster {cluster}, the widest, has s = {s} along {column}, not above θS ="
                " {split_sd}.",
                **values,
            )
        if spread <= clusters.mean_spread:
            return tr(
                "Cluster {cluster}, the widest, has s = {s} along {column}, above θS = {split_sd},"
                " but its Dj = {spread} is not above D = {mean}.",
                **values,
            )
        return trn(
            "Cluster {cluster}, the widest, has s = {s} along {column}, above θS = {split_sd}, but"
            " only {n:,} row, not above 2(θN+1) = {enough:,}.",
            "Cluster {cluster}, the widest, has s = {s} along {column}, above θS = {split_sd}, but"
            " only {n:,} rows, not above 2(θN+1) = {enough:,}.",
            size,
            **values,
        )

    def merged(
        self,
        clusters: ClusterMeasures,
        merges: list[Merge],
        rest: Merge,
        centers: Floats,
        tried: bool,
    ) -> Step:
        """`rest` is the closest pair not merged; `tried` says that splitting was tried first."""
        places = np.arange(len(clusters.sizes))
        sentences = [] if tried else [self._why_no_split(len(places))]
        for pair in merges[:_EXPLAINED] or [rest]:
            explain = self._later_merge_sentence if sentences else self._first_merge_sentence
            sentences.append(explain(pair, bool(merges)))
        if (more := len(merges) - _EXPLAINED) > 0:
            sentences.append(trn("Likewise {n:,} more pair.", "Likewise {n:,} more pairs.", more))
        role: Role = "accepted" if merges else "refused"
        drawn = merges[:MOST_SHAPES] or [rest] * math.isfinite(rest[2])
        for low, high, _ in merges:
            places[high] = low
        places = np.append(np.unique(places, return_inverse=True)[1], -1)
        shapes: list[Shape] = [
            Segment(clusters.means[low], clusters.means[high], self._against_bar(length), role)
            for low, high, length in drawn
        ]
        ends = (each for merge in merges[:_EXPLAINED] for each in merge[:2])
        shapes += [
            Marker(clusters.means[int(each)], tr("was {center}", center=each + 1), "guide")
            for each in ends
        ]
        return self._step(
            " ".join(sentences),
            _MERGE,
            centers,
            places.astype(np.int32)[clusters.row_labels()],
            shapes,
            {keys.MERGED: listed_fact([f"{low + 1}+{high + 1}" for low, high, _ in merges])}
            | ({keys.CLOSEST_PAIR: self._length(drawn[0][2])} if drawn else {}),
        )

    def _against_bar(self, distance: float) -> str:
        sign = "<" if distance < self.now.merge_distance else "≥"
        return f"{short(self._length(distance))} {sign} θC"

    def _why_no_split(self, clusters: int) -> str:
        if self.iteration == self.now.iterations:
            return tr(
                "Iteration {iteration:,}: it is the last, so no splits.", iteration=self.iteration
            )
        if clusters >= 2 * self.now.k:
            return tr(
                "Iteration {iteration:,}: there are many clusters, {clusters:,} ≥ 2K = {twice:,},"
                " so no splits.",
                iteration=self.iteration,
                clusters=clusters,
                twice=2 * self.now.k,
            )
        return tr(
            "Iteration {iteration:,}: its number is even, so no splits.", iteration=self.iteration
        )

    def _pair_values(self, pair: Merge) -> dict[str, object]:
        low, high, distance = pair
        centers = {"first": low + 1, "second": high + 1, "distance": self._length(distance)}
        bar = self._length(self.now.merge_distance)
        return {"iteration": self.iteration, "bar": bar, **centers}

    def _first_merge_sentence(self, pair: Merge, merged: bool) -> str:
        values, distance = self._pair_values(pair), pair[2]
        if merged:
            return tr(
                "Iteration {iteration:,}: centres {first} and {second} are {distance} apart,"
                " closer than θC = {bar}: they merge.",
                **values,
            )
        if math.isinf(distance):
            return tr("Iteration {iteration:,}: one cluster has nothing to merge with.", **values)
        if distance < self.now.merge_distance:
            return tr(
                "Iteration {iteration:,}: the closest centres, {first} and {second}, are"
                " {distance} apart, closer than θC = {bar}, but L = 0 allows no merge.",
                **values,
            )
        return tr(
            "Iteration {iteration:,}: the closest centres, {first} and {second}, are {distance}"
            " apart, not closer than θC = {bar}: no merge.",
            **values,
        )

    def _later_merge_sentence(self, pair: Merge, merged: bool) -> str:
        values, distance = self._pair_values(pair), pair[2]
        if merged:
            return tr(
                "Centres {first} and {second} are {distance} apart, closer than θC = {bar}: they"
                " merge.",
                **values,
            )
        if math.isinf(distance):
            return tr("One cluster has nothing to merge with.")
        if distance < self.now.merge_distance:
            return tr(
                "The closest centres, {first} and {second}, are {distance} apart, closer than θC ="
                " {bar}, but L = 0 allows no merge.",
                **values,
            )
        return tr(
            "The closest centres, {first} and {second}, are {distance} apart, not closer than θC ="
            " {bar}: no merge.",
            **values,
        )

    def _step(
        self,
        caption: str,
        line: int,
        centers: Floats,
        labels: Labels,
        shapes: list[Shape],
        facts: narration.Facts,
        **flags: Any,
    ) -> Step:
        iteration = self.iteration
        return Step(
            caption=caption,
            line=line,
            centers=centers,
            labels=labels,
            shapes=tuple(shapes),
            facts={
                keys.ITERATION: iteration or term("final"),
                keys.CLUSTERS: len(centers),
                **facts,
            },
            curve={keys.CLUSTERS: len(centers)},
            progress=1.0 if iteration is None else (iteration - 1) / self.now.iterations,
            position=None if iteration is None else iteration + 1,
            **flags,
        )
