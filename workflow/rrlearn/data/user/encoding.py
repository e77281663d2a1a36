"""From a text file's bytes to its lines."""

import codecs
import io
import re

import charset_normalizer

from rrlearn.data.user.limits import MB
from rrlearn.support.errors import InputError

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE_LENGTH = 4096  # the start of a file, which is enough to tell UTF-16 or binary data

_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
_UNDEFINED_IN_CP1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]")
_MAX_WESTERN_RUN_LENGTH = 1.5  # the mean length of a run of non-ASCII bytes

_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")  # not NUL, tabs or line breaks
_MAX_CONTROL_SHARE = 0.02  # with more of them, a file is binary data


def guess_encoding(data: bytes) -> str:
    """Name the encoding that the bytes most likely have."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    utf16 = _guess_unmarked_utf16(data[:_SAMPLE_LENGTH])
    if utf16:
        return utf16
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        return _guess_legacy_encoding(data, first_non_utf8=error.start)
    return "utf-8"


def decode_lines(data: bytes, encoding: str) -> list[str]:
    r"""Decode a file into lines. Each keeps its line break, as "\n" whatever the file uses.

    Raises
    ------
    InputError
        If the encoding is unknown or does not fit, or the file holds binary data.
    """
    try:
        text = data.decode(encoding).removeprefix("\ufeff")  # the byte order mark
    except (LookupError, ValueError) as error:
        raise InputError(
            f"It is not {encoding} text ({error}). Set the option 'encoding'."
        ) from None
    sample = text[:_SAMPLE_LENGTH]
    if len(_CONTROL_CHARACTER.findall(sample)) > _MAX_CONTROL_SHARE * len(sample):
        raise InputError("It is not a table. Save it as CSV, Excel, Parquet or ARFF.")
    # Fixed-width exports pad with NUL.
    utf8 = io.BytesIO(text.replace("\0", "").encode())
    # `str.splitlines` would also split at form feeds and Unicode's separators.
    return io.TextIOWrapper(utf8, encoding="utf-8").readlines()


def _guess_unmarked_utf16(sample: bytes) -> str | None:
    """In UTF-16, the high byte of each ASCII character is zero, and few other bytes are."""
    high_bytes_by_encoding = {"utf-16-le": sample[1::2], "utf-16-be": sample[::2]}
    for encoding, high_bytes in high_bytes_by_encoding.items():
        n_zeros = high_bytes.count(0)
        has_many_zeros = n_zeros > 0.2 * len(sample)
        has_nearly_all_zeros = n_zeros > 0.9 * sample.count(0)
        if has_many_zeros and has_nearly_all_zeros:
            return encoding
    return None


def _guess_legacy_encoding(data: bytes, first_non_utf8: int) -> str:
    sample_start = max(0, first_non_utf8 - 1000)  # with a little of the text before it
    sample = data[sample_start : first_non_utf8 + MB]
    # Detectors mistake Western text, in which accents stand alone among plain letters.
    run_lengths = [len(run) for run in _NON_ASCII_RUN.findall(sample)]
    looks_western = sum(run_lengths) < _MAX_WESTERN_RUN_LENGTH * len(run_lengths)
    if looks_western and not _UNDEFINED_IN_CP1252.search(data):
        return "cp1252"
    best = charset_normalizer.from_bytes(data).best()
    return best.encoding if best else "latin-1"
