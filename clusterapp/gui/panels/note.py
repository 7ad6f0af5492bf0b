"""The sentences above the canvas, which a teacher writes for a lesson."""

import textwrap

from PySide6.QtWidgets import QInputDialog, QPlainTextEdit, QWidget

from clusterapp.gui.disposal import discard_when_closed
from clusterapp.gui.parts.widgets import Text, action, tip, with_properties
from clusterapp.gui.state.document import Document
from clusterapp.messages import tr

_MOST_SHOWN = 600


class Note(Text):
    def __init__(self, stage: QWidget, document: Document) -> None:
        super().__init__()
        self._document = document
        self.edit = action(stage, tr("L&esson Note…"), self._ask, "N", icon="note-edit-outline")
        self.edit.setIconText(tr("Note"))
        self.edit.setToolTip(tr("Write what to notice above the canvas (N)"))
        self.hide()
        document.note_changed.connect(self._show)

    def _show(self) -> None:
        note = self._document.note[: 10 * _MOST_SHOWN]
        self.say(textwrap.shorten(note, _MOST_SHOWN, placeholder="…"))
        self.setToolTip(tip(note) if len(note) > _MOST_SHOWN else "")

    def _ask(self) -> None:
        dialog = with_properties(QInputDialog(self.window()), windowTitle=tr("Lesson Note"))
        discard_when_closed(dialog)
        dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
        dialog.setLabelText(
            tr("A few sentences, shown above the canvas and saved with the project:")
        )
        dialog.setTextValue(self._document.note)
        for editor in dialog.findChildren(QPlainTextEdit):
            editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
            editor.setTabChangesFocus(True)
        dialog.textValueSelected.connect(lambda text: self._document.set_note(text.strip()))
        dialog.open()
