"""The cases of new rows that a table gets a figure for, each with its folds and its words."""

from shlex import quote
from typing import NamedTuple

import numpy as np

from rrlearn.data.splitters import ByGroup, Random, Splitter, splitter_for
from rrlearn.data.table import Table
from rrlearn.support.callers import is_command
from rrlearn.tables.cells import Cells
from rrlearn.tables.notes import Case, Dependence
from rrlearn.tables.reading import Reading
from rrlearn.tables.split.copies import number_copies
from rrlearn.tables.split.entities import STEMS, groups_of, number_groups
from rrlearn.tables.split.periods import times_of
from rrlearn.tables.split.search import batches_of

LIKE_THE_TABLE = "like the table's own"


class Split(NamedTuple):
    """One case of new rows, and the splitter whose test rows are of that kind."""

    case: Case
    splitter: Splitter


class Key(NamedTuple):
    """The groups or the times of the rows, and what they are called in a sentence."""

    name: str
    values: np.ndarray


GIVEN = Split(
    Case(rows="like_test_file", meaning="like those of the test file", folds="", option=""),
    Random(),  # for the folds within the training file
)


def split_by(group: Key | None, time: Key | None, option: str = "") -> Split:
    """The case of other groups, of later rows, of both or of neither."""
    if group and time:
        rows = "later_new_groups"
        meaning = f"with another {group.name} and a later {time.name}"
        folds = (
            f"in the order of {time.name}, each trained on earlier rows with another {group.name}"
        )
    elif group:
        rows = "new_groups"
        meaning = f"with another {group.name}"
        folds = f"grouped by {group.name}"
    elif time:
        rows = "later"
        meaning = f"with a later {time.name}"
        folds = f"in the order of {time.name}, each trained on earlier rows"
    else:
        rows = "similar"
        meaning = LIKE_THE_TABLE
        folds = "stratified by class"
    splitter = splitter_for(group.values if group else None, time.values if time else None)
    return Split(Case(rows=rows, meaning=meaning, folds=folds, option=option), splitter)


def found_splits(
    found: Dependence, cells: Cells, table: Table, labels: np.ndarray, reading: Reading
) -> list[Split]:
    """The cases for what a search found. The headline comes first."""
    at_random = "--split random" if is_command() else 'split="random"'
    plain = _without_copies(table) if found.copies else split_by(None, None, at_random)
    if found.batches:
        return [plain, _other_batches(labels)]
    group = _entity(found.entity, found.stem, cells, table, reading) if found.entity else None
    if not found.time:
        return [split_by(group, None), plain] if group else [plain]
    column = table.columns[table.place_of(found.time)].source
    time = Key(f"'{column}'", times_of(table, found.time))
    in_time = f"--time {quote(column)}" if is_command() else f"time=X[{column!r}]"
    later = split_by(None, time, in_time)
    if not found.drifts:
        return [plain, later]
    return [split_by(group, time), later, plain] if group else [later, plain]


def _entity(name: str, stem: str | None, cells: Cells, table: Table, reading: Reading) -> Key:
    written = cells.find_column(name)
    if stem:
        # No cell is quoted, since reports are shared, and the column is mostly a private id.
        words = f"stem of '{name}' ({STEMS[stem]})"
        return Key(words, groups_of(cells, written, stem, reading))
    if name in (column.name for column in table.columns):
        return Key(f"'{name}'", number_groups(table.values_of(name)))
    return Key(f"'{name}'", groups_of(cells, written, None, reading))


def _without_copies(table: Table) -> Split:
    case = Case(
        rows="not_copies",
        meaning=f"{LIKE_THE_TABLE}, but not copies of them",
        folds="stratified by class, with all copies of a row in one fold",
        option="",
    )
    return Split(case, ByGroup(number_copies(table.values)))


def _other_batches(labels: np.ndarray) -> Split:
    case = Case(
        rows="other_batches",
        meaning="from other batches, should the order of the file reflect any",
        folds="in the order of the file, since neighbouring rows are alike",
        option="--group COLUMN" if is_command() else "the argument groups",
    )
    return Split(case, ByGroup(batches_of(labels)))
