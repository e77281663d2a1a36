import io

import numpy as np
import pandas as pd
import pytest

from invented import describe, invent
from rrlearn import parts
from rrlearn.automl.report.expected import times
from rrlearn.methods.names import MethodId
from rrlearn.study.report.blocks import ReportTable, estimate
from rrlearn.study.report.effects import amount, likely_range
from rrlearn.study.report.exports import as_shown, escape_latex, to_csv
from rrlearn.study.report.words import Words, counted, listed, whole_percents


def test_a_spreadsheet_gets_no_formula():
    labels = ["=1+1", "+x", "@a", " =b", "-2+3", "-1", "a=b", "<script>"]
    text = to_csv(pd.DataFrame({"class": labels, "change": -1.5}))
    table = pd.read_csv(io.StringIO(text))
    assert table["class"].tolist() == [f"'{x}" for x in labels[:5]] + labels[5:]
    assert (table["change"] == -1.5).all()


def test_a_csv_file_has_the_tables_own_names():
    table = pd.DataFrame({"method": [MethodId("c45", "native")], "n_datasets": 3, "each": [[1]]})
    assert to_csv(table) == "method,n_datasets\nc45.native.none,3\n"


def test_a_shown_value_opens_as_a_number():
    frame = pd.DataFrame({"name": ["−1,5"], "x": -1.5, "low": -2.0, "high": 1.0, "n": 12345})
    columns = {"Name": "{name}", **estimate("X", "x", "low", "high", 1), "N": "{n:,}"}
    grid = ReportTable("t", "", frame, columns).grid(Words(invent({}).study))
    (row,) = pd.read_csv(io.BytesIO(as_shown(grid))).to_numpy()
    assert list(row) == ["−1,5", -1.5, "[-2.0, 1.0]", 12345]


def test_latex_gets_no_command():
    assert escape_latex("<5%_& Größe") == r"\textless{}5\%\_\& Größe"
    assert escape_latex("\\input{x}\n猫") == r"\textbackslash{}input\{x\} (U+732B)"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{x:.1f}| [{nan:.1f}]| {text}", "−1.5 {x}|"),
        ("{nan:.1f}| {x:+.0f}", "– −2"),
        ("{tiny:+.2f}", "0.00"),
        ("{method:method}", "C4.5 (round robin, bagged, decision DAG)"),
    ],
)
def test_templates(template, expected):
    values = {"x": -1.5, "nan": np.nan, "text": "{x}|", "tiny": -1e-9}
    values["method"] = MethodId.parse("c45.round_robin.bagging/dag")
    assert Words(invent({}).study)(template, values) == expected


def test_labels_come_from_the_study_the_records_or_the_names(monkeypatch):
    monkeypatch.setitem(parts.BINARIZATIONS, "added", parts.BINARIZATIONS["dense_code"])
    words = Words(invent({}, learner_labels={"svm": "tuned SVM"}).study)
    assert words.method(MethodId("svm", "added")) == "tuned SVM (dense code)"
    plugins = MethodId("ripper", "my_code", decoder="my_vote")
    assert words.method(plugins) == "RIPPER (my code, my vote)"


def test_lists_and_counts():
    assert [listed("abcd"[:n], 3) for n in (1, 2, 3, 4)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
    assert [counted(1, "row"), counted(2000, "class")] == ["1 row", "2,000 classes"]


@pytest.mark.parametrize(
    ("shares", "percents"),
    [([4 / 9, 3 / 9, 2 / 9], [45, 33, 22]), ([8 / 13, 4 / 13, 1 / 13], [61, 31, 8]), ([1], [100])],
)
def test_shares_add_up_to_a_hundred(shares, percents):
    assert whole_percents(shares).tolist() == percents


@pytest.mark.parametrize(
    ("ratios", "expected"),
    [
        ((0.79, 0.73, 0.84), "21 % fewer errors (very likely 16 to 27 % fewer errors)"),
        (
            (1.004, 0.98, 1.03),
            "0.4 % more errors (very likely 2 % fewer errors to 3 % more errors)",
        ),
        ((2.69, 1.71, 5.26), "169 % more errors (very likely 71 to 426 % more errors)"),
        ((1, 1, 1), "no more errors"),
        ((0.5, np.nan, np.nan), "50 % fewer errors"),
    ],
)
def test_a_ratio_in_plain_words(ratios, expected):
    typical, low, high = ratios
    words = Words(describe())
    interval = likely_range({"typical_low": low, "typical_high": high}, words)
    assert amount([typical], words) + interval == expected


@pytest.mark.parametrize(
    ("share", "expected"),
    [
        (0.004, "less than once"),
        (0.006, "1 time"),
        (0.994, "99 times"),
        (0.996, "more than 99 times"),
    ],
)
def test_a_share_is_never_rounded_to_never_or_always(share, expected):
    assert times(share) == expected
