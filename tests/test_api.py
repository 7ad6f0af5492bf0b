import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import clusterapp

A = [(0, 0), (3, 8), (2, 2), (1, 1), (5, 3), (4, 8), (6, 3), (5, 4), (6, 4), (7, 5)]


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_loads_nothing_heavy():
    assert not loaded_by("import clusterapp") & {"numpy", "numba", "polars", "PySide6"}
    code = "import clusterapp; clusterapp.cluster([0, 1, 5], k=2)"
    assert not loaded_by(code) & {"polars", "PySide6"}


def test_every_public_name_is_there():
    assert all(getattr(clusterapp, name) for name in clusterapp.__all__)
    assert not hasattr(clusterapp, "absent")


@pytest.mark.parametrize(
    "form", [list, np.array, pd.DataFrame, lambda a: pl.DataFrame(np.array(a))]
)
def test_arrays_and_frames_are_taken_unscaled(form):
    result = clusterapp.cluster(form(A), "maximin", mu=0.5)
    assert result.labels.tolist() == [0, 1, 0, 0, 2, 1, 2, 2, 2, 2]
    np.testing.assert_allclose(result.means, [(1, 1), (3.5, 8), (5.8, 3.8)])
    assert result.predict(form(A)).tolist() == result.labels.tolist()


def test_the_last_step_is_the_result():
    *_, last = clusterapp.steps(A, "pulsar", r_max=3)
    assert last.labels.tolist() == clusterapp.cluster(A, "pulsar", r_max=3).labels.tolist()


def test_a_clustering_can_supply_the_classes():
    result = clusterapp.find_k(A, "threshold", 3)
    assert clusterapp.classify(A, result).predict([(4, 9)]).tolist() == [1]


