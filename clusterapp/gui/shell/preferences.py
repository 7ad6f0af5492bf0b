"""What is remembered between launches: the theme and the window's layout."""

import os
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from clusterapp.gui.files.data_folder import HOME_VARIABLE, data_folder
from clusterapp.gui.parts.theme import apply_theme
from clusterapp.gui.parts.widgets import action
from clusterapp.messages import tr

_THEME, _LAYOUT, _GEOMETRY = "theme", "layout", "layout/window"
_THEMES = {"system": tr("&Follow the system"), "light": tr("&Light"), "dark": tr("&Dark")}
_USUAL_SIZE = 1280, 720


def keep_settings_with_data() -> None:
    """With a folder of its own, the program leaves the registry and the user's profile alone."""
    if os.environ.get(HOME_VARIABLE):
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(data_folder()))


def chosen_theme() -> str:
    theme = str(QSettings().value(_THEME, ""))
    return theme if theme in _THEMES else "system"


def follow_system(scheme: Qt.ColorScheme) -> None:
    if chosen_theme() == "system":
        apply_theme("dark" if scheme == Qt.ColorScheme.Dark else "light")


def theme_menu(window: QWidget) -> QMenu:
    def choose(theme: str, _: bool) -> None:
        QSettings().setValue(_THEME, theme)
        apply_theme(theme)

    menu = QMenu(tr("T&heme"), window)
    group = QActionGroup(menu)
    for theme, words in _THEMES.items():
        entry = group.addAction(action(menu, words, partial(choose, theme), checkable=True))
        entry.setChecked(theme == chosen_theme())
    return menu


class WindowLayout(QObject):
    """Only what the user has dragged is remembered, and not what a mode has rearranged."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._splitters: list[QSplitter] = []
        geometry = QSettings().value(_GEOMETRY)
        if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
            window.resize(*_USUAL_SIZE)

    def watch(self, panels: QWidget) -> None:
        self._splitters = [each for each in panels.findChildren(QSplitter) if each.objectName()]
        for splitter in self._splitters:
            splitter.splitterMoved.connect(partial(self._moved, splitter))

    def restore_panels(self) -> None:
        for splitter in self._splitters:
            with suppress(ValueError):
                stored = str(QSettings().value(f"{_LAYOUT}/{splitter.objectName()}", ""))
                if len(sizes := [int(size) for size in stored.split()]) == splitter.count():
                    splitter.setSizes(sizes)

    def remember_window(self) -> None:
        if not self._window.isFullScreen():
            QSettings().setValue(_GEOMETRY, self._window.saveGeometry())

    def reset(self) -> None:
        QSettings().remove(_LAYOUT)
        self._window.showNormal()
        self._window.resize(*_USUAL_SIZE)

    def _moved(self, splitter: QSplitter, *_: int) -> None:
        parts = (each.widget(at) for each in self._splitters for at in range(each.count()))
        if not any(part is None or part.isHidden() for part in parts):
            sizes = " ".join(map(str, splitter.sizes()))
            QSettings().setValue(f"{_LAYOUT}/{splitter.objectName()}", sizes)
