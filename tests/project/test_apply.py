import numpy as np
import polars as pl
import pytest

from clusterapp.errors import InputError
from clusterapp.project.apply import apply_to_file
from clusterapp.project.summary import table_labels
from clusterapp.tables.reading import blocks


@pytest.mark.parametrize("algorithm", ["kmeans", "maximin", "forel", "pulsar", "sequential"])
def test_the_training_rows_get_their_own_labels_back(customers, run_on, tmp_path, algorithm):
    run = run_on(customers, algorithm, log=["income"], scale="robust")
    applied = apply_to_file(run, customers, tmp_path / "out.csv")
    out = pl.read_csv(tmp_path / "out.csv")
    assert (out["cluster"].fill_null(0) - 1).to_list() == table_labels(run).tolist()
    np.testing.assert_allclose(out["distance"].to_numpy()[run.prepared.rows], run.result.distances)
    assert (applied.rows, applied.incomplete) == (60, 1)


def test_columns_go_by_name_and_far_rows_are_flagged(customers, run_on, tmp_path):
    (tmp_path / "new.csv").write_text("Income;who;age\n90000;a;45,5\n900000;b;45\n;c;30\n")
    run = run_on(customers)
    applied = apply_to_file(run, tmp_path / "new.csv", tmp_path / "out.csv")
    out = pl.read_csv(tmp_path / "out.csv", separator=";")
    assert out["cluster"].to_list() == [table_labels(run)[1] + 1] * 2 + [None]
    assert out["anomaly"].to_list() == [0, 1, None]
    assert (applied.misfits, applied.incomplete) == (1, 1)


def test_gaps_are_filled_with_the_stored_median(customers, run_on, tmp_path):
    (tmp_path / "new.csv").write_text("age,income\n70,\n")
    run = run_on(customers, missing="median")
    applied = apply_to_file(run, tmp_path / "new.csv", tmp_path / "out.csv")
    assert applied.sizes[table_labels(run)[2]] == 1


def test_a_classifier_classifies_another_file(customers, run_on, tmp_path):
    (tmp_path / "new.csv").write_text("age,income\n26,21000\n44,88000\n")
    run = run_on(customers, "knn", target="kind")
    apply_to_file(run, tmp_path / "new.csv", tmp_path / "out.parquet")
    out = pl.read_parquet(tmp_path / "out.parquet")
    assert out["predicted"].to_list() == ["young", "rich"]
    assert out["probability_rich"].to_list() == [0, 1]


def test_a_file_of_many_pieces_keeps_its_order(customers, run_on, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4096)
    header, *lines = customers.read_text().splitlines()
    (tmp_path / "long.csv").write_text("\n".join([header, *lines * 40]))
    run = run_on(customers)
    applied = apply_to_file(run, tmp_path / "long.csv", tmp_path / "out.csv")
    labels = pl.read_csv(tmp_path / "out.csv")["cluster"].fill_null(0) - 1
    assert labels.to_list() == table_labels(run).tolist() * 40
    assert (applied.sizes == 40 * run.result.sizes).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [("age,pay\n1,2\n", "needs the column 'income'"), ("age,income\n1,low\n2,top\n", "holds text")],
)
def test_a_wrong_column_is_named_and_nothing_is_written(customers, run_on, tmp_path, text, message):
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        apply_to_file(run_on(customers), tmp_path / "new.csv", tmp_path / "out.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["customers.csv", "new.csv"]
