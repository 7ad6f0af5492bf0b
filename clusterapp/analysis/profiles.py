"""What each cluster is like, in the user's units and in words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from clusterapp.analysis.groups import Moments, cluster_sizes, moments, square_distances
from clusterapp.analysis.makeup import Shares
from clusterapp.analysis.scores import quick_silhouette
from clusterapp.arrays import Floats, Indices, Labels
from clusterapp.distance import Distance
from clusterapp.geometry.distance import as_centers
from clusterapp.geometry.pool import chunk_size, map_chunks
from clusterapp.geometry.sampling import sample_rows
from clusterapp.messages import tr

if TYPE_CHECKING:
    from clusterapp.tables.prepared import Prepared

_NOTABLE, _STRIKING = 0.5, 1.5
"""How many SDs from the other rows make a column "higher", and "much higher"."""
_NAMED_COLUMNS = 3
_RIVALS = 32
_AXIS_COLUMNS, _AXIS_ROWS = 10, 800


@dataclass(frozen=True, eq=False)
class Profiles:
    """Arrays are (clusters, columns) or (columns,), over the rows that are in a cluster."""

    columns: tuple[str, ...]
    sizes: Indices
    means: Floats
    spreads: Floats
    """Standard deviations, divided by n. Like `means`, in the user's units."""
    overall_mean: Floats
    overall_spread: Floats
    deviations: Floats
    """For a heat map: each mean less the overall one, in overall SDs of the clustered space."""
    between: Floats
    within: Floats
    """The two parts of each column's variance, in the user's units."""
    categories: Mapping[int, Shares] = field(default_factory=dict)
    """By column. There, a cluster's mean is the share of its commonest level."""

    @property
    def most_telling(self) -> list[int]:
        """By explained variance. Near ties, such as a series of years, keep their order."""
        return np.argsort(-self.explained.round(2), kind="stable").tolist()

    def cell(self, cluster: int | None, column: int) -> tuple[str, str]:
        """A mean and its spread, or a level and its share. None stands for all the clusters."""
        if shares := self.categories.get(column):
            own = None if cluster is None else (shares.levels[cluster], shares.shares[cluster])
            level, share = own or shares.commonest
            return level[:40], f"({share:.0%})"
        mean, spread = self.overall_mean[column], self.overall_spread[column]
        places = 1 - math.floor(math.log10(spread / 2 or 1))  # A hundredth of the spread.
        form = f"z,.{max(places, 0)}f" if -12 < places < 9 else "z.5g"
        if cluster is not None:
            mean, spread = self.means[cluster, column], self.spreads[cluster, column]
        return f"{mean:{form}}", f"± {spread:{form}}"

    @property
    def explained(self) -> Floats:
        """The share of each column's variance that lies between the clusters."""
        return _ratio(self.between, self.between + self.within)

    def distinctive(self, cluster: int) -> list[tuple[int, float]]:
        """The columns that set a cluster apart, and its distance from the other rows in SDs."""
        rest = 1 - self.sizes[cluster] / self.sizes.sum()
        gaps = _ratio(self.deviations[cluster], np.array(rest))
        ranked = np.argsort(-np.abs(gaps), kind="stable")[:_NAMED_COLUMNS]
        return [(int(c), float(gaps[c])) for c in ranked if abs(gaps[c]) >= _NOTABLE]

    def sentence(self, cluster: int) -> str:
        """Such as "Much higher income (87 against 54 in the other rows) and lower age (…)."."""
        others = self.sizes.sum() - self.sizes[cluster]
        if others == 0:
            return tr("The only cluster, so nothing sets it apart.")
        offsets = self.means[cluster] - self.overall_mean
        rest = self.overall_mean - offsets * self.sizes[cluster] / others
        parts: list[str] = []
        for column, gap in self.distinctive(cluster):
            if shares := self.categories.get(column):
                share, overall = shares.shares[cluster], shares.overall[cluster]
                elsewhere = overall - (share - overall) * self.sizes[cluster] / others
                values = {"column": self.columns[column], "level": shares.levels[cluster][:40]}
                parts.append(_level_trait(not parts, share, np.clip(elsewhere, 0, 1), **values))
                continue
            own, other = _distinguishable(self.means[cluster, column], rest[column])
            trait = _later_trait if parts else _first_trait
            parts.append(trait(gap, column=self.columns[column], own=own, other=other))
        if not parts:
            return tr("Close to the other rows' average in every column.")
        if len(parts) == 1:
            return f"{parts[0]}."
        return tr("{traits} and {last}.", traits=", ".join(parts[:-1]), last=parts[-1])


