"""Each column is read as it was meant: by what its source declares, or by its own evidence."""

import gzip
import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Read a file's bytes, or these columns as CSV with a target."""

    def read(content, sep=",", **options):
        if isinstance(content, dict):
            frame = pd.DataFrame(content)
            content = frame.assign(y=np.resize(["a", "b"], len(frame))).to_csv(index=False, sep=sep)
        (tmp_path / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(TableOptions(file=str(tmp_path / "t"), target="y", **options))

    return read


def values(data, name):
    return data.table.values_of(name).tolist()


def instants(data, name):
    """Of a column that has both a day and an hour."""
    hours = 24 * data.table.values_of(f"{name} (time)") + data.table.values_of(f"{name} (hour)")
    return [str(np.datetime64(round(60 * hour), "m")) for hour in hours]


def days(data, name):
    return [str(np.datetime64(int(day), "D")) for day in values(data, f"{name} (time)")]


def warned(data, *parts):
    return any(all(part in warning for part in parts) for warning in data.notes["warnings"])


def arff(declaration, cells):
    rows = "".join(f"{cell},{'ab'[row % 2]}\n" for row, cell in enumerate(cells))
    return f"@relation r\n@attribute x {declaration}\n@attribute y {{a,b}}\n@data\n{rows}"


@pytest.mark.parametrize(
    ("column", "categories"),
    [
        (pd.Categorical([100, 101, 102] * 10), ("100", "101", "102")),
        (pd.Categorical(["NA", "None", None] * 10), ("NA", "None")),
        (pd.Series(["NA", "EU", None] * 10), ("EU", "NA")),
        (pd.Series(["01000", "10115", "75001"] * 10), ("01000", "10115", "75001")),
    ],
)
def test_parquet_keeps_the_types_of_its_frame(read, column, categories):
    data = read(pd.DataFrame({"x": column, "y": ["a", "b"] * 15}).to_parquet())
    assert data.table.columns[0].categories == categories


def test_in_arff_only_a_question_mark_is_missing(read):
    data = read(arff("{None,Mild,NA}", ["None", "Mild", "NA", "?"]))
    assert data.table.columns[0].categories == ("Mild", "NA", "None")
    assert data.notes["missing"] == {"x": 1}


def test_a_string_of_arff_is_never_a_number(read):
    tickets = [f"0{1000 + row % 20}" for row in range(57)] + ["'A/5 211'"] * 3
    categories = read(arff("string", tickets)).table.columns[0].categories
    assert {"01000", "A/5 211"} < set(categories)


@pytest.mark.parametrize(
    ("declared", "cells"),
    [
        ('"dd/MM/yyyy HH:mm"', ["'01/02/2024 09:30'", "'03/02/2024 18:00'"]),
        ("yyMMddHHmm", ["2402010930", "2402031800"]),
        ("\"d MMM yyyy 'at' h:mm a\"", ["'1 Feb 2024 at 9:30 AM'", "'3 Feb 2024 at 6:00 PM'"]),
        ("", ["2024-02-01T09:30:00", "2024-02-03T18:00:00"]),
    ],
)
def test_a_date_of_arff_follows_its_format(read, declared, cells):
    data = read(arff(f"date {declared}", cells))
    assert instants(data, "x") == ["2024-02-01T09:30", "2024-02-03T18:00"]


def test_parquets_old_timestamps_reach_the_year_9999(read):
    ends = pa.array([datetime(9999, 12, 31), datetime(2024, 1, 31)], pa.timestamp("us"))
    file = io.BytesIO()
    table = pa.table({"x": ends, "y": ["a", "b"]})
    pq.write_table(table, file, use_deprecated_int96_timestamps=True, store_schema=False)
    assert days(read(file.getvalue()), "x") == ["9999-12-31", "2024-01-31"]


TICKS = ["1,3", "2", "2,4", "1,5", "3,4", "4,5", "1,2", "5"]
INCOMES = ["45,000", "1,250", "12,300", "7,000", "88,120", "3,000", "9,999", "20,000"]


def test_ticks_are_no_numbers_and_set_no_decimal_mark(read):
    data = read({"income": INCOMES, "ticks": TICKS})
    assert values(data, "income")[:2] == [45000, 1250]
    assert data.notes["columns"]["ticks"] == "categorical"


def test_each_column_has_its_own_decimal_mark(read):
    data = read({"a": ["1,5", "2,25"], "b": ["1,234.5", "7.25"], "c": ["950", "45,000"]})
    assert data.table.values.tolist() == [[1.5, 1234.5, 950], [2.25, 7.25, 45000]]


def test_a_column_without_evidence_follows_the_others_unless_the_separator_disagrees(read):
    columns = {"a": ["1,5", "2,25"], "b": ["1,234", "45,001"]}
    assert values(read(columns, sep=";"), "b") == [1.234, 45.001]
    with pytest.raises(InputError, match=r"line 2, column 'b'.*'decimal'"):
        read(columns)


@pytest.mark.parametrize(
    "cells",
    [
        [" $1,234.50 ", " $-   ", " $(20.00)"],
        ["R$ 1.234,50", "R$ 0,00", "-R$ 20,00"],
        ["CHF 1'234.50", "CHF 0.00", "CHF -20.00"],
        ["₹1,234.50", "₹0", "-₹20"],
        ["1 234,50 zł", "0,00 zł", "-20,00 zł"],
        ["1.234,50 EUR", "- EUR", "20,00- EUR"],
        ["Fr. 1234.50", "Fr. 0.-", "Fr. -20.-"],
        ["1.234,50 kr", "0,- kr", "-20,- kr"],
    ],
)
def test_money(read, cells):
    assert values(read({"x": cells}), "x") == [1234.5, 0, -20]


def test_indian_grouping(read):
    assert values(read({"x": ["₹12,34,567.50", "₹1,000"]}), "x") == [1234567.5, 1000]


@pytest.mark.parametrize("form", ["%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d%b%y"])
@pytest.mark.parametrize("years", [(1940, 1970, 1999), (1985, 1999, 2024), (2020, 2031, 2045)])
def test_years_of_two_digits_stay_together(read, form, years):
    dates = [f"{year}-01-31" for year in years]
    data = read({"x": pd.to_datetime(dates).strftime(form)})
    assert days(data, "x") == dates
    assert warned(data, "'x'", f"{years[0]} to {years[-1]}") == (years[0] < 2000)


@pytest.mark.parametrize(
    "cell",
    [
        "31-JAN-2024 07:30:00",
        "31jan2024 07:30:00",
        "31JAN2024:07:30:00",
        "2024/01/31 02:30:00 AM EST",
        "2024-01-31 08:30 CET",
        "31.01.2024 09:30:00 CEST",
        "2024-01-31 09:30 GMT+0200",
        "2024-01-31 09:30 UTC+02:00",
        "2024-01-31 02:30:00 GMT-5",
        "2024-01-31T08:30:00.123456789+01:00[Europe/Paris]",
        "Wed, 31 Jan 2024 07:30:00 GMT",
        "Wed Jan 31 08:30:00 CET 2024",
        "Wed Jan 31 2024 09:30:00 GMT+0200 (Eastern European Standard Time)",
        "January 31st, 2024 at 7:30 am",
        "20240131T073000Z",
        "2024-01-31 07:30 IST",
    ],
)
def test_other_programs_dates(read, cell):
    data = read({"x": [cell, "2020-05-05 05:00"]})
    assert instants(data, "x")[0] == "2024-01-31T07:30"


def test_a_time_of_day(read):
    assert values(read({"x": ["07:30", "6:15 PM"]}), "x (hour)") == [7.5, 18.25]


@pytest.mark.parametrize("form", ["2024-D{:02}", "{} kg", "{}'11", "{}:75", "2024年{}月"])
def test_digits_in_an_unknown_pattern_get_a_word(read, form):
    data = read({"x": [form.format(row % 30 + 10) for row in range(90)]})
    assert warned(data, "'x' is mostly digits")


def test_quotes_in_a_tsv_without_quoting_swallow_no_rows(read):
    lines = ["x\ttext\ty", '1\t"opens\ta', "2\tplain\tb", '3\tcloses"\ta', '4\t"open again\tb']
    assert values(read("\n".join([*lines, "5\tlast\ta"])), "x") == [1, 2, 3, 4, 5]
    assert values(read('x\ttext\ty\n1\t"two\nlines"\ta\n2\tone\tb\n'), "x") == [1, 2]


@pytest.mark.parametrize(
    "further", [["Response,Response"], ["How far?,1. How?", '{"Id": 1},{"Id": 2}'], ["km,"]]
)
def test_further_rows_of_the_header_are_left_out(read, further):
    rows = [f"{row % 7},{'ab'[row % 2]}" for row in range(20)]
    data = read("\n".join(["x,y", *further, *rows]))
    assert (len(data.labels), data.classes) == (20, ("a", "b"))
    assert data.notes["columns"] == {"x": "numeric"}
    assert warned(data, "Line 2", "header")


@pytest.mark.parametrize(("member", "kind"), [("content.xml", "ods"), ("xl/workbook.bin", "xlsb")])
def test_other_workbooks_are_refused_by_name(read, member, kind):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "")
    with pytest.raises(InputError, match=rf"\.{kind} workbook. Save it as"):
        read(file.getvalue())


def test_a_huge_cell_is_refused_before_it_is_read(read):
    with pytest.raises(InputError, match="Line 3 has over 32 MB"):
        read(gzip.compress(b"x,y\n1,a\n" + b"x" * 40_000_000 + b",b\n", 1))
