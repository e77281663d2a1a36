"""Read numbers as people write them: with decimal commas, thousands marks or currency signs."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rrlearn.data.user.reading import Reading
from rrlearn.data.user.spelling import (
    MISSING_NUMBER_SPELLINGS,
    MISSING_SPELLINGS,
    missing_numbers,
)
from rrlearn.data.user.values import TEXT, Values

NOT_A_NUMBER = "is not a number. Correct it, or set the option 'missing' or 'decimal'"
OTHER_MARK = {".": ",", ",": "."}

_GROUPING = " '’\u2009\u202f"  # thousands marks, beside the one that is not the decimal mark
_INFINITY = "[+-]?(?i:inf|infinity)"
_DURATION = re.compile(r"-?\d{1,5} days?,? \+?\d\d?:\d\d:\d\d(\.\d+)?")  # as pandas writes one
# Each pattern with its replacement, applied in this order.
_DECORATIONS = (
    (re.compile(" ?[$€£¥] ?"), ""),  # $5 is 5
    (re.compile(r"^\((.*)\)$"), r"-\1"),  # (5) is -5
    (re.compile("^(.+)-$"), r"-\1"),  # 5- is -5
    (re.compile(" ?%$"), "e-2"),  # 5% is 5e-2
)
_ANY_DECORATION = re.compile(r"[$€£¥%)]|-$")
_TRIAL_CELLS = 20  # the cells that are parsed before a whole column is
_NULL = pa.scalar(None, TEXT)


class Numbers(NamedTuple):
    """A column, as far as it holds numbers."""

    values: np.ndarray  # NaN where a cell is missing or a word
    is_word: np.ndarray


def unsigned_number(decimal: str) -> str:
    """A regular expression for the numbers that have this decimal mark, or need none."""
    thousands = f"[{OTHER_MARK[decimal]}{_GROUPING}]"
    grouped_digits = rf"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+"  # 1,234,567
    with_whole_part = rf"(?:[0-9]+|{grouped_digits})(?:[{decimal}][0-9]*)?"  # 12 or 12. or 12.5
    without_whole_part = rf"[{decimal}][0-9]+"  # .5
    exponent = "[eE][+-]?[0-9]+"
    return rf"(?:{with_whole_part}|{without_whole_part})(?:{exponent})?"


_NUMBER = {mark: re.compile(f"[+-]?{unsigned_number(mark)}|{_INFINITY}") for mark in OTHER_MARK}
_TO_PLAIN = {
    mark: str.maketrans(mark, ".", other + _GROUPING) for mark, other in OTHER_MARK.items()
}


def to_number(text: str, decimal: str) -> float:
    """Parse a cell with the decimal mark "." or ",". One that is not a number gives NaN."""
    if not text.isascii():  # full-width digits and the like
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if _ANY_DECORATION.search(text):
        for pattern, replacement in _DECORATIONS:
            text = pattern.sub(replacement, text)
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_TO_PLAIN[decimal]))
    if _DURATION.fullmatch(text):
        return pd.Timedelta(text).total_seconds()
    return np.nan


def read_numbers(values: Values, reading: Reading) -> Numbers:
    """Read a column as numbers, with durations in seconds."""
    if values.holds_text:
        is_missing = pc.is_in(values.array, _missing_among_numbers(reading.missing))
        numbers = _parse(values, is_missing, reading.decimal or ".")
        is_word = np.isnan(numbers) & ~np.asarray(is_missing)
    else:
        numbers = _stored_numbers(values.array, reading)
        is_word = np.zeros(len(numbers), bool)
    for code in missing_numbers(reading.missing):
        numbers = np.where(numbers == float(code), np.nan, numbers)
    return Numbers(numbers, is_word)


@cache
def _missing_among_numbers(given: tuple[str, ...]) -> pa.Array:
    return pa.array(["", *(given or MISSING_SPELLINGS + MISSING_NUMBER_SPELLINGS)], TEXT)


def _stored_numbers(array: pa.Array, reading: Reading) -> np.ndarray:
    if pa.types.is_duration(array.type):
        if reading.durations_in_seconds:
            return array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        array = array.cast(pa.int64())
    return array.to_numpy(zero_copy_only=False).astype(float, copy=False)


def _parse(values: Values, is_missing: pa.Array, decimal: str) -> np.ndarray:
    texts = pc.if_else(is_missing, _NULL, values.array) if is_missing.true_count else values.array
    numbers = _parse_texts(texts, decimal)
    if decimal == "." or values.is_stored_number is None:
        return numbers
    return np.where(values.is_stored_number, _parse_texts(texts, "."), numbers)


def _parse_texts(texts: pa.Array, decimal: str) -> np.ndarray:
    """`to_number` for each cell, and NaN for a null."""
    # Plain numbers, the usual case, need no look at each cell.
    if decimal == "." or not pc.match_substring(texts, ".").true_count:
        plain = texts if decimal == "." else pc.replace_substring(texts, ",", ".")
        with suppress(pa.ArrowInvalid):
            plain[:_TRIAL_CELLS].cast(pa.float64())  # failing on a whole column of words is slow
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    encoded = texts.dictionary_encode(null_encoding="encode")
    distinct = [to_number(text or "", decimal) for text in encoded.dictionary.to_pylist()]
    return np.array(distinct)[encoded.indices.to_numpy()]
