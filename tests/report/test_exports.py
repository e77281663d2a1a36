import io

import numpy as np
import pandas as pd
import pytest

from rrlearn.report.exports import escape_latex, to_csv
from rrlearn.report.words import Words, counted, listed


def test_a_spreadsheet_gets_no_formula():
    labels = ["=1+1", "+x", "@a", " =b", "-2+3", "-1", "a=b", "<script>"]
    text = to_csv(pd.DataFrame({"label": labels, "change": -1.5}))
    table = pd.read_csv(io.StringIO(text))
    assert table["label"].tolist() == [f"'{x}" for x in labels[:5]] + labels[5:]
    assert (table["change"] == -1.5).all()


def test_latex_gets_no_command():
    assert escape_latex("<5%_& Größe") == r"\textless{}5\%\_\& Größe"
    assert escape_latex("\\input{x}\n猫") == r"\textbackslash{}input\{x\} (U+732B)"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{x:.1f}| [{nan:.1f}]| {text}", "−1.5 {x}|"),
        ("{nan:.1f}| {x:+.0f}", "– −2"),
        ("{tiny:+.2f}", "0.00"),
        ("{arm:method}", "C4.5 (round robin, bagged, decision DAG)"),
    ],
)
def test_templates(template, expected):
    values = {"x": -1.5, "nan": np.nan, "text": "{x}|", "tiny": -1e-9}
    values["arm"] = "c45.round_robin.bagging/dag"
    assert Words({"learners": {}, "metric": "error"})(template, values) == expected


def test_lists_and_counts():
    assert [listed("abcd"[:n], 3) for n in (1, 2, 3, 4)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
    assert [counted(1, "row"), counted(2000, "class")] == ["1 row", "2,000 classes"]
