"""Any scikit-learn classifier as a learner. Its imports are late, to keep planning quick."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.methods.encoding import Encoder, Preprocessing
from rrlearn.methods.learners.base import Learner, Models, Problems, Trainer, by_model, score_width
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored

# These parameters name classes, or list them in order. The classes inside are numbered by size.
_OF_CLASSES = {
    "class_weight": "Give sample_weight to fit, or use class_weight='balanced'.",
    "priors": "Give sample_weight to fit.",
    "class_prior": "Give sample_weight to fit.",
    "constant": "Leave it out.",
    "pos_label": "Leave it out.",
    "outlier_label": "Use 'most_frequent'.",
    "monotonic_cst": "Leave it out.",
}
_FOR_ANY_CLASSES = ("balanced", "balanced_subsample", "most_frequent", "uniform", "empirical")
_SIDES = {0, 1}

ABSENT = -1e9  # the margin of a class that a model never saw
LINEAR = ("LinearSVC", "LogisticRegression")
GAVE_UP = "rrlearn_gave_up_"  # the attribute that marks an estimator which warned of that
FLOAT32_MAX = np.finfo(np.float32).max


def check_settings(settings: Iterable[tuple[str, Any]], *, has_fixed_sides: bool) -> None:
    """Refuse a parameter that refers to the user's classes, or a precomputed kernel.

    With fixed sides, the label 1 is always the positive one, as in one against all, and a parameter
    may refer to 0 and 1.
    """
    for path, value in settings:
        name = path.rpartition("__")[2]
        if name in ("kernel", "metric") and isinstance(value, str) and value == "precomputed":
            raise InputError(
                f"{path}='precomputed' cannot be used inside rrlearn, which takes the columns for "
                "features. Give the features, and name the kernel or metric."
            )
        if name not in _OF_CLASSES or _suits_any_classes(name, value):
            continue
        if not (has_fixed_sides and _is_of_two_sides(name, value)):
            raise InputError(
                f"{path}={value!r} refers to your classes, but the models inside rrlearn get "
                f"labels of their own. {_OF_CLASSES[name]}"
            )


def _suits_any_classes(name: str, value: Any) -> bool:
    if value is None or (isinstance(value, str) and value in _FOR_ANY_CLASSES):
        return True
    return name in ("priors", "class_prior") and np.ptp(value) == 0


def _is_of_two_sides(name: str, value: Any) -> bool:
    if name == "monotonic_cst":
        return True
    if isinstance(value, Mapping):
        return value.keys() <= _SIDES
    return len(value) == len(_SIDES) if np.ndim(value) else value in _SIDES


class Examples(NamedTuple):
    """One problem, in the form that libraries take."""

    rows: np.ndarray
    labels: np.ndarray  # from 0 to n_classes − 1
    n_classes: int
    weights: np.ndarray | None  # None if all are 1
    seed: int  # of 31 bits, which every library takes


class EstimatorLearner(Learner):
    """Encodes the training fold once, and fits a clone on a slice of it for each problem."""

    scale: bool | None = False  # the numeric columns, to variance 1; None if that cannot matter
    takes_sparse = False
    config: Mapping[str, Any] = {}  # scikit-learn's, which a new thread would not inherit

    @abstractmethod
    def build(self) -> Any:
        """Return the estimator to clone."""

    def encoder(self, table: Table) -> Encoder | None:
        """Fit the table's encoder. None hands the estimator the user's own data frame."""
        return Encoder.fit(
            table,
            impute=not self.takes_missing(),
            scale=bool(self.scale),
            allow_sparse=self.takes_sparse,
        )

    def takes_missing(self) -> bool:
        """Tell whether the estimator deals with missing values itself."""
        return self.build().__sklearn_tags__().input_tags.allow_nan

    def preprocessing(self) -> Preprocessing:
        return Preprocessing(indicators=True, imputed=not self.takes_missing(), scaled=self.scale)

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        """Adjust a fresh clone to the number of classes in its problem."""
        return estimator

    def fitted(self, estimator: Any, inputs: Any, labels: np.ndarray, **fit_params: Any) -> Any:
        """Fit a clone, and return it or what predicts in its place."""
        estimator.fit(inputs, labels, **fit_params)
        return estimator

    def weight_parameter(self) -> str:
        """Return the name under which the estimator's `fit` takes the rows' weights."""
        prefix, _ = _last_step(self.build())
        return f"{prefix}sample_weight"

    def fitter(self, view: Any, data: Dataset) -> Callable[[Examples], Any]:
        """Give a function that fits one estimator. What all problems share is done once, here."""
        from sklearn import clone, config_context

        template = self.build()
        unset_seeds = unset_seeds_of(template)
        weight_parameter = self.weight_parameter()
        view, shared_params = _checked_once(template, view)
        is_checked = False

        def fit_one(examples: Examples) -> Any:
            nonlocal is_checked
            estimator = self.for_classes(clone(template), examples.n_classes)
            estimator.set_params(**dict.fromkeys(unset_seeds, examples.seed))
            fit_params = dict(shared_params)
            if examples.weights is not None:
                fit_params[weight_parameter] = examples.weights
            # The clones share their parameters, so checking the first is enough.
            with config_context(**{**self.config, "skip_parameter_validation": is_checked}):
                inputs = _take(view, examples.rows)
                fitted = self.fitted(estimator, inputs, examples.labels, **fit_params)
            is_checked = True
            return fitted

        return fit_one

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        encoder = self.encoder(data.table)
        return _EstimatorTrainer(self, encoder, _view(encoder, data.table), data)


class SklearnLearner(EstimatorLearner):
    """A user's scikit-learn classifier or pipeline. Only its clones are fitted."""

    def __init__(self, estimator: Any) -> None:
        from sklearn import get_config
        from sklearn.base import is_classifier
        from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object

        is_instance = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
        if not (is_instance and is_classifier(estimator)):
            raise InputError(f"{estimator!r} is not a scikit-learn classifier.")
        self.estimator = estimator
        self.multiclass = estimator.__sklearn_tags__().classifier_tags.multi_class
        self.config = get_config()
        self.weighted = _takes_weights(_last_step(estimator)[1])
        if self.config["enable_metadata_routing"]:
            routing = get_routing_for_object(estimator)
            if isinstance(routing, MetadataRouter):
                self.weighted = bool(routing.consumes("fit", ["sample_weight"]))

    def build(self) -> Any:
        return self.estimator

    def weight_parameter(self) -> str:
        is_routed = self.config["enable_metadata_routing"]
        return "sample_weight" if is_routed else super().weight_parameter()

    def encoder(self, table: Table) -> Encoder | None:
        if sparse.issparse(table.frame):
            return None
        if table.frame is not None and any(map(_reads_frames, self._parts())):
            return None
        return super().encoder(table)

    def takes_missing(self) -> bool:
        # A pipeline's tags do not say whether its imputer takes missing values.
        return self._has_step("Imputer") or super().takes_missing()

    def preprocessing(self) -> Preprocessing:
        return super().preprocessing()._replace(scaled=self.scale or self._has_step("Scaler"))

    def _has_step(self, kind: str) -> bool:
        return any(kind in type(part).__name__ for part in self._parts())

    def _parts(self) -> list[Any]:
        return [self.estimator, *self.estimator.get_params().values()]


