import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from rrlearn.data.table import Column, Table
from rrlearn.encoding.sparse import WORD, fit_text

TEXTS = ("red red apple", "Red oak", "an oak, an apple", "", "unheard of", "Größe 猫", "猫 größe")


def test_the_features_of_a_text_are_scikit_learns():
    table = Table(np.arange(len(TEXTS), dtype=float)[:, None], (Column("t", TEXTS, is_text=True),))
    references = [
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=WORD, min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=2, sublinear_tf=True),
    ]
    for block, reference in zip(fit_text(table, 0, most=1000), references, strict=True):
        expected = reference.fit_transform(TEXTS).toarray()
        assert block.transform(table).toarray() == pytest.approx(expected)
