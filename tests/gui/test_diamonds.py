"""Under Manhattan distance, a ball on the canvas is a diamond."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter

from clusterapp.distance import L1, Distance
from clusterapp.gui.canvas.plane import Plane
from clusterapp.gui.canvas.ruler import Ruler
from clusterapp.gui.canvas.scene import Viewport
from clusterapp.gui.state import document

TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])


@pytest.fixture
def manhattan(monkeypatch):
    def prepare(*given, usual=document.prepare):
        prepared = usual(*given)
        return replace(prepared, space=replace(prepared.space, distance=Distance.MANHATTAN))

    monkeypatch.setattr(document, "prepare", prepare)


@pytest.mark.parametrize("basis", [np.eye(2), np.array([[0, 2], [0.5, 0]]), TURN])
def test_the_drawn_ball_holds_the_points_within_its_radius(application, basis):
    plane, black = Plane(basis, np.zeros(2), ("x", "y")), QColor("black")
    view = Viewport(np.array([-4, 4]), np.array([50, -50]), 400, 400, 1, black, black)
    ruler, middle = Ruler(plane, L1), QPointF(200, 200)
    image = QImage(400, 400, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.setBrush(black)
        ruler.draw_ball(painter, view, middle, 1)
    points = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    lengths = np.abs(points).sum(axis=1)
    assert ruler.lengths(plane.project(points)) == pytest.approx(lengths)
    for xy, length in zip(plane.project(points), lengths, strict=True):
        inked = image.pixelColor(view.point(xy).toPoint()) == black
        assert inked == (length < 1) or abs(length - 1) < 0.08
    edge = [place.toTuple() for place in ruler.edge(view, middle, 1, np.arange(7.0))]
    assert ruler.lengths(view.to_plot(np.array(edge))) == pytest.approx(1)


def test_dragging_a_diamonds_side_sets_the_manhattan_radius(manhattan, ten_points):
    app = ten_points
    app.drag((1.5, 1.5), (2.5, 2))
    assert app.entry("threshold").field.value == pytest.approx(4.5, abs=0.1)


def test_no_euclidean_border_is_drawn(manhattan, app):
    app.example("Worked by hand", "Maximin")
    figure = app.canvas.shown.figure
    assert figure.cells and figure.borders is None
