"""The record of how a user's table was read."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict  # which pydantic needs before Python 3.12

INDEPENDENT_CASES = ("similar", "like_test_file")  # whose folds take each row by itself


class Dependence(NamedTuple):
    """What a search found that makes a table's rows depend on each other."""

    copies: bool = False
    entity: str | None = None  # a column
    stem: str | None = None  # the pattern of the part of its cells that names the entity
    time: str | None = None  # a feature
    drifts: bool = False  # whether later rows are clearly harder
    batches: bool = False  # neighbouring rows are alike, and no column says why


class Case(TypedDict):
    """A kind of new rows, for which a table gets a figure."""

    rows: str  # its name in expected.csv
    meaning: str  # as in "on new rows …"
    folds: str  # as in "the folds are …"
    option: str  # the flag that asks for this case alone, if there is one


class Telling(TypedDict):
    """The features by which a model tells rows like the table's own from those of the headline."""

    entity: str | None
    time: str | None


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
    doubts
        Those of the warnings that must stand beside the model's score.
    cases
        Each `Case`, with the headline first.
    telling
        If it is set, the model has a second part, which is chosen for the last of the cases.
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
    doubts: list[str]
    cases: list[Case]
    telling: Telling | None
    left_out: dict[str, str]
    format: str
    reading: dict[str, Any]
