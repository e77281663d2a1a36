"""The project's own learners as scikit-learn classifiers."""

from typing import Any

from rrlearn.ensembles.method import Method
from rrlearn.estimators.base import MethodClassifier
from rrlearn.learners.kernels.rlsc import RLSC
from rrlearn.learners.rules.ripper import Ripper
from rrlearn.learners.rules.slipper import Slipper
from rrlearn.learners.trees.c45 import C45
from rrlearn.multiclass.native import NATIVE
from rrlearn.multiclass.ordered import ORDERED


class RipperClassifier(MethodClassifier):
    """RIPPER's rules. Given more than two classes, it learns them from the rarest up."""

    def __init__(self, optimizations: int = 2, random_state: Any = None) -> None:
        self.optimizations = optimizations
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(Ripper(self.optimizations), ORDERED)


class SlipperClassifier(MethodClassifier):
    """SLIPPER's boosted rules, with up to `max_rounds` chosen by inner cross-validation."""

    def __init__(self, max_rounds: int = 100, random_state: Any = None) -> None:
        self.max_rounds = max_rounds
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(Slipper(self.max_rounds), ORDERED)


class C45Classifier(MethodClassifier):
    """A C4.5 tree. A lower `confidence` prunes more; two branches need `min_rows` each.

    `random_state` only breaks a tie between classes of equal size.
    """

    def __init__(
        self, confidence: float = 0.25, min_rows: float = 2, random_state: Any = 0
    ) -> None:
        self.confidence = confidence
        self.min_rows = min_rows
        self.random_state = random_state

    def _method(self) -> Method:
        return Method(C45(self.confidence, self.min_rows), NATIVE)


class RLSClassifier(MethodClassifier):
    """Regularized least squares with an RBF kernel, on standardized columns.

    It solves (K + ridge · I) a = y for all classes at once. `gamma` defaults to 1 / columns, and
    a Gram matrix above `gram_mb` is refused.
    """

    def __init__(
        self, ridge: float = 1.0, gamma: float | None = None, gram_mb: float = 3000
    ) -> None:
        self.ridge = ridge
        self.gamma = gamma
        self.gram_mb = gram_mb

    def _method(self) -> Method:
        return Method(RLSC(ridge=self.ridge, gamma=self.gamma, gram_mb=self.gram_mb), NATIVE)
