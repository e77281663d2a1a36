"""Parse the built-in data sets that come as ARFF, KEEL, CSV or MATLAB files.

A checksum pins each file, and the catalog says how to read it. So nothing is guessed here, unlike
in a user's table.
"""

import re
from io import StringIO
from pathlib import Path

import arff
import pandas as pd
from scipy.io import loadmat

from rrlearn.data.dataset import Dataset
from rrlearn.datasets.catalog import NamedColumns
from rrlearn.tables.frames import frame_table

# Group 1 is the name. Group 2 is the brace that opens a nominal attribute's values.
_KEEL_ATTRIBUTE = re.compile(r"^@attribute\s+([^\s{]+)\s*(\{)?", re.IGNORECASE | re.MULTILINE)


def parse_named_columns(entry: NamedColumns, paths: list[Path]) -> Dataset:
    """Read the files one after the other. Rows without a label are left out."""
    read = _READERS[entry.format]
    frame = pd.concat([read(path, entry) for path in paths], ignore_index=True)
    frame = frame.dropna(subset=entry.target)
    labels, classes = pd.factorize(_labels(frame, entry), sort=True)
    features = frame.drop(columns=[*entry.target, *entry.drop])
    features = features.astype(dict.fromkeys(entry.categorical, "category"))
    return Dataset(frame_table(features, is_quiet=True), labels.astype("int32"), tuple(classes))


def _labels(frame: pd.DataFrame, entry: NamedColumns) -> pd.Series:
    # Unlabelled rows have made floats of whole numbers, which would then end in ".0".
    first, *others = (frame[name].convert_dtypes().astype(str) for name in entry.target)
    labels = first.str.cat(others, sep=" ").str.strip()
    if entry.label_pattern:
        labels = labels.str.extract(entry.label_pattern, expand=False)
    return labels.replace(entry.relabel)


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
    frame = pd.read_csv(path, low_memory=False, **options)
    return frame.rename(columns=lambda name: f"V{name + 1}" if isinstance(name, int) else name)


def _read_mat(path: Path, _: NamedColumns) -> pd.DataFrame:
    content = loadmat(path)
    return pd.DataFrame(content["X"]).add_prefix("X").assign(Y=content["Y"].ravel())


_READERS = {"arff": _read_arff, "keel": _read_keel, "csv": _read_csv, "mat": _read_mat}
