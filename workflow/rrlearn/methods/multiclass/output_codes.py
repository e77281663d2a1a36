"""Error-correcting output codes (Dietterich and Bakiri 1995; Allwein, Schapire and Singer 2000)."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from rrlearn.methods.learners.base import Learner
from rrlearn.methods.multiclass.base import Binarization, Task, Workload
from rrlearn.methods.multiclass.code import Code, has_both_sides
from rrlearn.methods.multiclass.coded import Predefined
from rrlearn.methods.multiclass.decoders.distance import LOSS
from rrlearn.support.errors import InputError
from rrlearn.support.unkeyed import Label, estimate

MAX_COMPLETE_CLASSES = 12
DENSE_COLUMNS_A_BIT = 10  # a random code's usual length, for each bit of a class's number
SPARSE_COLUMNS_A_BIT = 15
# A random code is the best of BATCHES × BATCH_DRAWS. With many classes a batch shrinks, to bound
# the time.
BATCHES = 100
BATCH_DRAWS = 100
FULL_BATCH_CLASSES = 30


class CompleteCode(Predefined):
    """Every way to split the classes in two."""

    def check(self, learner: Learner, n_classes: int) -> None:
        super().check(learner, n_classes)
        if n_classes > MAX_COMPLETE_CLASSES:
            raise InputError(
                f"A complete code for {n_classes} classes has 2^{n_classes - 1} − 1 columns. "
                f"Above {MAX_COMPLETE_CLASSES} classes, use a dense code."
            )

    def code(self, n_classes: int, seed: int) -> Code:
        # A column is a number with a bit for each class. In an even one, class 0 is negative.
        columns = np.arange(2, 2**n_classes, 2)
        bits = (columns >> np.arange(n_classes)[:, None]) & 1
        return Code.from_matrix(2 * bits - 1, n_classes)


@dataclass(frozen=True)
class RandomCode(Predefined):
    """The best of many random codes. Without `n_columns`, it has the usual length."""

    sparse: bool = False  # leaves each class out of half the columns
    n_columns: int | None = None

    def code(self, n_classes: int, seed: int) -> Code:
        n_columns = self._length(n_classes)
        n_code_words = 3**n_columns - 1 if self.sparse else 2**n_columns
        if n_code_words < n_classes:
            raise InputError(f"{n_columns} columns are too few to tell {n_classes} classes apart.")
        return Code.from_matrix(_best_draw(n_classes, n_columns, self.sparse, seed), n_classes)

    def with_size(self, size: int) -> Binarization:
        return replace(self, n_columns=size)

    def _length(self, n_classes: int) -> int:
        columns_a_bit = SPARSE_COLUMNS_A_BIT if self.sparse else DENSE_COLUMNS_A_BIT
        usual = int(np.ceil(columns_a_bit * np.log2(n_classes)))
        return int(self.n_columns or usual)

    @estimate
    def workload(self, n_classes: int) -> Workload:
        return Workload(models=self._length(n_classes), row_share=0.5 if self.sparse else 1.0)


@lru_cache(maxsize=32)  # tuning asks for the same code again and again
def _best_draw(n_classes: int, n_columns: int, sparse: bool, seed: int) -> np.ndarray:
    """Find the valid draw whose two closest code words lie farthest apart."""
    rng = np.random.default_rng(seed)
    n_draws = BATCH_DRAWS
    if n_classes > FULL_BATCH_CLASSES:
        n_draws = max(BATCH_DRAWS * FULL_BATCH_CLASSES**2 // n_classes**2, 1)
    best = np.empty(0)
    lowest_overlap = np.inf
    for _ in range(BATCHES):
        columns = _draw_columns(rng, n_draws * n_columns, n_classes, sparse)
        codes = columns.reshape(n_draws, n_columns, n_classes)
        overlaps = _largest_overlaps(codes)
        if overlaps.min() < lowest_overlap:
            best = codes[overlaps.argmin()].T
            lowest_overlap = overlaps.min()
    if lowest_overlap == np.inf:
        raise InputError(
            f"No draw of {n_columns} columns told {n_classes} classes apart. Add some."
        )
    return best


def _draw_columns(rng: np.random.Generator, count: int, n_classes: int, sparse: bool) -> np.ndarray:
    """Draw random columns that have both sides, with shape (count, classes)."""
    symbols = np.array([-1, 1, 0, 0] if sparse else [-1, 1], np.float32)
    columns = np.empty((0, n_classes), np.float32)
    while len(columns) < count:
        drawn = symbols[rng.integers(len(symbols), size=(count, n_classes), dtype=np.uint8)]
        columns = np.vstack([columns, drawn[has_both_sides(drawn.T)]])
    return columns[:count]


def _largest_overlaps(codes: np.ndarray) -> np.ndarray:
    """Find each draw's largest dot product of two code words, given (draws, columns, classes).

    It is infinite for a code in which two words are equal, or one is all zeros.
    """
    products = codes.transpose(0, 2, 1) @ codes
    squared_norms = np.diagonal(products, axis1=1, axis2=2)
    overlaps = np.where(np.eye(codes.shape[2], dtype=bool), -np.inf, products)
    equal_words = 2 * overlaps == squared_norms[:, None] + squared_norms[:, :, None]
    invalid = equal_words.any(axis=(1, 2)) | ~squared_norms.all(axis=1)
    return np.where(invalid, np.inf, overlaps.max(axis=(1, 2)))


@dataclass(frozen=True)
class FixedCode(Predefined):
    """A user's matrix, whose rows follow the classes' original numbers."""

    matrix: Any = None

    def check(self, learner: Learner, n_classes: int) -> None:
        super().check(learner, n_classes)
        self.code(n_classes, 0)

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.from_matrix(self.matrix, n_classes)

    def code_for(self, task: Task) -> Code:
        """Return the matrix in the order of the ranked classes.

        A bag may lack a class, and a column thus a side. Such columns go. A class that then has no
        code word of its own gets a column against the rest.
        """
        matrix = self.matrix[task.originals]
        matrix = matrix[:, has_both_sides(matrix)]
        n_alike = (matrix[:, None] == matrix).all(axis=2).sum(axis=1)
        is_lost = (n_alike > 1) | ~matrix.any(axis=1)
        against_the_rest = 2 * np.eye(task.n_classes, dtype=int)[:, is_lost] - 1
        return Code.from_matrix(np.hstack([matrix, against_the_rest]), task.n_classes)


COMPLETE_CODE = CompleteCode(LOSS, label=Label("complete code"))
DENSE_CODE = RandomCode(LOSS, label=Label("dense code"))
SPARSE_CODE = RandomCode(LOSS, sparse=True, label=Label("sparse code"))
