import json

import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from clusterapp.errors import InputError
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.edits import SetExcluded
from clusterapp.tables.preparation import Preparation
from clusterapp.tables.prepared import prepare
from clusterapp.tables.space import Space
from clusterapp.tables.table import Table

GAPS = "a,b,kind\n1,100,u\n,300,v\n4,900,NA\n2,,u\n8,200,t\n"


@pytest.mark.parametrize(
    ("scale", "peer"),
    [("zscore", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)],
)
def test_scaling_agrees_with_scikit_learn(scale, peer):
    values = np.random.default_rng(0).normal(size=(20_000, 3)) * [1, 50, 0] + [0, 7, 0.1]
    table = Table.from_numbers(dict(zip("abc", values.T, strict=True)))
    prepared = prepare(table, choose_preparation(table, scale=scale))
    np.testing.assert_allclose(prepared.points, peer().fit_transform(values), atol=1e-12)
    np.testing.assert_allclose(prepared.transform.inverse(prepared.points), values, atol=1e-12)
    assert prepared.points.flags.c_contiguous and not prepared.points.flags.writeable


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("a,b\n0,0\n1,5.1\n", "zscore"),
        ("a,b\n0,0\n1,1.5\n", "zscore"),
        ("x,Y\n0,0\n1,500\n", "none"),
        ("a,c\n0,1\n2,1\n", "none"),
        ("pos_x,pos_y\n0,0\n1,500\n", "none"),
    ],
)
def test_auto_scale(read, text, scale):
    table = read(text)
    chosen = choose_preparation(table, table.names)
    assert chosen.scale == scale and chosen.scale_reason


def test_rows_left_out_are_counted(read):
    table, _ = SetExcluded([0, 1], True).apply(read(GAPS))
    prepared = prepare(table, choose_preparation(table, target="kind"))
    assert (prepared.rows.tolist(), prepared.n_incomplete, prepared.n_excluded) == ([2, 4], 1, 2)
    assert (prepared.classes[0].tolist(), prepared.classes[1]) == ([-1, 0], ("t",))
    assert prepared.variance_shares() == pytest.approx([0.5, 0.5])


def test_number_classes_sort_as_numbers(read):
    table = read("v,k\n1,10\n5,02\n3,\n9,10\n")
    prepared = prepare(table, choose_preparation(table, target="k"))
    assert prepared.preparation.columns == ("v",)
    assert (prepared.classes[0].tolist(), prepared.classes[1]) == ([1, 0, -1, 1], ("02", "10"))


def test_a_saved_transform_repeats_filling_and_logarithm(read):
    table = read(GAPS)
    chosen = choose_preparation(table, scale="zscore", missing="median", log=["b"])
    prepared = prepare(table, chosen)
    assert prepared.original("b").tolist() == [100, 300, 900, 250, 200]
    saved = json.loads(json.dumps([chosen.as_dict(), prepared.transform.as_dict()]))
    assert Preparation.from_dict(saved[0]) == chosen
    values = np.column_stack([table.numbers("a"), table.numbers("b")])
    np.testing.assert_array_equal(Space.from_dict(saved[1]).forward(values), prepared.points)


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ("a,b\nx,y\n", {}, "no column of numbers"),
        ("a,b\n1,\n,2\n", {"columns": "ab"}, "Every row has a missing value"),
        (GAPS, {"roles": {"kind": "measure"}}, "holds text"),
        (GAPS, {"roles": {"a": "size"}}, "no role 'size'"),
        (GAPS, {"weights": {"a": 0}}, "weight of 'a'"),
        (GAPS, {"weights": {"a": "heavy"}}, "must be a number"),
        (GAPS, {"orders": {"kind": ["u", "w"]}}, "two or more of its values"),
        (GAPS, {"distance": "chebyshev"}, "no distance"),
        ("lat,lon\n1.5,2\n3,4\n", {"distance": "manhattan"}, "no meaning on the globe"),
        ("a,b\n91,2\n3,4\n", {"roles": {"a": "latitude", "b": "longitude"}}, "no latitude"),
        ("a\n1\n1e200\n", {}, "too large"),
        (GAPS, {"scale": "big"}, "Unknown scale"),
    ],
)
def test_what_cannot_be_prepared(read, text, choices, cause):
    table = read(text)
    with pytest.raises(InputError, match=cause):
        prepare(table, choose_preparation(table, **choices))


def test_none_among_words_is_a_class(read):
    table = read("a,pain\n1,None\n5,Mild\n2,NA\n7,\n")
    codes, names = prepare(table, choose_preparation(table, target="pain")).classes
    assert (codes.tolist(), names) == ([1, 0, -1, -1], ("Mild", "None"))
