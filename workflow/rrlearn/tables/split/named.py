"""The split that the options 'group' and 'time' name."""

import numpy as np
import pandas as pd

from rrlearn.support.callers import fix
from rrlearn.tables.cells import Cells
from rrlearn.tables.columns.dates import rank_times
from rrlearn.tables.options import TableOptions
from rrlearn.tables.reading import Reading
from rrlearn.tables.spelling import is_missing
from rrlearn.tables.split.cases import Key, Split, split_by
from rrlearn.tables.split.entities import classes_have_groups

FEW_GROUPS = 10
USUAL_FOLDS = 5


def named_split(
    cells: Cells, labels: np.ndarray, options: TableOptions, reading: Reading
) -> tuple[Split, list[str]]:
    """The split as far as the rows allow it, and a sentence on each part that they do not."""
    doubts = []
    group = None
    if options.group:
        texts = _read_column(cells, options.group, "group", options)
        group = Key(f"'{texts.name}'", texts.factorize(sort=True)[0].astype(np.int64))
        if not classes_have_groups(group.values, labels):
            doubts.append(
                f"The score for another {group.name} cannot be estimated, since most rows are of "
                "a class that has only one. It may be far worse."
            )
            group = None
        elif texts.nunique() < FEW_GROUPS:
            cells.warnings.append(
                f"Column {group.name} has only {texts.nunique()} groups. There can be no more "
                "folds than that, and the scores say little about a new group."
            )

    time = None
    if options.time:
        texts = _read_column(cells, options.time, "time", options)
        time = Key(f"'{texts.name}'", rank_times(cells, str(texts.name), reading))
        if not any(split_by(group, time).splitter.split(labels, USUAL_FOLDS, 0)):
            doubts.append(
                f"The score for a later {time.name} cannot be estimated, since there are too few "
                "periods to test on. It may be far worse."
            )
            time = None
    return split_by(group, time), doubts


def _read_column(cells: Cells, name: str, option: str, options: TableOptions) -> pd.Series:
    texts = cells.texts(cells.find_column(name))
    missing = texts[texts.isin([text for text in texts.unique() if is_missing(text, options)])]
    if not missing.empty:
        advice = fix("Fill it in", "delete the row", "set the option 'missing'")
        raise cells.error_at(
            missing, f"counts as missing, and each row needs a {option}. {advice}."
        )
    return texts
