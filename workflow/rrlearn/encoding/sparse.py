"""Sparse features of one column: TF-IDF for text, and indicators for many categories."""

import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from scipy import sparse

from rrlearn.data.table import Encoding, Table
from rrlearn.support.stored_types import stored

WORD = re.compile(r"\w+")
REMEMBERED = 16  # vocabularies; a column of text has up to three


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
    ) -> "TfIdf":
        """Learn the `most` commonest of the terms that are in two rows or more."""
        found = _learn_terms(tuple(table.texts(source)), analyzer, ngram_range, most)
        return cls(source, analyzer, ngram_range, *found)

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.terms)

    def transform(self, table: Table) -> sparse.csr_array:
        """The features, of shape (rows, width)."""
        features = _counts(self._vocabulary, tuple(table.texts(self.source))).copy()
        # As `TfidfVectorizer` weighs them, whose checks of its input take a millisecond a call.
        weights = (1 + np.log(features.data)) * self.idf[features.indices]
        rows = np.repeat(np.arange(len(table)), np.diff(features.indptr))
        features.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
        return features

    @cached_property
    def _vocabulary(self) -> "_Vocabulary":
        return _vocabulary(tuple(self.terms), self.analyzer, tuple(self.ngram_range))


def fit_text(table: Table, source: int, most: int) -> list[TfIdf]:
    """Up to `most` words and pairs of words, and for short text as many n-grams of characters."""
    blocks = [TfIdf.fit(table, source, "word", (1, 2), most)]
    if table.encoding_of(source) is Encoding.SHORT_TEXT:
        blocks.append(TfIdf.fit(table, source, "char_wb", (3, 4), most))
    return blocks


@dataclass(frozen=True, eq=False)
class _Vocabulary:
    places: dict[str, int]
    split: Callable[[str], list[str]]


# Splitting text into terms is nearly all of the time of encoding a table. These three remember
# their last results, since several methods of one model ask for the same ones, one after another.
@lru_cache(REMEMBERED)
def _learn_terms(
    texts: tuple[str, ...], analyzer: str, ngram_range: tuple[int, int], most: int
) -> tuple[list[str], np.ndarray]:
    from sklearn.feature_extraction.text import TfidfVectorizer  # late, since it is slow

    split = partial(_terms, analyzer, ngram_range)
    vectorizer = TfidfVectorizer(min_df=2, max_features=most, analyzer=split)
    try:
        vectorizer.fit(texts)
    except ValueError:  # no term is in two rows
        return [], np.empty(0)
    return vectorizer.get_feature_names_out().tolist(), vectorizer.idf_


@lru_cache(REMEMBERED)
def _vocabulary(terms: tuple[str, ...], analyzer: str, ngram_range: tuple[int, int]) -> _Vocabulary:
    places = {term: place for place, term in enumerate(terms)}
    return _Vocabulary(places, partial(_terms, analyzer, ngram_range))


@lru_cache(REMEMBERED)
def _counts(vocabulary: _Vocabulary, texts: tuple[str, ...]) -> sparse.csr_array:
    places = vocabulary.places
    found = array("i")
    starts = [0]
    for text in texts:
        found.extend(places[term] for term in vocabulary.split(text) if term in places)
        starts.append(len(found))
    parts = np.ones(len(found), np.int32), np.array(found), np.array(starts, np.int32)
    counts = sparse.csr_array(parts, (len(texts), len(places)))
    counts.sum_duplicates()
    return counts


def _terms(analyzer: str, ngram_range: tuple[int, int], text: str) -> list[str]:
    """The same as scikit-learn finds. Importing that would double the time of a prediction."""
    sizes = range(ngram_range[0], ngram_range[1] + 1)
    if analyzer == "word":
        words = WORD.findall(text.lower())
        return [" ".join(words[i : i + n]) for n in sizes for i in range(len(words) - n + 1)]
    padded = [f" {word} " for word in text.lower().split()]
    return [word[i : i + n] for word in padded for n in sizes for i in range(len(word) - n + 1)]
