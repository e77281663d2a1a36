"""Read numbers as people write them: with decimal commas, thousands marks or units."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rrlearn.data.reader.cells import TEXT, Cells, Values
from rrlearn.data.reader.options import FileOptions, Mark, Reading
from rrlearn.data.reader.spelling import NO_NUMBER, missing_numbers
from rrlearn.support.messages import fix

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

_GROUPING = " '’\u2009\u202f"  # thousands marks, beside the one that is not the decimal mark
_INFINITY = "[+-]?(?i:inf|infinity)"
_DURATION = re.compile(r"-?\d{1,5} days?,? \+?\d\d?:\d\d:\d\d(\.\d+)?")  # as pandas writes one
_NO_CENTS = re.compile(r"(?<=\d)[.,][-–—]+$")  # 5.- is 5, and not −5
_NEGATIVE = re.compile(r"\((.*)\)|(.+)-")  # (5) and 5-, as accountants write −5
_CURRENCIES = (
    *("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "NZD", "INR", "BRL", "MXN", "ZAR"),
    *("SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON", "RUB", "TRY", "KRW", "SGD", "HKD", "AED"),
    *("THB", "IDR", "MYR", "PHP", "VND", "TWD", "ILS", "SAR", "EGP", "NGN", "KES", "UAH", "ARS"),
    *("kr", "zł", "Kč", "Ft", "Fr", "Rs", "Rp", "RM", "lei", "руб", "円", "元"),
)
_PERCENT = r"%(?=\)?$)"
_CURRENCY_SIGN = "[A-Z]{0,2}[$¢-¥฿\u20a0-\u20c0]"  # any of Unicode's, also as in "R$"
_CURRENCY_NAME = rf"(?<![^\W\d])(?:{'|'.join(_CURRENCIES)})(?![^\W\d])\.?"
_SIGN = re.compile(f" ?({_PERCENT}|{_CURRENCY_SIGN}|{_CURRENCY_NAME}) ?")
_TRIAL_CELLS = 20  # the cells that are parsed before a whole column is
_SIGNED_CELLS = 50  # the numbers whose signs are noted
_NULL = pa.scalar(None, TEXT)

_AROUND = r"[^\d\pL.,]*(?:\pL{1,3}\.?)?[^\d\pL.,]*"  # a number's signs and currency, as "-Fr. "
_TICKS = re.compile(r"[1-9](,[1-9])+")
_MIN_TICK_SETS = 6  # fewer numbers may well all have rising digits
_TWO_READINGS = "may have a decimal mark or a thousands mark"


class Numbers(NamedTuple):
    """A column, as far as it holds numbers."""

    values: np.ndarray  # NaN where a cell is missing or a word
    is_word: np.ndarray
    signs: tuple[str, ...] = ()  # the currencies and the percent sign, if most have one


def unsigned_number(decimal: Mark) -> str:
    """Write a regular expression for the numbers that have this decimal mark, or need none."""
    thousands = f"[{OTHER_MARK[decimal]}{_GROUPING}]"
    lakhs = "(?:[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})|" if decimal == "." else ""  # 12,34,567
    grouped_digits = rf"{lakhs}[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+"  # 1,234,567
    with_whole_part = rf"(?:[0-9]+|{grouped_digits})(?:[{decimal}][0-9]*)?"  # 12 or 12. or 12.5
    without_whole_part = rf"[{decimal}][0-9]+"  # .5
    exponent = "[eE][+-]?[0-9]+"
    return rf"(?:{with_whole_part}|{without_whole_part})(?:{exponent})?"


_NUMBER = {mark: re.compile(f"[+-]?{unsigned_number(mark)}|{_INFINITY}") for mark in OTHER_MARK}
_TO_PLAIN = {
    mark: str.maketrans(mark, ".", other + _GROUPING) for mark, other in OTHER_MARK.items()
}


def to_number(text: str, decimal: Mark) -> float:
    """Parse a cell with the decimal mark "." or ",". One that is not a number gives NaN."""
    if not text.isascii():  # full-width digits and the like
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if sign := _SIGN.search(text):
        text = text[: sign.start()] + "e-2" * (sign[1] == "%") + text[sign.end() :]
        if text in ("-", "–"):  # an accountant's 0
            return 0.0
    text = _NO_CENTS.sub("", text)
    if negative := _NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_TO_PLAIN[decimal]))
    if _DURATION.fullmatch(text):
        return pd.Timedelta(text).total_seconds()
    return np.nan


def read_numbers(cells: Cells, name: str, reading: Reading) -> Numbers:
    """Read a column as numbers, with durations in seconds."""
    values = cells.values(name)
    signs: list[str] = []
    if values.holds_text:
        is_missing = pc.is_in(values.array, _missing_among_numbers(reading.missing))
        numbers = _parse(values, is_missing, cells.marks.get(name, "."))
        is_word = np.isnan(numbers) & ~np.asarray(is_missing)
        examples = values.array.take(np.flatnonzero(~np.isnan(numbers))[:_SIGNED_CELLS])
        marked = (text for text in examples.to_pylist() if text.strip("0123456789.,-"))
        found = [sign[1] for text in marked if (sign := _SIGN.search(text))]
        signs = sorted(set(found)) if 2 * len(found) > len(examples) else []
    else:
        numbers = _stored_numbers(values.array, reading)
        is_word = np.zeros(len(numbers), bool)
    for code in missing_numbers(reading.missing):
        numbers = np.where(numbers == float(code), np.nan, numbers)
    return Numbers(numbers, is_word, tuple(signs))


def holds_durations(values: Values, numbers: np.ndarray) -> bool:
    """Tell whether the first cell that `read_numbers` made a number of is a duration."""
    if not values.holds_text:
        return pa.types.is_duration(values.array.type) and not np.isnan(numbers).all()
    first = values.take(np.flatnonzero(~np.isnan(numbers))[:1]).texts.to_pylist()
    return any(map(_DURATION.fullmatch, first))


@cache
def _missing_among_numbers(given: tuple[str, ...]) -> pa.Array:
    return pa.array(["", *(given or NO_NUMBER)], TEXT)


def _stored_numbers(array: pa.Array, reading: Reading) -> np.ndarray:
    if pa.types.is_duration(array.type):
        if reading.durations_in_seconds:
            return array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        array = array.cast(pa.int64())
    return array.to_numpy(zero_copy_only=False).astype(float, copy=False)


def _parse(values: Values, is_missing: pa.Array, decimal: Mark) -> np.ndarray:
    texts = pc.if_else(is_missing, _NULL, values.array) if is_missing.true_count else values.array
    numbers = _parse_texts(texts, decimal)
    if decimal == "." or values.is_stored_number is None:
        return numbers
    return np.where(values.is_stored_number, _parse_texts(texts, "."), numbers)


def _parse_texts(texts: pa.Array, decimal: Mark) -> np.ndarray:
    """Apply `to_number` to each cell. A null becomes NaN."""
    # Plain numbers, the usual case, need no look at each cell.
    if decimal == "." or not pc.match_substring(texts, ".").true_count:
        plain = texts if decimal == "." else pc.replace_substring(texts, ",", ".")
        with suppress(pa.ArrowInvalid):
            plain[:_TRIAL_CELLS].cast(pa.float64())  # failing on a whole column of words is slow
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    encoded = texts.dictionary_encode(null_encoding="encode")
    distinct = [to_number(text or "", decimal) for text in encoded.dictionary.to_pylist()]
    return np.array(distinct)[encoded.indices.to_numpy()]


class _Evidence(NamedTuple):
    proven: Mark | None = None  # the mark that more of the numbers fit
    doubtful: pd.Series | None = None  # the first cell that can be read in two ways


def choose_marks(
    cells: Cells,
    trained: dict[str, Mark | None],
    options: FileOptions,
    separator: str | None = None,
) -> dict[str, Mark]:
    """Choose some columns' decimal marks, given their marks and the `separator` in training.

    A column's own numbers decide. Only if they all can be read in two ways do the others count.
    """
    names = [name for name in trained if (values := cells.columns[name]) and values.holds_text]
    has_commas = any(pc.match_substring(cells.values(name).array, ",").true_count for name in names)
    may_have_commas = has_commas or cells.layout.separator == ";" or "," in trained.values()
    if options.decimal or not may_have_commas:
        return dict.fromkeys(trained, options.decimal or ".")

    evidence = dict.fromkeys(trained, _Evidence()) | {name: _weigh(cells, name) for name in names}
    proofs = {found.proven for name, found in evidence.items() if found.proven != trained[name]} - {
        None
    }
    elsewhere = proofs.pop() if len(proofs) == 1 else None
    marks = {}
    for name, (proven, doubtful) in evidence.items():
        known = trained[name]
        if doubtful is None:
            marks[name] = proven or known or elsewhere or "."
        elif known:
            marks[name] = _follow(cells, doubtful, proven or elsewhere, known, separator)
        else:
            marks[name] = proven or _guess(cells, doubtful, elsewhere)
    return marks


def are_ticks(texts: Collection[str]) -> bool:
    """Tell whether a column lists a form's ticked options, as in "1,3", whose digits rise."""
    listed = [text for text in texts if "," in text]
    rise = (
        _TICKS.fullmatch(text) and text[::2] == "".join(sorted({*text[::2]})) for text in listed
    )
    return len(listed) >= _MIN_TICK_SETS and all(rise) and len({text[-1] for text in listed}) > 2


