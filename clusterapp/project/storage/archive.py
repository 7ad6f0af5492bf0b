"""The members of a project's zip file. Reading trusts nothing that a member says of itself."""

import io
import json
import math
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import polars as pl

from clusterapp.activity import checkpoint
from clusterapp.tables.limits import check_memory, check_size
from clusterapp.tables.parquet_pages import unpacked_sizes

Value = TypeVar("Value")

_LARGEST_JSON = 64 << 20
_ROW_BYTES = 40
"""A number and its text. The count of cells has a limit of its own."""


def typed(value: Any, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise ValueError(f"{type(value).__name__} in place of {kind.__name__}")
    return value


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


class Archive:
    def __init__(self, file: ZipFile) -> None:
        # The other methods unpack without a bound, whatever size a member states.
        methods = {member.compress_type for member in file.infolist()}
        require(methods <= {ZIP_STORED, ZIP_DEFLATED}, "it is packed by an unknown method")
        self._file = file
        self._inflated = 0

    def write_json(self, name: str, value: Any) -> None:
        text = json.dumps(value, indent=1, default=np.generic.item)
        self._file.writestr(ZipInfo(name), text, ZIP_DEFLATED)

    def read_json(self, name: str) -> Any:
        require(self._file.getinfo(name).file_size <= _LARGEST_JSON, f"{name} is too large")
        return json.loads(self._read(name))

    def write_array(self, name: str, array: np.ndarray) -> None:
        checkpoint()
        with self._file.open(ZipInfo(name), "w", force_zip64=array.nbytes > 1 << 30) as member:
            np.save(member, np.asarray(array, order="C"), allow_pickle=False)

    def read_array(
        self, name: str, dtype: type | None = None, shape: tuple[int | None, ...] | None = None
    ) -> np.ndarray:
        """An array of numbers. None in `shape` stands for any length."""
        checkpoint()
        with self._file.open(name) as member:
            np.lib.format.read_magic(member)
            found, _, kind = np.lib.format.read_array_header_1_0(member)
            size = member.tell() + math.prod(found) * kind.itemsize
            fits = shape is None or (
                len(shape) == len(found)
                and all(want in (None, have) for want, have in zip(shape, found, strict=True))
            )
            right_kind = kind.kind in "biuf" if dtype is None else kind == dtype
            require(fits and right_kind, f"{name} has the wrong shape or type")
            require(size == self._file.getinfo(name).file_size, f"{name} has the wrong length")
            member.seek(0)
            return np.asarray(np.lib.format.read_array(member, allow_pickle=False), order="C")

    def write_frame(self, name: str, frame: pl.DataFrame) -> None:
        checkpoint()
        buffer = io.BytesIO()
        frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
        self._file.writestr(ZipInfo(name), buffer.getbuffer())

    def read_frame(self, name: str, schema: dict[str, Any], rows: int) -> pl.DataFrame:
        checkpoint()
        content = self._read(name)
        unpacked = sum(unpacked_sizes(content))
        # Only extreme compression counts towards the limit, so our own files always open.
        self._inflated += max(unpacked - _ROW_BYTES * rows - 10 * len(content), 0)
        check_size(unpacked=self._inflated)
        check_memory(2 * unpacked, cells=2 * rows)
        lazy = pl.scan_parquet(content)
        require(lazy.collect_schema() == pl.Schema(schema), f"{name} has the wrong columns")
        require(lazy.select(pl.len()).collect().item() == rows, f"{name} has the wrong length")
        frame = lazy.collect().rechunk()
        # One long text can stand for every row, and would be spelled out on export.
        for texts in frame.select(pl.selectors.string()):
            check_size(unpacked=int(texts.str.len_bytes().cast(pl.Int64).sum()))
        return frame

    def _read(self, name: str) -> bytes:
        # Asking for the stated size keeps a member that lies about it from unpacking further.
        with self._file.open(name) as member:
            return member.read(self._file.getinfo(name).file_size + 1)
