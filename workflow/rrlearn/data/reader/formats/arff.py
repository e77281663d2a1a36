"""Read ARFF, the text format of Weka."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache

import arff

from rrlearn.data.reader.cells import Cells, spell, tidy
from rrlearn.data.reader.formats.rows import Row, collect_rows
from rrlearn.data.reader.options import FileOptions
from rrlearn.support.errors import InputError

# Text in single or double quotes, in which a backslash escapes the next character.
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# A comment starts with a % at the start of a line, after a space or after a closing brace.
_COMMENT = r"(?:^|(?<=[\s}]))%.*"
# Group 1 is quoted text, matched so that a % inside it starts no comment.
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|{_COMMENT}")
# Group 1 is the declaration without its type.
_ATTRIBUTE = rf"^(@attribute\s+(?:{_QUOTED}|\S+))\s+"
_DATE_ATTRIBUTE = re.compile(rf"{_ATTRIBUTE}date\b\s*(.*)", re.IGNORECASE)
_NUMERIC_ATTRIBUTE = re.compile(
    rf"{_ATTRIBUTE}(?:integer|real|numeric)\s*([\[(].*)?$", re.IGNORECASE
)
_VALUE = re.compile(rf"{_QUOTED}|\S+")
_WEIGHT = re.compile(r"[\s,}]\{\s*[\d.eE+-]+\s*\}$")
# The letters of Java's SimpleDateFormat, as strptime has them.
_JAVA_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_JAVA_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a"}
_JAVA_FIELDS |= {"EEEE": "%A", "z": "%Z", "Z": "%z", "X": "%z"}


def is_arff(lines: Iterator[str]) -> bool:
    """Tell whether the first line that is neither blank nor a comment declares a relation."""
    for line in lines:
        text = line.lstrip()
        if text and not text.startswith("%"):
            return text.lower().startswith("@relation")
    return False


def read_arff(lines: Iterator[str], options: FileOptions) -> Cells:
    """Read dense or sparse ARFF. Its nominal attributes are declared categorical."""
    line_number = 0  # of the line that the library is reading
    date_formats: dict[int, str] = {}  # by the attribute's place

    def feed_lines() -> Iterator[str]:
        nonlocal line_number
        n_attributes = 0
        for line in map(_without_comment, lines):
            line_number += 1
            if line.startswith("@"):
                if date := _DATE_ATTRIBUTE.match(line):
                    date_formats[n_attributes] = date[2]
                n_attributes += line.lower().startswith("@attribute")
                yield _simplify_declaration(line)
            elif _WEIGHT.search(line):
                raise InputError(f"Line {line_number} has a row weight. Remove the weights.")
            else:
                yield _simplify_row(line, n_attributes)

    def number_rows(records: Iterator[list[object]]) -> Iterator[Row]:
        for values in records:
            for index, declared in date_formats.items():
                if declared and values[index] is not None:
                    values[index] = datetime.strptime(str(values[index]), _date_format(declared))
            yield line_number, list(map(spell, values))

    try:
        content = arff.load(feed_lines(), return_type=arff.DENSE_GEN)  # parses rows on demand
        attributes = content["attributes"]
        names = [name for name, _ in attributes]
        cells = collect_rows(names, number_rows(content["data"]), options, "ARFF", is_typed=True)
    except (InputError, UnicodeError):  # ValueErrors too, but they get messages of their own
        raise
    except (arff.ArffException, ValueError, IndexError, ZeroDivisionError):
        raise InputError(
            f"Line {line_number} is not valid ARFF, or does not fit the declared attributes. "
            "Mend it."
        ) from None
    # The library gives a nominal attribute's type as the list of its values.
    declared = {
        tidy(name): "category" if isinstance(kind, list) else "string"
        for index, (name, kind) in enumerate(attributes)
        if kind != "REAL" and index not in date_formats
    }
    return replace(cells, declared=declared, has_nulls=True)


@cache
def _date_format(declared: str) -> str:
    def translate(field: re.Match) -> str:
        return field[1] or _JAVA_FIELDS.get(field[0]) or _JAVA_FIELDS.get(field[2], field[0])

    pattern = declared[1:-1].replace("\\'", "'") if declared[0] in "'\"" else declared
    return re.sub(r"'([^']+)'|([a-zA-Z])\2*", translate, pattern)


def _without_comment(line: str) -> str:
    """Drop a comment at the end of a line, which the library does not know."""
    return (_QUOTED_OR_COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def _simplify_declaration(line: str) -> str:
    """Rewrite a declaration for the library, which knows no dates, ranges or tabs."""
    line = _DATE_ATTRIBUTE.sub(r"\1 string", line)
    line = _NUMERIC_ATTRIBUTE.sub(r"\1 real", line)
    return re.sub(r"\s", " ", line, count=1)


def _simplify_row(line: str, n_attributes: int) -> str:
    """Rewrite a row for the library, with commas between the values and none after the last."""
    if line.startswith("{"):  # a sparse row
        return line
    n_commas = re.sub(_QUOTED, "", line).count(",")
    if n_commas == 0:
        return ",".join(_VALUE.findall(line))
    return line.removesuffix(",") if n_commas == n_attributes else line
