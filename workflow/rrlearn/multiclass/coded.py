"""Binarizations that are a code matrix and a decoder."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rrlearn.learners.base import Learner, Models, Problems, problem_seeds
from rrlearn.multiclass.base import Binarization, Combiner, Task, Workload
from rrlearn.multiclass.code import Code, Splitter
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

BATCH_ENTRIES = 1 << 19  # fitted in one call


@dataclass(frozen=True)
class Decoder:
    score: Callable[["BinaryOutputs"], np.ndarray]  # (rows, classes), none below 0
    label: Label = Label("")  # by default, its name in the study
    pairwise: bool = False  # needs a round robin
    learn: Callable[["BinaryModels", Task], Any] | None = None  # from the training rows


@dataclass(frozen=True)
class Coded(Binarization):
    decoder: Decoder
    # Each column is fitted once for each of these copies; True swaps its two sides.
    flips: tuple[bool, ...] = (False,)

    pairwise = False

    @abstractmethod
    def code(self, n_classes: int, seed: int) -> Code: ...

    def code_for(self, task: Task) -> Code:
        return self.code(task.n_classes, task.seed)

    def check(self, learner: Learner, n_classes: int) -> None:
        if self.decoder.pairwise and not self.pairwise:
            raise InputError("The decoder needs a round robin.")

    @estimate
    def workload(self, n_classes: int) -> Workload:
        code = self.code(n_classes, 0)
        row_share = len(code.classes) / (code.n_columns * n_classes)
        return Workload(models=len(self.flips) * code.n_columns, row_share=row_share)

    def fit(self, task: Task) -> Combiner:
        code = self.code_for(task)
        fitted = BinaryModels(self.fit_models(task, code), code, self.flips, task.class_weights())
        return fitted.decoded_by(self.decoder, task)

    def fit_models(self, task: Task, code: Code) -> Models:
        return fit_code(task, code, self.flips)


def batches(task: Task, code: Code, flips: Sequence[bool]) -> Iterator[Callable[[], Problems]]:
    """The problems, copy after copy, in batches that are cut only when they are needed."""
    splitter = Splitter(code, task.entries)
    columns = np.tile(np.arange(code.n_columns), len(flips))
    flipped, seeds = np.repeat(flips, code.n_columns), problem_seeds(task.seed, len(columns))
    ends = np.cumsum(splitter.sizes[columns])
    size = BATCH_ENTRIES
    if task.trainer.shares_work:
        size *= 16
    elif task.n_jobs > 1:
        size = min(size, ends[-1] // (8 * task.n_jobs) + 1)
    for part in np.split(np.arange(len(ends)), np.flatnonzero(np.diff((ends - 1) // size)) + 1):
        yield lambda part=part: splitter.problems(columns[part], flipped[part], seeds[part])  # type: ignore[misc]


def fit_code(task: Task, code: Code, flips: Sequence[bool] = (False,)) -> Models:
    first, *others = task.map(lambda cut: task.trainer.fit(cut()), batches(task, code, flips))
    return first.join(others) if others else first


@stored("binary_models")
@dataclass(frozen=True)
class BinaryModels(Combiner):
    """The fitted models of a code. Copy k of column i is model `k * columns + i`."""

    models: Models
    code: Code
    flips: tuple[bool, ...]
    class_weights: np.ndarray
    decode: Any = None  # a decoder's `score`
    decoder_state: Any = None  # and what its `learn` gave

    def decoded_by(self, decoder: Decoder, task: Task) -> "BinaryModels":
        decoder_state = decoder.learn(self, task) if decoder.learn else None
        return replace(self, decode=decoder.score, decoder_state=decoder_state)

    def parts(self) -> list[Models]:
        return [self.models]

    def decide(self, view: Any, rows: np.ndarray) -> tuple[np.ndarray, int]:
        outputs = BinaryOutputs(self, view, rows)
        scores = self.decode(outputs)
        undecided = ~scores.any(axis=1, keepdims=True)
        return np.where(undecided, self.class_weights, scores), outputs.evaluations

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        members = np.split(np.arange(len(self.code.classes)), self.code.start[1:-1])
        for flip in self.flips:
            for own in members:
                sides = (
                    self.code.classes[own[self.code.positive[own] == s]] for s in (flip, not flip)
                )
                yield [_name(side, classes) for side in sides]


def _name(side: np.ndarray, classes: Sequence[str]) -> str:
    return (
        "the rest" if 1 < len(side) == len(classes) - 1 else " or ".join(classes[i] for i in side)
    )


class BinaryOutputs:
    """What a fitted says about some rows. A model is asked only when a decoder wants its answer."""

    def __init__(self, fitted: BinaryModels, view: Any, rows: np.ndarray) -> None:
        self.fitted, self.code, self.view, self.rows = fitted, fitted.code, view, rows
        self.copies, self.evaluations = len(fitted.flips), 0
        self._flips = np.array(fitted.flips)[:, None, None]

    @cached_property
    def _own_margins(self) -> np.ndarray:
        margins = self.fitted.models.score_all(self.view, self.rows)
        self.evaluations += margins.size
        return margins.reshape(self.copies, -1, len(self.rows))

    @property
    def margins(self) -> np.ndarray:
        """For the code's positive side; shape (copies, columns, rows), like the next two."""
        return self._own_margins * (1 - 2 * self._flips)

    @property
    def votes(self) -> np.ndarray:
        return (self._own_margins > 0) != self._flips

    @property
    def probabilities(self) -> np.ndarray:
        return self.fitted.models.probabilities(self.margins)

    def play(self, first: np.ndarray, second: np.ndarray, places: np.ndarray) -> np.ndarray:
        """In a round robin, the votes for `first[i]` against `second[i]` on row `places[i]`."""
        columns, rows = self._pair_columns[first, second], self.rows[places]
        for_later = np.zeros(len(rows), np.int64)
        for copy, flip in enumerate(self.fitted.flips):
            margins = self.fitted.models.score(
                self.view, columns + copy * self.code.n_columns, rows
            )
            for_later += (margins[:, 0] > 0) != flip
        self.evaluations += self.copies * len(rows)
        return np.where(first > second, for_later, self.copies - for_later)

    @cached_property
    def _pair_columns(self) -> np.ndarray:
        columns = np.zeros((self.code.n_classes,) * 2, np.int64)
        columns[np.triu_indices(len(columns), 1)] = np.arange(self.code.n_columns)
        return columns + columns.T
