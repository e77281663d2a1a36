"""Snakemake's side of the fork server: start it, hand it calls, and wait for their ends."""

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path

from rrlearn.execution.fork_server import Call
from rrlearn.support.files import PACKAGE

THREAD_POOLS = ("GOTO", "MKL", "NUMBA", "NUMEXPR", "OMP", "OPENBLAS")
THREAD_LIMITS = ["VECLIB_MAXIMUM_THREADS", *(f"{pool}_NUM_THREADS" for pool in THREAD_POOLS)]
SERVER_DIED = -signal.SIGKILL

# A conda environment holds only the libraries. The package comes from where the plan's does.
_START = """
import sys
sys.path.append(sys.argv[1])
from rrlearn.execution.fork_server import serve
serve(int(sys.argv[2]), sys.argv[3:])
"""


class JobFailed(Exception):
    """A job's process did not end well. Its log says why."""


class ForkServer:
    """A running fork server. Any thread may use it."""

    def __init__(self, python: str, threads: int, modules: Sequence[str] = ()) -> None:
        self._socket, servers_end = socket.socketpair()
        descriptor = servers_end.fileno()
        with servers_end:
            self._process = subprocess.Popen(
                [python, "-P", "-c", _START, PACKAGE.parent, str(descriptor), *modules],
                stdin=subprocess.DEVNULL,
                pass_fds=[descriptor],
                # The libraries read their limits when they are imported.
                env=os.environ | dict.fromkeys(THREAD_LIMITS, str(threads)),
            )
        self._connection = Connection(os.dup(self._socket.fileno()))
        self._lock = threading.Lock()
        self._tickets = count()
        self._waiting: dict[int, Future[int]] = {}
        self.is_alive = True
        threading.Thread(target=self._collect_answers, daemon=True).start()
        atexit.register(self.stop)

    def run(self, call: Call) -> int:
        """Run a call in a process of its own, and give that process's exit code."""
        exit_code: Future[int] = Future()
        with self._lock:
            if not self.is_alive:
                return SERVER_DIED
            ticket = next(self._tickets)
            self._waiting[ticket] = exit_code
            with suppress(ConnectionError):  # `_collect_answers` deals with a dead server
                self._connection.send((ticket, call))
        return exit_code.result()

    def stop(self) -> None:
        """End the server, with any job that still runs."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._process.wait()

    def _collect_answers(self) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                ticket, exit_code = self._connection.recv()
                self._waiting.pop(ticket).set_result(exit_code)
        with self._lock:
            self.is_alive = False
            for unanswered in self._waiting.values():
                unanswered.set_result(SERVER_DIED)


_servers: dict[tuple[str, int], ForkServer] = {}  # by interpreter and number of threads
_servers_lock = threading.Lock()


def start_ahead(modules: Sequence[str]) -> None:
    """Start the usual server now, so that it imports these modules while the caller goes on."""
    with _servers_lock:
        if (sys.executable, 1) not in _servers:
            _servers[sys.executable, 1] = ForkServer(sys.executable, 1, modules)


def launch(call: Call, threads: int = 1, conda_env: str | None = None) -> None:
    """Run a call in a process of its own, with at most this many threads in each library.

    Raises
    ------
    JobFailed
        If the process raised an error or was killed.
    """
    python = str(Path(conda_env, "bin", "python").absolute()) if conda_env else sys.executable
    with _servers_lock:
        server = _servers.get((python, threads))
        if server is None or not server.is_alive:
            server = ForkServer(python, threads)
            _servers[python, threads] = server
    exit_code = server.run(call)
    if exit_code < 0:
        with call.log.open("a", encoding="utf-8") as log:
            print(f"Error: The job was stopped by {signal.Signals(-exit_code).name}.", file=log)
    if exit_code != 0:
        raise JobFailed(f"See {call.log}")
