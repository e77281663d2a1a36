"""Labels, column types, splits and new rows of a user's table."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pydantic
import pytest

from rrlearn.data.dataset import Dataset
from rrlearn.data.reader.new_rows import read_features
from rrlearn.data.reader.notes import describe
from rrlearn.data.reader.options import FileOptions, Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.data.table import UNSEEN, Column
from rrlearn.support.errors import InputError

NOISE = np.random.default_rng(0).normal(size=150)


@pytest.fixture
def read(tmp_path):
    """Read these columns, with a column of noise and two classes unless they are given."""

    def write(name, columns):
        count = len(next(iter(columns.values())))
        usual = {"noise": NOISE[:count], "y": np.resize(["a", "b"], count)}
        pd.DataFrame(usual | columns).to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    def read(columns, test=None, **options):
        files = {"file": write("train.csv", columns), "test": test and write("test.csv", test)}
        return read_dataset(TableOptions(target="y", **files, **options))

    return read


def warns(data, *parts):
    return any(all(part in warning for part in parts) for warning in data.notes["warnings"])


def test_options_take_what_a_command_line_gives():
    options = TableOptions(file="f", target=3, drop="a, b", keep=7, missing=[-999, "NA"])
    assert (options.target, options.drop, options.keep) == ("3", ("a", "b"), ("7",))
    assert options.missing == ("-999", "NA")
    assert all(field.description for field in TableOptions.model_fields.values())
    with pytest.raises(pydantic.ValidationError):
        TableOptions(file="f", target="y", dorp="a")


def test_options_load_without_numpy():
    code = "import sys, rrlearn.data.reader.options; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_labels_spelled_like_missing_values_are_classes(read, tmp_path):
    columns = {"y": ["NA", "None", "null", "EU"] * 10 + ["", ""]}
    read(columns).save(tmp_path / "stored")
    data = Dataset.load(tmp_path / "stored")
    assert data.notes["classes"] == {"EU": 10, "NA": 10, "None": 10, "null": 10}
    assert data.notes["rows"] == 40
    assert warns(data, "2 rows are unlabelled", "line 42")
    assert read(columns, missing="null").classes == ("EU", "NA", "None")


@pytest.mark.parametrize(
    "labels", [["1", "01", "2.1", "2.10"], ["<script>", "=1+1", "a&b_%", "../x", "a,b", "Größe"]]
)
def test_labels_stay_as_spelled(read, labels):
    assert read({"y": labels * 10}).classes == tuple(sorted(labels))


def test_rare_and_similar_labels_stay_with_a_warning(read):
    columns = {"y": ["red fox"] * 20 + ["Red  Fox"] + ["owl"] * 20}
    data = read(columns)
    assert len(data.labels) == 41
    assert warns(data, "Rare", "'Red  Fox'")
    assert warns(data, "case, spacing", "'Red  Fox', 'red fox'")
    assert read(columns, min_class_size=2).notes["classes"] == {"owl": 20, "red fox": 20}


@pytest.mark.parametrize("target", [NOISE, np.round(NOISE, 1), np.round(NOISE * 100).astype(int)])
def test_a_continuous_target_is_refused_unless_declared_discrete(read, target):
    with pytest.raises(InputError, match=r"continuous.*'discrete_target'"):
        read({"y": target})
    assert len(read({"y": target}, discrete_target=True).labels) == 150


def test_many_small_numbered_classes_are_not_continuous(read):
    assert len(read({"y": np.arange(120) % 40}).classes) == 40


def test_a_leaking_id_is_left_out(read):
    columns = {"id": range(150), "more": NOISE[::-1], "y": np.repeat(["a", "b", "c"], 50)}
    data = read(columns)
    assert list(data.notes["columns"]) == ["noise", "more"]
    assert warns(data, "'id' is left out")
    assert read(columns, keep="id").notes["columns"]["id"] == "numeric"


def unsettled(columns):
    return tuple(replace(column, encoding=None) for column in columns)


def test_guessed_columns(read):
    shuffled = np.random.default_rng(1).permutation(150)
    data = read(
        {
            "row": shuffled + 1000,
            "customerId": shuffled * 37,
            "code": [f"P{n}" for n in shuffled],
            "day": pd.date_range("2024-01-01", periods=150).strftime("%d/%m/%Y"),
            "remark": [f"seen near gate {n}" for n in shuffled],
            "blank": [""] * 150,
            "paid": shuffled**2,
            "sorted": np.sort(NOISE),
            "doors": ["2", "4", "5more"] * 50,
            "strand": ["+", "-"] * 75,
        }
    )
    reasons = {"row": "id", "customerId": "id", "code": "id"}
    assert list(data.notes["left_out"]) == [*reasons, "blank"]
    assert all(reason in data.notes["left_out"][name] for name, reason in reasons.items())
    assert (data.notes["columns"]["day"], data.notes["columns"]["remark"]) == ("date", "text")
    assert unsettled(data.table.columns[-4:]) == (
        Column("paid"),
        Column("sorted"),
        Column("doors", ("2", "4", "5more")),
        Column("strand", ("+", "-")),
    )
    np.testing.assert_array_equal(data.table.values[:, 0], NOISE)


def test_options_override_the_columns(read):
    columns = {"zip": [10, 9, -999, 9], "region": ["NA", "EU"] * 2}
    data = read(columns, categorical="zip", drop="noise", missing=-999)
    assert unsettled(data.table.columns) == (
        Column("zip", ("10", "9")),
        Column("region", ("EU", "NA")),
    )
    assert data.notes["missing"] == {"zip": 1, "region": 0}


def test_a_missing_number_matches_with_or_without_a_point(read):
    assert read({"noise": [0.5, -999]}, missing=-999).notes["missing"] == {"noise": 1}


def test_doubtful_numbers_stay_with_a_warning(read):
    data = read({"ticket": np.arange(20) * 7, "seen": 45_300 + np.arange(20) % 7})
    assert list(data.notes["columns"]) == ["noise", "ticket", "seen"]
    assert warns(data, "'ticket' rises")
    assert warns(data, "'seen'", "dates")


def test_a_word_among_numbers_is_refused_or_declared_missing(read):
    columns = {"x": [*NOISE[:30], "about 3", "inf", "1e999"]}
    with pytest.raises(InputError, match="line 32, column 'x': 'about 3' is not a number"):
        read(columns)
    data = read(columns, numeric="x")
    assert data.notes["missing"]["x"] == 3
    assert warns(data, "'about 3', 'inf'")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"y": ["a", "a"]}, {}, "only one class"),
        ({"y": ["", ""]}, {}, "no class"),
        ({"y": ["a", "b"]}, {"min_class_size": 2}, "'min_class_size'"),
        ({"noise": range(20)}, {}, "no column is left.*'keep'"),
        ({"x": [1, 2]}, {"drop": "nose"}, "Did you mean 'noise'"),
        ({"x": [1, 2]}, {"drop": "x", "keep": "x"}, "both name"),
        ({"x": [1, 2]}, {"group": "y"}, "both name"),
        ({"x": ["p", ""]}, {"group": "x"}, "line 3.*needs a group"),
        ({"x": ["2024-01-01", "soon"]}, {"time": "x"}, "line 3.*'soon'"),
        ({"x": ["13/1/24", "1/13/24", "2/1/24"]}, {"time": "x"}, "line 4.*the day or the month"),
        ({"x": [1, 2]}, {"time": "x", "test": {"x": [1]}}, "a split of its own"),
        ({"x": [1, 2]}, {"test": {"z": [1]}}, "test.csv.*'x'"),
        ({"x": [1, 2]}, {"test": {"x": ["one"]}}, "test.csv, line 2"),
        ({"y": ["a", "b"]}, {"test": {"y": ["c", "d"]}}, "no label is a class"),
    ],
)
def test_refusals(read, columns, options, message):
    with pytest.raises(InputError, match=message):
        read(columns, **options)


def test_groups_are_codes_and_not_features(read):
    data = read({"farm": ["q", "p", "r", "q"]}, group="farm")
    assert (data.splitter.groups.tolist(), data.splitter.groups.dtype) == ([1, 0, 2, 1], np.int64)
    assert list(data.notes["columns"]) == ["noise"]


@pytest.mark.parametrize(
    "times",
    [
        [10, 9, 10, 100],
        ["2024-02-01", "2024-01-13 10:00", "2024-02-01", "2025-01-01T00:00:00+01:00"],
        ["01.02.2024", "13.01.2024", "01.02.2024", "01.01.2025"],
        ["2/1/2024", "1/13/2024", "2/1/2024", "1/1/2025"],
        ["2/1/24", "1/13/24", "2/1/24", "1/1/25"],
        ["01FEB99", "13JAN99", "01FEB99", "01JAN00"],
        ["2024-01-01 09:00 CET", "2024-01-01 09:00 EET", "2024-01-01 08:00", "2024-01-01 9:00 EST"],
        ["1 Feb 2024", "13 January 2024", "1 Feb 2024", "1 Jan 2025"],
    ],
)
def test_times_are_ranks(read, times):
    data = read({"when": times}, time="when")
    assert (data.splitter.times.tolist(), data.splitter.times.dtype) == ([1, 0, 1, 2], np.int64)
    assert list(data.notes["columns"]) == ["noise"]


def test_a_test_file_follows_the_training_rows_and_decides_nothing(read):
    train = {"id": range(20), "colour": ["red", "blue"] * 10}
    data = read(train, test={"colour": ["red", "green"], "y": ["b", "c"], "extra": [1, 2]})
    assert (data.n_train, data.classes) == (20, ("a", "b", "c"))
    assert data.table.columns == read(train).table.columns
    assert data.table.values[20:, 1].tolist() == [1, UNSEEN]
    assert data.labels[20:].tolist() == [1, 2]
    assert warns(data, "without training rows", "'c'")
    assert warns(data, "duplicate a training row: 1")


def test_test_labels_with_a_decimal_point_are_matched_with_a_notice(read):
    data = read({"y": ["1", "2"] * 10}, test={"y": ["2.0", "1.0"]})
    assert (data.classes, data.labels[20:].tolist()) == (("1", "2"), [1, 0])
    assert warns(data, "'1.0', '2.0'", "matched")


def test_notes_are_json_and_the_summary_shows_them(read):
    data = read({"noise": [1, 1, None], "day": ["2024-01-01"] * 3, "y": ["a", "a", "b\x1b[2J"]})
    assert json.loads(json.dumps(data.notes))["classes"] == data.notes["classes"]
    text = describe(data.notes)
    for part in (
        "commas",
        "Rows: 3",
        "numeric, 1 missing",
        "one date",
        "Duplicate rows: 1",
        r"b\x1b",
    ):
        assert part in text
    assert "\x1b" not in text


@pytest.fixture
def features(tmp_path):
    def features(text, *columns):
        (tmp_path / "new.csv").write_text(text)
        columns = columns or (Column("x"), Column("c", ("1", "2.0", "3", "3.0")))
        return read_features(tmp_path / "new.csv", columns, Reading(), FileOptions()).table.values

    return features


def test_new_rows_are_matched_by_name(features):
    values = features("c,extra,x\n1.0,p,0.5\n2,q,NA\n,,\n\n3.00,r,inf\n3.0,s,1\nnew,t,2\n")
    nan = np.nan
    expected = [[0.5, 0], [nan, 1], [nan, nan], [nan, UNSEEN], [1, 3], [2, UNSEEN]]
    np.testing.assert_array_equal(values, expected)


def test_one_new_row_or_one_column(features):
    assert features("x;c\n1,5;1").tolist() == [[1.5, 0]]
    assert features("x\n1,5\n2\n", Column("x")).tolist() == [[1.5], [2]]
    assert features("town\nNew York\n", Column("town", ("New York",))).tolist() == [[0]]
    assert features("ok\nTRUE\n", Column("ok", ("false", "true"))).tolist() == [[1]]
    assert features("region\nNA\n", Column("region", ("EU", "NA"))).tolist() == [[1]]
    assert np.isnan(features("x,c\n,\n")).tolist() == [[True, True]]


def test_new_rows_that_do_not_fit_are_refused(features):
    with pytest.raises(InputError, match=r"new\.csv.*column 'c'"):
        features("x,other\n1,2\n")
    with pytest.raises(InputError, match="Unknown column 'x'"):
        features("X\n1\n", Column("x"), Column("X"))
    with pytest.raises(InputError, match="line 4, column 'x': 'tall'"):
        features("x,c\n1,1\n\ntall,1\n")
