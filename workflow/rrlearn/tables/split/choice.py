"""Choose how a table is split, and make a data set for each case of new rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.tables.cells import Cells
from rrlearn.tables.columns.features import source_names
from rrlearn.tables.notes import Dependence, Telling
from rrlearn.tables.options import TableOptions
from rrlearn.tables.reading import Reading
from rrlearn.tables.split.cases import GIVEN, Split, found_splits
from rrlearn.tables.split.entities import has_fractions, possible_entities
from rrlearn.tables.split.named import named_split
from rrlearn.tables.split.search import find_dependence


class ChosenSplit(NamedTuple):
    """A table's cases. The fields are those of `ReadingNotes`, and what a search found."""

    splits: list[Split]
    doubts: list[str]
    telling: Telling | None = None
    dependence: Dependence = Dependence()

    def seen(self, table: Table) -> Table:
        """The columns that the headline's model learns from."""
        entity = self.telling and self.telling["entity"]
        return table.without(entity) if entity else table

    def datasets(self, data: Dataset) -> list[Dataset]:
        """The table for each case.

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
    return ChosenSplit(splits, [], _telling(found, table), found)


def _joined(found: Dependence, earlier: Dependence, names: list[str]) -> Dependence:
    """Add what a search has missed this time, as far as these columns still show it."""
    if not found.entity and earlier.entity in names:
        found = found._replace(entity=earlier.entity, stem=earlier.stem, batches=False)
    if earlier.drifts and not found.drifts:
        found = found._replace(time=earlier.time, drifts=True, batches=False)
    return found._replace(copies=found.copies or earlier.copies)


def _columns_to_search(cells: Cells, table: Table, options: TableOptions) -> list[str]:
    """Also those that are left out, since an id mostly is."""
    taken = {cells.find_column(name) for name in (options.target, options.weight) if name}
    taken |= {column.source for column in table.columns if column.date}
    # Of a new value in the only feature nothing could be said, so none is expected.
    if len(source_names(table.columns)) == 1:
        taken.add(table.columns[0].source)
    return [name for name, values in cells.columns.items() if values and name not in taken]


def _telling(found: Dependence, table: Table) -> Telling | None:
    """None unless the model can see all that was found."""
    if found.entity and (found.stem or not _is_id_feature(found.entity, table)):
        return None
    return Telling(entity=found.entity, time=found.time) if found.entity or found.drifts else None


def _is_id_feature(name: str, table: Table) -> bool:
    """Not text, of which a model keeps none, nor fractions, which also describe a new entity."""
    plain = [column.name for column in table.columns if not column.is_text]
    return name in plain and not has_fractions(table.values_of(name))
