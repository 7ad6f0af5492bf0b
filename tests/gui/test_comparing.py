import numpy as np
import pytest


def test_algorithms_side_by_side_share_colours_views_and_drags(app):
    app.example("Where each shines", "Threshold")
    app.press("Ctrl+D")
    panes = app.bench.comparison.panes
    assert len({pane.run.settings.name for pane in panes}) == 4
    scenes = [pane.canvas.shown for pane in panes]
    assert len({tuple(np.array(scene.colors)[scene.labels]) for scene in scenes}) == 1

    before = panes[3].canvas.view.corner
    app.drag((5.5, 5), (6.5, 5), canvas=panes[0].canvas)
    assert panes[3].canvas.view.corner[0] == pytest.approx(before[0] - 1, abs=0.1)
    app.drag(app.points()[0], (5.5, 5), canvas=panes[1].canvas)
    assert app.points()[0] == pytest.approx((5.5, 5), abs=0.1)
    assert all(pane.run.prepared is app.document.prepared for pane in panes)


def test_settings_side_by_side_and_taking_one(ten_points):
    app = ten_points
    app.menu("Run", "Compare Settings")
    panes = app.bench.comparison.panes
    assert [pane.field.value for pane in panes] == [1.8, 3, 4.2, 6]
    app.type(panes[0].field, "2")
    panes[0].use.trigger()
    app.settle()
    assert app.bench.comparison is None
    assert app.entry("threshold").field.text() == "2"
    assert len(app.groups()) == 5
