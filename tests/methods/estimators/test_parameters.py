import numpy as np
import pytest

from helpers import noisy
from rrlearn import (
    BaggedClassifier,
    C45Classifier,
    OutputCodeClassifier,
    RLSClassifier,
    RoundRobinClassifier,
    SVMClassifier,
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("make", "value"),
    [
        (lambda size: SVMClassifier(gram_mb=size), np.int16(3000)),
        (
            lambda size: RoundRobinClassifier(RLSClassifier(gram_mb=size), random_state=0),
            np.int32(3000),
        ),
        (
            lambda size: OutputCodeClassifier(C45Classifier(), n_columns=size, random_state=0),
            np.int64(64),
        ),
    ],
)
def test_a_numpy_integer_acts_as_pythons(make, value):
    X, y = noisy(rows=60)
    given = make(value)
    plain = make(int(value))
    assert (given.fit(X, y).predict_proba(X) == plain.fit(X, y).predict_proba(X)).all()


def test_a_fixed_code_is_bagged_although_a_bag_lacks_the_class_of_all_its_columns():
    y = np.repeat([0, 1, 2], [1, 20, 20])
    X = y[:, None] + np.random.default_rng(0).random((41, 1))
    code = OutputCodeClassifier(C45Classifier(), code=[[1, 1], [-1, 0], [0, -1]])
    model = BaggedClassifier(code, n_bags=10, random_state=0).fit(X, y)
    members = zip(model.classifier_.combiner.members, model.estimators_, strict=True)
    lacking = [estimator for member, estimator in members if len(member.classes) == 2]
    assert min(estimator.score(X[1:], y[1:]) for estimator in lacking) > 0.9
