"""A column that gives the class away is named, and an honest one is not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine

from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset

RNG = np.random.default_rng(0)
PATIENT = np.repeat(np.arange(60), 5)
KIND = RNG.integers(3, size=60)[PATIENT]
NOISE = RNG.normal(size=300)


@pytest.fixture
def leaks(tmp_path):
    def leaks(frame, **options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        data = read_dataset(TableOptions(file=str(tmp_path / "t.csv"), target="target", **options))
        return [warning for warning in data.notes["warnings"] if warning.startswith("Columns ")]

    return leaks


def table(**columns):
    return pd.DataFrame({"noise": NOISE, **columns, "target": np.array(["a", "b", "c"])[KIND]})


@pytest.mark.parametrize(
    "copy",
    [
        KIND * 10,
        np.array(["ASH", "BIRCH", "CEDAR"])[KIND],
        np.where(NOISE > 1, np.nan, KIND),
        np.where(np.arange(300) == 0, (KIND + 1) % 3, KIND),
        KIND + RNG.random(300),
    ],
    ids=["code", "name", "with missing values", "with a typo", "the score that was cut"],
)
def test_a_copy_of_the_target(leaks, copy):
    (warning,) = leaks(table(copy=copy))
    assert "alone tell the class: 'copy'." in warning
    assert leaks(table(copy=copy), drop="copy") == []


@pytest.mark.parametrize("ids", [PATIENT * 7, [f"P{number}" for number in PATIENT]])
def test_a_repeating_id_leaks_unless_it_groups_the_folds(leaks, ids):
    frame = table(patient_id=ids, height=RNG.normal(size=60)[PATIENT])
    (warning,) = leaks(frame, split="random")
    assert "same class: 'patient_id', 'height'." in warning
    assert "'group'" in warning
    assert leaks(frame, group="patient_id") == leaks(frame) == []


@pytest.mark.parametrize(
    "columns",
    [
        {"is_a": KIND == 0, "is_b": KIND == 1, "is_c": KIND == 2},
        {"is_b": 1 * (KIND == 1), "is_c": 1 * (KIND == 2)},
        {"is_b": np.where(KIND == 1, "x", ""), "is_c": np.where(KIND == 2, "x", "")},
        {"strain": np.array(["wt", "wt", "ko"])[KIND], "drug": np.array(["on", "off", "on"])[KIND]},
    ],
    ids=["indicators", "without the first", "ticks", "factors"],
)
def test_columns_that_together_restate_the_target(leaks, columns):
    (warning,) = leaks(table(**columns, sex=NOISE > 0))
    assert f"together tell the class: {', '.join(map(repr, columns))}." in warning


def test_a_column_that_tells_only_one_class_is_no_leak(leaks):
    assert leaks(table(has_feathers=KIND == 0, is_tall=NOISE > 0)) == []


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_real_features_are_no_leaks_even_in_duplicated_rows(leaks, load):
    frame = load(as_frame=True).frame
    assert leaks(frame) == leaks(pd.concat([frame] * 3)) == []


def test_chance_is_no_leak(leaks):
    rng = np.random.default_rng(1)
    wide = pd.DataFrame(rng.integers(2, size=(12, 2000))).add_prefix("x")
    assert leaks(wide.assign(target=[0, 1] * 6)) == []
    rare = np.arange(300) < 2
    assert leaks(table(code=rng.integers(50, size=300)).assign(target=rare)) == []
