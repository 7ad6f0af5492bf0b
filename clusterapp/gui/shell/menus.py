"""Where each command stands in the menus."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from clusterapp.gui.files.opening import Opening
from clusterapp.gui.files.recovery import Recovery
from clusterapp.gui.files.reusing import Reusing
from clusterapp.gui.files.saving import Saving
from clusterapp.gui.parts.dialogs import confirm
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.shell import menu_titles
from clusterapp.gui.shell.editing import Editing
from clusterapp.gui.shell.help import SHORTCUTS, Help, about
from clusterapp.gui.shell.preferences import theme_menu
from clusterapp.gui.shell.protection import Protection
from clusterapp.gui.shell.toolbar import ToolBar
from clusterapp.gui.state.workspace import Workspace
from clusterapp.gui.workbench import Workbench
from clusterapp.messages import shown, tr

Key = QKeySequence.StandardKey
Entry = QAction | QMenu | None
SEPARATOR = None


@dataclass(frozen=True, kw_only=True)
class Menus:
    """The owners of the commands."""

    window: QMainWindow
    workspace: Workspace
    bench: Workbench
    opening: Opening
    saving: Saving
    recovery: Recovery
    reusing: Reusing
    editing: Editing
    protection: Protection
    tools: ToolBar
    examples: QMenu
    stop: QAction
    compare: QAction
    presentation: QAction
    reset_layout: Callable[[], None]

    def install(self) -> None:
        bar = self.window.menuBar()
        bar.clear()
        run, analyse = self._run(), self._analyse()
        self._disable_until_opened(run, analyse)
        for menu in (
            self._file(),
            self._edit(),
            self.examples,
            run,
            analyse,
            self._view(),
            self._help(),
        ):
            bar.addMenu(menu)

    def _menu(self, title: str, *entries: Entry) -> QMenu:
        menu = QMenu(title, self.window)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            else:
                menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
        return menu

    def _disable_until_opened(self, *entries: QMenu | QAction) -> None:
        def enable(enabled: bool = True) -> None:
            for entry in entries:
                entry.setEnabled(enabled)

        enable(False)
        self.workspace.document.opened.connect(enable, Qt.ConnectionType.SingleShotConnection)

    def _file(self) -> QMenu:
        window, opening, saving = self.window, self.opening, self.saving
        exporting = self.bench.exporting
        self._disable_until_opened(saving.save, saving.save_as)
        more = exporting.centers, exporting.steps, exporting.picture, exporting.film
        return self._menu(
            menu_titles.FILE,
            action(window, tr("&New Drawing"), opening.draw_points, Key.New),
            action(window, tr("&Open…"), opening.choose_file, Key.Open),
            action(
                window, tr("Open with Pre&view…"), opening.choose_file_to_preview, "Ctrl+Shift+O"
            ),
            opening.recent,
            opening.reread,
            SEPARATOR,
            saving.save,
            saving.save_as,
            self.reusing.save_model,
            action(window, tr("Recover &Unsaved Work…"), self.recovery.offer_or_say_none),
            SEPARATOR,
            exporting.table,
            exporting.report,
            self._menu(tr("Export &More"), *more, SEPARATOR, exporting.guard),
            self.reusing.apply,
            SEPARATOR,
            action(window, tr("&Quit"), window.close, "Ctrl+Q"),
        )

    def _edit(self) -> QMenu:
        editing, result, tools = self.editing, self.bench.result, self.tools
        return self._menu(
            menu_titles.EDIT,
            editing.undo,
            editing.redo,
            SEPARATOR,
            editing.copy,
            *self.reusing.commands,
            self.reusing.python,
            editing.paste,
            editing.paste_table,
            SEPARATOR,
            editing.select_all,
            editing.select_none,
            editing.delete,
            editing.exclude,
            editing.include,
            SEPARATOR,
            self.protection.allow,
            self.protection.revert,
            SEPARATOR,
            result.rename,
            result.recolor,
            self.bench.stage.note.edit,
            SEPARATOR,
            self._menu(tr("Too&ls"), *tools.tools.values(), SEPARATOR, tools.snap),
        )

    def _run(self) -> QMenu:
        window, bench, session = self.window, self.bench, self.workspace.session

        def forget_runs() -> None:
            question = tr("Forget every run but the current one, with their cluster names?")
            if confirm(window, question):
                session.forget_other_runs()

        return self._menu(
            menu_titles.RUN,
            bench.algorithm.run,
            self.stop,
            bench.algorithm.live,
            bench.algorithm.suggest,
            action(bench, tr("Forget &Other Runs…"), forget_runs),
            SEPARATOR,
            *bench.stage.playback.commands,
            SEPARATOR,
            self.compare,
            action(bench, tr("Compare S&ettings"), bench.compare_settings, "Ctrl+Shift+D"),
        )

    def _analyse(self) -> QMenu:
        entries = [entry for each in self.bench.features for entry in (*each.commands, SEPARATOR)]
        return self._menu(menu_titles.ANALYSE, *entries)

    def _view(self) -> QMenu:
        window, bench = self.window, self.bench
        tabs = [
            action(
                bench,
                shown(title),
                partial(bench.drawer.open, title),
                *[f"Alt+{place}"] * (place < 10),
            )
            for place, title in enumerate(bench.drawer.titles, 1)
        ]
        entries: list[Entry] = [
            bench.stage.fit_action,
            action(bench, tr("Zoom &In"), partial(bench.stage.zoom, 1.4), Key.ZoomIn, "Ctrl+="),
            action(bench, tr("Zoom &Out"), partial(bench.stage.zoom, 1 / 1.4), Key.ZoomOut),
            SEPARATOR,
            bench.drawer.toggle,
            *tabs,
            SEPARATOR,
            self.presentation,
        ]
        self._disable_until_opened(*filter(None, entries))
        reset = action(window, tr("&Reset the Layout"), self.reset_layout)
        return self._menu(menu_titles.VIEW, *entries, SEPARATOR, theme_menu(window), reset)

    def _help(self) -> QMenu:
        window, document = self.window, self.workspace.document
        show = partial(Help.show_topic, window)
        return self._menu(
            menu_titles.HELP,
            action(window, tr("&Algorithms"), lambda: show(document.choices.algorithm), "F1"),
            action(window, tr("&Keyboard Shortcuts"), partial(show, SHORTCUTS), "Ctrl+/"),
            SEPARATOR,
            action(window, tr("A&bout clusterapp"), partial(about, window)),
        )
