"""Models that a release has written load, and predict as they did then."""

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
