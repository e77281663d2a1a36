"""Turn the text of typed columns into the matrix that learners read."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.numeric import NOT_A_NUMBER, to_numbers
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import drop_missing, match_spelling, quote


def encode_features(
    cells: Cells,
    columns: Sequence[Column],
    decimal: str,
    options: FileOptions,
    lenient_names: Collection[str] = (),
) -> Table:
    """Encode cells as numbers and category codes, with NaN for missing values.

    Parameters
    ----------
    cells
        The rows to encode. They get a warning for each column in which an infinite value or a
        word counts as missing.
    columns
        The columns to encode, which are found in `cells` by name.
    lenient_names
        The numeric columns in which text in place of a number counts as missing.

    Raises
    ------
    InputError
        If a column is absent, or another numeric column holds text.
    """
    values = np.full((len(cells.frame), len(columns)), np.nan)
    names_in_file = cells.find_columns([column.name for column in columns])
    for index, column in enumerate(columns):
        texts = cells.frame[names_in_file[index]]
        if column.categories is None:
            texts = drop_missing(texts, options, numeric=True)
            is_lenient = column.name in lenient_names
            encoded = _encode_numbers(cells, texts, column.name, decimal, is_lenient)
        else:
            encoded = _encode_categories(texts, column.categories, options)
        rows = cells.frame.index.searchsorted(texts.index)  # from line numbers to positions
        values[rows, index] = encoded
    return Table(values + 0.0, tuple(columns))  # the sum turns −0 into 0


def find_numeric_columns(cells: Cells, columns: Sequence[Column]) -> list[str]:
    """Return the names of the numeric `columns`, as the file spells them."""
    return [cells.find_column(column.name) for column in columns if column.categories is None]


def _encode_numbers(
    cells: Cells, texts: pd.Series, name: str, decimal: str, is_lenient: bool
) -> np.ndarray:
    numbers = to_numbers(texts, decimal)
    is_word = np.isnan(numbers)
    if is_word.any() and not is_lenient:
        raise cells.error_at(texts[is_word], f"{NOT_A_NUMBER}.")
    is_unusable = ~np.isfinite(numbers)
    if is_unusable.any():
        numbers = np.where(is_unusable, np.nan, numbers)
        examples = quote(texts[is_unusable].unique())
        cells.warnings.append(f"In column '{name}', {examples} counts as missing.")
    return numbers


def _encode_categories(
    texts: pd.Series, categories: Sequence[str], options: FileOptions
) -> np.ndarray:
    """Each cell's position in `categories`, or else NaN if it is missing and UNSEEN if not."""
    positions, uniques = texts.factorize()  # so that each distinct text is looked up only once
    distinct = pd.Series(uniques)
    codes = pd.Index(categories).get_indexer(match_spelling(distinct, categories))
    is_category = codes >= 0

    # A category of the training file stays one, even if it is spelled NA.
    has_value = distinct.index.isin(drop_missing(distinct, options).index)
    unseen_or_missing = np.where(has_value, UNSEEN, np.nan)
    return np.where(is_category, codes, unseen_or_missing)[positions]
