import numpy as np
import pytest
from scipy.stats import binomtest

from helpers import recipe
from invented import FOLDS, invent
from rrlearn import load_model
from rrlearn.ensembles.blend import Mixture
from rrlearn.multiclass.temperature import Scaling
from rrlearn.parts import DECODERS
from rrlearn.recommend.blending import Formula
from rrlearn.recommend.recommend import Recommendation
from rrlearn.recommend.refit import fit_model
from rrlearn.scoring.frames import rows_of
from rrlearn.study.names import DatasetId, MethodId
from rrlearn.study.recipe import Part
from rrlearn.support.storage import write_table

A, B = MethodId("c45", "native"), MethodId("c45", "round_robin")
TABLE = DatasetId("t", "cv")


def recommended(analysis):
    return rows_of(analysis.recommend().table("recommendation"), Recommendation)[0]


def test_the_winners_score_is_corrected_for_being_picked(tmp_path):
    rng = np.random.default_rng(0)
    guesses = {(*TABLE, f"m{i}.native.none"): rng.integers(2, size=200) for i in range(60)}
    analysis = invent(tmp_path, guesses, rows=200, classes="ab")
    assert recommended(analysis).loss == pytest.approx(0.5, abs=0.03)
    assert analysis.table("candidates")["loss"].min() < 0.44


def test_the_choice_does_not_depend_on_times(tmp_path):
    def chosen(slow):
        records = {slow: [{"fit_cpu_s": 99}] * FOLDS}
        errors = {(*TABLE, A): 0.099, (*TABLE, B): 0.1}
        return recommended(invent(tmp_path / str(slow), errors, records=records))

    assert chosen(slow=A) == chosen(slow=B)


def test_a_model_that_is_asked_for_is_quoted_as_measured(tmp_path):
    analysis = invent(tmp_path, {(*TABLE, A): 0.1, (*TABLE, B): 0.3}).recommend(asked_for=B)
    (saved,) = rows_of(analysis.table("recommendation"), Recommendation)
    assert (saved.method, saved.loss, saved.is_corrected) == (B, pytest.approx(0.3), False)
    assert saved.advised != B
    assert set(analysis.table("confusion")["method"]) == {B}
    assert analysis.table("members")["method"].tolist() == [B]


def test_it_says_whether_binarizing_helps_and_how_many_rows_the_folds_had(tmp_path):
    analysis = invent(tmp_path, {(*TABLE, A): 0.3, (*TABLE, B): 0.1})
    assert recommended(analysis)[-2:] == (800, 1000)
    (contrast,) = analysis.table("contrasts").itertuples()
    assert (contrast.first, contrast.second, contrast.outcome) == (B, A, "better")
    assert contrast.difference == pytest.approx(-0.2)


def test_a_rare_class_does_not_flatter_the_quoted_score(tmp_path):
    labels = np.arange(41) % 40  # 39 classes of one row, and one of two
    predicted = np.where(labels == 0, 0, (labels + 1) % 40)
    classes = list(map(str, range(40)))
    analysis = invent(tmp_path, {(*TABLE, A): predicted}, 41, classes, metric="balanced_accuracy")
    assert recommended(analysis).loss == pytest.approx(39 / 40)


def test_groups_widen_the_interval(tmp_path):
    labels = np.arange(1000) % 3
    groups = np.arange(1000) // 50
    errors = {(*TABLE, A): np.where(groups < 6, (labels + 1) % 3, labels)}
    by_row = recommended(invent(tmp_path, errors))
    by_group = recommended(invent(tmp_path, errors, groups=groups))
    assert by_group.high - by_group.low > 4 * (by_row.high - by_row.low)


@pytest.mark.parametrize("error", [0, 0.02])
def test_an_interval_is_at_least_as_wide_as_wilsons(tmp_path, error):
    analysis = invent(tmp_path, {(*TABLE, A): error}, rows=50)
    wilson = binomtest(round(50 * error), 50).proportion_ci(method="wilson")
    assert recommended(analysis).high >= wilson.high - 0.005
    assert analysis.table("candidates")["high"].item() == pytest.approx(wilson.high)


def test_two_groups_that_disagree_decide_nothing(tmp_path):
    labels = np.arange(1000) % 3
    groups = np.arange(1000) // 500
    is_wrong = np.arange(1000) % 10 < np.where(groups == 0, 2, 5)
    errors = {(*TABLE, A): np.where(is_wrong, (labels + 1) % 3, labels), (*TABLE, B): 0.45}
    analysis = invent(tmp_path, errors, groups=groups)
    chosen = recommended(analysis)
    assert chosen.low < 0.1 and chosen.high > 0.8
    candidates = analysis.table("candidates").set_index("method")
    assert candidates["outcome"][B] == "undecided"


def test_the_model_is_fitted_with_the_recommended_decoder(tmp_path):
    method = MethodId("logistic", "round_robin", decoder="wu_lin_weng")
    write_table(tmp_path / "chosen", Formula([method], Mixture([Scaling()], [1.0])).to_table())
    write_table(tmp_path / "none", Formula([], Mixture([], [])).to_table())
    fit_model(
        members=tmp_path / "chosen",
        known_members=tmp_path / "none",
        known_table=tmp_path / "unused",
        table=invent(tmp_path, {(*TABLE, A): 0.1}, rows=30).inputs[TABLE]["table"],
        model=tmp_path / "model.rrl",
        recipes={MethodId("logistic", "round_robin"): recipe(str(method))},
        decoders={method.decoder: Part(DECODERS[method.decoder])},
        reading={},
        seed=1,
    )
    (tmp_path / "new.csv").write_text("x0\n0\n1\n2\n")
    model = load_model(tmp_path / "model.rrl")
    assert model.method == "logistic.round_robin.none/wu_lin_weng"
    assert model.predict(tmp_path / "new.csv").tolist() == ["a", "b", "c"]
    assert (model.predict_proba(tmp_path / "new.csv") > 1e-9).all()  # which votes would not be


def test_calibration_keeps_each_row_with_its_label_where_folds_interleave(tmp_path):
    errors = {("car", "cv", "c45.native.none"): 0.1}
    (log_loss,) = invent(tmp_path, errors).recommend().table("candidates")["log_loss"]
    assert log_loss == pytest.approx(-0.9 * np.log(0.9) - 0.1 * np.log(0.05), abs=0.005)