def _takes_weights(estimator: Any) -> bool:
    """Tell whether `fit` names them, or hands its `**params` to classifiers that all take them."""
    parameters = signature(estimator.fit).parameters
    if "sample_weight" in parameters:
        return True
    inner = [part for part in estimator.get_params().values() if hasattr(part, "predict")]
    hands_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    is_plain = not hasattr(estimator, "steps")  # a pipeline would need its step's name
    return hands_on and is_plain and bool(inner) and all(map(_takes_weights, inner))


def _reads_frames(part: Any) -> bool:
    if isinstance(part, type) or not hasattr(part, "__sklearn_tags__"):
        return False
    tags = part.__sklearn_tags__().input_tags
    encodes = hasattr(part, "transform") and (tags.string or tags.categorical)
    categorical = getattr(part, "categorical_features", "from_dtype")
    names_columns = hasattr(part, "transformers") or np.ndim(categorical) > 0
    return encodes or names_columns or getattr(part, "reads_frames", False)


def _last_step(estimator: Any) -> tuple[str, Any]:
    """Find the step that gets a fit parameter, and the prefix that routes it there."""
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _view(encoder: Encoder | None, table: Table) -> Any:
    return table.frame if encoder is None else encoder.transform(table)


def _take(view: Any, rows: np.ndarray) -> Any:
    if not sparse.issparse(view):
        return view.take(rows, axis=0)
    is_whole = np.array_equal(rows, np.arange(view.shape[0]))
    return view.copy() if is_whole else view[rows]


