"""Binarizations that are a code matrix and a decoder."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.learners.base import (
    Learner,
    Models,
    Problems,
    pair_numbers,
    problem_seeds,
    runs,
)
from rrlearn.methods.multiclass.base import Binarization, Combiner, Decision, Task, Workload
from rrlearn.methods.multiclass.calibration import Sigmoids, calibrate, fit_sigmoids, out_of_fold
from rrlearn.methods.multiclass.code import Code, ProblemCutter
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

BATCH_ENTRIES = 2**19  # fitted in one call
SHARED_BATCH_ENTRIES = 2**23  # by a trainer whose problems share work
BLOCK_MODELS = (
    2048  # that vote at one time. With all at once, only a few rows would fit beside them.
)
BATCHES_A_THREAD = 8  # so that the threads finish at about the same time


@dataclass(frozen=True)
class Decoder:
    """A way to score the classes from binary models. An instance is a decoder's whole record."""

    score: Callable[["BinaryOutputs"], np.ndarray]  # (rows, classes), none below 0
    label: Label = Label("")  # by default, its name in the study
    pairwise: bool = False  # needs a round robin
    learn: Callable[["BinaryModels", Task], Any] | None = None  # from the training rows
    # In place of `learn`: from the task of the held-out rows, and the models' probabilities there.
    train: Callable[["BinaryModels", Task, np.ndarray], Any] | None = None
    # Whose scores Platt's sigmoids turn into the probabilities that `score` reads.
    calibrates: Literal["nothing", "margins", "margins and votes", "all"] = "nothing"
    keeps_probabilities: bool = False  # whether it turns the models' into those of the classes

    def needs_sigmoids(self, models: Models) -> bool:
        """Tell whether it calibrates these models."""
        needs = {
            "nothing": False,
            "margins": models.output != "probability",
            "margins and votes": not models.gives_probabilities,
            "all": True,
        }
        return needs[self.calibrates]

    def gives_probabilities(self, models: Models) -> bool:
        """Tell whether its scores for these models are meant as probabilities."""
        reads_probabilities = models.gives_probabilities or self.needs_sigmoids(models)
        return self.keeps_probabilities and reads_probabilities

    def learns_from(self, models: Models) -> bool:
        """Tell whether it needs the training rows of these models."""
        return bool(self.learn or self.train) or self.needs_sigmoids(models)


@dataclass(frozen=True)
class Coded(Binarization):
    """A binarization that fits a model for each column of a code."""

    decoder: Decoder
    # Each column is fitted once for each of these copies; True swaps its two sides.
    flips: tuple[bool, ...] = (False,)

    pairwise = False  # is a round robin

    @abstractmethod
    def code_for(self, task: Task) -> Code:
        """Return the code for a ranked task."""

    def check(self, learner: Learner, n_classes: int) -> None:
        if self.decoder.pairwise and not self.pairwise:
            raise InputError("The decoder needs a round robin.")

    def gives_probabilities(self, models: list[Models]) -> bool:
        if not models:  # a user's ensemble hides them
            return self.decoder.keeps_probabilities
        return self.decoder.gives_probabilities(models[0])

    def fit(self, task: Task) -> Combiner:
        code = self.code_for(task)
        models = fit_code(task, code, self.flips)
        fitted = BinaryModels(models, code, self.flips, task.class_weights())
        return fitted.decoded_by(self.decoder, task)


class Predefined(Coded):
    """A code that depends only on the number of classes, and not on the rows."""

    @abstractmethod
    def code(self, n_classes: int, seed: int) -> Code:
        """Return the code for this many classes. Only a random code uses the seed."""

    def code_for(self, task: Task) -> Code:
        return self.code(task.n_classes, task.seed)

    @estimate
    def workload(self, n_classes: int) -> Workload:
        code = self.code(n_classes, 0)
        row_share = len(code.classes) / (code.n_columns * n_classes)
        return Workload(models=len(self.flips) * code.n_columns, row_share=row_share)


