"""What a section is made of. A plain string is a paragraph."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.study.report.drawing import Sheet
from rrlearn.study.report.words import Words, opening

# Templates that several tables use.
DATASET_NAME = "{dataset}{protocol:protocol}"
METHOD_NAME = "{method:method}"

_FIELD = re.compile(r"{(\w+)")


def estimate(heading: str, value: str, low: str, high: str, digits: int) -> dict[str, str]:
    """Give the columns of a value and its interval. Apart, the value opens as a number."""
    return {heading: f"{{{value}:.{digits}f}}", "95 % interval": interval(low, high, digits)}


def interval(low: str, high: str, digits: int) -> str:
    """Write the template of an interval, from the names of its ends."""
    return f"[{{{low}:.{digits}f}}, {{{high}:.{digits}f}}]"


class TableCell(NamedTuple):
    """One cell as it is shown."""

    text: str
    number: float | None = None  # to sort by


class Grid(NamedTuple):
    """A table as it is shown."""

    headings: list[str]
    rows: list[list[TableCell]]

    def numeric_columns(self) -> list[bool]:
        """Tell whether each column holds a number."""
        columns = zip(*self.rows, strict=True)
        return [any(cell.number is not None for cell in column) for column in columns]


@dataclass(frozen=True)
class ReportTable:
    """The page and its exports show `columns`. The frame is also written, for programs."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: dict[str, str]  # from each heading to its cells' template

    @property
    def footnotes(self) -> dict[str, str]:
        """The `reservations` of its rows, by their labels."""
        if "reservations" not in self.frame:
            return {}
        reserved = self.frame[self.frame["reservations"] != ""]
        return {f"§ {opening(row.label)}:": row.reservations for row in reserved.itertuples()}

    def grid(self, words: Words) -> Grid:
        """Fill the templates."""
        records = self.frame.to_dict("records")
        templates = self.columns.values()
        rows = [[_cell(template, record, words) for template in templates] for record in records]
        return Grid(list(self.columns), rows)


def _cell(template: str, record: dict[str, Any], words: Words) -> TableCell:
    value = record[_FIELD.findall(template)[0]]
    is_number = isinstance(value, Real) and not isinstance(value, bool) and not pd.isna(value)
    return TableCell(words(template, record), float(value) if is_number else None)


@dataclass(frozen=True)
class Chart:
    """A figure, which is also written as SVG and PDF. The "answer" shows no caption."""

    name: str
    caption: str
    draw: Callable[[Sheet], Figure]
    is_compact: bool = False  # so that its narrow form serves every screen


@dataclass(frozen=True)
class Explorer:
    """The reader's controls, and all results."""

    datasets: list[dict[str, Any]]  # each one's `name` and `label`, like the next two
    methods: list[dict[str, Any]]
    metrics: list[dict[str, Any]]
    start: list[str]  # the two methods that are compared at first
    data: str  # all that explorer.js shows, as JSON, compressed and in base64


@dataclass(frozen=True)
class Lead:
    """The answer in large type, and what a stranger needs to know to follow it."""

    answer: str
    introduction: str = ""


class Card(NamedTuple):
    """A large figure or word, between a few small ones."""

    title: str
    figure: str
    note: str


@dataclass(frozen=True)
class Cards:
    """Cards side by side."""

    cards: list[Card]


@dataclass(frozen=True)
class Bars:
    """A few lines, each with a text, a count and a bar whose length is at most 1."""

    title: str
    rows: list[tuple[str, str, float]]
    tone: str = ""


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Note:
    """A paragraph in small type."""

    text: str


@dataclass(frozen=True)
class Link:
    """A sentence that leads to another study's page, in the folder beside this one's."""

    study: str
    text: str


@dataclass(frozen=True)
class Points:
    """A list whose items each open with a few words in bold."""

    text_by_opening: dict[str, str]
    is_small: bool = False  # as footnotes are


@dataclass(frozen=True)
class Listing:
    """Lines in a fixed-width font."""

    title: str
    lines: list[str]


@dataclass(frozen=True)
class File:
    """A short text that is written beside the report, and that the page holds as a download."""

    name: str
    title: str
    content: str


@dataclass(frozen=True)
class Folded:
    """Closed until the reader opens it."""

    summary: str
    blocks: list["Block"]


Text = str | Lead | Heading | Caution | Note | Link | Points | Listing
Block = Text | Cards | Bars | ReportTable | Chart | Explorer | File | Folded
