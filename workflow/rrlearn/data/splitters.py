"""Splitters: the ways to divide rows into folds. Each knows which of its rows are independent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar, NamedTuple, Self

import numpy as np

NEVER_TESTED = -1
NOT_SAMPLED = -2  # such a row neither trains nor tests


class Fold(NamedTuple):
    """One split of a data set, as row numbers."""

    number: int
    train: np.ndarray
    test: np.ndarray


class Unit(StrEnum):
    """What counts as one independent observation in an interval or a test."""

    ROW = "row"
    GROUP = "group"
    PERIOD = "period"


@dataclass(frozen=True)
class Splitter:
    """The base of all splitters. Each field of a subclass has an entry for each row."""

    name: ClassVar[str]  # in a stored data set
    unit: ClassVar[Unit] = Unit.ROW  # what is independent under it
    is_repeatable: ClassVar[bool] = True  # whether another seed gives other folds

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        """Return the fold in which each row is tested, or NEVER_TESTED."""
        raise NotImplementedError

    def may_train(self, is_test: np.ndarray) -> np.ndarray:
        """Tell whether each row may train a model that is tested on these rows."""
        return ~is_test

    def together(self, n_rows: int) -> np.ndarray:
        """Number the rows. Those that share a number are never on both sides of a fold."""
        return np.arange(n_rows)

    def count_units(self, n_rows: int) -> int:
        """Count the rows or groups that it deals out at random."""
        return len(np.unique(self.together(n_rows))) if self.is_repeatable else 0

    def units(self, rows: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Number the unit of each of these test rows, given the fold that tested it."""
        return rows

    def folds(self, fold_of_row: np.ndarray) -> Iterator[Fold]:
        """Return each fold of an assignment that has rows to train on."""
        for number in np.unique(fold_of_row[fold_of_row > NEVER_TESTED]):
            is_test = fold_of_row == number
            trains = self.may_train(is_test) & (fold_of_row != NOT_SAMPLED)
            if trains.any():
                yield Fold(int(number), np.flatnonzero(trains), np.flatnonzero(is_test))

    def split(self, labels: np.ndarray, n_folds: int, seed: int) -> Iterator[Fold]:
        """Return the folds of a cross-validation. They are fewer if the groups or the times are."""
        return self.folds(self.assign(labels, n_folds, seed))

    def take(self, rows: np.ndarray) -> Self:
        """Return the splitter of these rows."""
        return replace(self, **{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Random(Splitter):
    """Random folds, each with the classes in proportion."""

    name = "random"

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        # Dealing the rows out like cards also suits classes with fewer rows than folds.
        fold_of_row = np.empty(len(labels), np.int32)
        fold_of_row[shuffle_within_classes(labels, seed)] = np.arange(len(labels)) % n_folds
        return fold_of_row


@dataclass(frozen=True)
class ByGroup(Splitter):
    """Each group stays in one fold, and the groups of a class are spread over the folds."""

    groups: np.ndarray

    name = "group"
    unit = Unit.GROUP

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        _, group_of_row = np.unique(self.groups, return_inverse=True)
        return Random().assign(_main_classes(group_of_row, labels), n_folds, seed)[group_of_row]

    def together(self, n_rows: int) -> np.ndarray:
        return self.groups

    def units(self, rows: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return self.groups[rows]


@dataclass(frozen=True)
class ByTime(Splitter):
    """Each fold tests one period, and trains on the rows before it."""

    times: np.ndarray  # a row with NaN neither trains nor tests

    name = "time"
    unit = Unit.PERIOD
    is_repeatable = False

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        """The first half of the rows only trains, so that each fold has most of the table."""
        has_time = ~np.isnan(self.times)
        _, instants, sizes = np.unique(
            self.times[has_time], return_inverse=True, return_counts=True
        )
        # An instant is never divided. Placing it by its middle row keeps two instants apart.
        middles = np.cumsum(sizes) - sizes / 2
        parts = middles * 2 * n_folds // has_time.sum()
        _, period = np.unique(parts.clip(n_folds - 1), return_inverse=True)
        fold_of_row = np.full(len(labels), NEVER_TESTED, np.int32)
        fold_of_row[has_time] = period[instants] - 1
        return fold_of_row

    def may_train(self, is_test: np.ndarray) -> np.ndarray:
        return self.times < self.times[is_test].min()

    def together(self, n_rows: int) -> np.ndarray:
        return self.times

    def units(self, rows: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return folds


@dataclass(frozen=True)
class ByGroupAndTime(ByTime):
    """Each fold tests groups in one period, and trains on the earlier rows of other groups."""

    groups: np.ndarray

    name = "group and time"

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        """A period tests the groups that start in it, and a share of those that started before."""
        period = super().assign(labels, n_folds, seed)
        _, group_of_row = np.unique(self.groups, return_inverse=True)
        first_period = np.full(group_of_row.max() + 1, n_folds)
        np.minimum.at(first_period, group_of_row, period)
        is_new = first_period[group_of_row] == period
        # Not by the seed, so that whether these folds exist is known when a table is read.
        has_its_turn = group_of_row % n_folds == period
        return np.where(is_new | has_its_turn, period, NEVER_TESTED).astype(np.int32)

    def may_train(self, is_test: np.ndarray) -> np.ndarray:
        return super().may_train(is_test) & ~np.isin(self.groups, self.groups[is_test])

    def together(self, n_rows: int) -> np.ndarray:
        return self.groups


@dataclass(frozen=True)
class Given(Splitter):
    """The one split that a data set comes with."""

    is_test: np.ndarray

    name = "given"
    is_repeatable = False

    def assign(self, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        return np.where(self.is_test, 0, NEVER_TESTED).astype(np.int32)


SPLITTERS = {kind.name: kind for kind in (Random, ByGroup, ByTime, ByGroupAndTime)}


def splitter_for(groups: np.ndarray | None, times: np.ndarray | None) -> Splitter:
    """Return the splitter that respects whichever of the two there are."""
    if times is None:
        return Random() if groups is None else ByGroup(groups)
    return ByTime(times) if groups is None else ByGroupAndTime(times, groups)


def places_in_runs(values: np.ndarray) -> np.ndarray:
    """Count, for each of some sorted values, the equal ones that come before it."""
    return np.arange(len(values)) - np.searchsorted(values, values)


def shuffle_within_classes(labels: np.ndarray, seed: int) -> np.ndarray:
    """Order the rows class by class, and at random within each."""
    return np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))


def _main_classes(group_of_row: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the commonest class of each group."""
    n_classes = labels.max() + 1
    pairs, sizes = np.unique(group_of_row * n_classes + labels, return_counts=True)
    groups, classes = np.divmod(pairs[np.argsort(-sizes, stable=True)], n_classes)
    _, firsts = np.unique(groups, return_index=True)
    return classes[firsts]