def batches(task: Task, code: Code, flips: Sequence[bool]) -> Iterator[Callable[[], Problems]]:
    """Batch the problems, copy after copy. Each batch is a function, so that it is cut late."""
    splitter = ProblemCutter(code, task.entries)
    columns = np.tile(np.arange(code.n_columns), len(flips))
    flipped = np.repeat(flips, code.n_columns)
    seeds = problem_seeds(task.seed, len(columns))
    ends = np.cumsum(splitter.sizes[columns])
    batch_of_problem = (ends - 1) // _batch_size(task, n_entries=ends[-1])
    for batch in runs(batch_of_problem):
        yield partial(splitter.problems, columns[batch], flipped[batch], seeds[batch])


def _batch_size(task: Task, n_entries: int) -> int:
    if task.trainer.shares_work:
        return SHARED_BATCH_ENTRIES
    if task.n_jobs > 1:
        return min(BATCH_ENTRIES, n_entries // (BATCHES_A_THREAD * task.n_jobs) + 1)
    return BATCH_ENTRIES


def fit_code(task: Task, code: Code, flips: Sequence[bool] = (False,)) -> Models:
    """Fit each column of the code once for each of `flips`, on the task's threads."""
    if len(code.classes) == code.n_columns * code.n_classes:  # no column leaves a class out
        sides = np.vstack([(code.matrix().T > 0) != flip for flip in flips])
        problem = Problems.single(task.entries, task.seed, task.n_classes)
        if (models := task.trainer.fit_sides(problem, sides)) is not None:
            return models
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
    decoder_state: Any = None  # and what its `learn` or `train` gave
    sigmoids: Sigmoids | None = None  # if it calibrates the models

    def scored_by(self, decoder: Decoder) -> "BinaryModels":
        """Put the models under a decoder's `score`, without what any decoder has learnt."""
        return replace(self, decode=decoder.score, decoder_state=None, sigmoids=None)

    def decoded_by(self, decoder: Decoder, task: Task) -> "BinaryModels":
        """Put the models under a decoder, which may learn from the task that they had."""
        fitted = self.scored_by(decoder)
        if decoder.train:
            return fitted._trained(decoder, task)
        if decoder.needs_sigmoids(self.models):
            sigmoids = self.sigmoids or calibrate(task, batches(task, self.code, self.flips))
            fitted = replace(fitted, sigmoids=sigmoids)
        if decoder.learn:
            fitted = replace(fitted, decoder_state=decoder.learn(fitted, task))
        return fitted

    def _trained(self, decoder: Decoder, task: Task) -> "BinaryModels":
        """One cross-validation serves both the sigmoids and the decoder."""
        assert decoder.train is not None
        held_out = out_of_fold(task, batches(task, self.code, self.flips))
        fitted = self
        if decoder.needs_sigmoids(self.models):
            matrix = self.code.matrix().T
            sides = np.vstack([-matrix if flip else matrix for flip in self.flips])
            fitted = replace(self, sigmoids=fit_sigmoids(held_out.own(sides), len(self.models)))
        probabilities = fitted.probabilities(held_out.margins)
        state = decoder.train(fitted, task._replace(entries=held_out.entries), probabilities)
        return replace(fitted, decoder_state=state)

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        """Turn the models' margins, (models, rows), into probabilities of the positive side.

        The result has the shape (copies, columns, rows).
        """
        shape = (len(self.flips), self.code.n_columns, margins.shape[1])
        flips = np.array(self.flips)[:, None, None]
        if self.sigmoids is None:
            return self.models.probabilities(margins.reshape(shape) * np.where(flips, -1, 1))
        calibrated = self.sigmoids.probabilities(margins).reshape(shape)
        return np.where(flips, 1 - calibrated, calibrated)

    def parts(self) -> list[Models]:
        return [self.models]

    def models_at_once(self) -> int:
        return len(self._blocks[0].models)

    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        scores: Any = 0
        evaluations = 0
        for block in self._blocks:
            outputs = BinaryOutputs(block, table, view, rows)
            scores = scores + self.decode(outputs)
            evaluations += outputs.evaluations
        undecided = ~scores.any(axis=1, keepdims=True)
        return Decision(np.where(undecided, self.class_weights, scores), evaluations)

    @property
    def _blocks(self) -> list["BinaryModels"]:
        """The parts of the code that are decoded apart. Votes add up, so they may have several."""
        n_columns = self.code.n_columns
        if not getattr(self.decode, "adds_up", False) or n_columns <= BLOCK_MODELS:
            return [self]
        blocks = []
        for copy, flip in enumerate(self.flips):
            for begin in range(0, n_columns, BLOCK_MODELS):
                end = min(begin + BLOCK_MODELS, n_columns)
                models = self.models.part(copy * n_columns + begin, copy * n_columns + end)
                if models is None:
                    return [self]
                code = self.code.part(begin, end)
                blocks.append(replace(self, models=models, code=code, flips=(flip,)))
        return blocks

    def roles(self, classes: Sequence[str]) -> Iterable[Sequence[str]]:
        for flip in self.flips:
            for begin, end in itertools.pairwise(self.code.start):
                members = self.code.classes[begin:end]
                positive = self.code.positive[begin:end] != flip
                negative_name = _side_name(members[~positive], classes)
                positive_name = _side_name(members[positive], classes)
                yield [negative_name, positive_name]


def _side_name(side: np.ndarray, classes: Sequence[str]) -> str:
    if len(side) > 1 and len(side) == len(classes) - 1:
        return "the rest"
    return " or ".join(classes[index] for index in side)


class BinaryOutputs:
    """What binary models say about some rows. A model is asked only when a decoder needs it.

    Attributes
    ----------
    copies
        The number of models for each column of the code.
    evaluations
        How many model scores it has computed so far.
    """

    def __init__(self, fitted: BinaryModels, table: Table, view: Any, rows: np.ndarray) -> None:
        self.fitted = fitted
        self.code = fitted.code
        self.table = table
        self.view = view
        self.rows = rows
        self.copies = len(fitted.flips)
        self.evaluations = 0
        self._flips = np.array(fitted.flips)[:, None, None]

    @cached_property
    def _own_margins(self) -> np.ndarray:
        """The margins for each model's own positive side, which a flipped copy has swapped."""
        margins = self.fitted.models.score_all(self.view, self.rows)
        self.evaluations += margins.size
        return margins.reshape(self.copies, -1, len(self.rows))

    @property
    def margins(self) -> np.ndarray:
        """The margins for the code's positive side, with shape (copies, columns, rows)."""
        signs = np.where(self._flips, -1, 1)
        return self._own_margins * signs

    @property
    def votes(self) -> np.ndarray:
        """Whether each model votes for the code's positive side, shaped like `margins`."""
        return (self._own_margins > 0) != self._flips

    @property
    def probabilities(self) -> np.ndarray:
        """The probabilities of the code's positive side, shaped like `margins`."""
        return self.fitted.probabilities(self._own_margins.reshape(-1, len(self.rows)))

    def play(self, first: np.ndarray, second: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Ask only the models of some matches of a round robin.

        A match has two classes, and its row's place in `rows`. It gives the votes for `first`, from
        0 to `copies`.
        """
        columns = self._pair_columns[first, second]
        rows = self.rows[places]
        for_positive = np.zeros(len(rows), np.int64)
        for copy, flip in enumerate(self.fitted.flips):
            models = copy * self.code.n_columns + columns
            margins = self.fitted.models.score(self.view, models, rows)[:, 0]
            votes = (margins > 0) != flip
            for_positive += votes.astype(np.int64)
        self.evaluations += self.copies * len(rows)
        first_is_positive = first > second
        return np.where(first_is_positive, for_positive, self.copies - for_positive)

    @cached_property
    def _pair_columns(self) -> np.ndarray:
        return pair_numbers(self.code.n_classes)
