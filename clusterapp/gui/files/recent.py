"""The files that were last opened or saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from clusterapp.gui.disposal import discard
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.widgets import action, tip
from clusterapp.messages import tr

_KEY = "files/recent"
_MOST = 10


def recent_files() -> list[Path]:
    """Newest first."""
    stored = QSettings().value(_KEY, [], list)
    return [Path(each) for each in stored] if isinstance(stored, list) else []


class RecentMenu(QMenu):
    def __init__(self, window: QWidget, open_path: Callable[[Path], None]) -> None:
        super().__init__(tr("Open &Recent"), window)
        self.setToolTipsVisible(True)
        self._open_path = open_path
        # Another window may have added to the list.
        self.aboutToShow.connect(self._fill)
        self._fill()

    def remember(self, path: Path) -> None:
        dialogs.remember_folder(path)
        self._store(list(dict.fromkeys([path.absolute(), *recent_files()]))[:_MOST])

    def _store(self, paths: list[Path]) -> None:
        QSettings().setValue(_KEY, [str(path) for path in paths])
        self._fill()

    def _fill(self) -> None:
        for old in self.actions():
            self.removeAction(old)
            discard(old)
        paths = recent_files()
        names = [path.name for path in paths]
        for path in paths:
            words = f"{path.name} – {path.parent}" if names.count(path.name) > 1 else path.name
            entry = action(self, dialogs.literal(words), partial(self._open_path, path))
            entry.setToolTip(tip(str(path)))
        self.addSeparator()
        action(self, tr("&Clear the List"), lambda: self._store([])).setEnabled(bool(paths))
