"""Turn a built-in data set's raw files into a `Dataset`, the same from every source."""

from dataclasses import replace
from pathlib import Path

from rrlearn.data.dataset import Dataset
from rrlearn.datasets.catalog import CatalogEntry, Records, catalog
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
    checksums = {file.path: sha256(path) for file, path in zip(entry.files, paths, strict=True)}
    return replace(data, notes={"sha256": checksums})


def parse(entry: CatalogEntry, paths: list[Path], by_group: bool = False) -> Dataset:
    """Read a data set's raw files, one after the other."""
    if isinstance(entry, Records):
        return parse_records(entry, paths)
    return parse_named_columns(entry, paths, by_group)
