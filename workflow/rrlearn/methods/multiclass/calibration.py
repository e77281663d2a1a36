"""Calibrate binary models by Platt's sigmoids, on their margins for rows that they did not see.

Each is fitted to out-of-fold margins, since a model is too sure of its own training rows.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import NEGATIVE, POSITIVE, Models, Problems, offsets
from rrlearn.methods.multiclass.base import InnerFold, Task
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored

FOLDS = 5  # as in libsvm

# A faint pull towards this slope and an intercept of 0 decides where the margins cannot.
USUAL_SLOPE = 2.0
PULL = 1e-3
MAX_NEWTON_STEPS = 100
MAX_HALVINGS = 40
TOLERANCE = 1e-9  # of the loss


class HeldOut(NamedTuple):
    """Margins on rows that the models did not see."""

    models: np.ndarray  # the model that each margin stands for
    margins: np.ndarray
    entries: np.ndarray


class _Refitted(NamedTuple):
    """A batch of problems, fitted on one inner fold's training rows."""

    models: Models | None  # of the problems that have both sides there, if any has
    has_side: np.ndarray  # (problems, 2): whether those rows hold a negative, and a positive


def _refit(task: Task, problems: Problems, fold: InnerFold) -> _Refitted:
    entries = problems.entries
    owners = problems.owners()
    trains = np.isin(entries["row"], fold.train.entries["row"])
    counts = np.zeros((len(problems.seeds), 2), np.int64)
    np.add.at(counts, (owners[trains], entries["label"][trains]), 1)
    has_both_sides = counts.min(axis=1) > 0
    if not has_both_sides.any():
        return _Refitted(None, counts > 0)
    trains &= has_both_sides[owners]
    start = offsets(counts[has_both_sides].sum(axis=1))
    models = task.trainer.fit(Problems(entries[trains], start, problems.seeds[has_both_sides]))
    return _Refitted(models, counts > 0)


def own_margins(task: Task, problems: Problems, fold: InnerFold) -> HeldOut | None:
    """Compute each problem's margins on its own rows of a fold."""
    entries = problems.entries
    owners = problems.owners()
    models, has_side = _refit(task, problems, fold)
    is_fitted = has_side[:, NEGATIVE] & has_side[:, POSITIVE]
    tests = np.isin(entries["row"], fold.held_out["row"]) & is_fitted[owners]
    if models is None or not tests.any():
        return None
    number_of_problem = np.cumsum(is_fitted) - 1
    rows = entries["row"][tests].astype(np.int64)
    margins = models.score(task.trainer.view, number_of_problem[owners[tests]], rows)[:, 0]
    return HeldOut(owners[tests], margins, entries[tests])


class OutOfFold(NamedTuple):
    """Every model's margin on every held-out row, also those of the classes that it leaves out."""

    entries: np.ndarray  # with the task's own labels
    margins: np.ndarray  # (models, entries)
    is_fitted: np.ndarray  # likewise; if not, the margin is ±1 for the only side that had rows

    def own(self, sides: np.ndarray) -> HeldOut:
        """Give each model's margins on its own classes. `sides` has −1, 0 or 1 for each."""
        side_of_entry = sides[:, self.entries["label"]]
        models, places = np.nonzero(self.is_fitted & (side_of_entry != 0))
        entries = self.entries[places]
        entries["label"] = side_of_entry[models, places] > 0
        return HeldOut(models, self.margins[models, places], entries)


def out_of_fold(task: Task, batches: Iterable[Callable[[], Problems]]) -> OutOfFold:
    """Cross-validate the problems of these batches within the task."""
    folds = task.inner_folds(FOLDS)
    if not folds:
        raise InputError("A trained decoder needs rows of two groups or times, to hold some out.")
    entries = np.concatenate([fold.held_out for fold in folds])

    def of_batch(cut: Callable[[], Problems]) -> tuple[np.ndarray, ...]:
        problems = cut()
        by_fold = [_all_margins(task, problems, fold) for fold in folds]
        return tuple(map(np.hstack, zip(*by_fold, strict=True)))

    return OutOfFold(entries, *map(np.vstack, zip(*task.map(of_batch, batches), strict=True)))


