from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from helpers import evaluated, noisy, recipe
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods import terms
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.libraries import random_forest, sparse_svm
from rrlearn.methods.learners.words import WordColumns
from rrlearn.methods.terms import fit_text

TEXTS = (
    "red red apple",
    "Red oak",
    "an oak, an apple",
    "",
    "a a\tI  of",
    "I a of",
    "Größe мир",
    "мир größe",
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


def text_data(texts, labels):
    column = Column("t", tuple(texts), is_text=True)
    table = Table(np.arange(len(texts), dtype=float)[:, None], (column,)).settled()
    return Dataset(table, np.array(labels), tuple(map(str, range(max(labels) + 1))))


def test_all_folds_and_members_split_a_text_only_once(monkeypatch):
    texts = [f"{text} once{number}" for number in range(6) for text in TEXTS]
    data = text_data(texts, [row % 3 for row in range(len(texts))])
    seen = Counter()
    monkeypatch.setitem(terms.SPLITTERS, "words", lambda text: seen.update([text]) or text.split())
    for name in ("logistic.native.none", "linear_svm.one_vs_all.none", "rfm.native.none"):
        evaluated(data, recipe(name), n_folds=3)
    assert set(seen.values()) == {1}


@pytest.mark.parametrize("most_remembered", [0, 1000])
def test_no_term_and_no_weight_is_learnt_from_other_rows(most_remembered, monkeypatch):
    monkeypatch.setattr(terms, "MAX_REMEMBERED_TEXTS", most_remembered)
    alone = text_data(TEXTS, [0] * 8).table
    beside = text_data([*TEXTS, "aa red zebra", "aa oak zebra"], [0] * 10).table.take(slice(8))
    for one, other in zip(fit_text(alone, 0, 5), fit_text(beside, 0, 5), strict=True):
        assert one.terms == other.terms
        assert (one.transform(alone).toarray() == other.transform(beside).toarray()).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी किताब", {"हिन्दी", "किताब"}),
        ("cafe\u0301 ＡＢ", {"café", "ab"}),
        ("苹果iphone很好", {"苹", "果", "苹果", "iphone", "很", "好", "很好"}),
        ("مَدْرَسَة، كِتَاب", {"مَدْرَسَة", "كِتَاب"}),
    ],
)
def test_rules_get_whole_words_in_any_script(text, words):
    (vocabulary,) = WordColumns.fit(text_data([text, f"{text}!"], [0, 1]).table).vocabularies
    assert set(vocabulary.terms) == words


@pytest.mark.parametrize("length", [20, 150])
@pytest.mark.parametrize(
    "letters", ["的了是我很也都就还不在有", "กขคงจชดตนบปม", "가나다라마바사아자차카타"]
)
def test_words_are_learnt_where_no_space_shows_them(letters, length):
    rng = np.random.default_rng(0)
    size = 2 if letters[0] == "的" else 4
    # The classes' words have the same letters, and the filler has them too, but never side by side.
    words = [letters[:size], letters[:size][::-1]]
    labels = [row % 2 for row in range(400)]
    fillers = ("".join(rng.choice(list(letters[size:]), length)) for _ in labels)
    texts = [f"{rest[:9]}{words[y]}{rest[9:]}" for y, rest in zip(labels, fillers, strict=True)]
    data = text_data(texts, labels)
    classifier, _ = fit(recipe("linear_svm.one_vs_all.none"), data.take(np.arange(300)), 0)
    assert np.mean(classifier.label(data.table)[300:] == data.labels[300:]) > 0.95


@pytest.mark.parametrize("n_classes", [3, sparse_svm.TOGETHER + 1])
@pytest.mark.parametrize("cost", [0.02, 2])
def test_the_sparse_svm_equals_liblinear(n_classes, cost):
    rng = np.random.default_rng(0)
    labels = np.arange(400) % n_classes
    texts = [" ".join(f"w{word}" for word in (y, y + 1, *rng.integers(90, size=4))) for y in labels]
    data = text_data(texts, labels.tolist())
    weights = rng.uniform(0.5, 1.5, 400)
    data = replace(data, table=replace(data.table, counts=weights / weights.mean()))
    classifier, _ = fit(recipe("linear_svm.one_vs_all.none", {"C": cost}), data, 0)
    (models,) = classifier.parts()
    view = models.view(data.table)
    margins = models.score_all(view, np.arange(400))[:, :, 0]
    for model in (0, n_classes - 1):
        is_positive = labels == classifier.classes[model]
        reference = LinearSVC(C=cost, tol=1e-8).fit(view, is_positive, data.table.counts)
        assert margins[model] == pytest.approx(reference.decision_function(view), abs=0.06)
    asked = np.array([2, 0, 2]), np.array([5, 5, 1])
    assert models.score(view, *asked)[:, 0] == pytest.approx(margins[asked])
    assert models.unconverged() == 0


def test_a_sparse_svm_that_gives_up_is_counted():
    texts = ["same words", "same words too"] * 20
    data = text_data([f"{text} {'!' * row}" for row, text in enumerate(texts)], [0, 0, 1, 1] * 10)
    assert fit(recipe("linear_svm.round_robin.none", {"C": 1e6}), data, 0)[0].unconverged() == 1


@pytest.mark.parametrize("growing_bytes", [1, 2**30])
def test_a_forest_that_grows_in_steps_has_the_librarys_trees(growing_bytes, monkeypatch):
    monkeypatch.setattr(random_forest, "GROWING_BYTES", growing_bytes)
    X, y = noisy(5)
    learner = random_forest.RandomForest(n_estimators=7, random_state=0)
    grown = learner.fitted(learner.build(), X, y)
    assert (grown.predict_proba(X) == learner.build().fit(X, y).predict_proba(X)).all()
