"""Which columns have few enough values to list by cluster, as the table now stands."""

from collections.abc import Iterable, Iterator

from clusterapp.tables.numbers import missing_mask
from clusterapp.tables.table import Table

_SAMPLED_ROWS = 2_000
_SAMPLED_COLUMNS = 200
_MOST_CATEGORIES = 30


def category_columns(table: Table, names: Iterable[str]) -> Iterator[str]:
    """Those that hold a few values, each repeated. Names and addresses do not."""
    for name in list(names)[:_SAMPLED_COLUMNS]:
        texts = table.cells.get_column(name)
        present = texts.drop_nulls() if texts.null_count() else texts
        sample = present.sample(min(len(present), _SAMPLED_ROWS), seed=0)
        known = sample.filter(~missing_mask(sample))
        if 2 <= known.n_unique() <= min(_MOST_CATEGORIES, len(known) // 2):
            yield name
