"""The model that `compare` gives, as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from rrlearn.analysis.stored import StoredResults
from rrlearn.automl.findings import TableFindings
from rrlearn.automl.request import read_request
from rrlearn.models.evaluation import Evaluation
from rrlearn.models.frames import ARGUMENTS, RowValues, naming_x, store
from rrlearn.models.model import Model
from rrlearn.pipeline.commands import arguments_of, run_here
from rrlearn.pipeline.jobs import OUTPUTS
from rrlearn.pipeline.plan import Plan, make_plan
from rrlearn.pipeline.steps.reporting import load_record, load_trials
from rrlearn.recommend.recommend import Trials, fit_model, recommend
from rrlearn.support.callers import Caller, called_by
from rrlearn.support.errors import InputError
from rrlearn.tables.frames import as_frame

COMPARE = Caller.function(
    ("metric", "split", "methods", "budget"), seed="random_state", **ARGUMENTS
)


class Outcome(NamedTuple):
    """What a comparison has found, and the predictions that the importance of its columns needs."""

    trials: Trials
    findings: TableFindings


class ChosenClassifier(ClassifierMixin, BaseEstimator):
    """The candidate that `compare` chose, fitted on all rows and calibrated.

    It has the settings of `compare` as its parameters, and `fit` runs the whole comparison again.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, of the type that `y` had.
    method_ : str
        The chosen method's name, or "blend".
    """

    def __init__(
        self,
        *,
        metric: str = "error",
        split: str = "auto",
        methods: str | Sequence[str] | None = None,
        budget: float | None = None,
        n_jobs: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.metric = metric
        self.split = split
        self.methods = methods
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, groups: Any = None, time: Any = None, sample_weight: Any = None
    ) -> Self:
        """Compare the methods on these rows, and keep only the model."""
        self._fit(X, y, RowValues(groups, time, sample_weight))
        return self

    def predict(self, X: Any, **options: Any) -> np.ndarray:
        """Label each row. A data frame's columns are matched by name, and a matrix's by place."""
        check_is_fitted(self)
        return self._model.predict(X, **options)

    def predict_proba(self, X: Any, **options: Any) -> np.ndarray:
        """The probabilities, of shape (rows, classes), in the order of `classes_`."""
        check_is_fitted(self)
        return self._model.predict_proba(X, **options)

    def predict_set(self, X: Any, coverage: float = 0.9, **options: Any) -> list[list[Any]]:
        """For each row, the classes that hold its true one with the probability `coverage`."""
        check_is_fitted(self)
        return self._model.predict_set(X, coverage, **options)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of the rows that it gets right. `y` is read as `evaluate` reads it."""
        check_is_fitted(self)
        return self._model.score(X, y, sample_weight)

    def evaluate(self, X: Any, y: Any = None, **options: Any) -> Evaluation:
        """Score the model on labelled rows, beside what was promised."""
        check_is_fitted(self)
        return self._model.evaluate(X, y, **options)

    def refit(self, X: Any, y: Any = None, **options: Any) -> Model:
        """A new model with the same methods, settings and shares, fitted on these rows."""
        check_is_fitted(self)
        return self._model.refit(X, y, **options)

    def describe(self) -> str:
        """What the model predicts, from what, and how it was made, with any rules or trees."""
        check_is_fitted(self)
        return self._model.describe()

    def save(self, path: str | PathLike) -> None:
        """Write a model.rrl, for `rrlearn predict` and `load_model`."""
        check_is_fitted(self)
        self._model.save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.categorical = True
        return tags

    def _fit(self, X: Any, y: Any, given: RowValues) -> Outcome:
        frame = as_frame(X)
        if y is None:
            raise InputError("y needs a label for each row of X.")
        config = self.get_params() | {"seed": self.random_state}
        del config["n_jobs"], config["random_state"]
        with TemporaryDirectory(prefix="rrlearn-") as name:
            folder = Path(name).resolve()
            file = folder / "X.parquet"
            with called_by(COMPARE), naming_x(file):
                stored = store(frame, y, given, file)
                plan = make_plan(
                    read_request(stored.options | config | {"data": str(file)}, folder)
                )
            assert plan.run
            for warning in plan.run.table.notes["warnings"]:
                warnings.warn(warning, stacklevel=3)
            trials, results = _run_trials(plan, folder, self.n_jobs)

        with threadpool_limits(1):
            advice = recommend(trials)
            fitted = fit_model(trials, advice)
        self._model = Model(replace(fitted, interface=stored.interface))
        self.classes_ = self._model.classes_
        self.method_ = self._model.method
        self.n_features_in_ = frame.shape[1]
        return Outcome(trials, TableFindings.of(results, trials.run, advice))


def _run_trials(plan: Plan, folder: Path, n_jobs: int | None) -> tuple[Trials, StoredResults]:
    """Run the plan's jobs rule by rule, up to the choice of the model."""
    plan.tables.keep(plan.jobs)
    by_rule = {rule: [job for job in plan.jobs if job.rule == rule] for rule in OUTPUTS}
    for rule in ("prepare", "build_folds", "train", "decode", "score"):
        processes = n_jobs if rule in ("train", "decode") else None
        Parallel(processes)(delayed(run_here)(job, folder) for job in by_rule[rule])
    (choosing,) = by_rule["recommend"]
    records = [load_record(folder / job.output) for job in by_rule["score"]]
    return load_trials(**arguments_of(choosing, folder)), StoredResults(plan.study, records)
