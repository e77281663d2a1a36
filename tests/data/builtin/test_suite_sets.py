"""The suite's readers find what the catalog says. RRLEARN_SUITE may name a mirror of all 90."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from rrlearn.data.builtin.catalog import Counts, catalog, collection
from rrlearn.data.builtin.download import download
from rrlearn.data.builtin.prepare import parse
from rrlearn.data.dataset import Folding, split
from rrlearn.support.files import pack_archive

MIRRORS = [Path(path).resolve().as_uri() for path in os.environ.get("RRLEARN_SUITE", "").split()]
AT_HAND = [
    name
    for name, entry in (collection("suite") | collection("many")).items()
    if MIRRORS or not entry.urls
]


@pytest.mark.parametrize("name", AT_HAND)
def test_a_data_set_has_the_catalogs_counts(name, tmp_path):
    entry = catalog()[name]
    data = parse(entry, download(name, tmp_path, MIRRORS, offline=True))
    values = data.table.values
    assert (len(values), len(data.classes)) == (entry.rows, entry.classes)
    assert entry.counts == Counts(
        columns=values.shape[1],
        categorical=data.table.categorical.sum() - len(entry.text),
        smallest_class=np.bincount(data.labels).min(),
        missing=np.isnan(values).sum(),
        repeated=pd.DataFrame(values).duplicated().sum(),
    )


GROUPS = {"anuran": 60, "authorship": 25, "bach-chorales": 60, "cardiotocography": 352}
GROUPS |= {"catsup": 300, "eucalyptus": 16, "hillenbrand": 139, "japanese-vowels": 378}
GROUPS |= {"mice-protein": 72, "beer-styles": 934, "car-make": 915, "msha-injuries": 5370}
GROUPS |= {"onet-titles": 45734, "outdoor-objects": 400, "uji-rooms": 1491}


@pytest.mark.parametrize("name", [name for name in AT_HAND if catalog()[name].has_groups])
def test_a_data_set_has_its_known_groups(name, tmp_path):
    data = parse(catalog()[name], download(name, tmp_path, MIRRORS, offline=True), by_group=True)
    assert len(np.unique(data.splitter.groups)) == GROUPS[name]


def test_folds_by_group_keep_a_mouse_together_and_the_features_as_they_are(tmp_path):
    lines = [f"{row // 3}_{row % 3},{row},g,t,b,{'pq'[row // 3 % 2]}" for row in range(60)]
    (tmp_path / "m").write_text("\n".join(["MouseID,x,Genotype,Treatment,Behavior,class", *lines]))
    plain, grouped = (parse(catalog()["mice-protein"], [tmp_path / "m"], x) for x in (False, True))
    np.testing.assert_array_equal(plain.table.values, grouped.table.values)
    for data, is_together in ((plain, False), (grouped, True)):
        by_mouse = split(data, Folding(5, seed=1)).reshape(20, 3)
        assert (np.ptp(by_mouse, axis=1) == 0).all() == is_together


def test_the_suite_is_whole_and_shares_no_name_with_the_papers():
    suite = collection("suite").values()
    assert len(catalog()) == 72 + 20 + 18
    assert sum(entry.classes >= 10 for entry in suite) == 29
    assert sum(entry.groups is not None for entry in suite) == 24
    assert sum(not entry.urls for entry in suite) == 9


def parsed(folder, name, *contents, **changes):
    paths = [folder / str(number) for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    data = parse(catalog()[name].model_copy(update=changes), paths)
    return data, [data.classes[label] for label in data.labels]


def test_arff_has_a_quoted_question_mark_as_a_category(tmp_path):
    head = (
        b"@relation \xe9\n@attribute a {'?',x}\n@attribute b real\n@attribute class {p,q}\n@data\n"
    )
    data, labels = parsed(
        tmp_path, "anneal", head + b"'?',1.5,q\n?,?,p\nx,2,?\n", head + b"{0 x}\n"
    )
    assert labels == ["q", "p", "p"]
    assert data.table.columns[0].categories == ("?", "x")
    np.testing.assert_array_equal(data.table.values, [[0, 1.5], [np.nan, np.nan], [1, 0]])


def test_csv_follows_its_options(tmp_path):
    content = "\ufeffIndex,ID,f0,note\n1,m01ae,0,NA\n2,w12iy,210,\n".encode()
    data, labels = parsed(tmp_path, "hillenbrand", content)
    assert labels == ["ae", "iy"]
    assert data.table.columns[1].categories == ("NA",)
    np.testing.assert_array_equal(data.table.values, [[np.nan, 0], [210, np.nan]])


def test_several_columns_make_one_label_and_spellings_are_united(tmp_path):
    changes = {"target": ("V2", "V3"), "relabel": {"2 y": "1 x"}}
    data, labels = parsed(tmp_path, "music-origin", b"7,1,x\n8,1,y\n9,2,y\n6,,y\n", **changes)
    assert labels == ["1 x", "1 y", "1 x"]
    assert data.table.values.tolist() == [[7], [8], [9]]


def test_matlab_files_hold_the_features_in_x(tmp_path):
    savemat(tmp_path / "faces.mat", {"X": np.uint8([[1, 255], [3, 4]]), "Y": np.uint8([[2], [1]])})
    data, labels = parsed(tmp_path, "yale-faces", (tmp_path / "faces.mat").read_bytes())
    assert (data.table.values.tolist(), labels) == ([[1, 255], [3, 4]], ["2", "1"])


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("trec50", [b"b:x Caf\xe9 ?\n", b"a Who is it ?\n"]),
        ("hwu64", ["Café ?\nWho is it ?\n".encode(), b"b:x\na\n"]),
        (
            "clinc150",
            [b'{"test": [["Who is it ?", "a"]], "val": [], "train": [["Caf\\u00e9 ?", "b:x"]]}'],
        ),
    ],
)
def test_texts_come_with_their_labels(name, contents, tmp_path):
    data, labels = parsed(tmp_path, name, *contents)
    assert (data.table.texts(0), labels) == (["Café ?", "Who is it ?"], ["b:x", "a"])
    assert data.table.columns[0].is_text


def test_a_sheet_has_its_dates_as_days(tmp_path):
    sheet = {"day": pd.to_datetime(["1970-01-03", "1971-01-01"]), "y": ["NA", "b"]}
    pd.DataFrame(sheet).to_excel(tmp_path / "t.xlsx", index=False)
    changes = {"target": ("y",), "drop": (), "categorical": ()}
    data, labels = parsed(tmp_path, "msha-injuries", (tmp_path / "t.xlsx").read_bytes(), **changes)
    assert (data.table.values.tolist(), labels) == ([[2], [365]], ["NA", "b"])


def test_a_member_of_an_archive_is_read_by_its_name(tmp_path):
    content = pack_archive({"other": b"", "trainingData.csv": b"x,y\n1,a\n2,b\n"})
    assert parsed(tmp_path, "uji-rooms", content, target=("y",), drop=())[1] == ["a", "b"]
