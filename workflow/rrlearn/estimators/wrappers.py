"""Binarizations and ensembles around any scikit-learn classifier."""

from typing import Any

import numpy as np

from rrlearn.ensembles.bagging import bag
from rrlearn.ensembles.boosting import boost
from rrlearn.ensembles.method import Method
from rrlearn.estimators.base import MethodClassifier, is_one_model, method_of
from rrlearn.learners.adapter import SklearnLearner
from rrlearn.multiclass.base import Binarization
from rrlearn.multiclass.coded import Decoder
from rrlearn.multiclass.decoders import given
from rrlearn.multiclass.decoders.distance import LOSS
from rrlearn.multiclass.one_vs_all import ONE_VS_ALL
from rrlearn.multiclass.ordered import Ordered
from rrlearn.multiclass.output_codes import COMPLETE_CODE, FixedCode, RandomCode
from rrlearn.multiclass.round_robin import DOUBLE_ROUND_ROBIN, ROUND_ROBIN
from rrlearn.parts import DECODERS
from rrlearn.support.errors import require, unknown
from rrlearn.support.references import resolve


class RoundRobinClassifier(MethodClassifier):
    """Round robin, or one-vs-one: a model for each pair of classes.

    Parameters
    ----------
    estimator : classifier
        The binary learner: one of this package's, or any scikit-learn classifier.
    double : bool, default=False
        Whether to fit each pair twice, once with each class as the positive one. This matters to
        a learner that treats the two differently, as RIPPER does.
    decoder : str or callable, default="vote"
        How to combine the models: a name in `rrlearn.parts.DECODERS`, or a function
        `decoder(probabilities, code)`. That gets arrays of shape (n_samples, n_pairs) and
        (n_classes, n_pairs), and returns a score for each row and each class of `code`.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import RipperClassifier, RoundRobinClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = RoundRobinClassifier(RipperClassifier(random_state=0), double=True).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self,
        estimator: Any,
        double: bool = False,
        decoder: Any = "vote",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.double = double
        self.decoder = decoder
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        binarization = DOUBLE_ROUND_ROBIN if self.double else ROUND_ROBIN
        return _binarized(self.estimator, binarization).decoded_by(_decoder(self.decoder))


class OneVsAllClassifier(MethodClassifier):
    """One against all, or one-vs-rest: a model for each class, and the highest score wins.

    Parameters
    ----------
    estimator : classifier
        The binary learner: one of this package's, or any scikit-learn classifier.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import C45Classifier, OneVsAllClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OneVsAllClassifier(C45Classifier()).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, estimator: Any, n_jobs: int | None = None, random_state: Any = None) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        return _binarized(self.estimator, ONE_VS_ALL)


class OrderedClassifier(MethodClassifier):
    """One model for each class from the rarest up. The first to say yes decides.

    The largest class has no model, and wins if none says yes.

    Parameters
    ----------
    estimator : classifier
        The binary learner: one of this package's, or any scikit-learn classifier.
    strict : bool, default=False
        If False, each model trains on the rows that no earlier one said yes to, as in RIPPER. If
        True, it trains on the classes that are left.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import C45Classifier, OrderedClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OrderedClassifier(C45Classifier(), strict=True).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, estimator: Any, strict: bool = False, random_state: Any = None) -> None:
        self.estimator = estimator
        self.strict = strict
        self.random_state = random_state

    def _method(self) -> Method:
        return _binarized(self.estimator, Ordered(self.strict))


class OutputCodeClassifier(MethodClassifier):
    """Error-correcting output codes: a model for each column of a code matrix.

    Parameters
    ----------
    estimator : classifier
        The binary learner: one of this package's, or any scikit-learn classifier.
    code : {"dense", "sparse", "complete"} or array-like, default="dense"
        A random code, one that leaves each class out of half its columns, or every split of at
        most 12 classes in two. Or a matrix of −1, 0 and 1 with a row for each of `classes_`, in
        which 0 leaves the class out.
    n_columns : int or None, default=None
        The length of a random code. None means ⌈10 log₂ n_classes⌉ if it is dense, and
        ⌈15 log₂ n_classes⌉ if it is sparse.
    decoder : {"loss", "hamming"} or callable, default="loss"
        How to find the nearest code word. For a function, see `RoundRobinClassifier`.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds a random code, the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import C45Classifier, OutputCodeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OutputCodeClassifier(C45Classifier(), code="complete").fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self,
        estimator: Any,
        code: Any = "dense",
        n_columns: int | None = None,
        decoder: Any = "loss",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.n_columns = n_columns
        self.decoder = decoder
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        return _binarized(self.estimator, self._code()).decoded_by(_decoder(self.decoder))

    def _code(self) -> Binarization:
        if self.n_columns is not None:
            require("n_columns", self.n_columns, at_least=1, whole=True)
        if not isinstance(self.code, str):
            return FixedCode(LOSS, matrix=np.asarray(self.code))
        codes: dict[str, Binarization] = {
            "dense": RandomCode(LOSS, n_columns=self.n_columns),
            "sparse": RandomCode(LOSS, n_columns=self.n_columns, sparse=True),
            "complete": COMPLETE_CODE,
        }
        name = self.code.removesuffix("_code")  # as a study spells it
        if name not in codes:
            raise unknown("code", self.code, codes)
        return codes[name]


class BaggedClassifier(MethodClassifier):
    """Bagging: a vote among models that are fitted on bootstrap samples.

    Around a `RoundRobinClassifier`, it samples the rows of each pair and pools all votes.

    Parameters
    ----------
    estimator : classifier
        What to bag: one of this package's, or any scikit-learn classifier.
    n_bags : int, default=10
        The number of bootstrap samples.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the samples, the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import BaggedClassifier, C45Classifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = BaggedClassifier(C45Classifier(), n_bags=5).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, estimator: Any, n_bags: int = 10, n_jobs: int | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_bags = n_bags
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        return bag(method_of(self.estimator), self.n_bags)


class BoostedClassifier(MethodClassifier):
    """Boosting in the manner of C5.0, which adds weight to wrong rows and gives up on some.

    Around one of this package's binarizations, it boosts each binary model.

    Parameters
    ----------
    estimator : classifier
        What to boost. It must take `sample_weight`, and cannot be a `SlipperClassifier`.
    rounds : int, default=10
        The most rounds. Boosting ends early at a model that is almost perfect, or too poor.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Only set if `X` was a data frame whose column names are all strings.
    columns_ : tuple of Column
        Each column's name, and its categories unless it is numeric.
    classifier_ : Classifier
        The fitted models.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import BoostedClassifier, C45Classifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = BoostedClassifier(C45Classifier(), rounds=5).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(self, estimator: Any, rounds: int = 10, random_state: Any = None) -> None:
        self.estimator = estimator
        self.rounds = rounds
        self.random_state = random_state

    def _method(self) -> Method:
        return boost(method_of(self.estimator), self.rounds)


def _binarized(estimator: Any, binarization: Binarization) -> Method:
    inner = method_of(estimator)
    if is_one_model(inner):  # so all binary problems can share one prepared fold
        return inner._replace(binarization=binarization)
    return Method(SklearnLearner(estimator), binarization)


def _decoder(decoder: Any) -> Decoder:
    if not isinstance(decoder, str):
        return given.adapt(decoder)
    if decoder not in DECODERS:
        raise unknown("decoder", decoder, DECODERS)
    return resolve(DECODERS[decoder])
