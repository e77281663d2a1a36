"""What a section is made of. A plain string is a paragraph."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.report.words import UNKNOWN, Words

# Templates that several tables use.
DATASET_NAME = "{dataset}{protocol:protocol}"
METHOD_NAME = "{method:method}"
RATIO = "{ratio:.3f}| [{low:.3f}, {high:.3f}]"
TYPICAL = "{typical:.3f}| [{typical_low:.3f}, {typical_high:.3f}]"

_FIELD = re.compile(r"{(\w+)")


class TableCell(NamedTuple):
    """One cell as it is shown."""

    text: str
    number: float | None = None  # to sort by


class Grid(NamedTuple):
    """A table as it is shown."""

    headings: list[str]
    rows: list[list[TableCell]]

    def numeric_columns(self) -> list[bool]:
        """Whether each column holds a number."""
        columns = zip(*self.rows, strict=True)
        return [any(cell.number is not None for cell in column) for column in columns]


@dataclass(frozen=True)
class ReportTable:
    """The frame goes to the CSV file as it is. The page and LaTeX show `columns`."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: dict[str, str]  # from each heading to its cells' template
    # If set, the last column becomes one for each value of this template, and rows are merged.
    across: str | None = None

    def grid(self, words: Words) -> Grid:
        """Fill the templates."""
        records = self.frame.to_dict("records")
        templates = self.columns.values()
        rows = [[_cell(template, record, words) for template in templates] for record in records]
        grid = Grid(list(self.columns), rows)
        if self.across:
            return _spread_last_column(grid, [words(self.across, record) for record in records])
        return grid


def _cell(template: str, record: dict[str, Any], words: Words) -> TableCell:
    value = record[_FIELD.findall(template)[0]]
    is_number = isinstance(value, Real) and not isinstance(value, bool) and not pd.isna(value)
    return TableCell(words(template, record), float(value) if is_number else None)


def _spread_last_column(grid: Grid, heading_of_row: list[str]) -> Grid:
    merged: dict[tuple[TableCell, ...], dict[str, TableCell]] = {}
    for row, heading in zip(grid.rows, heading_of_row, strict=True):
        *start, last = row
        merged.setdefault(tuple(start), {})[heading] = last
    headings = list(dict.fromkeys(heading_of_row))
    rows = []
    for shared, by_heading in merged.items():
        spread = [by_heading.get(heading, TableCell(UNKNOWN)) for heading in headings]
        rows.append([*shared, *spread])
    return Grid(grid.headings[:-1] + headings, rows)


@dataclass(frozen=True)
class Chart:
    """A figure, which is also written as SVG and PDF."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Answers:
    """A list of short answers, each with its evidence."""

    evidence_by_answer: dict[str, str]


@dataclass(frozen=True)
class Listing:
    """Lines in a fixed-width font."""

    title: str
    lines: list[str]


@dataclass(frozen=True)
class File:
    """Written beside the report, and linked from it."""

    name: str
    title: str
    content: str


@dataclass(frozen=True)
class Folded:
    """Closed until the reader opens it."""

    summary: str
    blocks: list["Block"]


Block = str | ReportTable | Chart | Heading | Caution | Answers | Listing | File | Folded
