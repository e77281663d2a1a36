"""`compare` runs a table's jobs in this process, and gives a result and a classifier."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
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

from rrlearn.automl.advice import TableFindings
from rrlearn.automl.model.evaluation import Evaluation
from rrlearn.automl.model.labelled import ARGUMENTS, RowValues, naming_x, store
from rrlearn.automl.model.model import Model
from rrlearn.automl.recommend import Trials, fit_model, recommend, with_importance
from rrlearn.automl.report import candidates, expected, recommendation
from rrlearn.automl.report.candidates import budget_in_short
from rrlearn.automl.report.page import page_of
from rrlearn.automl.request import read_request
from rrlearn.automl.run import MODEL
from rrlearn.data.reader.frames import as_frame
from rrlearn.pipeline.jobs import OUTPUTS, arguments_of, run_here
from rrlearn.pipeline.plan import Plan, make_plan
from rrlearn.pipeline.report_folder import (
    ReportRecord,
    check_purpose,
    is_of_a_run,
    replace_report,
    with_record,
)
from rrlearn.pipeline.steps.reporting import load_record, load_trials
from rrlearn.study.report.effects import Scale
from rrlearn.study.report.page import PAGE, is_page, render
from rrlearn.study.report.words import Words
from rrlearn.study.results.stored import StoredResults
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes
from rrlearn.support.messages import Caller, called_by

COMPARE = Caller.function(
    ("metric", "split", "methods", "budget"), seed="random_state", **ARGUMENTS
)


class _Found(NamedTuple):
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
        """Return the probabilities, of shape (rows, classes), in the order of `classes_`."""
        check_is_fitted(self)
        return self._model.predict_proba(X, **options)

    def predict_set(self, X: Any, coverage: float = 0.9, **options: Any) -> list[list[Any]]:
        """List for each row the classes that hold its true one with the probability `coverage`."""
        check_is_fitted(self)
        return self._model.predict_set(X, coverage, **options)

    def explain(self, X: Any, **options: Any) -> list[str]:
        """Name for each row the few columns or words that most favour its class."""
        check_is_fitted(self)
        return self._model.explain(X, **options)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of the rows that it gets right. `y` is read as `evaluate` reads it."""
        check_is_fitted(self)
        return self._model.score(X, y, sample_weight)

    def evaluate(self, X: Any, y: Any = None, **options: Any) -> Evaluation:
        """Score the model on labelled rows, beside what was promised."""
        check_is_fitted(self)
        return self._model.evaluate(X, y, **options)

    def refit(self, X: Any, y: Any = None, **options: Any) -> Model:
        """Fit a new model with the same methods, settings and shares on these rows."""
        check_is_fitted(self)
        return self._model.refit(X, y, **options)

    def describe(self) -> str:
        """Say what the model predicts, from what, and how it was made, with any rules or trees."""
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

    def _fit(self, X: Any, y: Any, given: RowValues) -> _Found:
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
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = frame.shape[1]
        if hasattr(X, "columns") and all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(object)
        return _Found(trials, TableFindings.of(results, trials.run, advice))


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


