import numpy as np
import pytest
from scipy.stats import binomtest

from helpers import recipe
from invented import FOLDS, invent
from rrlearn import load_model
from rrlearn.automl.model.file import save_model
from rrlearn.automl.recommend import Trials, fit_model
from rrlearn.automl.run import BLEND
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part
from rrlearn.parts import DECODERS
from rrlearn.study.names import DatasetId

A, B = MethodId("c45", "native"), MethodId("c45", "round_robin")
TABLE = DatasetId("t", "cv")


def recommended(analysis):
    return analysis.advice.recommendation


def test_the_winners_score_is_corrected_for_being_picked():
    rng = np.random.default_rng(0)
    guesses = {(*TABLE, f"m{i}.native.none"): rng.integers(2, size=200) for i in range(60)}
    analysis = invent(guesses, rows=200, classes="ab")
    assert recommended(analysis).loss == pytest.approx(0.5, abs=0.03)
    assert analysis.advice.candidates["loss"].min() < 0.44


def test_the_choice_does_not_depend_on_times():
    def chosen(slow):
        records = {slow: [{"fit_cpu_s": 99}] * FOLDS}
        errors = {(*TABLE, A): 0.099, (*TABLE, B): 0.1}
        return recommended(invent(errors, records=records))

    assert chosen(slow=A) == chosen(slow=B)


def test_a_model_that_is_asked_for_is_quoted_as_measured():
    analysis = invent({(*TABLE, A): 0.1, (*TABLE, B): 0.3}, asked_for=B)
    saved = recommended(analysis)
    assert (saved.method, saved.loss, saved.is_corrected) == (B, pytest.approx(0.3), False)
    assert saved.advised != B
    assert set(analysis.advice.confusions) == {B, BLEND}
    assert analysis.advice.blend.members == [B]


def test_it_says_whether_binarizing_helps_and_how_many_rows_the_folds_had():
    analysis = invent({(*TABLE, A): 0.3, (*TABLE, B): 0.1})
    assert recommended(analysis)[-2:] == (800, 1000)
    (contrast,) = analysis.advice.contrasts
    assert (contrast.first, contrast.second, contrast.outcome) == (B, A, "better")
    assert contrast.difference == pytest.approx(-0.2)


def test_a_rare_class_does_not_flatter_the_quoted_score():
    labels = np.arange(41) % 40  # 39 classes of one row, and one of two
    predicted = np.where(labels == 0, 0, (labels + 1) % 40)
    classes = list(map(str, range(40)))
    analysis = invent({(*TABLE, A): predicted}, 41, classes, metric="balanced_accuracy")
    assert recommended(analysis).loss == pytest.approx(39 / 40)


def test_groups_widen_the_interval():
    labels = np.arange(1000) % 3
    groups = np.arange(1000) // 50
    errors = {(*TABLE, A): np.where(groups < 6, (labels + 1) % 3, labels)}
    by_row = recommended(invent(errors))
    by_group = recommended(invent(errors, groups=groups))
    assert by_group.high - by_group.low > 4 * (by_row.high - by_row.low)


@pytest.mark.parametrize("error", [0, 0.02])
def test_an_interval_is_at_least_as_wide_as_wilsons(error):
    analysis = invent({(*TABLE, A): error}, rows=50)
    wilson = binomtest(round(50 * error), 50).proportion_ci(method="wilson")
    assert recommended(analysis).high >= wilson.high - 0.005
    assert analysis.advice.candidates["high"].item() == pytest.approx(wilson.high)


def test_two_groups_that_disagree_decide_nothing():
    labels = np.arange(1000) % 3
    groups = np.arange(1000) // 500
    is_wrong = np.arange(1000) % 10 < np.where(groups == 0, 2, 5)
    errors = {(*TABLE, A): np.where(is_wrong, (labels + 1) % 3, labels), (*TABLE, B): 0.45}
    analysis = invent(errors, groups=groups)
    chosen = recommended(analysis)
    assert chosen.low < 0.1 and chosen.high > 0.8
    candidates = analysis.advice.candidates.set_index("method")
    assert candidates["outcome"][B] == "undecided"


def test_the_model_is_fitted_with_the_recommended_decoder(tmp_path):
    method = MethodId("logistic", "round_robin", decoder="wu_lin_weng")
    analysis = invent(
        {(*TABLE, method): 0.1},
        rows=30,
        recommends=True,
        recipes={method.as_trained: recipe(str(method))},
        decoders={method.decoder: Part(DECODERS[method.decoder])},
    )
    (predicted,) = analysis.predicted.values()
    trials = Trials(analysis.run, [analysis.data], predicted, last_fold=None)
    save_model(tmp_path / "model.rrl", fit_model(trials, analysis.advice))
    (tmp_path / "new.csv").write_text("x0\n0\n1\n2\n")
    model = load_model(tmp_path / "model.rrl")
    assert model.method == "logistic.round_robin.none/wu_lin_weng"
    assert model.predict(tmp_path / "new.csv").tolist() == ["a", "b", "c"]
    assert (model.predict_proba(tmp_path / "new.csv") > 1e-9).all()  # which votes would not be


def test_calibration_keeps_each_row_with_its_label_where_folds_interleave():
    errors = {("car", "cv", "c45.native.none"): 0.1}
    (log_loss,) = invent(errors).advice.candidates["log_loss"]
    assert log_loss == pytest.approx(-0.9 * np.log(0.9) - 0.1 * np.log(0.05), abs=0.005)
