"""Models that a release has written load, and predict as they did then."""

import re
import subprocess
import sys

import pandas as pd
import pytest

from helpers import FILES
from rrlearn import load_model

MODELS = sorted(FILES.glob("format-*/models/*.rrl"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_a_released_model_predicts_as_it_did(path):
    expected = pd.read_csv(path.with_name("expected.csv"), index_col="model").loc[path.stem]
    rows = path.with_name("new.csv")
    model = load_model(path, trust="plugin" in path.stem)
    assert model.predict(rows).tolist() == expected.pop("prediction").tolist()
    assert model.predict_proba(rows) == pytest.approx(expected.to_numpy(), abs=1e-6)


def imported_by(paths):
    script = """
import sys
from pathlib import Path
from rrlearn import load_model

for path in map(Path, sys.argv[1:]):
    load_model(path).predict(path.with_name("new.csv"))
print(*sys.modules)
"""
    return set(subprocess.check_output([sys.executable, "-c", script, *paths], text=True).split())


def test_built_in_models_need_no_version_of_scikit_learn():
    """Without the library, no change in it can break a model."""
    paths = [path for path in MODELS if "plugin" not in path.stem]
    assert not imported_by(paths) & {"sklearn", "skops", "xgboost"}


def test_a_model_imports_only_its_own_learners():
    paths = [
        path for path in MODELS if re.search("format-2.*/(xgboost|logistic).native", str(path))
    ]
    assert len(paths) == 2
    assert "numba" not in imported_by(paths)
