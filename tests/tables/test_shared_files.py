"""The public and the hand-sized sample files give their expected values."""

import csv
import json

import numpy as np
import pytest

from clusterapp.tables.reading.opening import ReadOptions, read_table
from clusterapp.tables.writing.formats import write_table


def expectations(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def test_real_files(shared_data, subtests):
    for case in expectations(shared_data / "real"):
        with subtests.test(case["file"]):
            options = ReadOptions(sheet=case.get("sheet"))
            table = read_table(shared_data / "real" / case["file"], options)
            *numbers, summed = (
                table.names[key] if isinstance(key, int) else key
                for key in [*case["number_columns"], case["sum_column"]]
            )
            assert table.n_rows == case["rows"]
            assert not table.excluded.any()
            assert [c.name for c in table.columns if c.kind == "number"] == numbers
            assert np.nansum(table.numbers(summed)) == pytest.approx(case["sum"], abs=1e-5)
            assert table.column(summed).missing == case["missing_in_sum_column"]


def test_small_files(shared_data, subtests):
    for case in expectations(shared_data / "small"):
        with subtests.test(case["file"]):
            table, expected = read_table(shared_data / "small" / case["file"]), case["expected"]
            assert list(table.names) == expected["columns"]
            assert table.n_rows == expected["rows"]
            for name, values in expected.get("values", {}).items():
                assert table.numbers(name).tolist() == values
            for name, texts in expected.get("text", {}).items():
                assert table.cells[name].to_list() == texts


def test_quoting_cases_are_read_and_written_back(shared_data, tmp_path, subtests):
    for path in sorted((shared_data / "csv-spectrum").glob("*.csv")):
        with subtests.test(path.name):
            expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
            table = read_table(path)
            assert table.cells.fill_null("").to_dicts() == expected
            write_table(tmp_path / "out.csv", table)
            with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
                assert list(csv.DictReader(file)) == expected


def test_a_workbook_starts_after_its_contents_page(shared_data):
    [path] = (shared_data / "real").glob("*.xlsx")
    assert read_table(path).source.sheet == "9.1."


def test_tables_of_analysts(shared_data):
    folder = shared_data / "analyst"
    eurostat = read_table(folder / "eurostat.tsv")
    assert (eurostat.n_rows, eurostat.column("2019").missing) == (55, 3)
    assert np.flatnonzero(read_table(folder / "referendum.csv").excluded).tolist() == [28]
    cars = read_table(folder / "auto-mpg.data")
    assert (cars.n_rows, cars.source.header_row) == (398, 0)
    films = read_table(folder / "film-survey.csv.gz")
    assert (films.n_rows, films.names[0], films.names[-4]) == (1186, "RespondentID", "Age")
    assert films.names[15].startswith("Han Solo (Please state whether")
