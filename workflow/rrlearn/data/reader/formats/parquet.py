"""Read a Parquet file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rrlearn.data.reader.cells import Cells, from_arrow, from_series, name_columns, tidy
from rrlearn.data.reader.options import BYTES_PER_CELL, FileOptions, check_size

_TEXTS = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


def read_parquet(data: bytes, options: FileOptions) -> Cells:
    """Read all columns but the row labels of a pandas frame."""
    metadata = pq.read_metadata(pa.BufferReader(data))
    n_bytes = _estimate_bytes(metadata)
    check_size(options, rows=metadata.num_rows, columns=metadata.num_columns, n_bytes=n_bytes)

    # As dictionaries, texts that repeat can be measured before they are expanded.
    schema = metadata.schema.to_arrow_schema()
    plain = [field.name for field in schema if field.type in _TEXTS]
    # In nanoseconds, the old type of timestamp would wrap around before 9999-12-31.
    file = pq.ParquetFile(
        pa.BufferReader(data), read_dictionary=plain, coerce_int96_timestamp_unit="us"
    )
    table = file.read(use_threads=False)
    noted = (schema.pandas_metadata or {}).get("columns", [])
    periods = {
        column["field_name"] for column in noted if column["numpy_type"].startswith("period")
    }
    names = []
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        if pa.types.is_dictionary(column.type) and column.type.value_type in _TEXTS:
            n_bytes += _expanded_bytes(column)
            check_size(options, n_bytes=n_bytes)
        names.append(name)
        if name in periods:  # which are stored as counts
            columns.append(from_series(table.select([name]).to_pandas()[name]))
        else:
            columns.append(from_arrow(column.combine_chunks()))

    cells = Cells(name_columns(names, columns), np.arange(1, len(table) + 1), "Parquet")
    cells.has_nulls = True
    cells.declared = {name: "string" for name in map(tidy, plain) if _are_codes(cells, name)}
    cells.declared |= {tidy(name): "category" for name in _categories(schema)}
    return cells


def _categories(schema: pa.Schema) -> list[str]:
    """Find the categorical columns. Parquet keeps only those of text, but pandas notes all."""
    noted = (schema.pandas_metadata or {}).get("columns", [])
    names = [column["field_name"] for column in noted if column["pandas_type"] == "categorical"]
    return names + [field.name for field in schema if pa.types.is_dictionary(field.type)]


def _are_codes(cells: Cells, name: str) -> bool:
    """Tell whether digits that were stored as text are codes. Amounts hardly repeat."""
    values = cells.columns.get(name)
    texts = list(filter(None, values.distinct.texts)) if values else []
    if not texts or not all(map(str.isdecimal, texts)):
        return False
    return 2 * len(texts) <= len(cells.lines) or any(text[0] == "0" != text for text in texts)


def _estimate_bytes(metadata: pq.FileMetaData) -> int:
    """Return the unpacked size, as far as the metadata tell it."""
    row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    stored_bytes = sum(group.total_byte_size for group in row_groups)
    matrix_bytes = BYTES_PER_CELL * metadata.num_rows * metadata.num_columns
    return max(stored_bytes, matrix_bytes)


def _expanded_bytes(column: pa.ChunkedArray) -> int:
    """Return the size of a dictionary-encoded column once each row holds its own text."""
    n_bytes = 0
    for chunk in column.chunks:
        lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
        n_bytes += pc.sum(lengths, min_count=0).as_py()
    return n_bytes
