"""The interface between learners and binarizations.

A `Learner` prepares a training fold once. The `Trainer` that this gives fits whole batches of
`Problems`, each a list of row numbers, and returns them as one `Models`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from math import log2
from typing import Any, NamedTuple, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods.encoding import Preprocessing
from rrlearn.support.unkeyed import Label, estimate

# A training example: a row of the training fold, with its label and weight in one problem.
ENTRY = np.dtype([("row", np.uint32), ("label", np.uint32), ("weight", np.float64)])
NEGATIVE, POSITIVE = 0, 1  # the labels of a binary problem


def make_entries(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Make one entry for each row of positive weight."""
    entries = np.empty(len(labels), ENTRY)
    entries["row"] = np.arange(len(labels))
    entries["label"] = labels
    entries["weight"] = 1.0 if weights is None else weights
    return entries[entries["weight"] > 0]


class Problems(NamedTuple):
    """A batch of learning problems. Problem i is `entries[start[i]:start[i + 1]]`."""

    entries: np.ndarray
    start: np.ndarray
    seeds: np.ndarray  # uint64, one a problem
    n_classes: int = 2
    first_sizes: np.ndarray | None = None  # when boosting, the leaves of each first model

    @classmethod
    def single(cls, entries: np.ndarray, seed: int, n_classes: int = 2) -> "Problems":
        """Make a batch of one problem."""
        return cls(entries, np.array([0, len(entries)]), problem_seeds(seed, 1), n_classes)

    def each(self) -> Iterator[np.ndarray]:
        """Yield the entries of each problem in turn."""
        return (self.entries[begin:end] for begin, end in pairwise(self.start))

    def owners(self) -> np.ndarray:
        """Return the problem of each entry."""
        return np.repeat(np.arange(len(self.seeds)), np.diff(self.start))


def problem_seeds(seed: int, count: int) -> np.ndarray:
    """Derive `count` independent seeds from one."""
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


def offsets(counts: np.ndarray | Sequence[int]) -> np.ndarray:
    """Give the start of each segment when they lie end to end, and the end of the last."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def pair_numbers(n_classes: int) -> np.ndarray:
    """Give at [i, j] and [j, i] the number of that pair, in the order of `np.triu_indices`."""
    numbers = np.zeros((n_classes, n_classes), np.int64)
    numbers[np.triu_indices(n_classes, 1)] = np.arange(n_classes * (n_classes - 1) // 2)
    return numbers + numbers.T


def score_width(n_classes: int) -> int:
    """Count the scores that a model gives a row: one if it is binary, or else one a class."""
    return 1 if n_classes == 2 else n_classes


class Models(ABC):
    """Fitted models, as plain data.

    A binary model's score is one margin, above 0 for the positive class. Any other model has a
    score for each class.
    """

    # "probability": scores are probabilities, and margins 2p − 1. Else the loss that was fitted.
    output = "probability"
    # Whether a binary model's "no" only means that no rule fired.
    abstains = False
    # The most rows to view at once.
    chunk_rows = 16384
    # The most classes × rows to decide at once, so that they fit into the processor's cache.
    cached_scores = 2**17

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are meant as probabilities, and are neither margins nor votes."""
        return self.output == "probability"

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Score `rows[i]` by `models[i]`. Each such pair is a query.

        Both are int64. The scores have the shape (queries, `score_width`).
        """

    @abstractmethod
    def join(self, others: Sequence[Self]) -> Self:
        """Return these models followed by others from the same trainer."""

    def view(self, table: Table) -> Any:
        """Return the table in the form that `score` takes."""
        return table.values

    def score_all(self, view: Any, rows: np.ndarray) -> np.ndarray:
        """Score the rows by every model, giving shape (models, rows, width)."""
        models = np.repeat(np.arange(len(self)), len(rows))
        scores = self.score(view, models, np.tile(rows, len(self)))
        return scores.reshape(len(self), len(rows), -1)

    def part(self, begin: int, end: int) -> Self | None:
        """Give some of the models, if that takes no copy and scoring them apart costs no more."""
        return None

    def sizes(self) -> np.ndarray | None:
        """Count each model's rules and conditions, in shape (models, 2), if it has such."""
        return None

    def unconverged(self) -> int:
        """Return the number of models whose solver gave up."""
        return 0

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        """Write one model as lines of text, if it can be read."""
        return []

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Turn margins into probabilities of the positive class. A kernel machine's are rough."""
        if self.output != "probability":
            scores = np.tanh(scores)
        return (1 + scores) / 2

    def class_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Turn scores of shape (queries, width) into a probability for each class."""
        if scores.shape[1] == 1:
            return self.probabilities(np.hstack([-scores, scores]))
        if self.output == "probability":
            return scores
        return softmax(2 * scores)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def map_in_threads(work: Callable[[Any], Any], items: Iterable[Any], n_jobs: int) -> list[Any]:
    """Do the work for each item, on so many threads."""
    if n_jobs == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(n_jobs) as pool:
        return list(pool.map(work, items))


def runs(keys: np.ndarray) -> list[np.ndarray]:
    """Return the indices of each run of equal keys."""
    changes = np.flatnonzero(np.diff(keys)) + 1
    return np.split(np.arange(len(keys)), changes)


def by_model(models: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each model that is asked for, with the indices of its queries."""
    if len(models) == 0:
        return
    order = np.argsort(models, kind="stable")
    for run in runs(models[order]):
        queries = order[run]
        yield int(models[queries[0]]), queries


