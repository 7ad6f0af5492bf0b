"""The tree behind a result. Its cut is dragged, and its branches are linked to the canvas."""

import html
from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from clusterapp.analysis.dendrogram import Branch, Dendrogram, dendrogram
from clusterapp.engine.algorithm import Algorithm
from clusterapp.engine.parameters import Spec
from clusterapp.geometry.linkage import HEIGHT, rows_under
from clusterapp.gui.insight.chart import ink
from clusterapp.gui.parts.pick_grid import selected_points
from clusterapp.gui.parts.plots import pg
from clusterapp.gui.parts.theme import with_alpha
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.structure.level import LevelChart, LevelTab
from clusterapp.messages import tr, trn
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_color, cluster_name
from clusterapp.wording import number, significant

_HEADROOM = 1.12
_MOST_CLUSTERS = 200
"""A drag goes no lower."""
_THINNEST, _THICKEST = 1.5, 7.0


class TreeChart(LevelChart):
    def __init__(self) -> None:
        super().__init__(tr("Tree of clusters"))
        self.tree: Dendrogram | None = None
        self._run: Run | None = None
        self._cut = 0.0
        self._selected: list[int] = []
        self._lines: list[pg.PlotCurveItem] = []
        self._marks = pg.ScatterPlotItem(pen=None, symbol="t1", size=10)
        self.addItem(self._marks, ignoreBounds=True)

    def show_tree(self, run: Run, tree: Dendrogram, cut: float | None, selected: list[int]) -> None:
        self._run, self.tree, self._selected = run, tree, selected
        self._cut = np.inf if cut is None else cut
        self.draw()

    def draw(self) -> None:
        run, tree = self._run, self.tree
        if run is None or tree is None:
            return
        length, rows = (
            run.result.distance.length if _is_length(run) else float,
            len(run.result.labels),
        )
        top = _HEADROOM * length(tree.branches[0].high) or 1.0
        labels = run.result.labels[tree.examples]
        strokes: dict[tuple[str, float], list[tuple[float, float]]] = {}
        grey = with_alpha(ink(), 0.45).name(QColor.NameFormat.HexArgb)
        for branch in tree.branches:
            own = labels[branch.leaves.start : branch.leaves.stop]
            whole = own[0] >= 0 and (own == own[0]).all()
            color = cluster_color(run, int(own[0])) if whole else grey
            width = (
                round(
                    2
                    * (
                        _THINNEST
                        + (_THICKEST - _THINNEST) * (branch.rows / rows) ** 0.5 * (rows > 60)
                    )
                )
                / 2
            )
            low, high = length(branch.low), length(branch.high)
            turn = min(max(self._cut, low), high)
            strokes.setdefault((color, width), []).extend([(branch.x, low), (branch.x, turn)])
            strokes.setdefault((grey, width), []).extend(
                [(branch.x, turn), (branch.x, high)] * (turn < high)
            )
            joined = whole and run.result.sizes[own[0]] > branch.rows and high <= self._cut
            across = [(branch.x, high), (branch.parent_x, high)]
            strokes.setdefault((color if joined else grey, _THINNEST), []).extend(across)
        while len(self._lines) < len(strokes):
            self._lines.append(pg.PlotCurveItem(connect="pairs"))
            self.addItem(self._lines[-1], ignoreBounds=True)
        for line in self._lines[len(strokes) :]:
            line.hide()
        for line, ((color, width), ends) in zip(self._lines, strokes.items(), strict=False):
            stroke = pg.mkPen(QColor(color), width=width)
            stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
            line.setData(*np.reshape(ends, (-1, 2)).T, pen=stroke, connect="pairs")
            line.show()
        self._marks.setData(self._selected, [-0.03 * top] * len(self._selected), brush=ink())
        self.box.setRange(
            xRange=(-0.5 - 0.08 * len(tree.leaves), len(tree.leaves) - 0.3),
            yRange=(-0.06 * top, top),
            padding=0,
        )
        single = all(leaf.rows == 1 for leaf in tree.leaves)
        self.axes[0].setLabel(tr("Row") if single else tr("Rows in each branch"))
        numbers = run.prepared.rows[tree.examples] + 1
        texts = [
            str(n) if single else _count(leaf.rows)
            for leaf, n in zip(tree.leaves, numbers, strict=True)
        ]
        self._label_leaves(texts)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        if "tree" in vars(self):
            self.draw()

    def _label_leaves(self, texts: list[str]) -> None:
        """Every one, or every so many, as there is room."""
        widest = max(map(self.fontMetrics().horizontalAdvance, texts)) + 4
        stride = max(1, int(np.ceil(widest * len(texts) / max(self.width() - 80, 1))))
        self.axes[0].setTicks([list(enumerate(texts))[::stride]])

    def branch_at(self, at: QPointF) -> Branch | None:
        """The lowest branch that stands over this place."""
        if self.tree is None or self._run is None:
            return None
        y = (
            self._run.result.distance.chord(at.y())
            if _is_length(self._run) and at.y() > 0
            else at.y()
        )
        over = [b for b in self.tree.branches if round(at.x()) in b.leaves and b.high >= y]
        return over[-1] if over else None

    def describe(self, x: float) -> str:
        leaf, run = self.branch_at(QPointF(x, 0)), self._run
        if leaf is None or run is None or self.tree is None:
            return ""
        row = self.tree.examples[leaf.leaves.start]
        size = trn("{n:,} row", "{n:,} rows", leaf.rows)
        what = tr("Row {row:,}", row=run.prepared.rows[row] + 1) if leaf.rows == 1 else size
        label = int(run.result.labels[row])
        return what if label < 0 else f"{what} · {cluster_name(run, label)}"


