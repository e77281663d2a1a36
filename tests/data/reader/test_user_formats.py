"""Files as people save them give one data set, or a refusal that names the cause."""

import csv
import gzip
import io
import random
import tracemalloc
import uuid
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.support.errors import InputError

HEADER = ["size", "town", "ripe", "kind"]
ROWS = [
    [1234.5, "Köln", True, "a"],
    [-0.25, "New York", False, "b"],
    [None, "Oslo", True, "a"],
    [7.0, None, False, "c, d"],
]
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def as_csv(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def as_excel(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"part {number}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()


CLEAN = as_csv([HEADER, *ROWS])
SEMICOLONS = as_csv([HEADER, *ROWS], ";")
ARFF = """% fruit
@RELATION fruit
@attribute size real
@attribute town string
@attribute\tripe {true,false}
@attribute kind {a,b,'c, d'}
@data
1234.5,Köln,true,a
-0.25,'New York',false,b
?,Oslo,true,a
7,?,false,'c, d'
"""
SAVED = {
    "tabs": as_csv([HEADER, *ROWS], "\t"),
    "bars": as_csv([HEADER, *ROWS], "|"),
    "spaces": as_csv([HEADER, *ROWS], " ", quoting=csv.QUOTE_ALL),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.5", '"$1,234.50"'),
    "accountant's minus": CLEAN.replace("-0.25", "(25%)"),
    "typographic minus": CLEAN.replace("-", "−"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "title": "Harvest, by kind\n\nExported,2024\n" + CLEAN,
    "two headers": "measured,measured,measured,judged\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "totals": CLEAN + "Total,,,4\n",
    "stray spaces": SEMICOLONS.replace(";", " ; "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "mac lines": CLEAN.replace("\n", "\r"),
    "split accent": CLEAN.replace("ö", "o\u0308"),
    "missing spellings": CLEAN.replace("\n,", "\n-,").replace(",,", ",N/A,"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "excel": as_excel([["Read me"]], [["Harvest"], [], HEADER, *ROWS]),
    "parquet": as_parquet([HEADER, *ROWS]),
    "gzipped parquet": gzip.compress(as_parquet([HEADER, *ROWS])),
    "arff": ARFF,
    "arff with a range": ARFF.replace("size real", "size real [-1, 2000]"),
    "arff with last commas": ARFF.replace(",a\n", ",a,\n"),
    "arff with spaces": ARFF.replace(",'New York',false,", " 'New York'  false\t"),
    "padding": CLEAN.replace("Oslo", "Oslo\0\0\0"),
    "legend sheet": as_excel([["size", "in g"], ["kind", "a to d"]], [HEADER, *ROWS]),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "table"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(TableOptions(**{"file": str(path), "target": "kind"} | options))

    return read


def assert_same(one, other):
    assert (one.classes, one.table.columns) == (other.classes, other.table.columns)
    np.testing.assert_array_equal(one.labels, other.labels)
    np.testing.assert_array_equal(one.table.values, other.table.values)


def test_a_clean_file(read):
    data = read(CLEAN)
    expected = [[1234.5, 0, 1], [-0.25, 1, 0], [np.nan, 2, 1], [7, np.nan, 0]]
    np.testing.assert_array_equal(data.table.values, expected)
    assert data.table.values.flags.c_contiguous
    assert data.table.columns[1].categories == ("Köln", "New York", "Oslo")
    assert data.classes == ("a", "b", "c, d")
    assert (data.labels.tolist(), data.labels.dtype) == ([0, 1, 0, 2], np.int32)


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_equals_the_clean_file(read, way):
    assert_same(read(SAVED[way]), read(CLEAN))


def test_arff_quotes_and_comments(read):
    data = read(
        "@relation r\n@attribute x integer\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute code {1,2}\n@attribute kind {'a,b', 'c d', e} % not {f}\n@data\n"
        "1,2024-01-01,1,'a,b'\n2,?,2,'c d' % note\n3,?,1,e\n4.5,?,2,'e'\n"
    )
    assert data.notes["classes"] == {"a,b": 1, "c d": 1, "e": 2}
    assert data.notes["columns"] == {"x": "numeric", "code": "categorical"}
    assert data.table.values[:, 0].tolist() == [1, 2, 3, 4.5]


def test_merged_cells_hold_their_value_in_each_row(read):
    book = openpyxl.load_workbook(io.BytesIO(as_excel([["Harvest"], HEADER, *ROWS])))
    for cells in ("A1:D1", "B3:B5", "D5:D6"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    data = read(file.getvalue())
    assert data.table.columns[1].categories == ("Köln",)
    assert (data.notes["missing"]["town"], data.notes["classes"]) == (1, {"a": 3, "b": 1})
    assert "merged" not in str(data.notes["warnings"])
    book.active.merge_cells("A6:B6")
    book.save(file := io.BytesIO())
    assert "merged across columns, first in row 6" in str(read(file.getvalue()).notes["warnings"])


@pytest.mark.parametrize("make", [lambda n: [n, n], lambda n: {"n": n}, lambda n: bytes([255, n])])
def test_a_parquet_column_that_is_neither_numbers_nor_text_is_left_out(read, make):
    data = read(as_parquet([[*HEADER, "extra"], *([*row, make(n)] for n, row in enumerate(ROWS))]))
    assert_same(data, read(CLEAN))
    assert data.notes["left_out"] == {"extra": "it holds lists, records or bytes"}


def test_uuids_are_ids(read):
    ids = pa.array([uuid.UUID(int=2**127 + n).bytes for n in range(12)], pa.uuid())
    table = pa.table({"key": ids, "x": np.arange(12) / 7, "kind": ["a", "b"] * 6})
    pq.write_table(table, file := io.BytesIO())
    assert "id" in read(file.getvalue()).notes["left_out"]["key"]


def test_sparse_arff(read):
    data = read("@relation r\n@attribute x real\n@attribute kind {a,b}\n@data\n{0 2}\n{1 b}\n")
    assert (data.table.values[:, 0].tolist(), data.labels.tolist()) == ([2, 0], [0, 1])


def test_other_encodings_are_guessed_with_a_warning_or_given(read):
    text = "x,kind\n" + "1,Красная смородина\n2,Чёрная малина\n" * 10
    guessed = read(text.encode("cp1251"))
    assert_same(guessed, read(text))
    assert (
        "as in 'Красная'. If that looks wrong, set the option 'encoding'"
        in guessed.notes["warnings"][0]
    )
    assert read("x,kind\n1,č\n2,b".encode("cp1250"), encoding="cp1250").classes == ("b", "č")


def test_options_override_the_format(read):
    clean = read(CLEAN)
    assert_same(read(as_csv([HEADER, *ROWS], "^"), separator="^"), clean)
    assert_same(read("a,b,c,kind\n" + CLEAN, header_row=2), clean)
    for sheet in (2, "part 2"):
        assert_same(read(as_excel([["notes"]], [HEADER, *ROWS]), sheet=sheet), clean)
    assert_same(read(SAVED["excel"], decimal=","), clean)
    headless = read(as_csv(ROWS), header_row=0, target=4)
    np.testing.assert_array_equal(headless.table.values, clean.table.values)
    for mark, value in ((",", 1.234), (".", 1234)):
        assert read("x;kind\n1,234;a\n5;b\n", decimal=mark).table.values[0, 0] == value


def test_a_doubtful_mark_is_reported(read):
    data = read('x,kind\n"1,234",a\n5,b\n')
    assert data.table.values[0, 0] == 1234
    assert "'decimal'" in str(data.notes["warnings"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("x,kind\n", {}, "no rows"),
        (random.Random(0).randbytes(3000), {}, "not a table|'encoding'"),
        (SAVED["gzip"][:-12], {}, "cannot be read"),
        (SAVED["excel"][:-50], {}, "cannot be read"),
        (SAVED["parquet"][:-50], {}, "cannot be read"),
        (CLEAN + "1,2\n", {}, "Line 6 has 2 fields"),
        (CLEAN + "1,2,3,4,5\n", {}, "Line 6 has 5 fields"),
        ('x,kind\n1,"a\n2,b\n3,c\n', {}, "Line 2 has an unclosed quote"),
        ("x,x,kind\n1,2,a\n", {}, "repeats the name 'x'"),
        ("x;kind\n5;b\n1,234;a\n", {}, "line 3, column 'x'.*'decimal'"),
        (ARFF + "1,Oslo,true,z\n", {}, "Line 12"),
        (ARFF + "1,Oslo,true,a,{2}\n", {}, "Line 12 has a row weight"),
        ("1 1:5.1 2:0.3\n2 1:4.9\n", {"target": 1, "header_row": 0}, "LIBSVM"),
        ("0.00,0.00,a\n1.5,2.5,b\n", {}, "repeats the name '0.00'.*'header_row'"),
        ("x,kind\n1,a\n-1e39,b\n", {}, "line 3, column 'x': '-1e39' is too large"),
        (CLEAN, {"target": "knd"}, "Did you mean 'kind'"),
        (as_csv(ROWS), {}, "'header_row'"),
        (CLEAN, {"header_row": 99}, "'header_row'"),
        (CLEAN, {"encoding": "nonsense"}, "'encoding'"),
        (CLEAN, {"separator": "::"}, "'separator'"),
        (SAVED["excel"], {"sheet": "prat 2"}, "Did you mean 'part 2'"),
        (as_parquet([["x", "kind"], [1, ["a"]]]), {}, "'kind' holds lists"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=f"table.*({message})"):
        read(content, **options)


def test_paths_that_are_not_files(read, tmp_path):
    with pytest.raises(InputError, match="not a regular file"):
        read(CLEAN, file=str(tmp_path))
    with pytest.raises(InputError, match=r"absent\.csv does not exist"):
        read(CLEAN, file=str(tmp_path / "absent.csv"))


@pytest.mark.parametrize("way", ["tabs", "excel", "parquet", "arff"])
@pytest.mark.parametrize(("limit", "n"), [("max_rows", 4), ("max_columns", 4), ("max_classes", 3)])
def test_limits_are_exact(read, way, limit, n):
    assert len(read(SAVED[way], **{limit: n}).labels) == 4
    with pytest.raises(InputError, match=limit):
        read(SAVED[way], **{limit: n - 1})


def padded_excel():
    file = io.BytesIO(SAVED["excel"])
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(40_000_000))
    return file.getvalue()


def sparse_excel():
    return as_excel([HEADER, *[[]] * 5000, {"XFD": 1}])


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: gzip.compress(bytes(10**6)) * 1000, "max_unpacked_mb"),
        (lambda: gzip.compress(b"1,a\n" * 250_000) * 1000, "max_rows"),
        (lambda: b"," * 300_000 + b"kind\n", "max_columns"),
        (padded_excel, "max_unpacked_mb"),
        (sparse_excel, "max_unpacked_mb"),
        (lambda: as_parquet([["kind"], *[["a" * 10_000]] * 3000]), "max_unpacked_mb"),
    ],
)
def test_small_files_that_unpack_to_much_are_refused_in_little_memory(read, make, limit):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=limit):
            read(content, max_unpacked_mb=20)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


words = st.text("abÖß語 ,;|\t\n\"'%<", max_size=6).map(lambda text: f"x{text}y")
numbers = st.none() | st.integers(-(10**9), 10**9).map(lambda whole: whole / 100)


@seeded
@given(
    rows=st.lists(st.tuples(numbers, st.none() | words, words), max_size=6),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_any_content_survives_any_format(read, rows, separator, encoding):
    rows = [(0.5, "p", "a"), (1.5, "q", "b"), *rows]
    table = [("x", "word", "kind"), *rows]
    data = read(as_csv(table, separator).encode(encoding))
    xs, texts, labels = zip(*rows, strict=True)
    np.testing.assert_array_equal(data.table.values[:, 0], np.array(xs, float))
    categories = dict(enumerate(data.table.columns[1].categories))
    assert tuple(map(categories.get, data.table.values[:, 1])) == texts
    assert tuple(data.classes[label] for label in data.labels) == labels
    assert_same(read(as_parquet(table)), data)
    assert_same(read(as_excel(table)), data)


@settings(seeded, max_examples=150)
@given(
    way=st.sampled_from(["decimal commas", "title", "utf-16", "gzip", "excel", "parquet", "arff"]),
    at=st.integers(0, 5000),
    junk=st.binary(max_size=4) | st.text(',;"\n1e.-', max_size=4).map(str.encode),
)
def test_damage_gives_a_sound_table_or_a_refusal(read, way, at, junk):
    content = SAVED[way].encode() if isinstance(SAVED[way], str) else SAVED[way]
    at %= len(content)
    with suppress(InputError):
        data = read(content[:at] + junk + content[at + 2 :])
        assert data.table.values.shape == (len(data.labels), len(data.table.columns))
        assert not np.isinf(data.table.values).any()


def read_lines(tmp_path, lines, **options):
    (tmp_path / "t.csv").write_text("\n".join(lines) + "\n")
    options = TableOptions(file=str(tmp_path / "t.csv"), target="y", split="random", **options)
    return read_dataset(options)


@pytest.mark.parametrize("row", [5, 150])
def test_apostrophes_as_quotes_are_read_or_named(tmp_path, row):
    lines = ["y;town", *(f"{'ab'[number % 2]};{'Oslo' * (number % 3)}x" for number in range(200))]
    lines[row] = "a;'Rome; Italy'"
    if row > 100:
        with pytest.raises(InputError, match=r"Line 151 .* apostrophes .* 'quote'"):
            read_lines(tmp_path, lines)
    data = read_lines(tmp_path, lines, quote="'" if row > 100 else None)
    assert "Rome; Italy" in data.table.columns[0].categories
    assert data.notes["reading"]["quote"] == "'"


def test_an_apostrophe_that_starts_a_cell_stays_text(tmp_path):
    lines = ["y,town", *["a,'s-Hertogenbosch", "b,Oslo", "b,'t Zand'"] * 9]
    assert read_lines(tmp_path, lines).table.columns[0].categories[0] == "'s-Hertogenbosch"


@pytest.mark.parametrize(
    ("name", "odd", "is_code"),
    [("area", "98115-4820", True), ("Zip code", "K1A 0B1", True), ("gzip", "98o15", False)],
)
def test_postcodes_are_categories_and_a_typo_is_refused(tmp_path, name, odd, is_code):
    lines = [
        f"y,{name}",
        *(f"{'ab'[row % 2]},{98100 + row % 30}" for row in range(200)),
        f"a,{odd}",
    ]
    if is_code:
        assert odd in read_lines(tmp_path, lines).table.columns[0].categories
    else:
        with pytest.raises(InputError, match="is not a number"):
            read_lines(tmp_path, lines)


@pytest.mark.parametrize(
    ("labels", "are_lists"),
    [
        (["Drama", "Crime", "Drama|Crime"], True),
        (["tea, milk", "milk, tea", "tea, lemon"], True),
        (["['a']", "['b']", "['a', 'b']"], True),
        (["Lager, pale", "Lager, dark", "Stout"], False),
        (["0|1|106", "1|0|106"], False),
    ],
)
def test_labels_that_list_classes_get_a_warning(tmp_path, labels, are_lists):
    lines = ["x,y", *(f'{row % 7 / 2},"{label}"' for row, label in enumerate(labels * 20))]
    warnings = read_lines(tmp_path, lines).notes["warnings"]
    assert any("list several classes" in warning for warning in warnings) == are_lists
