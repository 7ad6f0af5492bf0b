"""The status bar: what is being worked on, how far it has come, and Stop."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStatusBar

from clusterapp.geometry.compiler import compiling
from clusterapp.gui.parts.widgets import Line, action, button, with_properties
from clusterapp.gui.state.worker import Worker, busy_workers
from clusterapp.messages import tr

_POLL_MILLISECONDS = 80
_WORTH_SHOWING_SECONDS = 0.15
_MESSAGE_MILLISECONDS = 12_000
_COMPILING = tr("Preparing fast code for this computer. This happens only once")


class Status(QStatusBar):
    """Watches every `Worker` that has a title."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.text = Line()
        self.progress = with_properties(
            QProgressBar(textVisible=False), maximumWidth=180, maximumHeight=12
        )
        self.progress.setAccessibleName(tr("Progress"))
        self.stop = action(window, tr("&Stop"), self.stop_all, icon="stop")
        self._stop_button = button(self.stop, with_text=True)
        self.setMinimumHeight(self._stop_button.sizeHint().height() + 5)
        self.setSizeGripEnabled(False)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self._stop_button)
        self._message = self._remark = ""
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(lambda: self.tell(""))
        self._clock = QTimer(self, interval=_POLL_MILLISECONDS)
        self._clock.timeout.connect(self._refresh)
        self._clock.start()
        self._refresh()

    @property
    def working(self) -> list[Worker]:
        return [each for each in busy_workers() if each.title]

    def tell(self, message: str) -> None:
        self._message = message
        if message:
            self._expiry.start()
        self._refresh()

    def add_to_progress(self, remark: str) -> None:
        """Shown for as long as the present work goes on."""
        self._remark = remark
        self._refresh()

    def stop_all(self) -> None:
        self.stop_only(self.working)

    def stop_only(self, working: list[Worker]) -> None:
        if working:
            for worker in working:
                worker.stop()
            self.tell(tr("Stopped."))

    def _refresh(self) -> None:
        slow = [each for each in self.working if each.seconds > _WORTH_SHOWING_SECONDS]
        self.progress.setVisible(bool(slow))
        self._stop_button.setVisible(bool(slow))
        activity = slow[0].activity if slow else None
        if not self.working:
            self._remark = ""
        if activity is None:
            self.text.show_text(self._message or (f"{_COMPILING}…" if compiling() else ""))
            return
        doing = _COMPILING if compiling() else activity.text or slow[0].title
        self.text.show_text(f"{doing}… {self._remark}".strip())
        self.progress.setRange(0, 0 if activity.fraction is None else 1000)
        self.progress.setValue(round(1000 * (activity.fraction or 0)))
