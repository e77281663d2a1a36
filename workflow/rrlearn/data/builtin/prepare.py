"""Turn a built-in data set's raw files into a `Dataset`, which is the same from every source.

A checksum pins each file, and the catalog says how to read it. So nothing is guessed here, unlike
in a user's table.
"""

import json
import re
import zipfile
from dataclasses import replace
from io import BytesIO, StringIO
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from scipy.io import loadmat

from rrlearn.data.builtin.catalog import (
    CHECKSUMS,
    CatalogEntry,
    NamedColumns,
    Records,
    catalog,
    table_checksum,
)
from rrlearn.data.builtin.download import is_known_copy
from rrlearn.data.builtin.records import parse_records
from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.frames import frame_table
from rrlearn.data.splitters import splitter_for
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256

# Group 1 is the name. Group 2 is the brace that opens a nominal attribute's values.
_KEEL_ATTRIBUTE = re.compile(r"^@attribute\s+([^\s{]+)\s*(\{)?", re.IGNORECASE | re.MULTILINE)


def parse_named_columns(entry: NamedColumns, paths: list[Path], by_group: bool) -> Dataset:
    """Read the files one after the other. Rows without a label are left out."""
    read = _READERS[entry.format]
    frames = [read(path, entry) for path in paths]
    if entry.format == "paired_lines":
        pairs = zip(frames[::2], frames[1::2], strict=True)
        frames = [texts.assign(label=labels["text"]) for texts, labels in pairs]
    frame = pd.concat(frames, ignore_index=True)
    frame = frame.dropna(subset=entry.target)
    names = _joined(frame, entry.target, entry.label_pattern).replace(entry.relabel)
    labels, classes = pd.factorize(names, sort=True)
    groups = None
    if by_group and entry.group_by:
        groups, _ = pd.factorize(_joined(frame, entry.group_by, entry.group_pattern), sort=True)
    elif by_group and entry.group_rows:
        groups = np.arange(len(frame)) // entry.group_rows
    features = frame.drop(columns=[*entry.target, *entry.drop])
    features = features.astype(dict.fromkeys(entry.categorical, "category"))
    for name in features.select_dtypes("datetime"):
        features[name] = (features[name] - pd.Timestamp(0)).dt.days
    table = frame_table(features, is_quiet=True)
    columns = tuple(replace(column, is_text=column.name in entry.text) for column in table.columns)
    return Dataset(
        replace(table, columns=columns),
        labels.astype("int32"),
        tuple(classes),
        entry.n_train,
        splitter=splitter_for(groups, times=None),
    )


def _joined(frame: pd.DataFrame, columns: tuple[str, ...], pattern: str | None) -> pd.Series:
    """Join these columns' cells into one text for each row, and take the pattern's group."""
    # Unlabelled rows have made floats of whole numbers, which would then end in ".0".
    first, *others = (frame[name].convert_dtypes().astype(str) for name in columns)
    texts = first.str.cat(others, sep=" ").str.strip()
    return texts.str.extract(pattern, expand=False) if pattern else texts


def _read_arff(path: Path, _: NamedColumns) -> pd.DataFrame:
    content = arff.loads(path.read_text(encoding="latin-1"))
    return pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])


def _read_keel(path: Path, _: NamedColumns) -> pd.DataFrame:
    header, records = path.read_text(encoding="ascii").split("@data")
    types = {name: str if brace else float for name, brace in _KEEL_ATTRIBUTE.findall(header)}
    without_spaces = StringIO(records.replace(" ", ""))
    return pd.read_csv(without_spaces, names=list(types), dtype=types, na_filter=False)


def _read_csv(path: Path, entry: NamedColumns) -> pd.DataFrame:
    options = {"keep_default_na": False, "na_values": [""]} | entry.read_csv
    source = zipfile.Path(path, entry.member) if entry.member else path
    frame = pd.read_csv(BytesIO(source.read_bytes()), low_memory=False, **options)
    return frame.rename(columns=lambda name: f"V{name + 1}" if isinstance(name, int) else name)


def _read_mat(path: Path, _: NamedColumns) -> pd.DataFrame:
    content = loadmat(path)
    return pd.DataFrame(content["X"]).add_prefix("X").assign(Y=content["Y"].ravel())


def _read_xlsx(path: Path, _: NamedColumns) -> pd.DataFrame:
    return pd.read_excel(path, engine="calamine", keep_default_na=False, na_values=[""])


def _read_json(path: Path, entry: NamedColumns) -> pd.DataFrame:
    content = json.loads(path.read_bytes())
    pairs = [pair for key in entry.keys for pair in content[key]]
    return pd.DataFrame(pairs, columns=["text", "label"])


def _read_whole_lines(path: Path, entry: NamedColumns) -> pd.DataFrame:
    return pd.DataFrame({"text": path.read_text(entry.encoding).removesuffix("\n").split("\n")})


def _read_labelled_lines(path: Path, entry: NamedColumns) -> pd.DataFrame:
    return _read_whole_lines(path, entry)["text"].str.extract(r"(?P<label>\S+) (?P<text>.*)")


_READERS = {
    "arff": _read_arff,
    "keel": _read_keel,
    "csv": _read_csv,
    "mat": _read_mat,
    "xlsx": _read_xlsx,
    "json": _read_json,
    "lines": _read_labelled_lines,
    "paired_lines": _read_whole_lines,
}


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
