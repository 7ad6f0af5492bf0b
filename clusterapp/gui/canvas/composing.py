"""Puts the points as they are now together with a run, which may be a little older."""

import html
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterapp.arrays import Floats, Labels
from clusterapp.engine.runner import last_step
from clusterapp.engine.shapes import Circle
from clusterapp.engine.steps import Step
from clusterapp.engine.trace import Trace
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.scene import Figure, Scene
from clusterapp.gui.state.styles import Styles, colors_of, resized, styles_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_name
from clusterapp.tables.preparation import Prepared

_MOST_TRACED = 30_000
_LONGEST_TRAIL = 60
_MOST_FRAMED = 40
_TIP_COLUMNS = 14
_TIP_CHARACTERS = 50


def run_scene(cloud: Cloud, run: Run | None) -> Scene:
    if run is None:
        return Scene(cloud)
    step = last_step(run.result)
    scene = step_scene(cloud, run.prepared, step, styles_of(run), run)
    if run.settings.algorithm.supervised:
        # The mean of a class plays no part in a vote.
        return replace(scene, figure=None)
    return replace(scene, room=_room(scene, [step]))


def traced_scene(cloud: Cloud, run: Run, trace: Trace, index: int, styles: Styles) -> Scene:
    scene = step_scene(cloud, run.prepared, trace[index], styles, run)
    if scene.figure is None:
        return scene
    figure = replace(scene.figure, trails=_trails(trace, index))
    if run.settings.algorithm.supervised:
        figure = replace(figure, centers=figure.centers[:0], trails=())
    steps = map(trace.outline, range(0, len(trace), 1 + len(trace) // _MOST_FRAMED))
    return replace(scene, figure=figure, room=_room(scene, steps))


def _room(scene: Scene, steps: Iterable[Step]) -> Floats | None:
    """The box round the circles of these steps, where the points are few."""
    if scene.figure is None or not scene.cloud.plane.is_whole or len(scene.cloud.rows) > 1000:
        return None
    shapes = (shape for step in steps for shape in step.shapes[:_MOST_FRAMED])
    if not (circles := [shape for shape in shapes if isinstance(shape, Circle)]):
        return None
    plane = scene.figure.plane
    centers = plane.project(np.array([circle.at for circle in circles]))
    radii = np.array([[circle.radius] for circle in circles]) * plane.unit
    return np.array([(centers - radii).min(axis=0), (centers + radii).max(axis=0)])


def step_scene(
    cloud: Cloud, source: Prepared, step: Step, styles: Styles = (), run: Run | None = None
) -> Scene:
    """`source` holds the points that the step was computed from."""
    now = cloud.prepared
    if now is None:
        return Scene(cloud)
    styles = resized(styles, len(step.centers))
    figure = None
    if (source.preparation.columns, source.preparation.log) == (
        now.preparation.columns,
        now.preparation.log,
    ) and (cloud.plane.columns or source.preparation.scale == now.preparation.scale):
        same_space = source.preparation.scale == now.preparation.scale
        plane = cloud.plane.under(source.transform)
        figure = Figure(plane, step.centers, step.shapes * same_space, step.cells and same_space)
    labels = _carried(step.labels, source, now)
    return Scene(cloud, labels, styles, colors_of(run, styles), figure)


def _trails(trace: Trace, index: int) -> tuple[Floats, ...]:
    trails: list[Floats] = []
    while index > 0 and trace.outline(index).trails and len(trails) < _LONGEST_TRAIL:
        later, earlier = trace.outline(index).centers, trace.outline(index - 1).centers
        if earlier.shape != later.shape:
            break
        if not np.array_equal(earlier, later):
            trails.append(earlier)
        index -= 1
    return tuple(trails[::-1])


def _carried(labels: Labels, source: Prepared, now: Prepared) -> Labels | None:
    """Old labels on the present points, so that colours do not blink while a run catches up."""
    if source is now:
        return labels
    same_rows = np.array_equal(source.rows, now.rows)
    if source.table is now.table and not same_rows:
        by_row = np.full(now.table.n_rows, -1, np.int32)
        by_row[source.rows] = labels
        return by_row[now.rows]
    comparable = source.preparation.columns == now.preparation.columns
    if source.table is now.table or not comparable or len(now.rows) > _MOST_TRACED:
        return labels if same_rows else None
    # Rows may have come, gone or changed places, so points are recognised by their values.
    old, new = _fingerprints(source), _fingerprints(now)
    carried = labels.copy() if same_rows else np.full(len(new), -1, np.int32)
    sought = np.flatnonzero(old != new) if same_rows else np.arange(len(new))
    order = np.argsort(old)
    places = order[np.searchsorted(old, new[sought], sorter=order).clip(max=len(old) - 1)]
    found = old[places] == new[sought]
    carried[sought[found]] = labels[places[found]]
    return carried


def _fingerprints(prepared: Prepared) -> Floats:
    first, last = (prepared.original(prepared.transform.columns[end]) for end in (0, -1))
    return first + np.pi * last


def describe_point(scene: Scene, point: int, run: Run | None) -> str:
    """The hover tip: the row's number, its cluster in `run`, and its cells."""
    prepared = scene.cloud.prepared
    assert prepared is not None
    table, row = prepared.table, int(prepared.rows[point])
    title = f"Row {row + 1:,}"
    if scene.labels is not None and (label := int(scene.labels[point])) >= 0:
        title += f" · {f'Cluster {label + 1}' if run is None else cluster_name(run, label)}"
    texts = [column.name for column in table.columns if column.kind == "text"][:3]
    names = list(dict.fromkeys([*texts, *scene.cloud.plane.columns, *table.names]))[:_TIP_COLUMNS]
    lines = "".join(
        f"<tr><td>{_cell(name)}&nbsp;&nbsp;</td><td>{_cell(table.text(row, name))}</td></tr>"
        for name in sorted(names, key=table.names.index)
    )
    return f"<qt><b>{_cell(title)}</b><table style='white-space: pre'>{lines}</table></qt>"


def _cell(text: str) -> str:
    return html.escape(text if len(text) <= _TIP_CHARACTERS else text[:_TIP_CHARACTERS] + "…")
