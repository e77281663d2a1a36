"""RIPPER, C4.5 and the tuned SVM keep their errors in the quick study."""

import pandas as pd
import pytest

from workdir import ROOT, Workdir

pytestmark = pytest.mark.slow

# The rows that each method gets wrong. A change here changes the project's findings.
ERRORS = {
    "ripper.ordered.none": {"car": 196, "glass": 70, "vehicle": 279},
    "ripper.double_round_robin.none": {"car": 52, "glass": 61, "vehicle": 240},
    "c45.native.none": {"car": 173, "glass": 64, "vehicle": 217},
    "c45.round_robin.none": {"car": 120, "glass": 53, "vehicle": 228},
    "svm.one_vs_all.none": {"car": 18, "glass": 76},
    "svm.round_robin.none": {"car": 3, "glass": 68},
}
CELLS = [(method, dataset) for method, errors in ERRORS.items() for dataset in errors]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("headline"))
    workdir.steps(study="quick", datasets="car,glass,vehicle", methods=",".join(ERRORS))
    return workdir.table(report="quick").set_index(["method", "dataset"])


@pytest.mark.parametrize(("method", "dataset"), CELLS)
def test_the_error_is_as_before_and_near_the_published_one(results, method, dataset):
    measured = results.loc[method, dataset]
    # Another processor rounds differently, which can move a row that lies on a boundary.
    assert measured["errors"] == pytest.approx(ERRORS[method][dataset], abs=2)

    paper = "rifkin2004" if method.startswith("svm") else "fuernkranz2002"
    published = pd.read_csv(ROOT / "config" / "published" / f"{paper}-errors.csv")
    published = published.set_index(["method", "dataset", "protocol"])
    rate = published.loc[(method, dataset, "cv"), "error_pct"] / 100
    standard_error = (2 * rate * (1 - rate) / measured["n_test"]) ** 0.5  # of two such rates' gap
    assert measured["error_pct"] / 100 == pytest.approx(rate, abs=3 * standard_error)
