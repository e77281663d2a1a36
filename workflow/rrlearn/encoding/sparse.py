"""Sparse features of one column: TF-IDF for text, and indicators for many categories.

Imports are late, to keep planning quick.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.data.table import Table
from rrlearn.support.stored_types import stored

# Titles and names also get n-grams of characters, which survive typos and need no spaces. In longer
# text they would take many times as long as the words, and add little.
MAX_SHORT_TEXT = 100  # characters, on average
WORD = r"\w+"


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
        """The features, of shape (rows, width)."""
        values = table.values[:, self.source]
        is_known = np.isin(values, self.codes)
        places = np.searchsorted(self.codes, values[is_known])
        starts = np.append(0, is_known.cumsum())
        return sparse.csr_array((np.ones(len(places)), places, starts), (len(table), self.width))


@stored("tf_idf")
@dataclass(frozen=True)
class TfIdf:
    """The TF-IDF of a text's terms, with logarithmic counts and unit length."""

    source: int  # the table's column
    analyzer: str  # as in scikit-learn's `TfidfVectorizer`, like the next
    ngram_range: tuple[int, int]
    terms: list[str]  # those that training kept
    idf: np.ndarray

    @classmethod
    def fit(
        cls, table: Table, source: int, analyzer: str, ngram_range: tuple[int, int], most: int
    ) -> "TfIdf | None":
        """Learn the `most` commonest terms, or give None if none is in two rows."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(min_df=2, max_features=most, **_terms(analyzer, ngram_range))
        try:
            vectorizer.fit(table.texts(source))
        except ValueError:
            return None
        terms = vectorizer.get_feature_names_out().tolist()
        return cls(source, analyzer, ngram_range, terms, vectorizer.idf_)

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.terms)

    def transform(self, table: Table) -> sparse.csr_array:
        """The features, of shape (rows, width)."""
        features = sparse.csr_array(self._counter.transform(table.texts(self.source)))
        # As `TfidfVectorizer` weighs them, whose checks of its input take a millisecond a call.
        weights = (1 + np.log(features.data)) * self.idf[features.indices]
        rows = np.repeat(np.arange(len(table)), np.diff(features.indptr))
        features.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
        return features

    @cached_property
    def _counter(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(vocabulary=self.terms, **_terms(self.analyzer, self.ngram_range))


def fit_text(table: Table, source: int, most: int) -> list[TfIdf]:
    """Up to `most` words and pairs of words, and for short text as many n-grams of characters."""
    blocks = [TfIdf.fit(table, source, "word", (1, 2), most)]
    if np.mean(list(map(len, table.texts(source)))) <= MAX_SHORT_TEXT:
        blocks.append(TfIdf.fit(table, source, "char_wb", (3, 4), most))
    return [block for block in blocks if block]


def _terms(analyzer: str, ngram_range: tuple[int, int]) -> dict[str, Any]:
    """The settings of a vectorizer that say what a term is."""
    token_pattern = WORD if analyzer == "word" else None
    return {"analyzer": analyzer, "ngram_range": ngram_range, "token_pattern": token_pattern}
