"""Models that a release has written load, and predict as they did then."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from rrlearn import load_model

MODELS = sorted((Path(__file__).parents[1] / "files").glob("format-*/models/*.rrl"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_a_released_model_predicts_as_it_did(path):
    expected = pd.read_csv(path.with_name("expected.csv"), index_col="model").loc[path.stem]
    rows = path.with_name("new.csv")
    model = load_model(path, trust="plugin" in path.stem)
    assert model.predict(rows).tolist() == expected.pop("prediction").tolist()
    assert model.predict_proba(rows) == pytest.approx(expected.to_numpy(), abs=1e-6)


def test_built_in_models_need_no_version_of_scikit_learn():
    """Without the library, no change in it can break a model. Only xgboost and text need it."""
    script = """
import sys
from pathlib import Path
from rrlearn import load_model

for path in map(Path, sys.argv[1:]):
    model = load_model(path)
    if "xgboost" not in path.stem and "text" not in path.stem:
        model.predict(path.with_name("new.csv"))
print(*{"sklearn", "skops", "xgboost"} & set(sys.modules))
"""
    paths = [path for path in MODELS if "plugin" not in path.stem]
    imported = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    assert imported.split() == []