def _checked_once(estimator: Any, view: Any) -> tuple[Any, dict[str, Any]]:
    """Give the view to fit on, and the fit parameters that skip the checks that it passed.

    On a small problem, scikit-learn's tree spends more time checking its input than fitting.
    """
    is_tree = type(estimator).__module__.startswith("sklearn.tree.")
    if is_tree and not sparse.issparse(view) and np.all(abs(view) < FLOAT32_MAX):
        return view.astype(np.float32), {"check_input": False}
    return view, {}


def unset_seeds_of(estimator: Any) -> list[str]:
    """Return the names of the seeds that the user left open, also those of a pipeline's steps."""
    params = estimator.get_params()
    return [name for name in params if name.endswith("random_state") and params[name] is None]


def _output(estimator: Any) -> str:
    """Tell what the estimator's scores are, as `Models.output` says it."""
    if hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba"):
        return "hinge"
    return "probability"


@dataclass
class _EstimatorTrainer(Trainer):
    learner: EstimatorLearner
    encoder: Encoder | None
    view: Any
    data: Dataset

    def fit(self, problems: Problems) -> Models:
        fit_one = self.learner.fitter(self.view, self.data)
        estimators = []
        seen = []
        for entries, seed in zip(problems.each(), problems.seeds, strict=True):
            # Numbered afresh, since xgboost refuses a gap among the labels.
            classes, labels = np.unique(entries["label"], return_inverse=True)
            seen.append(classes)
            is_weighted = (entries["weight"] != 1).any()
            examples = Examples(
                rows=entries["row"],
                labels=labels,
                n_classes=len(classes),
                weights=np.ascontiguousarray(entries["weight"]) if is_weighted else None,
                seed=int(seed) >> 33,
            )
            estimators.append(fit_one(examples) if len(classes) > 1 else None)
        output = _output(self.learner.build())
        return EstimatorModels(estimators, seen, problems.n_classes, self.encoder, output)


@stored("estimator_models")
@dataclass(frozen=True)
class EstimatorModels(Models):
    """One fitted estimator for each problem."""

    estimators: list[Any]  # None where a problem had one class, or too few rows
    seen: list[np.ndarray]  # each problem's classes, which its estimator knows as 0, 1 and so on
    n_classes: int  # that a problem could have held
    encoder: Encoder | None  # None if the estimators read the user's own data frame
    output: str  # "hinge" if the estimators give only margins, or else "probability"

    @property
    def gives_probabilities(self) -> bool:
        return all(
            hasattr(estimator, "predict_proba")
            for estimator in self.estimators
            if estimator is not None
        )

    def __len__(self) -> int:
        return len(self.estimators)

    def view(self, table: Table) -> Any:
        return _view(self.encoder, table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), score_width(self.n_classes)))
        for model, places in by_model(models):
            scores[places] = self._score(model, _take(view, rows[places]))
        return scores

    def score_all(self, view: Any, rows: np.ndarray) -> np.ndarray:
        inputs = _take(view, rows)
        return np.array([self._score(model, inputs) for model in range(len(self))])

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        estimators = [estimator for part in parts for estimator in part.estimators]
        seen = [classes for part in parts for classes in part.seen]
        return replace(self, estimators=estimators, seen=seen)

    def unconverged(self) -> int:
        return sum(map(_gave_up, self.estimators))

    def _score(self, model: int, inputs: Any) -> np.ndarray:
        estimator = self.estimators[model]
        classes = self.seen[model]
        scores = np.zeros((inputs.shape[0], self.n_classes))
        if estimator is None:
            scores[:, classes] = 1
        elif self.n_classes == 2 and sparse.issparse(inputs) and type(estimator).__name__ in LINEAR:
            # The library's checks of its input would take longer than the product.
            margins = inputs @ estimator.coef_.T + estimator.intercept_
            return margins if self.output == "hinge" else np.tanh(margins / 2)
        elif self.output == "hinge":
            margins = estimator.decision_function(inputs)
            if margins.ndim == 1:  # two classes share one margin
                margins = np.outer(margins, [-0.5, 0.5])
            scores.fill(ABSENT)
            scores[:, classes] = margins
        elif hasattr(estimator, "predict_proba"):
            scores[:, classes] = estimator.predict_proba(inputs)
        else:
            predicted = classes[estimator.predict(inputs)]
            scores[np.arange(len(scores)), predicted] = 1
        return np.diff(scores) if self.n_classes == 2 else scores


def _gave_up(estimator: Any) -> bool:
    """Tell whether a solver gave up. Only to a linear model is `max_iter` surely a limit."""
    if type(estimator).__name__ in LINEAR:
        return bool(np.max(estimator.n_iter_) >= estimator.max_iter)
    return hasattr(estimator, GAVE_UP)
