"""The standard dialogs, worded once."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton

_FOLDER = "files/folder"


def message(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon, buttons: Button = Button.Ok
) -> QMessageBox:
    box = QMessageBox(icon, "clusterapp", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def complain(parent: QWidget, error: object) -> None:
    message(parent, str(error), QMessageBox.Icon.Warning).open()


def ask(parent: QWidget, text: str, buttons: Button) -> Button:
    return Button(message(parent, text, QMessageBox.Icon.Question, buttons).exec())


def file_to_open(parent: QWidget, title: str, kinds: Mapping[str, tuple[str, ...]]) -> Path | None:
    """`kinds` gives the suffixes for each description."""
    filters = [
        f"{words} ({' '.join('*' + s for s in suffixes)})" for words, suffixes in kinds.items()
    ]
    dialog = _file_dialog(parent, title, [*filters, "All files (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def file_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` gives the suffix for each description. The dialog asks before replacing a file."""
    suffixes = {f"{words} (*{suffix})": suffix for words, suffix in kinds.items()}
    dialog = _file_dialog(parent, title, list(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    first = next(iter(kinds.values()))
    dialog.setDefaultSuffix(first)
    dialog.selectFile(stem.replace("/", "-") + first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    return _chosen(dialog)


def _file_dialog(parent: QWidget, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value(_FOLDER, "")))
    dialog.setNameFilters(filters)
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is not None:
        remember_folder(path)
    return path


def remember_folder(path: Path) -> None:
    QSettings().setValue(_FOLDER, str(path.absolute().parent))
