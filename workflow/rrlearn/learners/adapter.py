"""Any scikit-learn classifier as a learner. Imports are late, to keep planning quick."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table
from rrlearn.learners.base import Learner, Models, Problems, Trainer, by_model, score_width
from rrlearn.learners.encoding import Encoder
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored

ABSENT = -1e9  # the margin of a class that a model never saw
FLOAT32_MAX = np.finfo(np.float32).max


class EstimatorLearner(Learner):
    """Encodes the training fold once, and fits a clone on a slice of it for each problem."""

    scale = False

    @abstractmethod
    def build(self) -> Any:
        """The estimator to clone."""

    def encoder(self, table: Table) -> Encoder | None:
        """None hands the estimator the user's own data frame."""
        impute = not self.build().__sklearn_tags__().input_tags.allow_nan
        return Encoder.fit(table, impute=impute, scale=self.scale)

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        """Adjust a fresh clone to the number of classes in its problem."""
        return estimator

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        encoder = self.encoder(data.table)
        return _Slicer(self, encoder, _view(encoder, data.table))


def adapt(learner: Any) -> Learner:
    """A user's classifier as a learner."""
    return learner if isinstance(learner, Learner) else SklearnLearner(learner)


class SklearnLearner(EstimatorLearner):
    def __init__(self, estimator: Any) -> None:
        from sklearn.base import is_classifier
        from sklearn.utils.validation import has_fit_parameter

        is_instance = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
        if not (is_instance and is_classifier(estimator)):
            raise InputError(f"{estimator!r} is not a scikit-learn classifier.")
        self.estimator = estimator
        self.multiclass = estimator.__sklearn_tags__().classifier_tags.multi_class
        self.weighted = has_fit_parameter(_last_step(estimator)[1], "sample_weight")

    def build(self) -> Any:
        return self.estimator

    def encoder(self, table: Table) -> Encoder | None:
        parts = [self.estimator, *self.estimator.get_params().values()]
        if table.frame is not None and any(map(_reads_frames, parts)):
            return None
        # A pipeline's tags do not say whether its imputer takes missing values.
        imputes = any("Imputer" in type(part).__name__ for part in parts)
        return Encoder.fit(table, impute=False, scale=False) if imputes else super().encoder(table)


def _reads_frames(part: Any) -> bool:
    if isinstance(part, type) or not hasattr(part, "__sklearn_tags__"):
        return False
    tags = part.__sklearn_tags__().input_tags
    encodes = hasattr(part, "transform") and (tags.string or tags.categorical)
    return encodes or hasattr(part, "transformers") or getattr(part, "reads_frames", False)


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The prefix that routes a fit parameter through pipelines, and the step that gets it."""
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _view(encoder: Encoder | None, table: Table) -> Any:
    return table.frame if encoder is None else encoder.transform(table)


def _checked_once(estimator: Any, view: Any) -> tuple[Any, dict[str, Any]]:
    """On a small problem, scikit-learn's tree spends more time checking its input than fitting."""
    if type(estimator).__module__.startswith("sklearn.tree.") and np.all(abs(view) < FLOAT32_MAX):
        return view.astype(np.float32), {"check_input": False}
    return view, {}


@dataclass
class _Slicer(Trainer):
    learner: EstimatorLearner
    encoder: Encoder | None
    view: Any

    def fit(self, problems: Problems) -> Models:
        from sklearn import clone, config_context

        template = self.learner.build()
        parameters = template.get_params().items()
        unseeded = [key for key, x in parameters if key.endswith("random_state") and x is None]
        weight_key = f"{_last_step(template)[0]}sample_weight"
        view, unchecked = _checked_once(template, self.view)
        estimators: list[Any] = []
        seen = []
        for entries, seed in zip(problems.each(), problems.seeds, strict=True):
            # Numbered afresh, since xgboost refuses a gap among the labels.
            classes, labels = np.unique(entries["label"], return_inverse=True)
            estimator = None
            if len(classes) > 1:
                estimator = self.learner.for_classes(clone(template), len(classes))
                estimator.set_params(**dict.fromkeys(unseeded, int(seed) >> 33))
                weights = np.ascontiguousarray(entries["weight"])
                extra = {weight_key: weights} if (weights != 1).any() else {}
                with config_context(skip_parameter_validation=bool(estimators)):
                    estimator.fit(view.take(entries["row"], axis=0), labels, **extra | unchecked)
            estimators.append(estimator)
            seen.append(classes)
        has_margins = hasattr(template, "decision_function")
        output = (
            "hinge" if has_margins and not hasattr(template, "predict_proba") else "probability"
        )
        return EstimatorModels(estimators, seen, problems.n_classes, self.encoder, output)


@stored("estimator_models")
@dataclass(frozen=True)
class EstimatorModels(Models):
    estimators: list[Any]  # None where a problem had one class
    seen: list[np.ndarray]  # the classes of each
    n_classes: int
    encoder: Encoder | None
    output: str

    def __len__(self) -> int:
        return len(self.estimators)

    def view(self, table: Table) -> Any:
        return _view(self.encoder, table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), score_width(self.n_classes)))
        for model, places in by_model(models):
            scores[places] = self._score(model, view.take(rows[places], axis=0))
        return scores

    def score_all(self, view: Any, rows: np.ndarray) -> np.ndarray:
        inputs = view.take(rows, axis=0)
        return np.array([self._score(model, inputs) for model in range(len(self))])

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        estimators = [estimator for part in parts for estimator in part.estimators]
        return replace(self, estimators=estimators, seen=[x for part in parts for x in part.seen])

    def _score(self, model: int, inputs: Any) -> np.ndarray:
        estimator, classes = self.estimators[model], self.seen[model]
        by_margin = self.output == "hinge" and estimator is not None
        scores = np.full((len(inputs), self.n_classes), ABSENT if by_margin else 0.0)
        if estimator is None:
            scores[:, classes] = 1
        elif by_margin:
            margins = estimator.decision_function(inputs)
            scores[:, classes] = np.outer(margins, [-0.5, 0.5]) if margins.ndim == 1 else margins
        elif hasattr(estimator, "predict_proba"):
            scores[:, classes] = estimator.predict_proba(inputs)
        else:
            scores[np.arange(len(inputs)), classes[estimator.predict(inputs)]] = 1
        return np.diff(scores) if self.n_classes == 2 else scores
