"""A saved model is evaluated, refitted and described."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import log_loss

import simulated
from helpers import FILES
from rrlearn import compare, load_model
from workdir import Workdir, table

METHODS = "logistic.native.none,extra_trees.native.none,svm.round_robin.none"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def model_of(rows, folder, target="species", **config):
    rows.to_csv(folder / "t.csv", index=False)
    Workdir(folder).steps(study=None, data="t.csv", target=target, **config)
    return folder / "reports" / "t" / "model.rrl"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return model_of(table(rows=300), tmp_path_factory.mktemp("checking"), methods=METHODS)


@pytest.fixture(scope="module")
def model(path):
    return load_model(path)


def test_evaluate_gives_the_figures_of_other_libraries(path, model, command, tmp_path):
    new = table(rows=400, seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    before = path.read_bytes()
    found = json.loads(command("evaluate", path, tmp_path / "new.csv", "--json"))
    wrong = int((model.predict(new) != new["species"]).sum())
    interval = binomtest(wrong, 400).proportion_ci(method="wilson")
    assert (found["rows"], found["drifted"], found["new_classes"]) == (400, [], [])
    assert found["error_pct"] == pytest.approx(wrong / 4)
    assert [found["low"], found["high"]] == pytest.approx(100 * np.array(interval), abs=0.01)
    assert found["log_loss"] == pytest.approx(log_loss(new["species"], model.predict_proba(new)))
    assert sum(each["wrong"] for each in found["worst_classes"]) == wrong
    promised = pd.read_csv(path.parent / "tables" / "expected.csv")["estimate"][0]
    assert f"promised error is {promised:.1f} %" in command("evaluate", path, tmp_path / "new.csv")
    assert path.read_bytes() == before


def test_a_new_class_is_named_and_counts_as_wrong(model):
    new = table(rows=100, seed=1)
    renamed = new["species"].replace("c", "d")
    found = model.evaluate(new.drop(columns="species"), renamed)
    assert found.new_classes == ["d"]
    assert found.error_pct == pytest.approx(100 * (model.predict(new) != renamed).mean())
    assert "'d'" in str(found)


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("length", lambda old: old + 1.5),
        ("length", lambda old: old * 1000),
        ("width", lambda old: old.mask(old.index % 3 == 0)),
        ("colour", lambda old: old.mask(old.index % 2 == 0, "green")),
        ("colour", lambda old: old.mask(old.index % 4 > 0, "red")),
    ],
)
def test_the_column_that_drifts_is_found(model, column, change):
    new = table(rows=300, seed=2)
    assert model.evaluate(new.assign(**{column: change(new[column])})).drifted == [column]


def test_ordinary_samples_show_no_drift(model):
    sizes = [5, 30, 200, 5000] * 5
    assert not any(model.evaluate(table(rows=n, seed=10 + i)).drifted for i, n in enumerate(sizes))


def test_the_interval_counts_patients():
    rows, new = simulated.groups(np.random.default_rng(0))
    model = compare(rows.drop(columns="y"), rows["y"], methods="extra_trees.native.none").model
    found = model.evaluate(new, new["y"])
    of_rows = binomtest(round(found.error_pct * len(new) / 100), len(new)).proportion_ci()
    assert found.high - found.low > 150 * (of_rows.high - of_rows.low)


def test_a_refit_keeps_the_recipe_and_drops_the_promise(path, model, command, tmp_path):
    rows = table(("c", "a", "b", "d"), rows=400, seed=3)
    rows.to_csv(tmp_path / "more.csv", index=False)
    command("refit", path, tmp_path / "more.csv", "--out", tmp_path / "new.rrl")
    refitted = load_model(tmp_path / "new.rrl")
    assert (refitted.method, refitted.parameters) == (model.method, model.parameters)
    recipes = [re.findall(r"\d+ % [a-zA-Z].*\(.*", each.describe()) for each in (model, refitted)]
    assert recipes[1]
    assert recipes[0][: len(recipes[1])] == recipes[1]
    assert refitted.classes_.tolist() == list("abcd")
    new = table(("c", "a", "b", "d"), rows=2000, seed=4)
    found = refitted.evaluate(new)
    confidence = refitted.predict_proba(new).max(axis=1).mean()
    assert found.error_pct < 30
    assert 100 * (1 - confidence) == pytest.approx(found.error_pct, abs=5)
    assert "Nothing is promised" in str(found)
    assert "promised error" not in refitted.describe()


def test_a_refit_on_the_same_rows_predicts_alike(model):
    new = table(rows=1000, seed=5)
    again = model.refit(table(rows=300))
    assert (again.predict(new) == model.predict(new)).mean() > 0.98


def test_a_refit_keeps_the_split_and_the_types_of_labels():
    rows, new = simulated.groups(np.random.default_rng(1))
    y, new_y = (each.pop("y").map({"a": 10, "b": 2, "c": 1}) for each in (rows, new))
    refitted = compare(rows, y, methods="extra_trees.native.none").model.refit(rows, y)
    assert refitted.classes_.tolist() == [1, 2, 10]
    confidence = refitted.predict_proba(new).max(axis=1).mean()
    assert confidence == pytest.approx(refitted.score(new, new_y), abs=0.15)


def test_a_plugin_is_refitted_from_its_stored_source(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n\nclass Mine(GaussianNB):\n    pass\n"
    )
    table().to_csv(tmp_path / "t.csv", index=False)
    workdir = Workdir(tmp_path).study(
        "mine.round_robin.none",
        tables=[{"file": "t.csv", "target": "species"}],
        learners={"mine": {"base": "mine.py:Mine"}},
    )
    workdir.steps()
    (tmp_path / "mine.py").unlink()
    model = load_model(tmp_path / "reports" / "study" / "model.rrl", trust=True)
    model.refit(table()).save(tmp_path / "new.rrl")
    with pytest.raises(ValueError, match="trust=True"):
        load_model(tmp_path / "new.rrl")
    refitted = load_model(tmp_path / "new.rrl", trust=True)
    assert refitted.evaluate(table(seed=2)).error_pct == model.evaluate(table(seed=2)).error_pct


@pytest.mark.parametrize(
    "name",
    [
        "format-1/models/ripper.double_round_robin.none+hamming.rrl",
        "format-2/models/c45.round_robin.boosting.rrl",
        "format-3-blend/models/text_and_dates.rrl",
        "format-4/models/known_and_new.rrl",
    ],
)
def test_an_earlier_model_is_described_and_evaluated_and_says_why_it_cannot_be_refitted(name):
    earlier = load_model(FILES / name)
    rows = (FILES / name).with_name("train.csv")
    assert "earlier rrlearn" in earlier.describe()
    assert earlier.evaluate(rows).error_pct < 50
    with pytest.raises(ValueError, match=r"cannot be refitted.*Run its table again"):
        earlier.refit(rows)


@pytest.mark.parametrize("method", ["ripper.one_vs_all.none", "c45.round_robin.boosting"])
def test_rules_have_dates_and_the_tables_units(method, command, tmp_path):
    rng = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + rng.integers(900, size=600)
    share = rng.integers(100, size=600)
    y = np.where(days >= np.datetime64("2021-08-17"), "late", np.where(share > 60, "high", "low"))
    rows = pd.DataFrame({"day": days, "share": [f"{each}%" for each in share], "y": y})
    printed = command("describe", model_of(rows, tmp_path, "y", methods=method, split="random"))
    assert printed.startswith("It predicts 'y', which is one of 3 classes, from 2 columns.")
    assert re.search(r"day [<>]=? 2021-08-1\d", printed)
    assert re.search(r"share [<>]=? 6[01](\.5)? %", printed)
