import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clusterapp.gui.disposal import discard
from clusterapp.gui.files.data_folder import data_folder
from clusterapp.gui.files.reading import Reading
from clusterapp.gui.state import session
from clusterapp.gui.window import MainWindow
from clusterapp.project.storage import files as storage
from tests.gui.driver import Driver
from tests.gui.shell import PEOPLE, answer, box, edit, first_value, hold, opened


@pytest.fixture
def work(app, tmp_path):
    """A table with an unsaved edit."""
    opened(app, tmp_path / "people.csv")
    edit(app)
    app.settle()
    return app


@pytest.fixture
def second(work, qtbot):
    window = MainWindow()
    window.show()
    yield Driver(qtbot, window)
    window.workspace.document.set_modified(False)
    window.close()
    discard(window)


def save(app, path):
    app.choosing(path, lambda: app.menu("File", "Save Project As"))
    return path


def copies():
    return list((data_folder() / "recovery").glob("*/*.clusterapp"))


def autosave(app):
    assert app.window.recovery.timer.isActive()
    app.window.recovery.timer.start(0)
    app.until(copies)
    app.settle()


def test_a_changed_fence_is_unsaved_work_in_a_project(work, tmp_path):
    tab = work.tab("Anomalies")
    save(work, tmp_path / "work.clusterapp")
    QTest.keyClick(tab.slider, Qt.Key.Key_Right)
    assert work.window.isWindowModified()


def test_a_project_comes_back_as_it_was_without_a_run(work, tmp_path, monkeypatch):
    work.session.rename(0, "<b>young</b>")
    work.workspace.set_anomalies(1.5, True)
    work.bench.stage.axes.plot(("income", "age"))
    work.tab("Table")
    groups, runs = work.groups(), len(work.session.runs)
    path = save(work, tmp_path / "work.clusterapp")
    assert not work.window.isWindowModified() and "work.clusterapp" in work.window.windowTitle()
    work.example("Worked by hand", "Threshold")
    assert work.workspace.export_fence is None

    started = []
    monkeypatch.setattr(session, "execute", lambda *given: started.append(given))
    work.open(path)
    assert not started and not work.document.modified and work.session.live
    assert (work.groups(), len(work.session.runs), first_value(work)) == (groups, runs, 99)
    assert work.session.current.names == {0: "<b>young</b>"}
    assert work.workspace.export_fence == 1.5
    assert (work.bench.view["axes"], work.bench.view["tab"]) == (["income", "age"], "table")


def test_save_asks_for_a_name_once(work, tmp_path):
    work.choosing(tmp_path / "v1.2", lambda: work.menu("File", "Save Project"))
    edit(work, 77)
    work.press("Ctrl+S")
    assert storage.open_project(tmp_path / "v1.2.clusterapp").table.numbers("age")[0] == 77


def test_a_project_never_takes_a_tables_name(work, tmp_path):
    save(work, tmp_path / "other.csv")
    assert not (tmp_path / "other.csv").exists() and (tmp_path / "other.csv.clusterapp").exists()


@pytest.mark.parametrize(
    "titles",
    [
        ("File", "New"),
        ("File", "Open Recent", "people"),
        ("Examples", "Worked by hand", "Threshold"),
        ("Edit", "Paste as a New"),
    ],
)
def test_unsaved_work_is_only_discarded_on_request(work, titles):
    QApplication.clipboard().setText(PEOPLE)
    table = work.document.table
    work.menu(*titles)
    assert "people.csv" in answer(work, "Cancel")
    assert work.document.table is table
    work.menu(*titles)
    answer(work, "Don't Save")
    assert work.document.table is not table and box() is None


def test_a_new_setting_changes_a_project_but_not_a_table(app, tmp_path):
    opened(app, tmp_path / "people.csv")
    app.set("k", "3")
    assert not app.document.modified
    save(app, tmp_path / "w.clusterapp")
    app.set("k", "4")
    assert app.document.modified


def test_closing_asks_and_can_save_first(work, tmp_path):
    assert not work.window.close()
    answer(work, "Cancel")
    assert work.window.isVisible() and not work.window.close()
    work.choosing(tmp_path / "w.clusterapp", lambda: answer(work, "Save", settle=False))
    assert not work.window.isVisible()
    assert storage.open_project(tmp_path / "w.clusterapp").table.numbers("age")[0] == 99


def test_a_failed_save_keeps_the_window_open(work, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    save(work, folder / "w.clusterapp")
    shutil.rmtree(folder)
    edit(work, 5)
    work.window.close()
    answer(work, "Save")
    assert "does not exist" in work.dismiss()
    assert work.window.isVisible() and work.document.modified


def test_work_given_up_for_a_load_that_fails_is_asked_about_again(work, tmp_path):
    work.window.opening.open_path(tmp_path / "absent.csv")
    answer(work, "Don't Save")
    assert "absent.csv" in work.dismiss()
    assert not work.window.close()
    answer(work, "Don't Save")
    assert not work.window.isVisible()


def test_an_edit_made_during_a_load_is_asked_about(app, tmp_path, monkeypatch):
    path = opened(app, tmp_path / "people.csv")
    gate = hold(monkeypatch, Reading, "table")
    app.window.opening.open_path(path)
    edit(app)
    gate.set()
    answer(app, "Cancel")
    assert first_value(app) == 99


def test_an_edit_made_during_a_save_is_still_unsaved(work, tmp_path, monkeypatch):
    save(work, tmp_path / "w.clusterapp")
    gate = hold(monkeypatch, storage, "save_project")
    work.menu("File", "Save Project")
    edit(work, 5)
    gate.set()
    work.settle()
    assert work.document.modified


def test_closing_waits_for_a_save(work, tmp_path, monkeypatch):
    path = save(work, tmp_path / "w.clusterapp")
    edit(work, 5)
    gate = hold(monkeypatch, storage, "save_project")
    work.menu("File", "Save Project")
    QTest.keyClick(work.window, Qt.Key.Key_Escape)
    assert not work.window.close() and box() is None
    gate.set()
    work.until(work.window.isHidden)
    assert storage.open_project(path).table.numbers("age")[0] == 5


def test_the_autosaved_copy_goes_once_the_work_is_saved(work, tmp_path):
    autosave(work)
    assert storage.open_project(copies()[0]).table.numbers("age")[0] == 99
    save(work, tmp_path / "w.clusterapp")
    assert not list((data_folder() / "recovery").iterdir())


def test_a_living_windows_work_is_left_alone(work, second):
    autosave(work)
    second.menu("File", "Recover")
    assert box() is None and "no unsaved work" in second.window.status.text.whole
    second.window.close()
    assert len(copies()) == 1


def test_abandoned_work_is_recovered_and_kept_until_saved(work, second):
    autosave(work)
    shutil.copytree(copies()[0].parent, data_folder() / "recovery" / ("a" * 32))
    second.menu("File", "Recover")
    assert "people.csv" in answer(second, "Later")
    second.menu("File", "Recover")
    answer(second, "Recover")
    assert (second.document.name, first_value(second)) == ("people.csv", 99)
    assert second.document.modified and second.session.current is not None
    assert len(copies()) == 2 and not work.window.recovery.offer()
    second.window.close()
    answer(second, "Don't Save")
    assert len(copies()) == 1