def _advice() -> str:
    return fix("set the option 'decimal' to '.' or ','", otherwise="convert the column to numbers")


def _guess(cells: Cells, doubtful: pd.Series, elsewhere: Mark | None) -> Mark:
    separator = cells.layout.separator
    favours_points = separator in (",", None)  # decimal commas seldom come with these
    if "." in doubtful.iloc[0] and separator != ";" and elsewhere != ",":
        return "."
    if elsewhere == "." or (elsewhere and not favours_points):
        return elsewhere
    if elsewhere or not favours_points:
        raise cells.error_at(doubtful, f"{_TWO_READINGS}. {_advice().capitalize()}.")
    # No cell is quoted, since the column may yet be left out.
    cells.warnings.append(
        f"In column '{doubtful.name}', a comma is read as a thousands mark. If it is a decimal "
        f"mark, {_advice()}."
    )
    return "."


def _follow(
    cells: Cells, doubtful: pd.Series, proven: Mark | None, trained: Mark, separator: str | None
) -> Mark:
    """Settle the doubtful marks, so that no number reads one way alone and another in company."""
    written: Mark = "," if "," in doubtful.iloc[0] else "."
    alone = None
    if cells.layout.separator == separator:
        alone = trained
    elif written == trained or (written == "." and cells.layout.separator == ","):
        alone = written
    mark = alone or proven
    if mark is None or proven not in (None, mark):
        problem = f"{_TWO_READINGS}, and the decimal mark in training was '{trained}'"
        raise cells.error_at(doubtful, f"{problem}. {_advice().capitalize()}.")
    return mark


def _weigh(cells: Cells, name: str) -> _Evidence:
    values = cells.values(name)
    texts = values.array
    if values.is_stored_number is not None:
        texts = pc.if_else(values.is_stored_number, "", texts)

    def match(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(texts, pattern), bool)

    has_mark = match(r"\d[.,]\d")
    point, comma = (
        match(f"^{_AROUND}{unsigned_number(mark)}(?:[.,]-)?{_AROUND}$") for mark in OTHER_MARK
    )
    is_mostly_words = 2 * (point | comma).sum() < match(r"\d").sum()
    if is_mostly_words or (point.sum() < comma.sum() and are_ticks(values.distinct.texts)):
        return _Evidence()
    proven: Mark | None = None
    if point.sum() != comma.sum():
        proven = "." if point.sum() > comma.sum() else ","
    elif cells.layout.separator == "," and match(r",\d\d0$").any() and match(r"^[1-9]\d*$").any():
        proven = "."  # a program writes all decimals, or none that is a last 0: "950", "45,000"
    is_doubtful = has_mark & point & comma
    return _Evidence(proven, cells.texts(name)[is_doubtful][:1] if is_doubtful.any() else None)
