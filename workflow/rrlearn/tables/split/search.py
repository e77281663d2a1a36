"""Search a table for what makes its rows depend on each other, and try whether that matters."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from rrlearn.data.splitters import ByGroup, ByTime, Random, places_in_runs
from rrlearn.data.table import Table
from rrlearn.tables.notes import Dependence
from rrlearn.tables.split.copies import has_copies, number_copies
from rrlearn.tables.split.entities import Entity
from rrlearn.tables.split.likeness import Likeness
from rrlearn.tables.split.periods import possible_times, times_of
from rrlearn.tables.split.trial import Trial, clear_rise, sample_of_groups

MAX_SCREENED = 200  # entities
MAX_TRIED_ENTITIES = 3
MAX_TRIED_TIMES = 2
LEAD_TO_REPLACE = 0.05  # by which an entity must matter more than one whose rows are more alike
STRETCH = 20  # rows that a sample takes together, so that neighbours stay neighbours
BATCHES = 5
MIN_RISE_BY_BATCH = 0.05  # more than for a column, since the file may merely be sorted


def find_dependence(table: Table, labels: np.ndarray, entities: Iterable[Entity]) -> Dependence:
    """The copies, the entity and the time that random folds would be flattered by."""
    search = _Search(table, labels)
    copies = search.set_copies_aside()
    times = list(islice(possible_times(table), MAX_TRIED_TIMES))
    drifting = next(filter(search.drifts, times), None)
    if entity := search.entity(each for each in entities if each.column != drifting):
        return Dependence(copies, entity.column, entity.stem, drifting, drifts=bool(drifting))
    if drifting:
        return Dependence(copies, time=drifting, drifts=True)
    # The trial misses a slight drift, and so later dates get a figure all the same.
    date = next((name for name in times if table.columns[table.place_of(name)].date), None)
    return Dependence(copies, time=date, batches=not (copies or date) and search.has_batches())


def batches_of(labels: np.ndarray) -> np.ndarray:
    """Cut the rows of each class into stretches, in the order of the file."""
    order = np.argsort(labels, stable=True)
    place_in_class = places_in_runs(labels[order])
    batches = np.empty(len(labels), np.int64)
    batches[order] = place_in_class * BATCHES // np.bincount(labels)[labels[order]]
    return batches


class _Search:
    """The trials on one table."""

    def __init__(self, table: Table, labels: np.ndarray) -> None:
        self.table = table
        self.labels = labels
        self.rows = np.arange(len(labels))
        self.at_random: dict[bytes, np.ndarray] = {}  # the losses, by the trial's rows

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.table, self.labels)

    def set_copies_aside(self) -> bool:
        """Whether there are copies that matter. If so, later trials take one row of each."""
        if not has_copies(self.table.values, self.labels):
            return False
        copies = number_copies(self.table.values)
        trial = self._trial(copies)
        if not clear_rise(self._losses_at_random(trial), trial.losses(ByGroup(copies))):
            return False
        self.rows = np.sort(np.unique(copies, return_index=True)[1])
        return True

    def entity(self, entities: Iterable[Entity]) -> Entity | None:
        """The one under whose folds the loss rises most, if it clearly does."""
        screened = sorted(entities, key=lambda entity: not entity.is_marked)[:MAX_SCREENED]
        scored = [(each, self.likeness.within(each, self.rows)) for each in screened]
        scored.sort(key=lambda pair: (pair[0].may_be_measured, -pair[1]))
        alike = [entity for entity, likeness in scored if likeness]
        chosen = None
        rise_to_beat = 0.0
        for entity in alike[:MAX_TRIED_ENTITIES]:
            if chosen and entity.may_be_measured:
                break
            if (rise := self._rise_by_group(entity)) > rise_to_beat:
                chosen = entity
                rise_to_beat = rise + LEAD_TO_REPLACE
        return chosen

    def drifts(self, feature: str) -> bool:
        """Whether the loss clearly rises under folds in the order of a feature."""
        times = times_of(self.table, feature)
        place_in_time = np.argsort(np.argsort(times, stable=True))
        trial = self._trial(place_in_time // STRETCH)
        return clear_rise(self._losses_at_random(trial), trial.losses(ByTime(times))) > 0

    def has_batches(self) -> bool:
        """Whether the loss clearly rises if neighbouring rows stay in one fold."""
        if not self.likeness.of_neighbours():
            return False
        trial = self._trial(self.rows // STRETCH)
        by_batch = trial.losses(ByGroup(batches_of(self.labels)))
        return clear_rise(self._losses_at_random(trial), by_batch) > MIN_RISE_BY_BATCH

    def _rise_by_group(self, entity: Entity) -> float:
        trial = self._trial(entity.groups)
        at_random = self._losses_at_random(trial)
        if entity.column in (column.name for column in self.table.columns):
            # Trees learn little from one column with many values, where other learners would.
            knowing = trial.losses(Random(), entity.groups)
            at_random = min(at_random, knowing, key=np.mean)
        return clear_rise(at_random, trial.losses(ByGroup(entity.groups)))

    def _losses_at_random(self, trial: Trial) -> np.ndarray:
        """All trials on a small table have the same rows, and share these."""
        key = trial.rows.tobytes()
        if key not in self.at_random:
            self.at_random[key] = trial.losses(Random())
        return self.at_random[key]

    def _trial(self, groups: np.ndarray) -> Trial:
        return Trial.of(self.table.values, self.labels, sample_of_groups(groups, self.rows))
