"""Search a table for what makes its rows depend on each other, and try whether that matters."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.reader.leaks import has_copies, number_copies
from rrlearn.data.reader.notes import Dependence
from rrlearn.data.reader.split.entities import Entity, possible_times, times_of
from rrlearn.data.reader.split.near_copies import ASKED_ROWS, MAX_ROWS, Neighbours
from rrlearn.data.splitters import ByGroup, ByTime, Fold, Random, Splitter, places_in_runs
from rrlearn.data.table import Table

ROWS = 2000
MAX_ROWS_A_GROUP = 100
MAX_CLASSES = 50  # a sample has too few rows of the rarer ones
MAX_COLUMNS = 100
TREES = 30
FOLDS = 3
SEED = 0
SHARPNESS = 4  # the higher, the more of a row's vote goes to its likeliest class
PRIOR_ROWS = 4  # that an entity needs for its own classes to count as much as the table's

# A loss is clearly higher if it exceeds another by this much, and by so many standard errors.
MIN_RISE = 0.02
MIN_STANDARD_ERRORS = 2

LIKENESS_COLUMNS = 40
LIKENESS_STANDARD_ERRORS = 4  # strict, since each column of a table gets its chance

MAX_SCREENED = 200  # entities
MAX_TRIED_ENTITIES = 3
MAX_TRIED_TIMES = 8
MIN_SHARE_WITH_A_TIME = 0.5  # of the rows, for folds in its order
MIN_CROSSING = 1.1  # pairs of two entities' values, for each value of the finer one
LEAD_TO_REPLACE = 0.05  # by which an entity must matter more than one whose rows are more alike
STRETCH = 20  # rows that a sample takes together, so that neighbours stay neighbours
BATCHES = 5
MIN_RISE_BY_BATCH = 0.05  # more than for a column, since the file may merely be sorted


class Trial(NamedTuple):
    """Some rows of a table, as the forest gets them."""

    rows: np.ndarray
    values: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> "Trial":
        """Set up the trial on these rows, as far as they are of the commonest classes."""
        commonest = np.argsort(-np.bincount(labels[rows]), stable=True)[:MAX_CLASSES]
        rows = rows[np.isin(labels[rows], commonest)]
        sample = values[np.ix_(rows, some_columns(values, MAX_COLUMNS))]
        below_all = np.nan_to_num(sample).min(axis=0) - 1
        _, renumbered = np.unique(labels[rows], return_inverse=True)
        return cls(rows, np.where(np.isnan(sample), below_all, sample), renumbered)

    def losses(self, splitter: Splitter, entities: np.ndarray | None = None) -> np.ndarray:
        """Compute each row's soft error, which varies less than 0 or 1. It is NaN if untested.

        If there are `entities`, the forest also knows which classes each had in training.
        """
        losses = np.full(len(self.rows), np.nan)
        for fold in splitter.take(self.rows).split(self.labels, FOLDS, SEED):
            # Fewer training rows would raise the loss by themselves.
            if len(fold.train) >= len(self.rows) / FOLDS:
                probabilities = self._predict(fold)
                if entities is not None:
                    probabilities = self._updated(probabilities, fold, entities[self.rows])
                votes = probabilities**SHARPNESS
                right = votes[np.arange(len(fold.test)), self.labels[fold.test]]
                losses[fold.test] = 1 - right / votes.sum(axis=1)
        return losses

    def _predict(self, fold: Fold) -> np.ndarray:
        from sklearn import config_context  # late, since most tables need no trial
        from sklearn.ensemble import ExtraTreesClassifier

        forest = ExtraTreesClassifier(TREES, random_state=SEED)
        with config_context(skip_parameter_validation=True):  # which each tree would repeat
            forest.fit(self.values[fold.train], self.labels[fold.train])
        probabilities = np.zeros((len(fold.test), self.labels.max() + 1))
        probabilities[:, forest.classes_] = forest.predict_proba(self.values[fold.test])
        return probabilities

    def _updated(self, probabilities: np.ndarray, fold: Fold, entities: np.ndarray) -> np.ndarray:
        """Apply Bayes' rule, with how much commoner each class is in a row's entity."""
        _, entities = np.unique(entities, return_inverse=True)
        counts = np.zeros((entities.max() + 1, probabilities.shape[1]))
        np.add.at(counts, (entities[fold.train], self.labels[fold.train]), 1)
        shares = (counts.sum(axis=0) + 1) / len(fold.train)
        lift = counts[entities[fold.test]] / shares + PRIOR_ROWS
        updated = (probabilities + shares / TREES) * lift
        return updated / updated.sum(axis=1, keepdims=True)


def clear_rise(before: np.ndarray, after: np.ndarray) -> float:
    """Measure by how much the mean of the rows' losses has risen, or give 0 if not clearly."""
    is_tested = ~np.isnan(after)
    if not is_tested.any() or np.isnan(before).all():
        return 0.0
    rise = np.nanmean(after) - np.nanmean(before)
    if is_tested.all():
        standard_error = np.nanstd(after - before) / np.sqrt(len(after))
    else:  # later rows may simply be harder, and so they are not paired
        standard_error = np.nanstd(after) / np.sqrt(is_tested.sum())
    return float(rise) if rise > max(MIN_RISE, MIN_STANDARD_ERRORS * standard_error) else 0.0


