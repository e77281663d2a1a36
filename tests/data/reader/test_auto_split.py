"""What `split=auto` finds, and what it leaves alone."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import simulated
from rrlearn.data.reader.notes import describe
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_cases


@pytest.fixture
def read(tmp_path):
    def read(frame, found=None, **options):
        frame.to_csv(tmp_path / "rows.csv", index=False)
        return read_cases(
            TableOptions(file=str(tmp_path / "rows.csv"), target="y", **options), found
        )

    return read


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def cases(table):
    return [case["rows"] for case in table.datasets[0].notes["cases"]]


def features(data):
    return [column.name for column in data.table.columns]


def same_groups(first, second):
    return (pd.factorize(first)[0] == pd.factorize(second)[0]).all()


def flipping(rng, n_rows=600):
    """The meaning of x0 turns round as time goes on."""
    day = np.arange(n_rows)
    x = rng.normal(size=(n_rows, 2))
    turned = np.cos(day / 150) * x[:, 0] + np.sin(day / 150) * x[:, 1]
    y = simulated.CLASSES[np.digitize(turned, [-0.4, 0.4])]
    frame = pd.DataFrame({"x0": x[:, 0], "x1": x[:, 1], "y": y})
    return frame.assign(date=np.datetime64("2020-01-01") + day).sample(frac=1, random_state=0)


SPELLINGS = {
    "number": lambda who: 7 * who,
    "word": lambda who: "".join("abcdefghij"[int(digit)] for digit in str(who)),
    "code": lambda who: f"P{who}",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_entity_is_found_under_any_name_and_only_the_part_for_known_ones_sees_it(
    read, rng, spelling
):
    rows, _ = simulated.groups(rng)
    rows = rows.assign(who=rows["who"].map(SPELLINGS[spelling]))
    table = read(rows)
    assert cases(table) == ["new_groups", "similar"]
    new, known = table.datasets
    assert same_groups(new.splitter.groups, rows["who"])
    assert "who" in features(known) and "who" not in features(new)
    assert known.checksum() == read(rows, split="random").datasets[0].checksum()


@pytest.mark.parametrize("form", ["{who}_{row}", "P{who}v{row}", "lab2/{who}-{row}.png"])
def test_an_entity_is_found_in_the_stem_of_an_id(read, rng, form):
    rows, _ = simulated.groups(rng)
    ids = [form.format(who=who, row=row) for row, who in enumerate(rows["who"])]
    table = read(rows.assign(who=ids))
    assert cases(table) == ["new_groups", "similar"]
    assert same_groups(table.datasets[0].splitter.groups, rows["who"])
    assert same_groups(table.datasets[1].table.keys, rows["who"])


def test_an_entity_is_found_in_a_dropped_column_and_a_blank_is_none(read, rng):
    rows, _ = simulated.groups(rng)
    rows["who"] = rows["who"].astype("Int64").mask(np.arange(len(rows)) < 5)
    groups = read(rows, drop="who").datasets[0].splitter.groups
    assert same_groups(groups[5:], rows["who"][5:])
    assert np.bincount(groups)[groups[:5]].tolist() == [1] * 5


def test_an_entity_is_found_that_shows_only_in_its_own_classes(read, rng):
    who = rng.integers(100, size=1000)
    labels = np.where(rng.random(1000) < 0.7, who * 7 % 11 % 3, rng.integers(3, size=1000))
    rows = pd.DataFrame({"x": rng.random(1000), "q": who, "y": simulated.CLASSES[labels]})
    assert read(rows).dependence.entity == "q"


def test_the_entities_of_a_large_table_are_found_in_a_sample(read, rng):
    rows = pd.concat(
        simulated.groups(rng)[1].assign(who=lambda rows, part=part: rows["who"] + 1000 * part)
        for part in range(15)
    )
    assert read(rows.sample(frac=1, random_state=0)).dependence.entity == "who"


def test_copies_stay_together_and_need_no_warning(read, rng):
    rows, _ = simulated.copies(rng)
    table = read(rows.assign(id=range(len(rows))))
    assert cases(table) == ["not_copies", "similar"]
    assert same_groups(table.datasets[0].splitter.groups, rows["x0"] * 1000 + rows["x1"] * np.pi)
    assert not any("Duplicate" in warning for warning in table.datasets[0].notes["warnings"])


def test_an_oversampled_class_counts_as_copies(read, rng):
    rows, _ = simulated.independent(rng)
    rare = rows[rows["y"] == "a"][:15]
    assert cases(read(pd.concat([rows[rows["y"] != "a"], *[rare] * 7]))) == [
        "not_copies",
        "similar",
    ]


def test_rows_that_repeat_by_chance_are_left_alone(read, rng):
    rows = pd.DataFrame(rng.integers(3, size=(600, 4))).add_prefix("x")
    rows["y"] = simulated.CLASSES[(rows["x0"] + rows["x1"] + (rng.random(600) < 0.2)) % 3]
    assert cases(read(rows)) == ["similar"]


@pytest.mark.parametrize("seed", range(5))
def test_measurements_categories_and_an_idle_id_are_left_alone(read, seed):
    rng = np.random.default_rng(seed)
    rows = simulated.independent(rng)[1][:1000]
    rows = rows.assign(
        age=(40 + 12 * rows["x0"]).round(),
        colour=np.where(rows["x1"] > 0, "red", rng.choice(["blue", "green"], 1000)),
        shop_id=rng.integers(60, size=1000),
        birth_date=np.datetime64("1980-01-01") + (2000 * rows["x2"]).to_numpy(int),
    )
    assert cases(read(rows.drop(columns=["x0", "x2"]))) == ["similar"]


def test_a_few_codes_that_only_tell_the_class_are_categories(read, rng):
    code = rng.integers(12, size=400)
    labels = np.where(rng.random(400) < 0.9, code % 3, rng.integers(3, size=400))
    rows = pd.DataFrame({"x": rng.random(400), "kind": code, "y": simulated.CLASSES[labels]})
    assert cases(read(rows.assign(kind="K" + rows["kind"].astype(str)))) == ["similar"]


def test_a_drift_makes_later_rows_the_headline_and_the_date_stays_a_feature(read, rng):
    rows = flipping(rng)
    table = read(rows)
    assert cases(table) == ["later", "similar"]
    assert (table.datasets[0].splitter.times == rows.index).all()
    assert "date (time)" in features(table.datasets[0])
    assert "For new rows with a later 'date'" in describe(table.datasets[0].notes)


def test_a_year_is_a_time_too(read, rng):
    rows = flipping(rng)
    assert cases(read(rows.assign(date=1990 + rows.index // 30))) == ["later", "similar"]


def test_a_date_without_a_drift_gets_the_second_figure(read, rng):
    rows = simulated.independent(rng)[1][:1000]
    dates = np.datetime64("2020-01-01") + rng.integers(500, size=1000)
    assert cases(read(rows.assign(date=dates))) == ["similar", "later"]


def test_an_entity_and_a_drift_give_later_rows_of_other_groups(read, rng):
    rows = flipping(rng, 900)
    who = rng.integers(60, size=900)
    rows = rows.assign(user=who, y=np.where(who % 4, rows["y"], simulated.CLASSES[who // 4 % 3]))
    assert cases(read(rows)) == ["later_new_groups", "later", "similar"]


def test_neighbours_that_are_alike_give_a_second_figure(read, rng):
    rows = simulated.groups(rng)[0].sort_values("who").drop(columns="who")
    assert cases(read(rows)) == ["similar", "other_batches"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"split": "random"}, "similar"),
        ({"group": "half"}, "new_groups"),
        ({"time": "x0"}, "later"),
        ({"group": "who", "time": "x0"}, "later_new_groups"),
    ],
)
def test_an_option_overrides_the_search(read, rng, options, expected):
    rows, _ = simulated.groups(rng)
    assert cases(read(rows.assign(half=rows.index % 2), **options)) == [expected]


def test_what_was_found_gives_the_same_data_sets_without_a_search(read, rng):
    rows, _ = simulated.groups(rng)
    searched = read(rows)
    told = read(rows, searched.dependence)
    assert [data.checksum() for data in told.datasets] == [
        data.checksum() for data in searched.datasets
    ]


@pytest.mark.parametrize(("option", "column"), [*product(["group", "time"], ["one", "of_class"])])
def test_too_few_groups_or_periods_are_said_and_not_refused(read, rng, option, column):
    rows, _ = simulated.independent(rng)
    rows = rows.assign(one=1, of_class=pd.factorize(rows["y"])[0]).drop(
        columns="one" if column == "of_class" else "of_class"
    )
    table = read(rows, **{option: column})
    has_periods = (option, column) == ("time", "of_class")
    assert cases(table) == ["later" if has_periods else "similar"]
    said = any("cannot be estimated" in doubt for doubt in table.datasets[0].notes["doubts"])
    assert said != has_periods


def doubts(table):
    return " ".join(table.datasets[0].notes["doubts"])


@pytest.mark.parametrize("first", [2**53 - 1000, 2**62])
def test_ids_are_compared_as_they_are_written(read, rng, first):
    rows, _ = simulated.groups(rng)
    table = read(rows.assign(who=rows["who"] + first))
    assert same_groups(table.datasets[0].splitter.groups, rows["who"])


@pytest.mark.parametrize("column", ["kind", "x0"])
def test_sorting_a_file_changes_nothing(read, rng, column):
    rows = simulated.independent(rng)[1][:900]
    kind = rng.integers(12, size=900)
    rows = rows.assign(kind=np.array(list("pqrstuvwxyzo"))[kind], x1=rows["x1"] + kind)
    rows["y"] = rows["y"].where(rng.random(900) < 0.3, simulated.CLASSES[kind % 3])
    assert cases(read(rows.sort_values(column))) == cases(read(rows)) == ["similar"]


@pytest.mark.parametrize("rates", [[1, 1.0753, 0.7576], [1000, 1075, 758]])
def test_an_amount_with_popular_values_is_no_entity(read, rng, rates):
    years, country = rng.integers(20, size=1500), rng.integers(3, size=1500)
    salary = (35 + 3 * years + 6 * rng.normal(size=1500)).round() * np.array(rates)[country]
    rows = pd.DataFrame({"salary": salary, "years": years, "y": simulated.CLASSES[country]})
    assert cases(read(rows)) == ["similar"]


def test_a_second_entity_is_named_unless_it_lies_within_the_first(read, rng):
    student, lecturer = rng.integers(50, size=(2, 1500))
    marks = rng.normal(size=50)[student] + rng.normal(size=50)[lecturer]
    rows = pd.DataFrame({"student_id": student, "x": rng.random(1500)})
    rows["y"] = simulated.CLASSES[np.digitize(marks, [-0.6, 0.6])]
    table = read(rows.assign(lecturer_id=lecturer))
    (second,) = {"student_id", "lecturer_id"} - {table.dependence.entity}
    assert f"'{second}' are alike too" in doubts(table)
    assert "alike too" not in doubts(read(rows.assign(term_id=2 * student + lecturer % 2)))


def test_near_copies_stay_together(read, rng):
    rows, _ = simulated.near_copies(rng)
    table = read(rows)
    assert cases(table) == ["not_copies", "similar"]
    groups = pd.Series(table.datasets[0].splitter.groups).groupby(rows.index.to_numpy())
    assert (groups.nunique() == 1).mean() > 0.95


def test_interpolated_rows_are_named(read, rng):
    rows, _ = simulated.independent(rng)
    rare = rows[rows["y"] == "a"][:15].drop(columns="y")
    first, second = rare.to_numpy()[rng.integers(15, size=(2, 150))]
    made = pd.DataFrame(first + rng.random((150, 1)) * (second - first), columns=rare.columns)
    assert "oversampling" in doubts(read(pd.concat([rows[rows["y"] != "a"], made.assign(y="a")])))
    assert not doubts(read(rows))


WRITTEN_TIMES = {
    "hours of one day": lambda date: pd.Timestamp("2020-01-01") + (date - date.min()) / 700,
    "quarters": lambda date: date.dt.to_period("Q").astype(str),
    "quarters first": lambda date: "Q" + date.dt.quarter.astype(str) + date.dt.strftime(" %Y"),
    "weeks": lambda date: date.dt.strftime("%G-W%V"),
    "some blanks": lambda date: date.mask(date.index % 5 == 0),
}


@pytest.mark.parametrize("form", WRITTEN_TIMES)
def test_a_drift_is_found_in_any_form_and_behind_other_dates(read, rng, form):
    rows = flipping(rng)
    others = {name: np.datetime64("2010-01-01") + rng.integers(900, size=600) for name in "ab"}
    rows = rows.assign(**others, when=WRITTEN_TIMES[form](rows.pop("date")))
    table = read(rows)
    assert table.dependence.time == "when (time)" and table.dependence.drifts
    data = table.datasets[0]
    for fold in data.splitter.split(data.labels, 5, 0):
        assert rows["when"].iloc[np.append(fold.train, fold.test)].notna().all()
        assert rows.index[fold.train].max() < rows.index[fold.test].min() + 7
        assert len(fold.train) > 0.35 * len(rows)


def test_a_drift_in_a_date_that_most_rows_lack_is_named(read, rng):
    rows = flipping(rng, 900)
    table = read(rows.assign(date=rows["date"].where(rows.index % 5 < 2)))
    assert cases(table) == ["similar"]
    assert "a later 'date' are harder" in doubts(table)