def _all_margins(task: Task, problems: Problems, fold: InnerFold) -> tuple[np.ndarray, np.ndarray]:
    """Compute one fold's part of an `OutOfFold`'s two matrices."""
    models, has_side = _refit(task, problems, fold)
    rows = fold.held_out["row"].astype(np.int64)
    is_fitted = has_side[:, NEGATIVE] & has_side[:, POSITIVE]
    margins = np.tile(np.diff(has_side.astype(float)), len(rows))
    if models is not None:
        margins[is_fitted] = models.score_all(task.trainer.view, rows)[:, :, 0]
    return margins, np.tile(is_fitted[:, None], len(rows))


@stored("sigmoids")
class Sigmoids(NamedTuple):
    """For each model, P(positive) = 1 / (1 + exp(−slope · margin − intercept))."""

    slopes: np.ndarray
    intercepts: np.ndarray

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        """Turn margins of shape (models, rows) into probabilities."""
        return _logistic(self.slopes[:, None] * margins + self.intercepts[:, None])


def calibrate(task: Task, batches: Iterable[Callable[[], Problems]]) -> Sigmoids:
    """Fit a sigmoid for each problem of these batches, by a cross-validation within the task."""
    folds = task.inner_folds(FOLDS)

    def of_batch(cut: Callable[[], Problems]) -> Sigmoids:
        problems = cut()
        nothing = HeldOut(np.empty(0, np.int64), np.empty(0), problems.entries[:0])
        by_fold = [part for fold in folds if (part := own_margins(task, problems, fold))]
        held_out = HeldOut(*map(np.concatenate, zip(nothing, *by_fold, strict=True)))
        return fit_sigmoids(held_out, len(problems.seeds))

    return Sigmoids(*map(np.concatenate, zip(*task.map(of_batch, batches), strict=True)))


def fit_sigmoids(held_out: HeldOut, n_models: int) -> Sigmoids:
    """Minimize each model's cross-entropy by Newton's method, for all models at once."""
    models, margins, entries = held_out

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(models, entries["weight"] * values, n_models)

    # Platt's targets stop short of 0 and 1, the more so the fewer rows a side has.
    is_positive = entries["label"] == POSITIVE
    n_positive = total(is_positive)[models]
    n_negative = total(~is_positive)[models]
    targets = np.where(is_positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    usual = np.array([USUAL_SLOPE, 0])

    def logits(parameters: np.ndarray) -> np.ndarray:
        return parameters[models, 0] * margins + parameters[models, 1]

    def loss(parameters: np.ndarray) -> np.ndarray:
        log_odds = logits(parameters)
        pull = PULL / 2 * ((parameters - usual) ** 2).sum(axis=1)
        return total(np.logaddexp(0, log_odds) - targets * log_odds) + pull

    def newton_step(parameters: np.ndarray) -> np.ndarray:
        probabilities = _logistic(logits(parameters))
        errors = probabilities - targets
        gradient = np.column_stack([total(errors * margins), total(errors)])
        gradient = gradient + PULL * (parameters - usual)
        variances = probabilities * (1 - probabilities)
        moments = np.column_stack([total(variances * margins**power) for power in (2, 1, 1, 0)])
        hessian = moments.reshape(-1, 2, 2) + PULL * np.eye(2)
        return -np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]

    parameters = np.zeros((n_models, 2))
    for _ in range(MAX_NEWTON_STEPS):
        before = loss(parameters)
        step = newton_step(parameters)
        for _ in range(MAX_HALVINGS):
            after = loss(parameters + step)
            overshoots = after > before + TOLERANCE
            if not overshoots.any():
                break
            step[overshoots] /= 2
        parameters += step
        if (before - after).max() < TOLERANCE:
            break
    return Sigmoids(parameters[:, 0].copy(), parameters[:, 1].copy())


def _logistic(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2  # which cannot overflow