def _level_trait(first: bool, own: float, other: float, **values: str) -> str:
    values |= {"own": f"{own:.0%}", "other": f"{other:.0%}"}
    if first:
        return tr("{column} is {level} in {own} (against {other} of the other rows)", **values)
    return tr("{column} is {level} in {own} (against {other})", **values)


def _first_trait(gap: float, **values: str) -> str:
    if gap >= _STRIKING:
        return tr("Much higher {column} ({own} against {other} in the other rows)", **values)
    if gap <= -_STRIKING:
        return tr("Much lower {column} ({own} against {other} in the other rows)", **values)
    if gap > 0:
        return tr("Higher {column} ({own} against {other} in the other rows)", **values)
    return tr("Lower {column} ({own} against {other} in the other rows)", **values)


def _later_trait(gap: float, **values: str) -> str:
    if gap >= _STRIKING:
        return tr("much higher {column} ({own} against {other})", **values)
    if gap <= -_STRIKING:
        return tr("much lower {column} ({own} against {other})", **values)
    if gap > 0:
        return tr("higher {column} ({own} against {other})", **values)
    return tr("lower {column} ({own} against {other})", **values)


def _distinguishable(*values: float) -> list[str]:
    """Two numbers with three significant digits, or as many more as show their difference."""
    largest = max(map(abs, values))
    scale = min(largest, 10 * abs(values[0] - values[1])) or largest or 1.0
    places = 2 - int(np.floor(np.log10(scale)))
    if places > 9 or largest >= 1e15:
        return [f"{value:.{3 + int(np.log10(largest / scale))}g}" for value in values]
    return [f"{value:z,.{max(places, 0)}f}" for value in values]


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)


def _overall_spread(shape: Moments) -> Floats:
    return np.sqrt((shape.between + shape.within) / max(shape.sizes.sum(), 1))


def profiles(points: Floats, labels: Labels, columns: Sequence[str] = ()) -> Profiles:
    names = tuple(columns) or tuple(
        tr("column {number}", number=c + 1) for c in range(points.shape[1])
    )
    shape = moments(points, labels)
    return Profiles(names, shape.sizes, *_figures(shape, shape))


def _figures(shown: Moments, clustered: Moments) -> tuple[Any, ...]:
    """The fields of `Profiles` from `means` to `within`."""
    rows = max(shown.sizes.sum(), 1)
    deviations = _ratio(clustered.means - clustered.overall_mean, _overall_spread(clustered))
    overall = shown.overall_mean, _overall_spread(shown)
    parts = shown.between / rows, shown.within / rows
    return shown.means, np.sqrt(shown.variances), *overall, deviations, *parts


def table_profiles(prepared: "Prepared", labels: Labels) -> Profiles:
    """In the user's units, and over the values that the table really has."""
    space, sizes, parts, categories = prepared.space, cluster_sizes(labels), [], {}
    for place, name in enumerate(space.columns):
        if name in space.categories:
            categories[place] = shares = Shares.of(labels, *prepared.levels(name))
            parts.append(_share_figures(shares))
            continue
        values, counted = prepared.observed(name), labels
        if (gaps := np.isnan(values)).any():
            # A cluster that has no value at all falls back on the estimates.
            seen = np.append(cluster_sizes(labels[~gaps], len(sizes)) > 0, True)
            values, counted = prepared.original(name), np.where(gaps & seen[labels], -1, labels)
        straight = prepared.straightened(name, values)
        clustered = moments(straight[:, None], counted)
        same = straight is values or name not in space.numbers
        parts.append(_figures(clustered if same else moments(values[:, None], counted), clustered))
    figures: list[Any] = [np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)]
    for place_on_globe in space.places:
        at = space.columns.index(place_on_globe.longitude)
        for means in (figures[0], figures[2]):
            means[..., at] = place_on_globe.wrapped(means[..., at])
    return replace(Profiles(space.columns, sizes, *figures), categories=categories)


def _share_figures(shares: Shares) -> tuple[Floats, ...]:
    own, overall, top = shares.shares[:, None], shares.overall[:, None], shares.commonest[1]
    deviations = _ratio(own - overall, np.sqrt(overall * (1 - overall)))
    whole = np.array([[top], [np.sqrt(top * (1 - top))], [shares.between], [shares.within]])
    return own, np.sqrt(own * (1 - own)), *whole[:2], deviations, *whole[2:]


@dataclass(frozen=True, eq=False)
class Examples:
    typical: Indices
    """Nearest to the cluster's mean first."""
    borderline: Indices
    """Most nearly in another cluster first; empty where there is no other."""
    rivals: Labels
    """That other cluster, for each borderline row."""