def test_profiles_use_a_frames_names_and_a_tables_units(tmp_path):
    frame = pd.DataFrame(A, columns=["width", "height"])
    frame.to_csv(tmp_path / "a.csv", index=False)
    data = clusterapp.prepare(clusterapp.read_table(tmp_path / "a.csv"), scale="zscore")
    result = clusterapp.cluster(data, k=3)
    plain, prepared = clusterapp.profiles(frame, result), clusterapp.profiles(data, result.labels)
    assert plain.columns == prepared.columns == ("width", "height")
    np.testing.assert_allclose(plain.means, prepared.means)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: clusterapp.cluster(A, "absent"), "no algorithm"),
        (lambda: clusterapp.cluster(A, "knn"), "classify"),
        (lambda: clusterapp.cluster(A, "forel", k=2), "no parameter 'k'"),
        (lambda: clusterapp.steps(A, "maximin", mu=2), "mu must be"),
        (lambda: clusterapp.cluster([(0, np.nan)]), "NaN"),
        (lambda: clusterapp.cluster([("a", 1)]), "rows of numbers"),
        (lambda: clusterapp.find_k(A, "forel", 11), "cannot make"),
        (lambda: clusterapp.anomalies(A, [0] * 10), "not its labels"),
        (lambda: clusterapp.stability(A[:5], clusterapp.cluster(A, k=2)), "made from"),
        (lambda: clusterapp.prepare(A), "read_table"),
        (lambda: clusterapp.read_table("a.csv", sep=";"), "no option 'sep'"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_classifier_matches_a_frames_columns_by_name(frame):
    points = frame({"a": [0, 1, 9, 8], "b": [9, 8, 0, 1]})
    knn = clusterapp.classify(points, list("uuvv"), k=1)
    assert knn.predict(points[["b", "a"]]).tolist() == list("uuvv")
    with pytest.raises(clusterapp.InputError, match="'b'"):
        knn.predict(points[["a"]])


def test_points_in_another_order_or_scale_than_the_results_are_refused():
    result = clusterapp.cluster(A, k=3)
    for points in (A[::-1], np.array(A) * 10):
        with pytest.raises(clusterapp.InputError, match="made from"):
            clusterapp.anomalies(points, result)


def test_predict_matches_a_frames_columns_by_name():
    frame = pd.DataFrame({"a": [0, 1, 9, 10], "b": [10, 9, 1, 0]})
    result = clusterapp.cluster(frame, k=2)
    assert result.predict(frame[["b", "a"]]).tolist() == result.labels.tolist()
    with pytest.raises(ValueError, match="lack the column 'b'"):
        result.predict(frame[["a"]])


def test_masked_cells_are_missing_and_not_values():
    with pytest.raises(ValueError, match="nan"):
        clusterapp.cluster(np.ma.masked_equal([[1, 2], [-999, 3], [4, 5]], -999), k=2)


def test_k_that_contradicts_the_centres_is_refused():
    with pytest.raises(ValueError, match="centres make it 2"):
        clusterapp.cluster([[0], [1], [5]], k=3, centers=[[0], [5]])


@pytest.fixture
def people(tmp_path):
    random = np.random.default_rng(0)
    kind = np.arange(60) % 2
    age, income = 30 + 30 * kind + random.normal(0, 2, 60), random.normal(5e4, 9e3, 60)
    frame = pd.DataFrame({"income": income, "age": age, "kind": np.array(["a", "b"])[kind]})
    frame.loc[3, "age"] = np.nan
    frame.to_csv(tmp_path / "people.csv", index=False)
    return frame, clusterapp.read_table(tmp_path / "people.csv")


def test_after_prepare_named_columns_are_in_the_users_units(people):
    frame, table = people
    data = clusterapp.prepare(table, log="income", target="kind")
    result, knn = clusterapp.cluster(data, k=2), clusterapp.classify(data, k=1)
    expected = np.insert(result.labels, 3, -1).tolist()
    for named in (frame, frame[::1][["age", "income"]], pl.DataFrame(frame.to_dict("list")), table):
        assert result.predict(named).tolist() == expected
        assert knn.predict(named).tolist() == [*"aba", None, *"ab" * 28]
    assert result.predict(data).tolist() == result.labels.tolist()
    assert knn.predict(data).tolist() == [*"aba", *"ab" * 28]
    assert knn.neighbourhood(frame.iloc[0].to_dict()).rows.tolist() == [0]
    for model in (result, knn):
        with pytest.raises(clusterapp.InputError, match=r"bare numbers.*income, age"):
            model.predict(data.points)


def test_a_masked_class_is_missing():
    knn = clusterapp.classify([0, 1, 9], np.ma.array([1, 7, 2], mask=[0, 1, 0]))
    assert (knn.classes.tolist(), knn.codes.tolist()) == ([1, 2], [0, -1, 1])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "odd", [[datetime(2020, 1, 1), datetime(2021, 1, 1)], ["a", "b"], [1, None]]
)
def test_a_refusal_names_the_column(make, odd):
    with pytest.raises(clusterapp.InputError, match="'when'"):
        clusterapp.cluster(make({"x": [1.5, 2.5], "when": odd}), k=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is forking usual")
@pytest.mark.parametrize(("first", "printed"), [("", "60"), ("rows(sys.argv[1])", "spawn")])
def test_reading_in_a_forked_pool_works_or_raises(people, first, printed):
    script = f"""
import multiprocessing, sys, clusterapp
def rows(path):
    try:
        return clusterapp.read_table(path).n_rows
    except clusterapp.InputError as error:
        return str(error)
{first}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(rows, sys.argv[1:]))
"""
    command = [sys.executable, "-c", script, people[1].source.path]
    assert printed in subprocess.check_output(command, text=True, timeout=120)


def test_a_table_may_first_be_read_in_a_thread_that_ends(people):
    script = """
import sys, threading, clusterapp
thread = threading.Thread(target=clusterapp.read_table, args=sys.argv[1:])
thread.start()
thread.join()
print(sum(clusterapp.read_table(sys.argv[1]).n_rows for _ in range(20)))
"""
    command = [sys.executable, "-c", script, people[1].source.path]
    assert subprocess.check_output(command, text=True).strip() == "1200"
