import gc
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rrlearn import compare, load_model
from workdir import Workdir, table

METHODS = ["majority.*", "logistic.*", "c45.*"]
CHEAP = "logistic.native.none"


@pytest.fixture(scope="module")
def rows():
    frame = table((2, 10, 33), rows=150)
    return frame.drop(columns="species"), frame["species"]


@pytest.fixture(scope="module")
def result(rows):
    return compare(*rows, methods=METHODS)


def test_the_model_works_with_scikit_learns_tools(result, rows):
    X, y = rows
    model = result.model
    assert is_classifier(model)
    assert model.classes_.tolist() == [2, 10, 33]  # which as text would sort otherwise
    probabilities = model.predict_proba(X)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(X)).all()
    assert get_scorer("accuracy")(model, X, y) > 0.7
    assert get_scorer("neg_log_loss")(model, X, y) == pytest.approx(-log_loss(y, probabilities))
    with_unused = X.assign(unused=np.arange(len(X)))
    importance = permutation_importance(model, with_unused, y, n_repeats=2, random_state=0)
    assert importance.importances_mean[-1] == 0 < importance.importances_mean.max()
    assert (pickle.loads(pickle.dumps(model)).predict_proba(X) == probabilities).all()


def test_a_clone_runs_the_comparison_again(rows):
    X, y = rows
    scores = cross_val_score(compare(X, y, methods=CHEAP).model, X, y, cv=2)
    assert scores.min() > 0.6
    for score, (train, test) in zip(scores, StratifiedKFold(2).split(X, y), strict=True):
        by_hand = compare(X.iloc[train], y.iloc[train], methods=CHEAP).model
        assert score == by_hand.score(X.iloc[test], y.iloc[test])


def test_it_gives_what_the_workflows_steps_give(result, rows, tmp_path):
    X, y = rows
    X.assign(target=y).to_parquet(tmp_path / "X.parquet")
    methods = ",".join(METHODS)
    Workdir(tmp_path).steps(study=None, data="X.parquet", target="target", methods=methods)
    result.model.save(tmp_path / "saved.rrl")
    commands = load_model(tmp_path / "reports" / "X" / "model.rrl")
    in_order = commands.predict_proba(X)[:, commands.classes_.astype(int).argsort()]
    assert (load_model(tmp_path / "saved.rrl").predict_proba(X) == in_order).all()
    written = pd.read_csv(tmp_path / "reports" / "X" / "tables" / "recommendation.csv")
    assert list(written) == list(result.table)
    assert list(written["method"]) == list(result.table["method"])


def test_processes_change_no_result(result, rows):
    again = compare(*rows, methods=METHODS, n_jobs=2)
    assert (again.model.predict_proba(rows[0]) == result.model.predict_proba(rows[0])).all()


@pytest.mark.parametrize(
    "labels",
    [
        np.array([True, False]),
        np.array([0.5, 2.0]),
        np.array(["NA", "<b>"]),
        pd.Categorical(["low", "high"], ["low", "unused", "high"]),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:Labels that look missing", "ignore:Columns that alone tell")
def test_labels_keep_their_type(labels):
    places = np.arange(40) % 2
    X = (places + np.random.default_rng(0).normal(scale=0.1, size=(2, 40))).T
    predicted = compare(X, labels[places], methods=CHEAP).model.predict(X)
    assert type(predicted.tolist()[0]) is type(labels.tolist()[0])
    assert predicted.tolist() == list(labels[places])


def test_the_report_is_a_folder_or_one_page(result, tmp_path):
    page = result.report(tmp_path / "folder")
    assert "Which columns matter" in page.read_text()
    assert load_model(page.parent / "model.rrl").method == result.model.method_
    alone = result.report(tmp_path / "page.html").read_text()
    assert alone == page.read_text()
    assert "<table" in result._repr_html_()
    assert "On new rows like the table's own, expect" in repr(result)


def test_it_leaves_no_file_behind(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    model = compare(*rows, methods=CHEAP).model
    with pytest.raises(ValueError, match="Unknown metric"):
        compare(*rows, metric="auc")
    gc.collect()
    assert not list(tmp_path.iterdir())
    assert len(model.predict(rows[0])) == 150


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X, y[:-1]), "one value for each of the 150 rows"),
        (lambda X, y: (X, y.where(y.index != 4)), "y is missing in row 5"),
        (lambda X, y: (X["length"], y), "rows and columns"),
        (lambda X, y: (X, 0 * y), "^X, column 'species': there is only one class"),
        (lambda X, y: (X, y.astype(object).replace(2, "two")), "mixes types"),
    ],
)
def test_bad_input_is_named(rows, change, message):
    with pytest.raises(ValueError, match=message):
        compare(*change(*rows))
