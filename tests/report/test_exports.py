import io

import numpy as np
import pandas as pd
import pytest

from invented import invent
from rrlearn import parts
from rrlearn.experiment.names import MethodId
from rrlearn.planning.description import LearnerDescription
from rrlearn.report.exports import escape_latex, to_csv
from rrlearn.report.words import Words, counted, listed


def test_a_spreadsheet_gets_no_formula():
    labels = ["=1+1", "+x", "@a", " =b", "-2+3", "-1", "a=b", "<script>"]
    text = to_csv(pd.DataFrame({"label": labels, "change": -1.5}))
    table = pd.read_csv(io.StringIO(text))
    assert table["label"].tolist() == [f"'{x}" for x in labels[:5]] + labels[5:]
    assert (table["change"] == -1.5).all()


def test_a_csv_file_has_the_released_names():
    table = pd.DataFrame({"method": [MethodId("c45", "native")], "n_datasets": 3, "each": [[1]]})
    assert to_csv(table) == "arm,sets\nc45.native.none,3\n"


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
def test_templates(tmp_path, template, expected):
    values = {"x": -1.5, "nan": np.nan, "text": "{x}|", "tiny": -1e-9}
    values["method"] = MethodId.parse("c45.round_robin.bagging/dag")
    assert Words(invent(tmp_path, {}).study)(template, values) == expected


def test_labels_come_from_the_study_the_records_or_the_names(tmp_path, monkeypatch):
    monkeypatch.setitem(parts.BINARIZATIONS, "added", parts.BINARIZATIONS["dense_code"])
    learners = {"svm": LearnerDescription("svm", "tuned SVM")}
    words = Words(invent(tmp_path, {}, learners=learners).study)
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
