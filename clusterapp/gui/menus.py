"""Where each command stands in the menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from clusterapp.gui.widgets import action

if TYPE_CHECKING:
    from clusterapp.gui.window import MainWindow

Key = QKeySequence.StandardKey
Entry = QAction | QMenu | None
LINE = None


def menu(window: "MainWindow", title: str, *entries: Entry) -> QMenu:
    made = QMenu(title, window)
    for entry in entries:
        if entry is None:
            made.addSeparator()
        else:
            made.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
    return made


def build_menus(window: "MainWindow") -> None:
    for each in (
        _file(window),
        _edit(window),
        window.examples,
        _run(window),
        _analyse(window),
        _view(window),
    ):
        window.menuBar().addMenu(each)


def _file(window: "MainWindow") -> QMenu:
    exporting = window.bench.exporting
    return menu(
        window,
        "&File",
        action(window, "&New Drawing", window.opening.draw_points, Key.New),
        action(window, "&Open…", window.opening.choose_file, Key.Open),
        LINE,
        exporting.table,
        menu(window, "Export &More", exporting.steps, exporting.picture, exporting.film),
        LINE,
        action(window, "&Quit", window.close, "Ctrl+Q"),
    )


def _edit(window: "MainWindow") -> QMenu:
    editing, result, tools = window.editing, window.bench.result, window.tools
    return menu(
        window,
        "&Edit",
        editing.undo,
        editing.redo,
        LINE,
        editing.paste,
        editing.paste_table,
        LINE,
        editing.select_all,
        editing.select_none,
        editing.delete,
        editing.exclude,
        editing.include,
        LINE,
        result.rename,
        result.recolor,
        LINE,
        menu(window, "Too&ls", *tools.tools.values(), LINE, tools.snap),
    )


def _run(window: "MainWindow") -> QMenu:
    algorithm = window.bench.algorithm
    return window.needing_data(
        menu(
            window,
            "&Run",
            algorithm.run,
            window.status.stop,
            algorithm.live,
            algorithm.suggest,
            LINE,
            *window.bench.stage.playback.commands,
            LINE,
            window.compare,
            action(
                window.bench, "Compare S&ettings", window.bench.compare_settings, "Ctrl+Shift+D"
            ),
        )
    )


def _analyse(window: "MainWindow") -> QMenu:
    entries = [entry for each in window.bench.features for entry in (*each.commands, LINE)]
    return window.needing_data(menu(window, "&Analyse", *entries))


def _view(window: "MainWindow") -> QMenu:
    bench = window.bench
    tabs = [
        action(bench, title, partial(bench.drawer.open, title), f"Alt+{place}")
        for place, title in enumerate(bench.drawer.titles, 1)
    ]
    return window.needing_data(
        menu(
            window,
            "&View",
            bench.stage.fit_action,
            action(bench, "Zoom &In", partial(bench.stage.zoom, 1.4), Key.ZoomIn, "Ctrl+="),
            action(bench, "Zoom &Out", partial(bench.stage.zoom, 1 / 1.4), Key.ZoomOut),
            LINE,
            bench.drawer.toggle,
            *tabs,
            LINE,
            window.presentation,
        )
    )
