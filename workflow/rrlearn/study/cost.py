"""Rough costs of training. They size jobs, and say how long a run will take."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rrlearn.methods.learners.base import Cost
from rrlearn.methods.learners.kernels.gram import KernelLearner
from rrlearn.methods.learners.kernels.svm import SVM
from rrlearn.methods.learners.libraries.linear_svm import LinearSVM
from rrlearn.methods.learners.libraries.xgboost import XGBoost
from rrlearn.methods.multiclass.base import Binarization, Workload
from rrlearn.methods.multiclass.calibration import FOLDS
from rrlearn.methods.multiclass.coded import Coded
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.methods.tuning.settings import HOLDOUT, LEAVE_ONE_OUT, Tuning
from rrlearn.methods.tuning.shared import ROWS_A_CLASS_AND_FOLD
from rrlearn.study.sources import Size

START_SECONDS = 4.5  # for Snakemake, the plan and the libraries
JOB_SECONDS = 0.12  # what any job takes
TERM_SECONDS = 1e-7  # to weigh a term of a text
SCORE_SECONDS = 3e-8  # for one binary model to score one row
LINE_SEARCH_TRIES = 8  # for each parameter
PREDICTING = 0.2  # the time to predict a fold, as a share of that to fit it
STORED_COPIES = 3  # of binary models: as fitted, as pickled, and those of earlier folds packed


class FoldCost(NamedTuple):
    """What one fold of a method takes, with tuning."""

    seconds: float
    mem_mb: float
    models: int


def fold_cost(recipe: Recipe, size: Size) -> FoldCost:
    """Estimate a method's cost from the records of its parts."""
    learner = recipe.untuned.learner
    workload = _workload(recipe.untuned.binarization, size.classes)
    if learner.fits_sides and workload.row_share == 1 and recipe.untuned.rounds == 1:
        workload = Workload(models=1, row_share=1, classes=size.classes)
    models = workload.models * recipe.untuned.rounds
    copies = STORED_COPIES if isinstance(recipe.untuned.binarization, Coded) else 1
    ease = _ease(recipe, size)

    def to_fit(rows: float) -> Cost:
        prepared = learner.prepare_cost(rows, size.width)
        one_model = learner.fit_cost(rows * workload.row_share, size.width, workload.classes)
        return Cost(
            seconds=prepared.seconds + ease * models * one_model.seconds,
            mem_mb=prepared.mem_mb + copies * models * one_model.mem_mb,
        )

    seconds, mem_mb = to_fit(size.train_rows)
    seconds += SCORE_SECONDS * models * size.test_rows
    if size.width.is_sparse:
        seconds += TERM_SECONDS * size.train_rows * size.width.filled
    encodings = 2 if recipe.tuning else 1
    seconds += encodings * size.columns * (1.5e-5 + 2e-8 * size.train_rows)
    fits = 1
    if tuning := recipe.tuning:
        inner_fits, inner_rows = _inner_fits(tuning, size)
        if recipe.tuning_decoder and _fits_again(recipe, recipe.tuning_decoder):
            inner_fits *= 1 + FOLDS
        scoring = SCORE_SECONDS * models * inner_rows / 2
        seconds += inner_fits * (to_fit(inner_rows).seconds + scoring)
        fits += inner_fits
    if recipe.decoder and _fits_again(recipe, recipe.decoder):
        seconds *= 1 + FOLDS
    return FoldCost(seconds, size.mem_mb + mem_mb, models * fits)


def refit_seconds(recipe: Recipe, size: Size, rows: int) -> float:
    """Estimate the time to fit a method on so many rows, without tuning it again."""
    return fold_cost(replace(recipe, tuning=None), size.training_on(rows)).seconds


def decoding_seconds(recipe: Recipe, part: Part, size: Size) -> float:
    """Estimate a further decoder's time on one fold, as if it solved a system for each row."""
    seconds_a_row = 1e-5 + 5e-8 * size.classes**2 + 5e-11 * size.classes**3
    fits = FOLDS if _fits_again(recipe, part) else PREDICTING
    return size.test_rows * seconds_a_row + fits * refit_seconds(recipe, size, size.train_rows)


def _fits_again(recipe: Recipe, part: Part) -> bool:
    """Tell whether a decoder learns from a cross-validation of the binary models."""
    decoder = part.load()
    has_margins = isinstance(recipe.untuned.learner, KernelLearner | LinearSVM)
    calibrates = decoder.calibrates == "all" or (decoder.calibrates != "nothing" and has_margins)
    return calibrates or decoder.train is not None


def _ease(recipe: Recipe, size: Size) -> float:
    """Estimate the share of its usual time that a learner takes, as small classes are quick."""
    learner = recipe.untuned.learner
    if isinstance(learner, XGBoost):  # they have small trees
        return size.balance
    if isinstance(learner, SVM) and recipe.binarization.name == "one_vs_all":
        return min(4 / size.classes, 1) ** 0.7  # they have few support vectors
    return 1.0


@cache
def _workload(binarization: Binarization, classes: int) -> Workload:
    """Cache a workload, since a code for many classes takes long to build."""
    return binarization.workload(classes)


def _inner_fits(tuning: Tuning, size: Size) -> tuple[int, float]:
    """Count how often tuning fits the method, and on how many rows."""
    candidates = tuning.n_candidates
    if tuning.strategy == "line":
        candidates = sum(min(len(values), LINE_SEARCH_TRIES) for values in tuning.grid.values())
    rows = tuning.rows or size.train_rows
    if tuning.folds == LEAVE_ONE_OUT:  # which takes one fit on all rows
        return candidates, min(rows, size.train_rows)
    rows = min(max(rows, ROWS_A_CLASS_AND_FOLD * tuning.n_folds * size.classes), size.train_rows)
    splits = 1 if tuning.folds == HOLDOUT else tuning.n_folds
    return candidates * splits, rows * (1 - 1 / tuning.n_folds)
