"""Collect the rows of a text file or a sheet into columns."""

from array import array
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from rrlearn.support.errors import InputError
from rrlearn.tables.cells import Cells, name_columns
from rrlearn.tables.checks.limits import BYTES_PER_CELL, check_size
from rrlearn.tables.options import FileOptions
from rrlearn.tables.values import TEXT, Values, find_stored_numbers, from_texts

# A batch is held as Python objects. With more rows, collecting garbage takes most of the time.
_ROWS_PER_BATCH = 500
_CELLS_PER_BATCH = 2_000_000
_BATCHES_PER_BLOCK = 100  # the memory of small arrays cannot be used again for large ones

# A line number and the line's fields. A plain tuple is faster to build than a named one.
Row = tuple[int, list[str]]


def filled_width(fields: list[str]) -> int:
    """Count the fields up to the last one that is not empty. A blank row gives 0."""
    for width in range(len(fields), 0, -1):
        if fields[width - 1].strip():
            return width
    return 0


def collect_rows(
    names: list[str], rows: Iterator[Row], options: FileOptions, format: str, *, is_typed: bool
) -> Cells:
    """Collect the rows below a header. In a format that `is_typed`, `spell` made their fields."""
    width = len(names)
    min_width = filled_width(names) or width  # a row may omit unnamed columns at its end
    check_size(options, columns=min_width)

    rows = _fitted_rows(rows, width, min_width)
    lines = array("q")
    columns = [_GrowingColumn(is_typed) for _ in names]
    while batch := list(islice(rows, min(_ROWS_PER_BATCH, _CELLS_PER_BATCH // width + 1))):
        line_numbers, fields = zip(*batch, strict=True)
        lines.extend(line_numbers)
        check_size(options, rows=len(lines), n_bytes=BYTES_PER_CELL * width * len(lines))
        for column, texts in zip(columns, zip(*fields, strict=True), strict=True):
            column.extend(texts)
    return Cells(name_columns(names, (each.finish() for each in columns)), np.array(lines), format)


class _GrowingColumn:
    def __init__(self, is_typed: bool) -> None:
        self._is_typed = is_typed
        self._blocks: list[pa.Array] = []
        self._batches: list[pa.Array] = []
        self._is_stored_number: list[np.ndarray] = []

    def extend(self, texts: tuple[str, ...]) -> None:
        self._batches.append(pa.array(texts, TEXT, from_pandas=False))
        if len(self._batches) == _BATCHES_PER_BLOCK:
            self._blocks.append(pa.concat_arrays(self._batches))
            self._batches.clear()
        if self._is_typed:
            self._is_stored_number.append(find_stored_numbers(texts))

    def finish(self) -> Values:
        """Join the batches, and free them."""
        texts = pa.chunked_array(self._blocks + self._batches, TEXT).combine_chunks()
        self._blocks.clear()
        self._batches.clear()
        pa.default_memory_pool().release_unused()
        is_stored = np.concatenate(self._is_stored_number) if self._is_stored_number else None
        return from_texts(texts, is_stored)


def _fitted_rows(rows: Iterator[Row], width: int, min_width: int) -> Iterator[Row]:
    """Skip blank lines, and add or remove empty fields at the end of a row."""
    for line_number, fields in rows:
        if len(fields) == width:
            yield line_number, fields
        elif len(fields) > 1 or filled_width(fields):
            if len(fields) < min_width or filled_width(fields) > width:
                raise InputError(
                    f"Line {line_number} has {len(fields)} fields, not {width}. Mend or delete "
                    "the line, or set the option 'separator' or 'header_row'."
                )
            padded = fields + [""] * width
            yield line_number, padded[:width]
