import gzip

import numpy as np
import pytest

from helpers import FILES
from rrlearn.data.builtin.catalog import catalog
from rrlearn.data.builtin.download import download
from rrlearn.data.builtin.prepare import parse

# Rows, categorical and numeric columns, and the majority's error, from Fürnkranz's Table 1.
BUNDLED = {
    "abalone": (4177, 1, 7, 83.5),
    "car": (1728, 6, 0, 30.0),
    "glass": (214, 0, 9, 64.5),
    "image": (2310, 0, 19, 85.7),
    "sat": (6435, 0, 36, 76.2),
    "vehicle": (846, 0, 18, 74.2),
    "vowel": (990, 0, 10, 90.9),
    "yeast": (1484, 0, 8, 68.8),
}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_set_has_the_papers_size(name, tmp_path):
    entry = catalog()[name]
    data = parse(entry, download(name, tmp_path, mirrors=(), offline=True))
    kinds, sizes = data.table.categorical, np.bincount(data.labels)
    default_error = round(100 - 100 * sizes.max() / sizes.sum(), 1)
    assert (len(data.labels), kinds.sum(), (~kinds).sum(), default_error) == BUNDLED[name]
    assert len(data.classes) == entry.classes


def test_covertypes_reader_on_an_excerpt(tmp_path):
    excerpt = FILES / "covertype-excerpt.data"
    (packed := tmp_path / "covtype.data.gz").write_bytes(gzip.compress(excerpt.read_bytes()))
    data, expected = parse(catalog()["covertype"], [packed]), np.loadtxt(excerpt, delimiter=",")
    assert data.table.categorical.tolist() == [False] * 10 + [True] * 44
    assert (data.table.values[:, :10] == expected[:, :10]).all()
    assert [int(data.classes[label]) for label in data.labels] == expected[:, -1].tolist()
    for index, column in enumerate(data.table.columns[10:], 10):
        spelled = [column.categories[int(code)] for code in data.table.values[:, index]]
        assert list(map(int, spelled)) == expected[:, index].tolist()
