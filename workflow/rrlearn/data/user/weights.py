"""The column that says how much each row counts."""

import numpy as np

from rrlearn.data.user.cells import Cells
from rrlearn.data.user.numeric import read_numbers
from rrlearn.data.user.reading import Reading


def read_weights(cells: Cells, name: str, reading: Reading) -> np.ndarray:
    """Each row's weight.

    Raises
    ------
    InputError
        If a weight is missing, or no number above 0.
    """
    name = cells.find_column(name)
    weights = read_numbers(cells.values(name), reading).values
    is_usable = np.isfinite(weights) & (weights > 0)
    if not is_usable.all():
        raise cells.error_at(
            cells.texts(name)[~is_usable],
            "is no weight: each row needs a number above 0. Correct it, or delete the row.",
        )
    return weights
