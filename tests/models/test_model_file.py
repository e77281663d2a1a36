import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import recipe
from rrlearn import load_model
from rrlearn.data.user.dataset import read_dataset
from rrlearn.data.user.options import TableOptions
from rrlearn.experiment.fit import fit, with_decoder
from rrlearn.models.file import save_model
from rrlearn.models.model import Model
from rrlearn.parts import BINARIZATIONS, DECODERS, LEARNERS
from rrlearn.planning.schema import read_study
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.references import resolve
from workdir import table

FRAME = table(("01", "1", "NA"))
RELEASED = sorted((Path(__file__).parents[1] / "files").glob("format-*"))


@pytest.fixture
def data(tmp_path):
    FRAME.to_csv(tmp_path / "train.csv", index=False)
    return read_dataset(TableOptions(file=str(tmp_path / "train.csv"), target="species"))


def saved(classifier, data, folder):
    model = Model("name", {}, data.table.columns, data.classes, (), classifier)
    save_model(folder / "model.rrl", model, [])
    return folder / "model.rrl"


@pytest.mark.parametrize(
    "name",
    [f"{learner}.one_vs_all.none" for learner in LEARNERS]
    + [f"c45.{binarization}.bagged_boosting" for binarization in BINARIZATIONS]
    + [f"ripper.round_robin.none/{decoder}" for decoder in DECODERS],
)
def test_any_builtin_method_loads_without_trust_and_predicts_as_before(name, data, tmp_path):
    method, _, decoder = name.partition("/")
    fitted = fit(recipe(method), data, 0)
    classifier = fitted.classifier
    if decoder:
        classifier = with_decoder(fitted, resolve(DECODERS[decoder]), recipe(method), data, 0)
    expected, model = classifier.predict(data.table), load_model(saved(classifier, data, tmp_path))
    assert (model.predict_proba(FRAME) == expected.probabilities).all()
    assert model.predict(FRAME).tolist() == [data.classes[label] for label in expected.labels]


def test_columns_are_matched_by_name(data, tmp_path):
    model = load_model(saved(fit(recipe("c45.native.none"), data, 0)[0], data, tmp_path))
    expected = model.predict(tmp_path / "train.csv")
    untidy = FRAME.iloc[:, ::-1].assign(extra=1, colour=" " + FRAME["colour"])
    assert (model.predict(untidy) == expected).all()
    assert set(model.predict(FRAME.assign(colour="green"))) == {"01", "1", "NA"}
    with pytest.raises(InputError, match="'width'"):
        model.predict(FRAME.drop(columns="width"))


def test_a_file_that_names_other_code_is_refused(data, tmp_path):
    classifier = fit(recipe("c45.round_robin.none"), data, 0)[0]
    classifier = replace(classifier, combiner=replace(classifier.combiner, decode=os.path.abspath))
    with pytest.raises(InputError, match=r"abspath.*--trust"):
        load_model(saved(classifier, data, tmp_path))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "newer rrlearn"), ({"sources": {"x": "raise SystemExit"}}, "--trust")],
)
def test_an_altered_manifest_is_refused(change, message, tmp_path):
    with zipfile.ZipFile(RELEASED[0] / "model.rrl") as old:
        manifest, stored = json.loads(old.read("manifest.json")), old.read("classifier.skops")
    with zipfile.ZipFile(tmp_path / "model.rrl", "w") as new:
        new.writestr("manifest.json", json.dumps(manifest | change))
        new.writestr("classifier.skops", stored)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.rrl")


def test_other_files_are_refused():
    with pytest.raises(InputError, match="cannot be loaded as a model"):
        load_model(__file__)


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_released_formats_keep_opening(folder):
    expected = pd.read_csv(folder / "expected.csv")
    model = load_model(folder / "model.rrl")
    assert model.predict(folder / "table.csv").tolist() == expected.pop("prediction").tolist()
    assert model.predict_proba(folder / "table.csv") == pytest.approx(expected.to_numpy())
    assert read_study(folder / "study.yaml").learners["c45"].tune.search == {
        "confidence": [0.1, 0.3]
    }
    columns, record = storage.read(folder / "predictions.parquet")
    assert (record["classes"], sorted(columns["row"])) == (["a", "b", "c"], list(range(90)))


def test_damage_to_a_stored_file_is_never_read_as_a_result(tmp_path):
    intact, file = (RELEASED[0] / "predictions.parquet"), tmp_path / "damaged.parquet"
    columns, record = storage.read(intact)
    refused = 0
    for place in np.random.default_rng(0).integers(intact.stat().st_size, size=300):
        content = bytearray(intact.read_bytes())
        content[place] ^= 4
        file.write_bytes(content)
        try:
            np.testing.assert_equal(storage.read(file), (columns, record))
        except InputError:
            refused += 1
    assert refused > 100
