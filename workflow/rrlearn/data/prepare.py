"""Turn a built-in data set's raw files into a `Dataset`, the same from every source."""

import json
from pathlib import Path

from rrlearn.data.catalog import CatalogEntry, Records, catalog
from rrlearn.data.dataset import Dataset
from rrlearn.data.named_columns import parse_named_columns
from rrlearn.data.records import parse_records
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256


def prepare(*, manifest: Path, table: Path, name: str) -> None:
    """The job that parses the files that `manifest` lists, and stores them as `table`."""
    entry = catalog()[name]
    checksums = json.loads(manifest.read_text(encoding="utf-8"))
    paths = [manifest.parent / path for path in checksums]
    fix = f"Delete it and {manifest}, and run the same command again."
    for path, checksum in zip(paths, checksums.values(), strict=True):
        if not path.is_file() or sha256(path) != checksum:
            raise InputError(f"{path} has changed since it was fetched. {fix}")
    try:
        data = parse(entry, paths)
        if len(data.labels) != entry.rows:
            raise ValueError(f"{len(data.labels)} rows in place of {entry.rows}")
    except ValueError as error:
        files = " or ".join(map(str, paths))
        raise InputError(f"{files} is corrupt ({error}). {fix}") from error
    data.notes["sha256"] = checksums
    data.save(table)


def parse(entry: CatalogEntry, paths: list[Path]) -> Dataset:
    """Read a data set's raw files, one after the other."""
    if isinstance(entry, Records):
        return parse_records(entry, paths)
    return parse_named_columns(entry, paths)
