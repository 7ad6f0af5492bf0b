"""The main window: puts the parts together."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from clusterapp.gui.canvas.tools import ADD, MOVE
from clusterapp.gui.document import NO_ROWS
from clusterapp.gui.editing import Editing
from clusterapp.gui.examples_menu import examples_menu
from clusterapp.gui.menus import build_menus
from clusterapp.gui.opening import Opening
from clusterapp.gui.status import Status
from clusterapp.gui.theme import redraw_icons
from clusterapp.gui.toolbar import ToolBar
from clusterapp.gui.welcome import Welcome
from clusterapp.gui.widgets import action, having
from clusterapp.gui.workbench import Workbench
from clusterapp.gui.worker import finish_all
from clusterapp.gui.workspace import Workspace
from clusterapp.project.project import Project


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        having(self, windowTitle="clusterapp", acceptDrops=True)
        self.resize(1280, 720)
        self.workspace = Workspace(self)
        self.status = Status(self)
        self.setStatusBar(self.status)
        self.opening = Opening(self, self.workspace)
        self.bench = Workbench(self, self.workspace)
        self.editing = Editing(self, self.workspace, self.bench, self.opening)
        self.examples = examples_menu(self, self.opening)
        self.welcome = Welcome(self.opening.choose_file, self.opening.draw_points, self.examples)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.bench)
        self.setCentralWidget(self._pages)

        self.compare = action(
            self.bench,
            "&Compare Algorithms",
            self.bench.compare_algorithms,
            "Ctrl+D",
            icon="view-grid-outline",
        )
        self.compare.setIconText("Compare")
        self.presentation = action(
            self.bench,
            "&Presentation Mode",
            self._present,
            "F5",
            "F11",
            icon="presentation",
            checkable=True,
        )
        self.presentation.setIconText("Present")
        self.tools = ToolBar(self.bench.stage.toolbox)
        for feature in self.bench.features:
            for tool in feature.tools:
                self.tools.add_tool(tool)
        for commands in ((self.editing.undo, self.editing.redo), (self.compare, self.presentation)):
            self.tools.addSeparator()
            self.tools.addActions(commands)
        self.addToolBar(self.tools)
        self.tools.hide()
        action(self, "Back", self._escape, "Esc")
        build_menus(self)

        self._unpresented = Qt.WindowState.WindowNoState
        self.workspace.told.connect(self.status.tell)
        self.workspace.document.opened.connect(self._show_bench)
        self.workspace.document.modified_changed.connect(self._show_title)
        self.opening.opened.connect(self._opened)

    def needing_data(self, menu: QMenu) -> QMenu:
        """Keeps `menu` off until something is open."""
        menu.setEnabled(False)
        self.workspace.document.opened.connect(lambda: menu.setEnabled(True))
        return menu

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        self.opening.open_path(Path(url.toLocalFile()))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            redraw_icons(self)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.player.leave()
        self.hide()
        finish_all()

    def _show_bench(self) -> None:
        self.tools.show()
        self._pages.setCurrentWidget(self.bench)

    def _opened(self, project: Project) -> None:
        self.status.tell(" ".join(project.table.source.notes))
        self.bench.show_view(project.view)
        self.bench.stage.toolbox.choose(MOVE if project.table.n_rows else ADD)
        self.bench.stage.canvas.setFocus()

    def _show_title(self) -> None:
        document = self.workspace.document
        # Qt takes [*] for the place of the "modified" mark, and two of them for the text itself.
        self.setWindowTitle(f"{document.name.replace('[*]', '[*][*]')}[*] – clusterapp")
        self.setWindowModified(document.modified)

    def _present(self, presenting: bool) -> None:
        self.bench.present(presenting)
        self.menuBar().setMaximumHeight(0 if presenting else 1000)
        if presenting:
            self._unpresented = self.windowState()
            self.status.tell("Page Down and Page Up step; Space plays; Esc leaves.")
        self.setWindowState(Qt.WindowState.WindowFullScreen if presenting else self._unpresented)

    def _escape(self) -> None:
        """Backs out of one thing at a time."""
        if self.status.working:
            self.status.stop_all()
        elif self.presentation.isChecked():
            self.presentation.trigger()
        elif len(self.workspace.document.selection):
            self.workspace.document.select(NO_ROWS)
        else:
            self.workspace.player.leave()
            self.bench.end_comparing()
