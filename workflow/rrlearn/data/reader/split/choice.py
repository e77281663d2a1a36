"""Choose how a table is split, and make a data set for each case of new rows."""

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.cells import Cells
from rrlearn.data.reader.columns.dates import rank_times
from rrlearn.data.reader.columns.features import source_names
from rrlearn.data.reader.ids import groups_of, keys_of, number_groups
from rrlearn.data.reader.leaks import number_copies
from rrlearn.data.reader.notes import Case, Dependence, RoutingColumns
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.spelling import is_missing
from rrlearn.data.reader.split.entities import (
    STEMS,
    classes_have_groups,
    exceeds_floats,
    has_fractions,
    possible_entities,
    times_of,
)
from rrlearn.data.reader.split.near_copies import number_near_copies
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
    plain = split_by(None, None, at_random)
    if found.batches:
        return [plain, _other_batches(labels)]
    group = _entity(found.entity, found.stem, cells, table, reading) if found.entity else None
    later = []
    time = None
    if found.time:
        column = table.columns[table.index_of(found.time)].source
        time = Key(f"'{column}'", times_of(table, found.time))
        later = [split_by(None, time, _flag("time", column))]
    if found.drifts:
        return [split_by(group, time), *later, plain] if group else [*later, plain]
    if group:
        return [split_by(group, None), *later, plain]
    if found.copies:
        return [_without_copies(table, labels, found.near), *later, plain]
    return [plain, *later]


def _flag(option: str, column: str) -> str:
    argument = "groups" if option == "group" else option
    return f"--{option} {quote(column)}" if is_command() else f"{argument}=X[{column!r}]"


def _suspicions(found: Dependence, table: Table) -> Iterator[str]:
    """Name what the search suspects and the folds do not respect, and say how to test it."""
    for column in found.other_entities:
        yield (
            f"Rows with the same '{column}' are alike too, and the tests mix them. If new rows "
            "will have another one, the error may be far higher. "
            f"{_flag('group', column)} tests that."
        )
    for feature in found.other_times:
        column = table.columns[table.index_of(feature)].source
        yield (
            f"Rows with a later '{column}' are harder, but most rows have none. On the rows that "
            f"have one, {_flag('time', column)} tests that."
        )
    if found.near and not found.copies:
        yield (
            "Many rows are near copies of others, as oversampling makes them, and the tests mix "
            "them. On fresh rows the error may be far higher. To test that, run again on the "
            "original rows alone."
        )
    elif found.copies and (found.entity or found.drifts):
        yield f"Many rows are copies, and the figure for rows {LIKE_THE_TABLE} counts on that."


def _entity(name: str, stem: str | None, cells: Cells, table: Table, reading: Reading) -> Key:
    written = cells.find_column(name)
    if stem:
        # No cell is quoted, since reports are shared, and the column is mostly a private id.
        words = f"stem of '{name}' ({STEMS[stem]})"
        return Key(words, groups_of(cells, written, stem, reading))
    if _is_id_feature(name, table) and table.categorical[table.index_of(name)]:
        return Key(f"'{name}'", number_groups(table.values_of(name)))
    return Key(f"'{name}'", groups_of(cells, written, None, reading))


def _without_copies(table: Table, labels: np.ndarray, are_near: bool) -> Split:
    copies = "near copies" if are_near else "copies"
    case = Case(
        rows="not_copies",
        meaning=f"that are not {copies} of the table's own",
        folds=f"stratified by class, with all {copies} of a row in one fold",
        option="",
    )
    groups = number_near_copies(table, labels) if are_near else number_copies(table.values)
    return Split(case, ByGroup(groups))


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
                f"Column {group.name} has only {texts.nunique()} groups. The scores from so few "
                "say little about a new group."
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
    keys: np.ndarray | None = None  # of the rows' entities, where the routing needs them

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
        if not self.telling:
            return [cautious, *(replace(cautious, tested_by=splitter) for splitter in others)]
        *middle, at_random = others
        known = replace(data, table=replace(data.table, keys=self.keys), splitter=at_random)
        # Without a drift, a known entity's later rows go to the part for known rows.
        for_later = known if self.dependence.entity and not self.dependence.drifts else cautious
        return [cautious, *(replace(for_later, tested_by=splitter) for splitter in middle), known]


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
    routing = _routing_columns(found, table)
    keys = None
    if routing and routing.get("by") == "key":
        assert found.entity
        keys = keys_of(cells, cells.find_column(found.entity), found.stem, reading)
    elif routing and routing.get("by") == "copies":
        keys = splits[0].splitter.together(len(table))
    return ChosenSplit(splits, list(_suspicions(found, table)), routing, found, keys)


def _joined(found: Dependence, earlier: Dependence, names: list[str]) -> Dependence:
    """Add what a search has missed this time, as far as these columns still show it."""
    if not found.entity and earlier.entity in names:
        found = found._replace(entity=earlier.entity, stem=earlier.stem, batches=False)
    if earlier.drifts and not found.drifts:
        found = found._replace(time=earlier.time, drifts=True, batches=False)
    has_copies = found.copies or (earlier.copies and not (earlier.near or found.near))
    return found._replace(copies=has_copies, batches=found.batches and not has_copies)


def _columns_to_search(cells: Cells, table: Table, options: TableOptions) -> list[str]:
    """List the columns to search. Those that are left out count too, since an id mostly is."""
    taken = {cells.find_column(name) for name in (options.target, options.weight) if name}
    taken |= {column.source for column in table.columns if column.date}
    # Of a new value in the only feature nothing could be said, so none is expected.
    if len(source_names(table.columns)) == 1:
        taken.add(table.columns[0].source)
    return [name for name, values in cells.columns.items() if values and name not in taken]


def _routing_columns(found: Dependence, table: Table) -> RoutingColumns | None:
    """Say how a model tells rows like the table's own from those of the headline, if it must."""
    time = found.time if found.drifts else None
    if name := found.entity:
        is_feature = not found.stem and _is_id_feature(name, table)
        routing = RoutingColumns(entity=name if is_feature else None, time=time)
        if not is_feature or exceeds_floats(table.values_of(name)):
            routing["by"] = "key"
        return routing
    if time:
        return RoutingColumns(entity=None, time=time)
    # A model keeps no text, and so could not know a copy again.
    if found.copies and not any(column.is_text for column in table.columns):
        return RoutingColumns(entity=None, time=None, by="copies")
    return None


def _is_id_feature(name: str, table: Table) -> bool:
    """Tell whether a feature is an id. Text is not kept, and fractions describe new ones too."""
    plain = [column.name for column in table.columns if not column.is_text]
    return name in plain and not has_fractions(table.values_of(name))
