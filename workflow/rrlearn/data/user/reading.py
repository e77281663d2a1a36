"""How a training table was read. A model keeps this, and reads new rows in the same way."""

from collections.abc import Sequence
from typing import NamedTuple

from rrlearn.data.user.options import FileOptions


class Reading(FileOptions):
    """The options as they were given or guessed. None stands for what is not known or has no use.

    Attributes
    ----------
    lenient
        The numeric columns in which text counts as missing.
    width
        The number of the table's columns, with the target and those that were left out.
    durations_in_seconds
        False for a model of format 1 or 2, which took a duration in its file's own unit.
    """

    lenient: tuple[str, ...] = ()
    width: int | None = None
    durations_in_seconds: bool = True


class Expected(NamedTuple):
    """What helps to guess a file's encoding, sheet, separator and header."""

    names: Sequence[str]  # of columns that the file should have
    trained: Reading = Reading()  # for a file of new rows
