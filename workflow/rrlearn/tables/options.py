"""What a user can say about their table. Each field is a flag and a config key."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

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
    max_classes: int = Field(default=1000, ge=2, description="the most classes")
