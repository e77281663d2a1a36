"""The record of how a user's table was read."""

from typing import Any, NamedTuple, NotRequired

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
    option: str  # the flag or the argument that asks for this case alone, if there is one


class Telling(TypedDict):
    """The features by which a model tells rows like the table's own from those of the headline."""

    entity: str | None
    time: str | None


class Omissions(TypedDict):
    """Those of a table's warnings that say what was left out of it."""

    rows: list[str]
    columns: list[str]


class ReadingNotes(TypedDict):
    """What the reader found and guessed, as `rrlearn inspect --json` prints it."""

    rows: int  # that are used, with those of a test file, as in all counts here
    classes: dict[str, int]  # the rows of each
    columns: dict[str, str]  # each is "numeric", "categorical", "date" or "text"
    made: dict[str, str]  # what learners get of each column that is not numeric, in words
    missing: dict[str, int]  # the missing values of each feature
    warnings: list[str]  # sentences about guesses and values that the user should check
    doubts: list[str]  # those of the warnings that must stand beside the model's score
    omissions: NotRequired[Omissions]  # which the stored results of version 2 lack
    cases: list[Case]  # with the headline first
    telling: Telling | None  # if set, the model has a second part, chosen for the last case
    left_out: dict[str, str]  # the reason for each column that is neither a feature nor the target
    format: str  # a sentence that names the training file's format
    options: dict[str, Any]  # those of `LASTING_OPTIONS` that are set
    dependence: dict[str, Any]  # the `Dependence`
    reading: dict[str, Any]  # the `Reading`, which a model keeps
