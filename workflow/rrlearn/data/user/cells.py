"""A file's cells as text under their column names: the form that all formats share."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from rrlearn.data.user.limits import check_size
from rrlearn.data.user.options import NO_HEADER, FileOptions
from rrlearn.support.errors import InputError, unknown

HEAD = 100  # the rows in which to look for the header and the separator
_BATCH = 200_000  # the cells that are held as Python strings at a time
_NUMBER = re.compile(r"[+-]?[\d.,]*\d")

Row = tuple[int, list[str]]  # a line number and the fields


@dataclass
class Cells:
    frame: pd.DataFrame  # trimmed text, "" where empty; the index holds the line numbers
    format: str
    separator: str | None = None  # None where the format stores numbers as numbers
    nominal: frozenset[str] = frozenset()  # columns that the file declares categorical
    warnings: list[str] = field(default_factory=list)
    path: Path = field(default_factory=Path)

    def find(self, name: str) -> str:
        """The file's spelling of a column's name."""
        names = self.frame.columns
        if name in names:
            return name
        if len(alike := [other for other in names if fold(other) == fold(name)]) == 1:
            return alike[0]
        raise InputError(
            f"{self.path}: {unknown('column', name, names)} If these are not the column names, "
            "set the option 'separator' or 'header_row' (0 for a file without a header)."
        )

    def find_all(self, names: Sequence[str]) -> list[str]:
        found = list(map(self.find, names))
        for name, spelling in zip(names, found, strict=True):
            if spelling != name and spelling in names:  # 'x' must not also stand for 'X'
                raise InputError(f"{self.path}: the column '{name}' is missing. Add it.")
        return found

    def refuse(self, bad: pd.Series, problem: str) -> InputError:
        """An error that points at the first of these cells."""
        unit = "line" if self.separator or self.format == "ARFF" else "row"
        place = f"{self.path}, {unit} {bad.index[0]}, column '{bad.name}'"
        return InputError(f"{place}: {bad.iloc[0][:60]!r} {problem}")


def tidy(text: str) -> str:
    """Remove differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def fold(text: str) -> str:
    return tidy(text).casefold()


def tidy_all(texts: pd.Series) -> pd.Series:
    texts = texts.str.strip()
    special = ~texts.str.isascii()
    changes = {text: new for text in texts[special].unique() if (new := tidy(text)) != text}
    return texts.map(changes).fillna(texts) if changes else texts


def count_names(fields: Iterable[str], wanted: Sequence[str]) -> int:
    return len(set(map(fold, fields)) & set(map(fold, wanted)))


def split_header(
    rows: Iterator[Row], options: FileOptions, wanted: Sequence[str]
) -> tuple[list[str], Iterator[Row], list[str]]:
    """The column names, the rows below them, and warnings. `wanted` are names to expect."""
    if options.header_row:
        line, names = next((row for row in rows if row[0] >= options.header_row), (0, []))
        if line != options.header_row or not _extent(names):
            raise InputError(f"Line {options.header_row} is empty. Change the option 'header_row'.")
        return names, rows, []
    first = next((row for row in rows if _extent(row[1])), None)
    if first is None:
        raise InputError("It is empty. Save the table again.")
    if options.header_row == NO_HEADER:
        return [""] * len(first[1]), chain([first], rows), []

    head = [first, *islice(rows, HEAD)]
    at = _guess_header([fields for _, fields in head], wanted)
    line, names = head[at]
    doubts = ["the text above it is skipped"] if at else []
    if 2 * _count_numbers(names) >= len(names):
        doubts.append("it holds numbers")
    warning = (
        f"Line {line} is read as the header, and {' and '.join(doubts)}. "
        "If that is wrong, set the option 'header_row'."
    )
    return names, chain(head[at + 1 :], rows), [warning] if doubts else []


def to_frame(names: list[str], rows: Iterator[Row], options: FileOptions) -> pd.DataFrame:
    width, least = len(names), _extent(names)
    check_size(options, columns=least or width)
    lines: list[int] = []
    parts = [pd.Series([], dtype="str")]
    while batch := list(islice(rows, _BATCH // width + 1)):
        flat: list[str] = []
        for line, fields in batch:
            if len(fields) != width:
                if len(fields) <= 1 and not _extent(fields):
                    continue
                if len(fields) < (least or width) or _extent(fields) > width:
                    raise InputError(
                        f"Line {line} has {len(fields)} fields, not {width}. Mend or delete the "
                        "line, or set the option 'separator' or 'header_row'."
                    )
                fields = (fields + [""] * width)[:width]
            lines.append(line)
            flat += fields
        check_size(options, rows=len(lines), size=8 * width * len(lines))
        parts.append(tidy_all(pd.Series(flat, dtype="str")))
    cells = pd.concat(parts).array
    return name_columns(names, [cells[at::width] for at in range(width)], lines)


def name_columns(names: list[str], columns: list, lines: Sequence[int]) -> pd.DataFrame:
    """A column without a name is called by its position, or dropped if it is empty too."""
    if not lines:
        raise InputError("It has no rows of data. Save the table again.")
    named = {}
    for position, (name, column) in enumerate(zip(map(tidy, names), columns, strict=True), 1):
        if name or not any(names) or (column != "").any():
            name = name or str(position)
            if name in named:
                raise InputError(f"Column {position} repeats the name '{name}'. Rename it.")
            named[name] = column
    return pd.DataFrame(named, index=pd.Index(lines))


def _guess_header(head: list[list[str]], wanted: Sequence[str]) -> int:
    # Titles are narrower than the table. A later row wins only if it has the expected names and
    # cannot be data.
    extents = [_extent(fields) for fields in head]
    widest = max(extents)
    first = next(at for at, extent in enumerate(extents) if 2 * extent > widest)
    named = [
        at
        for at, fields in enumerate(head)
        if not _count_numbers(fields) and count_names(fields, wanted)
    ]
    return max(sorted([first, *named]), key=lambda at: (count_names(head[at], wanted), extents[at]))


def _count_numbers(fields: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(text.strip())) for text in fields)


def _extent(fields: list[str]) -> int:
    """The position of the last field that is not empty."""
    return next((at for at in range(len(fields), 0, -1) if fields[at - 1].strip()), 0)