def sample_of_groups(groups: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Draw up to ROWS rows group by group, since a sample of rows would part the groups."""
    if len(among) <= ROWS:
        return among
    rng = np.random.default_rng(SEED)
    turn = rng.permutation(groups.max() + 1)[groups[among]]
    order = np.argsort(turn + rng.random(len(among)))
    place_in_group = places_in_runs(turn[order])
    most = max(MAX_ROWS_A_GROUP, ROWS // np.count_nonzero(place_in_group == 0))
    return np.sort(among[order[place_in_group < most][:ROWS]])


def some_columns(values: np.ndarray, most: int) -> np.ndarray:
    """Return the places of up to so many columns, spread evenly over the table."""
    return np.unique(np.linspace(0, values.shape[1] - 1, most).round().astype(int))


class Likeness:
    """Measures how far apart two rows of a table are, in their features and in their class."""

    def __init__(self, table: Table, labels: np.ndarray) -> None:
        places = some_columns(table.values, LIKENESS_COLUMNS)
        self.sources = np.array([table.columns[index].source for index in places])
        self.values = table.values[:, places]
        self.labels = labels
        spread = np.ma.masked_invalid(self.values[:: 1 + len(labels) // ROWS]).std(axis=0)
        # Any two categories are as far apart as two numbers can be.
        is_number = ~table.categorical[places] & (spread.filled(0) > 0)
        self.reach = np.where(is_number, 2 * spread.filled(0), 1)

    def within(self, entity: Entity, among: np.ndarray) -> float:
        """Measure how much more alike an entity's rows are than any two, or 0 if not clearly.

        A number whose neighbouring values have alike rows is a measurement. Ids that count up may
        have such neighbours too, so for them a jump in likeness between the two counts.
        """
        groups = entity.groups
        column = entity.column
        rng = np.random.default_rng(SEED)
        order = among[np.argsort(groups[among] + rng.random(len(among)))]
        sizes = np.bincount(groups[among])
        if sizes.max() == 1:
            return 0.0
        has_mate = np.diff(groups[order], append=-1) == 0
        # One common value, such as 0, must not speak for a whole column.
        is_typical = places_in_runs(groups[order]) < np.median(sizes[sizes > 1])
        places = rng.permutation(np.flatnonzero(has_mate & is_typical))[:ROWS]
        rows = order[places]
        far = self._distances(rows, rng.choice(among, len(rows)), column)
        same = self._distances(rows, order[places + 1], column)
        lines = slice(1 if entity.needs_features else None)
        if not entity.may_be_measured:
            return _clear_share((far - same)[lines], far[lines])
        next_group = np.searchsorted(groups[order], groups[rows], side="right")
        next_group %= len(order)
        in_next_group = next_group + rng.integers(sizes[groups[order[next_group]]])
        near = self._distances(rows, order[in_next_group], column)
        if not entity.is_counted and _clear_share((far - near)[:1], far[:1]):
            return 0.0
        return _clear_share(((near - same) - (far - near))[lines], far[lines])

    def of_neighbours(self) -> float:
        """Measure the same as `within`, for a row and the next one of its class in the file."""
        rng = np.random.default_rng(SEED)
        in_file_order = np.argsort(self.labels, stable=True)
        shuffled = np.argsort(self.labels + rng.random(len(self.labels)))
        places = rng.permutation(np.flatnonzero(np.diff(self.labels[in_file_order]) == 0))[:ROWS]
        far = self._distances(shuffled[places], shuffled[places + 1])
        near = self._distances(in_file_order[places], in_file_order[places + 1])
        return _clear_share(far - near, far)

    def _distances(self, first: np.ndarray, second: np.ndarray, without: str = "") -> np.ndarray:
        """Compute distances from 0 to 1, with a line for the features and one for the class."""
        gaps = np.abs(self.values[first] - self.values[second]) / self.reach
        gaps[:, self.sources == without] = 0
        features = np.nan_to_num(gaps).clip(max=1).mean(axis=1)
        return np.array([features, self.labels[first] != self.labels[second]])


def _clear_share(gains: np.ndarray, distances: np.ndarray) -> float:
    """Sum the clear gains as shares of the distances, over the features and the class."""
    n_pairs = gains.shape[1]
    if n_pairs < 2:
        return 0.0
    gain = gains.mean(axis=1)
    is_clear = gain > LIKENESS_STANDARD_ERRORS * gains.std(axis=1) / np.sqrt(n_pairs)
    return float((gain[is_clear] / distances.mean(axis=1)[is_clear].clip(gain[is_clear])).sum())


def find_dependence(table: Table, labels: np.ndarray, entities: Iterable[Entity]) -> Dependence:
    """Find the copies, the entity and the time that would leak across random folds."""
    search = _Search(table, labels)
    copies = search.set_copies_aside()
    times = list(islice(possible_times(table), MAX_TRIED_TIMES))
    rises = {name: search.rise_in_time(name) for name in times}
    usable = [name for name in times if search.share_with(name) >= MIN_SHARE_WITH_A_TIME]
    drifting = max(filter(rises.get, usable), key=rises.__getitem__, default=None)
    # The trial misses a slight drift, and so later dates get a figure all the same.
    dates = (name for name in usable if table.columns[table.index_of(name)].date)
    found = Dependence(
        copies,
        time=drifting or next(dates, None),
        drifts=bool(drifting),
        other_times=tuple(name for name in times if rises[name] and name not in usable),
    )
    if mattering := search.entities(entity for entity in entities if entity.column != drifting):
        first, *others = mattering
        crossing = (other.column for other in others if _cross(first, other))
        return found._replace(
            entity=first.column, stem=first.stem, other_entities=tuple(dict.fromkeys(crossing))
        )
    if neighbours := Neighbours.of(table, labels, ASKED_ROWS):
        if neighbours.are_interpolated():
            found = found._replace(near=True, copies=False)
        elif clear_rise(neighbours.errors(False), neighbours.errors(True)):
            found = found._replace(near=True, copies=len(table) <= MAX_ROWS and not drifting)
    return found._replace(batches=not (found.copies or found.time) and search.has_batches())


def _cross(first: Entity, second: Entity) -> bool:
    """Tell whether neither entity's groups lie within the other's."""
    n_pairs = number_copies(np.column_stack([first.groups, second.groups])).max()
    return bool(n_pairs > MIN_CROSSING * max(first.groups.max(), second.groups.max()))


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
        """Tell whether there are copies that matter. If so, later trials take one row of each."""
        if not has_copies(self.table.values, self.labels):
            return False
        copies = number_copies(self.table.values)
        trial = self._trial(copies)
        if not clear_rise(self._losses_at_random(trial), trial.losses(ByGroup(copies))):
            return False
        self.rows = np.sort(np.unique(copies, return_index=True)[1])
        return True

    def entities(self, entities: Iterable[Entity]) -> list[Entity]:
        """Find those under whose folds the loss clearly rises. The one to split by comes first."""
        screened = sorted(entities, key=lambda entity: not entity.is_marked)[:MAX_SCREENED]
        scored = [(entity, self.likeness.within(entity, self.rows)) for entity in screened]
        scored.sort(key=lambda pair: (pair[0].may_be_measured, -pair[1]))
        alike = [entity for entity, likeness in scored if likeness]
        mattering: list[Entity] = []
        rise_to_beat = 0.0
        for entity in alike[:MAX_TRIED_ENTITIES]:
            rise = self._rise_by_group(entity)
            if rise > rise_to_beat and not (mattering and entity.may_be_measured):
                mattering.insert(0, entity)
                rise_to_beat = rise + LEAD_TO_REPLACE
            elif rise:
                mattering.append(entity)
        return mattering

    def share_with(self, feature: str) -> float:
        """Give the share of the rows that have a value of a feature."""
        return float(np.mean(~np.isnan(self.table.values_of(feature))))

    def rise_in_time(self, feature: str) -> float:
        """Measure the clear rise of the loss under folds in the order of a feature."""
        times = times_of(self.table, feature)
        place_in_time = np.argsort(np.argsort(times, stable=True))
        among = self.rows[~np.isnan(times[self.rows])]
        if not len(among):
            return 0.0
        rows = sample_of_groups(place_in_time // STRETCH, among)
        trial = Trial.of(self.table.values, self.labels, rows)
        return clear_rise(self._losses_at_random(trial), trial.losses(ByTime(times)))

    def has_batches(self) -> bool:
        """Tell whether the loss clearly rises if neighbouring rows stay in one fold."""
        if not self.likeness.of_neighbours() or self._is_sorted():
            return False
        trial = self._trial(self.rows // STRETCH)
        by_batch = trial.losses(ByGroup(batches_of(self.labels)))
        return clear_rise(self._losses_at_random(trial), by_batch) > MIN_RISE_BY_BATCH

    def _is_sorted(self) -> bool:
        """Tell whether the file is sorted by a feature, which is why neighbours are alike."""
        is_within_class = np.diff(self.labels) == 0
        for column, values in zip(self.table.columns, self.table.values.T, strict=True):
            steps = np.diff(
                values
                if column.categories is None
                else pd.factorize(values, use_na_sentinel=False)[0]
            )
            is_monotone = not ((steps > 0).any() and (steps < 0).any())
            if is_monotone and not column.is_text and (abs(steps[is_within_class]) > 0).any():
                return True
        return False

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
