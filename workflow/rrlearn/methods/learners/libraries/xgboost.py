"""Gradient-boosted trees, from xgboost."""

import ctypes
import json
import os
import runpy
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from math import sqrt
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset, inner_folds
from rrlearn.methods.learners.adapter import Examples
from rrlearn.methods.learners.base import Cost, Width, score_width, softmax
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import converts, stored
from rrlearn.support.unkeyed import Label, estimate

STOPPING_FOLDS = 5  # early stopping holds one of so many inner folds out
RAW_LOGITS = "binary:logitraw"
STRETCH = 10  # the rounds between two looks at whether the margins still move
SAMPLING = ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode")

# The parameters that `XGBClassifier.fit` acts on itself, and does not just hand to the booster.
WRAPPER_PARAMETERS = {
    "callbacks",
    "enable_categorical",
    "feature_types",
    "feature_weights",
    "objective",
    "verbosity",
}


class Booster:
    """A model of trees, from xgboost's own format."""

    def __init__(self, content: np.ndarray, n_threads: int | None) -> None:
        self._arguments = content, n_threads
        self._handle = ctypes.c_void_p()
        _call("XGBoosterCreate", None, ctypes.c_uint64(0), ctypes.byref(self._handle))
        weakref.finalize(self, _library().XGBoosterFree, self._handle)
        size = ctypes.c_uint64(len(content))
        try:
            _call("XGBoosterLoadModelFromBuffer", self._handle, content.tobytes(), size)
        except RuntimeError as error:
            raise InputError(
                "The installed xgboost cannot read the model. Install the version that the "
                "model's manifest.json lists."
            ) from error
        _call("XGBoosterSetParam", self._handle, b"nthread", str(n_threads or 0).encode())

    def __reduce__(self) -> tuple[Any, ...]:
        return Booster, self._arguments

    def predict(self, inputs: Any, missing: float, *, margins: bool) -> np.ndarray:
        """Predict as `xgboost.Booster.inplace_predict` does."""
        if sparse.issparse(inputs):
            function = "XGBoosterPredictFromCSR"
            inputs = inputs.tocsr()
            arrays = map(_interface, (inputs.indptr, inputs.indices, inputs.data))
            data: list[Any] = [*arrays, ctypes.c_uint64(inputs.shape[1])]
        else:
            function = "XGBoosterPredictFromDense"
            inputs = np.ascontiguousarray(inputs)
            data = [_interface(inputs)]
        settings = {
            "type": int(margins),
            "missing": missing,
            "training": False,
            "iteration_begin": 0,
            "iteration_end": 0,  # which means all
            "strict_shape": False,
            "cache_id": 0,
        }
        shape = ctypes.POINTER(ctypes.c_uint64)()
        n_dimensions = ctypes.c_uint64()
        values = ctypes.POINTER(ctypes.c_float)()
        results = map(ctypes.byref, (shape, n_dimensions, values))
        _call(function, self._handle, *data, json.dumps(settings).encode(), None, *results)
        output = np.empty(shape[: n_dimensions.value], np.float32)
        ctypes.memmove(output.ctypes.data, values, output.nbytes)
        return output


@cache
def _library() -> ctypes.CDLL:
    package: Any = find_spec("xgboost")
    finder = runpy.run_path(str(Path(package.origin).with_name("libpath.py")))
    library = ctypes.CDLL(finder["find_lib_path"]()[0])
    library.XGBGetLastError.restype = ctypes.c_char_p
    return library


def _call(function: str, *arguments: Any) -> None:
    if getattr(_library(), function)(*arguments):
        raise RuntimeError(_library().XGBGetLastError().decode())


def _interface(array: np.ndarray) -> bytes:
    return json.dumps(array.__array_interface__).encode()


