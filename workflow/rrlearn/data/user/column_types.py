"""Guess whether a column is numeric, categorical, or no feature at all."""

import re
from collections.abc import Collection

import numpy as np

from rrlearn.data.table import Column
from rrlearn.data.user.cells import UNREADABLE, Cells
from rrlearn.data.user.numeric import NOT_A_NUMBER, OTHER_MARK, Numbers, read_numbers, to_number
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.spelling import TRUTH_VALUES, is_missing, look_alikes, quote
from rrlearn.data.user.times import DATE_OR_TIME

_ID_NAME = re.compile(
    r"(?i:"  # in any case:
    r"(^|[\W_])(id|index|key|no|nr)\.?$"  # "key", "customer_id", "Order no."
    r"|^id[\W_]"  # "id_customer"
    r"|^unnamed"  # "Unnamed: 0", as pandas calls a saved index
    r")"
    r"|[a-z]I[dD]$"  # in camel case: "customerId", but not "paid"
)
_DATE_OR_TIME = re.compile(DATE_OR_TIME)
_FEW_VALUES = 10  # fewer values than this show no pattern
_MANY_CATEGORIES = 50  # more are too many, if they have under two rows each on average
_NEARLY_ALL = 0.9  # as a share of a column's values
_MAX_COUNTER_SPAN = 1.1  # a row counter spans less than this many integers for each row
_MIN_SPACES_IN_FREE_TEXT = 2  # on average, in a cell

# Spreadsheets store a date as a count of days.
_FIRST_SERIAL_DATE = 36_526  # 2000-01-01
_LAST_SERIAL_DATE = 51_136  # 2040-01-01

# The share of numbers at which a column that also holds words is refused, or gets a warning.
_NUMBER_SHARE_TO_REFUSE = 0.8
_NUMBER_SHARE_TO_WARN = 0.5


def guess_column(cells: Cells, name: str, role: str | None, reading: Reading) -> Column | str:
    """Guess a column's type from its values.

    Parameters
    ----------
    cells
        The training rows. Doubts about the guess are appended to their warnings.
    role
        The option that names the column, if any. "numeric" and "categorical" set the type, and
        "keep" keeps a column that looks like an id, dates or free text.

    Returns
    -------
    Column or str
        The typed column, or the reason to leave it out.

    Raises
    ------
    InputError
        If the column holds a few words among many numbers.
    """
    values = cells.columns[name]
    if values is None:
        return f"it {UNREADABLE}"
    may_leave_out = role != "keep"
    is_categorical = role == "categorical" or (
        name in cells.declared_categorical and role != "numeric"
    )
    numbers = read_numbers(values, reading)
    present = numbers.values[~np.isnan(numbers.values)]
    if len(present) and not numbers.is_word.any() and not is_categorical:
        if may_leave_out and role != "numeric" and _are_many_integers(present):
            if _looks_like_id(name, present):
                return "it looks like an id"
            _warn_of_possible_id_or_dates(cells, name, present)
        return Column(name)

    texts, of_row = values.distinct
    sizes = zip(texts, np.bincount(of_row).tolist(), strict=True)
    counts = {text: count for text, count in sizes if not is_missing(text, reading)}
    if not counts:
        return "it has no values"
    if role == "numeric":
        return Column(name)
    if not is_categorical:
        mixture_warning = _check_mixture(cells, name, numbers, reading)
        if may_leave_out and (reason := _why_not_categorical(counts)):
            return "it mixes numbers with text" if mixture_warning else reason
        if mixture_warning:
            cells.warnings.append(mixture_warning)
    column = categorical_column(name, counts)
    if alike := look_alikes(column.categories or ()):
        cells.warnings.append(f"Column '{name}' has categories that look alike: {quote(alike)}.")
    return column


def categorical_column(name: str, texts: Collection[str]) -> Column:
    """The column with these categories."""
    lowercase = {text.lower() for text in texts}
    return Column(name, tuple(sorted(lowercase if lowercase <= TRUTH_VALUES.keys() else texts)))


def _are_many_integers(numbers: np.ndarray) -> bool:
    if len(numbers) < _FEW_VALUES:
        return False
    is_integer = np.isfinite(numbers) & (numbers == np.floor(numbers))
    return bool(is_integer.all())


def _looks_like_id(name: str, integers: np.ndarray) -> bool:
    """An id counts the rows with few skips, or has an id's name and few repeated values."""
    n_values = len(integers)
    n_distinct = 1 + int(np.count_nonzero(np.diff(np.sort(integers))))
    counter_end = integers.min() + _MAX_COUNTER_SPAN * n_values - 1
    if n_distinct == n_values and integers.max() < counter_end:
        return True
    has_id_name = _ID_NAME.search(name) is not None
    return has_id_name and n_distinct > _NEARLY_ALL * n_values


def _warn_of_possible_id_or_dates(cells: Cells, name: str, integers: np.ndarray) -> None:
    is_increasing = (integers[1:] > integers[:-1]).all()
    if is_increasing:
        cells.warnings.append(
            f"Column '{name}' rises with every row. If it is an id, name it in the option 'drop'."
        )
    elif integers.min() >= _FIRST_SERIAL_DATE and integers.max() <= _LAST_SERIAL_DATE:
        cells.warnings.append(
            f"Column '{name}' may hold a spreadsheet's dates. If so, name it in the option 'drop'."
        )


def _why_not_categorical(counts: dict[str, int]) -> str | None:
    """The reason to leave out a column of text, or None if it can serve as categories."""
    n_values = sum(counts.values())
    n_dates = sum(count for text, count in counts.items() if _DATE_OR_TIME.fullmatch(text))
    if n_dates >= _NEARLY_ALL * n_values:
        return "it holds dates or times"

    n_distinct = len(counts)
    hardly_repeats = n_distinct >= _FEW_VALUES and n_distinct >= _NEARLY_ALL * n_values
    has_too_many_categories = n_distinct > _MANY_CATEGORIES and n_distinct > n_values / 2
    if not (hardly_repeats or has_too_many_categories):
        return None
    n_spaces = sum(text.count(" ") * count for text, count in counts.items())
    if n_spaces >= _MIN_SPACES_IN_FREE_TEXT * n_values:
        return "it looks like free text"
    return "it looks like an id: few values repeat"


def _check_mixture(cells: Cells, name: str, numbers: Numbers, reading: Reading) -> str | None:
    """Refuse a column that mixes numbers with words, or return the warning that it needs, if any.

    A few words among many distinct numbers are a mistake. Among 2, 3 and 4, however, "5 or more"
    is a category.
    """
    texts, of_row = cells.values(name).distinct
    other_mark = OTHER_MARK[reading.decimal or "."]
    fits_other_mark = ~np.isnan([to_number(text, other_mark) for text in texts])
    is_number = ~np.isnan(numbers.values) | (numbers.is_word & fits_other_mark[of_row])
    if not is_number.any():
        return None

    words = cells.texts(name)[numbers.is_word]
    number_share = is_number.sum() / (is_number | numbers.is_word).sum()
    if number_share > _NUMBER_SHARE_TO_REFUSE and len(set(of_row[is_number])) > _FEW_VALUES:
        raise cells.error_at(
            words, f"{NOT_A_NUMBER}, or name the column in 'numeric', 'categorical' or 'drop'."
        )
    if number_share < _NUMBER_SHARE_TO_WARN:
        return None
    return (
        f"Column '{name}' mixes numbers with text ({quote(words.unique(), limit=3)}), and is "
        "read as categories. To read the text as missing, name it in the option 'numeric'."
    )
