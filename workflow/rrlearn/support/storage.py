"""Stored files: Parquet columns and a JSON record, with a format version and a checksum."""

import hashlib
import io
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic
from rrlearn.support.fingerprint import digest

FORMAT = 1

Columns = dict[str, np.ndarray]
Record = dict[str, Any]

WORD = np.dtype(np.int64)
MAX_PACKED_BYTES = 2**30  # since storing and reading a packed object copy it several times


class Contents(NamedTuple):
    """What a stored file holds."""

    columns: Columns
    record: Record


def write(path: Path, columns: Columns, record: Record) -> None:
    """Store numeric arrays of equal length; a matrix becomes a column of lists."""
    text = json.dumps(record).encode()
    arrays = [_to_arrow(column) for column in columns.values()]
    _write(path, pa.Table.from_arrays(arrays, names=list(columns)), text, checksum(columns, text))


def read(path: Path) -> Contents:
    """Read what `write` stored."""
    with _opened(path) as (table, stored_checksum):
        columns = {name: _to_numpy(table[name]) for name in table.column_names}
        text = table.schema.metadata[b"record"]
        if checksum(columns, text) != stored_checksum:
            raise damaged(path)
        return Contents(columns, json.loads(text))


def write_table(path: Path, table: pa.Table) -> None:
    """Store a small table, whose columns may be of any type."""
    _write(path, table, b"{}", digest(table.to_pydict()))


def read_table(path: Path) -> pa.Table:
    """Read what `write_table` stored."""
    with _opened(path) as (table, stored_checksum):
        if digest(table.to_pydict()) != stored_checksum:
            raise damaged(path)
        return table


def _write(path: Path, table: pa.Table, record: bytes, sha256: str) -> None:
    metadata = {"format": str(FORMAT), "record": record, "sha256": sha256}
    with atomic(path) as scratch:
        pq.write_table(table.replace_schema_metadata(metadata), scratch, compression="zstd")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[pa.Table, str]]:
    """Yield a file's table and its checksum. Refuse a damaged file, or one of a newer format."""
    try:
        with pq.ParquetFile(path) as file:
            table = file.read(use_threads=False)
        version = int(table.schema.metadata[b"format"])
        if version > FORMAT:
            raise InputError(
                f"{path} has format {version}, from a newer rrlearn. Upgrade to read it."
            )
        yield table, table.schema.metadata[b"sha256"].decode()
    except InputError:
        raise
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error


def is_ours(path: Path) -> bool:
    """Tell whether rrlearn stored this file. Only then may it be deleted."""
    try:
        return b"record" in (pq.read_schema(path).metadata or {})
    except (pa.ArrowException, OSError):
        return False


def damaged(path: Path) -> InputError:
    """Return the error that tells the user what to do about a damaged file."""
    return InputError(f"{path} is damaged. Delete it and run the same command again.")


def checksum(columns: Columns, record: bytes) -> str:
    """Return the SHA-256 of an encoded record, and of the columns with their names."""
    running = hashlib.sha256(record)
    for name, column in columns.items():
        running.update(name.encode())
        running.update(np.ascontiguousarray(column).data)
    return running.hexdigest()


# Both conversions go through buffers: pyarrow's own import pandas, which takes longer than most
# training jobs.
def _to_arrow(column: np.ndarray) -> pa.Array:
    null_bitmap = None
    buffers = [null_bitmap, pa.py_buffer(np.ascontiguousarray(column))]
    flat = pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), column.size, buffers)
    if column.ndim == 1:
        return flat
    return pa.FixedSizeListArray.from_arrays(flat, column.shape[1])


def _to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    array = column.combine_chunks()
    if pa.types.is_fixed_size_list(array.type):
        return np.from_dlpack(array.values).reshape(len(array), -1).copy()
    return np.from_dlpack(array).copy()


class _BoundedBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > MAX_PACKED_BYTES:
            raise BufferError
        return super().write(data)


def pack_object(thing: Any) -> bytes:
    """Pickle and compress an object. One that is too large gives no bytes.

    Only cached results hold these, which the same code reads.
    """
    pickled = _BoundedBuffer()
    try:
        pickle.dump(thing, pickled, protocol=4)  # which writes nothing but bytes
    except BufferError:
        return b""
    return pa.compress(pickled.getbuffer(), "zstd", asbytes=True)


def unpack_object(packed: bytes) -> Any:
    """Restore an object that `pack_object` has packed."""
    return pickle.loads(pa.input_stream(pa.py_buffer(packed), compression="zstd").read())


def write_objects(path: Path, packed: list[bytes]) -> None:
    """Store packed objects in one file."""
    bounds = np.cumsum([0, *map(len, packed)]).tolist()
    # Parquet is slow at single bytes. The padding also keeps the column from being empty.
    padding = bytes(WORD.itemsize - bounds[-1] % WORD.itemsize)
    words = np.frombuffer(b"".join([*packed, padding]), WORD)
    write(path, {"words": words}, {"bounds": bounds})


def read_objects(path: Path) -> list[bytes]:
    """Read the packed objects in a file."""
    columns, record = read(path)
    joined = columns["words"].view(np.uint8)
    return [joined[begin:end].tobytes() for begin, end in pairwise(record["bounds"])]
