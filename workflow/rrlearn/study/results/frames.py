"""The data frames of the analysis, and their stored form.

A table names a data set by the two columns `DATASET`, and methods by a `MethodId`.
"""

import io
from collections.abc import Hashable, Iterable
from dataclasses import field
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rrlearn.methods.names import MethodId
from rrlearn.study.names import DatasetId
from rrlearn.support import storage

DATASET = ["dataset", "protocol"]
METHOD_COLUMNS = ("method", "first", "second", "baseline", "best")

Row = TypeVar("Row", bound=Any)  # a NamedTuple


def save_frame(path: Path, table: pd.DataFrame) -> None:
    """Store a data frame, without its index."""
    storage.write_table(path, _to_arrow(table))


def load_frame(path: Path) -> pd.DataFrame:
    """Read the data frame that `save_frame` stored."""
    return _from_arrow(storage.read_table(path))


def frame_to_bytes(table: pd.DataFrame) -> bytes:
    """Write a data frame as Parquet, for an archive, which has checksums of its own."""
    content = io.BytesIO()
    pq.write_table(_to_arrow(table).replace_schema_metadata(), content)
    return content.getvalue()


def frame_from_bytes(content: bytes) -> pd.DataFrame:
    """Read what `frame_to_bytes` gave."""
    return _from_arrow(pq.ParquetFile(io.BytesIO(content)).read(use_threads=False))


def _to_arrow(table: pd.DataFrame) -> pa.Table:
    methods = table.columns.intersection(METHOD_COLUMNS)
    texts = {name: table[name].map(str, na_action="ignore") for name in methods}
    return pa.Table.from_pandas(table.assign(**texts), preserve_index=False, nthreads=1)


def _from_arrow(stored: pa.Table) -> pd.DataFrame:
    table = stored.to_pandas(use_threads=False)
    for column in stored.schema:
        values = stored[column.name].to_pylist()
        if column.name in METHOD_COLUMNS:
            methods = [text and MethodId.parse(text) for text in values]
            table[column.name] = pd.Series(methods, dtype=object)
        elif pa.types.is_list(column.type):
            table[column.name] = pd.Series(values, dtype=object)
    return table


def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack several tables."""
    # An empty table's columns have no types, and would spoil those of the others.
    if filled := [table for table in tables if len(table)]:
        return pd.concat(filled, ignore_index=True)
    return tables[0] if tables else pd.DataFrame()


def no_table() -> Any:
    """Give the default of a dataclass's field for a table that a study may lack."""
    return field(default_factory=pd.DataFrame)


def table_of(rows: Iterable[Row], kind: type[Row]) -> pd.DataFrame:
    """Make a table with a column for each field of a named tuple, even if there is no row."""
    return pd.DataFrame(list(rows), columns=kind._fields)


def rows_of(table: pd.DataFrame, kind: type[Row]) -> list[Row]:
    """Turn a table's rows into named tuples. Other columns than their fields are left out."""
    fields = table[list(kind._fields)]
    return [kind(*values) for values in fields.itertuples(index=False)]


def datasets_of(table: pd.DataFrame) -> list[DatasetId]:
    """Return the data set of each row."""
    return list(map(DatasetId, table["dataset"], table["protocol"]))


def with_dataset(table: pd.DataFrame, dataset: DatasetId) -> pd.DataFrame:
    """Add two columns in front of a table, which name its data set."""
    named = table.assign(dataset=dataset.name, protocol=dataset.protocol)
    return named[[*DATASET, *table.columns]]


def on_datasets(table: pd.DataFrame, datasets: Iterable[DatasetId]) -> pd.DataFrame:
    """Keep the rows of some data sets."""
    wanted = set(datasets)
    return table.loc[[dataset in wanted for dataset in datasets_of(table)]]


def in_order(
    table: pd.DataFrame, keys: Iterable[Hashable], order: Iterable[Hashable]
) -> pd.DataFrame:
    """Sort a table by the places of its rows' keys in `order`, and leave out the other rows."""
    places = {key: index for index, key in enumerate(dict.fromkeys(order))}
    placed = sorted((places[key], row) for row, key in enumerate(keys) if key in places)
    return table.iloc[[row for _, row in placed]].reset_index(drop=True)
