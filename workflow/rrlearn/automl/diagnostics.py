"""Look into the chosen model: which classes it confuses, when to abstain, and what it relies on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rrlearn.automl.blend import FittedBlend, Mixture
from rrlearn.automl.blending import parts_of
from rrlearn.automl.model.fitting import BlendMember, fit_members
from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold, Unit
from rrlearn.methods.learners.rules.ripper import Ripper
from rrlearn.methods.learners.words import WordColumns
from rrlearn.methods.metrics.base import Scored
from rrlearn.methods.multiclass.base import Classifier, Description, Task
from rrlearn.methods.multiclass.round_robin import ROUND_ROBIN
from rrlearn.methods.names import MethodId
from rrlearn.methods.terms import MAX_TERMS
from rrlearn.study.results.runs import Run, Runs
from rrlearn.study.results.scores import PairRules, pair_rules
from rrlearn.study.stats.intervals import Units, wilson

CONFUSED_PAIRS = 3
N_WORDS = 5  # of a class

ABSTAINING = np.arange(10) / 10  # the shares of the rows to aim at
DECIMALS = 3  # of a threshold
TARGET_ERROR = 0.05
CONFIDENCES = np.append(np.arange(100) / 100, [0.995, 0.999])  # to try for that target

MAX_COLUMNS = 100
PREDICTED_ROWS = 10_000  # for all columns together
BATCH_VALUES = 2**22  # of permuted tables, that are predicted in one call


class ConfusedPair(NamedTuple):
    """Two classes, and the rows on which one is taken for the other."""

    first: str
    second: str
    rows: int


@dataclass(frozen=True)
class Confusion:
    """Where one method fails on a table, on the first repeat."""

    method: MethodId
    classes: list[str]
    counts: np.ndarray  # true classes × predicted ones
    trials: np.ndarray  # for each true class, how many independent rows its rows are worth

    @classmethod
    def of(cls, predictions: Runs, method: MethodId) -> "Confusion":
        """Count a method's predictions."""
        classes = predictions.classes
        run = predictions.by_method[method][0]
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (run.truth, run.predicted), 1)
        units = predictions.units.weighted(1.0)
        trials = np.zeros(len(classes))
        for label in np.unique(run.truth):
            is_own = run.truth == label
            trials[label] = units.take(is_own).trials(run.wrong[is_own])
        return cls(method, classes, counts, trials)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Confusion":
        """Read what `to_table` gave."""
        classes = pd.Index(table["true"].unique())
        true = classes.get_indexer(table["true"])
        predicted = classes.get_indexer(table["predicted"])
        counts = np.zeros((len(classes), len(classes)), int)
        counts[true, predicted] = table["rows"]
        trials = table.drop_duplicates("true")["trials"].to_numpy()
        return cls(table["method"].iloc[0], list(classes), counts, trials)

    def to_table(self) -> pd.DataFrame:
        """List the cells that hold a row, and the whole diagonal, so that each class is named."""
        is_listed = (self.counts > 0) | np.eye(len(self.classes), dtype=bool)
        true, predicted = np.nonzero(is_listed)
        names = np.array(self.classes, object)
        columns = {
            "method": self.method,
            "true": names[true],
            "predicted": names[predicted],
            "rows": self.counts[true, predicted],
            "trials": self.trials[true],
        }
        return pd.DataFrame(columns)

    @property
    def mistakes(self) -> np.ndarray:
        """The counts without their diagonal."""
        return self.counts - np.diag(self.counts.diagonal())

    def recall(self) -> pd.DataFrame:
        """Compute the recall of each class that has test rows, with Wilson's interval."""
        rows = []
        for label, mistakes in enumerate(self.mistakes):
            n_rows = self.counts[label].sum()
            if n_rows == 0:
                continue
            n_right = self.counts[label, label]
            interval = wilson(n_right / n_rows * self.trials[label], self.trials[label])
            row = {
                "class": self.classes[label],
                "rows": n_rows,
                "recall_pct": 100 * n_right / n_rows,
                "low_pct": 100 * interval.low,
                "high_pct": 100 * interval.high,
                "taken_for": self.classes[mistakes.argmax()] if mistakes.any() else "",
            }
            rows.append(row)
        return pd.DataFrame(rows)

    def confused_pairs(self) -> list[ConfusedPair]:
        """List the few pairs of classes that are mixed up most often."""
        mixed = np.triu(self.mistakes + self.mistakes.T)
        worst_cells = np.argsort(-mixed, axis=None, stable=True)[:CONFUSED_PAIRS]
        firsts, seconds = np.unravel_index(worst_cells, mixed.shape)
        return [
            ConfusedPair(self.classes[first], self.classes[second], int(mixed[first, second]))
            for first, second in zip(firsts, seconds, strict=True)
            if mixed[first, second]
        ]


