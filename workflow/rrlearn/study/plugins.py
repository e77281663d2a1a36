"""A user's own part: finding it, and trying it before any job."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import numeric_table
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.learners.adapter import EstimatorLearner, Examples
from rrlearn.methods.learners.base import Learner
from rrlearn.methods.learners.plugin import PluginLearner
from rrlearn.methods.multiclass.coded import Decoder
from rrlearn.methods.multiclass.decoders.given import GivenDecoder, checked_scores
from rrlearn.methods.multiclass.given_code import CodeFromData
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.study.description import STUDY
from rrlearn.study.sources import Size
from rrlearn.support.errors import InputError
from rrlearn.support.references import named_after, resolve

ADAPTERS = {
    "learner": "rrlearn.methods.learners.plugin:adapt",
    "binarization": "rrlearn.methods.multiclass.given_code:adapt",
    "ensemble": "rrlearn.methods.estimators.meta:adapt",
    "decoder": "rrlearn.methods.multiclass.decoders.given:adapt",
}
TRIAL_ROWS_A_CLASS = 20


def plugin_part(kind: str, reference: str, study_file: Path) -> Part:
    """Find `file.py:name` beside the study file, or `package.module:name`."""
    separator = ":" if ":" in reference else "."
    source, _, name = reference.rpartition(separator)
    with errors_of(f"The {kind} {reference}"):
        if source.endswith(".py"):
            source = str((study_file.parent / source).resolve())
        resolve(f"{source}:{name}")
    return Part(f"{source}:{name}", ADAPTERS[kind])


def read_sources(study_file: Path, parts: list[Part]) -> dict[str, str]:
    """Read a study file and its plug-ins' files, by their paths from its folder."""
    files = {STUDY: study_file}
    for part in parts:
        file = Path(part.reference.rpartition(":")[0])
        if file.suffix == ".py":
            is_beside = file.is_relative_to(study_file.parent)
            files[file.relative_to(study_file.parent).as_posix() if is_beside else file.name] = file
    return {name: file.read_text("utf-8", errors="replace") for name, file in files.items()}


@contextmanager
def errors_of(subject: str) -> Iterator[None]:
    """Report whatever goes wrong as an `InputError` about something that the user named."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
    except Exception as error:
        raise InputError(f"{subject}: {in_short(error)}") from None


def try_learner(learner: Learner) -> None:
    """Check that a learner fits two classes, predicts them, and survives being stored."""
    if not isinstance(learner, EstimatorLearner):
        return
    values = np.random.default_rng(0).random((200, 30))
    labels = (values[:, 0] > 0.5).astype(int)
    data = Dataset(numeric_table(values), labels, ("a", "b"))
    with warnings.catch_warnings(action="ignore"):  # which would be of these made-up rows
        fitted = learner.fitter(values, data)(Examples(np.arange(len(labels)), labels, 2, None, 0))
        restored = pickle.loads(pickle.dumps(fitted))
        if isinstance(learner, PluginLearner):
            predicted = np.asarray(restored.predict(values))
            if predicted.shape != labels.shape or not np.isin(predicted, labels).all():
                raise InputError("predict must return one of the training labels for each row.")


def try_binarization(recipe: Recipe, size: Size) -> None:
    """Check that a plug-in which sees the data makes a code of random rows."""
    binarization = recipe.binarization.load()
    if isinstance(binarization, CodeFromData):
        with _unless_it_needs_real_rows():
            binarization.code_from(*_random_rows(size.classes, size.columns), size.classes, seed=0)


def try_decoder(decoder: Decoder) -> None:
    """Check that a plug-in scores the classes of a small round robin."""
    if not isinstance(decoder.score, GivenDecoder):
        return
    function = decoder.score.function
    code = np.array([[-1, -1, 0], [1, 0, -1], [0, 1, 1]])
    X, y = _random_rows(n_classes=3, n_columns=30)
    probabilities = np.random.default_rng(0).random((len(y), 3))
    if not decoder.train and "X" not in named_after(function, 2):
        checked_scores(function, probabilities[:5], code, X=None)
        return
    with _unless_it_needs_real_rows():
        if decoder.train:
            function = function()
            if not (hasattr(function, "fit") and callable(function)):
                raise InputError("A class needs fit(probabilities, code, X, y) and __call__.")
            function.fit(probabilities, code, X, y)
        checked_scores(function, probabilities, code, X)


def try_ensemble(method: Method, balanced: bool) -> None:
    """Check that a plug-in takes the weights of a balanced metric. Building it checked the rest."""
    from sklearn.utils.validation import has_fit_parameter

    estimator = method.binarization.estimator  # type: ignore[attr-defined]
    if balanced and not has_fit_parameter(estimator, "sample_weight"):
        raise InputError("A balanced metric needs an ensemble that takes sample_weight.")


def _random_rows(n_classes: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = np.arange(TRIAL_ROWS_A_CLASS * n_classes) % n_classes
    centres = rng.normal(size=(n_classes, n_columns))
    return centres[labels] + rng.normal(size=(len(labels), n_columns)), labels


@contextmanager
def _unless_it_needs_real_rows() -> Iterator[None]:
    """Let pass the errors that a sound plug-in may raise on made-up columns. A job shows them."""
    try:
        yield
    except InputError:
        raise
    except (AssertionError, IndexError, ValueError):
        pass


def in_short(error: Exception) -> str:
    """Give an error's kind and message, without the stack that a compiled library may append."""
    return f"{type(error).__name__}: {str(error).partition('Stack trace:')[0].strip()}"
