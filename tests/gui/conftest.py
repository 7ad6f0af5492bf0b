import gc

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from clusterapp.gui.disposal import discard
from clusterapp.gui.launch import set_up
from clusterapp.gui.shell.preferences import keep_settings_with_data
from clusterapp.gui.state import worker
from clusterapp.gui.window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture(scope="package")
def application(qapp):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    set_up(qapp)
    yield qapp
    gc.enable()


@pytest.fixture
def app(application, qtbot, tmp_path, monkeypatch):
    """A new window with settings of its own. No thread may outlive it."""
    monkeypatch.setenv("CLUSTERAPP_HOME", str(tmp_path / "data" / "clusterapp"))
    keep_settings_with_data()
    window = MainWindow()
    window.show()
    qtbot.waitExposed(window)
    yield Driver(qtbot, window)
    window.workspace.document.set_modified(False)
    if window.isVisible():
        assert window.close()
        assert not any(thread.isRunning() for thread in worker._threads)
    discard(window)
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    worker.finish_all()
    gc.collect(1)


@pytest.fixture
def ten_points(app):
    """The threshold example: T = 3 gives rows {1,3,4} {2,6} {5,7,8,9,10}."""
    app.example("Worked by hand", "Threshold")
    return app
