"""The project's own learners as scikit-learn classifiers."""

from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted

from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.estimators.base import MethodClassifier
from rrlearn.methods.learners.kernels.rlsc import RLSC
from rrlearn.methods.learners.kernels.svm import SVM
from rrlearn.methods.learners.rfm.learner import RFM
from rrlearn.methods.learners.rules.ripper import Ripper
from rrlearn.methods.learners.rules.slipper import Slipper
from rrlearn.methods.learners.trees.c45 import C45
from rrlearn.methods.multiclass.native import NATIVE
from rrlearn.methods.multiclass.ordered import ORDERED
from rrlearn.methods.multiclass.round_robin import ROUND_ROBIN


class RipperClassifier(MethodClassifier):
    """RIPPER's rule sets (Cohen 1995).

    It learns rules for each class from the rarest up, and the largest class is the default. A
    missing value fails every condition.

    Parameters
    ----------
    optimizations : int, default=2
        How often each rule is offered a revision and a replacement.
    random_state : int, RandomState instance or None, default=None
        Seeds the splits into grow and prune sets, and the order of classes of equal size.

    Attributes
    ----------
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import RipperClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = RipperClassifier(random_state=0).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, optimizations: int = 2, random_state: Any = None) -> None:
        self.optimizations = optimizations
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(Ripper(self.optimizations), ORDERED)


class SlipperClassifier(MethodClassifier):
    """SLIPPER's boosted rules (Cohen and Singer 1999).

    The confidences of the rules that fire add up. Given more than two classes, it learns them from
    the rarest up.

    Parameters
    ----------
    max_rounds : int, default=100
        The most rounds of boosting. An inner 5-fold cross-validation chooses how many to run.
    random_state : int, RandomState instance or None, default=None
        Seeds the inner folds, the grow and prune sets, and the order of classes of equal size.

    Attributes
    ----------
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import SlipperClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SlipperClassifier(max_rounds=20, random_state=0).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, max_rounds: int = 100, random_state: Any = None) -> None:
        self.max_rounds = max_rounds
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(Slipper(self.max_rounds), ORDERED)


class C45Classifier(MethodClassifier):
    """A decision tree after C4.5 (Quinlan 1993), with the changes that C5.0 made to it.

    A categorical test has a branch for each category. A missing value goes down all branches.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of pruning, above 0 and below 1. A lower one prunes more.
    min_rows : float, default=2
        The weight of rows that at least two branches of a test must have.
    random_state : int, RandomState instance or None, default=0
        Only breaks a tie between classes of equal size.

    Attributes
    ----------
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import C45Classifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = C45Classifier(confidence=0.1).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, confidence: float = 0.25, min_rows: float = 2, random_state: Any = 0
    ) -> None:
        self.confidence = confidence
        self.min_rows = min_rows
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(C45(self.confidence, self.min_rows), NATIVE)


class SVMClassifier(MethodClassifier):
    """A soft-margin support vector machine with an RBF kernel.

    More than two classes get a round robin, as in libsvm, unless a wrapper chooses otherwise.
    Missing values are imputed, numbers are standardized, and categories are one-hot encoded.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a margin violation, above 0. A lower one gives a smoother model.
    gamma : float or None, default=None
        The γ of the kernel exp(−γ‖x − x′‖²). None means 1 / the number of encoded columns.
    gram_mb : float, default=3000
        The largest Gram matrix to hold, in MB. It takes 4 bytes for each pair of training rows.
        Beyond that, the solver computes the kernel values that it needs, and caches some.

    Attributes
    ----------
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import SVMClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SVMClassifier(C=10).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, C: float = 1.0, gamma: float | None = None, gram_mb: float = 3000) -> None:
        self.C = C
        self.gamma = gamma
        self.gram_mb = gram_mb

    def _method(self) -> Method:
        return Method(SVM(C=self.C, gamma=self.gamma, gram_mb=self.gram_mb), ROUND_ROBIN)


class RLSClassifier(MethodClassifier):
    """Regularized least squares classification with an RBF kernel.

    It solves (K + ridge · I) a = y for all classes at once. Missing values are imputed, numbers
    are standardized, and categories are one-hot encoded.

    Parameters
    ----------
    ridge : float, default=1.0
        The strength of the regularization, above 0.
    gamma : float or None, default=None
        The γ of the kernel exp(−γ‖x − x′‖²). None means 1 / the number of encoded columns.
    gram_mb : float, default=3000
        The largest Gram matrix to hold, in MB. It takes 8 bytes for each pair of training rows.
        Beyond that, an iterative solver keeps the kernel values that fit, and recomputes the rest.

    Attributes
    ----------
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import RLSClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = RLSClassifier(ridge=0.1).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, ridge: float = 1.0, gamma: float | None = None, gram_mb: float = 3000
    ) -> None:
        self.ridge = ridge
        self.gamma = gamma
        self.gram_mb = gram_mb

    def _method(self) -> Method:
        return Method(RLSC(ridge=self.ridge, gamma=self.gamma, gram_mb=self.gram_mb), NATIVE)


class RFMClassifier(MethodClassifier):
    """A recursive feature machine (Radhakrishnan, Beaglehole, Pandit and Belkin 2024).

    This is regularized least squares under a metric that it learns from its own gradients. It
    solves for all classes at once, in a time that is linear in the rows. Missing values are
    imputed, numbers are standardized, and categories are one-hot encoded.

    Parameters
    ----------
    ridge : float or None, default=None
        The strength of the regularization, above 0. None chooses it by leaving one out.
    leaf_rows : int, default=4000
        The most rows that are solved together, at least 10. More are split into leaves.
    random_state : int, RandomState instance or None, default=0
        Seeds the sample of rows from which the metric is learnt.
    n_jobs : int or None, default=None
        The threads that fit leaves. None means 1, and -1 all cores.

    Attributes
    ----------
    {shared attributes}
    feature_importances_ : ndarray of shape (n_features_in_,)
        The learnt weights of the columns, which add up to 1. All are 0 if no column helps.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import RFMClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = RFMClassifier().fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self,
        ridge: float | None = None,
        leaf_rows: int = 4000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.ridge = ridge
        self.leaf_rows = leaf_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def feature_importances_(self) -> np.ndarray:
        """The learnt weights of the columns."""
        check_is_fitted(self)
        parts: list[Any] = self.classifier_.parts()  # none, if there was one class
        return parts[0].column_weights() if parts else np.zeros(len(self.columns_))

    def _method(self) -> Method:
        n_jobs = effective_n_jobs(self.n_jobs)
        return Method(RFM(ridge=self.ridge, leaf_rows=self.leaf_rows, n_jobs=n_jobs), NATIVE)
