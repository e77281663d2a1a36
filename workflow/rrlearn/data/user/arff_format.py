"""Read ARFF, the text format of Weka."""

import re
from collections.abc import Iterator

import arff

from rrlearn.data.user.cells import Cells, Row, rows_to_frame, tidy
from rrlearn.data.user.options import FileOptions
from rrlearn.data.user.values import to_text
from rrlearn.support.errors import InputError

# Text in single or double quotes, in which a backslash escapes the next character.
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# A comment starts with a % at the start of a line, after a space or after a closing brace.
_COMMENT = r"(?:^|(?<=[\s}]))%.*"
# Group 1 is quoted text, matched so that a % inside it starts no comment.
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|{_COMMENT}")
# Group 1 is the declaration without its type.
_DATE_OR_INTEGER_ATTRIBUTE = re.compile(
    rf"^(@attribute\s+(?:{_QUOTED}|\S+))\s+(?:date\b.*|integer)$", re.IGNORECASE
)


def is_arff(lines: list[str]) -> bool:
    """Tell whether the first line that is neither blank nor a comment declares a relation."""
    for line in lines:
        text = line.lstrip()
        if text and not text.startswith("%"):
            return text.lower().startswith("@relation")
    return False


def read_arff(lines: list[str], options: FileOptions) -> Cells:
    """Read dense or sparse ARFF. Its nominal attributes are declared categorical.

    Raises
    ------
    InputError
        If a line is not valid ARFF, or the table exceeds a limit in `options`.
    """
    line_number = 0  # of the line that the library is reading

    def feed_lines() -> Iterator[str]:
        nonlocal line_number
        for line in lines:
            line_number += 1
            yield _simplify_line(line)

    def number_rows(records: Iterator[list[object]]) -> Iterator[Row]:
        for values in records:
            yield line_number, [to_text(value, options) for value in values]

    try:
        content = arff.load(feed_lines(), return_type=arff.DENSE_GEN)  # parses rows on demand
        attributes = content["attributes"]
        names = [name for name, _ in attributes]
        frame = rows_to_frame(names, number_rows(content["data"]), options)
    except InputError:  # a ValueError too, but it has its message already
        raise
    except (arff.ArffException, ValueError, IndexError, ZeroDivisionError):
        raise InputError(
            f"Line {line_number} is not valid ARFF, or does not fit the declared attributes. "
            "Mend it."
        ) from None
    # The library gives a nominal attribute's type as the list of its values.
    nominal = frozenset(tidy(name) for name, kind in attributes if isinstance(kind, list))
    return Cells(frame, "ARFF", declared_categorical=nominal)


def _simplify_line(line: str) -> str:
    """Rewrite what the library cannot read."""
    if "%" in line:  # it knows no comments at the end of a line
        line = _QUOTED_OR_COMMENT.sub(r"\1", line)
    line = line.strip()
    if line.startswith("@"):
        # It knows no dates, and truncates the values of integer attributes.
        line = _DATE_OR_INTEGER_ATTRIBUTE.sub(r"\1 string", line)
        # It needs a space after a keyword, and not a tab.
        line = re.sub(r"\s", " ", line, count=1)
    return line
