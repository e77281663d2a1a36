"""Turn a built-in data set's raw files into a `Dataset`, the same from every source."""

import gzip
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from unlzw3 import unlzw

from rrlearn.data.catalog import IGNORED, LABEL, CatalogEntry, catalog
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256

MISSING = "?"
CHUNK_ROWS = 20_000  # held as text at one time


def prepare(output: Path, *, name: str, manifest: str) -> None:
    """The job that parses the files that `manifest` lists."""
    entry, folder = catalog()[name], Path(manifest).parent
    checksums = json.loads(Path(manifest).read_text(encoding="utf-8"))
    paths = [folder / path for path in checksums]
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
    data.save(output)


def parse(entry: CatalogEntry, paths: list[Path]) -> Dataset:
    fields = entry.fields()
    kept = [index for index, (name, _) in enumerate(fields) if name != IGNORED]
    # Text gets codes in the order in which it is met, and sorted ones at the end.
    codes: dict[int, dict[str, int]] = {
        index: {} for index in kept if fields[index][1] or fields[index][0] == LABEL
    }
    tokens = (token for path in paths for token in _tokens(path, entry.strip))
    chunks = []
    while chunk := list(islice(tokens, CHUNK_ROWS * len(fields))):
        if len(chunk) % len(fields):
            raise ValueError("a record is incomplete")
        chunks.append([_numbers(chunk[i :: len(fields)], codes.get(i)) for i in kept])
    values = dict(zip(kept, map(np.concatenate, zip(*chunks, strict=True)), strict=True))

    columns = {}
    for index in kept:
        names = tuple(sorted(codes[index], key=_natural)) if index in codes else None
        if names is not None:
            known = ~np.isnan(values[index])
            sorted_codes = np.array([names.index(name) for name in codes[index]])
            values[index][known] = sorted_codes[values[index][known].astype(int)]
        columns[index] = Column(fields[index][0], names)
    label = fields.index((LABEL, False))
    labels, classes = values.pop(label).astype(np.int32), columns.pop(label).categories
    assert classes is not None
    table = Table(np.column_stack(list(values.values())), tuple(columns.values()))
    if entry.sort:
        order = np.lexsort((*table.values.T, labels))
        table, labels = table.take(order), labels[order]
    return Dataset(table, labels, classes, entry.n_train)


def _tokens(path: Path, strip: str | None) -> Iterator[str]:
    """The fields of all records in one stream, since a record may span lines."""
    content = path.read_bytes()
    if path.suffix in (".gz", ".Z"):
        content = gzip.decompress(content) if path.suffix == ".gz" else unlzw(content)
    text = content.decode("ascii")
    for line in (re.sub(strip, " ", text) if strip else text).splitlines():
        if not line.startswith(("@", "*")):  # a header or a title
            yield from map(str.strip, line.split(",")) if "," in line else line.split()


def _numbers(tokens: list[str], codes: dict[str, int] | None) -> np.ndarray:
    convert = float if codes is None else lambda token: codes.setdefault(token, len(codes))
    return np.array([np.nan if token == MISSING else convert(token) for token in tokens], float)


def _natural(name: str) -> tuple[int, str]:
    return (int(name) if name.isdigit() else -1, name)