def compare(
    X: Any,
    y: Any,
    *,
    metric: str = "error",
    split: str = "auto",
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    methods: str | Sequence[str] | None = None,
    budget: float | None = None,
    n_jobs: int | None = None,
    random_state: int | None = None,
) -> "Comparison":
    """Compare the ways to split a table's classes, and fit the best, as `rrlearn run` does.

    Parameters
    ----------
    X : DataFrame or array-like of shape (rows, columns)
        Numbers, categories, dates and text, which may have missing values.
    y : array-like of shape (rows,)
        The classes.
    metric : {"error", "balanced_accuracy", "macro_f1", "log_loss", "brier"}, default="error"
        What to optimize.
    split : {"auto", "random"}, default="auto"
        Without `groups` and `time`, "auto" looks for copies, entities and dates among the columns,
        and splits the rows by those that matter. "random" takes the rows as independent.
    groups : array-like of shape (rows,), optional
        Rows with the same value stay in one fold.
    time : array-like of shape (rows,), optional
        Numbers or dates. Each fold trains only on earlier rows.
    sample_weight : array-like of shape (rows,), optional
        How much each row counts, in training and in the scores.
    methods : str or list of str, optional
        Run only the methods that match, as in "svm.*".
    budget : float, optional
        The CPU seconds to spend. Methods and tuning are chosen to fit, by estimate.
    n_jobs : int, optional
        The processes to train in, or −1 for one on each core. It changes no result.
    random_state : int, optional
        The seed of the folds and the learners. Without it, the seed is 1.

    Returns
    -------
    Comparison
        Each candidate's score, the chosen model, and the report.

    Examples
    --------
    >>> import rrlearn
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> result = rrlearn.compare(X, y, methods=["logistic.*", "svm.*"])
    >>> labels = result.model.predict(X)
    """
    model = ChosenClassifier(
        metric=metric,
        split=split,
        methods=methods,
        budget=budget,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    return Comparison(model, model._fit(X, y, RowValues(groups, time, sample_weight)))


class Comparison:
    """What `compare` found. It shows itself in a notebook.

    Attributes
    ----------
    table : DataFrame
        A row for each candidate, the best first, as in a report's recommendation.csv.
    expected : DataFrame
        What to expect of the model on each case of new rows, as in a report's expected.csv.
    model : classifier
        The chosen candidate, fitted on all rows. `model.save(path)` writes it as a model.rrl.
    """

    def __init__(self, model: ChosenClassifier, outcome: _Found) -> None:
        self.model = model
        self._outcome = outcome
        findings = outcome.findings
        words = Words(findings.study)
        table = Scale(words.metric).table(findings.advice.candidates)
        self.table = table.assign(method=table["method"].map(str)).reset_index(drop=True)
        self.expected = next(expected.tables(findings, words)).frame
        self._answer = [
            recommendation.in_one_sentence(findings, words),
            " ".join(candidates.binarizing_headline(findings, words)),
            *budget_in_short(findings.run, words),
        ]

    def report(self, path: str | PathLike) -> Path:
        """Write the report, and give the path of its page.

        Parameters
        ----------
        path : str or path-like
            A file that ends in .html, for the page alone. Or a folder, which also gets the model,
            the tables and the figures.
        """
        path = Path(path)
        if path.suffix.lower() in (".html", ".htm"):
            if path.exists() and not is_page(path):
                raise InputError(
                    f"{path} is no report of rrlearn's. Move it, or give another name."
                )
            write_bytes(path, render(page_of(self._findings, model=None))[PAGE])
            return path
        if is_of_a_run(path):
            raise InputError(f"{path} holds the report of a run. Give a folder of its own.")
        with TemporaryDirectory(prefix="rrlearn-") as folder, called_by(Caller.function()):
            check_purpose(path, self._findings.study)
            self.model.save(Path(folder, MODEL))
            files = render(page_of(self._findings, Path(folder, MODEL).read_bytes()))
            replace_report(path, with_record(files, ReportRecord()))
        return path / PAGE

    def __repr__(self) -> str:
        return "\n\n".join([*self._answer, self._summary().to_string(index=False)])

    def _repr_html_(self) -> str:
        paragraphs = [f"<p>{escape(text)}</p>" for text in self._answer]
        return "".join([*paragraphs, self._summary().to_html(index=False)])

    def _summary(self) -> Any:
        shown = self.table[["method", "score", "low", "high", "log_loss", "fit_cpu_s"]]
        return shown.rename(
            columns={"score": Scale(Words(self._outcome.findings.study).metric).axis}
        ).round(3)

    @cached_property
    def _findings(self) -> TableFindings:
        """Only the report shows the importance of the columns, which takes a further fit."""
        trials, findings = self._outcome
        with threadpool_limits(1):
            return findings._replace(advice=with_importance(trials, findings.advice))
