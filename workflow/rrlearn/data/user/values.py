"""How values are spelled: which texts mean a missing value, and which mean the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rrlearn.data.user.cells import MAX_QUOTED_LENGTH
from rrlearn.data.user.options import FileOptions

MISSING_SPELLINGS = (
    *("NA", "N/A", "n/a", "na", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "None", "?", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),  # Excel's errors
)
# These mean a missing value only among numbers. Among words, they may well be categories.
_MISSING_NUMBER_SPELLINGS = (
    *("-", "--", "---", "–", "—", ".", ".."),
    *("nan", "NAN", "Nan", "none", "NONE", "None", "nil", "NIL", "Nil"),
    *("missing", "MISSING", "Missing", "unknown", "UNKNOWN", "Unknown"),
)
# Arrow arrays, since pandas' own `isin` converts its list anew for each column.
_MISSING_IN_ANY_COLUMN = pa.array(["", *MISSING_SPELLINGS])
_MISSING_IN_NUMERIC_COLUMN = pa.array(["", *MISSING_SPELLINGS, *_MISSING_NUMBER_SPELLINGS])

_ZERO_FRACTION = r"\b[.,]0+$"  # the ".0" of "-999.0"
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?")  # no exponent, no thousands marks


def to_text(value: object, options: FileOptions) -> str:
    """Spell a typed cell as a text file would hold it."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text.replace(".", options.decimal or ".")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def drop_missing(texts: pd.Series, options: FileOptions, *, numeric: bool = False) -> pd.Series:
    """Return the cells that hold a value, with their index.

    Parameters
    ----------
    texts
        A column's cells. An empty one is always missing.
    options
        Its spellings in `missing`, if any, replace the usual ones.
    numeric
        Whether the usual spellings include those that are missing only among numbers, like "-".
    """
    if options.missing:
        # A column of fractions spells -999 as -999.0.
        spellings = [re.sub(_ZERO_FRACTION, "", text) for text in options.missing]
        shortened = texts.str.replace(_ZERO_FRACTION, "", regex=True)
        is_missing = shortened.isin(spellings) | (texts == "")
    else:
        usual_spellings = _MISSING_IN_NUMERIC_COLUMN if numeric else _MISSING_IN_ANY_COLUMN
        is_missing = np.asarray(pc.is_in(pa.array(texts.array), usual_spellings))
    return texts[~is_missing] if is_missing.any() else texts


def match_spelling(texts: pd.Series, known: Sequence[str]) -> pd.Series:
    """Respell texts as known values, such as 1.0 as 1 and TRUE as true, where only one fits."""
    new_texts = set(texts.unique()) - set(known)
    if not new_texts:
        return texts
    known_by_meaning = defaultdict(list)
    for text in known:
        known_by_meaning[_meaning(text)].append(text)
    replacements = {}
    for text in new_texts:
        matches = known_by_meaning[_meaning(text)]
        if len(matches) == 1:
            replacements[text] = matches[0]
    if not replacements:
        return texts
    return texts.map(replacements).fillna(texts).astype("str")


def look_alikes(texts: Iterable[str]) -> list[str]:
    """List the values that differ from another only in case, spacing or notation."""
    texts_by_meaning = defaultdict(list)
    for text in texts:
        folded = unicodedata.normalize("NFKC", text).casefold()
        without_spaces = "".join(folded.split())
        texts_by_meaning[_meaning(without_spaces.rstrip("."))].append(text)
    alike = []
    for group in texts_by_meaning.values():
        if len(group) > 1:
            alike += group
    return alike


def quote(texts: Iterable[str], limit: int = 10) -> str:
    """List texts for a message, as in "'a', 'b' and 3 more" with a `limit` of 2."""
    quoted = [repr(text[:MAX_QUOTED_LENGTH]) for text in texts]
    listed = ", ".join(quoted[:limit])
    if len(quoted) > limit:
        listed += f" and {len(quoted) - limit} more"
    return listed


def _meaning(text: str) -> Decimal | str:
    """A key that is equal for all spellings of one number, or of one truth value."""
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if text.lower() in ("true", "false"):
        return text.lower()
    return text
