"""Text formats: their encoding, separated values and ARFF."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mode

import arff
import charset_normalizer

from rrlearn.data.user.cells import HEAD, Cells, Row, count_names, split_header, tidy, to_frame
from rrlearn.data.user.limits import MB, check_size
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import spell
from rrlearn.support.errors import InputError

# Ties go to the earlier one: commas and spaces also occur inside values.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ARFF_COMMENT = re.compile(rf"({_QUOTED})|(?:^|(?<=[\s}}]))%.*")
_ARFF_TYPE = re.compile(rf"^(@attribute\s+(?:{_QUOTED}|\S+))\s+(?:date\b.*|integer)$", re.I)

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def read_text(data: bytes, options: FileOptions, wanted: Sequence[str]) -> Cells:
    encoding = options.encoding or _guess_encoding(data)
    lines = _decode(data, encoding)
    first = next((line for line in lines if line.strip() and line.lstrip()[0] != "%"), "")
    if first.lstrip().lower().startswith("@relation"):
        cells = _read_arff(lines, options)
    else:
        cells = _read_separated(lines, options, wanted)
        cells.format += f", in {encoding}"
    if not options.encoding and not encoding.startswith("utf"):
        cells.warnings.append(
            f"The text is read as {encoding}. If letters look wrong, set the option 'encoding'."
        )
    return cells


def _guess_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > max(0.2 * len(start), 0.9 * start.count(0)):
            return encoding
    try:
        data.decode()
    except UnicodeDecodeError as error:
        sample = data[max(0, error.start - 1000) : error.start + MB]
        # Detectors mistake Western text, in which accents stand alone among plain letters.
        runs = re.findall(rb"[\x80-\xff]+", sample)
        if sum(map(len, runs)) < 1.5 * len(runs) and not re.search(
            rb"[\x81\x8d\x8f\x90\x9d]", data
        ):
            return "cp1252"
        best = charset_normalizer.from_bytes(data).best()
        return best.encoding if best else "latin-1"
    return "utf-8"


def _decode(data: bytes, encoding: str) -> list[str]:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"It is not {encoding} text ({error}). Set the option 'encoding'."
        ) from None
    start = text[:4096]
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", start)) > 0.02 * len(start):
        raise InputError("It is not a table. Save it as CSV, Excel, Parquet or ARFF.")
    # Fixed-width exports pad with NUL.
    utf8 = io.BytesIO(text.replace("\0", "").encode())
    return io.TextIOWrapper(utf8, encoding="utf-8").readlines()


def _read_separated(lines: list[str], options: FileOptions, wanted: Sequence[str]) -> Cells:
    separator = options.separator
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):  # Excel's convention
        separator, lines[0] = separator or hint[1], "\n"
    if not separator:
        head = [line[:MB] for line in islice(filter(str.strip, lines), HEAD)]
        separator = max(_SEPARATORS, key=lambda each: _rate(head, each, wanted))
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError("Set the option 'separator' to one character, 'tab' or 'space'.")
    names, rows, warnings = split_header(_split(lines, separator, options), options, wanted)
    format = f"Text separated by {_SEPARATORS.get(separator, repr(separator))}"
    return Cells(to_frame(names, rows, options), format, separator, warnings=warnings)


def _rate(head: list[str], separator: str, wanted: Sequence[str]) -> tuple[float, ...]:
    """The right separator reveals the expected names, and gives rows of one width."""
    rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True)) or [[]]
    names, width = max((count_names(fields, wanted), len(fields)) for fields in rows)
    if not names:
        width = mode(map(len, rows))
    return names, names > 0 or width > 1, sum(len(fields) == width for fields in rows)


def _split(lines: list[str], separator: str, options: FileOptions) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    while done < len(lines):
        if len(lines[done]) > MB:  # splitting it could fill the memory
            check_size(options, columns=lines[done].count(separator))
        fields = next(reader)
        if reader.line_num > done + 1:  # a line break in a cell, or a quote that swallows rows
            record = lines[done : reader.line_num]
            try:
                next(csv.reader(record, reader.dialect, strict=True))
            except csv.Error:
                raise InputError(f"Line {done + 1} has an unclosed quote. Close it.") from None
        if fields:
            yield done + 1, fields
        done = reader.line_num


def _read_arff(lines: list[str], options: FileOptions) -> Cells:
    # The library knows neither comments that end a line nor dates, and it truncates integers.
    lines = [(_ARFF_COMMENT.sub(r"\1", line) if "%" in line else line).strip() for line in lines]
    lines = [_ARFF_TYPE.sub(r"\1 string", line) for line in lines]
    lines = [re.sub(r"\s", " ", line, count=1) if line[:1] == "@" else line for line in lines]
    line = 0

    def feed() -> Iterator[str]:
        nonlocal line
        for text in lines:
            line += 1
            yield text

    try:
        content = arff.load(feed(), return_type=arff.DENSE_GEN)
        rows = ((line, [spell(value, options) for value in row]) for row in content["data"])
        frame = to_frame([name for name, _ in content["attributes"]], rows, options)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, ZeroDivisionError):
        raise InputError(
            f"Line {line} is not valid ARFF, or does not fit the declared attributes. Mend it."
        ) from None
    nominal = [tidy(name) for name, kind in content["attributes"] if isinstance(kind, list)]
    return Cells(frame, "ARFF", nominal=frozenset(nominal))
