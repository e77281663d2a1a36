"""A row's prediction depends on its values, and not on their format, their type or other rows."""

import csv
import io
import warnings
from datetime import timedelta
from decimal import Decimal

import arff
import numpy as np
import pandas as pd
import pytest

from rrlearn import C45Classifier, load_model
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.data.reader.columns.features import source_names
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.learners.trees.c45 import C45
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.native import NATIVE
from rrlearn.support.errors import InputError
from workdir import rrlearn


def train(path, **options):
    """A tree that has learnt each row of a file, saved and loaded."""
    data = read_dataset(TableOptions(file=str(path), **{"target": "kind"} | options))
    learner = C45(confidence=0.5, min_rows=1)
    classifier = Method(learner, NATIVE).fit(Task.of(learner.prepare(data), data, seed=0))
    reading = Reading(**data.notes["reading"])
    model = FittedModel("tree", {}, data.table.columns, data.classes, reading, classifier)
    save_model(path.with_name("model.rrl"), model)
    return load_model(path.with_name("model.rrl"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="new.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


def random_table(seed):
    """Each column helps to tell the class."""
    rng = np.random.default_rng(seed)
    n = 60
    frame = pd.DataFrame(
        {
            "weight": rng.choice([0.1, 0.3, 1.125, 2.5, 1250.0, np.nan], n),
            "count": rng.integers(2, size=n),
            "member": rng.random(n) < 0.5,
            "code": rng.choice([7, 20, 300], n),
            "town": rng.choice(np.array(["Köln", "New York", None]), n),
            "day": rng.choice(pd.to_datetime(["2024-01-31", "2024-02-01"]), n),
            "wait": rng.choice(pd.to_timedelta(["90s", "26h"]), n),
        }
    )
    kinds = sum(column.factorize()[0] for _, column in frame.items()) % 3
    return frame.assign(kind=np.array(["a", "b", "c"])[kinds])


def as_arff(frame):
    frame = frame.astype({"member": str, "day": str, "wait": str})
    types = [(name, "REAL" if name in ("weight", "count") else "STRING") for name in frame]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return arff.dumps({"relation": "t", "attributes": types, "data": rows}).encode()


def as_excel(frame):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        frame.drop(columns="wait").to_excel(writer, sheet_name="t", index=False)
        for row, value in enumerate(["wait", *frame["wait"]], start=1):
            writer.sheets["t"].cell(row, len(frame.columns), value)
    return file.getvalue()


def with_decimal_commas(frame):
    return frame.assign(weight=frame["weight"].map("{:.4f}".format, na_action="ignore")).assign(
        weight=lambda table: table["weight"].str.replace(".", ",")
    )


FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "quoted": lambda frame: frame.to_csv(index=False, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "tabs": lambda frame: frame.to_csv(sep="\t", index=False, na_rep="NA").encode("utf-16"),
    "semicolons": lambda frame: frame.to_csv(sep=";", decimal=",", index=False).encode(),
    "title": lambda frame: b"Harvest\n\n" + frame.to_csv(index=False).encode(),
    "parquet": lambda frame: frame.to_parquet(),
    "excel": as_excel,
    "arff": as_arff,
}
TYPES = {
    "as it is": lambda frame: frame,
    "single precision": lambda frame: frame.astype({"weight": "float32", "code": "float32"}),
    "flags as numbers": lambda frame: frame.astype({"member": int}),
    "flags as floats": lambda frame: frame.astype({"member": float}),
    "numbers as flags": lambda frame: frame.astype({"count": bool}),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda frame: frame.astype("category").assign(wait=frame["wait"]),
    "objects": lambda frame: frame.astype(object),
    "text": lambda frame: frame.astype(str),
    "capitals": lambda frame: frame.assign(member=frame["member"].astype(str).str.upper()),
    "dates": lambda frame: frame.assign(day=frame["day"].dt.date),
    "decimals": lambda frame: frame.assign(code=frame["code"].map(Decimal)),
    "decimal commas": with_decimal_commas,
}


@pytest.mark.parametrize(("seed", "trained_on"), list(enumerate(FORMATS)))
@pytest.mark.filterwarnings("error::UserWarning", "ignore:Line 3 is read as the header")
def test_every_format_and_type_gives_the_same_predictions(tmp_path, trained_on, seed):
    path = tmp_path / "table"
    frame = random_table(seed)
    path.write_bytes(FORMATS[trained_on](frame))
    model = train(path, categorical="code", keep="day")
    assert source_names(model._fitted.columns) == list(frame.columns[:-1])
    expected = model.predict_proba(path)
    assert (
        model.predict(path) == frame["kind"]
    ).mean() > 0.5  # so the tree asks about several columns
    for name, save in FORMATS.items():
        path.write_bytes(save(frame))
        np.testing.assert_array_equal(model.predict_proba(path), expected, name)
    for name, convert in TYPES.items():
        converted = convert(frame)
        np.testing.assert_array_equal(model.predict_proba(converted), expected, name)
        converted.to_parquet(path)
        np.testing.assert_array_equal(model.predict_proba(path), expected, name)
    for row in range(5):
        np.testing.assert_array_equal(model.predict_proba(frame.iloc[[row]]), expected[[row]])


@pytest.mark.parametrize("way", TYPES)
@pytest.mark.filterwarnings("error::UserWarning")
def test_every_type_gives_an_estimator_the_same_predictions(way):
    frame = random_table(0)
    features = ["weight", "count", "member", "code", "town"]
    X = frame[features].astype({"code": "category"})
    model = C45Classifier(confidence=0.5, min_rows=1).fit(X, frame["kind"])
    converted = TYPES[way](frame)[features]
    np.testing.assert_array_equal(model.predict_proba(converted), model.predict_proba(X))


def test_single_precision_falls_on_the_same_side_of_a_threshold():
    X = np.array([[0.1], [0.1], [0.3], [0.3]])
    model = C45Classifier().fit(X, list("aabb"))
    assert model.predict(X.astype(np.float32)).tolist() == list("aabb")


WEIGHTS = {"1,25": "light", "2,5": "light", "1.100,5": "heavy", "2.500": "heavy"}


@pytest.mark.parametrize("trained_decimal", ",.")
@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.parametrize("cell", ["2.500", "2,500"])
def test_a_number_is_read_alike_alone_and_among_others_or_refused(
    write, trained_decimal, separator, cell
):
    rows = "".join(f"{weight}\t{kind}\n" for weight, kind in WEIGHTS.items()) * 3
    if trained_decimal == ".":
        rows = rows.translate(str.maketrans(",.", ".,"))
    model = train(write(f"weight\tkind\n{rows}", "train.tsv"))

    def first_label(*cells):
        lines = "".join(f'"{each}"{separator}x\n' for each in cells)
        try:
            return model.predict(write(f"weight{separator}note\n{lines}"))[0]
        except InputError as error:
            assert "'decimal'" in str(error)
            return None

    alone = first_label(cell)
    is_decimal_mark = trained_decimal in cell
    if is_decimal_mark or separator == "\t":
        assert alone == ("light" if is_decimal_mark else "heavy")
    if alone:
        assert {first_label(cell, other) for other in ("1,75", "1.75")} == {alone, None}


def test_the_model_keeps_the_decimal_mark_that_it_was_told(write):
    path = write("kg,kind\n" + '"1,101",light\n"2,108",medium\n"3,115",heavy\n' * 10)
    assert train(path, decimal=",").predict(path).tolist() == ["light", "medium", "heavy"] * 10


def test_the_model_keeps_the_other_options(write):
    path = write("č^1^a\nb^-9^b\nč^about 3^a\nb^2^b\n" * 3, encoding="cp1250")
    options = {"separator": "^", "encoding": "cp1250", "header_row": 0, "missing": "-9"}
    model = train(path, target="3", numeric="2", **options)
    with pytest.warns(UserWarning) as told:
        assert model.predict(path).tolist() == list("abab") * 3
    assert "In column '2', 'about 3' counts as missing, in 3 of 12" in str(told[-1].message)
    with pytest.warns(UserWarning, match="matched by position"):
        assert model.predict(write("b^2\n")).tolist() == ["b"]
    with pytest.warns(UserWarning, match="read as the header"):
        assert model.predict(write("1,2\nč,1\n")).tolist() == ["a"]


def test_the_model_keeps_its_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        for name, kinds in {"old": "aabb", "new": "aaabbb"}.items():
            frame = pd.DataFrame({"x": np.arange(len(kinds)) / 2, "kind": list(kinds)})
            frame.to_excel(writer, sheet_name=name, index=False)
    with pytest.warns(UserWarning, match="'new' is read"):
        labels = train(tmp_path / "t.xlsx", sheet=2).predict(tmp_path / "t.xlsx")
    assert labels.tolist() == list("aaabbb")


def test_the_command_reports_what_matches_nothing(write):
    model = train(write("colour,kind\n" + "red,a\nblue,b\n" * 3, "train.csv"))
    path = write("colour\nRED\ngreen\nblue\nblue\n")
    done = rrlearn("predict", path.with_name("model.rrl"), path)
    assert done.stderr.splitlines() == [
        "Warning: In column 'colour', 'RED' is read as training's 'red'.",
        "Warning: Column 'colour' has categories that training did not see, in 1 of 4 rows "
        "(25 %): 'green'.",
    ]
    with warnings.catch_warnings(action="ignore"):
        assert done.stdout.split()[1:] == model.predict(path).tolist()
    assert done.stdout.split()[1] == "a"


def test_empty_rows_and_columns_are_reported(write):
    model = train(write("x,colour,kind\n" + "1.5,red,a\n2.5,blue,b\n" * 3, "train.csv"))
    with pytest.warns(UserWarning) as told:
        assert len(model.predict(write("x,colour\n" + "1.5,\n" * 9 + ",\n"))) == 10
    assert [str(warning.message) for warning in told] == [
        "Rows without any value get a prediction too: 1, the first on line 11.",
        "Columns without any value: 'colour'.",
    ]


def test_a_decimal_comma_leaves_stored_times_alone(tmp_path):
    pd.DataFrame({"t": [1.5, 0.25], "x": ["1,5", "2"], "kind": ["a", "b"]}).to_parquet(
        tmp_path / "t"
    )
    data = read_dataset(TableOptions(file=str(tmp_path / "t"), target="kind", time="t"))
    assert (data.splitter.times.tolist(), data.table.values.tolist()) == ([1, 0], [[1.5], [2]])


def test_a_duration_is_a_number_of_seconds(tmp_path):
    frame = pd.DataFrame({"wait": [timedelta(hours=26), timedelta(seconds=90)], "kind": ["a", "b"]})
    (tmp_path / "t").write_bytes(as_excel(frame.astype({"wait": "timedelta64[s]"})))
    data = read_dataset(TableOptions(file=str(tmp_path / "t"), target="kind"))
    assert data.table.values.tolist() == [[93_600], [90]]


def test_a_mark_among_an_estimators_numbers_is_missing():
    X = pd.DataFrame({"x": [*np.arange(29) / 7, "?"]})
    y = np.repeat(list("abc"), 10)
    model = C45Classifier().fit(X, y)
    assert model.columns_[0].categories is None
    assert model.predict(pd.DataFrame({"x": [0.01, 2.01, 3.99]})).tolist() == list("abc")
    for doubtful in (X.astype(str), X.replace("?", "about 4")):
        with pytest.warns(UserWarning, match="'x' holds numbers as text"):
            C45Classifier().fit(doubtful, y)
