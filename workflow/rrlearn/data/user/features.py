"""From cells to the matrix that learners read. Training and all predictions take this one way."""

from collections.abc import Sequence

import numpy as np

from rrlearn.data.table import UNSEEN, Column, Table
from rrlearn.data.user.cells import Cells
from rrlearn.data.user.decimal_mark import follow_decimal
from rrlearn.data.user.numeric import NOT_A_NUMBER, read_numbers
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.spelling import TRUTH_VALUES, is_missing, likeness, match, meaning, quote

MAX_EXAMPLES = 3  # in a warning


def encode_new_rows(
    cells: Cells, columns: Sequence[Column], trained: Reading, options: FileOptions
) -> Table:
    """As `encode_features`, for rows that were not trained on. `options` overrule training's."""
    names = cells.find_columns([column.name for column in columns])
    numeric = [name for name, each in zip(names, columns, strict=True) if each.categories is None]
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
    names = cells.find_columns([column.name for column in columns])
    lenient = set(reading.lenient)
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if column.categories is None:
            matrix[:, index] = _encode_numbers(cells, name, reading, column.name in lenient)
        else:
            matrix[:, index] = _encode_categories(cells, name, column.categories, reading)
    matrix += 0.0  # which turns −0 into 0
    return Table(matrix, tuple(columns))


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
    cells.warnings.append(f"In column '{name}', {examples} counts as missing{_rows(is_unusable)}.")
    return np.where(is_unusable, np.nan, numbers)


def _encode_categories(
    cells: Cells, name: str, categories: Sequence[str], reading: Reading
) -> np.ndarray:
    """Each cell's position in `categories`, or else NaN if it is missing and UNSEEN if not."""
    texts, of_row = cells.values(name).distinct
    codes: dict[str, float] = {category: code for code, category in enumerate(categories)}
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
            f"Column '{name}' has categories that training did not see{_rows(encoded == UNSEEN)}: "
            f"{quote(unseen, MAX_EXAMPLES)}."
        )
    return encoded


def _rows(is_affected: np.ndarray) -> str:
    share = 100 * is_affected.mean()
    return f", in {is_affected.sum():,} of {len(is_affected):,} rows ({share:.3g} %)"