def rules_for_pairs(data: Dataset, pairs: list[ConfusedPair], seed: int) -> list[PairRules]:
    """Fit RIPPER on all rows of each pair. Its rules describe the data, and are not tested."""
    models: list[Description] = []
    for pair in pairs:
        labels = [data.classes.index(pair.first), data.classes.index(pair.second)]
        rows = data.take(np.flatnonzero(np.isin(data.labels, labels)))
        classifier = Classifier.fit(ROUND_ROBIN, Task.of(Ripper().prepare(rows), rows, seed))
        models.extend(classifier.describe(data.table.columns, data.classes))
    return pair_rules(MethodId("ripper", "round_robin"), models)


class TellingWords(NamedTuple):
    """The words that are most typical of a class in the table."""

    name: str  # of the class
    words: str


def telling_words(data: Dataset) -> list[TellingWords]:
    """Rank each class's words by their share of its rows, times the log of how much commoner."""
    vocabularies = WordColumns.fit(data.table, MAX_TERMS).vocabularies
    words = np.array([word for vocabulary in vocabularies for word in vocabulary.terms], object)
    if not len(words):
        return []
    has_word = sparse.hstack([part.transform(data.table) > 0 for part in vocabularies], "csr")
    overall = has_word.mean(axis=0)
    found = []
    for label in np.unique(data.labels):
        rows = has_word[data.labels == label]
        places, counts = np.unique(rows.indices, return_counts=True)
        shares = counts / rows.shape[0]
        scores = (counts > 1) * shares * np.log(shares / overall[places])
        best = np.argsort(-scores, stable=True)[:N_WORDS]
        found.append(
            TellingWords(data.classes[label], ", ".join(words[places[best[scores[best] > 0]]]))
        )
    return found


class Threshold(NamedTuple):
    """The rows whose predicted class has at least this probability."""

    confidence: float
    coverage_pct: float
    error_pct: float
    low_pct: float  # Wilson's interval
    high_pct: float


def error_by_coverage(run: Run, units: Units) -> list[Threshold]:
    """Measure a threshold for about each tenth of the rows, from all of them down."""
    quantiles = np.quantile(run.confidence, ABSTAINING, method="lower")
    thresholds = np.floor(quantiles * 10**DECIMALS) / 10**DECIMALS
    thresholds[0] = 0
    rows: dict[int, Threshold] = {}
    for threshold in thresholds:
        is_kept = run.confidence >= threshold
        # Tied rows give the same coverage again.
        rows.setdefault(is_kept.sum(), _measured(threshold, run, units, is_kept))
    return list(rows.values())


def confident_rows(out_of_fold: Run, run: Run, tested: Runs) -> Threshold | None:
    """Find the threshold that aims at the target error, or None if none reaches it.

    It is chosen on the predictions `out_of_fold`. To measure its error, each fold of the `run`
    takes the threshold that only its training rows would give.
    """
    thresholds = np.full(len(run.row), np.inf)
    parts = parts_of(run, tested.data)
    for part in np.unique(parts):
        is_test = np.isin(np.arange(len(tested.data.labels)), run.row[parts == part])
        may_choose = tested.data.outer_splitter.may_train(is_test)[out_of_fold.row]
        if may_choose.any():  # the first of folds in time has no earlier predictions
            thresholds[parts == part] = _lowest_confidence(out_of_fold, may_choose)
    threshold = _lowest_confidence(out_of_fold, np.ones(len(out_of_fold.row), bool))
    is_kept = run.confidence >= thresholds
    if np.isinf(threshold) or not is_kept.any():
        return None
    return _measured(threshold, run, tested.units, is_kept)


