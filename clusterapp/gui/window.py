"""The main window: puts the parts together."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from clusterapp.gui.files import writes
from clusterapp.gui.parts.theme import redraw_icons
from clusterapp.gui.parts.widgets import action, with_properties
from clusterapp.gui.shell.menu_titles import TITLES
from clusterapp.gui.shell.preferences import WindowLayout
from clusterapp.gui.shell.status import Status
from clusterapp.gui.shell.tabbing import move_focus
from clusterapp.gui.shell.welcome import Welcome
from clusterapp.gui.state.worker import finish_all
from clusterapp.messages import tr
from clusterapp.runtime import load_polars

if TYPE_CHECKING:
    from clusterapp.project.project import Project


class MainWindow(QMainWindow):
    """With `built` false it is the welcome page alone, until `build` adds the rest.

    That page must show before NumPy, polars and pyqtgraph load, so each step imports what it needs.
    """

    def __init__(self, built: bool = True) -> None:
        super().__init__()
        with_properties(self, windowTitle="clusterapp", acceptDrops=True)
        self.unbuilt = [self._build_bench, self._build_commands, self._build_menus]
        self._discarded_revision: int | None = None
        self._state_before_presenting = Qt.WindowState.WindowNoState
        self.remembered = WindowLayout(self)
        self.status = Status(self)
        self.setStatusBar(self.status)
        for title in TITLES:
            self.menuBar().addAction(title)
        self.welcome = Welcome()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.welcome.open.clicked.connect(lambda: self.build().opening.choose_file())
        self.welcome.draw.clicked.connect(lambda: self.build().opening.draw_points())
        self.welcome.examples.clicked.connect(self._show_examples)
        self.welcome.path_chosen.connect(lambda path: self.build().opening.open_path(path))
        if built:
            self.build()

    @property
    def built(self) -> bool:
        return not self.unbuilt

    def build(self) -> "MainWindow":
        """Take the steps that remain, if any."""
        while self.unbuilt:
            self.build_next()
        return self

    def build_next(self) -> None:
        if self.unbuilt:
            self.unbuilt[0]()
            del self.unbuilt[0]

    def _build_bench(self) -> None:
        load_polars()
        from clusterapp.gui.state.workspace import Workspace
        from clusterapp.gui.workbench import Workbench

        self.workspace = Workspace(self)
        self.bench = Workbench(self, self.workspace)
        self._pages.addWidget(self.bench)
        self.remembered.watch(self.bench)

    def _build_commands(self) -> None:
        from clusterapp.gui.files.opening import Opening
        from clusterapp.gui.files.recovery import Recovery
        from clusterapp.gui.files.reusing import Reusing
        from clusterapp.gui.files.saving import Saving
        from clusterapp.gui.shell.editing import Editing
        from clusterapp.gui.shell.examples_menu import examples_menu
        from clusterapp.gui.shell.protection import Protection

        workspace = self.workspace
        self.saving = Saving(self, workspace, lambda: self.bench.view)
        self.opening = Opening(self, workspace, self.saving)
        self.recovery = Recovery(self, workspace, self.saving, self.opening)
        self.reusing = Reusing(self, workspace, self.bench.exporting, self.saving, self.opening)
        self.editing = Editing(self, workspace, self.bench, self.opening)
        self.protection = Protection(self, workspace.document)
        self.examples = examples_menu(self, self.opening)
        self._build_tools()

    def _build_tools(self) -> None:
        from clusterapp.gui.shell.toolbar import ToolBar

        self.compare = action(
            self.bench,
            tr("&Compare Algorithms"),
            self.bench.compare_algorithms,
            "Ctrl+D",
            icon="view-grid-outline",
        )
        self.compare.setIconText(tr("Compare"))
        self.presentation = action(
            self.bench,
            tr("&Presentation Mode"),
            self._present,
            "F5",
            "F11",
            icon="presentation",
            checkable=True,
        )
        self.presentation.setIconText(tr("Present"))
        self.tools = ToolBar(self.bench.stage.toolbox)
        for feature in self.bench.features:
            for tool in feature.tools:
                self.tools.add_tool(tool)
        for commands in ((self.editing.undo, self.editing.redo), (self.compare, self.presentation)):
            self.tools.addSeparator()
            self.tools.addActions(commands)
        self.addToolBar(self.tools)
        self.tools.hide()
        action(self, tr("Back"), self._escape, "Esc")

    def _build_menus(self) -> None:
        from clusterapp.gui.shell.menus import Menus

        Menus(
            window=self,
            workspace=self.workspace,
            bench=self.bench,
            opening=self.opening,
            saving=self.saving,
            recovery=self.recovery,
            reusing=self.reusing,
            editing=self.editing,
            protection=self.protection,
            tools=self.tools,
            examples=self.examples,
            stop=self.status.stop,
            compare=self.compare,
            presentation=self.presentation,
            reset_layout=self.reset_layout,
        ).install()
        self.workspace.told.connect(self.status.tell)
        self.workspace.document.opened.connect(self._show_bench)
        self.workspace.document.modified_changed.connect(self._show_title)
        self.opening.opened.connect(self._opened)
        self.bench.data.offer_preview(self.opening.reread)
        self.bench.data.left_out.clicked.connect(self.opening.show_left_out)
        self.bench.data.revert.clicked.connect(self.protection.revert.trigger)
        self.opening.model_chosen.connect(self.reusing.offer_model)
        self.bench.data.sheet_chosen.connect(self.opening.open_sheet)
        self.bench.data.cells_wanted.connect(self.editing.show_cells)

    def reset_layout(self) -> None:
        if self.presentation.isChecked():
            self.presentation.trigger()
        self.remembered.reset()
        self.bench.end_comparing()
        self.bench.reset_layout()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        self.build().opening.open_path(Path(url.toLocalFile()))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            redraw_icons(self)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.built:
            if not self._may_close():
                event.ignore()
                return
            self.workspace.player.leave()
            self.recovery.forget()
        self.remembered.remember_window()
        self.hide()
        finish_all()

    def _may_close(self) -> bool:
        """If not, the window closes later, once files are written and unsaved work is settled."""
        discarded, self._discarded_revision = self._discarded_revision, None
        if under_way := writes.under_way(self):
            self.status.add_to_progress(tr("The window closes when it is done."))
            writes.after(under_way, self.close)
            return False
        if self.workspace.document.modified and discarded != self.saving.revision:
            self.saving.before_discarding(self._close_anyway)
            return False
        return True

    def _close_anyway(self) -> None:
        self._discarded_revision = self.saving.revision
        self.close()

    def _show_examples(self) -> None:
        button = self.welcome.examples
        self.build().examples.popup(button.mapToGlobal(button.rect().topRight()))

    def _show_bench(self) -> None:
        self.tools.show()
        self._pages.setCurrentWidget(self.bench)
        # After the panels have taken the sizes that suit the table.
        QTimer.singleShot(0, self, self.remembered.restore_panels)

    def _opened(self, project: "Project") -> None:
        self.status.tell(" ".join(project.table.notes))
        self.bench.show_view(project.view)
        self.bench.stage.canvas.setFocus()

    def _show_title(self) -> None:
        document = self.workspace.document
        # Qt takes [*] for the place of the "modified" mark, and two of them for the text itself.
        self.setWindowTitle(f"{document.name.replace('[*]', '[*][*]')}[*] – clusterapp")
        self.setWindowModified(document.modified)

    def _present(self, presenting: bool) -> None:
        self.remembered.remember_window()
        self.bench.present(presenting)
        self.menuBar().setMaximumHeight(0 if presenting else 1000)
        if presenting:
            self._state_before_presenting = self.windowState()
            self.status.tell(tr("Page Down and Page Up step; Space plays; Esc leaves."))
        else:
            self.remembered.restore_panels()
        self.setWindowState(
            Qt.WindowState.WindowFullScreen if presenting else self._state_before_presenting
        )

    def _escape(self) -> None:
        """Backs out of one thing at a time. Only Stop abandons a file that is being written."""
        if working := [each for each in self.status.working if not isinstance(each, writes.Write)]:
            self.status.stop_only(working)
        elif self.presentation.isChecked():
            self.presentation.trigger()
        elif len(self.workspace.document.selection):
            self.editing.select_none.trigger()
        else:
            self.bench.back()
