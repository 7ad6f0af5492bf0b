"""Collects garbage in the window's thread only: a worker could destroy Qt objects in its own."""

import gc
from time import thread_time

from PySide6.QtCore import QObject, QTimer

_TICK_MILLISECONDS = 250
_TICKS_TO_FULL = 20
_MANY_NEW_OBJECTS = 20_000
_LONGEST_SECONDS = 0.02


class Collector(QObject):
    """What outlives a slow collection is nearly all modules and compiled code, and is frozen.

    Frozen objects are still freed when their last reference goes, but are not searched again, so
    no collection has much more to search than the last quick one had.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._ticks = self._new = 0
        self.timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def _tick(self) -> None:
        self._ticks += 1
        self._new += gc.get_count()[0]
        if self._ticks < _TICKS_TO_FULL and self._new < _MANY_NEW_OBJECTS:
            gc.collect(1)
            return
        self._ticks = self._new = 0
        started = thread_time()
        gc.collect()
        if thread_time() - started > _LONGEST_SECONDS:
            gc.freeze()