class XGBoost(LibraryLearner):
    """Takes the parameters of `XGBClassifier`.

    With `early_stopping_rounds`, an inner fold finds the number of rounds, up to `n_estimators`.
    The model is then fitted again with that many, on all of its rows.
    """

    label = Label("xgboost")
    # A job of the workflow has the threads that its rule gives it.
    defaults: ClassVar = {"n_jobs": int(os.environ.get("OMP_THREAD_LIMIT", 1))}
    boosts = True
    scale = None

    def estimator_class(self) -> type:
        from xgboost import XGBClassifier

        return XGBClassifier

    def build(self) -> Any:
        estimator = super().build()
        if estimator.objective == RAW_LOGITS:  # the same trees, which then give probabilities
            estimator.set_params(objective="binary:logistic")
        return estimator

    def fitter(self, view: Any, data: Dataset) -> Callable[[Examples], Any]:
        """Drive the booster directly. On a small problem, the wrapper takes half of the time."""
        from xgboost import DMatrix, train

        if self.params.keys() & WRAPPER_PARAMETERS:
            return super().fitter(view, data)
        template = self.build()
        given = template.get_xgb_params()
        shared = {name: value for name, value in given.items() if value is not None}
        most_rounds = template.get_num_boosting_rounds()

        def count_rounds(params: dict[str, Any], matrix: DMatrix, examples: Examples) -> int:
            if not template.early_stopping_rounds:
                return most_rounds
            folds = list(inner_folds(data, examples.rows, STOPPING_FOLDS, examples.seed))
            if not folds:  # one group or one instant cannot be split
                return most_rounds
            fold = folds[-1]  # in time, the latest
            stopped = train(
                params,
                matrix.slice(fold.train),
                most_rounds,
                evals=[(matrix.slice(fold.test), "held_out")],
                early_stopping_rounds=template.early_stopping_rounds,
                verbose_eval=False,
            )
            return stopped.best_iteration + 1

        def fit_one(examples: Examples) -> XGBoostModel:
            params: dict[str, Any] = {"random_state": examples.seed} | shared
            if examples.n_classes > 2:
                params |= {"objective": "multi:softprob", "num_class": examples.n_classes}
            matrix = DMatrix(
                _readable(view[examples.rows]),
                examples.labels,
                weight=examples.weights,
                missing=template.missing,
                nthread=template.n_jobs,
            )
            booster = _boost(params, matrix, count_rounds(params, matrix, examples))
            return _stored_form(booster, template, params["objective"])

        return fit_one

    @estimate
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        ensembles = score_width(classes)
        if width.is_sparse:
            splits = 7e-6 * rows * width.filled
        else:
            splits = 1.4e-4 * sqrt(rows * width.columns)
        seconds = ensembles * (2e-3 + 1e-5 * rows + splits)
        return Cost(seconds=seconds, mem_mb=0.2 * ensembles)


def _boost(params: dict[str, Any], matrix: Any, n_rounds: int) -> Any:
    """Train for so many rounds, or until more would change nothing.

    Without sampling, a round depends on the margins alone. So once a stretch of rounds has left
    them as they were, each further stretch would do the same.
    """
    import xgboost

    booster = xgboost.Booster(params, [matrix])
    # The columns have no names. Comparing them in each round would take a third of the time.
    booster._assign_dmatrix_features = lambda data: None  # type: ignore[method-assign]
    is_sampled = any(params.get(name, 1) < 1 for name in SAMPLING)
    can_settle = not is_sampled and params.get("booster", "gbtree") == "gbtree"
    earlier = np.empty(0)
    for done in range(n_rounds):
        if can_settle and done and (n_rounds - done) % STRETCH == 0:
            margins = booster.predict(matrix, output_margin=True, validate_features=False)
            if np.array_equal(margins, earlier):
                break
            earlier = margins
        booster.update(matrix, done)
    return booster


@stored("xgboost_model")
@dataclass(frozen=True)
class XGBoostModel:
    """An xgboost model, as it is saved."""

    content: np.ndarray  # in xgboost's own format, UBJSON, which its later versions keep reading
    booster: str | None  # as in `XGBClassifier`, like the next three
    objective: str
    missing: float
    n_jobs: int | None
    gives_logits: bool = False  # formats 2 and 3 took any output as a probability

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return the probabilities, of shape (rows, classes)."""
        if self.objective == "multi:softmax":  # whose own output is a label
            return softmax(self._predict(inputs, margins=True))
        probabilities = self._predict(inputs, margins=False)
        if self.gives_logits:
            return softmax(np.outer(probabilities, [0, 1]))
        if probabilities.ndim == 1:
            return np.column_stack([1 - probabilities, probabilities])
        return probabilities

    def _predict(self, inputs: np.ndarray, *, margins: bool) -> np.ndarray:
        if self.booster != "gblinear":
            return self._trees.predict(inputs, self.missing, margins=margins)
        import xgboost  # since a linear model cannot predict in place

        linear = xgboost.Booster({"nthread": self.n_jobs}, model_file=bytearray(self.content))
        matrix = xgboost.DMatrix(_readable(inputs), missing=self.missing, nthread=self.n_jobs)
        return linear.predict(matrix, output_margin=margins)

    @cached_property
    def _trees(self) -> Booster:
        return Booster(self.content, self.n_jobs)


def _readable(inputs: Any) -> Any:
    """xgboost takes SciPy's sparse matrices, but not its sparse arrays."""
    return sparse.csr_matrix(inputs) if sparse.issparse(inputs) else inputs


@converts("xgboost", "XGBClassifier")
def _convert(estimator: Any) -> XGBoostModel:
    return _stored_form(estimator.get_booster(), estimator, estimator.objective)


def _stored_form(booster: Any, estimator: Any, objective: str) -> XGBoostModel:
    return XGBoostModel(
        content=np.frombuffer(booster.save_raw("ubj"), np.uint8),
        booster=estimator.booster,
        objective=objective,
        missing=estimator.missing,
        n_jobs=estimator.n_jobs,
        gives_logits=objective == RAW_LOGITS,
    )
