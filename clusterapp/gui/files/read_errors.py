"""Says why a file could not be read, and offers the ways to put it right."""

from functools import partial

from PySide6.QtWidgets import QMessageBox, QWidget

from clusterapp.errors import InputError
from clusterapp.gui.files.preview import open_preview
from clusterapp.gui.files.reading import Reading, Retry
from clusterapp.gui.parts import dialogs
from clusterapp.gui.parts.dialogs import Role
from clusterapp.messages import tr
from clusterapp.tables.reading.opening import AmbiguousNumbers


def show_read_error(window: QWidget, reading: Reading, error: InputError, retry: Retry) -> None:
    preview = partial(open_preview, window, reading, retry)
    if isinstance(error, AmbiguousNumbers):
        name, value = reading.name, error.value
        if "," in value:
            sign, other = ",", "."
            question = tr("In {name}, what does the comma in {value} mark?", name=name, value=value)
        else:
            sign, other = ".", ","
            question = tr("In {name}, what does the point in {value} mark?", name=name, value=value)
        dialogs.offer(
            window,
            question,
            (tr("&Thousands"), Role.ActionRole, lambda: retry(reading.changed(decimal=other))),
            (tr("&Decimals"), Role.ActionRole, lambda: retry(reading.changed(decimal=sign))),
            (tr("&Preview…"), Role.ActionRole, preview),
            dialogs.CANCEL,
            detail=error.doubt,
        )
    elif reading.size:
        choose = tr("Choose &How to Read It…"), Role.ActionRole, preview
        dialogs.offer(window, str(error), choose, dialogs.CLOSE, icon=QMessageBox.Icon.Warning)
    else:
        dialogs.complain(window, error)
