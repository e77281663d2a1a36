"""A user's meta-estimator as an ensemble around any method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import clone

from rrlearn.methods.ensembles.given import GivenEnsemble, as_cells
from rrlearn.methods.ensembles.method import Ensemble, Method
from rrlearn.methods.estimators.base import Member
from rrlearn.methods.learners.adapter import SklearnLearner, unset_seeds_of
from rrlearn.methods.learners.base import Learner, Models
from rrlearn.methods.multiclass.base import Binarization, Combiner, Task, Workload
from rrlearn.support.unkeyed import Label, estimate

USUAL_MEMBERS = 10


def adapt(make: Callable[..., Any]) -> Ensemble:
    """Adapt a plug-in, whose `make(estimator, **params)` wraps a scikit-learn classifier."""
    return Ensemble(partial(_apply, make), Label(""))


def _apply(make: Callable[..., Any], method: Method, /, **params: Any) -> Method:
    estimator = SklearnLearner(make(Member(method), **params)).estimator  # which checks it
    return Method(method.learner, AroundMethod(estimator, method.binarization))


@dataclass(frozen=True)
class AroundMethod(Binarization):
    """Hands the task's rows to the meta-estimator, whose members then binarize by themselves."""

    estimator: Any
    inner: Binarization

    def check(self, learner: Learner, n_classes: int) -> None:
        self.inner.check(learner, n_classes)

    def gives_probabilities(self, models: list[Models]) -> bool:
        return hasattr(self.estimator, "predict_proba") and self.inner.gives_probabilities(models)

    @estimate
    def workload(self, n_classes: int) -> Workload:
        one_member = self.inner.workload(n_classes)
        return one_member._replace(models=USUAL_MEMBERS * one_member.models)

    def fit(self, task: Task) -> Combiner:
        estimator = clone(self.estimator)
        estimator.set_params(**dict.fromkeys(unset_seeds_of(estimator), task.seed % 2**31))
        fit_params = {}
        if (task.entries["weight"] != 1).any():
            fit_params["sample_weight"] = task.entries["weight"].copy()
        estimator.fit(as_cells(task.rows()), task.entries["label"].astype(np.int64), **fit_params)
        return GivenEnsemble(estimator, task.n_classes)
