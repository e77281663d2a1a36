"""Error-correcting output codes (Dietterich and Bakiri 1995; Allwein, Schapire and Singer 2000)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from rrlearn.learners.base import Learner
from rrlearn.multiclass.base import Binarization, Task, Workload
from rrlearn.multiclass.code import Code
from rrlearn.multiclass.coded import Coded
from rrlearn.multiclass.decoders.distance import LOSS
from rrlearn.support.errors import InputError
from rrlearn.support.unkeyed import Label, estimate

MAX_COMPLETE_CLASSES = 12
DRAWS = 10_000  # random codes to choose from; fewer above 30 classes, to bound the time


class CompleteCode(Coded):
    """Every way to split the classes in two."""

    def check(self, learner: Learner, n_classes: int) -> None:
        super().check(learner, n_classes)
        if n_classes > MAX_COMPLETE_CLASSES:
            raise InputError(
                f"A complete code for {n_classes} classes has 2^{n_classes - 1} − 1 columns. "
                f"Above {MAX_COMPLETE_CLASSES} classes, use a dense code."
            )

    def code(self, n_classes: int, seed: int) -> Code:
        bits = np.arange(2, 2**n_classes, 2) >> np.arange(n_classes)[:, None] & 1
        return Code.from_matrix(2 * bits - 1, n_classes)


@dataclass(frozen=True)
class RandomCode(Coded):
    sparse: bool = False  # leaves each class out of half the columns
    n_columns: int | None = None

    def code(self, n_classes: int, seed: int) -> Code:
        n_columns = self._length(n_classes)
        if (3**n_columns - 1 if self.sparse else 2**n_columns) < n_classes:
            raise InputError(f"{n_columns} columns are too few to tell {n_classes} classes apart.")
        return Code.from_matrix(_best_draw(n_classes, n_columns, self.sparse, seed), n_classes)

    def _length(self, n_classes: int) -> int:
        usual = int(np.ceil((15 if self.sparse else 10) * np.log2(n_classes)))
        return self.n_columns or usual

    @estimate
    def workload(self, n_classes: int) -> Workload:
        return Workload(models=self._length(n_classes), row_share=0.5 if self.sparse else 1.0)


@lru_cache(maxsize=32)  # tuning asks for the same code again and again
def _best_draw(n_classes: int, n_columns: int, sparse: bool, seed: int) -> np.ndarray:
    """The valid draw whose two closest code words lie farthest apart."""
    rng = np.random.default_rng(seed)
    symbols = np.array([-1, 1, 0, 0] if sparse else [-1, 1], np.float32)
    best, closest = np.empty(0), np.inf
    batch = max(min(100, 100 * 30**2 // n_classes**2), 1)
    for _ in range(DRAWS // 100):
        columns = np.empty((0, n_classes), np.float32)
        while len(columns) < batch * n_columns:
            drawn = symbols[
                rng.integers(len(symbols), size=(batch * n_columns, n_classes), dtype="u1")
            ]
            columns = np.vstack([columns, drawn[(drawn > 0).any(axis=1) & (drawn < 0).any(axis=1)]])
        codes = columns[: batch * n_columns].reshape(batch, n_columns, n_classes)
        overlaps = codes.transpose(0, 2, 1) @ codes
        lengths = np.diagonal(overlaps, axis1=1, axis2=2)
        others = np.where(np.eye(n_classes, dtype=bool), -np.inf, overlaps)
        twins = (2 * others == lengths[:, None] + lengths[:, :, None]).any(axis=(1, 2))
        worst = np.where(twins | ~lengths.all(axis=1), np.inf, others.max(axis=(1, 2)))
        if worst.min() < closest:
            best, closest = codes[worst.argmin()].T, worst.min()
    if closest == np.inf:
        raise InputError(
            f"No draw of {n_columns} columns told {n_classes} classes apart. Add some."
        )
    return best


@dataclass(frozen=True)
class GivenCode(Coded):
    """A user's code: a function from the number of classes and a random generator to a matrix."""

    matrix: Callable[[int, np.random.Generator], np.ndarray] | None = None

    def code(self, n_classes: int, seed: int) -> Code:
        assert self.matrix is not None
        return Code.from_matrix(self.matrix(n_classes, np.random.default_rng(seed)), n_classes)


@dataclass(frozen=True)
class FixedCode(Coded):
    """A user's matrix, whose rows follow the classes' original numbers."""

    matrix: Any = None

    def check(self, learner: Learner, n_classes: int) -> None:
        super().check(learner, n_classes)
        self.code(n_classes, 0)

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.from_matrix(self.matrix, n_classes)

    def code_for(self, task: Task) -> Code:
        matrix = self.matrix[task.originals]  # a bag may lack a class, and a column thus a side
        return Code.from_matrix(matrix[:, np.ptp(matrix, axis=0) == 2], task.n_classes)


def adapt(binarization: Any) -> Binarization:
    """A user's function as a binarization."""
    is_ready = isinstance(binarization, Binarization)
    return binarization if is_ready else GivenCode(LOSS, matrix=binarization)


COMPLETE_CODE = CompleteCode(LOSS, label=Label("complete code"))
DENSE_CODE = RandomCode(LOSS, label=Label("dense code"))
SPARSE_CODE = RandomCode(LOSS, sparse=True, label=Label("sparse code"))
