"""`compare`, and the result that it gives."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from threadpoolctl import threadpool_limits

from rrlearn.automl.findings import TableFindings
from rrlearn.automl.page import page_of
from rrlearn.automl.run import MODEL
from rrlearn.models.frames import RowValues
from rrlearn.notebook.classifier import ChosenClassifier, Outcome
from rrlearn.recommend.recommend import with_importance
from rrlearn.report.folder import check_purpose, replace_report, with_record
from rrlearn.report.page import PAGE, is_page, render
from rrlearn.report.record import ReportRecord, is_of_a_run
from rrlearn.report.scale import Scale
from rrlearn.report.sections.table import binarizing, expected, recommendation
from rrlearn.report.sections.table.budget import in_short
from rrlearn.report.words import Words
from rrlearn.support.callers import Caller, called_by
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes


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

    def __init__(self, model: ChosenClassifier, outcome: Outcome) -> None:
        self.model = model
        self._outcome = outcome
        findings = outcome.findings
        words = Words(findings.study)
        table = Scale(words.metric).table(findings.advice.candidates)
        self.table = table.assign(method=table["method"].map(str)).reset_index(drop=True)
        self.expected = expected.table(findings, words).frame
        self._answer = [
            recommendation.in_one_sentence(findings, words),
            " ".join(binarizing.headline(findings, words)),
            *in_short(findings.run, words),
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
