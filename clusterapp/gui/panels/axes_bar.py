"""The choice of what goes on the axes, and the points that it gives."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clusterapp.analysis.projection import principal_components
from clusterapp.gui.canvas.plane import Cloud
from clusterapp.gui.parts.widgets import Choice, label_for, row
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.session import is_quick
from clusterapp.gui.state.worker import Worker
from clusterapp.messages import tr
from clusterapp.tables.prepared import Prepared

COMPONENTS: tuple[str, ...] = ()
"""In place of column names: the first two principal components."""


def _projected(prepared: Prepared) -> Cloud:
    return Cloud.of_components(prepared, principal_components(prepared.points))


class AxesBar(QWidget):
    cloud_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.worker = Worker(self, tr("Finding principal components"))
        self.cloud = Cloud.empty(("x", "y"))
        self.plotted: tuple[str, ...] = ("x", "y")
        self.choices = Choice(tr("Horizontal axis")), Choice(tr("Vertical axis"))
        x, y = self.choices
        self.setLayout(row(label_for(x, "x"), (x, 1), label_for(y, " y"), (y, 1)))
        for axis, choice in enumerate(self.choices):
            choice.activated.connect(lambda _, axis=axis: self._chosen(axis))
        document.opened.connect(self._reset)
        document.data_changed.connect(self._refresh)

    def plot(self, columns: tuple[str, ...]) -> None:
        """Put these columns on the axes, or `COMPONENTS`."""
        self.plotted = columns
        self._refresh()

    def _reset(self) -> None:
        names = self._plottable()
        self.plotted = names[:2] if len(names) > 1 or not self._projectable() else COMPONENTS

    def _plottable(self) -> tuple[str, ...]:
        """A place comes first, as a map has it. Categories have no axis."""
        if (prepared := self._document.prepared) is None:
            return self._document.preparation.columns
        places = (
            name for each in prepared.space.places for name in (each.longitude, each.latitude)
        )
        return tuple(dict.fromkeys([*places, *prepared.space.quantities]))

    def _projectable(self) -> bool:
        prepared = self._document.prepared
        return prepared is not None and len(prepared.space.columns) > min(len(self._plottable()), 2)

    def _chosen(self, axis: int) -> None:
        name = self.choices[axis].value
        if name is None:
            self.plot(COMPONENTS)
            return
        others = (*self.plotted[::-1], *self._plottable())
        others = others if axis == 0 else (*self.plotted, *others)
        other = next((each for each in others if each != name), name)
        self.plot(tuple(dict.fromkeys((name, other) if axis == 0 else (other, name))))

    def _refresh(self) -> None:
        prepared, names, projectable = (
            self._document.prepared,
            self._plottable(),
            self._projectable(),
        )
        if projectable and not names:
            self.plotted = COMPONENTS
        elif self.plotted != COMPONENTS or not projectable:
            kept = [name for name in self.plotted if name in names]
            self.plotted = tuple(dict.fromkeys([*kept, *names[:2]]))[:2] or ("",)
        for axis, choice in enumerate(self.choices):
            options: dict[str | None, str] = {name: name for name in names}
            if projectable:
                options = {None: tr("Principal component {place}", place=axis + 1), **options}
            choice.offer(options, self.plotted[axis] if axis < len(self.plotted) else None)
            choice.setEnabled(len(options) > 1)
        self.worker.cancel()
        if prepared is None:
            self._show(Cloud.empty(self.plotted))
        elif self.plotted != COMPONENTS:
            self._show(Cloud.of_columns(prepared, self.plotted))
        elif is_quick(prepared) and prepared.points.shape[1] <= 200:
            self._show(_projected(prepared))
        else:
            self.worker.start(lambda: _projected(prepared), self._show)

    def _show(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.cloud_changed.emit()
