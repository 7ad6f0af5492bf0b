"""Qt aborts when it cannot reach a screen. This says why instead."""

import ctypes
import os
import sys

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from clusterapp.messages import tr

_FAILED = 2


def connect() -> QApplication:
    logged: list[str] = []

    def log(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
        logged.append(text)
        if kind == QtMsgType.QtFatalMsg:
            print(f"clusterapp: {obstacle(logged)}", file=sys.stderr, flush=True)
            os._exit(_FAILED)  # Qt would abort as soon as this returns.

    qInstallMessageHandler(log)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    for text in logged:
        print(text, file=sys.stderr)
    return application


def obstacle(logged: list[str]) -> str:
    """`logged` is Qt's own output, which blames libxcb-cursor for any failure of X11."""
    if sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM", "") in ("", "xcb", "wayland"):
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return tr(
                "There is no display for the window. Start it from a desktop, or use a command"
                " that needs none (see clusterapp --help)."
            )
        try:
            ctypes.CDLL("libxcb-cursor.so.0")
        except OSError:
            return tr(
                "The window needs the package libxcb-cursor0 (xcb-util-cursor on Fedora and Arch)."
                " Install it, for example with: sudo apt install libxcb-cursor0"
            )
    cause = next((text for text in logged if "xcb-cursor" not in text), "")
    return tr("The window cannot open: {cause}.", cause=" ".join(cause.split()).rstrip("."))
