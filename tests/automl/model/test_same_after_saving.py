"""A saved model is the same model, and a damaged one is refused."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from helpers import FILES
from rrlearn import compare, load_model
from rrlearn.support.errors import InputError
from workdir import rrlearn

CHEAP = "logistic.native.none"
NUMBERS = np.tile(np.arange(1, 13), 10)
X = pd.DataFrame(
    NUMBERS[:, None] + np.random.default_rng(0).normal(size=(120, 2)), columns=["a", "b"]
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.rrl"
    labels = np.array(["=1+1", "-1", "@a"])[NUMBERS % 3]
    compare(X, labels, methods="xgboost.native.none").model.save(path)
    return path


def rewritten(source, target, change):
    """A valid archive, with each member as `change(name, content)` gives it."""
    with ZipFile(source) as old, ZipFile(target, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def in_manifest(change):
    def apply(name, content):
        return json.dumps(change(json.loads(content))) if name == "manifest.json" else content

    return apply


def in_arrays(kind, change):
    """Also within records."""

    def apply(name, content):
        if not name.endswith(".npy"):
            return content
        array = np.load(io.BytesIO(content))
        for part in [array[field] for field in array.dtype.names or ()] or [array]:
            if part.dtype.kind == kind:
                part[:] = change(part)
        np.save(file := io.BytesIO(), array)
        return file.getvalue()

    return apply


DAMAGE = {
    "large indices": in_arrays("i", lambda array: np.where(array > 0, 100, array)),
    "negative indices": in_arrays("i", lambda array: array - 3),
    "NaN": in_arrays("f", lambda array: np.nan),
    "a class less": in_manifest(lambda manifest: manifest | {"classes": manifest["classes"][1:]}),
    "no columns": in_manifest(lambda manifest: manifest | {"columns": []}),
}


@pytest.mark.parametrize(
    "y",
    [NUMBERS, NUMBERS > 6, NUMBERS / 2 // 2, np.datetime64("2020-01-01") + NUMBERS // 4],
    ids=["integers", "booleans", "floats", "dates"],
)
def test_labels_keep_their_type_and_their_order(y, tmp_path):
    model = compare(X, y, methods=CHEAP).model
    model.save(tmp_path / "model.rrl")
    loaded = load_model(tmp_path / "model.rrl")
    np.testing.assert_array_equal(loaded.classes_, model.classes_, strict=True)
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert (loaded.classes_[loaded.predict_proba(X).argmax(axis=1)] == loaded.predict(X)).all()
    assert loaded.score(X, y) == model.score(X, y) > 0.3


def test_a_loaded_model_takes_what_the_fitted_one_took(saved):
    model = load_model(saved)
    expected = model.predict_proba(X)
    pipeline = make_pipeline(FunctionTransformer(), model)
    assert is_classifier(pipeline)
    assert (pipeline.predict_proba(X) == expected).all()
    assert (model.predict_proba(pl.from_pandas(X)) == expected).all()
    assert (model.predict_proba(X.to_numpy()) == expected).all()


def test_what_predict_writes_stays_text_unless_it_is_raw(saved, tmp_path):
    X.assign(**{"=id": "+A1"}).to_csv(tmp_path / "t.csv", index=False)
    command = ["predict", saved, tmp_path / "t.csv", "--with", "=id", "--top", "1"]
    for flags, mark in (([], "'"), (["--raw"], "")):
        written = pd.read_csv(io.StringIO(rrlearn(*command, *flags).stdout), dtype=str)
        assert (
            set(written["prediction"]) == set(written["top1"]) == {f"{mark}=1+1", "-1", f"{mark}@a"}
        )
        assert set(written[f"{mark}=id"]) == {f"{mark}+A1"}


def test_any_change_to_a_model_is_noticed(saved, tmp_path):
    for change in (in_arrays("f", lambda array: array + 1e-9), DAMAGE["a class less"]):
        with pytest.raises(InputError, match="has changed since it was saved"):
            load_model(rewritten(saved, tmp_path / "m.rrl", change))


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "path",
    [
        path
        for path in sorted(FILES.glob("format-[23]*/models/*.rrl"))
        if "plugin" not in path.stem and "majority" not in path.stem
    ],
    ids=lambda path: f"{path.parts[-3]}/{path.stem}",
)
def test_the_arrays_of_a_model_without_a_checksum_are_checked(path, damage, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_model(rewritten(path, tmp_path / "m.rrl", DAMAGE[damage]))


def test_a_model_of_a_later_xgboost_is_refused(saved, tmp_path):
    later = in_manifest(lambda manifest: manifest | {"versions": {"xgboost": "99.0.0"}})
    with pytest.raises(InputError, match=r"pip install 'xgboost>=99\.0\.0'"):
        load_model(rewritten(saved, tmp_path / "m.rrl", later))
    load_model(rewritten(FILES / "format-2/models/c45.native.none.rrl", tmp_path / "m.rrl", later))


def test_a_model_that_would_fill_the_memory_is_refused(saved, tmp_path):
    padded = rewritten(saved, tmp_path / "m.rrl", lambda _, content: content + b" " * 2**25)
    with pytest.raises(InputError, match="would unpack to"):
        load_model(padded)
