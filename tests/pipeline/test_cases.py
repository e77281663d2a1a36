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
    assert "weighted accuracy" in repr(result)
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
    assert "too few for an interval" in page(result, tmp_path)
    assert result.model.score(rows, rows["y"]) > 0.7


def test_a_class_of_one_group_gives_a_model_that_knows_it(rng):
    rows, _ = simulated.independent(rng)
    result = compared(rows, groups=np.where(rows["y"] == "c", -1, rows.index % 20))
    assert "(“c”)" in repr(result) and "cannot be estimated" in repr(result)
    assert "c" in result.model.predict(rows)
