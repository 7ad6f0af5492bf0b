import shlex
import zipfile

import polars as pl
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QLineEdit

from clusterapp.cli import main
from clusterapp.gui.files import exporting
from tests.gui.shell import PEOPLE, answer, answering, edit, hold, opened


@pytest.fixture
def people(app, tmp_path):
    opened(app, tmp_path / "people.csv")
    return app


def export(app, path, *titles):
    app.choosing(path, lambda: app.menu("File", *(titles or ["Export Table"])))
    return path


def in_dialogs(*uses):
    """Give each file dialog that opens to the next of `uses`, and accept it."""
    waiting, seen = list(uses), []

    def look():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog) and dialog not in seen:
            seen.append(dialog)
            waiting.pop(0)(dialog)
            QTimer.singleShot(0, dialog, dialog.accept)
        if not waiting:
            timer.stop()

    timer = QTimer(interval=5, timeout=look)
    timer.start()


def typing(path):
    return lambda dialog: dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))


def clipboard():
    return QApplication.clipboard().text()


@pytest.mark.parametrize("keeps_the_name", [False, True])
def test_switching_the_type_gives_that_format(people, tmp_path, keeps_the_name):
    def switch(dialog):
        people.choose(dialog.findChild(QComboBox, "fileTypeCombo"), "Excel workbook (*.xlsx)")
        if keeps_the_name:
            typing("people-clusters.csv")(dialog)

    in_dialogs(switch)
    people.menu("File", "Export Table")
    people.settle()
    assert zipfile.is_zipfile(tmp_path / "people-clusters.xlsx")
    assert not (tmp_path / "people-clusters.csv").exists()


def test_marked_anomalies_reach_the_table_the_clipboard_and_the_report(people, tmp_path):
    for marked in (False, True):
        people.workspace.set_anomalies(2.0, marked)
        table = pl.read_parquet(export(people, tmp_path / f"{marked}.parquet"))
        page = export(people, tmp_path / f"{marked}.html", "Export Report").read_text("utf-8")
        people.press("Ctrl+C")
        assert table.height == 30 and "Methods" in page
        found = "anomaly" in table.columns, "anomaly" in clipboard(), "fence at 2" in page
        assert found == (marked,) * 3


def test_the_centres_alone(people, tmp_path):
    centres = pl.read_csv(export(people, tmp_path / "c.csv", "Export More", "Centres"))
    assert centres.columns == ["cluster", "rows", "age", "income"] and centres["rows"].sum() == 30


def test_the_formula_guard_is_said_and_can_be_turned_off(app, tmp_path):
    opened(app, tmp_path / "t.csv", PEOPLE.replace("p3,", "=A1,"))
    path = export(app, tmp_path / "out.csv")
    assert "\n'=A1," in path.read_text()
    assert "1 cell " in answer(app, "Export Without Apostrophes")
    assert "\n=A1," in path.read_text()
    app.menu("File", "Export More", "Guard Formulas")
    assert "\n=A1," in export(app, tmp_path / "again.csv").read_text()


def test_the_input_is_overwritten_only_once_confirmed(people, tmp_path):
    path = tmp_path / "people.csv"
    for choice in ("No", "Yes"):
        with answering("Yes", choice) as asked:
            export(people, path)
        assert "the data comes from" in asked[1]
        assert (path.read_text() == PEOPLE) == (choice == "No")


def test_closing_waits_for_an_export(people, tmp_path, monkeypatch):
    gate = hold(monkeypatch, exporting, "export_run")
    in_dialogs(typing(tmp_path / "out.csv"))
    people.menu("File", "Export Table")
    assert not people.window.close()
    gate.set()
    people.until(people.window.isHidden)
    assert pl.read_csv(tmp_path / "out.csv").height == 30


def test_copy_takes_what_has_the_focus(people):
    people.document.select(people.session.current.prepared.rows[1:3])
    people.press("Ctrl+C")
    lines = [line.split("\t") for line in clipboard().splitlines()]
    assert [line[0] for line in lines] == ["name", "p1", "p2"] and "cluster" in lines[0]
    people.click_cell(people.bench.result.clusters, 0)
    people.bench.result.clusters.setFocus()
    people.press("Ctrl+C")
    assert clipboard().splitlines()[1].startswith("Cluster 1")
    search = people.tab("Table").search
    people.type(search, "p1")
    people.press("Ctrl+A", "Ctrl+C")
    assert clipboard() == "p1"


def test_a_stale_result_is_not_copied(people):
    people.session.set_live(False)
    edit(people)
    people.press("Ctrl+C")
    assert clipboard().splitlines()[:2] == ["name\tage\tincome", "p0\t99\t20"]
    assert not people.window.reusing.apply.isEnabled()
    assert not people.bench.exporting.report.isEnabled()


def apply(app, folder, text):
    (folder / "new.csv").write_text(text)
    in_dialogs(typing(folder / "new.csv"), typing(folder / "out.csv"))
    app.menu("File", "Apply Result")
    app.settle()
    return folder / "out.csv"


def test_a_result_is_applied_to_another_file(people, tmp_path):
    labels = people.session.current.result.labels + 1
    path = apply(people, tmp_path, "income,age\n61,51\n20,20\n900,900\n")
    assert "Assigned 3 of 3 rows" in answer(people, "Open as a New Table")
    assigned = pl.read_csv(path)
    assert assigned["cluster"].to_list()[:2] == [labels[1], labels[0]]
    assert assigned["anomaly"][2] == 1 and people.document.name == "out.csv"


def test_applying_names_a_missing_column_and_asks_about_numbers(people, tmp_path):
    path = apply(people, tmp_path, "age,pay\n1,2\n3,4\n")
    assert "'income'" in answer(people, "Close") and not path.exists()
    apply(people, tmp_path, "age;income\n21,125;22,375\n51,125;62,375\n")
    answer(people, "Decimals")
    assert "Assigned 2 of 2" in answer(people, "Close")


def test_a_classifier_is_applied_to_another_file(app, tmp_path):
    rows = "".join(f"{i % 2 * 9 + i / 10},{i % 3},{'ab'[i % 2]}\n" for i in range(12))
    opened(app, tmp_path / "known.csv", "x,y,class\n" + rows)
    app.document.set_algorithm("knn")
    app.settle()
    app.choose(app.bench.data.target, "class")
    path = apply(app, tmp_path, "x,y\n9,1\n0,1\n")
    answer(app, "Close")
    assert pl.read_csv(path)["predicted"].to_list() == ["b", "a"]


def test_the_copied_command_and_script_give_the_labels(people, tmp_path):
    people.menu("Edit", "Copy as Command")
    people.settle()
    words = shlex.split(clipboard())
    assert main(words[1:]) == 0
    labels = people.session.current.result.labels
    assert pl.read_csv(words[-1])["cluster"].to_list() == (labels + 1).tolist()

    edit(people)
    people.settle()
    people.menu("Edit", "Copy as Python")
    project = tmp_path / "p.clusterapp"
    people.choosing(project, lambda: answer(people, "Save Project and Copy", settle=False))
    names = {}
    exec(clipboard(), names)
    assert names["labels"].tolist() == people.session.current.result.labels.tolist()
