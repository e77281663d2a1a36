"""Guess whether a column holds numbers, categories, dates or text, or is no feature at all."""

import re
from collections.abc import Collection

import numpy as np

from rrlearn.data.table import Column
from rrlearn.data.user.cells import UNREADABLE, Cells
from rrlearn.data.user.dates import date_columns
from rrlearn.data.user.numeric import NOT_A_NUMBER, OTHER_MARK, Numbers, read_numbers, to_number
from rrlearn.data.user.reading import Reading
from rrlearn.data.user.row_numbers import are_row_numbers
from rrlearn.data.user.spelling import TRUTH_VALUES, is_missing, look_alikes, quote

_ID_NAME = re.compile(
    r"(?i:"  # in any case:
    r"(^|[\W_])(id|index|key|no|nr)\.?$"  # "key", "customer_id", "Order no."
    r"|^id[\W_]"  # "id_customer"
    r"|^unnamed"  # "Unnamed: 0", as pandas calls a saved index
    r")"
    r"|[a-z]I[dD]$"  # in camel case: "customerId", but not "paid"
)
_FEW_VALUES = 10  # fewer values than this show no pattern
_MANY_CATEGORIES = 50  # more are read as text, if they have several words
_NEARLY_ALL = 0.9  # as a share of a column's values
_MAX_COUNTER_SPAN = 1.1  # a row counter spans less than this many integers for each row
_MIN_SPACES_IN_TEXT = 1  # on average, in a value
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{3}")  # Thai to Chinese

# Spreadsheets store a date as a count of days.
_FIRST_SERIAL_DATE = 36_526  # 2000-01-01
_LAST_SERIAL_DATE = 51_136  # 2040-01-01

# The share of numbers at which a column that also holds words is refused, or gets a warning.
_NUMBER_SHARE_TO_REFUSE = 0.8
_NUMBER_SHARE_TO_WARN = 0.5


def guess_column(cells: Cells, name: str, role: str | None, reading: Reading) -> list[Column] | str:
    """Guess a column's type from its values.

    Parameters
    ----------
    cells
        The training rows. Doubts about the guess are appended to their warnings.
    role
        The option that names the column, if any. "numeric", "categorical" and "text" set the type,
        and "keep" takes a column as plain numbers or categories, whatever it looks like.

    Returns
    -------
    list of Column, or str
        The features that are made of it, or the reason to leave it out.

    Raises
    ------
    InputError
        If the column holds a few words among many numbers.
    """
    values = cells.columns[name]
    if values is None:
        return f"it {UNREADABLE}"
    if role == "text":
        return [Column(name, (), is_text=True)]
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
            if are_row_numbers(name, list(cells.columns), present):
                return "it looks like row numbers"
            _warn_of_possible_id_or_dates(cells, name, present)
        return [Column(name)]

    texts, of_row = values.distinct
    sizes = zip(texts, np.bincount(of_row).tolist(), strict=True)
    counts = {text: count for text, count in sizes if not is_missing(text, reading)}
    if not counts:
        return "it has no values"
    if role == "numeric":
        return [Column(name)]
    if not is_categorical:
        mixture_warning = _check_mixture(cells, name, numbers, reading)
        if mixture_warning:
            if may_leave_out and _seldom_repeats(counts):
                return "it mixes numbers with text"
            cells.warnings.append(mixture_warning)
        elif may_leave_out and (other := _other_than_categorical(cells, name, counts)):
            return other
    column = categorical_column(name, counts)
    if alike := look_alikes(column.categories or ()):
        cells.warnings.append(f"Column '{name}' has categories that look alike: {quote(alike)}.")
    return [column]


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


def _other_than_categorical(
    cells: Cells, name: str, counts: dict[str, int]
) -> list[Column] | str | None:
    """What `guess_column` makes of a column of words, or None if they are categories."""
    if dates := date_columns(cells, name, counts):
        return dates
    has_many_values = len(counts) > _MANY_CATEGORIES or _hardly_repeats(counts)
    if has_many_values and _has_several_words(counts):
        return [Column(name, (), is_text=True)]
    return "it looks like an id: few values repeat" if _hardly_repeats(counts) else None


def _hardly_repeats(counts: dict[str, int]) -> bool:
    return len(counts) >= _FEW_VALUES and len(counts) >= _NEARLY_ALL * sum(counts.values())


def _seldom_repeats(counts: dict[str, int]) -> bool:
    has_few_rows_each = len(counts) > max(_MANY_CATEGORIES, sum(counts.values()) / 2)
    return has_few_rows_each or _hardly_repeats(counts)


def _has_several_words(texts: Collection[str]) -> bool:
    breaks = sum(text.count(" ") + len(_UNSPACED_SCRIPT.findall(text)) for text in texts)
    return breaks >= _MIN_SPACES_IN_TEXT * len(texts)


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
