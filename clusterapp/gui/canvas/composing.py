"""Puts the points as they are now together with a run, which may be a little older."""

import html
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterapp.arrays import Floats
from clusterapp.engine.runner import last_step
from clusterapp.engine.shapes import Circle
from clusterapp.engine.steps import Step
from clusterapp.engine.trace import Trace
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.scene import Figure, Scene
from clusterapp.messages import tr
from clusterapp.project.identity import Styles, carried_labels, colors_of, resized, styles_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_name
from clusterapp.tables.prepared import Prepared

_LONGEST_TRAIL = 60
_MOST_FRAMED = 40
_TIP_COLUMNS = 14
_TIP_CHARACTERS = 50


def run_scene(cloud: Cloud, run: Run | None) -> Scene:
    if run is None:
        return Scene(cloud)
    step = last_step(run.result)
    scene = step_scene(cloud, run.prepared, step, styles_of(run), run)
    return replace(scene, room=_room(scene, [step]))


def traced_scene(cloud: Cloud, run: Run, trace: Trace, index: int, styles: Styles) -> Scene:
    scene = step_scene(cloud, run.prepared, trace[index], styles, run)
    if scene.figure is None:
        return scene
    figure = replace(scene.figure, trails=_trails(trace, index))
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
    styles = resized(styles, step.n_clusters)
    figure = None
    same_space = source.preparation.metric == now.preparation.metric
    alike = source.preparation.axes == now.preparation.axes
    if alike and (
        cloud.plane.columns or (same_space and len(cloud.plane.basis) == source.points.shape[1])
    ):
        plane = cloud.plane.under(source)
        centers = source.points[:0] if step.centers is None else step.centers
        norm = source.space.distance.norm
        figure = Figure(plane, centers, step.shapes * same_space, step.cells and same_space, norm)
    # Old labels stay on the present points, so that colours do not blink while a run catches up.
    labels = carried_labels(step.labels, source, now)
    firmness = step.firmness if len(step.labels) == len(labels) else None
    return Scene(cloud, labels, styles, colors_of(run, styles), figure, firmness)


def _trails(trace: Trace, index: int) -> tuple[Floats, ...]:
    trails: list[Floats] = []
    while index > 0 and trace.outline(index).trails and len(trails) < _LONGEST_TRAIL:
        later, earlier = trace.outline(index).centers, trace.outline(index - 1).centers
        if earlier is None or later is None or earlier.shape != later.shape:
            break
        if not np.array_equal(earlier, later):
            trails.append(earlier)
        index -= 1
    return tuple(trails[::-1])


def describe_point(scene: Scene, point: int, run: Run | None) -> str:
    """The hover tip: the row's number, its cluster in `run`, and its cells."""
    prepared = scene.cloud.prepared
    assert prepared is not None
    table, row = prepared.table, int(prepared.rows[point])
    title = tr("Row {row:,}", row=row + 1)
    if scene.labels is not None and (label := int(scene.labels[point])) >= 0:
        name = tr("Cluster {number}", number=label + 1) if run is None else cluster_name(run, label)
        title += f" · {name}"
        if scene.firmness is not None and scene.firmness.dtype != bool:
            title += " · " + tr("probability {share:.0%}", share=scene.firmness[point])
    texts = [column.name for column in table.columns if column.kind == "text"][:3]
    names = list(dict.fromkeys([*texts, *scene.cloud.plane.columns, *table.names]))[:_TIP_COLUMNS]
    lines = "".join(
        f"<tr><td>{_cell(name)}&nbsp;&nbsp;</td><td>{_cell(table.text(row, name))}</td></tr>"
        for name in sorted(names, key=table.names.index)
    )
    return f"<qt><b>{_cell(title)}</b><table style='white-space: pre'>{lines}</table></qt>"


def _cell(text: str) -> str:
    return html.escape(text if len(text) <= _TIP_CHARACTERS else text[:_TIP_CHARACTERS] + "…")
