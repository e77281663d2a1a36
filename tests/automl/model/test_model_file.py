import json
import os
import shutil
import sys
import tracemalloc
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from helpers import FILES, recipe
from rrlearn import load_model
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.model.plugins import Plugins
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.fit import fit, with_decoder
from rrlearn.methods.recipe import Part
from rrlearn.parts import BINARIZATIONS, DECODERS, LEARNERS
from rrlearn.study.schema import read_study
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.references import module_of, resolve
from workdir import table

FRAME = table(("01", "1", "NA"))
FORMAT_1 = FILES / "format-1"


@pytest.fixture
def data(tmp_path):
    FRAME.to_csv(tmp_path / "train.csv", index=False)
    return read_dataset(TableOptions(file=str(tmp_path / "train.csv"), target="species"))


def saved(classifier, data, folder, plugins=()):
    model = FittedModel("name", {}, data.table.columns, data.classes, Reading(), classifier)
    save_model(folder / "model.rrl", replace(model, plugins=Plugins.of(list(plugins))))
    return folder / "model.rrl"


def altered(path, folder, member, change):
    """A copy of a model, with some keys of one JSON member replaced."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(folder / "altered.rrl", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member:
                content = json.dumps(json.loads(content) | change)
            new.writestr(name, content)
    return folder / "altered.rrl"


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
    expected = classifier.predict(data.table)
    path = saved(classifier, data, tmp_path)
    model = load_model(path)
    assert (model.predict_proba(FRAME) == expected.probabilities).all()
    assert model.predict(FRAME).tolist() == [data.classes[label] for label in expected.labels]
    with zipfile.ZipFile(path) as archive:
        content = b"".join(archive.read(x) for x in archive.namelist() if x != "manifest.json")
    assert b"rrlearn." not in content
    assert b"sklearn" not in content


def test_a_field_comes_back_as_it_was(data, tmp_path):
    matrix = np.arange(6.0).reshape(2, 3)
    state = {
        "scalars": [None, True, 3, 0.1, "text", np.nan, -np.inf],
        (1, 2): (matrix, matrix.T, matrix[:, ::2], np.empty((0, 2), np.int8), np.array(7)),
        "sparse": csr_array(matrix),
    }
    classifier = fit(recipe("c45.round_robin.none"), data, 0).classifier
    classifier = replace(classifier, combiner=replace(classifier.combiner, decoder_state=state))
    loaded = load_model(saved(classifier, data, tmp_path))._fitted.classifier.combiner.decoder_state
    assert repr(loaded) == repr(state)
    assert np.isfortran(loaded[1, 2][1])
    assert (loaded["sparse"].toarray() == matrix).all()


def test_more_models_take_no_more_members(data, tmp_path):
    def members(method):
        classifier = fit(recipe(method), data, 0).classifier
        with zipfile.ZipFile(saved(classifier, data, tmp_path)) as archive:
            return archive.namelist()

    assert members("logistic.double_round_robin.bagging") == members("logistic.round_robin.none")


def test_an_array_that_models_share_stays_shared(data, tmp_path):
    classifier = fit(recipe("svm.native.bagging"), data, 0).classifier
    first, second, *_ = load_model(saved(classifier, data, tmp_path))._fitted.classifier.parts()
    assert np.shares_memory(first.kernel.points, second.kernel.points)


def test_columns_are_matched_by_name(data, tmp_path):
    classifier = fit(recipe("c45.native.none"), data, 0).classifier
    model = load_model(saved(classifier, data, tmp_path))
    expected = model.predict(tmp_path / "train.csv")
    untidy = FRAME.iloc[:, ::-1].assign(extra=1, colour=" " + FRAME["colour"])
    assert (model.predict(untidy) == expected).all()
    assert set(model.predict(FRAME.assign(colour="green"))) == {"01", "1", "NA"}
    with pytest.raises(InputError, match="'width'"):
        model.predict(FRAME.drop(columns="width"))


def test_a_decimal_comma_leaves_a_frames_own_numbers_alone(data, tmp_path):
    classifier = fit(recipe("c45.native.none"), data, 0).classifier
    model = load_model(saved(classifier, data, tmp_path))
    mixed = FRAME.assign(length=FRAME["length"].astype(str).str.replace(".", ","))
    assert (model.predict_proba(mixed, decimal=",") == model.predict_proba(FRAME)).all()


def test_labels_need_no_table_of_all_probabilities(tmp_path):
    n_classes, n_rows = 500, 100_000
    train = pd.DataFrame({"x": np.arange(2 * n_classes) // 2})
    train.assign(kind="k" + train["x"].astype(str)).to_csv(tmp_path / "train.csv", index=False)
    data = read_dataset(TableOptions(file=str(tmp_path / "train.csv"), target="kind"))
    model = load_model(saved(fit(recipe("c45.native.none"), data, 0).classifier, data, tmp_path))
    rows = pd.DataFrame({"x": np.arange(n_rows) % n_classes})
    expected = model.classes_[model.predict_proba(rows[:n_classes]).argmax(axis=1)]

    tracemalloc.start()
    labels = model.predict(rows)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (labels.reshape(-1, n_classes) == expected).all()
    assert peak_bytes < n_rows * n_classes * 8 / 2


def test_a_file_that_names_other_code_is_refused(data, tmp_path):
    classifier = fit(recipe("c45.round_robin.none"), data, 0).classifier
    classifier = replace(classifier, combiner=replace(classifier.combiner, decode=os.path.abspath))
    with pytest.raises(InputError, match=r"abspath.*trust=True"):
        load_model(saved(classifier, data, tmp_path))


def test_a_model_carries_its_plugin(data, tmp_path):
    source = Path(shutil.copy(FILES / "format-2/models/plugins.py", tmp_path))
    learner = Part(f"{source}:Bayes", "rrlearn.methods.learners.plugin:adapt")
    method = replace(recipe("c45.round_robin.none"), learner=learner)
    classifier = fit(method, data, 0).classifier
    path = saved(classifier, data, tmp_path, [learner.reference])
    del sys.modules[module_of(learner.reference).__name__]
    source.unlink()
    with pytest.raises(InputError, match=r"plugins\.py:Bayes.*trust=True"):
        load_model(path)
    expected = classifier.predict(data.table).probabilities
    assert (load_model(path, trust=True).predict_proba(FRAME) == expected).all()


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("c45.native.none", {"format": 99}, "newer rrlearn"),
        ("c45.native.none", {"sources": {"x": "raise SystemExit"}}, "trust=True"),
        ("plugin.round_robin.none", {"plugins": [], "sources": {}}, "Bayes.*trust=True"),
        ("c45.round_robin.none+plugin", {"plugins": [], "sources": {}}, "weakest_link.*trust=True"),
    ],
)
def test_an_altered_manifest_is_refused(folder, name, change, message, tmp_path):
    path = altered(FILES / folder / f"models/{name}.rrl", tmp_path, "manifest.json", change)
    with pytest.raises(InputError, match=message):
        load_model(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "novelty"}, "type 'novelty'.*Upgrade"),
        ({"type": "pathlib.Path"}, "type 'pathlib.Path'"),
        ({"type": "vote"}, "'vote' is not a class"),
        ({"type": "single_model", "fields": {"model": None}}, "no classifier"),
        ({"fields": {"combiner": {"pickle": ""}}}, "cannot be loaded as a model"),
    ],
)
def test_an_altered_classifier_is_refused(change, message, tmp_path):
    intact = FILES / "format-2/models/c45.native.none.rrl"
    with pytest.raises(InputError, match=message):
        load_model(altered(intact, tmp_path, "classifier.json", change))


def test_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded as a model"):
        load_model(__file__)
    with pytest.raises(InputError, match="does not exist"):
        load_model(tmp_path / "model.rrl")


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_damaged_model_is_refused_or_predicts_as_before(folder, tmp_path):
    intact = FILES / folder / "models/random_forest.native.none.rrl"
    rows = pd.read_csv(intact.with_name("new.csv"))
    expected = load_model(intact).predict_proba(rows)
    path = tmp_path / "damaged.rrl"
    for place in np.random.default_rng(0).integers(intact.stat().st_size, size=200):
        content = bytearray(intact.read_bytes())
        path.write_bytes(content[:place])
        with pytest.raises(InputError):
            load_model(path)
        content[place] ^= 4
        path.write_bytes(content)
        with suppress(InputError):
            assert (load_model(path).predict_proba(rows) == expected).all()


def test_the_files_of_the_first_release_keep_opening():
    expected = pd.read_csv(FORMAT_1 / "expected.csv")
    model = load_model(FORMAT_1 / "model.rrl")
    assert model.predict(FORMAT_1 / "table.csv").tolist() == expected.pop("prediction").tolist()
    assert model.predict_proba(FORMAT_1 / "table.csv") == pytest.approx(expected.to_numpy())
    study = read_study(FORMAT_1 / "study.yaml")
    assert study.learners["c45"].tune.search == {"confidence": [0.1, 0.3]}
    columns, record = storage.read(FORMAT_1 / "predictions.parquet")
    assert (record["classes"], sorted(columns["row"])) == (["a", "b", "c"], list(range(90)))


def test_damage_to_a_stored_file_is_never_read_as_a_result(tmp_path):
    intact, file = FORMAT_1 / "predictions.parquet", tmp_path / "damaged.parquet"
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
