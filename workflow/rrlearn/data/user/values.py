"""What the text of a cell means: a number, a date, a known value, or nothing."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.options import FileOptions

MISSING = (
    *("NA", "N/A", "n/a", "na", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "None", "?", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# Among words, these may well be categories.
_MISSING_NUMBER = [
    case(word)
    for word in ("-", "--", "---", "–", "—", ".", "..", "nan", "none", "nil", "missing", "unknown")
    for case in (str.lower, str.upper, str.title)
]
_ABSENT = {False: pa.array(["", *MISSING]), True: pa.array(["", *MISSING, *_MISSING_NUMBER])}
_ZEROS = r"\b[.,]0+$"
_THOUSANDS = {".": "[, '’]", ",": "[. '’]"}
_NUMBER = {
    mark: rf"(?i)[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:e[+-]?[0-9]+)?"
    for mark, thousands in _THOUSANDS.items()
}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = r"\d\d?:\d\d.*"
DATE = (
    rf"(?i)(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-[01]\d|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|\d\d?/\d\d?/\d\d|\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})"
    rf"(?:[T ,]+{_CLOCK})?|\d\d?:\d\d:\d\d"
)


def spell(value: object, options: FileOptions) -> str:
    """A typed cell as a text file would hold it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", options.decimal or ".")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def present(texts: pd.Series, options: FileOptions, *, numeric: bool = False) -> pd.Series:
    """The cells that are not missing."""
    if options.missing:  # a column of fractions spells -999 as -999.0
        spellings = [re.sub(_ZEROS, "", text) for text in options.missing]
        absent = texts.str.replace(_ZEROS, "", regex=True).isin(spellings) | (texts == "")
    else:
        # pandas' own `isin` converts its list anew for each column.
        absent = np.asarray(pc.is_in(pa.array(texts.array), _ABSENT[numeric]))
    return texts[~absent] if absent.any() else texts


def to_numbers(texts: pd.Series, decimal: str) -> np.ndarray:
    """NaN where a cell is not a number."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # plain numbers, the usual case, need no rewriting
            _cast(texts.iloc[:20])  # failing on a whole column of words is slow
            return _cast(texts)
    codes, distinct = texts.factorize()
    plain = _undecorate(pd.Series(distinct))
    plain = plain.where(plain.str.fullmatch(_NUMBER[decimal] + "|[+-]?inf(?:inity)?"), "nan")
    plain = plain.str.replace(_THOUSANDS[decimal], "", regex=True).str.replace(decimal, ".")
    return _cast(plain)[codes]


def guess_decimal(
    cells: Cells, names: Sequence[str], options: FileOptions, fallback: str | None = None
) -> str:
    """The decimal mark that most numbers prove. 1,234 and 1.234 prove nothing."""
    if options.decimal or cells.separator is None or not names:
        return options.decimal or "."
    texts = pd.concat([cells.frame[name] for name in names], keys=names)
    doubtful = "[.,]" if cells.separator == ";" or fallback == "," else ","
    if not texts.str.contains(doubtful).any():
        return "."
    texts = texts[texts.str.contains("[.,]")]
    texts = texts.iloc[:: len(texts) // 100_000 + 1]
    plain = _undecorate(texts)
    point, comma = (plain.str.fullmatch(_NUMBER[mark]) for mark in ".,")
    if point.sum() != comma.sum():
        return "." if point.sum() > comma.sum() else ","
    unclear = texts[point & comma & texts.str.contains(doubtful)]
    if unclear.empty or fallback:
        return fallback or "."
    name = unclear.index[0][0]
    if cells.separator == ",":  # where commas are decimal marks, they seldom separate fields
        cells.warnings.append(
            f"In column '{name}', the comma in '{unclear.iloc[0]}' is read as a thousands mark. "
            "If it is a decimal mark, set the option 'decimal'."
        )
        return "."
    raise cells.refuse(
        unclear[name].rename(name),
        "may have a decimal mark or a thousands mark. Set the option 'decimal' to '.' or ','.",
    )


def to_ranks_in_time(cells: Cells, texts: pd.Series, decimal: str) -> np.ndarray:
    readings = [pd.Series(to_numbers(texts, decimal), texts.index)]
    if readings[0].isna().any():
        # A date that starts with two small numbers needs one order for the whole column.
        short = texts.str.match(r"\d\d?[-/.]\d")
        dates = texts.where(texts.str.fullmatch(DATE) & (short == short.iloc[0]))
        with warnings.catch_warnings(action="ignore"):  # pandas objects to `dayfirst` at times
            for day_first in (False, True) if short.iloc[0] else (False,):
                form = guess_datetime_format(texts.iloc[0], day_first) if short.iloc[0] else "mixed"
                readings.append(
                    pd.to_datetime(dates, format=form or "ISO8601", errors="coerce", utc=True)
                )
    fix = "Write the times as numbers, or as dates like 2024-01-31."
    ranks = [times.rank(method="dense") for times in readings if times.notna().all()]
    if not ranks:
        closest = max(readings, key=pd.Series.count)
        raise cells.refuse(texts[closest.isna()], f"cannot be read as a time. {fix}")
    if (differ := ranks[0] != ranks[-1]).any():
        raise cells.refuse(texts[differ], f"may start with the day or the month. {fix}")
    return ranks[0].to_numpy(np.int64) - 1


def respell(texts: pd.Series, known: Sequence[str]) -> pd.Series:
    """Match 1.0 with 1, and TRUE with true, where only one known value fits."""
    if not (new := set(texts.unique()) - set(known)):
        return texts
    by_meaning = defaultdict(list)
    for text in known:
        by_meaning[meaning(text)].append(text)
    matches = {text: fits[0] for text in new if len(fits := by_meaning[meaning(text)]) == 1}
    return texts.map(matches).fillna(texts).astype("str") if matches else texts


def meaning(text: str) -> Decimal | str:
    if re.fullmatch(r"[+-]?[0-9]+([.,][0-9]+)?", text):
        return Decimal(text.replace(",", "."))
    return text.lower() if text.lower() in ("true", "false") else text


def look_alikes(texts: Iterable[str]) -> list[str]:
    """The values that differ from another only in case, spacing or notation."""
    groups = defaultdict(list)
    for text in texts:
        bare = "".join(unicodedata.normalize("NFKC", text).casefold().split())
        groups[meaning(bare.rstrip("."))].append(text)
    return [text for group in groups.values() if len(group) > 1 for text in group]


def quote(texts: Iterable[str], most: int = 10) -> str:
    quoted = [repr(text[:60]) for text in texts]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" * (len(quoted) > most))


def _undecorate(texts: pd.Series) -> pd.Series:
    """Rewrite currencies, percentages and the ways to mark a negative number."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC").str.replace("−", "-")
    if not texts.str.contains(r"[$€£¥%)]|-$").any():
        return texts
    for pattern, plain in (
        (" ?[$€£¥] ?", ""),
        (r"^\((.*)\)$", r"-\1"),
        ("^(.+)-$", r"-\1"),
        (" ?%$", "e-2"),
    ):
        texts = texts.str.replace(pattern, plain, regex=True)
    return texts


def _cast(texts: pd.Series) -> np.ndarray:
    return np.asarray(pa.array(texts.array).cast(pa.float64()))
