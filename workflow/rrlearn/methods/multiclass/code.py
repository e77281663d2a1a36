"""A code matrix: for each binary problem, its positive and its negative classes."""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.learners.base import ENTRY, Problems, offsets
from rrlearn.support.errors import InputError
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored

LEFT_OUT = 2  # in place of a binary label, for a class that is not in the problem


@stored("code")
class Code(NamedTuple):
    """The matrix without its zeros. Column i's members are `start[i]:start[i + 1]`."""

    start: np.ndarray
    classes: np.ndarray  # each member's class
    positive: np.ndarray  # and whether it is on the positive side
    n_classes: int

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, n_classes: int) -> "Code":
        """Read a row for each class and a column for each problem. A 0 leaves a class out."""
        matrix = np.asarray(matrix)
        if matrix.ndim != 2 or len(matrix) != n_classes or not np.isin(matrix, (-1, 0, 1)).all():
            raise InputError(f"The code must be a matrix of −1, 0 and 1 with {n_classes} rows.")
        if not has_both_sides(matrix).all():
            raise InputError("Each column of the code needs both a 1 and a −1.")
        n_code_words = len(np.unique(matrix, axis=0))
        if n_code_words < n_classes or not matrix.any(axis=1).all():
            raise InputError("Each class needs a code word of its own that is not all zeros.")
        columns, classes = np.nonzero(matrix.T)
        start = offsets(np.bincount(columns))
        return cls(start, classes.copy(), matrix[classes, columns] > 0, n_classes)

    @classmethod
    def all_pairs(cls, n_classes: int) -> "Code":
        """Make the pairs in the order of `np.triu_indices`. The second class is positive."""
        return cls.of_pairs(np.column_stack(np.triu_indices(n_classes, 1)), n_classes)

    @classmethod
    def of_pairs(cls, pairs: np.ndarray, n_classes: int) -> "Code":
        """Make a column for each row of `pairs`, which holds its negative and positive class."""
        classes = pairs.ravel()
        positive = np.arange(len(classes)) % 2 == 1
        return cls(np.arange(0, len(classes) + 1, 2), classes, positive, n_classes)

    @property
    def n_columns(self) -> int:
        """The number of binary problems."""
        return len(self.start) - 1

    def part(self, begin: int, end: int) -> "Code":
        """Keep some of the columns."""
        start = self.start[begin : end + 1]
        members = slice(start[0], start[-1])
        return Code(start - start[0], self.classes[members], self.positive[members], self.n_classes)

    def is_all_pairs(self) -> bool:
        """Tell whether it is the code of a round robin."""
        pairs = Code.all_pairs(self.n_classes)
        return (
            np.array_equal(self.start, pairs.start)
            and np.array_equal(self.classes, pairs.classes)
            and np.array_equal(self.positive, pairs.positive)
        )

    def matrix(self) -> np.ndarray:
        """Return the matrix of −1, 0 and 1, with shape (classes, columns)."""
        matrix = np.zeros((self.n_classes, self.n_columns), np.int8)
        columns = np.repeat(np.arange(self.n_columns), np.diff(self.start))
        matrix[self.classes, columns] = np.where(self.positive, 1, -1)
        return matrix

    def column_totals(self, by_class: np.ndarray) -> np.ndarray:
        """Sum a number over the classes of each column."""
        return np.add.reduceat(by_class[self.classes], self.start[:-1])

    def credit(self, for_positive: np.ndarray, for_negative: np.ndarray) -> np.ndarray:
        """Sum for each class what the columns give to its side.

        The arguments have the shape (columns, rows), and the sums (rows, classes).
        """
        for_positive = np.ascontiguousarray(for_positive, float)
        for_negative = np.ascontiguousarray(for_negative, float)
        return _credit(self, for_positive, for_negative).T


def has_both_sides(matrix: np.ndarray) -> np.ndarray:
    """Tell for each column of a code matrix whether it has a positive and a negative class."""
    return np.logical_and((matrix > 0).any(axis=0), (matrix < 0).any(axis=0))


class ProblemCutter:
    """Cuts a task's entries into the binary problems of a code, keeping the order of the rows."""

    def __init__(self, code: Code, entries: np.ndarray) -> None:
        counts = np.bincount(entries["label"], minlength=code.n_classes)
        self.code = code
        self.entries = entries
        self.sizes = code.column_totals(counts)  # the entries of each column
        self.by_class = np.argsort(entries["label"], kind="stable")
        self.class_start = offsets(counts)  # in `by_class`

    def of_classes(self, classes: np.ndarray) -> np.ndarray:
        """Return the entries of some classes, class after class."""
        spans = zip(self.class_start[classes], self.class_start[classes + 1], strict=True)
        return self.entries[np.concatenate([self.by_class[begin:end] for begin, end in spans])]

    def problems(self, columns: np.ndarray, flipped: np.ndarray, seeds: np.ndarray) -> Problems:
        """Cut a problem for each of `columns`, with its sides swapped where it is `flipped`."""
        start = offsets(self.sizes[columns])
        entries = _gather(
            self.code, self.entries, self.by_class, self.class_start, columns, flipped, start
        )
        return Problems(entries, start, seeds)


@compiled
def _credit(code: Code, for_positive: np.ndarray, for_negative: np.ndarray) -> np.ndarray:
    totals = np.zeros((code.n_classes, for_positive.shape[1]))
    for column in range(len(code.start) - 1):
        for member in range(code.start[column], code.start[column + 1]):
            total = totals[code.classes[member]]
            share = for_positive[column] if code.positive[member] else for_negative[column]
            for row in range(len(total)):
                total[row] += share[row]
    return totals


@compiled
def _gather(
    code: Code,
    entries: np.ndarray,
    by_class: np.ndarray,
    class_start: np.ndarray,
    columns: np.ndarray,
    flipped: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    """Lay the entries of these columns' problems end to end, with binary labels."""
    gathered = np.empty(start[-1] + 1, ENTRY)  # the loop without a branch writes one too many
    for problem in range(len(columns)):
        first = code.start[columns[problem]]
        end = code.start[columns[problem] + 1]
        labels = np.full(code.n_classes, LEFT_OUT, np.uint32)
        for member in range(first, end):
            labels[code.classes[member]] = code.positive[member] != flipped[problem]
        if end - first > 2:
            at = start[problem]
            for entry in entries:
                gathered[at] = entry
                gathered[at].label = labels[entry.label]
                at += labels[entry.label] != LEFT_OUT  # avoids a branch
            continue
        # A pair merges the rows of its two classes, a and b, and never looks at the others.
        a = class_start[code.classes[first]]
        a_end = class_start[code.classes[first] + 1]
        b = class_start[code.classes[first + 1]]
        b_end = class_start[code.classes[first + 1] + 1]
        for at in range(start[problem], start[problem + 1]):
            from_a = b == b_end or (a < a_end and by_class[a] < by_class[b])
            gathered[at] = entries[by_class[a if from_a else b]]
            gathered[at].label = labels[gathered[at].label]
            a += from_a  # avoids a branch
            b += not from_a
    return gathered[:-1]
