"""What a section is made of. A plain string is a paragraph."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.report.words import UNKNOWN, Words

SET = "{dataset}{protocol:protocol}"
RATIO = "{ratio:.3f}| [{low:.3f}, {high:.3f}]"


class Cell(NamedTuple):
    text: str
    number: float | None = None  # to sort by


@dataclass(frozen=True)
class Table:
    """The frame goes to the CSV file as it is. The page and LaTeX show `columns`."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: dict[str, str]  # from each heading to its cells' template
    # If set, the last column becomes one for each value of this template, and rows are merged.
    across: str | None = None

    def cells(self, words: Words) -> tuple[list[str], list[list[Cell]]]:
        records = self.frame.to_dict("records")
        rows = [[_cell(x, record, words) for x in self.columns.values()] for record in records]
        if not self.across:
            return list(self.columns), rows
        headings = [words(self.across, record) for record in records]
        merged: dict[tuple[Cell, ...], dict[str, Cell]] = {}
        for (*start, last), heading in zip(rows, headings, strict=True):
            merged.setdefault(tuple(start), {})[heading] = last
        headings = list(dict.fromkeys(headings))
        return [*list(self.columns)[:-1], *headings], [
            [*start, *(rest.get(heading, Cell(UNKNOWN)) for heading in headings)]
            for start, rest in merged.items()
        ]


def numeric_columns(rows: list[list[Cell]]) -> list[bool]:
    return [any(cell.number is not None for cell in column) for column in zip(*rows, strict=True)]


def _cell(template: str, record: dict, words: Words) -> Cell:
    first = record[re.findall(r"{(\w+)", template)[0]]
    is_number = isinstance(first, Real) and not isinstance(first, bool) and not pd.isna(first)
    return Cell(words(template, record), float(first) if is_number else None)


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Listing:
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


Block = str | Table | Chart | Heading | Caution | Listing | File | Folded
