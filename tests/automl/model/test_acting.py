"""Predictions by costs, and sets of classes."""

import io

import numpy as np
import pandas as pd
import pytest
from crepes import ConformalClassifier

import simulated
from helpers import FILES
from rrlearn import compare, load_model
from rrlearn.automl.model.card import TIE, conformal_scores, threshold

CHEAP = "logistic.native.none"
EARLIER = FILES / "format-2" / "models"
COSTS = pd.DataFrame([[0, 1, 1], [9, 0, 2.5], [1, 1, 0]], list("abc"), list("abc"))

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fitted(rows, **options):
    return compare(rows.drop(columns="y"), rows["y"], methods=CHEAP, **options).model


def covered(sets, truth):
    return np.mean([label in own for own, label in zip(sets, truth, strict=True)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acting")
    rows, new = simulated.independent(np.random.default_rng(0))
    fitted(rows).save(folder / "model.rrl")
    new.to_csv(folder / "new.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return load_model(folder / "model.rrl")


@pytest.fixture(scope="module")
def new(folder):
    return pd.read_csv(folder / "new.csv")


def test_costs_pick_the_class_of_least_expected_cost(model, new):
    expected = pd.DataFrame(model.predict_proba(new), columns=model.classes_) @ COSTS
    by_costs = model.predict(new, costs=COSTS.iloc[::-1, [1, 2, 0]])
    assert by_costs.tolist() == expected.idxmin(axis=1).tolist()
    assert (model.predict(new, costs=COSTS.to_numpy()) == by_costs).all()
    assert (model.predict(new, costs=1 - np.eye(3)) == model.predict(new)).all()
    paid = COSTS.stack()
    with_costs, without = (
        paid[list(zip(new["y"], each, strict=True))].sum()
        for each in (by_costs, model.predict(new))
    )
    assert with_costs < 0.8 * without


@pytest.mark.parametrize(
    "text",
    [
        "true,a,b,c\na,0,1,1\nb,9,0,2.5\nc,1,1,0\n",
        "true,a,b,c\na,0,1,1\n,,,\nb,9,0,2.5\nc,1,1,0\n,,,\n",
        ",c,b,a\nc,0,1,1\nb,2.5,0,9\na,1,1,0",
        "\ufefftrue;A;B;C\r\nA;0;1;1\r\nB;9;0;2,5\r\nC;1;1;0\r\n",
        "true\ta\tb\tc\na\t$0\t$1\t$1\nb \t$9\t$0\t$2.50\nc\t$1\t$1\t$0\n\n",
    ],
)
def test_a_file_of_costs_is_read_as_any_table(text, folder, model, new, command, tmp_path):
    (tmp_path / "costs").write_bytes(text.encode())
    printed = command(
        "predict", folder / "model.rrl", folder / "new.csv", "--costs", tmp_path / "costs"
    )
    assert printed.split()[1:] == model.predict(new, costs=COSTS).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,a,b,c\na,0,1,1\nb,9,0,2\n", "first column lacks the class 'c'"),
        ("t,a,b\na,0,1\nb,9,0\nc,1,1\n", "header lacks the class 'c'"),
        ("t,a,b,d\na,0,1,1\nb,9,0,2\nc,1,1,0\n", "header has 'd'"),
        ("t,a,b,c\na,0,1,1\nb,9,0,2\nb,9,0,2\nc,1,1,0\n", "'b' twice"),
        ("t,a,b,c\na,0,1,1\nb,9,0,\nc,1,1,0\n", "line 3, column 'c'"),
        ("t,a,b,c\n,,,\na,0,1,1\nb,9,0,\nc,1,1,0\n", "line 4, column 'c'"),
    ],
)
def test_bad_costs_are_named(text, message, model, new, tmp_path):
    (tmp_path / "costs.csv").write_text(text)
    with pytest.raises(ValueError, match=f"costs.csv.*{message}"):
        model.predict(new, costs=tmp_path / "costs.csv")


def test_classes_that_are_numbers_keep_their_costs(new):
    rows = new[:300].assign(y=new["y"].map({"a": 10, "b": 2, "c": 1}))
    model = fitted(rows)
    costs = COSTS.set_axis([10, 2, 1]).set_axis([10, 2, 1], axis="columns")
    expected = pd.DataFrame(model.predict_proba(new), columns=model.classes_) @ costs
    assert model.predict(new, costs=costs).tolist() == expected.idxmin(axis=1).tolist()


def test_costs_count_real_rows_under_a_balanced_metric(new):
    rows = new[(new["y"] == "a") | (np.arange(len(new)) % 8 == 0)]
    model = fitted(rows, metric="balanced_accuracy")
    by_costs = model.predict(rows, costs=1 - np.eye(3))
    assert (by_costs != rows["y"]).mean() < 0.7 * (model.predict(rows) != rows["y"]).mean()


@pytest.mark.parametrize("n_rows", [5, 9, 19, 137, 1999, 30000])
@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.95])
def test_the_sets_are_those_of_crepes(n_rows, coverage):
    rng = np.random.default_rng(n_rows)
    held_out, probabilities = rng.dirichlet(np.ones(5) / 2, (2, max(n_rows, 2000)))
    truth = np.array([rng.choice(5, p=own) for own in held_out[:n_rows]])
    theirs = ConformalClassifier().fit(1 - held_out[np.arange(n_rows), truth])
    p_values = theirs.predict_p(1 - probabilities[:500], smoothing=False)
    expected = p_values > 1 - coverage + 1e-12
    least = threshold(conformal_scores(held_out[:n_rows], truth), coverage)
    ours = probabilities[:500] >= least
    is_tied = ours & (probabilities[:500] < least / (1 - TIE))
    assert (ours != expected)[~is_tied].mean() <= (0.001 if n_rows > 2000 else 0)


