"""The record of how a user's table was read."""

from typing import Any, TypedDict


class ReadingNotes(TypedDict):
    """What the reader found and guessed, as `rrlearn inspect --json` prints it.

    The counts include the rows of a test file.

    Attributes
    ----------
    rows
        The number of rows that are used.
    classes
        The number of rows of each class.
    columns
        The type of each column that is used: "numeric", "categorical", "date" or "text".
    made
        What learners get of each of those that is not numeric, in words.
    missing
        The number of missing values of each feature.
    warnings
        Sentences about guesses and values that the user should check.
    left_out
        The reason for each column that is neither a feature nor the target.
    format
        A sentence that names the training file's format.
    reading
        The `Reading`, which a model keeps.
    """

    rows: int
    classes: dict[str, int]
    columns: dict[str, str]
    made: dict[str, str]
    missing: dict[str, int]
    warnings: list[str]
    left_out: dict[str, str]
    format: str
    reading: dict[str, Any]
