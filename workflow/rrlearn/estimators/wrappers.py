"""Binarizations and ensembles around any scikit-learn classifier."""

from typing import Any

import numpy as np

from rrlearn.ensembles.bagging import bag
from rrlearn.ensembles.boosting import boost
from rrlearn.ensembles.method import Method
from rrlearn.estimators.base import MethodClassifier
from rrlearn.learners.adapter import SklearnLearner
from rrlearn.multiclass.base import Binarization
from rrlearn.multiclass.coded import Decoder
from rrlearn.multiclass.decoders import given
from rrlearn.multiclass.decoders.distance import LOSS
from rrlearn.multiclass.native import NATIVE
from rrlearn.multiclass.one_vs_all import ONE_VS_ALL
from rrlearn.multiclass.ordered import Ordered
from rrlearn.multiclass.output_codes import COMPLETE_CODE, FixedCode, RandomCode
from rrlearn.multiclass.round_robin import DOUBLE_ROUND_ROBIN, ROUND_ROBIN
from rrlearn.parts import DECODERS
from rrlearn.support.errors import require, unknown
from rrlearn.support.references import resolve


class RoundRobinClassifier(MethodClassifier):
    """One model for each pair of classes, or with `double` one for each ordered pair.

    `decoder` names the way to combine them, or is a function; `n_jobs` threads fit them.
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
    """One model for each class against the rest. The surest wins."""

    def __init__(self, estimator: Any, n_jobs: int | None = None, random_state: Any = None) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        return _binarized(self.estimator, ONE_VS_ALL)


class OrderedClassifier(MethodClassifier):
    """One model for each class from the rarest up. The first to say yes decides.

    Each trains on the rows that no earlier model said yes to, or with `strict` on the classes
    that are left.
    """

    def __init__(self, estimator: Any, strict: bool = False, random_state: Any = None) -> None:
        self.estimator = estimator
        self.strict = strict
        self.random_state = random_state

    def _method(self) -> Method:
        return _binarized(self.estimator, Ordered(self.strict))


class OutputCodeClassifier(MethodClassifier):
    """One model for each column of a code: "dense", "sparse", "complete", or a matrix.

    A matrix holds −1, 0 and 1, with a row for each of `classes_`. `n_columns` sets the length of
    a random code.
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
        if self.n_columns is not None:
            require("n_columns", self.n_columns, at_least=1, whole=True)
        codes: dict[str, Binarization] = {
            "dense": RandomCode(LOSS, n_columns=self.n_columns),
            "sparse": RandomCode(LOSS, n_columns=self.n_columns, sparse=True),
            "complete": COMPLETE_CODE,
        }
        if not isinstance(self.code, str):
            code: Binarization = FixedCode(LOSS, matrix=np.asarray(self.code))
        elif (name := self.code.removesuffix("_code")) in codes:
            code = codes[name]
        else:
            raise unknown("code", self.code, codes)
        return _binarized(self.estimator, code).decoded_by(_decoder(self.decoder))


class BaggedClassifier(MethodClassifier):
    """Votes from `n_bags` bootstrap samples; around a round robin, from samples of each pair."""

    def __init__(
        self, estimator: Any, n_bags: int = 10, n_jobs: int | None = None, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_bags = n_bags
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _method(self) -> Method:
        return bag(_method_of(self.estimator), self.n_bags)


class BoostedClassifier(MethodClassifier):
    """Boosting in the manner of C5.0. Around a binarization, it boosts each binary model."""

    def __init__(self, estimator: Any, rounds: int = 10, random_state: Any = None) -> None:
        self.estimator = estimator
        self.rounds = rounds
        self.random_state = random_state

    def _method(self) -> Method:
        return boost(_method_of(self.estimator), self.rounds)


def _method_of(estimator: Any) -> Method:
    is_own = isinstance(estimator, MethodClassifier)
    return estimator._method() if is_own else Method(SklearnLearner(estimator), NATIVE)


def _binarized(estimator: Any, binarization: Binarization) -> Method:
    inner = _method_of(estimator)
    # On two classes these two fit one plain model, so the prepared fold can be shared.
    if inner.binarization is NATIVE or isinstance(inner.binarization, Ordered):
        return inner._replace(binarization=binarization)
    return Method(SklearnLearner(estimator), binarization)


def _decoder(decoder: Any) -> Decoder:
    if not isinstance(decoder, str):
        return given.adapt(decoder)
    if decoder not in DECODERS:
        raise unknown("decoder", decoder, DECODERS)
    return resolve(DECODERS[decoder])
