import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from rrlearn.scoring import frames as tables
from rrlearn.study.names import MethodId
from rrlearn.support.errors import InputError
from rrlearn.support.storage import read_table, write_table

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
    write_table(tmp_path / "table.parquet", TABLE)
    return tmp_path / "table.parquet"


def test_a_table_comes_back_as_it_was_and_others_can_read_it(path):
    pd.testing.assert_frame_equal(read_table(path), TABLE)
    assert pd.read_parquet(path)["method"].tolist() == METHODS


def test_an_empty_table_keeps_its_columns_and_spoils_no_type(path, tmp_path):
    empty = tmp_path / "empty.parquet"
    write_table(empty, pd.DataFrame(columns=TABLE.columns))
    assert list(read_tables([empty, empty]).columns) == list(TABLE.columns)
    pd.testing.assert_frame_equal(read_tables([empty, path]), TABLE)


@pytest.mark.parametrize("length", [0, 100, -1])
def test_a_truncated_table_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match=r"table\.parquet is damaged"):
        read_table(path)


def test_a_changed_number_is_refused(path):
    content = bytearray(path.read_bytes())
    end_of_first_page = pq.read_metadata(path).row_group(0).column(0).data_page_offset
    content[end_of_first_page - 3] ^= 1
    path.write_bytes(content)
    assert pd.read_parquet(path)["ratio"][0] != 0.1
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    monkeypatch.setattr(tables, "FORMAT", 0)
    with pytest.raises(InputError, match="Upgrade"):
        read_table(path)
