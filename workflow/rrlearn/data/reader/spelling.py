"""How values are spelled: which texts mean a missing value, and which mean the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache

import numpy as np

from rrlearn.data.reader.cells import MAX_QUOTED_LENGTH
from rrlearn.data.reader.options import FileOptions

MISSING_SPELLINGS = (
    *("NA", "N/A", "n/a", "na", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "None", "?", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),  # Excel's errors
)
# These mean a missing value only among numbers. Among words, they may well be categories.
_AMONG_NUMBERS = (
    *("-", "--", "---", "–", "—", ".", ".."),
    *("nan", "NAN", "Nan", "none", "NONE", "None", "nil", "NIL", "Nil"),
    *("missing", "MISSING", "Missing", "unknown", "UNKNOWN", "Unknown"),
)
NO_NUMBER = frozenset(["", *MISSING_SPELLINGS, *_AMONG_NUMBERS])
TRUTH_VALUES = {"false": 0, "true": 1}  # in lower case, since each program has a case of its own

_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)?(e[+-][0-9]{1,3})?", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ALWAYS_MISSING = frozenset(["", *MISSING_SPELLINGS])


def is_missing(text: str, options: FileOptions) -> bool:
    """Tell whether a cell has no value. Any spellings in `options` replace the usual ones."""
    if not options.missing:
        return text in _ALWAYS_MISSING
    if not text or text in options.missing:
        return True
    return _number(text) in missing_numbers(options.missing)  # -999.0 is -999


@cache
def missing_numbers(spellings: tuple[str, ...]) -> list[Decimal]:
    """Find the numbers among a user's spellings of a missing value."""
    return [number for number in map(_number, spellings) if number is not None]


def meaning(text: str) -> Hashable:
    """Give a key that is equal for all ways to write one number, truth value or date."""
    if (number := _number(text)) is not None:
        return number
    if _ISO_DATE.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return TRUTH_VALUES.get(text.lower(), text)


def likeness(text: str) -> Hashable:
    """Give a key that also ignores case and spacing."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    without_spaces = "".join(folded.split())
    return meaning(without_spaces.rstrip("."))


def match(
    texts: Iterable[str], known: Sequence[str], key: Callable[[str], Hashable]
) -> dict[str, str]:
    """Match each unknown text to the known one with the same key, if only one has it."""
    new_texts = sorted(set(texts) - set(known))
    if not new_texts:
        return {}
    by_key = _with_a_key_of_their_own(tuple(known), key)
    return {text: by_key[key(text)] for text in new_texts if key(text) in by_key}


def match_spellings(texts: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Map each text that only spells a known one in another way to that one."""
    written = set(texts)
    return match(written, known, likeness) | match(written, known, meaning)


def look_alikes(texts: Iterable[str]) -> list[str]:
    """List the values that differ from another only in case, spacing or notation."""
    groups = _grouped(texts, likeness).values()
    return [text for group in groups if len(group) > 1 for text in group]


def quote(texts: Iterable[str], limit: int = 10) -> str:
    """List texts for a message, as in "'a', 'b' and 3 more" with a `limit` of 2."""
    texts = list(texts)
    listed = ", ".join(repr(text[:MAX_QUOTED_LENGTH]) for text in texts[:limit])
    if len(texts) > limit:
        listed += f" and {len(texts) - limit} more"
    return listed


def share_of_rows(is_affected: np.ndarray) -> str:
    """Write the end of a warning's sentence, as in ", in 2 of 8 rows (25 %)"."""
    share = 100 * is_affected.mean()
    return f", in {is_affected.sum():,} of {len(is_affected):,} rows ({share:.3g} %)"


def _number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _PLAIN_NUMBER.fullmatch(text) else None


@lru_cache  # a model matches each new row against the same thousands of categories
def _with_a_key_of_their_own(
    texts: tuple[str, ...], key: Callable[[str], Hashable]
) -> dict[Hashable, str]:
    return {normal: group[0] for normal, group in _grouped(texts, key).items() if len(group) == 1}


def _grouped(texts: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return groups