class Trainer(ABC):
    """A learner bound to one prepared training fold."""

    view: Any  # the training rows, in the form that its models score
    shares_work = False  # among the problems of a batch, so that threads must not split it

    @abstractmethod
    def fit(self, problems: Problems) -> Models:
        """Fit one model for each problem."""

    def fit_sides(self, problem: Problems, sides: np.ndarray) -> Models | None:
        """Fit binary models that all take the rows of one multi-class problem, or return None.

        `sides` has a row for each model, which is true for its positive classes. This spares a
        trainer that has a shortcut for them a list of rows for each model.
        """
        return None

    def fit_path(self, problems: Problems, values: Sequence[Any]) -> list[Models]:
        """Fit as `fit` does, under each of these values of the learner's `path_parameter`."""
        raise NotImplementedError


class Width(NamedTuple):
    """How wide a table is, for estimates."""

    columns: int  # as rules and trees get it
    features: int  # once it is encoded
    filled: int  # of those in a row: all, unless the matrix is sparse
    dense: int  # the features of a learner that needs a dense matrix
    plain: int  # the columns that are not text

    @classmethod
    def of_numbers(cls, columns: int) -> "Width":
        """Give the width of a table that needs no encoding."""
        return cls(columns, columns, columns, columns, columns)

    @property
    def is_sparse(self) -> bool:
        """Whether the encoded matrix is."""
        return self.filled < self.features


class Cost(NamedTuple):
    """A rough estimate, for the machine of docs/performance.md. It sizes jobs and plans runs."""

    seconds: float = 0.0
    mem_mb: float = 0.0  # that stays in use afterwards


class Learner(ABC):
    """A learning algorithm with its settings. A subclass is a learner's whole record."""

    label = Label("")  # by default, reports use the name in the study
    multiclass = True  # takes more than two classes
    weighted = True  # takes row weights
    fits_sides = False  # its trainer's `fit_sides` takes the time of one model of all classes
    boosts = False  # is a boosted ensemble already
    path_parameter: str | None = None  # whose values its trainer's `fit_path` takes together
    # Among equally good candidates, tuning chooses the smoothest by these parameters.
    smoother_when_lower: tuple[str, ...] = ()
    smoother_when_higher: tuple[str, ...] = ()

    @abstractmethod
    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        """Prepare a training fold, reusing a trainer that other settings made of the same fold."""

    def preprocessing(self) -> Preprocessing:
        """Return the form in which it gets the columns. Rules and trees take them as they are."""
        return Preprocessing(indicators=False, imputed=False, scaled=None)

    def check(self, n_rows: int) -> None:
        """Refuse a number of training rows that does not suit."""
        return

    @estimate
    def prepare_cost(self, rows: float, width: Width) -> Cost:
        """Estimate what `prepare` takes, beyond a few copies of the table."""
        return Cost()

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        """Estimate what one model takes. A binary one has two classes."""
        return Cost(seconds=log2(classes) * (1e-2 + 1e-6 * rows * width.columns), mem_mb=0.1)