def test_a_set_holds_the_true_class_as_often_as_asked():
    """On average. With 300 rows, the coverage of one model has a standard error of 0.02 to 0.03."""
    shares = []
    for seed in range(10):
        rows, new = simulated.independent(np.random.default_rng(seed))
        model = fitted(rows, split="random")
        shares.append([covered(model.predict_set(new, each), new["y"]) for each in (0.6, 0.9)])
    surplus = np.mean(shares, axis=0) - [0.6, 0.9]
    assert (surplus > -0.02).all()
    assert (surplus < 0.04).all()  # the model has more rows than its folds had, and does better


def test_the_likeliest_class_of_a_set_comes_first(folder, model, new, command):
    sets = model.predict_set(new, 0.95)
    assert 1 < np.mean(list(map(len, sets))) < 2
    assert [own[0] for own in sets] == model.predict(new).tolist()
    printed = command("predict", folder / "model.rrl", folder / "new.csv", "--set", 0.95)
    assert pd.read_csv(io.StringIO(printed))["set"].tolist() == list(map("|".join, sets))


def test_sets_hold_for_new_patients():
    """Scores from random folds would be far too sure of them."""
    shares = {"auto": [], "random": []}
    for seed in range(3):
        rows, new = simulated.groups(np.random.default_rng(seed))
        X, y = rows.drop(columns="y"), rows["y"]
        for split, own in shares.items():
            model = compare(X, y, methods="extra_trees.native.none", split=split).model
            own.append(covered(model.predict_set(new, 0.9, allow_shift=True), new["y"]))
    assert np.mean(shares["auto"]) == pytest.approx(0.9, abs=0.06)
    assert np.mean(shares["random"]) < 0.7


def test_sets_for_known_entities_are_not_widened_by_unknown_ones():
    rng = np.random.default_rng(0)
    entities = rng.integers(900, size=4500)
    X = pd.DataFrame({"patient": [f"p{each}" for each in entities], "x": rng.normal(size=4500)})
    y = np.where(rng.random(4500) < 0.97, entities % 5, rng.integers(5, size=4500))
    model = compare(X[:1500], y[:1500], methods="logistic.native.none").model
    is_known = X["patient"].isin(X["patient"][:1500]) & (X.index >= 1500)
    sets = model.predict_set(X[is_known], 0.9)
    assert covered(sets, y[is_known]) == pytest.approx(0.9, abs=0.03)  # three standard errors
    assert np.mean(list(map(len, sets))) < 1  # since one class is right far more often than that


@pytest.mark.parametrize("coverage", [0, 1, 90])
def test_a_coverage_is_a_share(model, new, coverage):
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.predict_set(new, coverage)


def test_an_earlier_model_says_why_it_has_no_sets():
    earlier = load_model(EARLIER / "c45.native.none.rrl")
    with pytest.raises(ValueError, match=r"has no sets.*Run its table again"):
        earlier.predict_set(EARLIER / "new.csv", 0.9)
