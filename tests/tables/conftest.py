import pytest

from clusterapp.tables.reading.opening import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and open it."""

    def read(content, name="in.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read
