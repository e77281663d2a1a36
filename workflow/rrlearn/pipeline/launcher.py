"""Snakemake's side of the fork servers: start them as jobs ask for them, and end them."""

import atexit
import marshal
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from rrlearn.job import SERVER, THREAD_LIMITS
from rrlearn.support.files import PACKAGE

MAX_FOLDER_LENGTH = 70  # a socket's whole path may have about 100 bytes


class Server(NamedTuple):
    """A running fork server, and the socket over which it gets its clients."""

    process: subprocess.Popen
    channel: socket.socket


class Launcher:
    """Passes each client on to the server for its conda environment and its number of threads."""

    def __init__(self) -> None:
        is_short = len(os.fsencode(gettempdir())) < MAX_FOLDER_LENGTH
        # Only this user may enter it, and so hand in a job.
        self._folder = TemporaryDirectory(prefix="rrlearn-", dir=None if is_short else "/tmp")
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(f"{self._folder.name}/jobs")
        self._listener.listen(socket.SOMAXCONN)
        self._servers: dict[tuple[str | None, str], Server] = {}
        os.environ[SERVER] = self._listener.getsockname()
        threading.Thread(target=self._accept, daemon=True).start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """End the servers, with any job that still runs."""
        for server in list(self._servers.values()):
            server.channel.close()
            server.process.wait()

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            with client, suppress(EOFError, OSError):  # the client will say that it was stopped
                kind = marshal.loads(client.recv(4096))
                if kind not in self._servers or self._servers[kind].process.poll() is not None:
                    self._servers[kind] = _start_server(*kind)
                socket.send_fds(self._servers[kind].channel, [b"."], [client.fileno()])


@cache
def launcher() -> Launcher:
    """The one of this process."""
    return Launcher()


def python_command(python: str, code: str) -> list[str]:
    """A conda environment holds only the libraries, and gets the package from where ours is."""
    return [python, "-P", "-c", f"import sys; sys.path.append({str(PACKAGE.parent)!r}); {code}"]


def _start_server(conda_prefix: str | None, threads: str) -> Server:
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, threads)  # read as libraries load
    python = sys.executable
    if conda_prefix != os.environ.get("CONDA_PREFIX"):  # Snakemake has activated the rule's
        python = f"{conda_prefix}/bin/python"
        environment.pop("PYTHONPATH", None)
    channel, servers_end = socket.socketpair()
    with servers_end:
        call = f"from rrlearn.pipeline.server import serve; serve({servers_end.fileno()})"
        process = subprocess.Popen(
            python_command(python, call),
            stdin=subprocess.DEVNULL,
            pass_fds=[servers_end.fileno()],
            env=environment,
        )
    return Server(process, channel)
