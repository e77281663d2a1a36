"""Turn a table into a plain matrix, with all that this needs learnt from the training rows."""

from dataclasses import dataclass

import numpy as np

from rrlearn.data.table import Table
from rrlearn.support.stored_types import stored

MAX_INDICATORS = 256  # for one column; its rarer categories share the all-zero code


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    source: np.ndarray  # for each output column, the table's column
    category: np.ndarray  # and the code that it indicates, or NaN for a number
    fill: np.ndarray  # for each of the table's columns, what replaces a missing value
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, table: Table, *, impute: bool, scale: bool) -> "Encoder":
        """Impute by the mean or the mode. Scale numbers, but not indicators, to variance 1."""
        outputs: list[tuple[float, float, float, float]] = []
        fill = np.full(len(table.columns), np.nan)
        all_counts = np.ones(len(table)) if table.counts is None else table.counts
        for index, categorical in enumerate(table.categorical):
            column = table.values[:, index]
            known, counts = column[~np.isnan(column)], all_counts[~np.isnan(column)]
            if len(known) == 0:
                known, counts = np.zeros(1), np.ones(1)
            if categorical:
                codes, ranks = np.unique(known, return_inverse=True)
                common = codes[
                    np.argsort(-np.bincount(ranks, counts), stable=True)[:MAX_INDICATORS]
                ]
                outputs += [(index, code, 0, 1) for code in np.sort(common)]
                typical = common[0]
            else:
                typical = np.average(known, weights=counts)
                variance = (counts * (known - typical) ** 2).sum() / all_counts.sum()
                # Rounding gives a constant column a variance just above 0.
                spread = np.sqrt(variance) if np.ptp(known) > 0 and variance > 0 else 1
                outputs.append((index, np.nan, typical, spread) if scale else (index, np.nan, 0, 1))
            fill[index] = typical if impute else np.nan
        source, category, centre, spreads = np.array(outputs, float).T.copy()
        return cls(source.astype(np.int64), category, fill, centre, spreads)

    def transform(self, table: Table) -> np.ndarray:
        matrix = np.where(np.isnan(table.values), self.fill, table.values).take(self.source, axis=1)
        np.equal(matrix, self.category, out=matrix, where=~np.isnan(self.category))
        matrix -= self.centre
        matrix /= self.spread
        return matrix