def _count(rows: int) -> str:
    return str(rows) if rows < 1000 else tr("{thousands:.0f}k", thousands=rows / 1000)


def _cut_of(run: Run) -> tuple[str, Spec]:
    """The parameter that places the cut."""
    cutting = run.settings.algorithm.cutting
    assert cutting is not None
    return cutting.parameters[0], run.settings.parameters.specs()[cutting.parameters[0]]


def _is_length(run: Run) -> bool:
    return not _cut_of(run)[1].is_count


class TreeTab(LevelTab[Dendrogram]):
    chart: TreeChart

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, TreeChart(), tr("Laying out the tree"))
        self.uncut = QPushButton(tr("Keep the Longest Lasting"))
        self.controls.addWidget(self.uncut)
        self.uncut.clicked.connect(self._uncut)
        self.chart.clicked.connect(self._select)

    def offered_by(self, algorithm: Algorithm) -> bool:
        return algorithm.cutting is not None

    def lacking(self, titles: str) -> str:
        return tr("These algorithms build a tree: {titles}.", titles=titles)

    def job(self, run: Run) -> tuple[Hashable, Callable[[], Dendrogram]] | None:
        linkage, cutting = run.result.linkage, run.settings.algorithm.cutting
        if linkage is None or cutting is None:
            return None
        least, fixed = cutting.least(run.settings.parameters), dict.fromkeys(cutting.parameters)
        key = run.prepared, repr(vars(run.settings.parameters) | fixed), least
        return key, lambda: dendrogram(linkage, least)

    def present(self, run: Run, value: Dendrogram) -> None:
        (name, spec), cutting = _cut_of(run), run.settings.algorithm.cutting
        level = setting = getattr(run.settings.parameters, name)
        if spec.is_count:  # Midway between the last join that is made and the first that is not.
            highest = self._heights(run)[::-1][:setting]
            around = np.concatenate([[_HEADROOM * value.branches[0].high], highest, [0.0]])
            level = float(around[setting - 1 : setting + 1].mean())
        leaves = value.leaf_of_row[selected_points(self.workspace.document, run)]
        held = np.flatnonzero(np.bincount(leaves + 1)[1:]).tolist()
        self.chart.axes[1].setLabel(html.escape(cutting.heights if cutting else ""))
        self.chart.show_tree(run, value, level, held)
        self.chart.show_level(
            level, "" if setting is None else f"{spec.symbol} = {number(setting)}"
        )
        self.uncut.setVisible(bool(spec.blank) and setting is not None)
        self.remark.show_text(
            tr("Drag up or down to cut the tree. Click a branch to select its rows.")
        )

    @staticmethod
    def _heights(run: Run) -> np.ndarray:
        return run.result.details["linkage"][:, HEIGHT]

    def values_at(self, level: float) -> dict[str, float]:
        assert self.run is not None
        name, spec = _cut_of(self.run)
        if not spec.is_count:
            return {name: significant(level, 3)}
        return {name: 1 + int((self._heights(self.run)[-_MOST_CLUSTERS + 1 :] > level).sum())}

    def step(self, up: int) -> None:
        if self.run is None or self.chart.tree is None:
            return
        name, spec = _cut_of(self.run)
        now = getattr(self.workspace.settings.parameters, name)
        if spec.is_count and now is not None:
            self.state({name: min(now - up, 1 + int(np.count_nonzero(self._heights(self.run))))})
        elif not spec.is_count:
            top = self.run.result.distance.length(self.chart.tree.branches[0].high)
            self.state(self.values_at(top / 2 if now is None else max(now + up * top / 25, 0)))

    def _uncut(self) -> None:
        if self.run is not None:
            self.state({_cut_of(self.run)[0]: None})

    def _select(self, at: QPointF) -> None:
        run, branch = self.run, self.chart.branch_at(at)
        if run is not None:
            nodes = np.array([branch.node] if branch else [], np.int64)
            under = rows_under(run.result.details["linkage"], nodes) >= 0
            self.workspace.select_points(run, np.flatnonzero(under))
