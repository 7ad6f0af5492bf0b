"""The vote on one point, and its drawing: the neighbourhood, the links and the shares."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from clusterapp.arrays import Floats
from clusterapp.geometry.voting import Neighbourhood
from clusterapp.gui.canvas.markers import marker
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.canvas.ruler import Ruler
from clusterapp.gui.canvas.scene import Viewport
from clusterapp.gui.parts.theme import pen, with_alpha
from clusterapp.messages import tr, trn
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.identity import styles_of
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_name
from clusterapp.wording import number, significant

_MOST_LINKS = 150
_MOST_LISTED = 5
_SAMPLED_POINTS = 2000
_CLEARANCE = QMarginsF(10, 10, 10, 10)
_CARD_WIDTH, _LINE, _PAD, _SHARE_WIDTH = 220, 17, 7, 80
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True, eq=False)
class Vote:
    run: Run
    title: str
    at: Floats
    """In the clustered space."""
    near: Neighbourhood
    point: int | None = None
    """The point that is voted on, unless it is a free place."""

    @property
    def ranked(self) -> list[int]:
        """The classes that got votes, the winner first."""
        votes, winner = self.near.votes, self.near.winner
        return sorted(np.flatnonzero(votes).tolist(), key=lambda c: (-votes[c], c != winner))

    @property
    def headline(self) -> str:
        return f"{self.title} → {cluster_name(self.run, self.near.winner)}"

    @property
    def remarks(self) -> list[str]:
        near, prepared = self.near, self.run.prepared
        size, k = len(near.rows), CLASSIFICATION.of(self.run).k
        reach = number(significant(near.distances[-1], 3))
        if prepared.space.distance.sphere:
            reach = tr("{length} km", length=reach)
        elif prepared.space.has_own_unit:
            reach = f"{reach} {prepared.space.unit}"
        remarks = [
            trn(
                "{n:,} neighbour within {reach}",
                "{n:,} neighbours within {reach}",
                size,
                reach=reach,
            )
        ]
        if tied := max(size - k, 0):
            remarks.append(
                trn("k = {k}, and {n:,} more as near", "k = {k}, and {n:,} more as near", tied, k=k)
            )
        if (width := len(prepared.space.columns)) > 2:
            remarks.append(trn("Nearest in {n:,} column", "Nearest in all {n:,} columns", width))
        if np.count_nonzero(near.votes == near.votes[near.winner]) > 1:
            remarks.append(tr("Tied: by nearest member, then name"))
        if self.point is not None and prepared.classes and prepared.classes[0][self.point] >= 0:
            own = cluster_name(self.run, int(prepared.classes[0][self.point]))
            remarks.append(tr("Its own class: {name}", name=own))
        return remarks

    @property
    def sentence(self) -> str:
        shares = (
            f"{cluster_name(self.run, code)} {self.near.probabilities[code]:.0%}"
            for code in self.ranked[:_MOST_LISTED]
        )
        return ". ".join([self.headline, ", ".join(shares), *self.remarks]) + "."


def paint_vote(painter: QPainter, view: Viewport, cloud: Cloud, vote: Vote, looks: Run) -> None:
    near, prepared, size = vote.near, vote.run.prepared, view.size
    plane = cloud.plane.under(prepared)
    at, winning = view.point(plane.project(vote.at)), QColor(cluster_color(looks, near.winner))
    if plane.is_whole:
        distance = vote.run.result.distance
        painter.setPen(pen(with_alpha(view.ink, 0.75), 1.3 * size))
        painter.setBrush(with_alpha(view.ink, 0.04))
        Ruler(plane, distance.norm).draw_ball(painter, view, at, distance.chord(near.distances[-1]))
    linked = near.rows[:_MOST_LINKS]
    places = plane.project(prepared.points[linked])
    for xy, code in zip(places, vote.run.result.labels[linked].tolist(), strict=True):
        painter.setPen(pen(QColor(cluster_color(looks, code)), 1.7 * size))
        painter.drawLine(QLineF(at, view.point(xy)))
    for radius, outline, fill in ((8, view.ink, view.paper), (4.5, winning, winning)):
        painter.setPen(pen(outline, 1.6 * size))
        painter.setBrush(fill)
        painter.drawEllipse(at, radius * size, radius * size)
    sample = cloud.xy[:, :: 1 + cloud.xy.shape[1] // _SAMPLED_POINTS].T
    voting = np.vstack([plane.project(vote.at), places])
    _paint_card(painter, view, vote, looks, (view.to_pixels(voting), view.to_pixels(sample)))


def _paint_card(
    painter: QPainter, view: Viewport, vote: Vote, looks: Run, avoid: tuple[Floats, ...]
) -> None:
    listed, remarks = vote.ranked[:_MOST_LISTED], vote.remarks
    if others := len(vote.ranked) - len(listed):
        remarks = [trn("and {n:,} more class", "and {n:,} more classes", others), *remarks]
    card = QRectF(0, 0, _CARD_WIDTH, (1 + len(listed) + len(remarks)) * _LINE + 2 * _PAD)
    painter.translate(_corner(view, card.width() * view.size, card.height() * view.size, avoid))
    painter.scale(view.size, view.size)
    painter.setPen(pen(with_alpha(view.ink, 0.35), 1))
    painter.setBrush(with_alpha(view.paper, 0.93))
    painter.drawRoundedRect(card, 5, 5)
    line = QRectF(_PAD, _PAD, _CARD_WIDTH - 2 * _PAD, _LINE)
    _write(painter, line, vote.headline, view.ink, bold=True)
    for code in listed:
        line.translate(0, _LINE)
        share, color = vote.near.probabilities[code], QColor(cluster_color(looks, code))
        bar = QRectF(line.left(), line.top() + 1, line.width() * share, _LINE - 2)
        painter.fillRect(bar, with_alpha(color, 0.3))
        shape = marker(styles_of(looks)[code], 3.6)
        painter.fillPath(shape.translated(line.left() + 8, line.center().y()), color)
        _write(painter, line.adjusted(18, 0, -_SHARE_WIDTH, 0), cluster_name(looks, code), view.ink)
        tally = f"{vote.near.votes[code]:,} · {share:.0%}"
        _write(painter, line.adjusted(0, 0, -3, 0), tally, view.ink, _RIGHT)
    for remark in remarks:
        line.translate(0, _LINE)
        _write(painter, line, remark, with_alpha(view.ink, 0.75), pixels=11)


def _corner(view: Viewport, width: float, height: float, avoid: tuple[Floats, ...]) -> QPointF:
    """The corner where the card hides the fewest of these pixels; earlier sets matter more."""

    def hidden(card: QRectF) -> list[int]:
        wide = card.marginsAdded(_CLEARANCE)
        low, high = (wide.left(), wide.top()), (wide.right(), wide.bottom())
        return [int(((pixels > low) & (pixels < high)).all(axis=1).sum()) for pixels in avoid]

    xs, ys = (6, view.width - width - 6), (6, view.height - height - 6)
    return min((QRectF(x, y, width, height) for y in ys for x in xs), key=hidden).topLeft()


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    color: QColor,
    side: Qt.AlignmentFlag = _LEFT,
    bold: bool = False,
    pixels: int = 12,
) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(color)
    shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
    painter.drawText(box, side, shown)
