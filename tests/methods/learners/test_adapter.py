import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from helpers import blobs, dataset, evaluated, noisy, recipe
from rrlearn import RoundRobinClassifier
from rrlearn.data.reader.frames import frame_table
from rrlearn.data.table import numeric_table
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.fit import fit
from rrlearn.parts import LEARNERS


def test_a_constant_column_is_not_blown_up():
    encoder = Encoder.fit(numeric_table(np.full((1000, 1), 14.62)), impute=True, scale=True)
    scaled = encoder.transform(numeric_table(np.array([[14.62], [14.63]])))
    assert scaled.ravel() == pytest.approx([0, 0.01], abs=1e-9)


def test_encoding_learns_from_the_training_rows_alone():
    frame = pd.DataFrame({"x": [1, 3, np.nan, 1000, np.nan], "k": ["a", "b", "b", "c", None]})
    table = frame_table(frame)
    encoder = Encoder.fit(table.take(slice(3)), impute=True, scale=True)
    expected = [[998 / np.sqrt(2 / 3), 0, 0], [0, 0, 1]]
    assert encoder.transform(table.take(slice(3, 5))) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("learner", sorted(set(LEARNERS) - {"ripper", "slipper", "majority"}))
def test_a_class_that_is_absent_from_training_gets_probability_zero(learner):
    data = dataset(*blobs(20, 20, 20, 20))
    params = {"C": 100} if learner in ("linear_svm", "logistic") else {}
    train = data.take(np.flatnonzero(data.labels != 1))
    classifier = fit(recipe(f"{learner}.native.none", params), train, 0).classifier
    labels, probabilities, _ = classifier.predict(data.table)
    assert (probabilities[:, 1] == 0).all()
    assert ((labels == data.labels) == (data.labels != 1)).all()


@pytest.mark.parametrize("shift", [0.0, np.nan])
def test_a_tree_that_skips_its_checks_is_the_same_tree(shift):
    X, y = noisy(2, 241)
    X[y == 1, 0] += shift
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    wrapped = RoundRobinClassifier(tree).fit(X, y)
    assert (wrapped.predict(X) == tree.fit(X, y).predict(X)).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("max_iter", "expected"), [(1, 4), (500, 0)])
def test_a_librarys_solver_that_gave_up_is_recorded(max_iter, expected):
    method = recipe("logistic.one_vs_all.none", {"max_iter": max_iter})
    _, (predictions, _) = evaluated(dataset(*noisy(n_classes=4)), method, n_folds=2)
    assert {each["unconverged"] for each in predictions.record["folds"]["default"]} == {expected}
