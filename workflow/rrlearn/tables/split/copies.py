"""Find copies of rows, as a join or oversampling leaves them."""

import numpy as np
import pandas as pd

from rrlearn.data.splitters import shuffle_within_classes

MIN_SHARE = 0.01  # of the rows; fewer copies move no error by over a point
MIN_COPIES = 5
BEYOND_CHANCE = 5  # times as many as chance gives


def number_copies(values: np.ndarray) -> np.ndarray:
    """A number for each row, which is the same for rows with the same features."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values, copy=False), index=False)
    return pd.factorize(hashes)[0]


def has_copies(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether far more rows repeat another than would by chance.

    With a few categorical columns, different cases often have the same row. Shuffling each column
    within each class shows how often.
    """
    n_copies = _count_copies(values)
    if n_copies < max(MIN_COPIES, MIN_SHARE * len(values)):
        return False
    shuffled = [
        column[shuffle_within_classes(labels, seed)] for seed, column in enumerate(values.T)
    ]
    return n_copies > BEYOND_CHANCE * _count_copies(np.column_stack(shuffled))


def _count_copies(values: np.ndarray) -> int:
    return len(values) - 1 - number_copies(values).max()
