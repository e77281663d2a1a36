"""The terms of a column of text, and their TF-IDF."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from rrlearn.data.table import UNSPACED, Encoding, Table
from rrlearn.support.stored_types import stored

MIN_ROWS = 2  # that have a term, for it to be kept
MAX_TERMS = 50_000  # of one kind and column, in a sparse matrix
MAX_REMEMBERED_TEXTS = 200_000  # of a column that has more, only the rows in use are split
REMEMBERED = 8  # results of `_count`; a column of text has up to three

# Where nothing shows the end of a word, each character counts as one.
WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[^\W{UNSPACED}]+")
IS_UNSPACED = regex.compile(rf"[{UNSPACED}]")
# In these, a word or its stem is a group of characters that each say little.
SYLLABLES = regex.compile(r"[\p{Hangul}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]+")


def _words(text: str) -> list[str]:
    # The standard library is twice as fast, and agrees on ASCII.
    return _plain_words(text) if text.isascii() else WORD.findall(_composed(text))


def _composed(text: str) -> str:
    """Spell alike what looks alike, such as an accent and its letter, or a wide Latin letter."""
    return unicodedata.normalize("NFKC", text)


def folded(text: str) -> str:
    """Give a text as its words are sought in it."""
    return _composed(text.lower())


_plain_words = re.compile(r"\w+").findall

# How each analyzer splits a text. Saved models name them, and earlier ones have the last two.
SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    "words": _words,
    "characters": lambda text: _composed(text).split(),
    "syllables": lambda text: [] if text.isascii() else SYLLABLES.findall(_composed(text)),
    "word": _plain_words,
    "char_wb": str.split,
}
OF_WORDS = ("words", "word")  # the others give groups of characters within what they split off


@stored("tf_idf")
@dataclass(frozen=True)
class TfIdf:
    """The TF-IDF of a text's terms, with logarithmic counts and unit length."""

    source: int  # the table's column
    analyzer: str  # one of `SPLITTERS`
    ngram_range: tuple[int, int]  # the fewest and the most words, or characters, in a term
    terms: list[str]  # those that training kept
    idf: np.ndarray

    @classmethod
    def fit(
        cls,
        table: Table,
        source: int,
        analyzer: str,
        ngram_range: tuple[int, int],
        most: int,
        keeps_phrases: bool = True,
    ) -> "TfIdf":
        """Learn the `most` commonest of the terms that are in two rows or more."""
        terms, counts = _count_in(table, source, analyzer, ngram_range)
        n_rows = np.bincount(counts.indices, minlength=len(terms))
        kept = np.flatnonzero(n_rows >= MIN_ROWS)
        if not keeps_phrases:
            kept = kept[[" " not in terms[index] for index in kept]]
        kept = np.sort(kept[np.argsort(-n_rows[kept], stable=True)[:most]])
        idf = 1 + np.log((1 + len(table)) / (1 + n_rows[kept]))
        return cls(source, analyzer, ngram_range, [terms[index] for index in kept], idf)

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.terms)

    def transform(self, table: Table) -> sparse.csr_array:
        """Return the features, of shape (rows, width)."""
        terms, counts = _count_in(table, self.source, self.analyzer, self.ngram_range)
        places = np.array([self._places.get(term, -1) for term in terms], np.int32)[counts.indices]
        is_known = places >= 0
        places = places[is_known]
        starts = np.append(0, is_known.cumsum())[counts.indptr]
        # As `TfidfVectorizer` weighs them, whose checks of its input take a millisecond a call.
        weights = (1 + np.log(counts.data[is_known])) * self.idf[places]
        rows = np.repeat(np.arange(len(table)), np.diff(starts))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return sparse.csr_array((weights, places, starts), (len(table), self.width))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: index for index, term in enumerate(self.terms)}


def fit_text(table: Table, source: int, most: int) -> list[TfIdf]:
    """Learn up to `most` words and pairs of words, and as many groups of characters."""
    words = TfIdf.fit(table, source, "words", (1, 2), most)
    if table.encoding_of(source) is Encoding.SHORT_TEXT:
        return [words, TfIdf.fit(table, source, "characters", (3, 4), most)]
    return [words, TfIdf.fit(table, source, "syllables", (3, 3), most)]


class Counts(NamedTuple):
    """How often each term is in each text."""

    terms: list[str]  # sorted, so that their order says nothing of the texts
    counts: sparse.csr_array


def _count_in(table: Table, source: int, analyzer: str, sizes: tuple[int, int]) -> Counts:
    """Count the terms of a table's rows.

    All folds of a table list the same texts, so one count of those serves all folds and methods.
    Only the lines of these rows leave this function, and nothing is learnt from the others.
    """
    texts = table.columns[source].categories or ()
    if len(texts) > MAX_REMEMBERED_TEXTS:
        return _count(tuple(table.texts(source)), analyzer, *sizes)
    terms, counts = _count(("", *texts), analyzer, *sizes)
    codes = np.nan_to_num(table.values[:, source], nan=-1)
    return Counts(terms, counts[codes.astype(int) + 1])


@lru_cache(REMEMBERED)
def _count(texts: tuple[str, ...], analyzer: str, fewest: int, most: int) -> Counts:
    split = (SPLITTERS[analyzer](text.lower()) for text in texts)
    if analyzer in OF_WORDS:
        join = _phrase if analyzer == "words" else " ".join
        return _tally(
            [*words, *map(join, pairwise(words))] if most > 1 else words for words in split
        )
    # Words repeat, so each is cut into groups of characters only once.
    words, in_texts = _tally(split)
    groups, in_words = _tally(_groups(f" {word} ", fewest, most) for word in words)
    return Counts(groups, (in_texts @ in_words).sorted_indices())


def _phrase(pair: tuple[str, str]) -> str:
    first, second = pair
    is_one_word = not first.isascii() and IS_UNSPACED.match(first) and IS_UNSPACED.match(second)
    return first + second if is_one_word else f"{first} {second}"


def _groups(word: str, fewest: int, most: int) -> list[str]:
    sizes = range(fewest, most + 1)
    return [word[at : at + size] for size in sizes for at in range(len(word) - size + 1)]


def _tally(lists: Iterable[list[str]]) -> Counts:
    numbers: dict[str, int] = defaultdict(count().__next__)
    found = array("i")
    starts = [0]
    for terms in lists:
        found.extend(map(numbers.__getitem__, terms))
        starts.append(len(found))
    terms = sorted(numbers)
    places = np.argsort([numbers[term] for term in terms]).astype(np.int32)
    parts = np.ones(len(found), np.int32), places[found], np.array(starts, np.int32)
    counts = sparse.csr_array(parts, (len(starts) - 1, len(terms)))
    counts.sum_duplicates()
    return Counts(terms, counts)
