"""The record of how a user's table was read, with its summary for planning and its plain text."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, cast

from typing_extensions import TypedDict  # which pydantic needs before Python 3.12

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column

INDEPENDENT_CASES = ("similar", "like_test_file")  # whose folds take each row by itself

_MAX_NAME_WIDTH = 40  # a longer name pushes only its own value to the right


class Dependence(NamedTuple):
    """What a search found that makes a table's rows depend on each other."""

    copies: bool = False
    entity: str | None = None  # a column
    stem: str | None = None  # the pattern of the part of its cells that names the entity
    time: str | None = None  # a feature
    drifts: bool = False  # whether later rows are clearly harder
    batches: bool = False  # neighbouring rows are alike, and no column says why
    near: bool = False  # some rows nearly copy others. The folds part them, unless `copies` is set.
    other_entities: tuple[str, ...] = ()  # columns that matter too, across the first one's groups
    other_times: tuple[str, ...] = ()  # features that drift, but that most rows lack


class Case(TypedDict):
    """A kind of new rows, for which a table gets a figure."""

    rows: str  # its name in expected.csv
    meaning: str  # as in "on new rows …"
    folds: str  # as in "the folds are …"
    option: str  # the flag or the argument that asks for this case alone, if there is one


class RoutingColumns(TypedDict):
    """The group and time columns that decide which of a model's two blends gets a row."""

    entity: str | None  # a feature, which only the blend for known rows sees
    time: str | None
    by: NotRequired[str]  # what tells a known entity, if not that feature: its "key" or "copies"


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
    telling: RoutingColumns | None  # if set, the model has a second part, chosen for the last case
    left_out: dict[str, str]  # the reason for each column that is neither a feature nor the target
    format: str  # a sentence that names the training file's format
    options: dict[str, Any]  # those of `LASTING_OPTIONS` that are set
    dependence: dict[str, Any]  # the `Dependence`
    reading: dict[str, Any]  # the `Reading`, which a model keeps


class TableSummary(NamedTuple):
    """A table as it was read, without its values."""

    checksums: list[str]  # for each case of new rows, of all that a learner can see
    n_units: list[int]  # for each case, the rows or groups that its folds draw; 0 for folds in time
    dependence: Dependence
    n_train: int | None  # with a test file, the rows of the training file
    notes: ReadingNotes
    n_numeric: int  # features
    n_categories: list[int]  # of each categorical feature
    text_lengths: list[float]  # of each column of text, in characters on average

    @classmethod
    def of(cls, datasets: list[Dataset], dependence: Dependence) -> "TableSummary":
        """Summarize what `read_cases` gave."""
        data = datasets[-1]  # which lacks no column
        table = data.table
        texts = [table.texts(index) for index, column in enumerate(table.columns) if column.is_text]
        categories = [column.categories for column in table.columns if not column.is_text]
        return cls(
            checksums=[data.checksum() for data in datasets],
            n_units=[data.outer_splitter.count_units(len(table)) for data in datasets],
            dependence=dependence,
            n_train=data.n_train,
            notes=cast(ReadingNotes, data.notes),
            n_numeric=categories.count(None),
            n_categories=[len(names) for names in categories if names is not None],
            text_lengths=[sum(map(len, column)) / len(table) for column in texts],
        )


def describe_features(columns: Sequence[Column]) -> dict[str, str]:
    """Say what is made of each of the user's columns, unless it stays a number."""
    made: dict[str, str] = {}
    for column in columns:
        if column.date:
            before = f"{made[column.source]}," if column.source in made else "its"
            made[column.source] = f"{before} {column.date.part}"
        elif column.is_text:
            made[column.source] = "TF-IDF of its words"
        elif column.categories is not None:
            noun = "category" if len(column.categories) == 1 else "categories"
            made[column.source] = f"{len(column.categories):,} {noun}"
    return made


def describe(notes: ReadingNotes | dict[str, Any]) -> str:
    """Lay out the notes for a terminal: the format and the size, then a section for each list."""
    class_sizes = {label: f"{size:,}" for label, size in notes["classes"].items()}
    columns = {}
    for name, column_type in notes["columns"].items():
        columns[name] = column_type
        if name in notes["made"]:
            columns[name] += f" ({notes['made'][name]})"
        n_missing = notes["missing"].get(name)
        if n_missing:
            columns[name] += f", {n_missing:,} missing"

    sections = {
        "Classes": align(class_sizes),
        "Columns": align(columns),
        "Left out (the option 'keep' overrides a guess)": align(notes["left_out"]),
        "Split": _describe_split(notes["cases"], notes["telling"]),
        "Warnings": [f"- {printable(warning)}" for warning in notes["warnings"]],
    }
    lines = [
        printable(notes["format"]),
        f"Rows: {notes['rows']:,}. Classes: {len(class_sizes):,}. Columns: {len(columns):,}.",
    ]
    for title, entries in sections.items():
        if entries:
            lines += ["", title]
            lines += [f"  {entry}" for entry in entries]
    return "\n".join(lines)


def _describe_split(cases: list[Case], telling: RoutingColumns | None) -> list[str]:
    lines = []
    for case in cases:
        folds = f"folds {case['folds']}" if case["folds"] else "no folds"
        lines.append(printable(f"- For new rows {case['meaning']}: {folds}."))
    if telling:
        lines.append("- The model will tell the last case from the rest, and have a part for each.")
    return lines


def align(entries: dict[str, str]) -> list[str]:
    """Write a line for each name and its value, with the values one below the other."""
    longest_name = max(map(len, entries), default=0)
    width = min(longest_name, _MAX_NAME_WIDTH)
    return [f"{printable(name):{width}}  {value}" for name, value in entries.items()]


def printable(text: str) -> str:
    """Escape line breaks and control codes, so that a label cannot rearrange the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
