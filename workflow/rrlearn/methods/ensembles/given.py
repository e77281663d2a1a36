"""A user's fitted meta-estimator, as the combiner of an ensemble."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.data.table import UNSEEN, Table
from rrlearn.methods.learners.base import Models
from rrlearn.methods.multiclass.base import Combiner, Decision
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored

UNSEEN_NAME = "\0unseen"  # which no file holds


def as_cells(table: Table) -> np.ndarray:
    """Turn a table into an array that keeps its types under any choice of rows and columns.

    It holds numbers, NaN for a missing value, and each category as text.
    """
    if not table.categorical.any():
        return table.values
    cells = table.values.astype(object)
    for index, column in enumerate(table.columns):
        if column.categories is not None:
            codes = table.values[:, index]
            known = ~np.isnan(codes)
            names = dict(enumerate(column.categories)) | {int(UNSEEN): UNSEEN_NAME}
            cells[known, index] = [names[int(code)] for code in codes[known]]
    return cells


@stored("plugin_ensemble")
@dataclass(frozen=True)
class GivenEnsemble(Combiner):
    """A scikit-learn classifier that was fitted on `as_cells`, with rows of every class."""

    estimator: Any
    n_classes: int

    def parts(self) -> list[Models]:
        return []

    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        cells = as_cells(table.take(rows))
        if hasattr(self.estimator, "predict_proba"):
            scores = np.asarray(self.estimator.predict_proba(cells), float)
        else:
            scores = np.eye(self.n_classes)[self.estimator.predict(cells)]
        if scores.shape != (len(rows), self.n_classes) or not np.isfinite(scores).all():
            raise InputError("An ensemble must give a probability for each row and class.")
        return Decision(scores, evaluations=0)  # its members' are not known
