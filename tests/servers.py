"""A server on this machine, for the tests of downloads."""

import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rrlearn.data import urls


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests[self.path] += 1
        if server.requests[self.path] <= server.failures.get(self.path, 0):
            self.send_response(503)
            self.send_header("Retry-After", server.retry_after)
            return self.end_headers()
        if self.path not in server.files:
            return self.send_error(404)
        body = server.files[self.path]
        self.send_response(200)
        headers = {"Content-Length": len(body)} | server.headers.get(self.path, {})
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return self.wfile.write(body)


@pytest.fixture
def server(monkeypatch):
    """A loopback server. A test sets its `files`, their `headers` and their first `failures`."""
    monkeypatch.setattr(urls, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.url = f"http://127.0.0.1:{http.server_port}"
        http.requests = Counter()
        http.files, http.headers, http.failures = {}, {}, {}
        http.retry_after = "0"
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield http
        http.shutdown()
