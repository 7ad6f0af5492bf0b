import numpy as np

from clusterapp.analysis.compare import OTHERS, agreement, compare, cross_table, keep_styles


def labels(*values):
    return np.array(values, np.int32)


def test_renumbering_is_no_change():
    found = compare(labels(0, 0, 1, 1, 2, -1), labels(2, 2, 0, 0, 1, -1))
    assert found.matches.tolist() == [1, 2, 0]
    assert (found.changed.tolist(), found.adjusted_rand) == ([], 1)


def test_split_off_and_dropped_rows_have_changed():
    found = compare(labels(0, 0, 0, 1, 1, -1), labels(1, 1, 2, 0, -1, 2))
    assert found.changed.tolist() == [2, 4, 5]
    assert found.table.row_labels.tolist() == [0, 1, -1]
    assert found.table.column_labels.tolist() == [0, 1, 2, -1]
    assert found.table.counts.tolist() == [[0, 2, 1, 0], [1, 0, 0, 1], [0, 0, 1, 0]]


def test_cross_table_gathers_groups_past_its_limit():
    many = np.arange(20_000, dtype=np.int32) // 2
    table = cross_table(many, many[::-1], limit=50)
    assert table.counts.shape == (51, 51) and table.counts.sum() == 20_000
    assert table.row_labels[-1] == OTHERS


def test_agreement_skips_rows_without_a_class():
    found = agreement(labels(0, 0, 1, 1, 1), labels(1, 1, -1, 0, 0))
    assert found.adjusted_rand == 1 and found.table.counts.sum() == 4
    assert np.isnan(agreement(labels(0, 1), labels(-1, -1)).adjusted_rand)


def test_styles_follow_centres_and_low_numbers_are_reused():
    before = np.array([[0.0, 0], [10, 0], [20, 0]])
    after = np.array([[19.0, 0], [50, 50], [1, 0], [11, 0], [70, 70]])
    assert keep_styles(before, (4, 0, 2), after) == (2, 1, 4, 0, 3)
    assert keep_styles(before, (), after[[0, 2]]) == (2, 0)
    assert keep_styles(np.empty((0, 2)), (), before) == (0, 1, 2)
    assert keep_styles(before, (4, 0, 2), np.ones((2, 3))) == (0, 1)
    assert keep_styles(before, (4, 0, 2), np.empty((0, 2))) == ()


def test_styles_of_thousands_of_shuffled_centres():
    random = np.random.default_rng(0)
    for columns in (2, 20):
        centers, order = random.normal(size=(2000, columns)) + 1.7e9, random.permutation(2000)
        assert keep_styles(centers, (), centers[order] + 1e-6) == tuple(order)
