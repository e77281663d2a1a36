"""The reference reports are those of their stored results, and the code still gives those."""

import pandas as pd
import pytest
import xgboost

from rrlearn import load_predictions
from rrlearn.study.description import bundled_results
from workdir import ROOT, Workdir

pytestmark = pytest.mark.slow

REFERENCE = ROOT / "reports" / "reference"
FILES = {"index.html", "results.zip"} | {
    f"tables/{name}.csv" for name in ("results", "comparisons", "claims")
}
# Cells on data sets that are installed, of which `many` has none. Of these, automobile has
# categories and missing values.
CELLS = {
    "quick": {"datasets": "glass"},
    "suite": {"datasets": "automobile,new-thyroid"},
    "benchmark": {
        "datasets": "new-thyroid",
        "methods": "tuned_*,logistic.*,knn.*,xgboost.*,*.native.none",
    },
    "causes": {"datasets": "new-thyroid,fars", "methods": "c45.*.none,c45.*.rounds_3"},
    "paper": {"datasets": "glass", "repeats": 2},
    "rifkin": {"datasets": "glass", "methods": "*.one_vs_all.none,*.round_robin.none"},
    "questions": {"datasets": "glass", "methods": "ripper.*,slipper.*"},
}


@pytest.mark.parametrize("study", sorted(bundled_results().keys() - {"many"}))
def test_cells_of_a_study_give_the_stored_predictions_again(study, tmp_path):
    Workdir(tmp_path).steps(study=study, **CELLS[study])
    again = load_predictions(tmp_path / "reports" / study)
    if f"xgboost=={xgboost.__version__}" not in (ROOT / "envs" / "requirements.txt").read_text():
        again = again[~again["method"].str.contains("xgboost")]  # which grows other trees
    stored = load_predictions(study)
    assert len(again) > 1000
    assert len(again.merge(stored[stored["dataset"].isin(again["dataset"].unique())])) == len(again)


@pytest.mark.parametrize("study", bundled_results())
def test_a_reference_has_the_errors_of_its_stored_predictions(study):
    stored = load_predictions(study)
    folder = REFERENCE / study
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} <= FILES
    wrong = (stored["label"] != stored["prediction"]).sum()
    results = pd.read_csv(folder / "tables" / "results.csv")
    assert (results["errors"] * results["repeats"]).sum() == pytest.approx(wrong)
