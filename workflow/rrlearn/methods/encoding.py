"""Turn a table into a matrix, with all that this needs learnt from the training rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rrlearn.data.table import Encoding, Table
from rrlearn.methods.terms import MAX_TERMS, TfIdf, fit_text
from rrlearn.support.stored_types import stored

MAX_DENSE = 256  # categories or terms of a wide column; a dense matrix leaves the rarer ones out


@stored("indicators")
@dataclass(frozen=True)
class Indicators:
    """A feature for each category that the training rows have."""

    source: int  # the table's column
    codes: np.ndarray  # in order

    @classmethod
    def fit(cls, table: Table, source: int) -> "Indicators":
        """Learn a column's categories."""
        values = table.values[:, source]
        return cls(source, np.unique(values[values >= 0]))

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.codes)

    def transform(self, table: Table) -> sparse.csr_array:
        """Return the features, of shape (rows, width)."""
        values = table.values[:, self.source]
        is_known = np.isin(values, self.codes)
        places = np.searchsorted(self.codes, values[is_known])
        starts = np.append(0, is_known.cumsum())
        return sparse.csr_array((np.ones(len(places)), places, starts), (len(table), self.width))


def is_wide(table: Table, index: int) -> bool:
    """Tell whether only a sparse matrix can hold all that is made of a column."""
    is_number = table.columns[index].categories is None
    return not is_number and table.encoding_of(index) is not Encoding.FEW_CATEGORIES


class Preprocessing(NamedTuple):
    """The form in which a learner gets a table's columns. None means that it cannot matter."""

    indicators: bool | None  # in place of categories
    imputed: bool | None
    scaled: bool | None

    def on(self, table: Table) -> "Preprocessing":
        """Put None for the kinds of values that the table lacks."""
        return Preprocessing(
            indicators=self.indicators if table.categorical.any() else None,
            imputed=self.imputed if np.isnan(table.values).any() else None,
            scaled=None if table.categorical.all() else self.scaled,
        )


class _Output(NamedTuple):
    """One column of the matrix. See `Encoder` for the fields."""

    source: int
    category: float = np.nan
    centre: float = 0.0
    spread: float = 1.0


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    """Imputes missing values, one-hot encodes categories, standardizes numbers and weighs terms."""

    source: np.ndarray  # for each output column, the table's column
    category: np.ndarray  # and the code that it indicates, or NaN for a number
    fill: np.ndarray  # for each of the table's columns, what replaces a missing value
    centre: np.ndarray  # for each output column, what is subtracted
    spread: np.ndarray  # and what it is then divided by
    blocks: tuple[Indicators | TfIdf, ...] = ()  # of wide columns; their features come last
    is_sparse: bool = False

    @classmethod
    def fit(
        cls, table: Table, *, impute: bool, scale: bool, allow_sparse: bool = False
    ) -> "Encoder":
        """Learn the encoding of a table.

        `impute` fills in a column's mean or mode, and `scale` standardizes numbers but not
        indicators. A sparse matrix always gets both: forests take no NaN there, and xgboost takes a
        0, the mean, as missing.
        """
        are_wide = [is_wide(table, index) for index in range(len(table.columns))]
        is_sparse = allow_sparse and any(are_wide)
        blocks: list[Indicators | TfIdf] = []
        outputs: list[_Output] = []
        fill = np.full(len(table.columns), np.nan)
        all_counts = table.weights
        for index, categorical in enumerate(table.categorical):
            if table.columns[index].is_text:
                blocks += fit_text(table, index, MAX_TERMS if is_sparse else MAX_DENSE)
                continue
            if is_sparse and are_wide[index]:
                blocks.append(Indicators.fit(table, index))
                continue
            column = table.values[:, index]
            known = ~np.isnan(column)
            values = column[known]
            counts = all_counts[known]
            if len(values) == 0:  # a column without any value counts as a constant 0
                values = np.zeros(1)
                counts = np.ones(1)
            if categorical:
                common = _commonest_first(values, counts)
                if are_wide[index]:
                    common = common[:MAX_DENSE]
                typical = common[0]
                outputs += [_Output(index, category=code) for code in np.sort(common)]
            else:
                typical = (values * counts).sum() / counts.sum()  # `np.average` is slow to start
                if scale or is_sparse:
                    spread = _spread(values, counts, mean=typical, n_rows=all_counts.sum())
                    outputs.append(_Output(index, centre=typical, spread=spread))
                else:
                    outputs.append(_Output(index))
            if impute or is_sparse:
                fill[index] = typical
        if not outputs:  # a constant, since the blocks may be empty too
            outputs.append(_Output(0, category=np.inf))
        return cls(
            source=np.array([output.source for output in outputs], np.int64),
            category=np.array([output.category for output in outputs], float),
            fill=fill,
            centre=np.array([output.centre for output in outputs], float),
            spread=np.array([output.spread for output in outputs], float),
            blocks=tuple(blocks),
            is_sparse=is_sparse,
        )

    @classmethod
    def scaling(cls, table: Table, *, allow_sparse: bool = False) -> "Encoder":
        """Learn the encoding in which distances make sense: nothing missing, and numbers scaled."""
        return cls.fit(table, impute=True, scale=True, allow_sparse=allow_sparse)

    @property
    def dimensions(self) -> int:
        """The number of output columns, with one for each block, whose rows have unit length."""
        return len(self.source) + len(self.blocks)

    @property
    def sources(self) -> np.ndarray:
        """The table's column that each feature comes from."""
        of_blocks = [np.full(block.width, block.source) for block in self.blocks]
        return np.concatenate([self.source, *of_blocks])

    def transform(self, table: Table) -> Any:
        """Encode a table as a matrix of (rows, output columns), which may be sparse."""
        matrix = np.where(np.isnan(table.values), self.fill, table.values).take(self.source, axis=1)
        is_indicator = ~np.isnan(self.category)
        np.equal(matrix, self.category, out=matrix, where=is_indicator)
        matrix -= self.centre
        matrix /= self.spread
        blocks = [block.transform(table) for block in self.blocks]
        if self.is_sparse:
            return _with_small_indices(sparse.hstack([sparse.csr_array(matrix), *blocks], "csr"))
        return np.hstack([matrix, *(block.toarray() for block in blocks)]) if blocks else matrix


def _with_small_indices(matrix: sparse.csr_array) -> sparse.csr_array:
    """Narrow the indices to 32 bits, since scikit-learn's trees and liblinear need that."""
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    return matrix


def _commonest_first(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    codes, ranks = np.unique(values, return_inverse=True)
    frequencies = np.bincount(ranks, counts)
    return codes[np.argsort(-frequencies, stable=True)]


def _spread(values: np.ndarray, counts: np.ndarray, mean: float, n_rows: float) -> float:
    """Compute the standard deviation with missing values at the mean, or 1 if it is 0."""
    variance = (counts * (values - mean) ** 2).sum() / n_rows
    # Rounding gives a constant column a variance just above 0.
    varies = variance > 0 and (values != values[0]).any()
    return np.sqrt(variance) if varies else 1.0
