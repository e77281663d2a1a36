"""The Parquet tables that the analysis jobs write and read.

A table names a data set by the two columns `DATASET`. It names methods in `METHOD_COLUMNS`, which
hold text in the file and a `MethodId` in the data frame.
"""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rrlearn.experiment.names import DatasetId, MethodId
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic

FORMAT = 1
DATASET = ["dataset", "protocol"]
METHOD_COLUMNS = ("method", "first", "second", "baseline", "best", "advised")

Row = TypeVar("Row", bound=Any)  # a NamedTuple


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Store a data frame, without its index."""
    texts = {name: table[name].map(str) for name in METHOD_COLUMNS if name in table}
    stored = pa.Table.from_pandas(table.assign(**texts), preserve_index=False, nthreads=1)
    stored = stored.replace_schema_metadata({"format": str(FORMAT)})
    with atomic(path) as scratch:
        pq.write_table(stored, scratch, compression="zstd", write_page_checksum=True)


def read_table(path: Path) -> pd.DataFrame:
    """The data frame that `write_table` stored."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            stored = file.read(use_threads=False)
        version = int(stored.schema.metadata[b"format"])
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise storage.damaged(path) from error
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, from a newer rrlearn. Upgrade to read it.")
    table = stored.to_pandas(use_threads=False)
    for column in stored.schema:
        if column.name in METHOD_COLUMNS:
            methods = map(MethodId.parse, stored[column.name].to_pylist())
            table[column.name] = pd.Series(methods, dtype=object)
        elif pa.types.is_list(column.type):
            table[column.name] = pd.Series(stored[column.name].to_pylist(), dtype=object)
    return table


def read_tables(paths: list[Path]) -> pd.DataFrame:
    """Several tables with the same columns, as one."""
    tables = [read_table(path) for path in paths]
    # An empty table's columns have no types, and would spoil those of the others.
    filled = [table for table in tables if len(table)]
    if filled:
        return pd.concat(filled, ignore_index=True)
    return tables[0] if tables else pd.DataFrame()


def table_of(rows: Iterable[Row], kind: type[Row]) -> pd.DataFrame:
    """A table with a column for each field of a named tuple, even if there is no row."""
    return pd.DataFrame(list(rows), columns=kind._fields)


def rows_of(table: pd.DataFrame, kind: type[Row]) -> list[Row]:
    """A table's rows as named tuples. Other columns than their fields are left out."""
    fields = table[list(kind._fields)]
    return [kind(*values) for values in fields.itertuples(index=False)]


def datasets_of(table: pd.DataFrame) -> list[DatasetId]:
    """The data set of each row."""
    return list(map(DatasetId, table["dataset"], table["protocol"]))


def with_dataset(table: pd.DataFrame, dataset: DatasetId) -> pd.DataFrame:
    """The table with two more columns in front, which name its data set."""
    named = table.assign(dataset=dataset.name, protocol=dataset.protocol)
    return named[[*DATASET, *table.columns]]


def on_datasets(table: pd.DataFrame, datasets: Iterable[DatasetId]) -> pd.DataFrame:
    """The rows of some data sets."""
    wanted = set(datasets)
    return table.loc[[dataset in wanted for dataset in datasets_of(table)]]


def in_order(
    table: pd.DataFrame, keys: Iterable[Hashable], order: Iterable[Hashable]
) -> pd.DataFrame:
    """Sort a table by the places of its rows' keys in a list.

    Parameters
    ----------
    table, keys
        The rows, and a key for each. Rows with the same key keep their order.
    order
        The keys as they should follow each other. A row with any other key is left out.
    """
    places = {key: place for place, key in enumerate(dict.fromkeys(order))}
    placed = sorted((places[key], row) for row, key in enumerate(keys) if key in places)
    return table.iloc[[row for _, row in placed]].reset_index(drop=True)
