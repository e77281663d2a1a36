"""Choose how a table is split, and make a data set for each case of new rows."""

from dataclasses import replace
from shlex import quote
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.columns.dates import rank_times
from rrlearn.data.reader.columns.features import source_names
from rrlearn.data.reader.leaks import number_copies
from rrlearn.data.reader.notes import Case, Dependence, RoutingColumns
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.spelling import is_missing
from rrlearn.data.reader.split.entities import (
    STEMS,
    classes_have_groups,
    groups_of,
    has_fractions,
    number_groups,
    possible_entities,
    times_of,
)
from rrlearn.data.reader.split.search import batches_of, find_dependence
from rrlearn.data.splitters import ByGroup, Random, Splitter, splitter_for
from rrlearn.data.table import Table
from rrlearn.support.messages import fix, is_command

LIKE_THE_TABLE = "like the table's own"

FEW_GROUPS = 10
USUAL_FOLDS = 5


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
    """Make the case of other groups, of later rows, of both or of neither."""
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
    """Make the cases for what a search found. The headline comes first."""
    at_random = "--split random" if is_command() else 'split="random"'
    plain = _without_copies(table) if found.copies else split_by(None, None, at_random)
    if found.batches:
        return [plain, _other_batches(labels)]
    group = _entity(found.entity, found.stem, cells, table, reading) if found.entity else None
    if not found.time:
        return [split_by(group, None), plain] if group else [plain]
    column = table.columns[table.index_of(found.time)].source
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


def named_split(
    cells: Cells, labels: np.ndarray, options: TableOptions, reading: Reading
) -> tuple[Split, list[str]]:
    """Split as the options say, and explain each part of that which the rows do not allow."""
    doubts = []
    group = None
    if options.group:
        texts = _read_column(cells, options.group, "group", options)
        group = Key(f"'{texts.name}'", texts.factorize(sort=True)[0].astype(np.int64))
        if not classes_have_groups(group.values, labels):
            doubts.append(
                f"The score for another {group.name} cannot be estimated, since most rows are of "
                "a class that has only one. It may be far worse."
            )
            group = None
        elif texts.nunique() < FEW_GROUPS:
            cells.warnings.append(
                f"Column {group.name} has only {texts.nunique()} groups. There can be no more "
                "folds than that, and the scores say little about a new group."
            )

    time = None
    if options.time:
        texts = _read_column(cells, options.time, "time", options)
        time = Key(f"'{texts.name}'", rank_times(cells, str(texts.name), reading))
        if not any(split_by(group, time).splitter.split(labels, USUAL_FOLDS, 0)):
            doubts.append(
                f"The score for a later {time.name} cannot be estimated, since there are too few "
                "periods to test on. It may be far worse."
            )
            time = None
    return split_by(group, time), doubts


def _read_column(cells: Cells, name: str, option: str, options: TableOptions) -> pd.Series:
    texts = cells.texts(cells.find_column(name))
    missing = texts[texts.isin([text for text in texts.unique() if is_missing(text, options)])]
    if not missing.empty:
        advice = fix("Fill it in", "delete the row", "set the option 'missing'")
        raise cells.error_at(
            missing, f"counts as missing, and each row needs a {option}. {advice}."
        )
    return texts


class ChosenSplit(NamedTuple):
    """A table's cases. The fields are those of `ReadingNotes`, and what a search found."""

    splits: list[Split]
    doubts: list[str]
    telling: RoutingColumns | None = None
    dependence: Dependence = Dependence()

    def seen(self, table: Table) -> Table:
        """Return the columns that the headline's model learns from."""
        entity = self.telling and self.telling["entity"]
        return table.without(entity) if entity else table

    def datasets(self, data: Dataset) -> list[Dataset]:
        """Return the table for each case.

        The model is tuned for the headline, and the other cases only test it. But if it can tell
        rows like the table's own from the rest, those get a part that is tuned for them. Only
        that part sees the entity's column, which says nothing of a new entity.
        """
        headline, *others = (split.splitter for split in self.splits)
        cautious = replace(data, table=self.seen(data.table), splitter=headline)
        datasets = [cautious, *(replace(cautious, tested_by=splitter) for splitter in others)]
        if self.telling:
            datasets[-1] = replace(data, splitter=others[-1])
        return datasets


def choose_split(
    cells: Cells,
    table: Table,
    labels: np.ndarray,
    reading: Reading,
    options: TableOptions,
    found: Dependence | None,
    earlier: Dependence,
) -> ChosenSplit:
    """Split by the options, or else by a search of the rows, unless its result is `found`.

    `earlier` is what tied the rows of a model that is fitted again. That holds for these rows too.
    """
    if options.test:
        return ChosenSplit([GIVEN], doubts=[])
    if options.group or options.time or options.split == "random":
        split, doubts = named_split(cells, labels, options, reading)
        return ChosenSplit([split], doubts)
    if found is None:
        names = _columns_to_search(cells, table, options)
        found = find_dependence(
            table, labels, possible_entities(cells, names, table, labels, reading)
        )
        found = _joined(found, earlier, names)
    splits = found_splits(found, cells, table, labels, reading)
    return ChosenSplit(splits, [], _routing_columns(found, table), found)


def _joined(found: Dependence, earlier: Dependence, names: list[str]) -> Dependence:
    """Add what a search has missed this time, as far as these columns still show it."""
    if not found.entity and earlier.entity in names:
        found = found._replace(entity=earlier.entity, stem=earlier.stem, batches=False)
    if earlier.drifts and not found.drifts:
        found = found._replace(time=earlier.time, drifts=True, batches=False)
    return found._replace(copies=found.copies or earlier.copies)


def _columns_to_search(cells: Cells, table: Table, options: TableOptions) -> list[str]:
    """List the columns to search. Those that are left out count too, since an id mostly is."""
    taken = {cells.find_column(name) for name in (options.target, options.weight) if name}
    taken |= {column.source for column in table.columns if column.date}
    # Of a new value in the only feature nothing could be said, so none is expected.
    if len(source_names(table.columns)) == 1:
        taken.add(table.columns[0].source)
    return [name for name, values in cells.columns.items() if values and name not in taken]


def _routing_columns(found: Dependence, table: Table) -> RoutingColumns | None:
    """Name the columns that route a row to a case, or None if the model cannot see all."""
    if found.entity and (found.stem or not _is_id_feature(found.entity, table)):
        return None
    return (
        RoutingColumns(entity=found.entity, time=found.time)
        if found.entity or found.drifts
        else None
    )


def _is_id_feature(name: str, table: Table) -> bool:
    """Tell whether a feature is an id. Text is not kept, and fractions describe new ones too."""
    plain = [column.name for column in table.columns if not column.is_text]
    return name in plain and not has_fractions(table.values_of(name))
