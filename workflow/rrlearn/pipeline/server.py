"""The fork server, which imports the libraries and loads the compiled kernels once for all jobs.

Each job still has a process of its own, which may crash or run out of memory alone.
"""

import atexit
import gc
import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from multiprocessing import get_context, parent_process
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

from rrlearn.methods.recipe import Part, Recipe
from rrlearn.parts import BINARIZATIONS, ENSEMBLES, LEARNERS
from rrlearn.pipeline.client import SERVER, THREAD_LIMITS
from rrlearn.pipeline.jobs import STEPS, read_settings, run_step
from rrlearn.study.evaluation.evaluate import load_kernels
from rrlearn.support.files import PACKAGE
from rrlearn.support.references import resolve

MAX_FOLDER_LENGTH = 70  # a socket's whole path may have about 100 bytes

# On macOS, a forked process may crash when it looks for a proxy.
FRESH_STEPS = ("fetch", "download")

# By default, glibc gives freed arrays back to the system at once. A learner that makes new ones in
# each iteration, such as an MLP, then spends up to half of its time on page faults.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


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
    """Start this process's one launcher, or return it if it runs."""
    return Launcher()


def python_command(python: str, code: str) -> list[str]:
    """Build a command that runs code. A conda environment gets the package from where ours is."""
    return [python, "-P", "-c", f"import sys; sys.path.append({str(PACKAGE.parent)!r}); {code}"]


def _start_server(conda_prefix: str | None, threads: str) -> Server:
    limits = dict.fromkeys(THREAD_LIMITS, threads)  # read as libraries load
    environment = KEEP_FREED_MEMORY | os.environ | limits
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


def serve(descriptor: int) -> None:
    """Run the job of each client that the launcher passes on, until the launcher's socket closes.

    That happens when Snakemake ends, even by `kill -9`. The jobs then end too.
    """
    launcher = socket.socket(fileno=descriptor)
    clients: dict[BaseProcess, socket.socket] = {}
    with suppress(KeyboardInterrupt):
        while True:
            ready = wait([launcher, *clients.values(), *(job.sentinel for job in clients)])
            for job in [job for job in clients if job.sentinel in ready or clients[job] in ready]:
                _finish(job, clients.pop(job), is_abandoned=job.sentinel not in ready)
            if launcher in ready:
                _, descriptors, _, _ = socket.recv_fds(launcher, 1, 1)
                if not descriptors:
                    break
                client = socket.socket(fileno=descriptors[0])
                with suppress(EOFError, ConnectionError):  # the client has gone
                    clients[_start(client)] = client
    for job in clients:
        job.kill()


def _start(client: socket.socket) -> BaseProcess:
    client.sendall(b".")
    _, streams, _, _ = socket.recv_fds(client, 1, 2)
    with client.makefile("rb") as request:
        arguments, settings, folder, environment = marshal.load(request)
    _preload(arguments[0], settings)
    job = get_context("fork").Process(
        target=_run, args=(arguments, settings, folder, environment, streams)
    )
    job.start()
    for stream in streams:
        os.close(stream)
    return job


def _finish(job: BaseProcess, client: socket.socket, is_abandoned: bool) -> None:
    if is_abandoned:
        job.kill()
    job.join()
    outcome: Any = job.exitcode
    if outcome < 0:
        outcome = f"Error: The job was stopped by {signal.Signals(-outcome).name}."
    with client, suppress(ConnectionError):
        client.sendall(marshal.dumps(outcome))


def _preload(step: str, settings: str) -> None:
    """Import a step, and load the kernels of its recipe, for this job and later ones."""
    if step in FRESH_STEPS:
        return
    gc.disable()  # imports make many objects, and no garbage
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # the job will report it
        resolve(STEPS[step])
        # A pool of several OpenMP threads would not survive the fork.
        if step in ("train", "decode") and os.environ["OMP_NUM_THREADS"] == "1":
            given = read_settings(settings)
            names = ("learner", "binarization", "ensemble", "decoder")
            parts = [Part(**given["recipe"][name]) for name in names if name in given["recipe"]]
            decoders = [Part(**decoder) for decoder in given.get("decoders", {}).values()]
            _load_kernels(*parts, *decoders)
    gc.freeze()  # or each job's garbage collector would touch, and so copy, the shared memory
    gc.enable()


@cache
def _load_kernels(learner: Part, binarization: Part, ensemble: Part, *decoders: Part) -> None:
    """Load a recipe's kernels. No user's code may run here, so built-in parts stand in for it."""
    recipe = Recipe(
        Part(LEARNERS["majority"]) if learner.is_plugin else learner,
        Part(BINARIZATIONS["one_vs_all"]) if binarization.is_plugin else binarization,
        Part(ENSEMBLES["none"]) if ensemble.is_plugin else ensemble,
    )
    load_kernels(recipe, [decoder for decoder in decoders if not decoder.is_plugin])


def _run(
    arguments: list[str],
    settings: str,
    folder: str,
    environment: dict[str, str],
    streams: list[int],
) -> None:
    """Run a job in its own process, with the streams, folder and environment of its client."""
    os.dup2(streams[0], sys.stdout.fileno())
    os.dup2(streams[1], sys.stderr.fileno())
    os.chdir(folder)
    os.environ.update(environment)
    if arguments[0] in FRESH_STEPS:
        call = f"from {run_step.__module__} import run_step; run_step({arguments!r}, {settings!r})"
        os.execv(sys.executable, python_command(sys.executable, call))
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with suppress(KeyboardInterrupt):
        run_step(arguments, settings)
        return
    sys.exit("Error: The job was stopped.")


def _end_with_the_server() -> None:
    server = parent_process()
    assert server is not None
    server.join()
    os._exit(1)
