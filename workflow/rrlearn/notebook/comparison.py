"""`compare`, and the result that it gives."""

from collections.abc import Sequence
from html import escape
from os import PathLike
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any
from weakref import finalize

from rrlearn.execution.in_process import run_jobs
from rrlearn.notebook.classifier import ChosenClassifier
from rrlearn.notebook.frames import RowValues
from rrlearn.planning.plan import Plan
from rrlearn.report.findings import Findings
from rrlearn.report.folder import replace_report
from rrlearn.report.page import PAGE, report_files
from rrlearn.report.scale import Scale
from rrlearn.report.sections import binarizing, expected, recommendation
from rrlearn.report.words import Words
from rrlearn.support.files import write_text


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
    metric : {"error", "balanced_accuracy", "macro_f1", "log_loss"}, default="error"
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
    folder = Path(mkdtemp(prefix="rrlearn-"))
    try:
        result = Comparison(
            model, model._fit_in(folder, X, y, RowValues(groups, time, sample_weight))
        )
    except BaseException:
        rmtree(folder)
        raise
    finalize(result, rmtree, folder, ignore_errors=True)
    return result


class Comparison:
    """What `compare` found. It shows itself in a notebook.

    Attributes
    ----------
    table : DataFrame
        A row for each candidate, the best first, as in a report's recommendation.csv. Its column
        `arm` is called `method` here.
    expected : DataFrame
        What to expect of the model on each case of new rows, as in a report's expected.csv.
    model : classifier
        The chosen candidate, fitted on all rows. `model.save(path)` writes it as a model.rrl.
    """

    def __init__(self, model: ChosenClassifier, plan: Plan) -> None:
        self.model = model
        self._plan = plan
        findings = self._findings()
        words = Words(plan.study)
        table = Scale(words.metric).table(findings.candidates)
        self.table = table.assign(method=table["method"].map(str)).reset_index(drop=True)
        self.expected = expected.table(findings, words).frame
        self._answer = [
            recommendation.in_one_sentence(findings, words),
            " ".join(binarizing.headline(findings, words)),
            *recommendation.left_out(plan.study, words),
        ]

    def report(self, path: str | PathLike) -> Path:
        """Write the report, and give the path of its page.

        Parameters
        ----------
        path : str or path-like
            A file that ends in .html, for the page alone. Or a folder, which also gets the model,
            the tables and the figures.
        """
        plan = self._plan
        run_jobs(plan, list(plan.analysis.for_table or ()))
        path = Path(path)
        if path.suffix.lower() in (".html", ".htm"):
            write_text(path, str(report_files(self._findings(), only=())[PAGE]))
            return path
        model = (plan.folder / plan.analysis.model[0]).read_bytes()
        replace_report(path, report_files(self._findings(), model))
        return path / PAGE

    def __repr__(self) -> str:
        return "\n\n".join([*self._answer, self._summary().to_string(index=False)])

    def _repr_html_(self) -> str:
        paragraphs = [f"<p>{escape(text)}</p>" for text in self._answer]
        return "".join([*paragraphs, self._summary().to_html(index=False)])

    def _summary(self) -> Any:
        shown = self.table[["method", "score", "low", "high", "log_loss", "fit_cpu_s"]]
        return shown.rename(columns={"score": Scale(Words(self._plan.study).metric).axis}).round(3)

    def _findings(self) -> Findings:
        """Of the jobs that have run."""
        folder = self._plan.folder
        files = {
            name: [folder / path for path in paths if (folder / path).exists()]
            for name, paths in self._plan.analysis.shown.items()
        }
        return Findings.read(self._plan.study, files)
