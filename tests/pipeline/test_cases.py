"""What a comparison promises for each case of new rows, and the model that goes with it."""

import numpy as np
import pandas as pd
import pytest

import simulated
from rrlearn import compare, load_model
from workdir import blank_figures, rrlearn

pytestmark = pytest.mark.slow

METHODS = ["logistic.native.none", "extra_trees.native.none"]
CHEAP = METHODS[0]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def compared(rows, methods=CHEAP, **options):
    return compare(rows.drop(columns="y"), rows["y"], methods=methods, **options)


def page(result, folder):
    with blank_figures():
        return result.report(folder / "page.html").read_text()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_kind_of_row_gets_the_model_that_its_own_split_would_give(rng):
    rows, new = simulated.groups(rng)
    rows, new = (each.assign(who="P" + each["who"].astype(str)) for each in (rows, new))
    both = compared(rows, METHODS)
    at_random = compared(rows, METHODS, split="random")
    by_group = compared(rows.drop(columns="who"), METHODS, groups=rows["who"])
    mixed = pd.concat([rows, new]).sample(frac=1, random_state=0)
    is_new = ~mixed["who"].isin(rows["who"]).to_numpy()
    own = np.where(
        is_new[:, None], by_group.model.predict_proba(mixed), at_random.model.predict_proba(mixed)
    )
    assert both.model.predict_proba(mixed) == pytest.approx(own)
    assert (both.model.predict(mixed) == simulated.CLASSES[own.argmax(axis=1)]).all()
    separately = pd.concat([by_group.expected, at_random.expected])
    assert both.expected["rows"].tolist() == ["new_groups", "similar"]
    assert both.expected["estimate"].tolist() == separately["estimate"].tolist()


def test_a_run_writes_both_figures_and_says_which_is_which(rng, tmp_path):
    rows, new = simulated.groups(rng)
    rows = rows.assign(who=[f"{who}_{row}" for row, who in enumerate(rows["who"])])
    rows.to_csv(tmp_path / "t.csv", index=False)
    done = rrlearn("run", "t.csv", "--target", "y", "--methods", METHODS[1], cwd=tmp_path)
    expected = pd.read_csv(tmp_path / "reports/t/tables/expected.csv")
    assert list(expected)[:5] == ["rows", "metric", "estimate", "low", "high"]
    cautious, similar = expected.itertuples()
    assert (cautious.rows, similar.rows, similar.metric) == ("new_groups", "similar", "error")
    assert similar.high < cautious.estimate
    real = 100 * (load_model(tmp_path / "reports/t/model.rrl").predict(new) != new["y"]).mean()
    assert cautious.low < real < cautious.high
    printed = done.stdout + done.stderr
    places = [printed.index(part) for part in ("stem of 'who'", f"{cautious.estimate:.1f} %")]
    places += [printed.index(part) for part in (f"{similar.estimate:.1f} %", "--split random")]
    assert places == sorted(places)


def test_time_may_be_dates_and_weights_are_named_wherever_they_count(rng, tmp_path):
    rows, _ = simulated.drift(rng)
    weights = np.where(rows["y"] == "a", 5, 1)
    result = compared(rows.drop(columns="date"), time=rows["date"], sample_weight=weights)
    assert result.expected["rows"].tolist() == ["later"]
    assert "error, weighted by “weight”," in repr(result)
    text = page(result, tmp_path)
    assert "face value" not in text
    assert "rows count by “weight”" in text


def test_a_balanced_metric_says_what_its_probabilities_mean(rng, tmp_path):
    rows = simulated.independent(rng)[1]
    rows = rows[(rows["y"] == "a") | (rng.random(len(rows)) < 0.3)]
    text = page(compared(rows, metric="balanced_accuracy"), tmp_path)
    assert "hold only where all classes are made equally common" in text


def test_columns_that_restate_the_target_stand_beside_the_figure(rng):
    rows, _ = simulated.independent(rng)
    assert "together tell the class: 'a', 'b', 'c'" in repr(
        compared(rows.join(pd.get_dummies(rows["y"])))
    )


