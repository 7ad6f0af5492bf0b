"""The report's figures, as SVG. Their size does not grow with the number of rows."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup, escape

from clusterapp.analysis.groups import rows_by_cluster
from clusterapp.analysis.profiles import best_columns
from clusterapp.analysis.projection import principal_components
from clusterapp.analysis.scores import Silhouette
from clusterapp.arrays import Floats, Indices
from clusterapp.geometry.sampling import sample_rows
from clusterapp.messages import tr, trn
from clusterapp.palette import UNCLUSTERED
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_name, original_means
from clusterapp.wording import number, shortened

_WIDTH, _HEIGHT = 440, 340
_TOP, _BOTTOM = 12, 296
_LETTER = 7.2
"""The width allowed for each letter of a label."""
_MOST_POINTS = 3000
_LEAST_OF_A_CLUSTER = 5
_NUMBERED_CLUSTERS = 40
_PROFILE_POINTS = 120


class Figure(NamedTuple):
    caption: str
    marks: Markup
    """The content of an svg element. The user's text in it is escaped."""
    width: int = _WIDTH
    height: int = _HEIGHT


class _Plot:
    """Axes with ticks, and marks placed by data coordinates."""

    def __init__(
        self, xs: Floats, ys: Floats, x_title: str, y_title: str = "", names: Sequence[str] = ()
    ) -> None:
        """With no `y_title`, the left margin is kept for `names` in place of ticks."""
        self.y, y_ticks = _axis(ys, _BOTTOM, _TOP)
        self.left = left = 24 + _widest([label for _, label in y_ticks] if y_title else names)
        x_room = _widest([label for _, label in _axis(xs, 0, 1)[1]]) + 8
        right = _WIDTH - x_room / 2
        self.x, x_ticks = _axis(xs, left, right)
        self.marks = []
        for value, label in x_ticks[:: math.ceil(x_room * len(x_ticks) / (right - left))]:
            self.marks += [f'<path class="grid" d="M{self.x(value):.1f} {_TOP}V{_BOTTOM}"/>']
            self.text(self.x(value), _BOTTOM + 15, label)
        for value, label in y_ticks if y_title else ():
            self.marks += [f'<path class="grid" d="M{left:.0f} {self.y(value):.1f}H{right:.0f}"/>']
            self.text(left - 5, self.y(value) + 4, label, 'class="end"')
        self.text((left + right) / 2, _HEIGHT - 8, shortened(x_title, 44), 'class="title"')
        upright = 'class="title" transform="rotate(-90)"'
        self.text(-(_TOP + _BOTTOM) / 2, 12, shortened(y_title, 40), upright)

    def text(self, x: float, y: float, words: str, attributes: str = "") -> None:
        self.marks.append(f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>')

    def path(
        self, xs: Floats, ys: Floats, attributes: str, between: str = "L", end: str = ""
    ) -> None:
        corners = (f"{x:.1f} {y:.1f}" for x, y in zip(self.x(xs), self.y(ys), strict=True))
        self.marks.append(f'<path d="M{between.join(corners)}{end}" {attributes}/>')

    def dots(self, xs: Floats, ys: Floats, color: str, size: float) -> None:
        style = f'class="dots" stroke="{escape(color)}" stroke-width="{size}"'
        self.path(xs, ys, style, "h.01M", "h.01")

    def ring(self, x: float, y: float, color: str, words: str) -> None:
        x, y = self.x(x), self.y(y)
        self.marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" stroke="{escape(color)}"/>')
        self.text(x, y + 4, words, 'class="mean"')

    def figure(self, *sentences: str) -> Figure:
        return Figure(" ".join(sentences), Markup("".join(self.marks)))


def _widest(labels: Sequence[str]) -> float:
    return _LETTER * max(map(len, labels), default=0)


def _axis(values: Floats, start: float, end: float) -> tuple[Callable, list[tuple[float, str]]]:
    """The map from data to the page, and round values to mark."""
    low, high = float(values.min()), float(values.max())
    margin = max(0.05 * (high - low), 1e-12 * abs(low), 1e-300) if high > low else abs(low) / 9 or 1
    low, high = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= (high - low) / 7)
    ticks = [step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1)]
    digits = min(15, max(10, 2 + math.ceil(math.log10(max(abs(low), abs(high)) / step))))
    labels = [(tick, f"{tick:z,.{digits}g}") for tick in ticks]
    return lambda value: start + (value - low) / (high - low) * (end - start), labels


