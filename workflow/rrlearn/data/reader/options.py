"""What a user can say about their table, and how it was then read.

Each option is a flag and a config key. A model keeps the `Reading`, and reads new rows alike.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from rrlearn.support.errors import InputError
from rrlearn.support.messages import fix

NO_HEADER = 0  # the `header_row` of a file without a header
# The options that also hold for the rows on which a model is scored or fitted later.
LASTING_OPTIONS = {
    "target",
    "group",
    "time",
    "split",
    "weight",
    "min_class_size",
    "discrete_target",
    "max_classes",
}
Mark = Literal[".", ","]

MB = 2**20
BYTES_PER_CELL = 8  # each cell ends as a float64
_UNITS = {"max_rows": "rows", "max_columns": "columns", "max_unpacked_mb": "MB when unpacked"}
LIMITS = set(_UNITS)

Zone = Literal["none", "utc", "offset"]


def _split_at_commas(value: object) -> object:
    """Turn a single value, as a command line gives it, into a tuple. Pydantic checks the rest."""
    if value is None or value == "":
        return ()
    if not isinstance(value, str | int | float):
        return value
    return tuple(part.strip() for part in str(value).split(","))


# Given as a list, or as one text such as "a, b".
Names = Annotated[tuple[str, ...], BeforeValidator(_split_at_commas)]


class FileOptions(BaseModel):
    """How to read a file. None leaves the choice to a guess."""

    # Snakemake parses `target=3` to a number.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    separator: str | None = Field(default=None, description="one character, 'tab' or 'space'")
    quote: Literal['"', "'"] | None = Field(
        default=None, description="the mark around a cell that holds the separator"
    )
    decimal: Mark | None = Field(default=None, description="the decimal mark: '.' or ','")
    encoding: str | None = Field(default=None, description="the text's encoding, such as cp1250")
    sheet: str | None = Field(
        default=None, description="the Excel sheet: its name, or its number from 1"
    )
    header_row: int | None = Field(
        default=None, ge=0, description="the line with the column names, from 1; 0 if there is none"
    )
    missing: Names = Field(
        default=(), description="spellings of a missing value, replacing the usual ones"
    )
    allow_shift: bool = Field(
        default=False, description="go on although new rows lie far from those of training"
    )
    max_rows: int = Field(default=2_000_000, ge=1, description="the most rows in a file")
    max_columns: int = Field(default=50_000, ge=1, description="the most columns in a file")
    max_unpacked_mb: int = Field(
        default=1024, ge=1, description="the most megabytes in an unpacked file"
    )


class TableOptions(FileOptions):
    """Which file to learn from, and the part that each column plays."""

    file: str = Field(description="the table: CSV, TSV, Excel, Parquet or ARFF, also gzipped")
    target: str = Field(description="the column with the classes")
    test: str | None = Field(
        default=None, description="a file to test on, in place of cross-validation"
    )
    group: str | None = Field(
        default=None, description="a column whose equal values stay in one fold"
    )
    time: str | None = Field(
        default=None, description="a column of numbers or dates that orders the folds"
    )
    split: Literal["auto", "random"] = Field(
        default="auto",
        description="without test, group or time: 'auto' looks for copies, entities and dates, "
        "and 'random' takes the rows as independent",
    )
    weight: str | None = Field(
        default=None, description="a column that says how much each row counts"
    )
    drop: Names = Field(default=(), description="columns to leave out")
    keep: Names = Field(
        default=(), description="columns to take as they are, although they look like ids"
    )
    categorical: Names = Field(default=(), description="columns to read as categories")
    numeric: Names = Field(
        default=(), description="columns to read as numbers, with text as missing"
    )
    text: Names = Field(default=(), description="columns to read as text, by their words")
    discrete_target: bool = Field(
        default=False,
        description="take the target's values as classes although they look continuous",
    )
    min_class_size: int = Field(
        default=1, ge=1, description="leave out classes with fewer training rows"
    )
    max_classes: int = Field(default=5000, ge=2, description="the most classes")


def how_to_drop(columns: str = "it") -> str:
    """Say how to leave a column out, or several if `columns` is "them"."""
    return fix(f"name {columns} in the option 'drop'", otherwise=f"leave {columns} out")


def how_to_mend_number() -> str:
    """Say what to do about a cell of text among numbers."""
    return fix("Correct it", "set the option 'missing' or 'decimal'")


def check_size(options: FileOptions, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    """Raise an `InputError` if the rows, columns or unpacked bytes exceed their limit."""
    for size, (option, unit) in zip((rows, columns, n_bytes / MB), _UNITS.items(), strict=True):
        if size > (limit := getattr(options, option)):
            raise InputError(f"It has more than {limit:,} {unit}. Raise the option '{option}'.")


class Span(NamedTuple):
    """Where a column's training values lay."""

    low: float
    high: float
    min_magnitude: float  # the first percentile of the non-zero absolute values, or 0 if too few
    is_counter: bool  # as a year or an id is, so that higher values are to be expected


class Convention(NamedTuple):
    """How a column was written in training."""

    decimal: Mark | None = None
    signs: tuple[str, ...] = ()  # "%", or currencies
    zone: Zone | None = None  # whether its times had a zone, and one other than UTC
    first_year: int | None = None  # of the hundred that two digits can stand for
    span: Span | None = None
    is_closed: bool = False  # its few categories are likely all that there are
    is_duration: bool = False


class Reading(FileOptions):
    """The options as given or guessed. None stands for what is not known or has no use."""

    lenient: tuple[str, ...] = ()  # the numeric columns in which text counts as missing
    width: int | None = None  # the number of columns, with the target and those left out
    conventions: dict[str, Convention] = Field(default_factory=dict)  # by column, from format 4 on
    key: tuple[str, str | None] | None = None  # the column and the stem that give `Table.keys`
    # Models of formats 1 and 2 took a duration in its file's own unit.
    durations_in_seconds: bool = True
    # Those of format 3 learnt that 68 is 2068, and that GMT+2 lies west.
    posix_dates: bool = False


class Expected(NamedTuple):
    """What helps to guess a file's encoding, sheet, separator and header."""

    names: Sequence[str]  # of columns that the file should have
    trained: Reading = Reading()  # for a file of new rows
