"""A column of dates as features."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from rrlearn.data.reader.new_rows import read_features
from rrlearn.data.reader.options import FileOptions, Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.errors import InputError

INSTANTS = [datetime(1969, 11, 20) + timedelta(hours=301.5 * step) for step in range(60)]


@pytest.fixture
def read(tmp_path):
    def read(cells):
        frame = pd.DataFrame({"when": cells, "y": np.resize(["a", "b"], len(cells))})
        frame.assign(x=np.arange(len(cells)) % 3).to_csv(tmp_path / "t.csv", index=False)
        return read_dataset(TableOptions(file=str(tmp_path / "t.csv"), target="y"))

    return read


def new_rows(data, cells):
    frame = pd.DataFrame({"when": cells, "x": 0})
    reading = Reading(**data.notes["reading"])
    return read_features(frame, data.table.columns, reading, FileOptions())


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %H:%M",
        "%d.%m.%y %H:%M",
    ],
)
def test_the_parts_are_those_of_the_standard_library(read, spelling):
    data = read([instant.strftime(spelling) for instant in INSTANTS])
    expected = [
        [
            (instant.date() - date(1970, 1, 1)).days,
            instant.month - 1,
            instant.day,
            instant.weekday(),
            instant.hour + instant.minute / 60,
        ]
        for instant in INSTANTS
    ]
    assert data.table.values[:, :5].tolist() == expected
    assert data.notes["columns"]["when"] == "date"
    assert data.notes["made"]["when"] == "its time, month, day, weekday, hour"


def test_a_new_date_is_read_in_trainings_order_alone_and_as_a_timestamp(read):
    data = read([instant.strftime("%d/%m/%Y") for instant in INSTANTS])
    as_text = new_rows(data, ["03/04/2020"]).table.values
    assert (as_text == new_rows(data, [pd.Timestamp(2020, 4, 3)]).table.values).all()


def test_a_new_date_that_training_cannot_settle_is_refused(read):
    data = read([instant.strftime("%Y-%m-%d") for instant in INSTANTS])
    with pytest.raises(InputError, match="may start with the day or the month"):
        new_rows(data, ["03/04/2020"])


def test_a_new_cell_that_is_no_date_is_missing_with_a_warning(read):
    data = read([instant.strftime("%Y-%m-%d") for instant in INSTANTS])
    rows = new_rows(data, ["2020-02-30", "2020-02-03"])
    assert np.isnan(rows.table.values[:, 0]).tolist() == [True, False]
    assert "'2020-02-30' is no date" in rows.warnings[0]
