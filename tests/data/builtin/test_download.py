import gzip
import hashlib
import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from rrlearn.data import urls
from rrlearn.data.builtin.catalog import SourceFile, catalog
from rrlearn.data.builtin.download import download
from rrlearn.data.builtin.prepare import parse
from rrlearn.support.errors import InputError

CONTENT = b"1,2,a\n" * 100
PATH = "set/set.data"


@pytest.fixture
def get(server, tmp_path, monkeypatch):
    """Fetches a small data set from addresses on the server, and gives its rows."""

    def fetch_rows(*addresses, mirrors=(), folder=tmp_path, path=PATH, **more):
        file = SourceFile(path=path, sha256=(hashlib.sha256(CONTENT).hexdigest(),), **more)
        sources = tuple(f"{server.url}/{address}" for address in addresses)
        changes = {"urls": sources, "files": (file,), "columns": "a b CLASS"}
        entry = catalog()["glass"].model_copy(update=changes)
        monkeypatch.setitem(catalog(), "set", entry)
        return len(parse(entry, download("set", folder, mirrors)).labels)

    return fetch_rows


@pytest.mark.parametrize("failures", [0, 2])
def test_a_download_arrives_and_is_then_reused(server, get, failures):
    server.files["/a/set.data"] = CONTENT
    server.failures["/a/set.data"] = failures
    assert get("a/") == get("a/") == 100
    assert server.requests == {"/a/set.data": failures + 1}


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("short/", "cut short"),
        ("corrupt/", "corrupt"),
        ("packed/", "cannot be unpacked"),
        ("missing/", "404"),
        ("page.zip", "not a zip archive"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(
    server, get, tmp_path, address, reason
):
    server.files["/short/set.data"] = CONTENT[:50]
    server.headers["/short/set.data"] = {"Content-Length": len(CONTENT)}
    server.files["/corrupt/set.data"] = CONTENT.upper()
    server.files["/packed/set.data"] = gzip.compress(CONTENT, mtime=0)[:20]
    server.files["/page.zip"] = b"<html></html>"
    with pytest.raises(InputError, match=f"(?s){PATH}.*/{address}.*{reason}.*mirror=DIR"):
        get(address)
    assert [path.name for path in tmp_path.rglob("*")] == ["set"]


def test_sources_are_tried_in_order(server, get, tmp_path):
    server.files[f"/mirror/{PATH}"] = server.files["/a/set.data"] = CONTENT
    get("a/", mirrors=[f"{server.url}/empty", f"{server.url}/mirror"], folder=tmp_path / "a b")
    assert server.requests == {f"/empty/{PATH}": 1, f"/mirror/{PATH}": 1}
    server.requests.clear()
    get("a/", mirrors=[(tmp_path / "a b").as_uri()])
    assert not server.requests
    (tmp_path / PATH).write_text("the user's own")
    assert get("a/") == 100
    assert [path.read_text() for path in tmp_path.glob(f"{PATH}.*.rejected")] == ["the user's own"]


def test_a_zip_archive_serves_when_the_folder_is_gone(server, get):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("README", "")
        archive.writestr("inner/set.data", CONTENT)
    server.files["/set.zip"] = content.getvalue()
    assert get("gone/", "set.zip") == 100


@pytest.mark.parametrize("wrong", [b"<!DOCTYPE html>\n<p>Please sign in</p>", b"", CONTENT[:300]])
def test_an_unverified_file_must_hold_its_records(server, get, tmp_path, capsys, wrong):
    server.files["/wrong/set.data"] = wrong
    server.files["/other/set.data"] = CONTENT.replace(b",", b", ")
    (tmp_path / "set").mkdir()
    (tmp_path / PATH).write_bytes(wrong)
    assert get("wrong/", "other/", rows_if_unverified=100) == 100
    assert "differs from the known copies" in capsys.readouterr().err


def compress(content):
    """Unix `compress` of under 256 bytes, as literal codes of nine bits."""
    bits = (np.frombuffer(content, np.uint8)[:, None].astype(int) >> np.arange(9)) & 1
    return b"\x1f\x9d\x90" + np.packbits(bits.ravel(), bitorder="little").tobytes()


@pytest.mark.parametrize(
    ("name", "body", "headers"),
    [
        ("set.gz", gzip.compress(CONTENT, 1, mtime=0), {}),
        ("set.gz", gzip.compress(CONTENT, mtime=0), {"Content-Encoding": "x-gzip"}),
        ("set.Z", gzip.compress(CONTENT, mtime=0), {}),
        ("set.Z", CONTENT, {}),
    ],
)
def test_the_unpacked_content_decides(server, get, name, body, headers):
    server.files[f"/a/{name}"] = body
    server.headers[f"/a/{name}"] = headers
    assert get("a/", path=name) == 100


def test_unix_compress_is_unpacked(tmp_path):
    (tmp_path / "set.Z").write_bytes(compress(CONTENT[:120]))
    entry = catalog()["glass"].model_copy(update={"columns": "a b CLASS"})
    assert len(parse(entry, [tmp_path / "set.Z"]).labels) == 20


def test_a_tls_error_is_called_one(server, get):
    with pytest.raises(InputError, match=r"https://127.*TLS failed.*SSL"):
        get(mirrors=[server.url.replace("http:", "https:")])


@pytest.mark.parametrize(("header", "pause"), [("7", 7), ("120", 120), ("soon", 0)])
def test_a_busy_server_gets_the_pause_that_it_asks_for(server, get, monkeypatch, header, pause):
    pauses = []
    monkeypatch.setattr(urls, "time", SimpleNamespace(sleep=pauses.append))
    server.files["/a/set.data"], server.failures["/a/set.data"] = CONTENT, 1
    server.retry_after = header
    assert get("a/") == 100
    assert pauses == [0, pause]


def test_a_server_that_is_busy_for_long_is_not_awaited(server, get):
    server.failures["/a/set.data"], server.retry_after = 1, "121"
    with pytest.raises(InputError, match="HTTP 503, try again in 121 seconds"):
        get("a/")


@pytest.mark.parametrize(("name", "is_packed"), [("t.csv.gz", True), ("t.csv", False)])
def test_a_content_encoding_is_undone_unless_it_is_the_files_own(server, tmp_path, name, is_packed):
    packed = server.files[f"/{name}"] = gzip.compress(CONTENT)
    server.headers[f"/{name}"] = {"Content-Encoding": "gzip"}
    urls.fetch_first(tmp_path / name, [urls.Url(f"{server.url}/{name}")], Path.stat, "", "")
    assert (tmp_path / name).read_bytes() == (packed if is_packed else CONTENT)