def examples(
    points: Floats, labels: Labels, means: Floats, cluster: int, count: int = 5
) -> Examples:
    """A cluster's typical and borderline rows, as indices of `points`. No row is both."""
    rows = np.flatnonzero(labels == cluster)
    apart = square_distances(means, means[cluster : cluster + 1])[:, 0]
    apart[cluster] = -1
    near = np.argsort(apart, kind="stable")[: _RIVALS + 1]

    def block(start: int, stop: int) -> Floats:
        squared = square_distances(points[rows[start:stop]], means[near])
        rival = squared[:, 1:].argmin(axis=1) + 1 if len(near) > 1 else np.zeros(len(squared), int)
        return np.array([squared[:, 0], squared[np.arange(len(squared)), rival], rival])

    own, other, rival = np.hstack(map_chunks(block, len(rows), chunk_size(8 * means[near].size)))
    typical = _least(own, count if len(near) == 1 else min(count, (len(rows) + 1) // 2))
    margins = _ratio(other, own + other)
    margins[typical] = np.inf
    borderline = _least(margins, min(count, len(rows) - len(typical)) if len(near) > 1 else 0)
    rivals = near[rival[borderline].astype(int)].astype(np.int32)
    return Examples(rows[typical], rows[borderline], rivals)


def _least(values: Floats, count: int) -> Indices:
    """Where the `count` least values are, least first; a tie goes to the lowest row."""
    if (count := min(count, len(values))) <= 0:
        return np.empty(0, np.int64)
    low = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return low[np.argsort(values[low], kind="stable")[:count]]


@dataclass(frozen=True, eq=False)
class CenterDistances:
    clusters: Indices
    """The clusters of `matrix`, ascending: all, or the largest where there are too many."""
    matrix: Floats
    nearest: Labels
    """For every cluster, the one with the nearest centre; -1 where there is no other."""
    nearest_distance: Floats


def center_distances(
    centers: Floats, sizes: Indices, distance: Distance = Distance.EUCLIDEAN, limit: int = 200
) -> CenterDistances:
    """Distances in the clustered space, or along the globe."""
    centers, norm = as_centers(centers, distance), distance.norm
    shown = np.sort(np.argsort(-sizes, kind="stable")[:limit])
    matrix = distance.length(np.sqrt(square_distances(centers[shown], centers[shown], norm)))
    if (total := len(centers)) < 2:
        return CenterDistances(shown, matrix, np.full(total, -1, np.int32), np.full(total, np.nan))

    def block(start: int, stop: int) -> Floats:
        squared = square_distances(centers[start:stop], centers, norm)
        np.fill_diagonal(squared[:, start:], np.inf)
        return np.array([squared.argmin(axis=1), np.sqrt(squared.min(axis=1))])

    nearest, distances = np.hstack(map_chunks(block, total, chunk_size(4 * centers.size)))
    return CenterDistances(shown, matrix, nearest.astype(np.int32), distance.length(distances))


def best_columns(prepared: "Prepared", labels: Labels) -> tuple[str, ...]:
    """`best_axes` among the columns that can be plotted, of which there may be one or none."""
    space, names = prepared.space, prepared.space.quantities
    if len(names) > 2:
        points = prepared.points
        if space.is_turned or names != space.coordinates:
            points = np.column_stack(
                [prepared.straightened(n, prepared.original(n)) for n in names]
            )
        names = tuple(names[column] for column in best_axes(points, labels))
    as_map = any(names == (place.latitude, place.longitude) for place in space.places)
    return names[::-1] if as_map else names


def best_axes(points: Floats, labels: Labels) -> tuple[int, int]:
    """The two columns in whose plot the clusters stand most apart, the more telling first."""
    if points.shape[1] <= 2:
        return 0, points.shape[1] - 1
    shape = moments(points, labels)
    spread = _overall_spread(shape)
    telling = np.argsort(-_ratio(shape.between, shape.between + shape.within), kind="stable")
    telling = telling[:_AXIS_COLUMNS][: max(2, np.count_nonzero(spread))]
    rows = np.flatnonzero(labels >= 0)
    rows = rows[sample_rows(len(rows), _AXIS_ROWS)]
    # A plot gives each axis the same length, whatever its unit.
    plotted = _ratio(points[rows] - shape.overall_mean, spread)
    pairs = list(combinations(telling.tolist(), 2))
    scores = [quick_silhouette(plotted[:, pair], labels[rows]) for pair in pairs]
    return pairs[int(np.nan_to_num(scores, nan=-1).argmax())]
