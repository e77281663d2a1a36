"""Estimate how wide a user's table is for the learners, without encoding it."""

from math import sqrt

from rrlearn.data.table import MAX_NARROW_CATEGORIES, MAX_SHORT_TEXT
from rrlearn.encoding.encoder import MAX_TERMS
from rrlearn.learners.base import Width
from rrlearn.learners.words import MAX_WORDS
from rrlearn.tables.summary import TableSummary

# The terms that a character of text gives.
WORDS_A_CHARACTER = 0.3  # with pairs of words
NGRAMS_A_CHARACTER = 1.6
VOCABULARY_GROWTH = 15  # by Heaps' law, the terms are this many times the root of their uses


def estimate_width(summary: TableSummary, rows: int) -> Width:
    """For this many training rows."""
    categories = summary.n_categories
    lengths = summary.text_lengths
    plain = summary.n_numeric + len(categories)
    features = summary.n_numeric + sum(categories)
    if not lengths and max(categories, default=0) <= MAX_NARROW_CATEGORIES:
        return Width(plain, features, filled=features)

    terms_a_row = [WORDS_A_CHARACTER * length for length in lengths]
    terms_a_row += [NGRAMS_A_CHARACTER * length for length in lengths if length <= MAX_SHORT_TEXT]
    vocabularies = [
        min(round(VOCABULARY_GROWTH * sqrt(rows * terms)), MAX_TERMS) for terms in terms_a_row
    ]
    return Width(
        columns=plain + MAX_WORDS * len(lengths),
        features=features + sum(vocabularies),
        filled=plain + round(sum(terms_a_row)),
    )
