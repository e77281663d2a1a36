"""`predict`, `score`, `evaluate`, `refit` and `compare` read labels and rows in one way."""

import csv
import io
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance

from rrlearn import compare, load_model
from rrlearn.automl.model.output import OutputOptions, prediction_frames
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.errors import InputError
from workdir import Workdir, table

CHEAP = "logistic.native.none"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def run(folder, content, **config):
    (folder / "t.csv").write_text(content)
    config = {"target": "species", "methods": CHEAP, "split": "random"} | config
    Workdir(folder).steps(study=None, data="t.csv", **config)
    return load_model(folder / "reports" / "t" / "model.rrl")


def compared(rows, y=None):
    y = rows.species if y is None else y
    return compare(rows.drop(columns="species"), y, methods=CHEAP, split="random").model


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return run(tmp_path_factory.mktemp("graded"), table((1, 2, 3)).to_csv(index=False))


@pytest.mark.parametrize("kind", [int, float, str, "category", "Int64", np.float32])
def test_score_is_the_accuracy_of_evaluate_however_the_labels_are_typed(graded, kind):
    rows = table((1, 2, 3), rows=200, seed=1)
    right = np.mean(graded.predict(rows).astype(int) == rows.species)
    y = rows.pop("species").astype(kind)
    assert right > 0.5
    assert graded.score(rows, y) == right == pytest.approx(1 - graded.evaluate(rows, y).loss)
    typed = compared(table((1, 2, 3)))
    assert typed.score(rows, y) == np.mean(typed.predict(rows) == y.astype(int))


def test_score_serves_permutation_importance_and_refuses_other_labels(graded):
    rows = table((1, 2, 3), rows=200, seed=1)
    y = rows.pop("species")
    found = permutation_importance(graded, rows, y, n_repeats=2, random_state=0)
    assert found.importances_mean.max() > 0.05
    is_right = graded.predict(rows).astype(int) == y
    assert graded.score(rows, y, y**2) == pytest.approx(np.average(is_right, weights=y**2))
    with pytest.raises(InputError, match="no label is a class"):
        graded.score(rows, y + 10)


def test_a_refit_gives_respelled_labels_and_categories_the_models_spelling(tmp_path):
    model = run(tmp_path, table().to_csv(index=False))
    later = table(seed=1)
    later = later.assign(species=later.species.str.upper(), colour=later.colour.str.title())
    both = pd.concat([table(), later], ignore_index=True)
    both.to_csv(tmp_path / "both.csv", index=False)
    for arguments in ([tmp_path / "both.csv"], [both], [both.iloc[:, :3], both.species]):
        refitted = model.refit(*arguments)
        assert refitted.classes_.tolist() == list("abc")
        assert refitted._fitted.columns[2].categories == ("blue", "red")
        assert refitted.describe().startswith("It predicts 'species'")


@pytest.mark.parametrize("source", ["frame", "file"])
@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [((10, 2, 1), {"missing": "2"}, [1, 10]), ((10.0, 2.0, 1.0, 4.0), {}, [1, 2, 4, 10])],
)
def test_a_refit_keeps_the_type_of_the_classes_that_it_has(
    labels, options, expected, source, tmp_path
):
    rows = table(labels)
    rows.to_csv(tmp_path / "new.csv", index=False, float_format="%g")
    given = rows if source == "frame" else tmp_path / "new.csv"
    compared(table((10, 2, 1))).refit(given, **options).save(tmp_path / "new.rrl")
    refitted = load_model(tmp_path / "new.rrl")
    assert refitted.classes_.dtype.kind == "i"
    assert refitted.classes_.tolist() == expected
    assert set(refitted.predict(rows.iloc[:, :3].to_numpy())) == set(expected)


def test_a_refit_reads_a_file_as_its_training_file_was_read(tmp_path):
    """It has no header, and only the option tells what the comma in 1,234 is."""
    rows = table(rows=120).dropna().assign(length=lambda rows: rows.length + 20)
    content = rows.to_csv(sep="\t", decimal=",", float_format="%.3f", header=False, index=False)
    model = run(tmp_path, content, target="4", header_row=0, decimal=",")
    refitted = model.refit(tmp_path / "t.csv")
    assert refitted._fitted.card.histograms == model._fitted.card.histograms
    assert (refitted.predict(tmp_path / "t.csv") == model.predict(tmp_path / "t.csv")).all()


