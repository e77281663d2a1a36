"""Arrow's quick way through a text file gives what reading it line by line gives."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from rrlearn.data.reader.formats import delimited
from rrlearn.data.reader.formats.detect import _read_text
from rrlearn.data.reader.options import Expected, FileOptions
from rrlearn.support.errors import InputError

USUAL = st.sampled_from(["1", "a", "", " b", "é", "NA", '"c,d"', '"e""f"'])
ODD = st.text('a, "\n\r\t\0\ufeff\\', max_size=4)
LINES = st.lists(st.lists(USUAL | USUAL | USUAL | ODD, min_size=2, max_size=2), max_size=4)


def outcome(data):
    try:
        cells = _read_text(data, FileOptions(separator=",", encoding="utf-8"), Expected(["x", "y"]))
    except InputError as error:
        return str(error)
    return cells.lines.tolist(), {name: cells.texts(name).tolist() for name in cells.columns}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    LINES,
    st.sampled_from(["", "\ufeff", "Title\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_both_ways_agree(lines, opening, end, is_closed):
    data = (opening + end.join(map(",".join, [["x", "y"], *lines])) + end * is_closed).encode()
    with patch.object(delimited, "read_regular", return_value=None):
        expected = outcome(data)
    assert outcome(data) == expected


def test_a_usual_file_takes_the_quick_way():
    with patch.object(delimited, "collect_rows", side_effect=AssertionError):
        found = outcome('\ufeffx,y\r\n1,"é,b"\r\n2,\r\n'.encode())
    assert found == ([2, 3], {"x": ["1", "2"], "y": ["é,b", ""]})
