"""The standard dialogs, worded once."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from clusterapp.gui.disposal import discard, discard_when_closed
from clusterapp.messages import tr

Button = QMessageBox.StandardButton
Role = QMessageBox.ButtonRole
Answer = tuple[str, Role, Callable[[], Any] | None]
CANCEL: Answer = (tr("Cancel"), Role.RejectRole, None)
CLOSE: Answer = (tr("Close"), Role.RejectRole, None)

_FOLDER = "files/folder"


def literal(text: str) -> str:
    """Users' text for a menu or a button, where & would mark a key and a tab a shortcut."""
    return " ".join(text.replace("&", "&&").split())


def message(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon, buttons: Button = Button.Ok
) -> QMessageBox:
    box = QMessageBox(icon, "clusterapp", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    discard_when_closed(box)
    return box


def complain(parent: QWidget, error: object) -> None:
    message(parent, str(error), QMessageBox.Icon.Warning).open()


def offer(
    parent: QWidget,
    text: str,
    *answers: Answer,
    detail: str = "",
    icon: QMessageBox.Icon = QMessageBox.Icon.Question,
) -> None:
    """Returns at once. The chosen answer's function is called once the message has closed."""
    box = message(parent, "\n\n".join(filter(None, [text, detail])), icon, Button.NoButton)
    calls = {}
    for words, role, call in answers:
        made = box.addButton(words, role)
        calls[made] = call
        if role == Role.RejectRole:
            box.setEscapeButton(made)
        if role in (Role.AcceptRole, Role.RejectRole) and box.defaultButton() is None:
            box.setDefaultButton(made)

    def answered() -> None:
        if call := calls.get(box.clickedButton()):  # type: ignore[call-overload]
            # Later: it may run a dialog's event loop, which would delete the button mid-click.
            QTimer.singleShot(0, parent, call)

    box.finished.connect(answered)
    box.open()


def confirm(parent: QWidget, question: str) -> bool:
    box = message(parent, question, QMessageBox.Icon.Warning, Button.Yes | Button.No)
    box.setDefaultButton(Button.No)
    # A closed box may be deleted before `exec` returns, which then reports a refusal.
    answers: list[int] = []
    box.finished.connect(lambda answer: answers.append(answer))
    box.exec()
    return answers == [Button.Yes]


def file_to_open(parent: QWidget, title: str, kinds: Mapping[str, tuple[str, ...]]) -> Path | None:
    """`kinds` gives the suffixes for each description."""
    filters = [
        f"{words} ({' '.join('*' + s for s in suffixes)})" for words, suffixes in kinds.items()
    ]
    dialog = _file_dialog(parent, title, [*filters, tr("All files") + " (*)"])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def stem_of(name: str) -> str:
    """The name of the open work, without its suffixes and fit for a file."""
    return re.sub(r'[\\/:*?"<>|]', "-", re.sub(r"(?i)\.[a-z]\w*(\.gz)?$", "", name)) or tr(
        "untitled"
    )


def file_to_save(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], also: tuple[str, ...] = ()
) -> Path | None:
    """A path that ends in a suffix of `kinds`, which are by description, or in one of `also`.

    The user has agreed to replace any file that is there.
    """
    suffixes = {f"{words} (*{suffix})": suffix for words, suffix in kinds.items()}
    dialog = _file_dialog(parent, title, list(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    first = next(iter(kinds.values()))
    dialog.setDefaultSuffix(first)
    dialog.selectFile(stem + first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    typed = _chosen(dialog)
    if typed is None:
        return None
    path, wanted = typed, suffixes.get(dialog.selectedNameFilter(), first)
    if typed.suffix.lower() not in (*kinds.values(), *also):
        path = typed.with_name(typed.name + wanted)
    elif typed.name == stem + first:  # Some dialogs keep the offered name when the type changes.
        path = typed.with_suffix(wanted)
    if (
        path != typed
        and path.exists()
        and not confirm(parent, tr("Replace {name}?", name=path.name))
    ):
        return None
    return path


def _file_dialog(parent: QWidget, title: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value(_FOLDER, "")))
    dialog.setNameFilters(filters)
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    discard(dialog)
    if path is not None:
        remember_folder(path)
    return path


def remember_folder(path: Path) -> None:
    QSettings().setValue(_FOLDER, str(path.absolute().parent))
