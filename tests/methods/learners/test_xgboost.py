import numpy as np
import pytest
from xgboost import Booster, XGBClassifier

from helpers import noisy
from rrlearn.methods.learners.adapter import Examples
from rrlearn.methods.learners.libraries.xgboost import XGBoost


def rounds(model):
    return Booster(model_file=bytearray(model.content)).num_boosted_rounds()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_bin": 16, "subsample": 0.5, "max_depth": 2},
        {"colsample_bytree": 0.5, "random_state": 1},
        {"tree_method": "exact", "missing": 0},
        {"booster": "gblinear"},
        {"feature_weights": np.arange(8), "colsample_bynode": 0.5},
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_models_are_those_of_the_librarys_classifier(params, n_classes, weighted):
    X, y = noisy(n_classes, rows=400)
    X[::7, 0] = params.get("missing", np.nan)
    weights = 1.0 + np.arange(len(y)) % 3 if weighted else None
    params = {"n_estimators": 5, "n_jobs": 1} | params
    ours = XGBoost(**params).fitter(X, None)(
        Examples(np.arange(len(y)), y, n_classes, weights, seed=3)
    )
    theirs = XGBClassifier(**{"random_state": 3} | params).fit(X, y, sample_weight=weights)
    assert (ours.predict_proba(X) == theirs.predict_proba(X)).all()


@pytest.mark.parametrize(("rows", "gap"), [(6, 0), (40, 1e-5)])
def test_rounds_that_would_change_nothing_are_left_out(rows, gap):
    """Six rows are too few for any split, and forty are soon fitted."""
    X = np.random.default_rng(1).normal(size=(500, 3))
    y = np.arange(rows) % 3 // 2
    X[:rows, 0] += 4 * y
    ours = XGBoost(n_estimators=400).fitter(X, None)(Examples(np.arange(rows), y, 2, None, seed=3))
    theirs = XGBClassifier(n_estimators=400, n_jobs=1).fit(X[:rows], y)
    assert rounds(ours) < theirs.get_booster().num_boosted_rounds()
    assert (ours.predict_proba(X[:rows]) == theirs.predict_proba(X[:rows])).all()
    # A leaf that is lost in the rounding of all training margins may still show in another.
    assert abs(ours.predict_proba(X) - theirs.predict_proba(X)).max() <= gap


def test_all_rounds_run_if_columns_are_sampled():
    X, y = noisy(2, rows=6)
    ours = XGBoost(colsample_bytree=0.5).fitter(X, None)(Examples(np.arange(6), y, 2, None, 3))
    assert rounds(ours) == 100