def scatter_figures(run: Run) -> list[Figure]:
    """The clusters on the most telling columns, and on principal components if there are more."""
    prepared, result = run.prepared, run.result
    space, rows = prepared.space, _shown_rows(run)
    sample, figures = [], []
    if len(rows) < len(result.labels):
        sample.append(trn("A sample of {n:,} row.", "A sample of {n:,} rows.", len(rows)))
    if len(space.coordinates) == 1:
        [name] = space.columns
        values = np.column_stack([prepared.original(name)[rows], prepared.rows[rows] + 1])
        return [
            _scatter(run, rows, values, values[:0], [name, tr("row")]).figure(
                tr("The rows."), *sample
            )
        ]
    if len(pair := best_columns(prepared, result.labels)) == 2:
        values = np.column_stack([prepared.original(name)[rows] for name in pair])
        means = original_means(run)[:, [space.columns.index(name) for name in pair]]
        for place in (each for each in space.places if each.longitude == pair[0]):
            values[:, 0], means[:, 0] = place.unwrapped(values[:, 0]), place.unwrapped(means[:, 0])
        plot = _scatter(run, rows, values, means, list(pair))
        if len(space.columns) == 2:
            return [plot.figure(tr("The rows."), *sample)]
        figures.append(plot.figure(tr("The two columns that best separate the rows."), *sample))
    components = principal_components(prepared.points)
    titles = [
        tr("component {number} ({share:.0%} of the variance)", number=place, share=share)
        for place, share in enumerate(components.shares, 1)
    ]
    values, means = components.project(prepared.points[rows]), components.project(result.means)
    caption = trn(
        "All {n:,} column, on principal components.",
        "All {n:,} columns, on principal components.",
        len(space.columns),
    )
    figures.append(_scatter(run, rows, values, means, titles).figure(caption, *sample))
    return figures


def _shown_rows(run: Run) -> Indices:
    """A sample in which small clusters still appear."""
    labels, sizes = run.result.labels, run.result.sizes
    rows = sample_rows(len(labels), _MOST_POINTS)
    if len(rows) == len(labels):
        return rows
    grouped, starts = rows_by_cluster(labels), np.cumsum(sizes) - sizes
    few = starts[:, None] + np.minimum(np.arange(_LEAST_OF_A_CLUSTER), sizes[:, None] - 1)
    return np.union1d(rows, grouped[few.T.ravel()[:_MOST_POINTS]])


def _scatter(run: Run, rows: Indices, values: Floats, means: Floats, titles: list[str]) -> _Plot:
    plot = _Plot(values[:, 0], values[:, 1], *titles)
    labels = run.result.labels[rows]
    size = 8 if len(rows) <= 60 else 5 if len(rows) <= 1000 else 3
    for cluster in np.unique(labels).tolist():
        own = values[labels == cluster]
        color = UNCLUSTERED if cluster < 0 else cluster_color(run, cluster)
        plot.dots(own[:, 0], own[:, 1], color, size)
    for cluster in numbered_clusters(len(means)):
        x, y = means[cluster]
        plot.ring(x, y, cluster_color(run, cluster), str(cluster + 1))
    return plot


def numbered_clusters(n_clusters: int) -> range:
    """Those whose means get a numbered ring: all, or none if there are many."""
    return range(n_clusters if n_clusters <= _NUMBERED_CLUSTERS else 0)


def silhouette_figure(run: Run, summary: Silhouette, clusters: Sequence[int]) -> Figure:
    parts = {cluster: summary.values[summary.labels == cluster] for cluster in clusters}
    total = sum(map(len, parts.values()))
    gap = 0.12 * total / len(parts)
    bottom = -total - gap * (len(parts) - 1)
    names = {cluster: shortened(cluster_name(run, cluster), 14) for cluster in clusters}
    reach = np.array([min(summary.values.min(), 0), 1])
    plot = _Plot(reach, np.array([bottom, 0]), tr("silhouette"), names=list(names.values()))
    top = 0.0
    for cluster, values in parts.items():
        if len(values):
            picks = np.linspace(0, len(values) - 1, min(len(values), _PROFILE_POINTS)).astype(int)
            ys = np.linspace(top, top - len(values), len(picks) + 1).repeat(2)
            xs = np.concatenate([[0], values[picks].repeat(2), [0]])
            plot.path(xs, ys, f'fill="{escape(cluster_color(run, cluster))}"', end="Z")
            if len(values) > total / 30:
                plot.text(plot.left - 5, plot.y(ys.mean()) + 4, names[cluster], 'class="end"')
        top -= len(values) + gap
    plot.path(np.full(2, summary.mean), np.array([0, bottom]), 'class="mark"')
    return plot.figure(
        tr(
            "Each row's silhouette ({basis}); the line is the mean. Near 1 a row is well inside its"
            " cluster, and below 0 it is nearer to another.",
            basis=summary.basis,
        )
    )


def accuracy_figure(ks: Indices, accuracies: Floats, k: int) -> Figure:
    xs, percents = ks.astype(float), 100 * accuracies
    reach = np.array([max(percents.min() - 1, 0), min(percents.max() + 1, 100)])
    plot = _Plot(xs, reach, "k", tr("rows classified rightly, %"))
    plot.path(xs, percents, 'class="curve"')
    plot.dots(xs[ks == k], percents[ks == k], "#d55e00", 10)
    chosen = number(round(percents[ks == k][0], 1))
    return plot.figure(
        tr("Leave-one-out accuracy for each k. At k = {k} it is {percent}%.", k=k, percent=chosen)
    )
