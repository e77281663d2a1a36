"""Parse the built-in data sets that come as bare records, perhaps packed."""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from unlzw3 import unlzw

from rrlearn.data.builtin.catalog import IGNORED, LABEL, RecordField, Records
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table

MISSING = "?"
CHUNK_ROWS = 20_000  # held as text at one time
UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"\x1f\x9d": unlzw}  # by a file's first two bytes


def parse_records(entry: Records, paths: list[Path]) -> Dataset:
    """Read the files one after the other."""
    fields = entry.fields()
    readers = {
        index: _FieldReader(field) for index, field in enumerate(fields) if field.name != IGNORED
    }
    tokens = (token for path in paths for token in _tokens(path, entry.strip))
    while chunk := list(islice(tokens, CHUNK_ROWS * len(fields))):
        if len(chunk) % len(fields):
            raise ValueError("a record is incomplete")
        for index, reader in readers.items():
            reader.add(chunk[index :: len(fields)])

    target = readers.pop(fields.index(RecordField(LABEL, is_categorical=False)))
    labels = target.values().astype(np.int32)
    values = np.column_stack([reader.values() for reader in readers.values()])
    table = Table(values, tuple(reader.column() for reader in readers.values()))
    if entry.sort:
        order = np.lexsort((*table.values.T, labels))
        table = table.take(order)
        labels = labels[order]
    return Dataset(table, labels, target.categories(), entry.n_train)


class _FieldReader:
    """Gathers one field's values, chunk by chunk."""

    def __init__(self, field: RecordField) -> None:
        self._name = field.name
        self._is_text = field.is_categorical or field.name == LABEL
        self._codes: dict[str, int] = {}  # in the order in which the texts are met
        self._chunks: list[np.ndarray] = []

    def add(self, tokens: list[str]) -> None:
        convert = self._code if self._is_text else float
        numbers = [np.nan if token == MISSING else convert(token) for token in tokens]
        self._chunks.append(np.array(numbers, float))

    def categories(self) -> tuple[str, ...]:
        return tuple(sorted(self._codes, key=_natural_order))

    def column(self) -> Column:
        return Column(self._name, self.categories() if self._is_text else None)

    def values(self) -> np.ndarray:
        """Give the numbers, or the indices into the sorted categories."""
        values = np.concatenate(self._chunks)
        if self._is_text:
            categories = self.categories()
            sorted_codes = np.array([categories.index(text) for text in self._codes])
            known = ~np.isnan(values)
            values[known] = sorted_codes[values[known].astype(int)]
        return values

    def _code(self, text: str) -> int:
        return self._codes.setdefault(text, len(self._codes))


def unpacked(path: Path) -> bytes:
    """Read a file's content. Its name may say that it is packed when a server has unpacked it."""
    content = path.read_bytes()
    try:
        return UNPACKERS.get(content[:2], bytes)(content)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"it cannot be unpacked ({error})") from error


def _tokens(path: Path, strip: str | None) -> Iterator[str]:
    """Yield the fields of all records in one stream, since a record may span lines."""
    text = unpacked(path).decode("ascii")
    if strip:
        text = re.sub(strip, " ", text)
    for line in text.splitlines():
        if not line.startswith(("@", "*")):  # a header or a title
            yield from map(str.strip, line.split(",")) if "," in line else line.split()


def _natural_order(text: str) -> tuple[int, str]:
    """Sort words first, and then whole numbers by their value."""
    return (int(text) if text.isdigit() else -1, text)