def test_a_refit_follows_a_percent_sign_that_has_gone(tmp_path):
    rows = table(rows=120).assign(length=lambda rows: (5 * rows.length + 50).round())
    model = run(tmp_path, rows.assign(length=rows.length.map("{:g}%".format)).to_csv(index=False))
    refitted = model.refit(rows)
    assert refitted._fitted.card.histograms == model._fitted.card.histograms
    assert (refitted.predict(rows) == model.predict(rows)).all()


def test_a_target_that_is_declared_categorical_holds_classes(tmp_path):
    grades = tuple(np.arange(12) / 2 + 0.25)
    rows = table(grades, rows=120)
    with pytest.raises(InputError, match=r"looks continuous.*give it a categorical type\.$"):
        compared(rows)
    model = compared(rows, rows.species.astype("category"))
    assert model.classes_.tolist() == model.refit(rows).classes_.tolist() == list(grades)

    rows.astype({"species": "category"}).to_parquet(tmp_path / "t.parquet")
    rows.to_csv(tmp_path / "t.csv", index=False)
    for file, named in (("t.parquet", ()), ("t.csv", "species")):
        options = TableOptions(file=str(tmp_path / file), target="species", categorical=named)
        assert len(read_dataset(options).classes) == 12


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("length\n0.5\n\n-3\n\n2\n", 5),
        ("length\r\n\r\n0.5\r\n\r\n\r\n2\r\n", 5),
        ('length\n0.5\n""\n2\n\n\n', 3),
        ("length\r\r\n0.5\r\r\n2\r\r\n", 2),
        ("length,note\n0.5,a\n\n,\n2,b\n", 3),
    ],
)
def test_each_row_of_a_file_gets_a_prediction(content, n_rows, tmp_path, command):
    compared(table()[["length", "species"]]).save(tmp_path / "model.rrl")
    (tmp_path / "new.csv").write_bytes(content.encode())
    printed = command("predict", tmp_path / "model.rrl", tmp_path / "new.csv", "--with", "length")
    output = pd.read_csv(io.StringIO(printed))
    assert len(output) == n_rows
    assert output["length"].iloc[-1] == 2


def test_a_first_row_that_has_one_word_twice_is_predicted(tmp_path):
    rows = table().assign(shade=lambda rows: rows.colour)[["colour", "shade", "species"]]
    rows.loc[0, ["colour", "shade"]] = "green"
    rows.iloc[:20, :2].to_csv(tmp_path / "new.csv", index=False)
    assert len(compared(rows).predict(tmp_path / "new.csv")) == 20


@pytest.mark.parametrize(("n_outside", "is_named"), [(25, False), (26, True)])
def test_a_column_with_many_values_beyond_trainings_range_is_named(graded, n_outside, is_named):
    rows = table((1, 2, 3)).sample(100, replace=True, random_state=0, ignore_index=True)
    rows.loc[: n_outside - 1, "length"] = table((1, 2, 3)).length.max() + 0.1
    with warnings.catch_warnings(record=True, action="always") as said:
        graded.predict(rows)
    assert any("Column 'length' runs from" in str(each.message) for each in said) == is_named


def test_a_set_of_labels_with_bars_can_be_read_back(tmp_path):
    rows = table(("a", "b", "a|b", '"c"'))
    model = run(tmp_path, rows.to_csv(index=False))
    wanted = OutputOptions(set=0.95, raw=True)
    (frame,) = prediction_frames(model._fitted, tmp_path / "t.csv", {}, wanted)
    written = list(csv.reader(frame["set"], delimiter="|"))
    assert written == [list(labels) for labels in model.predict_set(rows, 0.95)]


def test_a_period_in_parquet_is_the_same_as_in_a_frame(tmp_path):
    rows = table().assign(month=pd.period_range("2020-01", periods=90, freq="M"))
    rows.to_parquet(tmp_path / "t.parquet")
    model = compared(rows)
    assert (model.predict_proba(tmp_path / "t.parquet") == model.predict_proba(rows)).all()
    assert list(model.feature_names_in_) == ["length", "width", "colour", "month"]
