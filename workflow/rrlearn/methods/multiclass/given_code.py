"""A user's function as a binarization."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.methods.encoding import Encoder
from rrlearn.methods.multiclass.base import Binarization, Task, Workload
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import Coded, Predefined
from rrlearn.methods.multiclass.decoders.distance import LOSS
from rrlearn.support.errors import InputError
from rrlearn.support.references import named_after
from rrlearn.support.unkeyed import estimate

DATA = {"X", "y"}


def adapt(binarization: Any) -> Binarization:
    """Wrap a user's function, and pass a binarization through."""
    if isinstance(binarization, Binarization):
        return binarization
    wanted = named_after(binarization, 2) & DATA
    if named_after(binarization, 0) >= DATA and wanted != DATA:
        raise InputError("X and y come after the first two arguments: (n_classes, rng, X, y).")
    if wanted:
        return CodeFromData(LOSS, function=binarization)
    return GivenCode(LOSS, function=binarization)


@dataclass(frozen=True, kw_only=True)
class GivenCode(Predefined):
    """`function(n_classes, rng)` gives the matrix."""

    function: Callable[[int, np.random.Generator], np.ndarray]

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.from_matrix(self.function(n_classes, np.random.default_rng(seed)), n_classes)


@dataclass(frozen=True, kw_only=True)
class CodeFromData(Coded):
    """The function also takes `X` or `y`: the training rows, scaled, and their classes."""

    function: Callable[..., np.ndarray]

    def code_for(self, task: Task) -> Code:
        table = task.rows()
        features = Encoder.scaling(table).transform(table)
        labels = task.entries["label"].astype(np.int64)
        return self.code_from(features, labels, task.n_classes, task.seed)

    def code_from(self, X: np.ndarray, y: np.ndarray, n_classes: int, seed: int) -> Code:
        """Call the function, and refuse a malformed answer."""
        wanted = named_after(self.function, 2)
        data = {name: value for name, value in {"X": X, "y": y}.items() if name in wanted}
        matrix = self.function(n_classes, np.random.default_rng(seed), **data)
        return Code.from_matrix(matrix, n_classes)

    @estimate
    def workload(self, n_classes: int) -> Workload:
        return Workload(models=2 * n_classes, row_share=1.0)  # a guess, since the rows decide
