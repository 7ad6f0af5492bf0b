import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterapp.errors import InputError
from clusterapp.tables import edits
from clusterapp.tables.edits import SetTexts
from clusterapp.tables.table import Table

TEXT = "name;x;y\na;1,50;007\nb;oops;NA\nNA;;3\nd;1 200;4\ne;5;5\n"


def state(table):
    columns = [
        (c.name, c.missing, c.strays.tolist(), c.unused_reason, repr(c.values))
        for c in table.columns
    ]
    return table.cells.rows(), columns, table.excluded.tolist()


def test_a_number_is_written_in_the_files_decimal_mark(read):
    table, _ = edits.SetNumbers([3, 1], {"x": [0.1 + 0.2, 7], "y": [0.5, np.nan]}).apply(read(TEXT))
    assert table.cells.rows()[1::2] == [("b", "7", None), ("d", "0,30000000000000004", "0,5")]
    assert (table.column("x").missing, len(table.column("x").strays)) == (1, 0)


def test_typing(read):
    table, _ = edits.SetTexts([0, 3, 4], {"x": ["2,5", "NA", "3.5"]}).apply(read(TEXT))
    np.testing.assert_array_equal(table.numbers("x")[[0, 3, 4]], [2.5, np.nan, 3.5])
    for word in ("many", "inf"):
        with pytest.raises(InputError, match="not a number"):
            edits.SetTexts([0], {"x": [word]}).apply(table)


def test_drawing_starts_from_no_rows():
    table = Table.from_numbers({"x": [], "y": []})
    table, undo = edits.InsertRows.of_numbers(table, 0, {"x": [1, 2], "y": [3, 3]}).apply(table)
    table, _ = edits.InsertRows.of_texts(table, 1, [["9"]]).apply(table)
    assert table.cells.rows() == [("1", "3"), ("9", None), ("2", "3")]
    assert [column.unused_reason for column in table.columns] == ["", ""]
    assert undo.apply(table)[0].n_rows == 1


def test_moving_rows(read):
    table, _ = edits.MoveRows([0, 3], 2).apply(read(TEXT))
    assert table.cells["name"].to_list() == ["b", "NA", "a", "d", "e"]
    assert table.column("x").strays.tolist() == [0]


@given(st.data())
def test_any_edits_are_undone_and_redone_exactly(read, data):
    table = read(TEXT)
    history = []
    for _ in range(5):
        n = table.n_rows
        rows = data.draw(st.permutations(range(n)))[: data.draw(st.integers(0, 3))]
        at = data.draw(st.integers(0, n))
        choices = [
            edits.SetNumbers(rows, {"x": [0.25] * len(rows)}),
            edits.SetTexts(rows, {"name": [""] * len(rows), "y": ["8"] * len(rows)}),
            edits.InsertRows.of_numbers(table, at, {"y": [1, np.nan]}),
            edits.DeleteRows(rows),
            edits.MoveRows(rows, at),
            edits.Batch([edits.SetExcluded(rows, True), edits.AddColumn("name")]),
        ]
        before = state(table)
        edited, inverse = data.draw(st.sampled_from(choices)).apply(table)
        assert state(table) == before
        assert edited.column("x").missing == np.isnan(edited.numbers("x")).sum()
        history.append((before, inverse))
        table = edited
    for before, inverse in reversed(history):
        after = state(table)
        table, redo = inverse.apply(table)
        assert state(table) == before
        assert state(redo.apply(table)[0]) == after


def test_a_typed_unit_is_read_by_its_column(read):
    table = read("mass,lasted\n2 kg,1:00:00\n3 kg,0:30:00\n")
    edited, _ = SetTexts([0], {"mass": ["5 kg"], "lasted": ["45m"]}).apply(table)
    assert (edited.numbers("mass")[0], edited.numbers("lasted")[0]) == (5, 2_700)
    with pytest.raises(InputError, match="in kg, and g is not converted"):
        SetTexts([0], {"mass": ["500 g"]}).apply(table)
