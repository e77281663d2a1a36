"""What scikit-learn's wrappers do with a classifier, ours do too, or they refuse it by name."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rrlearn import (
    BaggedClassifier,
    BoostedClassifier,
    C45Classifier,
    OneVsAllClassifier,
    RipperClassifier,
    RoundRobinClassifier,
    SVMClassifier,
    TunedClassifier,
)
from rrlearn.data.table import Column, Table, numeric_table

X, y = load_iris(return_X_y=True)
WEIGHTED = LogisticRegression(class_weight={0: 1, 1: 10, 2: 1})


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (RoundRobinClassifier(WEIGHTED), "class_weight"),
        (OneVsAllClassifier(make_pipeline(StandardScaler(), WEIGHTED)), "class_weight"),
        (RoundRobinClassifier(LogisticRegression(class_weight={1: 10})), "class_weight"),
        (BaggedClassifier(GaussianNB(priors=[0.1, 0.1, 0.8])), "priors"),
        (TunedClassifier(LogisticRegression(), {"class_weight": [None, {0: 5}]}), "class_weight"),
        (RoundRobinClassifier(SVC(kernel="precomputed")), "precomputed"),
    ],
)
def test_a_setting_that_would_change_its_meaning_is_refused(model, name):
    with pytest.raises(ValueError, match=name):
        model.fit(X, y)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 10}])
def test_one_vs_all_weighs_its_two_sides_as_scikit_learn_does(class_weight):
    inner = SVC(class_weight=class_weight, gamma=0.5)
    ours = OneVsAllClassifier(inner).fit(X, y).decision_function(X)
    assert ours == pytest.approx(
        OneVsRestClassifier(inner).fit(X, y).decision_function(X), abs=0.01
    )


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_routed_weights_arrive(n_jobs):
    labels = np.repeat(["a", "b", "c"], 10)
    with sklearn.config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        pipeline = make_pipeline(scaler, LogisticRegression().set_fit_request(sample_weight=True))
        for heavy in "abc":
            model = RoundRobinClassifier(pipeline, n_jobs=n_jobs)
            model.fit(np.zeros((30, 1)), labels, sample_weight=1 + 9 * (labels == heavy))
            assert model.predict([[0]]) == heavy
        assert BoostedClassifier(pipeline, rounds=2).fit(X, y).score(X, y) > 0.9
        unrequested = make_pipeline(
            scaler, LogisticRegression().set_fit_request(sample_weight=None)
        )
        with pytest.raises(ValueError, match="sample_weight"):
            RoundRobinClassifier(unrequested).fit(X, y, sample_weight=1 + y)


def test_a_classifier_that_names_its_categorical_columns_gets_the_frame():
    frame = pd.DataFrame({"town": pd.Categorical(np.array(["p", "q", "r"])[y]), "x": X[:, 1]})
    inner = HistGradientBoostingClassifier(categorical_features=["town"], max_iter=5)
    assert RoundRobinClassifier(inner).fit(frame, y).score(frame, y) == 1


@pytest.mark.parametrize("model", [C45Classifier(), RoundRobinClassifier(RipperClassifier())])
def test_a_failed_fit_leaves_nothing_fitted(model):
    model.fit(X, y)
    with pytest.raises(ValueError):
        model.fit(X[:, :1], X[:, 0])
    assert not [name for name in vars(model) if name.endswith("_")]
    with pytest.raises(NotFittedError):
        model.predict(X[:, :1])


@pytest.mark.parametrize("model", [C45Classifier(), RipperClassifier(), SVMClassifier()])
def test_no_kernel_gets_a_table_of_another_width(model):
    with pytest.raises(ValueError, match="takes 4 columns, not 1"):
        model.fit(X, y).classifier_.predict(numeric_table(X[:, :1]))
    with pytest.raises(ValueError, match="shape"):
        Table(X[:, :1], (Column("a"), Column("b")))


class Counting(C45Classifier):
    fits = 0

    def fit(self, X, y, sample_weight=None):
        Counting.fits += 1
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(
    ("model", "fits"),
    [
        (RoundRobinClassifier(Counting()), 3),
        (BaggedClassifier(Counting(), n_bags=2), 2),
        (BaggedClassifier(OneVsAllClassifier(Counting()), n_bags=2), 6),
    ],
)
def test_a_subclass_is_fitted_in_its_own_way(model, fits):
    Counting.fits = 0
    assert model.fit(X, y).score(X, y) > 0.9
    assert Counting.fits == fits
    assert all(len(member.predict(X)) == len(X) for member in model.estimators_)


def test_only_the_outermost_estimator_warns_of_unseen_categories(recwarn):
    frame = pd.DataFrame({"town": np.array(["p", "q", "r"])[y]})
    model = RoundRobinClassifier(Counting()).fit(frame, y)
    model.predict(frame)
    assert not recwarn
    model.predict(frame.replace("p", "new"))
    (warning,) = recwarn
    assert "'town' has categories that training did not see, in 50 of 150" in str(warning.message)
