"""Text, dates, many categories and weights, from a user's file to a saved model's output."""

from decimal import Decimal
from io import StringIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from rrlearn import compare, load_model
from rrlearn.study.results.frames import load_frame
from rrlearn.study.results.record import from_stored
from rrlearn.study.results.scores import score_methods
from rrlearn.support import storage
from workdir import Workdir, rrlearn, table

TOPICS = {"a": ["apple", "pear"], "b": ["oak", "elm"], "c": ["cod", "eel"]}
LEARNERS = ["logistic.native", "xgboost.native", "extra_trees.native", "svm.round_robin"]
LEARNERS += ["ripper.double_round_robin"]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of leaks, which are meant


def sentences(labels, rng):
    fillers = [f"word{number}" for number in range(60)]
    return [" ".join([*rng.choice(fillers, 3), rng.choice(TOPICS[label])]) for label in labels]


def run(folder, frame, **config):
    frame.to_csv(folder / "t.csv", index=False)
    return Workdir(folder).steps(
        study=None, data="t.csv", target="species", until="recommend", **config
    )


def found(folder, plan, name):
    (advice,) = plan.report.inputs["advice"]
    return load_frame(folder / advice / f"{name}.parquet")


def model_of(folder, plan):
    return folder / plan.report.inputs["advice"][0] / "model.rrl"


@pytest.mark.parametrize("method", LEARNERS)
def test_each_kind_of_learner_learns_from_text_and_saves_no_text(method, tmp_path):
    rng = np.random.default_rng(0)
    labels = np.resize(list(TOPICS), 150)
    frame = pd.DataFrame({"note": sentences(labels, rng), "species": labels})
    plan = run(tmp_path, frame, methods=f"{method}.none", folds=2)
    new = pd.DataFrame({"note": sentences(labels, rng)})
    model = load_model(model_of(tmp_path, plan))
    assert (model.predict(new) == labels).mean() > 0.9
    assert model.predict_proba(new[7:8]) == pytest.approx(model.predict_proba(new)[7:8])
    with ZipFile(model_of(tmp_path, plan)) as archive:
        assert not any(
            frame["note"][0].encode() in archive.read(name) for name in archive.namelist()
        )


def test_a_column_with_many_categories_keeps_its_signal():
    rng = np.random.default_rng(0)
    shops = rng.permutation(np.arange(4000) % 800)
    X = pd.DataFrame({"shop": [f"s{shop}" for shop in shops]})
    result = compare(X, shops % 3, methods="logistic.native.none")
    assert result.table["score"].item() < 3  # the 256 commonest would leave 45 % wrong


def test_a_weekday_is_learnt_from_dates():
    days = pd.Series(pd.date_range("2020-01-01", periods=400))
    is_weekend = days.dt.day_of_week >= 5
    X = days.to_frame("day")
    model = compare(X[:300], is_weekend[:300], methods="logistic.native.none").model
    assert model.score(X[300:], is_weekend[300:]) == 1


def test_weights_count_in_training_and_in_the_scores(tmp_path):
    frame = table(("a", "a", "a", "b"), rows=200)
    frame["w"] = np.where(frame["species"] == "b", 900, 100)
    plan = run(tmp_path, frame, weight="w", methods="majority.*")
    assert set(load_model(model_of(tmp_path, plan)).predict(frame.drop(columns="w"))) == {"b"}
    (scores,) = plan.report.inputs["scores"]
    (result,) = score_methods(from_stored(*storage.read(tmp_path / scores)), "error").itertuples()
    assert (result.errors, result.error_pct) == (150, pytest.approx(25))
    # Kish's 86 rows give this width, where 200 would give 12 points.
    assert result.error_high_pct - result.error_low_pct == pytest.approx(18, abs=0.5)


def test_a_test_file_has_no_part_in_the_choice_or_the_calibration(tmp_path):
    members = []
    losses = []
    for shift in (0, 1):
        test = table(seed=1)
        test.assign(species=np.roll(test["species"], shift)).to_csv(tmp_path / "u.csv", index=False)
        plan = run(tmp_path, table(), test="u.csv", methods="majority.*,logistic.*")
        members.append(found(tmp_path, plan, "members"))
        losses.append(found(tmp_path, plan, "recommendation")["loss"].item())
    pd.testing.assert_frame_equal(*members)
    assert losses[0] < 0.4 < 0.7 < losses[1]


def test_predict_copies_columns_and_ranks_classes(tmp_path):
    plan = run(tmp_path, table(), methods="logistic.native.none")
    ids = [f"{number:03}" for number in range(90)]
    table(seed=1).assign(id=ids, confidence=1).to_csv(tmp_path / "new.csv", index=False)
    command = ["predict", model_of(tmp_path, plan), "new.csv", "--confidence"]
    written = rrlearn(*command, "--with", "ID", "--top", 5, "--proba", cwd=tmp_path).stdout
    output = pd.read_csv(StringIO(written), dtype={"ID": str})
    assert list(output)[:5] == ["ID", "prediction", "confidence", "top1", "top1_p"]
    assert output["ID"].tolist() == ids
    assert (output["top1"] == output["prediction"]).all()
    ranked = -np.sort(-output[["p_a", "p_b", "p_c"]].to_numpy())
    assert (output[["top1_p", "top2_p", "top3_p"]].to_numpy() == ranked).all()
    assert (output["confidence"] == ranked[:, 0]).all()
    refused = rrlearn(*command, "--with", "confidence", cwd=tmp_path, ok=False)
    assert "a column 'confidence' of its own" in refused.stderr


def test_every_learner_sees_a_blank():
    rng = np.random.default_rng(0)
    fever, is_measured = rng.random((2, 200)) < 0.5
    X = pd.DataFrame(
        {
            "fever": np.where(fever, "Fever", None),
            "pulse": np.where(is_measured, rng.normal(70, 9, 200), np.nan),
        }
    )
    methods = [f"{learner}.none" for learner in LEARNERS]
    result = compare(X, fever * (1 + is_measured), methods=methods)
    assert len(result.table) > len(LEARNERS)
    assert result.table["score"].max() < 1


@pytest.mark.parametrize("names", [100 + np.arange(6), ["NA", "None", *"abcd"], list("012345")])
def test_compare_takes_a_category_as_one_however_it_is_spelled(names):
    codes = np.arange(120) % 6
    X = pd.DataFrame({"shop": pd.Categorical(np.array(names)[codes])})
    assert compare(X, codes % 3, methods="logistic.native.none").table["score"].item() == 0


def test_compare_takes_numbers_in_a_column_of_objects_as_numbers():
    numbers = np.arange(120) % 6
    X = pd.DataFrame({"x": [None, *map(Decimal, numbers[1:].tolist())]}, dtype=object)
    model = compare(X, numbers > 2, methods="logistic.native.none").model
    assert model.predict(pd.DataFrame({"x": [0.5, 4.5]})).tolist() == [False, True]
