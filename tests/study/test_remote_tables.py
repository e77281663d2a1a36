"""A study's tables by URL and by OpenML id, from a loopback server."""

import hashlib
import json
from contextlib import chdir

import pytest
import yaml

from rrlearn.automl.request import read_request
from rrlearn.pipeline.data_jobs import plan_fetch, with_files
from rrlearn.pipeline.plan import make_plan
from rrlearn.pipeline.steps.downloading import fetch_ahead
from rrlearn.study import remote_tables
from rrlearn.support.errors import InputError
from workdir import table

CSV = table().to_csv(index=False).encode()
SHA256 = hashlib.sha256(CSV).hexdigest()
ARFF = "\n".join(
    [
        "@relation mice",
        "@attribute cage numeric",
        "@attribute weight numeric",
        "@attribute strain {p,q}",
        "@attribute class {a,b}",
        "@data",
        *(f"{row // 4},{row % 7},{'pq'[row % 2]},{'ab'[row % 2]}" for row in range(40)),
    ]
).encode()


@pytest.fixture
def planned(tmp_path):
    """Plans a study of one table, and gives how that was read."""

    def plan(entry, folder=tmp_path, **config):
        study = {"tables": [entry], "datasets": ["glass"], "methods": ["c45.native.none"]}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        request = read_request(config | {"study": str(tmp_path / "study.yaml")}, folder)
        folder.mkdir(exist_ok=True)
        with chdir(folder):
            fetch_ahead(**plan_fetch(request).settings)
        return make_plan(with_files(request)).study.user_tables

    return plan


@pytest.fixture
def openml(server, monkeypatch):
    """Serves data set 7, with the keys and the types of OpenML's own answers."""
    monkeypatch.setattr(remote_tables, "OPENML", f"{server.url}/api")

    def serve(**changes):
        description = {
            "id": "7",
            "name": "mice",
            "format": "ARFF",
            "licence": "Public",
            "url": f"{server.url}/download/1/mice.arff",
            "default_target_attribute": "class",
            "row_id_attribute": "cage",
            "ignore_attribute": ["strain"],
            "md5_checksum": hashlib.md5(ARFF).hexdigest(),
        }
        answer = {"data_set_description": description | changes}
        server.files["/api/7"] = json.dumps(answer).encode()
        server.files["/download/1/mice.arff"] = ARFF

    return serve


@pytest.mark.slow
def test_a_study_runs_from_its_file_alone_and_then_without_the_server(server, workdir):
    server.files["/my%20plants.csv?raw=1"] = CSV
    url = f"{server.url}/my%20plants.csv?raw=1"
    entry = {"url": url, "sha256": SHA256.upper(), "target": "species", "credit": "A <garden>"}
    workdir.study("c45.native.none", tables=[entry]).run("--dry-run")
    assert not server.requests
    workdir.run()
    assert workdir.table()["dataset"].tolist() == ["my_plants"]
    assert workdir.table("datasets")["credit"].tolist() == [f"A <garden>; {url}"]
    assert "Nothing to be done" in workdir.run()
    assert server.requests.total() == 1


def test_another_file_at_the_address_is_refused_with_its_checksum(server, planned, tmp_path):
    server.files["/t.csv"] = CSV
    entry = {"url": f"{server.url}/t.csv", "sha256": "f" * 64, "target": "species"}
    with pytest.raises(InputError, match=f"(?s)the table 't'.*sha256 is {SHA256}.*exclude=t"):
        planned(entry)
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    server.requests.clear()
    assert planned(entry, exclude="t") == {}
    assert not server.requests


def test_any_of_several_mirrors_may_have_it(server, planned, tmp_path):
    for name in ("empty", "full"):
        (tmp_path / name).mkdir()
    (tmp_path / "full" / "t.csv").write_bytes(CSV)
    entry = {"url": f"{server.url}/t.csv", "sha256": SHA256, "target": "species"}
    (read,) = planned(entry, mirror="empty,full").values()
    assert read.sha256 == {"table": SHA256}
    assert not server.requests


@pytest.mark.parametrize("ignored", ["strain", ["strain"]])
def test_openml_names_the_target_and_the_columns_to_leave_out(openml, planned, ignored):
    openml(ignore_attribute=ignored)
    ((dataset, read),) = planned({"openml": 7}).items()
    assert dataset.name == "openml-7"
    assert list(read.notes["columns"]) == ["weight"]
    assert read.credit == "mice; OpenML 7; licence: Public"
    (read,) = planned({"openml": 7, "target": "strain", "group": "cage"}).values()
    assert list(read.notes["columns"]) == ["weight", "class"]


def test_openmls_own_slips_do_not_stop_a_study(openml, planned, capsys):
    openml(ignore_attribute=["none", '"strain","other"'], md5_checksum="0", status="deactivated")
    (read,) = planned({"openml": 7, "sha256": hashlib.sha256(ARFF).hexdigest()}).values()
    assert list(read.notes["columns"]) == ["weight"]
    assert "OpenML has deactivated 'openml-7'" in capsys.readouterr().err


def test_a_colleagues_downloads_serve_as_a_mirror(server, openml, planned, tmp_path):
    openml()
    expected = planned({"openml": 7})
    server.files.clear()
    mirror = str(tmp_path / "data" / "raw")
    (found,) = planned({"openml": 7}, folder=tmp_path / "elsewhere", mirror=mirror).values()
    assert [found.sha256] == [read.sha256 for read in expected.values()]


@pytest.mark.parametrize(
    ("entry", "changes", "message"),
    [
        ({"openml": 8}, {}, "api/8: HTTP 404"),
        ({"openml": 7}, {"md5_checksum": "0"}, "its md5 is"),
        ({"openml": 7, "sha256": SHA256}, {}, "its sha256 is"),
        ({"openml": 7}, {"url": None}, "not OpenML's description"),
        ({"openml": 7}, {"default_target_attribute": None}, "Give the table a 'target'"),
        ({"openml": 7, "file": "t.csv"}, {}, "tables.0.*exactly one of"),
        ({"url": "http://127.0.0.1/t.csv", "target": "y"}, {}, "needs its file's 'sha256'"),
        ({"openml": 7, "sha256": "abc"}, {}, "64 hexadecimal"),
        ({"file": "t.csv"}, {}, "needs a 'target'"),
    ],
)
def test_a_fault_is_named(openml, planned, entry, changes, message):
    openml(**changes)
    with pytest.raises(InputError, match=message):
        planned(entry)