def _lowest_confidence(run: Run, rows: np.ndarray) -> float:
    """Find the lowest confidence that meets the target, with one more wrong row against luck."""
    one_row = run.weight[rows].mean()
    for confidence in CONFIDENCES:
        weights = run.weight * (rows & (run.confidence >= confidence))
        if weights @ run.wrong + one_row <= TARGET_ERROR * (weights.sum() + one_row):
            return confidence
    return np.inf


def _measured(threshold: float, run: Run, units: Units, is_kept: np.ndarray) -> Threshold:
    error = np.average(run.wrong[is_kept], weights=run.weight[is_kept])
    trials = units.take(is_kept).trials(run.wrong[is_kept])
    low, high = wilson(error * trials, trials)
    coverage = np.average(run.confidence >= threshold, weights=run.weight)
    return Threshold(threshold, 100 * coverage, 100 * error, 100 * low, 100 * high)


class Importance(NamedTuple):
    """How much worse the predictions get if a column's values are shuffled among the rows."""

    column: str
    log_loss: float  # the rise, with its 95 % interval
    low: float
    high: float
    error_pct: float  # the rise, in points
    rows: int


def measure_importance(
    data: Dataset, fold: Fold, members: list[BlendMember], mixture: Mixture, seed: int
) -> list[Importance]:
    """Fit a blend on a fold, and list the columns by their importance to it, if several."""
    train = data.take(fold.train)
    features = _features_by_column(train)
    if len(features) == 1:
        return []
    blend = FittedBlend(
        [member.classifier for member in fit_members(members, train, seed)], mixture
    )
    rng = np.random.default_rng(seed)
    test = data.take(rng.permutation(fold.test)[: PREDICTED_ROWS // len(features)])
    rows = permutation_importances(blend, test, features)
    return sorted(rows, key=lambda row: -row.log_loss)


def permutation_importances(
    blend: FittedBlend, test: Dataset, features: dict[str, list[int]]
) -> Iterator[Importance]:
    """Measure each column on rows in random order. `features` lists those that it gave."""
    weights = test.table.weights
    # One fold has one period, and so only groups or instants can count as units.
    unit = Unit.ROW if test.splitter.unit is Unit.ROW else Unit.GROUP
    units = Units(unit, test.splitter.together(len(weights)), weights)
    unchanged, *permuted = _predict_permuted(blend, test, [[], *features.values()])
    for column, scored in zip(features, permuted, strict=True):
        rises = scored.log_losses - unchanged.log_losses
        rise = np.average(rises, weights=weights)
        margin = units.margin(units.standard_error(rises))
        lost = scored.wrong.astype(int) - unchanged.wrong
        error_pct = 100 * np.average(lost, weights=weights)
        yield Importance(column, rise, rise - margin, rise + margin, error_pct, len(weights))


def _predict_permuted(
    blend: FittedBlend, test: Dataset, groups: list[list[int]]
) -> Iterator[Scored]:
    """Predict once for each group of features, with each row given its neighbour's values."""
    values = test.table.values
    step = ceil(BATCH_VALUES / values.size)
    for begin in range(0, len(groups), step):
        batch = groups[begin : begin + step]
        copies = np.tile(values, (len(batch), 1, 1))
        for copy, group in zip(copies, batch, strict=True):
            copy[:, group] = np.roll(values[:, group], 1, axis=0)
        predicted = blend.predict(replace(test.table, values=np.concatenate(copies), counts=None))
        labels = np.split(predicted.labels, len(batch))
        probabilities = np.split(predicted.probabilities, len(batch))
        for outputs in zip(labels, probabilities, strict=True):
            yield Scored(test.labels, *outputs)


def _features_by_column(train: Dataset) -> dict[str, list[int]]:
    """Group the features by their column. Of a wide table, take the most promising columns."""
    places = defaultdict(list)
    for index, column in enumerate(train.table.columns):
        places[column.source].append(index)
    if len(places) <= MAX_COLUMNS:
        return places
    promise = _variance_between_classes(train)
    promise[train.table.categorical] = np.inf  # their codes are no quantities
    names = sorted(places, key=lambda name: -promise[places[name]].max())
    return {name: places[name] for name in names[:MAX_COLUMNS]}


def _variance_between_classes(train: Dataset) -> np.ndarray:
    """Compute the share of each feature's variance that lies between the classes."""
    frame = pd.DataFrame(train.table.values)
    class_means = frame.groupby(train.labels).transform("mean")
    return (class_means.var() / frame.var()).fillna(0).to_numpy(copy=True)
