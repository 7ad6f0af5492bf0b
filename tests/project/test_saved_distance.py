"""A model keeps its distance in a project and in a model file."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clusterapp.distance import Distance
from clusterapp.project.apply import apply_to_file
from clusterapp.project.predictor import Predictor
from clusterapp.project.project import Project
from clusterapp.project.runs import Settings, execute
from clusterapp.project.storage.files import open_project, open_saved, save_model, save_project
from clusterapp.tables.choosing import choose_preparation
from clusterapp.tables.prepared import prepare
from clusterapp.tables.reading.opening import read_table


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("threshold", {"threshold": 2}),
        ("maximin", {"mu": 0.4}),
        ("dbscan", {"radius": 0.4, "min_points": 4}),
        ("knn", {"k": 3}),
    ],
)
def test_a_saved_model_assigns_by_manhattan_distance(name, values, tmp_path):
    old, new = np.random.default_rng(0).normal(size=(2, 200, 2))
    source, other, saved = tmp_path / "old.csv", tmp_path / "new.csv", tmp_path / "m.clusterapp"
    pl.DataFrame({"x": old[:, 0], "y": old[:, 1], "kind": ["a", "b"] * 100}).write_csv(source)
    pl.DataFrame({"x": new[:, 0], "y": new[:, 1]}).write_csv(other)
    table = read_table(source)
    target = "kind" if name == "knn" else None
    prepared = prepare(table, choose_preparation(table, ["x", "y"], "none", target=target))
    prepared = replace(prepared, space=replace(prepared.space, distance=Distance.MANHATTAN))
    run = execute(prepared, Settings.of(name, values))
    expected = run.result.model.assign_in_full(new)

    save_project(Project(table, prepared.preparation, runs=(run,)), saved)
    result = open_project(saved).runs[0].result
    assert_array_equal(result.distances, run.result.distances)
    save_model(Predictor.of(run), saved)
    predictor = open_saved(saved)
    for model in (result.model, predictor.model):
        assert model.distance is Distance.MANHATTAN
        assert_array_equal(model.assign(new), expected.labels)

    apply_to_file(predictor, other, tmp_path / "out.csv")
    if result.centers is not None:
        nearest = np.abs(new[:, None] - result.centers).sum(axis=2).min(axis=1)
        assert_allclose(pl.read_csv(tmp_path / "out.csv")["distance"], nearest)
