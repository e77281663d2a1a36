"""The saved model is the one that was tested, and says of itself what happened."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import simulated
from helpers import FILES
from rrlearn import compare, load_model
from rrlearn.automl.model import fitting as members
from rrlearn.data.table import Encoding
from rrlearn.methods.encoding import Encoder
from rrlearn.methods.learners.libraries.logistic import Logistic
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import find
from workdir import Workdir, table, text_of

CHEAP = "logistic.native.none"
FORMAT_4 = FILES / "format-4" / "voting"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def texts(n_rows, seed=0, filler=1):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    words = [
        f"{filler * 'about '}topic{3 * rng.integers(30) + label} no{row}"
        for row, label in enumerate(y)
    ]
    return pd.DataFrame({"text": words}), y


def run(folder, rows, target="y", **config):
    rows.to_csv(folder / "t.csv", index=False)
    Workdir(folder).steps(study=None, data="t.csv", target=target, **config)
    return load_model(folder / "reports" / "t" / "model.rrl")


def covered(model, rows, y, coverage):
    sets = model.predict_set(rows, coverage)
    return np.mean([label in own for label, own in zip(y, sets, strict=True)])


def test_a_final_fit_beyond_the_gram_matrix_sees_the_terms_of_its_folds(tmp_path):
    X, y = texts(300)
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    gram_mb = 4 * 250**2 / 2**20  # for a fold's 200 rows, and not for all 300
    Workdir(tmp_path).study(
        "svm.one_vs_all.none",
        tables=[{"file": "t.csv", "target": "y", "split": "random"}],
        learners={"svm": {"params": {"gram_mb": gram_mb, "C": 10}}},
    ).steps()
    model = load_model(tmp_path / "reports" / "study" / "model.rrl")
    for each in (model, model.refit(*texts(600))):
        assert [encoder.is_sparse for encoder in find("encoder", each._fitted.classifier)] == [True]
        assert 1 - each.score(*texts(500, seed=1)) <= model._fitted.card.promises[0].high


def test_a_learner_that_encodes_otherwise_on_all_rows_stops_the_run(monkeypatch):
    def by_size(self, rows):
        return Encoder.scaling(rows, allow_sparse=len(rows) < 150)

    monkeypatch.setattr(Logistic, "encoder", by_size)
    with pytest.raises(InputError, match="a fold had a sparse matrix; it has a dense matrix"):
        compare(*texts(150), methods=CHEAP, split="random")
    assert compare(*texts(149), methods=CHEAP, split="random").model.method_ == CHEAP


def test_a_setting_that_no_fold_had_stops_the_run(monkeypatch):
    monkeypatch.setattr(members, "typical", lambda *_: {"C": 3})
    with pytest.raises(InputError, match=f"{CHEAP} is not the one .* no fold had C = 3"):
        compare(*texts(60), methods=CHEAP, split="random")


def test_a_model_is_not_tuned_if_its_folds_could_not_be():
    rows = table()
    model = compare(rows[["length"]], rows.species, groups=rows.index % 2, methods=CHEAP).model
    assert "C =" not in model.describe()


def test_a_refit_keeps_each_columns_encoding_and_the_features_for_blanks():
    def rows(n_rows, n_shops, filler, blank):
        X, y = texts(n_rows, filler=filler)
        X["shop"] = [f"shop {row % n_shops}" for row in range(n_rows)]
        X["shop"] = X["shop"].str.replace(" ", "")
        for name in ("a", "b"):
            X[name] = np.where((X.index < 9) & (name == blank), np.nan, X.index % 7)
        return X, y

    model = compare(*rows(90, 9, 1, "a"), methods=CHEAP, split="random").model._model
    refitted = model.refit(*rows(900, 300, 30, "b"))
    encodings = [
        {each.name: each.encoding for each in x._fitted.columns} for x in (model, refitted)
    ]
    assert encodings[0] == encodings[1]
    assert encodings[0]["text"] is Encoding.SHORT_TEXT
    (encoder,) = find("encoder", refitted._fitted.classifier)
    assert np.count_nonzero(encoder.source == 1) == 300  # no shop is lost
    with pytest.raises(InputError, match="'shop' has 2,100 categories"):
        model.refit(*rows(4200, 2100, 1, "a"))


@pytest.mark.parametrize("n_rare", [0, 8], ids=["all classes in all folds", "rare classes"])
@pytest.mark.parametrize("method", ["svm.round_robin.none", "ripper.double_round_robin.none"])
def test_the_sets_of_a_vote_hold_the_truth_as_often_as_asked(method, n_rare, tmp_path):
    rng = np.random.default_rng(4)
    centres = 3.5 * rng.normal(size=(12, 4))

    def rows(y):
        frame = pd.DataFrame(centres[y] + rng.normal(size=(len(y), 4)), columns=list("abcd"))
        return frame.assign(y=[f"c{label}" for label in y])

    train = rows(np.append(rng.integers(4, size=400), 4 + np.arange(n_rare)))
    model = run(tmp_path, train, methods=method, model=method, split="random")
    new = rows(rng.integers(4, size=2000))
    for coverage in (0.5, 0.8, 0.9):
        assert covered(model, new, new.y, coverage) >= coverage


def test_the_sets_of_a_released_voting_model_are_mended():
    model = load_model(FORMAT_4 / "model.rrl")
    new = pd.read_csv(FORMAT_4 / "new.csv")
    assert model.predict(new).tolist() == new["prediction"].tolist()
    assert new["was_covered"].mean() < 0.5
    assert covered(model, new, new.y, 0.9) >= 0.9
    assert "fitted on 400 rows" in model.describe()
    assert model.refit(new).score(new, new.y) > 0.9


def test_describe_gives_the_rows_that_each_member_had(tmp_path, monkeypatch):
    monkeypatch.setattr("rrlearn.automl.budget.Budget.final_rows", lambda *_: 200)
    rows = table(rows=300)
    rows.loc[:4, "species"] = list("vwxyz")
    model = run(tmp_path, rows, "species", methods="svm.one_vs_all.none", budget=100)
    (kernel,) = find("rbf_kernel", model._fitted.classifier)
    assert kernel.n_points == 200
    assert "fitted on 200 of the table's 300 rows" in model.describe()
    assert "from a sample of 200 rows" in model.describe()
    assert "from 200" in text_of(tmp_path / "reports" / "t" / "index.html")


def test_describe_names_a_solver_that_gave_up(tmp_path):
    table().to_csv(tmp_path / "t.csv", index=False)
    Workdir(tmp_path).study(
        CHEAP,
        tables=[{"file": "t.csv", "target": "species"}],
        learners={"logistic": {"params": {"max_iter": 1}}},
    ).steps()
    assert "gave up on 1 of" in load_model(tmp_path / "reports/study/model.rrl").describe()


def test_a_renamed_target_gets_a_new_model(tmp_path):
    run(tmp_path, table(), "species", methods=CHEAP)
    renamed = table().rename(columns={"species": "kind"})
    model = run(tmp_path, renamed, "kind", methods=CHEAP)
    assert model.describe().startswith("It predicts 'kind'")
    assert model.evaluate(renamed).rows == len(renamed)


def test_a_refit_searches_its_rows_unless_the_split_was_given():
    rows, new = simulated.groups(np.random.default_rng(1))
    rows, new = (each.assign(who=[f"P{who}" for who in each.who]) for each in (rows, new))
    once = rows.drop_duplicates("who")

    def refitted(**options):
        model = compare(
            once.drop(columns="y"), once.y, methods="extra_trees.native.none", **options
        )
        return model.model.refit(rows)

    with pytest.warns(UserWarning, match="split otherwise.*another 'who'"):
        searched = refitted()
    assert covered(searched, new, new.y, 0.9) > 0.8
    assert refitted(split="random")._fitted.card.dependence.entity is None


def test_a_weighted_error_is_called_so_and_is_held_only_to_a_weighted_promise(tmp_path, command):
    def weighted(rows):
        return rows.assign(w=np.where(rows.species == "a", 20, 1))

    model = run(tmp_path, weighted(table(rows=150)), "species", weight="w", methods=CHEAP)
    new = weighted(table(rows=300, seed=1))
    wrong = model.predict(new) != new.species

    found = model.evaluate(new)
    assert found.error_pct == pytest.approx(100 * np.average(wrong, weights=new.w))
    assert re.match(r"On 300 rows weighted by 'w'.*\n.*error, weighted by 'w', is", str(found))
    assert model.evaluate(new.drop(columns="w"), sample_weight=new.w).loss == found.loss
    assert "rows were weighted by 'w'" in model.describe()

    new.drop(columns="w").to_csv(tmp_path / "new.csv", index=False)
    path = tmp_path / "reports" / "t" / "model.rrl"
    plain = json.loads(command("evaluate", path, tmp_path / "new.csv", "--json"))
    assert (plain["weighted_by"], plain["error_pct"]) == (None, pytest.approx(100 * wrong.mean()))
    assert "weighted by 'w'" in plain["promised"][0]
    assert "%" not in plain["promised"][0]


def test_the_classes_that_are_missed_most_go_by_their_wrong_rows():
    sizes = {"main": 200, "second": 60} | {f"rare{number}": 2 for number in range(8)}
    y = pd.Series(np.repeat(list(sizes), list(sizes.values())))
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(y)) + 1.0 * (y == "second")})
    model = compare(X, y, methods=CHEAP, split="random").model
    worst = model.evaluate(X, y).worst_classes
    assert worst[0]["class"] == "second"
    assert worst[0]["wrong"] < worst[0]["rows"]
    assert [each["wrong"] for each in worst] == sorted((x["wrong"] for x in worst), reverse=True)
