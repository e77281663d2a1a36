"""Which columns are features, of which type, and their values as a table."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import DATE, look_alikes, present, quote, respell, to_numbers

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|no|nr)\.?$|^id[\W_]|^unnamed)|[a-z]I[dD]$")
_FEW = 10  # fewer values than this show no pattern
_SERIAL_DATES = (36_526, 51_136)  # the years 2000 to 2039, as spreadsheets count days
_NOT_A_NUMBER = "is not a number. Correct it, or set the option 'missing' or 'decimal'"


def guess_column(
    cells: Cells, name: str, role: str | None, decimal: str, options: FileOptions
) -> Column | str:
    """The column's type, or the reason to leave it out. `role` is the option that names it."""
    texts = present(cells.frame[name], options)
    if texts.empty:
        return "it has no values"
    if role == "numeric":
        return Column(name)
    if role != "categorical" and name not in cells.nominal:
        filled = present(texts, options, numeric=True)
        numbers = to_numbers(filled, decimal)
        if len(filled) and not np.isnan(numbers).any():
            is_id = role != "keep" and _is_id(cells, name, numbers)
            return "it looks like an id" if is_id else Column(name)
        warning = _check_mixture(cells, filled, numbers, decimal)
        if role != "keep" and (reason := _why_not_categories(texts)):
            return "it mixes numbers with text" if warning else reason
        cells.warnings += warning
    categories = set(texts.unique())
    if {text.lower() for text in categories} <= {"true", "false"}:  # each program has its case
        categories = {text.lower() for text in categories}
    if alike := look_alikes(sorted(categories)):
        cells.warnings.append(f"Column '{name}' has categories that look alike: {quote(alike)}.")
    return Column(name, tuple(sorted(categories)))


def encode(
    cells: Cells,
    columns: Sequence[Column],
    decimal: str,
    options: FileOptions,
    lenient: Collection[str] = (),
) -> Table:
    """In the `lenient` columns, text in place of a number counts as missing."""
    values = np.full((len(cells.frame), len(columns)), np.nan)
    names = cells.find_all([column.name for column in columns])
    for at, column in enumerate(columns):
        texts = cells.frame[names[at]]
        if column.categories is None:
            texts = present(texts, options, numeric=True)
            coded = to_numbers(texts, decimal)
            if np.isnan(coded).any() and column.name not in lenient:
                raise cells.refuse(texts[np.isnan(coded)], f"{_NOT_A_NUMBER}.")
            if (bad := ~np.isfinite(coded)).any():
                coded = np.where(bad, np.nan, coded)
                cells.warnings.append(
                    f"In column '{column.name}', {quote(texts[bad].unique())} counts as missing."
                )
        else:
            coded = _to_codes(texts, column.categories, options)
        values[cells.frame.index.searchsorted(texts.index), at] = coded
    return Table(values + 0.0, tuple(columns))  # the sum turns −0 into 0


def _to_codes(texts: pd.Series, categories: Sequence[str], options: FileOptions) -> np.ndarray:
    members, distinct = texts.factorize()
    written = pd.Series(distinct)
    codes = pd.Index(categories).get_indexer(respell(written, categories))
    # A category of the training file stays one, even if it is spelled NA.
    otherwise = np.where(written.index.isin(present(written, options).index), UNSEEN, np.nan)
    return np.where(codes < 0, otherwise, codes)[members]


def _is_id(cells: Cells, name: str, numbers: np.ndarray) -> bool:
    count = len(numbers)
    if count < _FEW or not (np.isfinite(numbers) & (numbers == np.floor(numbers))).all():
        return False
    distinct = len(pd.unique(numbers))
    is_running = distinct == count and numbers.max() < numbers.min() + 1.1 * count - 1
    if is_running or (_ID_NAME.search(name) and distinct > 0.9 * count):
        return True
    if (numbers[1:] > numbers[:-1]).all():
        cells.warnings.append(
            f"Column '{name}' rises with every row. If it is an id, name it in the option 'drop'."
        )
    elif numbers.min() >= _SERIAL_DATES[0] and numbers.max() <= _SERIAL_DATES[1]:
        cells.warnings.append(
            f"Column '{name}' may hold a spreadsheet's dates. If so, name it in the option 'drop'."
        )
    return False


def _why_not_categories(texts: pd.Series) -> str | None:
    counts = texts.value_counts()
    if counts[counts.index.str.fullmatch(DATE)].sum() >= 0.9 * len(texts):
        return "it holds dates or times"
    distinct = len(counts)
    if distinct >= max(_FEW, 0.9 * len(texts)) or distinct > max(5 * _FEW, len(texts) / 2):
        is_prose = texts.str.count(" ").mean() >= 2
        return "it looks like free text" if is_prose else "it looks like an id: few values repeat"
    return None


def _check_mixture(cells: Cells, texts: pd.Series, numbers: np.ndarray, decimal: str) -> list[str]:
    """A few words among many numbers are a fault; among 2, 3, 4, '5 or more' is a category."""
    words = texts[np.isnan(numbers)]
    if words.empty:
        return []
    is_number = ~np.isnan(numbers) | ~np.isnan(to_numbers(texts, "," if decimal == "." else "."))
    if is_number.mean() > 0.8 and texts[is_number].nunique() > _FEW:
        raise cells.refuse(
            words, f"{_NOT_A_NUMBER}, or name the column in 'numeric', 'categorical' or 'drop'."
        )
    warning = (
        f"Column '{texts.name}' mixes numbers with text ({quote(words.unique(), 3)}), and is "
        "read as categories. To read the text as missing, name it in the option 'numeric'."
    )
    return [warning] if is_number.mean() >= 0.5 else []
