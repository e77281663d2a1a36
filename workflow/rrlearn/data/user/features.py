"""From cells to the matrix that learners read. Training and all predictions take this one way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.dates import read_dates
from rrlearn.data.user.decimal_mark import follow_decimal
from rrlearn.data.user.numeric import NOT_A_NUMBER, read_numbers
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.spelling import (
    TRUTH_VALUES,
    is_missing,
    likeness,
    match,
    meaning,
    quote,
    share_of_rows,
)

MAX_EXAMPLES = 3  # in a warning


def encode_new_rows(
    cells: Cells, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> Table:
    """As `encode_features`, for rows that were not trained on. `options` overrule training's."""
    names = _find_sources(cells, columns)
    numeric = [names[each.name] for each in columns if each.categories is None and not each.date]
    decimal = options.decimal or follow_decimal(cells, numeric, trained)
    missing = options.missing if "missing" in options.model_fields_set else trained.missing
    reading = trained.model_copy(update={"decimal": decimal, "missing": missing})
    return encode_features(cells, columns, reading)


def encode_features(cells: Cells, columns: Sequence[Column], reading: Reading) -> Table:
    """Encode cells as numbers and category codes, with NaN for missing values.

    Parameters
    ----------
    cells
        The rows to encode. They get a warning for each column with values that match nothing.
    columns
        The columns to encode, which are found in `cells` by name.

    Raises
    ------
    InputError
        If a column is absent, or a numeric one that is not lenient holds text.
    """
    matrix = np.empty((len(cells.lines), len(columns)))
    names = _find_sources(cells, columns)
    lenient = set(reading.lenient)
    dates: dict[str, dict[str, np.ndarray]] = {}
    encoded_columns = list(columns)
    for index, column in enumerate(columns):
        name = names[column.source]
        if column.date:
            if name not in dates:
                dates[name] = read_dates(cells, name, column.date.day_first, reading)
            matrix[:, index] = dates[name][column.date.part]
        elif column.is_text:
            encoded_columns[index], matrix[:, index] = _encode_text(cells, name, column, reading)
        elif column.categories is None:
            matrix[:, index] = _encode_numbers(cells, name, reading, column.name in lenient)
        else:
            matrix[:, index] = _encode_categories(cells, name, column, reading)
    matrix += 0.0  # which turns −0 into 0
    return Table(matrix, tuple(encoded_columns))


def source_names(columns: Sequence[Column]) -> list[str]:
    """The names of the user's columns that these features come from."""
    return list(dict.fromkeys(column.source for column in columns))


def _find_sources(cells: Cells, columns: Sequence[Column]) -> dict[str, str]:
    """The cells' spelling of each of the `source_names`."""
    names = source_names(columns)
    return dict(zip(names, cells.find_columns(names), strict=True))


def _encode_text(
    cells: Cells, name: str, column: Column, reading: Reading
) -> tuple[Column, np.ndarray]:
    """The column with any new texts after those that it lists, and each cell's place there."""
    texts, of_row = cells.values(name).distinct
    new = [text for text in texts if text not in column.codes and not is_missing(text, reading)]
    extended = replace(column, categories=(*column.codes, *sorted(new)))
    return extended, np.array([extended.codes.get(text, np.nan) for text in texts])[of_row]


def _encode_numbers(cells: Cells, name: str, reading: Reading, is_lenient: bool) -> np.ndarray:
    values = cells.values(name)
    numbers, is_word = read_numbers(values, reading)
    if is_word.any():
        texts, of_row = values.distinct
        truth = np.array([TRUTH_VALUES.get(text.lower(), np.nan) for text in texts])[of_row]
        numbers = np.where(is_word, truth, numbers)
        is_word &= np.isnan(truth)
    if is_word.any() and not is_lenient:
        raise cells.error_at(cells.texts(name)[is_word], f"{NOT_A_NUMBER}.")
    is_unusable = is_word | np.isinf(numbers)
    if not is_unusable.any():
        return numbers
    examples = quote(cells.texts(name)[is_unusable].unique())
    cells.warnings.append(
        f"In column '{name}', {examples} counts as missing{share_of_rows(is_unusable)}."
    )
    return np.where(is_unusable, np.nan, numbers)


def _encode_categories(cells: Cells, name: str, column: Column, reading: Reading) -> np.ndarray:
    """Each cell's place among the categories, or else NaN if it is missing and UNSEEN if not."""
    texts, of_row = cells.values(name).distinct
    categories = column.categories or ()
    codes = dict(column.codes)
    # A category of training stays one, even if it is spelled NA.
    codes |= {text: np.nan for text in texts if text not in codes and is_missing(text, reading)}
    same = match(set(texts) - codes.keys(), categories, meaning)
    alike = match(set(texts) - codes.keys() - same.keys(), categories, likeness)
    codes |= {text: codes[category] for text, category in (same | alike).items()}
    encoded = np.array([codes.get(text, UNSEEN) for text in texts], float)[of_row]

    if alike:
        written = quote(alike, MAX_EXAMPLES)
        read = quote(alike.values(), MAX_EXAMPLES)
        cells.warnings.append(f"In column '{name}', {written} is read as training's {read}.")
    if unseen := [text for text in texts if text not in codes]:
        cells.warnings.append(
            f"Column '{name}' has categories that training did not see"
            f"{share_of_rows(encoded == UNSEEN)}: {quote(unseen, MAX_EXAMPLES)}."
        )
    return encoded
