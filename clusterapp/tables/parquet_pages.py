"""What polars does not tell of a Parquet file, such as how much its pages unpack to."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from clusterapp import activity
from clusterapp.errors import InputError
from clusterapp.messages import tr

# Field numbers in the format's Thrift structures.
_SCHEMA, _TYPE, _NAME = 2, 1, 4
_ROW_GROUPS, _CHUNKS, _METADATA = 4, 1, 3
_PATH, _CODEC, _DICTIONARY_HEADER, _COUNT = 3, 4, 7, 1
_I32, _I64, _TEXT, _LIST, _STRUCT = 5, 6, 8, 9, 12
_CHUNK_PACKED, _FIRST_PAGE, _DICTIONARY = 7, 9, 11
_PAGE_UNPACKED, _PAGE_PACKED = 2, 3
_INT96 = 3


class DamagedParquet(InputError):
    """The footer or a page's header makes no sense."""


def unpacked_sizes(content: bytes | mmap.mmap) -> list[int]:
    """The bytes of each row group's pages, once they are decompressed."""
    with _footer(content) as footer:
        groups = footer[_ROW_GROUPS]
        return [sum(_chunk_size(content, c[_METADATA]) for c in g[_CHUNKS]) for g in groups]


def int96_columns(content: bytes | mmap.mmap) -> list[str]:
    """The names of the columns in Spark's and Impala's type of timestamp."""
    with _footer(content, until=_SCHEMA) as footer:
        found = (each[_NAME] for each in footer[_SCHEMA] if each.get(_TYPE) == _INT96)
        return [content[place].decode() for place in found]


def dictionary_file(content: bytes | mmap.mmap, name: str) -> bytes | None:
    """A Parquet file whose one column is the dictionary of the column `name`, in its own order.

    A dictionary page is laid out as a plain page of data is, so it only needs other headers.
    """
    with _footer(content) as footer:
        chunks = (chunk[_METADATA] for chunk in footer[_ROW_GROUPS][0][_CHUNKS])
        own = [c for c in chunks if [content[part] for part in c[_PATH]] == [name.encode()]]
        if not own:
            return None
        pages = _Thrift(content, own[0].get(_DICTIONARY) or own[0][_FIRST_PAGE])
        header = pages.struct()
        if _DICTIONARY_HEADER not in header:
            return None
        count, size = header[_DICTIONARY_HEADER][_COUNT], header[_PAGE_UNPACKED]
        if not 0 < 4 * count <= size:
            return None
        packed = content[pages.position : pages.position + header[_PAGE_PACKED]]
        page = _written({1: 0, 2: size, 3: len(packed), 5: {1: count, 2: 0, 3: 3, 4: 3}}) + packed
        rows, length, start = _Long(count), _Long(len(page)), _Long(4)
        about = {
            1: 6,
            2: [0],
            3: [b"v"],
            4: own[0][_CODEC],
            5: rows,
            6: length,
            7: length,
            9: start,
        }
        schema = [{4: b"schema", 5: 1}, {1: 6, 3: 0, 4: b"v", 6: 0}]
        group = {1: [{2: start, 3: about}], 2: length, 3: rows}
        end = _written({1: 1, 2: schema, 3: rows, 4: [group]})
        return b"PAR1" + page + end + len(end).to_bytes(4, "little") + b"PAR1"


class _Long(int):
    """A field of 64 bits."""


def _written(value: Any) -> bytes:
    """Thrift's compact protocol, for short lists and texts. A dict is a struct."""
    kinds = {int: _I32, _Long: _I64, bytes: _TEXT, list: _LIST, dict: _STRUCT}
    match value:
        case dict():
            steps = zip([0, *value], value, value.values(), strict=False)
            fields = (bytes([b - a << 4 | kinds[type(v)]]) + _written(v) for a, b, v in steps)
            return b"".join(fields) + b"\0"
        case list():
            return bytes([len(value) << 4 | kinds[type(value[0])]]) + b"".join(map(_written, value))
        case bytes():
            return bytes([len(value)]) + value
    groups = [2 * value >> shift & 127 for shift in range(0, value.bit_length() + 1, 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])


@contextmanager
def _footer(content: bytes | mmap.mmap, until: int = _ROW_GROUPS) -> Iterator[dict[int, Any]]:
    try:
        start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
        yield _Thrift(content, start).struct(until)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise DamagedParquet(tr("The Parquet data is damaged, cut short or encrypted.")) from error


def _chunk_size(content: bytes | mmap.mmap, chunk: Any) -> int:
    pages = _Thrift(content, chunk.get(_DICTIONARY) or chunk[_FIRST_PAGE])
    end, size = pages.position + chunk[_CHUNK_PACKED], 0
    if not pages.position <= end <= len(content):
        raise ValueError
    while pages.position < end:
        header = pages.struct()
        if min(header[_PAGE_UNPACKED], header[_PAGE_PACKED]) < 0:
            raise ValueError
        size += header[_PAGE_UNPACKED]
        pages.position += header[_PAGE_PACKED]
    return size


class _Thrift:
    """Reads the compact protocol, giving only the place of a text or a real number."""

    def __init__(self, content: bytes | mmap.mmap, position: int) -> None:
        if position < 0:
            raise ValueError
        self._content, self.position = content, position

    def struct(self, until: int | None = None) -> dict[int, Any]:
        activity.checkpoint()
        fields, number = {}, 0
        while number != until and (head := self._byte()):
            number = number + (head >> 4) if head >> 4 else self._signed()
            fields[number] = None if head & 15 in (1, 2) else self._value(head & 15)
        return fields

    def _value(self, kind: int) -> Any:
        match kind:
            case 1 | 2 | 3:
                return self._byte()
            case 4 | 5 | 6:
                return self._signed()
            case 7 | 8:
                length = 8 if kind == 7 else self._unsigned()
                self.position += length
                if self.position > len(self._content):
                    raise ValueError
                return slice(self.position - length, self.position)
            case 9 | 10:
                head = self._byte()
                length = self._unsigned() if head >> 4 == 15 else head >> 4
                return [self._value(head & 15) for _ in range(length)]
            case 12:
                return self.struct()
        raise ValueError

    def _byte(self) -> int:
        self.position += 1
        return self._content[self.position - 1]

    def _unsigned(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError

    def _signed(self) -> int:
        value = self._unsigned()
        return value >> 1 ^ -(value & 1)
