"""Find the models that have learnt nothing from the features."""

import numpy as np

from rrlearn.data.table import Table
from rrlearn.learners.base import Models
from rrlearn.multiclass.base import MAX_SCORES

# Most models differ within a few rows already, so only the others are asked about more.
SAMPLE_SIZES = (16, 256, 4096)


def count_constant(models: Models, train: Table) -> int:
    """How many models give one score to all training rows, or to a sample of the largest size."""
    constant = np.arange(len(models))
    for size in SAMPLE_SIZES:
        sample = train.take(np.unique(np.linspace(0, len(train) - 1, size, dtype=int)))
        view = models.view(sample)
        batches = np.array_split(constant, len(constant) * len(sample) // MAX_SCORES + 1)
        varies = [_varies(models, batch, view, len(sample)) for batch in batches]
        constant = constant[~np.concatenate(varies)]
        if len(constant) == 0 or size >= len(train):
            break
    return len(constant)


def _varies(models: Models, asked: np.ndarray, view: object, n_rows: int) -> np.ndarray:
    scores = models.score(view, asked.repeat(n_rows), np.tile(np.arange(n_rows), len(asked)))
    return np.ptp(scores.reshape(len(asked), n_rows, -1), axis=1).any(axis=1)
