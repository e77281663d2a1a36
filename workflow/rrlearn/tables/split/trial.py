"""A quick trial of whether a split matters: a small forest on a sample, under two splitters."""

from typing import NamedTuple

import numpy as np

from rrlearn.data.splitters import Fold, Splitter, places_in_runs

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


class Trial(NamedTuple):
    """Some rows of a table, as the forest gets them."""

    rows: np.ndarray
    values: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> "Trial":
        """The trial on these rows, as far as they are of the commonest classes."""
        commonest = np.argsort(-np.bincount(labels[rows]), stable=True)[:MAX_CLASSES]
        rows = rows[np.isin(labels[rows], commonest)]
        sample = values[np.ix_(rows, some_columns(values, MAX_COLUMNS))]
        below_all = np.nan_to_num(sample).min(axis=0) - 1
        _, renumbered = np.unique(labels[rows], return_inverse=True)
        return cls(rows, np.where(np.isnan(sample), below_all, sample), renumbered)

    def losses(self, splitter: Splitter, entities: np.ndarray | None = None) -> np.ndarray:
        """Each row's soft error, which varies less by chance than 0 or 1. NaN if it is untested.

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
        """By Bayes' rule, with how much commoner each class is in a row's entity than in all."""
        _, entities = np.unique(entities, return_inverse=True)
        counts = np.zeros((entities.max() + 1, probabilities.shape[1]))
        np.add.at(counts, (entities[fold.train], self.labels[fold.train]), 1)
        shares = (counts.sum(axis=0) + 1) / len(fold.train)
        lift = counts[entities[fold.test]] / shares + PRIOR_ROWS
        updated = (probabilities + shares / TREES) * lift
        return updated / updated.sum(axis=1, keepdims=True)


def clear_rise(before: np.ndarray, after: np.ndarray) -> float:
    """By how much the mean of the rows' losses has risen, or 0 if not clearly."""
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
    """Up to ROWS of some rows, group by group, since a sample of rows would part the groups."""
    if len(among) <= ROWS:
        return among
    rng = np.random.default_rng(SEED)
    turn = rng.permutation(groups.max() + 1)[groups[among]]
    order = np.argsort(turn + rng.random(len(among)))
    place_in_group = places_in_runs(turn[order])
    most = max(MAX_ROWS_A_GROUP, ROWS // np.count_nonzero(place_in_group == 0))
    return np.sort(among[order[place_in_group < most][:ROWS]])


def some_columns(values: np.ndarray, most: int) -> np.ndarray:
    """The places of up to so many columns, spread evenly over the table."""
    return np.unique(np.linspace(0, values.shape[1] - 1, most).round().astype(int))
