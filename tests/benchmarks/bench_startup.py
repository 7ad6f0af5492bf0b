"""Launching: the time to the window and to a first result, beside a bare pyqtgraph window.

Each launch is a new process, timed from outside. Set QT_QPA_PLATFORM=offscreen with no display.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

ROUNDS = 7
EXAMPLES = ("k-means", "Palmer penguins")

PROBE = """
import json, os, sys, time
from PySide6.QtCore import QEvent, QObject, QTimer

seen = {}

def leave():
    print(json.dumps(seen), flush=True)
    os._exit(0)

class FirstPaint(QObject):
    def __init__(self, widget, then):
        super().__init__(widget)
        self.then = then
        widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            widget.removeEventFilter(self)
            QTimer.singleShot(0, self.painted)
        return False

    def painted(self):
        seen["window"] = time.time()
        self.then()
"""

BARE = """
import pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.resize(1280, 720)
FirstPaint(window.viewport(), leave)
window.show()
application.exec()
"""

OURS = """
from clusterapp import cli
from clusterapp.gui import launch

class Start(launch.Startup):
    def __init__(self, window, path):
        super().__init__(window, path)
        self.window, self.wanted = window, sys.argv[1]
        FirstPaint(window, self.watch if self.wanted else leave)
        self.finished.connect(self.open_example)

    def watch(self):
        seen.update(stall=0, busy=0, announced=False)
        self.last = time.time(), time.thread_time()
        QTimer(self, interval=5, timeout=self.tick).start()

    def tick(self):
        (wall, work), self.last = self.last, (time.time(), time.thread_time())
        seen["stall"] = max(seen["stall"], self.last[0] - wall)
        seen["busy"] = max(seen["busy"], self.last[1] - work)
        seen["announced"] |= self.window.status.text.whole.startswith("Preparing fast code")
        if "ready" in seen and self.window.workspace.session.current is not None:
            seen.setdefault("result", time.time())
            if not self._worker.busy and not self.window.status.working:
                leave()

    def open_example(self):
        from clusterapp.project.lessons.examples import examples
        seen["ready"] = time.time()
        example = next(each for each in examples() if each.title.startswith(self.wanted))
        self.window.opening.open(example.title, example.project)

launch.Startup = Start
cli.main([])
"""


def launch(script, folder, example=""):
    """What the process saw, with its moments as seconds from its start."""
    private = dict.fromkeys(("NUMBA_CACHE_DIR", "CLUSTERAPP_HOME"), folder)
    names = {n: v for n, v in os.environ.items() if n != "PYTHONDONTWRITEBYTECODE"} | private
    started = time.time()
    command = [sys.executable, "-c", PROBE + script, example]
    seen = json.loads(subprocess.check_output(command, env=names, timeout=600))
    return seen | {name: seen[name] - started for name in {"window", "ready", "result"} & set(seen)}


def verdict(ratio, most):
    return f"{ratio:.2f}× the bare window (at most {most:g}×{', SHORT' * (ratio > most)})"


def main():
    with tempfile.TemporaryDirectory() as folder:
        launch(OURS, folder)  # Compiles the bytecode.
        pairs = [[launch(each, folder)["window"] for each in (OURS, BARE)] for _ in range(ROUNDS)]
    ours, bare = map(median, zip(*pairs, strict=True))
    ratio = median(mine / theirs for mine, theirs in pairs)
    print(f"window: {ours:.2f} s, bare {bare:.2f} s; {verdict(ratio, 1.5)}", flush=True)
    for example in EXAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            for title in ("first launch", "later launch"):
                seen = launch(OURS, folder, example)
                print(
                    f"{title}, {example} example: menus at {seen['ready']:.2f} s, result at"
                    f" {seen['result']:.2f} s; {verdict(seen['result'] / bare, 20)}; longest stall"
                    f" {seen['stall'] * 1e3:.0f} ms, longest work {seen['busy'] * 1e3:.0f} ms;"
                    f" {'says that it compiles' if seen['announced'] else 'compiles nothing'}",
                    flush=True,
                )