@pytest.mark.parametrize("metric", ["error", "log_loss"])
def test_one_tested_period_gives_a_model_and_no_interval(rng, tmp_path, metric):
    rows, _ = simulated.independent(rng)
    result = compared(rows, METHODS, time=rows.index // 200, metric=metric)
    assert result.expected[["low", "high"]].isna().all(axis=None)
    assert "too few for an interval" in repr(result)
    assert "One test cannot say how far this may be off." in page(result, tmp_path)
    assert result.model.score(rows, rows["y"]) > 0.7


def test_a_class_of_one_group_gives_a_model_that_knows_it(rng):
    rows, _ = simulated.independent(rng)
    result = compared(rows, groups=np.where(rows["y"] == "c", -1, rows.index % 20))
    assert "had never seen the class (“c”)" in repr(result)
    assert "c" in result.model.predict(rows)


def with_stems(rows):
    return rows.assign(who=[f"{who}_{row}" for row, who in enumerate(rows["who"])])


@pytest.mark.parametrize("kind", ["stem", "large", "copies", "near_copies"])
def test_rows_like_the_tables_own_get_the_model_of_random_folds(kind, rng, tmp_path):
    rows, new = getattr(simulated, kind, simulated.groups)(rng)
    if kind == "stem":
        rows, new = with_stems(rows), with_stems(new)
    elif kind == "large":
        rows, new = (part.assign(who=part["who"] + 2**62) for part in (rows, new))
    compared(rows, METHODS).model.save(tmp_path / "m.rrl")
    model = load_model(tmp_path / "m.rrl")
    at_random = compared(rows, METHODS, split="random").model

    def share_alike(asked):
        both = (one.predict_proba(asked, allow_shift=True) for one in (model, at_random))
        return np.isclose(*both).all(axis=1).mean()

    assert share_alike(rows) > 0.98
    assert share_alike(new) < 0.05
    if kind == "stem":
        assert share_alike(rows.drop(columns="who")) < 0.05


def test_a_new_patient_with_an_old_code_is_not_taken_for_known(rng):
    rows, new = simulated.groups(rng)
    model = compared(rows, METHODS).model
    reused = new.assign(who=100 + new["who"] % 40)
    as_new = model.predict_proba(new, allow_shift=True)
    assert np.isclose(model.predict_proba(reused), as_new).all(axis=1).mean() > 0.5


def test_new_patients_drift_only_if_their_population_does(rng):
    model = compared(simulated.groups(rng)[0]).model
    samples = [simulated.groups(np.random.default_rng(seed))[0] for seed in range(1, 11)]
    samples = [rows.assign(who=rows["who"] + 40) for rows in samples]
    assert sum(bool(model.evaluate(rows).drifted) for rows in samples) <= 1
    assert model.evaluate(samples[0].assign(x4=samples[0]["x4"] + 2)).drifted == ["x4"]


@pytest.mark.parametrize(("limit", "is_promised"), [(0.01, False), (0.99, True)])
def test_a_wide_interval_is_no_promise_and_each_period_is_shown(
    limit, is_promised, rng, tmp_path, monkeypatch
):
    monkeypatch.setattr("rrlearn.automl.model.card.MAX_WIDTH", limit)
    rows, _ = simulated.drift(rng)
    result = compared(rows.drop(columns="date"), time=rows["date"])
    text = page(result, tmp_path)
    assert ("the model is right about" in text) == is_promised
    assert ("in the 5 tested periods" in text) != is_promised
    assert ("nothing is promised" in result.model.describe()) != is_promised
    assert "Each period, as a model of the rows before it" in text


def test_later_rows_of_known_entities_are_tested_by_the_part_that_gets_them(rng):
    rows, _ = simulated.groups(rng)
    rows = rows.assign(date=np.datetime64("2020-01-01") + rng.integers(400, size=len(rows)))
    errors = compared(rows, METHODS).expected.set_index("rows")["estimate"]
    assert list(errors.index) == ["new_groups", "later", "similar"]
    assert abs(errors["later"] - errors["similar"]) < (errors["new_groups"] - errors["similar"]) / 2
