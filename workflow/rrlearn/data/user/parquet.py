"""Read a Parquet file."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pandas.api.extensions import ExtensionArray

from rrlearn.data.user.cells import Cells, columns_to_frame, tidy_all
from rrlearn.data.user.limits import BYTES_PER_CELL, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.support.errors import InputError


def read_parquet(data: bytes, options: FileOptions) -> Cells:
    """Read each column as the text that a CSV file would hold.

    Raises
    ------
    InputError
        If a column holds lists or records, or the table exceeds a limit in `options`.
    """
    metadata = pq.read_metadata(pa.BufferReader(data))
    n_bytes = _estimate_bytes(metadata)
    check_size(options, rows=metadata.num_rows, columns=metadata.num_columns, n_bytes=n_bytes)

    # As dictionaries, texts that repeat can be measured before they are expanded.
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=range(metadata.num_columns))
    table = file.read(use_threads=False)
    names = []
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):  # the row labels of a pandas frame
            continue
        if pa.types.is_nested(column.type):
            raise InputError(f"Column '{name}' holds lists or records. Save it without them.")
        if pa.types.is_dictionary(column.type):
            n_bytes += _expanded_bytes(column)
            check_size(options, n_bytes=n_bytes)
        names.append(name)
        columns.append(_to_texts(column, options))

    row_numbers = range(1, len(table) + 1)
    return Cells(columns_to_frame(names, columns, row_numbers), "Parquet")


def _estimate_bytes(metadata: pq.FileMetaData) -> int:
    """The unpacked size, as far as the metadata tell it."""
    row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    stored_bytes = sum(group.total_byte_size for group in row_groups)
    matrix_bytes = BYTES_PER_CELL * metadata.num_rows * metadata.num_columns
    return max(stored_bytes, matrix_bytes)


def _expanded_bytes(column: pa.ChunkedArray) -> int:
    """The size of a dictionary-encoded column once each row holds its own text."""
    n_bytes = 0
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
        n_bytes += pc.sum(lengths, min_count=0).as_py()
    return n_bytes


def _to_texts(column: pa.ChunkedArray, options: FileOptions) -> ExtensionArray:
    texts = column.cast(pa.large_string()).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        texts = pc.if_else(pc.equal(texts, "nan"), "", texts)
        texts = pc.replace_substring(texts, ".", options.decimal or ".")
    return tidy_all(texts.to_pandas()).array
