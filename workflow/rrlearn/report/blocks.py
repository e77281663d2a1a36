"""What a section is made of. A plain string is a paragraph."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.report.drawing import Sheet
from rrlearn.report.words import UNKNOWN, Words

# Templates that several tables use.
DATASET_NAME = "{dataset}{protocol:protocol}"
METHOD_NAME = "{method:method}"
PAIR = "{first:method} / {second:method}"
RATIO = "{ratio:.3f}| [{low:.3f}, {high:.3f}]"
RECORD = "{wins}/{ties}/{losses}"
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
    """The page and its exports show `columns`. The frame is also written, for programs."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: dict[str, str]  # from each heading to its cells' template
    # If set, the column without a heading becomes one for each value of this template, and rows
    # are merged.
    across: str | None = None

    def grid(self, words: Words) -> Grid:
        """Fill the templates."""
        records = self.frame.to_dict("records")
        templates = self.columns.values()
        rows = [[_cell(template, record, words) for template in templates] for record in records]
        grid = Grid(list(self.columns), rows)
        if self.across:
            return _spread(grid, [words(self.across, record) for record in records])
        return grid


def _cell(template: str, record: dict[str, Any], words: Words) -> TableCell:
    value = record[_FIELD.findall(template)[0]]
    is_number = isinstance(value, Real) and not isinstance(value, bool) and not pd.isna(value)
    return TableCell(words(template, record), float(value) if is_number else None)


def _spread(grid: Grid, heading_of_row: list[str]) -> Grid:
    at = grid.headings.index("")
    merged: dict[tuple[TableCell, ...], dict[str, TableCell]] = {}
    for row, heading in zip(grid.rows, heading_of_row, strict=True):
        shared = (*row[:at], *row[at + 1 :])
        merged.setdefault(shared, {})[heading] = row[at]
    headings = list(dict.fromkeys(heading_of_row))
    rows = []
    for shared, by_heading in merged.items():
        spread = [by_heading.get(heading, TableCell(UNKNOWN)) for heading in headings]
        rows.append([*shared[:at], *spread, *shared[at:]])
    return Grid([*grid.headings[:at], *headings, *grid.headings[at + 1 :]], rows)


@dataclass(frozen=True)
class Chart:
    """A figure, which is also written as SVG and PDF."""

    name: str
    caption: str
    draw: Callable[[Sheet], Figure]
    is_compact: bool = False  # so that its narrow form serves every screen


@dataclass(frozen=True)
class Idea:
    """The picture of one against all beside round robin."""


@dataclass(frozen=True)
class PairPicker:
    """Lets the reader set any two methods side by side."""

    unit: str  # what a row is, such as "data set"
    units: str
    rows: list[str]
    n_main: int  # the rows that are shown; the others serve a pair that shares none of them
    measure: str
    digits: int
    higher_is_better: bool
    methods: list[dict[str, Any]]  # each one's `name`, `label` and `values`
    start: list[str]  # the two that are picked at first


@dataclass(frozen=True)
class Lead:
    """The paragraph that a reader in a hurry should read."""

    text: str


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Points:
    """A list whose items each open with a few words in bold."""

    text_by_opening: dict[str, str]


@dataclass(frozen=True)
class Listing:
    """Lines in a fixed-width font."""

    title: str
    lines: list[str]


@dataclass(frozen=True)
class Link:
    """To a file in the report's folder."""

    name: str
    title: str


@dataclass(frozen=True)
class File(Link):
    """Written beside the report, and linked from it."""

    content: str


@dataclass(frozen=True)
class Folded:
    """Closed until the reader opens it."""

    summary: str
    blocks: list["Block"]


Text = str | Lead | Heading | Caution | Points | Listing
Block = Text | ReportTable | Chart | Idea | PairPicker | Link | Folded
