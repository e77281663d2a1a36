"""Binarizations around any scikit-learn classifier."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.estimators.base import MethodClassifier, is_one_model, method_of
from rrlearn.methods.estimators.wrapper_base import CodeWrapper, Wrapper
from rrlearn.methods.learners.adapter import SklearnLearner
from rrlearn.methods.learners.base import pair_numbers
from rrlearn.methods.multiclass.base import Binarization
from rrlearn.methods.multiclass.coded import BinaryModels, Decoder
from rrlearn.methods.multiclass.decoders import given
from rrlearn.methods.multiclass.decoders.distance import LOSS
from rrlearn.methods.multiclass.dichotomies import DICHOTOMIES
from rrlearn.methods.multiclass.one_vs_all import ONE_VS_ALL
from rrlearn.methods.multiclass.ordered import Ordered
from rrlearn.methods.multiclass.output_codes import COMPLETE_CODE, FixedCode, RandomCode
from rrlearn.methods.multiclass.round_robin import DOUBLE_ROUND_ROBIN, ROUND_ROBIN
from rrlearn.parts import DECODERS
from rrlearn.support.errors import require, unknown
from rrlearn.support.references import resolve


class RoundRobinClassifier(Wrapper):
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
        (n_classes, n_pairs), and returns a score for each row and each class of `code`. It may
        also take `X`, the scaled rows. A class is first given `fit(probabilities, code, X, y)`,
        with out-of-fold probabilities, and its instance is then called like the function.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    estimators_ : list of classifiers
        One for each pair of `classes_`, in scikit-learn's order: (0, 1), (0, 2), … It predicts 1
        for the later class. A double round robin has two such runs.
    {shared attributes}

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

    def _estimators(self) -> list[Any]:
        rank_of_class = np.argsort(self.classifier_.classes)
        columns = pair_numbers(len(rank_of_class))
        pairs = list(combinations(rank_of_class, 2))
        estimators = []
        for copy, flip in enumerate((False, True) if self.double else (False,)):
            for earlier, later in pairs:
                # A column's positive class is the smaller one, which has the higher rank.
                later_is_positive = (later > earlier) != flip
                number = copy * len(pairs) + columns[earlier, later]
                estimators.append(self._binary(number, swapped=not later_is_positive))
        return estimators


class OneVsAllClassifier(Wrapper):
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
    estimators_ : list of classifiers
        One for each of `classes_`, which predicts 1 for that class.
    {shared attributes}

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

    def _has_fixed_sides(self) -> bool:
        return not isinstance(self.estimator, MethodClassifier)

    def _estimators(self) -> list[Any]:
        return [self._binary(rank) for rank in np.argsort(self.classifier_.classes)]

    def _scores(self, table: Table) -> np.ndarray:
        """Return the models' own margins, if they give those."""
        combiner = self.classifier_.combiner
        if not isinstance(combiner, BinaryModels) or combiner.models.output == "probability":
            return super()._scores(table)
        by_margin = replace(combiner, decode=lambda outputs: outputs.margins[0].T)
        margins = replace(self.classifier_, combiner=by_margin).scores(table)
        return (margins[:, 1] - margins[:, 0]) / 2 if len(self.classes_) == 2 else margins


class OrderedClassifier(Wrapper):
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
    estimators_ : list of classifiers
        From the rarest class up. Each predicts 1 for its class.
    {shared attributes}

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


class OutputCodeClassifier(CodeWrapper):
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
    estimators_ : list of classifiers
        One for each column of `code_book_`, which predicts 1 for its positive side.
    code_book_ : ndarray of shape (n_classes, n_estimators)
        The side of each class in each model: 1, −1, or 0 if it is left out.
    {shared attributes}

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
        if self.code not in codes:
            raise unknown("code", self.code, codes)
        return codes[self.code]


class NestedDichotomyClassifier(CodeWrapper):
    """Nested dichotomies: trees that split the classes in two, with a model at each node.

    At each node, a model for a random pair of classes decides which of the two each other class
    joins. A class's probability is the product along its path, averaged over the trees.

    Parameters
    ----------
    estimator : classifier
        The binary learner: one of this package's, or any scikit-learn classifier. One that gives
        only margins is calibrated on five inner folds.
    n_trees : int, default=10
        The number of trees. Each has n_classes − 1 models.
    n_jobs : int or None, default=None
        The threads to fit with. None means one, and -1 one for each processor.
    random_state : int, RandomState instance or None, default=None
        Seeds the pairs, the models, and the order of classes of equal size.
        None takes the seed of `estimator`, if that has one.

    Attributes
    ----------
    estimators_ : list of classifiers
        One for each column of `code_book_`, which predicts 1 for its positive side.
    code_book_ : ndarray of shape (n_classes, n_estimators)
        The side of each class in each model: 1, −1, or 0 if it is left out.
    {shared attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from rrlearn import C45Classifier, NestedDichotomyClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = NestedDichotomyClassifier(C45Classifier(), n_trees=5).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self, estimator: Any, n_trees: int = 10, n_jobs: int | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_trees = n_trees
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        require("n_trees", self.n_trees, at_least=1, whole=True)
        return _binarized(self.estimator, DICHOTOMIES.with_size(self.n_trees))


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
