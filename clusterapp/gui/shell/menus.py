"""Where each command stands in the menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from clusterapp.gui.parts.dialogs import confirm
from clusterapp.gui.parts.widgets import action
from clusterapp.gui.shell.preferences import theme_menu

if TYPE_CHECKING:
    from clusterapp.gui.window import MainWindow

Key = QKeySequence.StandardKey
Entry = QAction | QMenu | None
LINE = None
TITLES = ("&File", "&Edit", "E&xamples", "&Run", "&Analyse", "&View", "&Help")
"""Shown alone until the window is built, so that nothing moves when it is."""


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
        _help(window),
    ):
        window.menuBar().addMenu(each)


def _file(window: "MainWindow") -> QMenu:
    exporting, opening, saving = window.bench.exporting, window.opening, window.saving
    window.needing_data(saving.save, saving.save_as)
    more = exporting.centers, exporting.steps, exporting.picture, exporting.film
    return menu(
        window,
        "&File",
        action(window, "&New Drawing", opening.draw_points, Key.New),
        action(window, "&Open…", opening.choose_file, Key.Open),
        action(window, "Open with Pre&view…", opening.choose_file_to_preview, "Ctrl+Shift+O"),
        opening.recent,
        opening.reread,
        LINE,
        saving.save,
        saving.save_as,
        window.reusing.save_model,
        action(window, "Recover &Unsaved Work…", window.recovery.offer_or_say_none),
        LINE,
        exporting.table,
        exporting.report,
        menu(window, "Export &More", *more, LINE, exporting.guard),
        window.reusing.apply,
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
        editing.copy,
        *window.reusing.commands,
        window.reusing.python,
        editing.paste,
        editing.paste_table,
        LINE,
        editing.select_all,
        editing.select_none,
        editing.delete,
        editing.exclude,
        editing.include,
        LINE,
        window.protection.allow,
        window.protection.revert,
        LINE,
        result.rename,
        result.recolor,
        window.bench.stage.note.edit,
        LINE,
        menu(window, "Too&ls", *tools.tools.values(), LINE, tools.snap),
    )


def _needing_data(window: "MainWindow", made: QMenu) -> QMenu:
    window.needing_data(made)
    return made


def _run(window: "MainWindow") -> QMenu:
    algorithm = window.bench.algorithm
    return _needing_data(
        window,
        menu(
            window,
            "&Run",
            algorithm.run,
            window.status.stop,
            algorithm.live,
            algorithm.suggest,
            action(window.bench, "Forget &Other Runs…", partial(_forget_runs, window)),
            LINE,
            *window.bench.stage.playback.commands,
            LINE,
            window.compare,
            action(
                window.bench, "Compare S&ettings", window.bench.compare_settings, "Ctrl+Shift+D"
            ),
        ),
    )


def _forget_runs(window: "MainWindow") -> None:
    question = "Forget every run but the current one, with their cluster names?"
    if confirm(window, question):
        window.workspace.session.forget_other_runs()


def _analyse(window: "MainWindow") -> QMenu:
    entries = [entry for each in window.bench.features for entry in (*each.commands, LINE)]
    return _needing_data(window, menu(window, "&Analyse", *entries))


def _view(window: "MainWindow") -> QMenu:
    bench = window.bench
    tabs = [
        action(bench, title, partial(bench.drawer.open, title), f"Alt+{place}")
        for place, title in enumerate(bench.drawer.titles, 1)
    ]
    entries: list[Entry] = [
        bench.stage.fit_action,
        action(bench, "Zoom &In", partial(bench.stage.zoom, 1.4), Key.ZoomIn, "Ctrl+="),
        action(bench, "Zoom &Out", partial(bench.stage.zoom, 1 / 1.4), Key.ZoomOut),
        LINE,
        bench.drawer.toggle,
        *tabs,
        LINE,
        window.presentation,
    ]
    window.needing_data(*filter(None, entries))
    reset = action(window, "&Reset the Layout", window.reset_layout)
    return menu(window, "&View", *entries, LINE, theme_menu(window), reset)


def _help(window: "MainWindow") -> QMenu:
    from clusterapp.gui.shell.help import SHORTCUTS, Help, about

    show, document = partial(Help.show_topic, window), window.workspace.document
    return menu(
        window,
        "&Help",
        action(window, "&Algorithms", lambda: show(document.choices.algorithm), "F1"),
        action(window, "&Keyboard Shortcuts", partial(show, SHORTCUTS), "Ctrl+/"),
        LINE,
        action(window, "A&bout clusterapp", partial(about, window)),
    )
