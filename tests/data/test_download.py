import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rrlearn.data import download
from rrlearn.data.catalog import SourceFile, catalog
from rrlearn.support.errors import InputError

CONTENT = b"1,2,a\n" * 100
FILE = SourceFile(path="set/set.data", sha256=(hashlib.sha256(CONTENT).hexdigest(),))


@pytest.fixture
def server(monkeypatch):
    """The first part of a path says how the server behaves."""
    requests = Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind = self.path.split("/")[1]
            requests[kind] += 1
            if kind == "missing" or (kind == "flaky" and requests[kind] < 3):
                return self.send_error(404 if kind == "missing" else 503)
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            bodies = {"truncated": CONTENT[:50], "corrupt": CONTENT.upper()}
            return self.wfile.write(bodies.get(kind, CONTENT))

    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}", requests
        http.shutdown()


@pytest.mark.parametrize(("kind", "attempts"), [("good", 1), ("flaky", 3)])
def test_a_download_arrives_and_is_then_reused(server, tmp_path, kind, attempts):
    url, requests = server
    for _ in range(2):
        download.fetch("set", FILE, tmp_path, None, f"{url}/{kind}")
    assert (tmp_path / FILE.path).read_bytes() == CONTENT
    assert requests == {kind: attempts}


@pytest.mark.parametrize(
    ("kind", "reason"), [("truncated", "cut short"), ("corrupt", "corrupt"), ("missing", "404")]
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, tmp_path, kind, reason):
    with pytest.raises(InputError, match=f"(?s)set/set.data.*/{kind}/.*{reason}.*mirror=DIR"):
        download.fetch("set", FILE, tmp_path, None, f"{server[0]}/{kind}")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_sources_are_tried_in_order(server, tmp_path):
    url, requests = server
    download.fetch("set", FILE, tmp_path / "a", f"{url}/good", f"{url}/missing")
    download.fetch("set", FILE, tmp_path / "b", str(tmp_path / "a"), f"{url}/missing")
    assert requests == {"good": 1}
    (tmp_path / "b" / FILE.path).write_text("damaged")
    download.fetch("set", FILE, tmp_path / "b", f"{url}/corrupt", f"{url}/good")
    assert (tmp_path / "b" / FILE.path).read_bytes() == CONTENT
    download.fetch("car", catalog()["car"].files[0], tmp_path, f"{url}/missing", f"{url}/good")
    assert requests == {"good": 2, "corrupt": 1, "missing": 1}
