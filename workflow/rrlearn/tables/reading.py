"""How a training table was read. A model keeps this, and reads new rows in the same way."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from rrlearn.tables.options import FileOptions, Mark

Zone = Literal["none", "utc", "offset"]


class Span(NamedTuple):
    """Where a column's training values lay."""

    low: float
    high: float
    small: float  # hardly any value but 0 was nearer to 0; or 0, if too few can tell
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
    # Models of formats 1 and 2 took a duration in its file's own unit.
    durations_in_seconds: bool = True
    # Those of format 3 learnt that 68 is 2068, and that GMT+2 lies west.
    posix_dates: bool = False


class Expected(NamedTuple):
    """What helps to guess a file's encoding, sheet, separator and header."""

    names: Sequence[str]  # of columns that the file should have
    trained: Reading = Reading()  # for a file of new rows
