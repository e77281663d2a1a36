import numpy as np
import pandas as pd
import pytest

from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset

RNG = np.random.default_rng(0)
SAMPLED = RNG.choice(100_000, 400, replace=False)
FILTERED = RNG.choice(1500, 400, replace=False)
STACKED = RNG.permutation(np.arange(400) % 100)


def is_learnt_from(tmp_path, name, numbers, **options):
    frame = pd.DataFrame({name: numbers, "size": RNG.random(400), "y": ["a", "b"] * 200})
    frame.to_csv(tmp_path / "t.csv", index=False)
    data = read_dataset(TableOptions(file=str(tmp_path / "t.csv"), target="y", **options))
    return len(data.table.columns) == 2


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "rownames", "...1", "level_0", "row_number"])
@pytest.mark.parametrize("numbers", [SAMPLED, STACKED], ids=["sampled", "stacked"])
def test_a_programs_row_numbers_are_left_out(tmp_path, name, numbers):
    assert not is_learnt_from(tmp_path, name, numbers)


@pytest.mark.parametrize(("name", "numbers"), [("X", SAMPLED), ("Obs", SAMPLED), ("q", FILTERED)])
def test_numbers_that_never_repeat_are_left_out_unless_kept(tmp_path, name, numbers):
    assert not is_learnt_from(tmp_path, name, numbers)
    assert is_learnt_from(tmp_path, name, numbers, keep=name)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("X", STACKED),
        ("income", SAMPLED),
        ("at", FILTERED + 10**9),
        ("q", RNG.integers(1500, size=400)),
    ],
)
def test_a_measurement_stays(tmp_path, name, numbers):
    assert is_learnt_from(tmp_path, name, numbers)
