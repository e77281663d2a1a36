import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rrlearn.methods.names import MethodId
from rrlearn.study.results.frames import load_frame, save_frame, stacked
from rrlearn.support import storage
from rrlearn.support.errors import InputError

METHODS = ["c45.native.none", "c45.round_robin.bagging/dag"]
TABLE = pd.DataFrame(
    {
        "ratio": [0.1, np.nan],
        "method": [MethodId.parse(text) for text in METHODS],
        "class": ["007", "猫"],
        "rows": [1, 2],
        "each": [[1.0, np.inf], []],
        "on_edge": [True, False],
    }
)


@pytest.fixture
def path(tmp_path):
    save_frame(tmp_path / "table.parquet", TABLE)
    return tmp_path / "table.parquet"


def test_a_table_comes_back_as_it_was_and_others_can_read_it(path):
    pd.testing.assert_frame_equal(load_frame(path), TABLE)
    assert pd.read_parquet(path)["method"].tolist() == METHODS


def test_an_empty_table_keeps_its_columns_and_spoils_no_type(path, tmp_path):
    empty = tmp_path / "empty.parquet"
    save_frame(empty, pd.DataFrame(columns=TABLE.columns))
    assert list(stacked([load_frame(empty), load_frame(empty)]).columns) == list(TABLE.columns)
    pd.testing.assert_frame_equal(stacked([load_frame(empty), load_frame(path)]), TABLE)


@pytest.mark.parametrize("length", [0, 100, -1])
def test_a_truncated_table_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match=r"table\.parquet is damaged"):
        load_frame(path)


def test_a_changed_number_is_refused(path):
    stored = pq.read_table(path)
    pq.write_table(stored.set_column(0, "ratio", pa.array([0.7, None])), path)
    with pytest.raises(InputError, match="damaged"):
        load_frame(path)


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    monkeypatch.setattr(storage, "FORMAT", 0)
    with pytest.raises(InputError, match="Upgrade"):
        load_frame(path)
