import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import rrlearn
from helpers import noisy

ESTIMATORS = [
    rrlearn.RipperClassifier(),
    rrlearn.SlipperClassifier(max_rounds=20),
    rrlearn.C45Classifier(),
    rrlearn.SVMClassifier(),
    rrlearn.RLSClassifier(),
    rrlearn.RFMClassifier(),
    rrlearn.TunedClassifier(rrlearn.C45Classifier(), {"min_rows": [1, 2]}),
    rrlearn.RoundRobinClassifier(LogisticRegression()),
    rrlearn.OneVsAllClassifier(DecisionTreeClassifier(random_state=0)),
    rrlearn.OrderedClassifier(rrlearn.C45Classifier()),
    rrlearn.OutputCodeClassifier(rrlearn.C45Classifier()),
    rrlearn.BaggedClassifier(rrlearn.RoundRobinClassifier(rrlearn.C45Classifier())),
    rrlearn.BoostedClassifier(rrlearn.C45Classifier()),
    rrlearn.NestedDichotomyClassifier(rrlearn.C45Classifier(), n_trees=3),
]
SAMPLE_ROWS = (rrlearn.RipperClassifier, rrlearn.SlipperClassifier, rrlearn.BaggedClassifier)
AWKWARD = ["a,b", "x/y", "p:q", "r|s", "end.", "Größe", "<5%_&", "NA"]


def expected_failures(estimator):
    samples = isinstance(estimator, SAMPLE_ROWS)
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    return dict.fromkeys(checks, "samples rows") if samples else {}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_check_estimator(estimator, check):
    check(estimator)


def mixed_frame():
    y = pd.Series(AWKWARD * 15)
    noise = np.where(np.arange(len(y)) % 7 == 0, np.nan, np.arange(len(y)) % 5)
    return pd.DataFrame({"text": y, "number": noise, "flag": np.arange(len(y)) % 3 == 0}), y


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_frames_with_text_gaps_and_punctuation(estimator):
    X, y = mixed_frame()
    model = pickle.loads(pickle.dumps(estimator)).fit(X, y)
    assert (pickle.loads(pickle.dumps(model)).predict(X) == y).all()
    assert model.predict(X.assign(text="never seen", number=np.nan))[0] in AWKWARD


def test_an_array_of_text_is_read_like_a_frame():
    X, y = mixed_frame()
    assert rrlearn.C45Classifier().fit(X.to_numpy(), y).score(X.to_numpy(), y) == 1


def test_a_pipeline_inside_gets_the_frame_and_the_weights():
    X, y = mixed_frame()
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["text"]), (SimpleImputer(), ["number"])
    )
    model = rrlearn.RoundRobinClassifier(make_pipeline(columns, LogisticRegression()))
    assert model.fit(X, y, sample_weight=np.full(len(y), 2.0)).score(X, y) == 1


def test_wrappers_nest_in_any_order():
    X, y = mixed_frame()
    inner = rrlearn.BaggedClassifier(rrlearn.C45Classifier(), 3)
    assert rrlearn.RoundRobinClassifier(inner, random_state=0).fit(X, y).score(X, y) == 1


def test_grid_search_reaches_the_inner_parameters():
    X, y = noisy()
    pipeline = make_pipeline(
        StandardScaler(), rrlearn.RoundRobinClassifier(rrlearn.RLSClassifier())
    )
    search = GridSearchCV(pipeline, {"roundrobinclassifier__estimator__gamma": [1e4, 0.1]}, cv=3)
    assert list(search.fit(X, y).best_params_.values()) == [0.1]
    assert cross_val_score(search.best_estimator_, X, y, cv=3).mean() == search.best_score_


@pytest.mark.parametrize(
    ("estimator", "weights", "message"),
    [
        (rrlearn.RoundRobinClassifier(KNeighborsClassifier()), np.ones(240), "no sample_weight"),
        (rrlearn.RoundRobinClassifier(StandardScaler()), None, "not a scikit-learn classifier"),
        (rrlearn.RoundRobinClassifier(LogisticRegression(), decoder="vot"), None, "mean 'vote'"),
        (rrlearn.C45Classifier(confidence=2), None, "below 1"),
    ],
)
def test_bad_settings_are_refused(estimator, weights, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*noisy(), sample_weight=weights)


def test_the_estimators_import_neither_snakemake_nor_plotting():
    code = """
import sys, rrlearn
for name in set(rrlearn.__all__) - {"compare"}:  # which writes reports
    getattr(rrlearn, name)
print({"snakemake", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


class NeedsSparse(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        assert sparse.issparse(X)
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(
    "model",
    [
        rrlearn.RoundRobinClassifier(NeedsSparse()),
        rrlearn.OneVsAllClassifier(NeedsSparse()),
        rrlearn.BaggedClassifier(rrlearn.RoundRobinClassifier(NeedsSparse()), 2),
        rrlearn.TunedClassifier(rrlearn.OrderedClassifier(NeedsSparse()), {"estimator__C": [1, 9]}),
        rrlearn.RoundRobinClassifier(LogisticRegression(), decoder="dynamic"),
        rrlearn.RoundRobinClassifier(GaussianNB()),
        rrlearn.RFMClassifier(),
    ],
)
def test_a_vectorizer_can_stand_before_an_estimator(model):
    texts = [f"{word} and more {row % 4}" for row in range(20) for word in ("ash", "elm", "oak")]
    y = [text[:3] for text in texts]
    pipeline = make_pipeline(TfidfVectorizer(), model).fit(texts, y)
    assert pipeline.score(texts, y) == 1
    assert model.predict(pipeline[0].transform(texts).toarray()).tolist() == y


def test_a_sparse_round_robin_has_scikit_learns_pairs():
    X, y = noisy()
    ours = rrlearn.RoundRobinClassifier(LogisticRegression(tol=1e-8)).fit(sparse.csc_matrix(X), y)
    theirs = OneVsOneClassifier(LogisticRegression(tol=1e-8)).fit(X, y)
    for one, other in zip(ours.estimators_, theirs.estimators_, strict=True):
        assert (one.predict(X) == other.predict(X)).all()


def test_weights_reach_a_meta_estimator_if_all_inside_take_them():
    X, y = noisy(3)
    weights = np.where(y == 0, 1e-6, 1)
    voting = VotingClassifier([("one", LogisticRegression())])
    assert 0 not in rrlearn.RoundRobinClassifier(voting).fit(X, y, weights).predict(X)
    with pytest.raises(ValueError, match="takes no sample_weight"):
        voting = VotingClassifier([("one", KNeighborsClassifier())])
        rrlearn.RoundRobinClassifier(voting).fit(X, y, weights)


def test_an_arrow_dictionary_is_read_as_categories():
    words = pd.array(["u", "v"] * 9, pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string())))
    X = pd.DataFrame({"word": words})
    assert rrlearn.C45Classifier().fit(X, list("ab" * 9)).score(X, list("ab" * 9)) == 1
