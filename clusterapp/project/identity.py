"""Keeps each cluster's colour and marker from run to run and from step to step."""

from dataclasses import replace

import numpy as np

from clusterapp.analysis.compare import inherit_styles, keep_styles, match_clusters
from clusterapp.arrays import Floats, Labels
from clusterapp.engine.trace import Trace
from clusterapp.palette import DISTINCT, color_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_names
from clusterapp.tables.changes import same_rows
from clusterapp.tables.prepared import Prepared

Styles = tuple[int, ...]

_MOST_MATCHED = 200


def styles_of(run: Run) -> Styles:
    return run.styles or tuple(range(run.result.n_clusters))


def colors_of(run: Run | None, styles: Styles) -> tuple[str, ...]:
    """The colour of each style, with those that the user chose in `run`."""
    chosen = {} if run is None else {styles_of(run)[c]: color for c, color in run.colors.items()}
    return tuple(chosen.get(style) or color_of(style) for style in styles)


def restyled(run: Run, previous: Run | None) -> Run:
    """`run` with the styles of the clusters in `previous` that share most rows with its own."""
    if names := run.result.model.names:
        styles, colors = class_looks(names, previous)
        return replace(run, styles=styles, colors=colors)
    if previous is None:
        return run
    old, new = previous.prepared, run.prepared
    matches = match_clusters(carried_labels(previous.result.labels, old, new), run.result.labels)
    if previous.settings != run.settings or old.preparation != new.preparation:
        if len(matches) <= DISTINCT:  # A few clusters after many must still look different.
            late = np.flatnonzero(np.array(styles_of(previous)) >= DISTINCT)
            matches[np.isin(matches, late)] = -1
        return replace(run, styles=inherit_styles(matches, styles_of(previous)))
    # Only points were edited, so these are still the clusters that the user named.
    styles = inherit_styles(matches, styles_of(previous))
    heirs = {style: cluster for cluster, style in enumerate(styles)}
    heir_of = {c: heirs[style] for c, style in enumerate(styles_of(previous)) if style in heirs}
    return replace(
        run,
        styles=styles,
        names={heir_of[c]: name for c, name in previous.names.items() if c in heir_of},
        colors={heir_of[c]: color for c, color in previous.colors.items() if c in heir_of},
    )


def matched(run: Run, model: Run | None) -> Run:
    """As `restyled`, but clusters that `model` lacks look alike in every run that finds them."""
    run = restyled(run, model)
    styles, taken = list(styles_of(run)), set(styles_of(model) if model else ())
    clusters, first_rows = np.unique(run.result.labels, return_index=True)
    new = [c for c in clusters[first_rows.argsort()].tolist() if c >= 0 and styles[c] not in taken]
    for cluster, style in zip(new, sorted(styles[c] for c in new), strict=True):
        styles[cluster] = style
    return replace(run, styles=tuple(styles))


def carried_labels(labels: Labels, old: Prepared, new: Prepared) -> Labels:
    """The labels of the points of `old`, on those of `new`; -1 for a row that had none."""
    if old.table.row_ids is new.table.row_ids and np.array_equal(old.rows, new.rows):
        return labels
    by_row = np.full(old.table.n_rows + 1, -1, np.int32)
    by_row[old.rows] = labels
    return by_row[same_rows(new.table, old.table)[new.rows]]


def class_looks(names: tuple[str, ...], previous: Run | None) -> tuple[Styles, dict[int, str]]:
    """The style of each class and the user's colours, taken by name from `previous`."""
    places = {name: place for place, name in enumerate(cluster_names(previous) if previous else ())}
    matches = np.array([places.get(name, -1) for name in names], np.int32)
    chosen = previous.colors if previous else {}
    colors = {code: chosen[old] for code, old in enumerate(matches.tolist()) if old in chosen}
    return inherit_styles(matches, styles_of(previous) if previous else ()), colors


def resized(styles: Styles, size: int) -> Styles:
    """The first `size` styles, continued with unused ones."""
    unused = max(styles, default=-1) + 1
    return styles[:size] + tuple(range(unused, unused + size - len(styles)))


def step_styles(trace: Trace, final: Styles) -> list[Styles]:
    """Styles for each step, worked back from the result so that it keeps its colours."""
    styles = [final]
    for index in range(len(trace) - 2, -1, -1):
        centers, later = trace.outline(index).centers, trace.outline(index + 1).centers
        size = trace.outline(index).n_clusters
        if (
            centers is None
            or later is None
            or size == len(later)
            or size > _MOST_MATCHED
            or np.array_equal(centers, later[:size])
        ):
            # Longer than needed is fine, and one tuple then serves many steps.
            styles.append(styles[-1] if size <= len(styles[-1]) else resized(styles[-1], size))
        else:
            styles.append(_earlier_styles(centers, later, styles[-1][: len(later)]))
    return styles[::-1]


def _earlier_styles(centers: Floats, later: Floats, styles: Styles) -> Styles:
    """The halves of a split are equally near. Its rows stay with the first, and keep its colour."""
    if 0 < len(centers) < len(later) <= _MOST_MATCHED:
        gaps = np.array([np.linalg.norm(later - center, axis=1) for center in centers])
        heirs = (gaps <= gaps.min(axis=1, keepdims=True) * (1 + 1e-6)).argmax(axis=1).tolist()
        if len(set(heirs)) == len(heirs):
            return tuple(styles[heir] for heir in heirs)
    return keep_styles(later, styles, centers)
