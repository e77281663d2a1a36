from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from helpers import recipe
from rrlearn.automl.blend import FittedBlend, Mixture, Scaling
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods import encoding
from rrlearn.methods.encoding import fit_text
from rrlearn.methods.fit import fit

TEXTS = (
    "red red apple",
    "Red oak",
    "an oak, an apple",
    "",
    "a a\tI  of",
    "I a of",
    "Größe 猫",
    "猫 größe",
)


def test_the_features_of_a_text_are_scikit_learns():
    table = Table(np.arange(len(TEXTS), dtype=float)[:, None], (Column("t", TEXTS, is_text=True),))
    references = [
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=2, sublinear_tf=True),
    ]
    for block, reference in zip(fit_text(table, 0, most=1000), references, strict=True):
        expected = reference.fit_transform(TEXTS).toarray()
        assert block.transform(table).toarray() == pytest.approx(expected)


def test_a_blends_members_split_a_text_into_terms_only_once(monkeypatch):
    texts = tuple(f"{own} no{number}" for number in range(6) for own in TEXTS)
    table = Table(np.arange(len(texts), dtype=float)[:, None], (Column("t", texts, is_text=True),))
    data = Dataset(table, np.arange(len(texts)) % 3, ("a", "b", "c"))
    analyzed = Counter()
    terms = encoding._terms
    monkeypatch.setattr(encoding, "_terms", lambda *own: analyzed.update(own[-1:]) or terms(*own))

    def passes(*names):
        analyzed.clear()
        members = [fit(recipe(name), data.take(np.arange(len(names), 30)), 0) for name in names]
        mixture = Mixture([Scaling()] * len(names), [1 / len(names)] * len(names))
        new = table.take(np.arange(30 + len(names), len(texts)))
        FittedBlend([each.classifier for each in members], mixture).predict(new)
        return analyzed[texts[10]], analyzed[texts[-1]]

    alone = passes("logistic.native.none")
    assert min(alone) > 0
    assert passes("logistic.native.none", "svm.one_vs_all.none", "xgboost.native.none") == alone
