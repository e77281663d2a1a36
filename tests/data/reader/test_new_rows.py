"""New rows are held against those of training."""

import warnings

import numpy as np
import pandas as pd
import pytest

from rrlearn.data.reader.new_rows import read_features
from rrlearn.data.reader.options import FileOptions, Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.errors import InputError

RNG = np.random.default_rng(0)
RATES = RNG.uniform(5, 29, 200).round(2)
DAYS = pd.Series(
    pd.Timestamp("2020-01-01 09:00") + pd.to_timedelta(RNG.integers(9000, size=200), "h")
)


@pytest.fixture
def follow(tmp_path):
    """Train on one column, and give a function that reads new cells of it."""

    def write(name, cells, column="x"):
        frame = pd.DataFrame({column: list(cells)})
        frame.assign(y=np.resize(["a", "b"], len(frame))).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    def follow(trained, column="x"):
        file = str(write("train.csv", trained, column))
        data = read_dataset(TableOptions(file=file, target="y", split="random"))

        def read(cells, **options):
            reading = Reading(**data.notes["reading"])
            path = write("new.csv", cells, column)
            return read_features(path, data.table.columns, reading, FileOptions(**options))

        read.values = data.table.values
        return read

    with warnings.catch_warnings(action="error"):
        yield follow


def percent(numbers):
    return [f"{number}%" for number in numbers]


@pytest.mark.parametrize("n_rows", [1, 200])
@pytest.mark.parametrize(
    ("trained", "new"),
    [
        (percent(RATES), RATES),
        (percent(RATES), RATES / 100),
        (RATES, percent(RATES)),
        (RATES / 100, percent(RATES)),
        (RATES, [f"${rate}" for rate in RATES]),
        ([f"{rate} €" for rate in RATES], RATES),
    ],
)
def test_a_sign_may_come_or_go(follow, trained, new, n_rows):
    read = follow(trained)
    assert read(new[:n_rows]).table.values == pytest.approx(read.values[:n_rows])


def test_a_lone_number_that_fits_with_and_without_its_sign_is_refused(follow):
    shares = np.append(RNG.uniform(0, 100, 195), [0.1, 0.2, 0.3, 0.4, 0.5]).round(2)
    read = follow(percent(shares))
    assert read(shares).table.values == pytest.approx(read.values)
    assert read(shares / 100).table.values == pytest.approx(read.values)
    with pytest.raises(InputError, match=r"'x' have no sign here, but had '%'"):
        read([0.5])


def test_another_currency_is_refused(follow):
    with pytest.raises(InputError, match=r"'x' have '€' here, but had '\$'"):
        follow([f"${rate}" for rate in RATES])(["€7"])


@pytest.mark.parametrize("form", ["%m/%d/%y", "%d-%b-%y"])
def test_years_of_two_digits_follow_training(follow, form):
    born = pd.Series(pd.Timestamp("1930-01-31") + pd.to_timedelta(np.arange(200) * 110, "D"))
    read = follow(born.dt.strftime("%m/%d/%Y"))
    assert (read(born.dt.strftime(form)).table.values == read.values).all()
    assert (read(born[:1].dt.strftime(form)).table.values == read.values[:1]).all()


def test_a_time_zone_may_not_come_or_go_unless_it_is_utc(follow):
    local = DAYS.astype(str)
    with pytest.raises(InputError, match="'x' have a time zone only here"):
        follow(local)(local + "+02:00")
    with pytest.raises(InputError, match="'x' have a time zone only in training"):
        follow(local + " CET")(local)
    read = follow(local + "Z")
    assert (read(local).table.values == read.values).all()


@pytest.mark.parametrize(
    ("trained", "change"),
    [
        (RATES, lambda x: 1000 * x),
        (RATES, lambda x: x / 1000),
        (RATES, lambda x: 1.8 * x + 32),
        (RATES - 17, lambda x: x / 1000),
        (np.where(RNG.random(200) < 0.7, 0, RATES), lambda x: 1000 * x),
        (1.6e9 + 1000 * RATES, lambda x: 1000 * x),
    ],
    ids=["larger", "smaller", "Fahrenheit", "around 0", "mostly 0", "milliseconds"],
)
def test_another_unit_is_refused_with_both_ranges_and_the_flag(follow, trained, change):
    read = follow(trained, "time")
    new = change(trained)
    with pytest.raises(InputError, match="--allow-shift") as refusal:
        read(new)
    for end in (trained.min(), trained.max(), new.min(), new.max()):
        assert f"{end:.6g}" in str(refusal.value)
    assert "'time'" in read(new, allow_shift=True).warnings[0]


def test_a_handful_of_rows_only_warns(follow):
    (warning,) = follow(RATES)(1000 * RATES[:5]).warnings
    assert "'x' runs from" in warning


def test_another_spelling_of_categories_or_dates_is_refused(follow):
    with pytest.raises(InputError, match=r"'female', 'male'.*Training had 'F', 'M'"):
        follow(["F", "M", "M", "F"] * 10)(["female", "male"] * 10)
    with pytest.raises(InputError, match=r"'45000'.* is no date"):
        follow(DAYS)(45000 + np.arange(20))


@pytest.mark.parametrize(
    ("column", "trained", "new"),
    [
        ("x", RATES, RNG.uniform(5, 29, 500)),
        ("x", RATES, [*RATES[:20], 1e6]),
        ("x", np.where(RNG.random(200) < 0.9, 0, RATES), [0] * 99 + [1e6]),
        ("x", RATES, np.sort(RATES)[:15]),
        ("x", DAYS, DAYS + pd.Timedelta(days=3000)),
        ("year", [2020, 2021] * 50, [2026] * 20),
        ("shop_id", np.arange(200) % 20, np.arange(20) + 500),
    ],
    ids=["sample", "outlier", "outlier among 0", "the lowest", "later", "later year", "new ids"],
)
def test_ordinary_rows_pass_without_a_word(follow, column, trained, new):
    assert follow(trained, column)(new).warnings == []


def test_a_test_file_in_another_unit_is_refused_too(tmp_path):
    for name, factor in (("train", 1), ("test", 1000)):
        pd.DataFrame({"x": factor * RATES, "y": ["a", "b"] * 100}).to_csv(tmp_path / name)
    files = {"file": str(tmp_path / "train"), "test": str(tmp_path / "test"), "target": "y"}
    with pytest.raises(InputError, match=r"test: Column 'x' runs from"):
        read_dataset(TableOptions(**files))
    assert len(read_dataset(TableOptions(**files, allow_shift=True)).labels) == 400
