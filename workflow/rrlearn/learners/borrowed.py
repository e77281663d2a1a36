"""The built-in learners that scikit-learn and xgboost provide."""

from typing import Any, ClassVar

from rrlearn.learners.adapter import Adapter
from rrlearn.support.errors import unknown
from rrlearn.support.references import resolve


class _Borrowed(Adapter):
    estimator: ClassVar[str]
    defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, **params: Any) -> None:
        for name in params:
            if name not in (valid := resolve(self.estimator)().get_params()):
                raise unknown("parameter", name, valid)
        self.params = params

    def build(self) -> Any:
        return resolve(self.estimator)(**self.defaults | self.params)


class XGBoost(_Borrowed):
    estimator = "xgboost:XGBClassifier"
    defaults: ClassVar = {"n_jobs": 1}
    libraries = ("xgboost", "xgboost-cpu")
    boosts = True


class RandomForest(_Borrowed):
    estimator = "sklearn.ensemble:RandomForestClassifier"

    def working_mb(self, n_rows: int) -> float:
        return n_rows * self.params.get("n_estimators", 100) * 500 / 2**20


class Logistic(_Borrowed):
    estimator = "sklearn.linear_model:LogisticRegression"
    defaults: ClassVar = {"max_iter": 500}
    scale = True


class LinearSVM(_Borrowed):
    estimator = "sklearn.svm:LinearSVC"
    scale = True

    def for_classes(self, estimator: Any, n_classes: int) -> Any:
        return estimator.set_params(multi_class="crammer_singer") if n_classes > 2 else estimator


class Majority(_Borrowed):
    estimator = "sklearn.dummy:DummyClassifier"
