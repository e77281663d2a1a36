"""Turn a built-in data set's raw files into a `Dataset`, the same from every source."""

from dataclasses import replace
from pathlib import Path

from rrlearn.data.dataset import Dataset
from rrlearn.datasets.catalog import CHECKSUMS, CatalogEntry, Records, catalog, table_checksum
from rrlearn.datasets.download import is_known_copy
from rrlearn.datasets.named_columns import parse_named_columns
from rrlearn.datasets.records import parse_records
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256


def prepare(name: str, paths: list[Path], by_group: bool = False) -> Dataset:
    """Parse the files that `download` gave."""
    entry = catalog()[name]
    data = parse(entry, paths, by_group)
    if len(data.labels) != entry.rows:
        raise InputError(
            f"{' and '.join(map(str, paths))}: {len(data.labels):,} rows in place of "
            f"{entry.rows:,}. Delete the files, and run the same command again."
        )
    expected = table_checksum(name, by_group)
    found = data.checksum()
    # An unverified copy has had its warning, and may well give another table.
    if expected and not found.startswith(expected) and all(map(is_known_copy, entry.files, paths)):
        raise InputError(
            f"The data set '{name}' was parsed into a table with the checksum "
            f"{found[: len(expected)]}, and not {expected}. If its entry or its parser was changed "
            f"on purpose, put the new checksum into {CHECKSUMS}."
        )
    checksums = {file.path: sha256(path) for file, path in zip(entry.files, paths, strict=True)}
    return replace(data, notes={"sha256": checksums})


def parse(entry: CatalogEntry, paths: list[Path], by_group: bool = False) -> Dataset:
    """Read a data set's raw files, one after the other."""
    if isinstance(entry, Records):
        return parse_records(entry, paths)
    return parse_named_columns(entry, paths, by_group)
