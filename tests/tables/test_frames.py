"""pandas and polars frames, and dicts of columns."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from clusterapp.errors import InputError
from clusterapp.tables.reading.frames import is_frame, table_of
from clusterapp.tables.roles import Declared, Role

NAN = np.nan


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.array([5.1, NAN, 2], np.float32), [5.1, NAN, 2]),
        (np.array([1, 2, 3], ">i4"), [1, 2, 3]),
        (pd.array([1, None, 3], "Int64"), [1, NAN, 3]),
        (pd.array([1.5, None, 3], "Float64"), [1.5, NAN, 3]),
        (pd.arrays.SparseArray([1.5, NAN, 3]), [1.5, NAN, 3]),
        (pd.Series([1, "2.5", None], dtype=object), [1, 2.5, NAN]),
        (pd.Series([Decimal("1.5"), pd.NA, 2.0], dtype=object), [1.5, NAN, 2]),
        (pd.to_timedelta(["30h", None, "-1.5s"]), [108_000, NAN, -1.5]),
        (np.array([1, 2, 3], "m8[m]"), [60, 120, 180]),
        ([dt.timedelta(days=1), None, dt.timedelta(0)], [86_400, NAN, 0]),
        (pd.Categorical([10, None, 30]), [10, NAN, 30]),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, NAN, 3]),
        (["1", "n/a", "$3"], [1, NAN, 3]),
        (range(3), [0, 1, 2]),
    ],
)
def test_numbers(values, expected):
    for frame in ({"a": values}, pd.DataFrame({"a": values})):
        np.testing.assert_array_equal(table_of(frame).numbers("a"), expected)


def test_types_are_declared():
    sizes = ["S", "M", "L"]
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["L", None, "S"], sizes, ordered=True),
            "town": pd.Categorical(["b", "a", "b"]),
            "day": pd.to_datetime(["2020-01-05", None, "2021-02-03"]).tz_localize("Asia/Tokyo"),
            "paid": pd.array([True, None, False], "boolean"),
            "odd": [[1], "a", None],
        },
        index=[7, 8, 9],
    )
    table = table_of(frame)
    assert (table.source.format, table.source.path) == ("frame", None)
    assert [column.declared for column in table.columns] == [
        Declared(Role.ORDINAL, tuple(sizes)),
        Declared(Role.CATEGORY),
        Declared(Role.DATE),
        Declared(),
        Declared(),
    ]
    assert table.cells.row(0) == ("L", "b", "2020-01-05 00:00:00.000000", "true", "[1]")
    assert table.cells.row(1) == (None, "a", None, None, "a")


def test_polars():
    frame = pl.DataFrame(
        {
            "size": pl.Series(["L", "S"], dtype=pl.Enum(["S", "L"])),
            "took": [dt.timedelta(hours=30), dt.timedelta(seconds=-0.25)],
        }
    )
    table = table_of(frame.lazy())
    assert table.column("size").declared == Declared(Role.ORDINAL, ("S", "L"))
    assert table.cells["took"].to_list() == ["30:00:00", "-00:00:00.25"]
    assert table.numbers("took").tolist() == [108_000, -0.25]


def test_names():
    assert table_of(pd.DataFrame([[1, 2, 3]], columns=[0, "a", "a"])).names == ("0", "a", "a_2")
    levels = pd.MultiIndex.from_tuples([("sales", 2020), ("town", "")])
    assert table_of(pd.DataFrame([[1, 2]], columns=levels)).names == ("sales 2020", "town")


def test_the_frame_is_left_alone():
    values = np.array([1.0, 2.0])
    table = table_of({"a": values})
    values[0] = 9
    assert table.numbers("a").tolist() == [1, 2]


@pytest.mark.parametrize("frame", [{}, {"a": []}, {"a": 1}, {"a": "xy"}, {"a": [1], "b": [1, 2]}])
def test_what_is_no_table(frame):
    assert is_frame(frame)
    with pytest.raises(InputError):
        table_of(frame)
